// The query of the `linked` broad phase: follows the linked list of each nearby cell. A link is a bound's index plus
// one, and zero ends a list. The kernels come from `broad/oversize` and `broad/wide`.
//
// Reads `bounds`, `heads` and `next`. Appends to `pairs`. Twin of `src/backend/broad/linked.rs`.

#import broad/dense
#import broad/oversize
#import broad/pairs
#import broad/stencil
#import common/prelude

@group(1) @binding(2) var<storage, read> bounds: array<Bound>;
@group(1) @binding(3) var<storage, read> heads: array<u32>;
@group(1) @binding(4) var<storage, read> next: array<u32>;

fn has_bound(index: u32) -> bool { return index < params.count && bounds[index].reach >= 0.0; }

fn bound_at(index: u32) -> Bound {
    let bound = bounds[index];
    return Bound(bound.centre, bound.reach, index);
}

// One loop advances through both cells and links, so that a workgroup's threads need not reconverge at every cell.
fn test_segment(visit: Visit, segment: RowSegment) {
    let row = cell_index(vec2u(0u, segment.row));
    var column = segment.columns.x + segment.lane;
    var link = 0u;
    if segment.after != NO_BOUND {
        link = next[segment.after];
        column++;
    }
    while (link != 0u || column < segment.columns.y) && !is_full {
        if link == 0u {
            link = heads[row + column];
            column += segment.stride;
        }
        if link != 0u {
            let other = bound_at(link - 1u);
            tested++;
            if overlap(visit.me, other) && is_wanted(visit, other) {
                emit(visit.me.id, other.id);
            }
            link = next[other.id];
        }
    }
}
