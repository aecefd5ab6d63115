// The query of the `levels` broad phase, a hierarchical grid with one hashed level for each doubling of size. A bound
// searches its own level as in a plain grid, and then the other levels that `broad/levels_build` assigned to its level.
//
// Reads `starts`, `sorted`, `table` and `targets`. Appends to `pairs`. Twin of `src/backend/broad/levels.rs`.

#import broad/hashed
#import broad/pairs
#import broad/stencil
#import broad/table
#import broad/wide
#import common/prelude
#import layout/broad

// For each level, a bit for every other level that it searches.
@group(1) @binding(5) var<storage, read> targets: array<u32, MAX_LEVELS>;

fn is_wanted(visit: Visit, other: Bound) -> bool { return level_of(other.reach) == visit.level; }

fn search_alone(at: u32) {
    if !has_bound(at) {
        return;
    }
    let me = sorted[at];
    let level = level_of(me.reach);
    search_ahead(Visit(me, grid_on(level), level), at);
    if search_levels(me, 0u, 1u) {
        defer(at);
    }
}

fn search_together(at: u32, lane: u32) { search_levels(sorted[at], lane, GROUP_SIZE); }

// With `lanes` = 1, searches the target levels on which the bound's window is small; with more, the other target
// levels. Returns whether it skipped any.
fn search_levels(me: Bound, lane: u32, lanes: u32) -> bool {
    var skipped = false;
    for (var left = targets[level_of(me.reach)]; left != 0u; left &= left - 1u) {
        let level = firstTrailingBit(left);
        let visit = Visit(me, grid_on(level), level);
        let window = window_for(visit, reach_on(level));
        if has_more_cells(window, MAX_CELLS_ALONE) == (lanes > 1u) {
            search_window(visit, window, lane, lanes);
        } else {
            skipped = true;
        }
    }
    return skipped;
}
