// Builds a hash table from id to slot, with which `discs.wgsl` finds a particle's previous position after a reorder.
// Reads `bounds` and `discs`, one thread per slot, and writes `slots`, whose length is a power of two. Of colliding ids
// only one is kept, so a reader must check the id in the slot that it gets.

#import layout/draw
#import layout/particle

@group(0) @binding(0) var<storage> bounds: array<Bound>;
@group(0) @binding(1) var<storage> discs: array<Disc>;
@group(0) @binding(2) var<storage, read_write> slots: array<atomic<u32>>;

@compute @workgroup_size(INDEX_GROUP)
fn index(@builtin(global_invocation_id) thread: vec3u) {
    let slot = thread.x;
    if slot < arrayLength(&bounds) && discs[slot].radius > 0.0 {
        atomicStore(&slots[bounds[slot].id & (arrayLength(&slots) - 1u)], slot);
    }
}
