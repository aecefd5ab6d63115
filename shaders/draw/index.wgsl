// Notes the slot of each id, so that a later picture can find where a particle was. The table's length is a power of
// two. Of ids that share a place one wins, so a reader checks the id in the slot that it is given.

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
