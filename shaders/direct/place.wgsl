// The third stage of a direct rebuild: copies each particle to its new slot, and gives it a bound. Empty slots go last.
//
// Reads `old_discs`, `old_bounds`, `ranks` and `cell_starts`. Writes `discs`, `bounds`, `origins` (each slot's old slot
// and id) and `control.widest`.

#import common/prelude
#import direct/cells
#import lists/reach

@group(1) @binding(0) var<storage, read> old_discs: array<Disc>;
@group(1) @binding(1) var<storage, read> old_bounds: array<Bound>;
@group(1) @binding(2) var<storage, read> ranks: array<u32>;
@group(1) @binding(3) var<storage, read> cell_starts: array<u32>;
@group(1) @binding(4) var<storage, read_write> discs: array<Disc>;
@group(1) @binding(5) var<storage, read_write> bounds: array<Bound>;
@group(1) @binding(6) var<storage, read_write> origins: array<vec2u>;

@compute @workgroup_size(GROUP_SIZE)
fn place_in_cells(thread: Thread) {
    let source = thread_index(thread);
    if source >= params.count || !may_rebuild() {
        return;
    }
    let disc = old_discs[source];
    let bound = bound_of(disc, old_bounds[source].id);
    var slot = params.count - 1u - ranks[source];
    if !is_gone(disc) {
        slot = cell_starts[cell_start_index(cell_of(disc))] + ranks[source];
    }
    discs[slot] = disc;
    bounds[slot] = bound;
    origins[slot] = vec2u(source, bound.id);
    if bound.reach > plan.ordinary_reach {
        // Positive floats are in the order of their bits.
        atomicMax(&control.widest, bitcast<u32>(bound.reach));
    }
}
