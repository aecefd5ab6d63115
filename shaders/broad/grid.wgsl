// `grid`: a counting sort into a uniform grid. Twin of `src/broad/grid.rs`.

#import broad/dense
#import broad/oversize
#import broad/pairs
#import broad/stencil
#import common/prelude

@group(1) @binding(2) var<storage, read> starts: array<u32>;
@group(1) @binding(3) var<storage, read> sorted: array<Bound>;

fn has_bound(at: u32) -> bool { return at < starts[bucket_count()]; }
fn bound_at(at: u32) -> Bound { return sorted[at]; }

fn meet(visit: Visit, stretch: Stretch) {
    let row = cell_index(vec2u(0u, stretch.row));
    var first = stretch.after + 1u;
    if stretch.after == NO_BOUND {
        first = starts[row + stretch.columns.x];
    }
    let end = starts[row + stretch.columns.y];
    for (var at = first + stretch.lane; at < end && !is_full; at += stretch.stride) {
        let other = sorted[at];
        tested++;
        if overlap(visit.me, other) && is_wanted(visit, other) {
            emit(visit.me.id, other.id);
        }
    }
}
