//! Shared by the code that runs on the CPU: the size of a parallel task, and memory accounting.

/// Slots in a task: enough to hide the cost of handing it to a thread, and few enough to share out a small pile.
pub(crate) const CHUNK: usize = 512;

/// The bytes that a vector has allocated.
pub(crate) fn allocated_bytes<T>(items: &Vec<T>) -> usize {
    items.capacity() * size_of::<T>()
}
