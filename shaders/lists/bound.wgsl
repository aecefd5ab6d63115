// The first stage of a neighbour-list rebuild: copies each particle to its new slot, and gives it a bound.
//
// Reads `old_discs`, `old_bounds` and `order`, and leaves them intact, so a rebuild that runs out of room loses
// nothing. Writes `discs`, `bounds` and `origins` (each slot's old slot and id), and zeroes `starts`. Twin of
// `src/backend/cpu/lists.rs`.

#import common/prelude
#import lists/reach
#import lists/starts

@group(1) @binding(0) var<storage, read> old_discs: array<Disc>;
@group(1) @binding(1) var<storage, read_write> discs: array<Disc>;
// The old bounds sorted by cell, with old slots in `id`. Only `bound_in_order` reads it.
@group(1) @binding(2) var<storage, read> order: array<Bound>;
@group(1) @binding(3) var<storage, read> old_bounds: array<Bound>;
@group(1) @binding(4) var<storage, read_write> bounds: array<Bound>;
@group(1) @binding(5) var<storage, read_write> origins: array<vec2u>;
@group(1) @binding(6) var<storage, read_write> starts: array<u32>;

@compute @workgroup_size(GROUP_SIZE)
fn bound_in_place(thread: Thread) {
    let slot = thread_index(thread);
    bound(slot, slot);
}

@compute @workgroup_size(GROUP_SIZE)
fn bound_in_order(thread: Thread) {
    let slot = thread_index(thread);
    bound(slot, order[min(slot, params.count - 1u)].id);
}

fn bound(slot: u32, source: u32) {
    if slot >= params.count || !may_rebuild() {
        return;
    }
    starts[start_index(slot)] = 0u;
    if is_last_of_group(slot) {
        starts[start_index(slot) + 1u] = 0u;
    }
    let disc = old_discs[source];
    let id = old_bounds[source].id;
    discs[slot] = disc;
    bounds[slot] = bound_of(disc, id);
    origins[slot] = vec2u(source, id);
}
