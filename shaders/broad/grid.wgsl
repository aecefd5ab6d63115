// The uniform grid's search. An ordinary bound meets the others in half of the cells around it. An oversize one
// searches as far as it needs, and reports every pair in which it is the larger. Twin of `src/broad/grid.rs`.

@group(1) @binding(0) var<storage, read> starts: array<u32>;
@group(1) @binding(1) var<storage, read> sorted: array<Bound>;
@group(1) @binding(2) var<storage, read_write> pairs: array<vec2u>;
// The sorted positions of bounds so wide that a workgroup shares their search.
@group(1) @binding(3) var<storage, read_write> wide: array<u32>;

// A thread searches up to this many cells to each side by itself.
const WIDEST_ALONE: u32 = 4u;

var<private> tested: u32;

@compute @workgroup_size(GROUP_SIZE)
fn query_grid(thread: Thread) {
    let at = thread_index(thread);
    if !may_rebuild() || at >= starts[cell_count()] {
        return;
    }
    let me = sorted[at];
    if me.reach <= plan.ordinary_reach {
        query_ordinary(me, at);
    } else if all(spread_of(me) <= vec2u(WIDEST_ALONE)) {
        query_oversize(me, 0u, 1u);
    } else {
        wide[atomicAdd(&control.oversize, 1u)] = at;
    }
    end_search(thread, tested);
}

@compute @workgroup_size(GROUP_SIZE)
fn query_wide(thread: Thread) {
    let wide_count = select(0u, atomicLoad(&control.oversize), may_rebuild());
    if group_index(thread) >= wide_count {
        return;
    }
    for (var item = group_index(thread); item < wide_count; item += thread.groups.x * thread.groups.y) {
        query_oversize(sorted[wide[item]], thread.lane, GROUP_SIZE);
    }
    end_search(thread, tested);
}

// The sorted positions of the bounds in some columns of a row.
fn run(row: u32, columns: vec2u) -> vec2u {
    return vec2u(starts[cell_index(vec2u(columns.x, row))], starts[cell_index(vec2u(columns.y, row))]);
}

fn meet_ordinary(me: Bound, others: vec2u) {
    tested += others.y - others.x;
    for (var at = others.x; at < others.y && !is_full; at++) {
        let other = sorted[at];
        if overlap(me, other) && other.reach <= plan.ordinary_reach {
            emit(me.id, other.id);
        }
    }
}

// Searches the rest of its own cell, the next cell, and the three above.
fn query_ordinary(me: Bound, at: u32) {
    let extent = plan.grid.extent;
    let place = locate(me.centre);
    let wraps_x = PERIODIC && params.periodic.x != 0u && extent.x > 1u;
    let wraps_y = PERIODIC && params.periodic.y != 0u && extent.y > 1u;
    meet_ordinary(me, vec2u(at + 1u, starts[cell_index(vec2u(min(place.x + 2u, extent.x), place.y))]));
    if wraps_x && place.x + 1u == extent.x {
        meet_ordinary(me, run(place.y, vec2u(0u, 1u)));
    }
    if place.y + 1u < extent.y || wraps_y {
        let above = select(0u, place.y + 1u, place.y + 1u < extent.y);
        let columns = window(place.x, 1u, extent.x, wraps_x);
        meet_ordinary(me, run(above, columns.xy));
        if wraps_x {
            meet_ordinary(me, run(above, columns.zw));
        }
    }
}

// No partner that an oversize bound reports is larger, so none is more than twice its reach away.
fn spread_of(me: Bound) -> vec2u {
    let farthest = u32(min(mul(2.0 * PAIR_SLACK * PAIR_SLACK, me.reach), 0x1p31f));
    return min(vec2u(farthest) / plan.grid.cell, plan.grid.extent) + 1u;
}

// Searches every `stride`th row, from row `lane` of its window.
fn query_oversize(me: Bound, lane: u32, stride: u32) {
    let place = locate(me.centre);
    let spread = spread_of(me);
    let columns = window(place.x, spread.x, plan.grid.extent.x, params.periodic.x != 0u);
    let rows = window(place.y, spread.y, plan.grid.extent.y, params.periodic.y != 0u);
    let near_rows = rows.y - rows.x;
    for (var index = lane; index < near_rows + rows.w - rows.z; index += stride) {
        let row = select(rows.z + index - near_rows, rows.x + index, index < near_rows);
        meet_smaller(me, run(row, columns.xy));
        if PERIODIC {
            meet_smaller(me, run(row, columns.zw));
        }
    }
}

fn meet_smaller(me: Bound, others: vec2u) {
    tested += others.y - others.x;
    for (var at = others.x; at < others.y && !is_full; at++) {
        let other = sorted[at];
        if (other.reach < me.reach || (other.reach == me.reach && other.id < me.id)) && overlap(me, other) {
            emit(me.id, other.id);
        }
    }
}

// The cells within `spread` of `centre` along one axis, each once, as two ranges: this side of the seam, and past it.
fn window(centre: u32, spread: u32, extent: u32, periodic: bool) -> vec4u {
    let near = vec2u(max(centre, spread) - spread, min(centre + spread + 1u, extent));
    if !periodic {
        return vec4u(near, 0u, 0u);
    }
    if 2u * spread + 1u >= extent {
        return vec4u(0u, extent, 0u, 0u);
    }
    if centre < spread {
        return vec4u(near, extent + centre - spread, extent);
    }
    return vec4u(near, 0u, max(centre + spread + 1u, extent) - extent);
}
