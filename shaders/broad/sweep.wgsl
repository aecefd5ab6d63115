// `sweep`: each bound meets those that start within it along one axis. Twin of `src/broad/sweep.rs`.

#import broad/interval
#import broad/pairs
#import broad/wide
#import common/prelude

@group(1) @binding(2) var<storage, read> items: array<vec2u>;
@group(1) @binding(3) var<storage, read> sorted: array<Bound>;
@group(1) @binding(4) var<storage, read> sweep_axis: u32;

// A thread sweeps over up to this many bounds by itself, on each side of a seam.
const LONGEST_ALONE: u32 = 4096u;

// Some places whose bounds are candidates, as far as their keys are at most `last_key`.
struct Leg {
    first: u32,
    end: u32,
    last_key: u32,
}

// The bounds after one, and those before it that it reaches past a periodic seam.
fn legs_of(at: u32) -> array<Leg, 2> {
    let end = interval(sweep_axis, sorted[at]).y;
    let size = u32(params.size[sweep_axis]);
    let wraps = is_periodic(sweep_axis) && end >= size;
    return array(Leg(at + 1u, params.count, key_at(end)), Leg(0u, select(0u, at, wraps), key_at(end - size)));
}

fn is_long(leg: Leg) -> bool {
    return leg.first + LONGEST_ALONE < leg.end && items[leg.first + LONGEST_ALONE].x <= leg.last_key;
}

// The end of a leg's candidates, by bisection, so that the sweep itself reads no keys.
fn end_of(leg: Leg) -> u32 {
    var width = 16u;
    while leg.first + width < leg.end && items[leg.first + width].x <= leg.last_key {
        width *= 4u;
    }
    var end = leg.first;
    for (; width > 0u; width /= 2u) {
        if end + width <= leg.end && items[end + width - 1u].x <= leg.last_key {
            end += width;
        }
    }
    return end;
}

fn sweep(own: u32, legs: array<Leg, 2>, lane: u32, lanes: u32) {
    let me = sorted[own];
    let end = end_of(legs[0]);
    for (var at = own + 1u + lane; at < end && !is_full; at += lanes) {
        let other = sorted[at];
        tested++;
        if overlap(me, other) {
            emit(me.id, other.id);
        }
    }
    if PERIODIC && legs[1].end > 0u {
        let wrapped_end = end_of(legs[1]);
        for (var at = lane; at < wrapped_end && !is_full; at += lanes) {
            let other = sorted[at];
            tested++;
            // If the other's own sweep has come this far, it has reported the pair.
            if overlap(me, other) && key_at(interval(sweep_axis, other).y) < items[own].x {
                emit(me.id, other.id);
            }
        }
    }
}

@compute @workgroup_size(GROUP_SIZE)
fn query(thread: Thread) {
    let at = thread_index(thread);
    if at >= params.count || !may_rebuild() || items[at].x == ABSENT {
        return;
    }
    let legs = legs_of(at);
    if is_long(legs[0]) || is_long(legs[1]) {
        defer(at);
    } else {
        sweep(at, legs, 0u, 1u);
    }
    end_search(thread, tested);
}

fn search_together(at: u32, lane: u32) { sweep(at, legs_of(at), lane, GROUP_SIZE); }
