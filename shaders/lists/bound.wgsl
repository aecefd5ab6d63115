// A rebuild's first stage: copy each particle to its new slot, and give it a bound.
// The old buffers are only read, so a rebuild that runs out of room has lost nothing. Twin of `src/cpu/lists.rs`.

#import common/prelude

@group(1) @binding(0) var<storage, read> old_discs: array<Disc>;
@group(1) @binding(1) var<storage, read_write> discs: array<Disc>;
// In cell order with old slots for ids, or else the old bounds again.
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

// Runs for one slot past the last, whose start closes the lists.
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
    let reach = max(mul(add(disc.radius, plan.skin), params.inv_step), coasting);
    let id = old_bounds[source].id;
    discs[slot] = disc;
    bounds[slot] = Bound(disc.position, select(reach, -1.0, is_gone(disc)), id);
    origins[slot] = vec2u(source, id);
}
