// The query of the `sweep` broad phase (sweep and prune). Bounds are sorted by where their intervals start along one
// axis, and each is tested against the later bounds that start within its interval.
//
// Reads `items` (sorted keys), `sorted` and `sweep_axis`. Appends to `pairs` and `deferred`. Twin of
// `src/backend/broad/sweep.rs`.

#import broad/interval
#import broad/pairs
#import broad/wide
#import common/prelude

@group(1) @binding(2) var<storage, read> items: array<vec2u>;
@group(1) @binding(3) var<storage, read> sorted: array<Bound>;
@group(1) @binding(4) var<storage, read> sweep_axis: u32;

// A sweep over more bounds, on either side of a periodic edge, is deferred to a whole workgroup.
const LONGEST_ALONE: u32 = 4096u;

// The candidates of a sweep: positions `first..end` of `sorted`, up to the last whose key is at most `last_key`.
struct SweepRange {
    first: u32,
    end: u32,
    last_key: u32,
}

// The bounds after position `at`, and the bounds before it that its interval reaches by wrapping round a periodic edge.
fn ranges_of(at: u32) -> array<SweepRange, 2> {
    let end = interval(sweep_axis, sorted[at]).y;
    let size = u32(params.size[sweep_axis]);
    let wraps = is_periodic(sweep_axis) && end >= size;
    let forward = SweepRange(at + 1u, params.count, key_at(end));
    return array(forward, SweepRange(0u, select(0u, at, wraps), key_at(end - size)));
}

fn is_long(range: SweepRange) -> bool {
    return range.first + LONGEST_ALONE < range.end && items[range.first + LONGEST_ALONE].x <= range.last_key;
}

// The end of a range's candidates, by bisection, so that the sweep itself reads no keys.
fn end_of(range: SweepRange) -> u32 {
    var width = 16u;
    while range.first + width < range.end && items[range.first + width].x <= range.last_key {
        width *= 4u;
    }
    var end = range.first;
    for (; width > 0u; width /= 2u) {
        if end + width <= range.end && items[end + width - 1u].x <= range.last_key {
            end += width;
        }
    }
    return end;
}

fn sweep(own: u32, ranges: array<SweepRange, 2>, lane: u32, lanes: u32) {
    let me = sorted[own];
    let end = end_of(ranges[0]);
    for (var at = own + 1u + lane; at < end && !is_full; at += lanes) {
        let other = sorted[at];
        tested++;
        if overlap(me, other) {
            emit(me.id, other.id);
        }
    }
    if PERIODIC && ranges[1].end > 0u {
        let wrapped_end = end_of(ranges[1]);
        for (var at = lane; at < wrapped_end && !is_full; at += lanes) {
            let other = sorted[at];
            tested++;
            // If the other bound's forward sweep reaches this bound, that sweep reports the pair.
            if overlap(me, other) && key_at(interval(sweep_axis, other).y) < items[own].x {
                emit(me.id, other.id);
            }
        }
    }
}

fn search_alone(at: u32) {
    if items[at].x == ABSENT {
        return;
    }
    let ranges = ranges_of(at);
    if is_long(ranges[0]) || is_long(ranges[1]) {
        defer(at);
    } else {
        sweep(at, ranges, 0u, 1u);
    }
}

fn search_together(at: u32, lane: u32) { sweep(at, ranges_of(at), lane, GROUP_SIZE); }
