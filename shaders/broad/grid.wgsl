// The query of the `grid` broad phase. Bounds are sorted by cell, so adjacent cells of a row are one contiguous run.
// The rest comes from `broad/oversize` and `broad/wide`.
//
// Reads `starts` and `sorted`, from `broad/grid_build`. Appends to `pairs`. Twin of `src/backend/broad/grid.rs`.

#import broad/dense
#import broad/oversize
#import broad/pairs
#import broad/stencil
#import common/prelude

@group(1) @binding(2) var<storage, read> starts: array<u32>;
@group(1) @binding(3) var<storage, read> sorted: array<Bound>;

fn has_bound(at: u32) -> bool { return at < starts[bucket_count()]; }
fn bound_at(at: u32) -> Bound { return sorted[at]; }

fn test_segment(visit: Visit, segment: RowSegment) {
    let row = cell_index(vec2u(0u, segment.row));
    var first = segment.after + 1u;
    if segment.after == NO_BOUND {
        first = starts[row + segment.columns.x];
    }
    let end = starts[row + segment.columns.y];
    for (var at = first + segment.lane; at < end && !is_full; at += segment.stride) {
        let other = sorted[at];
        tested++;
        if overlap(visit.me, other) && is_wanted(visit, other) {
            emit(visit.me.id, other.id);
        }
    }
}
