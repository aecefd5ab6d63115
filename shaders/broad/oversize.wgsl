// The query for a single grid (`grid`, `linked` and `hash`). Cells fit an ordinary bound, whose reach is at most
// `plan.ordinary_reach`, so ordinary bounds find each other in adjacent cells. A larger, oversize bound searches as
// many cells as it needs, and reports every pair in which it is the larger.
//
// Reads bounds through the importer's `flat_grid()`, `has_bound(at)` and `bound_at(at)`; the importer also provides
// what `broad/stencil` needs. Appends to `pairs` and `deferred`. Twin of `search_flat` in
// `src/backend/broad/stencil.rs`.

#import broad/pairs
#import broad/stencil
#import broad/wide
#import common/prelude

fn is_wanted(visit: Visit, other: Bound) -> bool {
    let me = visit.me;
    let is_smaller = other.reach < me.reach || (other.reach == me.reach && other.id < me.id);
    return select(is_smaller, other.reach <= plan.ordinary_reach, me.reach <= plan.ordinary_reach);
}

fn search_alone(at: u32) {
    if !has_bound(at) {
        return;
    }
    let visit = Visit(bound_at(at), flat_grid(), 0u);
    if visit.me.reach <= plan.ordinary_reach {
        search_ahead(visit, at);
    } else {
        let window = window_for(visit, visit.me.reach);
        if has_more_cells(window, MAX_CELLS_ALONE) {
            defer(at);
        } else {
            search_window(visit, window, 0u, 1u);
        }
    }
}

fn search_together(at: u32, lane: u32) {
    let visit = Visit(bound_at(at), flat_grid(), 0u);
    search_window(visit, window_for(visit, visit.me.reach), lane, GROUP_SIZE);
}
