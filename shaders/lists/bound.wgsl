// The first stage of a neighbour-list rebuild: copies each particle to its new slot, and gives it a bound. The bound
// allows for the common skin, or for coasting until the next rebuild (`plan.horizon`, plus 25%) if that is farther.
//
// Reads `old_discs`, `old_bounds` and `order`, and leaves them intact, so a rebuild that runs out of room loses
// nothing. Writes `discs`, `bounds` and `origins` (each slot's old slot and id), and zeroes `starts`. Twin of
// `src/backend/cpu/lists.rs`.

#import common/prelude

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

// Also runs for one slot past the last, whose entry in `starts` will mark the end of the last list.
fn bound(slot: u32, source: u32) {
    if slot > params.count || !may_rebuild() {
        return;
    }
    starts[slot] = 0u;
    if slot == params.count {
        return;
    }
    let disc = old_discs[source];
    let coasting = reach_of(disc, mul(1.25, add(dt_of(disc), plan.horizon)));
    var reach = max(mul(add(disc.radius, plan.skin), params.inv_step), coasting);
    if FILTERS && params.class_bits != 0u {
        // Broad phases skip a negative reach, and any pair whose reaches share a class bit.
        let kind = kind_of(disc);
        let bits = (params.classes[kind / 32u][kind / 8u % 4u] >> (4u * (kind % 8u))) & (CLASS_BITS | SOLITARY);
        let with_class = bitcast<f32>((bitcast<u32>(reach) | CLASS_BITS) + 1u + bits);
        reach = select(with_class, -max(reach, 2.0), bits == SOLITARY);
    }
    let id = old_bounds[source].id;
    discs[slot] = disc;
    bounds[slot] = Bound(disc.position, select(reach, VACANT, is_gone(disc)), id);
    origins[slot] = vec2u(source, id);
}
