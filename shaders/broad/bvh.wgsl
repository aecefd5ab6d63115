// The query of the `bvh` broad phase. Each bound searches only the bounds after it in Morton order, so each pair is
// found once. A node covers a range of `sorted`, and node n is the largest that starts at position n, or else one that
// ends there. So the node to visit after a subtree is the subtree's last position plus one, and no stack is needed.
//
// Reads `sorted` and `nodes`. Appends to `pairs`, and records long searches in `deferred` and `stops`. Twin of
// `src/backend/broad/bvh.rs`.

#import broad/boxes
#import broad/pairs
#import broad/wide
#import common/prelude
#import layout/broad

@group(1) @binding(2) var<storage, read> sorted: array<Bound>;
@group(1) @binding(3) var<storage, read> nodes: array<BvhNode>;
// For each deferred search, the position in `sorted` at which to resume.
@group(1) @binding(4) var<storage, read_write> stops: array<u32>;

// A node with at most this many bounds is tested bound by bound, without descending.
const LONGEST_RUN: u32 = 4u;
// A search that visits more nodes is deferred to a whole workgroup.
const MAX_NODES_ALONE: u32 = 512u;

// Tests `me` against positions `first..end`, visiting at most `max_nodes`. Returns the first position not yet searched.
fn descend(me: Bound, first: u32, end: u32, max_nodes: u32) -> u32 {
    let own_box = box_around(me);
    // Node `number` covers the positions from `at` to `node.last`.
    var at = first;
    var number = first;
    for (var visited = 0u; at < end && visited < max_nodes && !is_full; visited++) {
        let node = nodes[number];
        let is_hit = touches(own_box, node.aabb);
        let is_run = node.last - at < LONGEST_RUN;
        if is_hit && !is_run && node.split > at {
            number = node.split;
            continue;
        }
        // Skip a missed node, test a short one whole, or else test only the left child, which is a leaf.
        let stop = min(select(node.last, at, is_hit && !is_run) + 1u, end);
        for (; is_hit && at < stop; at++) {
            let other = sorted[at];
            tested++;
            if other.reach >= 0.0 && overlap(me, other) {
                emit(me.id, other.id);
            }
        }
        at = stop;
        number = stop;
    }
    return at;
}

fn search_alone(own: u32) {
    if sorted[own].reach < 0.0 {
        return;
    }
    let stop = descend(sorted[own], own + 1u, params.count, MAX_NODES_ALONE);
    if stop < params.count {
        stops[own] = stop;
        defer(own);
    }
}

// Each thread of the workgroup searches one slice of the remaining positions.
fn search_together(own: u32, lane: u32) {
    let slice = (params.count - stops[own] + GROUP_SIZE - 1u) / GROUP_SIZE;
    let first = stops[own] + lane * slice;
    descend(sorted[own], first, min(first + slice, params.count), 0xffffffffu);
}
