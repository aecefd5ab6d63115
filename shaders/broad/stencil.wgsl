// Which cells a bound searches, however the cells are stored. The strategy provides `bucket_count` and `meet`, which
// tests the bounds of a stretch. Twin of `src/broad/stencil.rs`.

#import broad/locate
#import common/prelude

// One bound's search of one grid.
struct Visit {
    // With its index in place of its id.
    me: Bound,
    grid: Grid,
    // Which of a hierarchy's grids it is.
    level: u32,
}

// Some neighbouring cells of one row, or one thread's share of them.
struct Stretch {
    row: u32,
    columns: vec2u,
    // The searching bound's own place, if the first cell is its own, or else NO_BOUND.
    after: u32,
    // The thread takes every `stride`th part, from `lane` on.
    lane: u32,
    stride: u32,
}

// Cells around a bound, as `span` gives them.
struct Window {
    columns: vec4u,
    rows: vec4u,
}

const NO_BOUND: u32 = 0xffffffffu;
// A thread searches up to this many cells by itself.
const MAX_CELLS_ALONE: u32 = 256u;

// For a bound that fits a cell: searches the rest of its own cell, the next cell, and the three above.
fn search_ahead(visit: Visit, at: u32) {
    let extent = visit.grid.extent;
    let place = locate(visit.grid, visit.me.centre);
    let wraps_x = PERIODIC && params.periodic.x != 0u && extent.x > 1u;
    let wraps_y = PERIODIC && params.periodic.y != 0u && extent.y > 1u;
    let has_above = place.y + 1u < extent.y || wraps_y;
    let above = select(0u, place.y + 1u, place.y + 1u < extent.y);
    let end = min(place.x + 2u, extent.x);
    meet(visit, Stretch(place.y, vec2u(place.x, end), at, 0u, 1u));
    if has_above {
        meet(visit, Stretch(above, vec2u(max(place.x, 1u) - 1u, end), NO_BOUND, 0u, 1u));
    }
    if wraps_x && (place.x == 0u || place.x + 1u == extent.x) {
        let column = select(0u, extent.x - 1u, place.x == 0u);
        // The cell beside it, which only the last column has, and then the one above that.
        for (var rise = u32(place.x == 0u); rise <= u32(has_above); rise++) {
            meet(visit, Stretch(select(place.y, above, rise == 1u), vec2u(column, column + 1u), NO_BOUND, 0u, 1u));
        }
    }
}

// The cells that could hold the centre of a partner whose reach is at most `reach`.
fn window_for(visit: Visit, reach: f32) -> Window {
    let most = half_width(visit.me.reach) + half_width(reach);
    return Window(span(visit.grid, 0u, visit.me.centre, most), span(visit.grid, 1u, visit.me.centre, most));
}

fn cells_in(ranges: vec4u) -> u32 { return ranges.y - ranges.x + ranges.w - ranges.z; }

fn has_more_cells(window: Window, limit: u32) -> bool { return cells_in(window.columns) > limit / cells_in(window.rows); }

// One thread's part of a search that `lanes` threads share. They take a row each, or share a row if there are few.
fn search_window(visitor: Visit, cells: Window, lane: u32, lanes: u32) {
    var visit = visitor;
    var window = cells;
    if has_more_cells(window, bucket_count()) {
        // A hash table has fewer buckets than its grid has cells, and reading each once is quicker.
        visit.grid = Grid(vec2u(0xffffffffu), vec2u(1u));
        window = Window(vec4u(0u, bucket_count(), 0u, 0u), vec4u(0u, 1u, 0u, 0u));
    }
    let row_count = cells_in(window.rows);
    let near_rows = window.rows.y - window.rows.x;
    let across = max(lanes / row_count, 1u);
    let sides = 1u + u32(PERIODIC && window.columns.z < window.columns.w);
    for (var index = lane / across; index < row_count; index += lanes) {
        let row = select(window.rows.z + index - near_rows, window.rows.x + index, index < near_rows);
        for (var side = 0u; side < sides; side++) {
            let columns = select(window.columns.xy, window.columns.zw, side == 1u);
            meet(visit, Stretch(row, columns, NO_BOUND, lane % across, across));
        }
    }
}
