//! What the code that runs on the CPU shares: the size of a task, and the count of memory.

/// Slots in a task: enough to hide the cost of handing it to a thread, and few enough to share out a small pile.
pub(crate) const CHUNK: usize = 1024;

/// The bytes that a vector holds.
pub(crate) fn held<T>(items: &Vec<T>) -> usize {
    items.capacity() * size_of::<T>()
}
