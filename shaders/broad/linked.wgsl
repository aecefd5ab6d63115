// `linked`: a list for each cell of a uniform grid. See `linked_build.wgsl`. Twin of `src/broad/linked.rs`.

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

// One loop serves for cells and links, so that the threads of a group do not wait for each other at every cell.
fn meet(visit: Visit, stretch: Stretch) {
    let row = cell_index(vec2u(0u, stretch.row));
    var column = stretch.columns.x + stretch.lane;
    var link = 0u;
    if stretch.after != NO_BOUND {
        link = next[stretch.after];
        column++;
    }
    while (link != 0u || column < stretch.columns.y) && !is_full {
        if link == 0u {
            link = heads[row + column];
            column += stretch.stride;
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
