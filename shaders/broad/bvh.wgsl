// `bvh`: each bound searches the tree from its own leaf onwards, with no stack. Twin of `src/broad/bvh.rs`.

#import broad/boxes
#import broad/pairs
#import broad/wide
#import common/prelude
#import layout/broad

@group(1) @binding(2) var<storage, read> sorted: array<Bound>;
@group(1) @binding(3) var<storage, read> nodes: array<BvhNode>;
// For a search that was put off, the place where it stopped.
@group(1) @binding(4) var<storage, read_write> stops: array<u32>;

// A node of this many bounds or fewer is tested as a run.
const LONGEST_RUN: u32 = 4u;
// A thread visits up to this many nodes by itself.
const MAX_NODES_ALONE: u32 = 512u;

// Meets the bounds from `first` to `end`, visiting at most `max_nodes`. Returns the first place that it has not done.
fn descend(me: Bound, first: u32, end: u32, max_nodes: u32) -> u32 {
    let mine = box_around(me);
    // The node holds the places from `at` to its last.
    var at = first;
    var number = first;
    for (var visited = 0u; at < end && visited < max_nodes && !is_full; visited++) {
        let node = nodes[number];
        let is_hit = touches(mine, node.aabb);
        let is_run = node.last - at < LONGEST_RUN;
        if is_hit && !is_run && node.split > at {
            number = node.split;
            continue;
        }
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

@compute @workgroup_size(GROUP_SIZE)
fn query(thread: Thread) {
    let own = thread_index(thread);
    if own >= params.count || !may_rebuild() || sorted[own].reach < 0.0 {
        return;
    }
    let stop = descend(sorted[own], own + 1u, params.count, MAX_NODES_ALONE);
    if stop < params.count {
        stops[own] = stop;
        defer(own);
    }
    end_search(thread, tested);
}

// Each lane takes a slice of the places that are left.
fn search_together(own: u32, lane: u32) {
    let slice = (params.count - stops[own] + GROUP_SIZE - 1u) / GROUP_SIZE;
    let first = stops[own] + lane * slice;
    descend(sorted[own], first, min(first + slice, params.count), 0xffffffffu);
}
