// `levels`: a hashed grid for each doubling of size. Twin of `src/broad/levels.rs`.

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

@compute @workgroup_size(GROUP_SIZE)
fn query(thread: Thread) {
    let at = thread_index(thread);
    if !may_rebuild() || !has_bound(at) {
        return;
    }
    let me = sorted[at];
    let level = level_of(me.reach);
    search_ahead(Visit(me, grid_on(level), level), at);
    if search_levels(me, 0u, 1u) {
        defer(at);
    }
    end_search(thread, tested);
}

fn search_together(at: u32, lane: u32) { search_levels(sorted[at], lane, GROUP_SIZE); }

// A thread alone searches the levels where its window is small, and a workgroup the rest. Returns whether it left any.
fn search_levels(me: Bound, lane: u32, lanes: u32) -> bool {
    var left_some = false;
    for (var left = targets[level_of(me.reach)]; left != 0u; left &= left - 1u) {
        let level = firstTrailingBit(left);
        let visit = Visit(me, grid_on(level), level);
        let window = window_for(visit, reach_on(level));
        if has_more_cells(window, MAX_CELLS_ALONE) == (lanes > 1u) {
            search_window(visit, window, lane, lanes);
        } else {
            left_some = true;
        }
    }
    return left_some;
}
