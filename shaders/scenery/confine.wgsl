// The last guard against leaks: whatever pushes a particle, its centre does not cross a face.
// Twin of `src/cpu/confine.rs`, which describes each step.

const CLEARANCE: f32 = 0.0625;
const SLIDES: u32 = 2u;

// The entries of a slot's list that are features: the first, and the one after the last.
fn features_of(slot: u32) -> vec2u {
    let start = starts[slot];
    var end = starts[slot + 1u];
    while end > start && neighbour_at(end - 1u) >= WALL {
        end--;
    }
    var first = end;
    while first > start && neighbour_at(first - 1u) >= FEATURE {
        first--;
    }
    return vec2u(first, end);
}

// The part of a travel that the obstacles allow a particle, given as the substep began.
fn confine(me: Disc, features: vec2u, wanted: vec2f) -> vec2f {
    var travel = wanted;
    let stride = mul(rough_length(me.velocity), span_of(me));
    let most = add(mul(1.001, stride), add(mul(0.5, me.radius), mul(params.wall_reach, params.step)));
    if square2(travel) > square(most) {
        travel = scale(travel, mul(most, inverse_root(square2(travel))));
    }
    let clearance = mul(CLEARANCE, me.radius);
    for (var lap = 0u; lap <= SLIDES + 1u; lap++) {
        var stopped = false;
        var crushed = false;
        for (var entry = features.x; entry < features.y; entry++) {
            let feature = feature_of(neighbour_at(entry));
            if feature.form == CORNER || !blocks(feature, me) {
                continue;
            }
            let placed = place(me.position, feature);
            let carried = scale(placed.velocity, params.h);
            let ahead = too_near(placed, sub2(travel, carried), me.radius);
            if ahead == FAR {
                continue;
            }
            stopped = true;
            if lap < SLIDES {
                travel = sub2(travel, scale(perp(placed.first), sub(clearance, ahead)));
            } else if lap == SLIDES && ahead <= mul(0.5, clearance) {
                travel = sub2(carried, scale(perp(placed.first), max(sub(clearance, ahead_of(placed)), 0.0)));
            } else {
                crushed |= lap > SLIDES && ahead <= 0.0;
            }
        }
        count(CRUSHED_THROUGH, u32(crushed));
        if !stopped {
            break;
        }
        for (var sides = params.walls; sides != 0u; sides &= sides - 1u) {
            let side = firstTrailingBit(sides);
            let room = add(wall_gap(me, side), me.radius);
            travel = add2(travel, scale(wall_normal(side), min(sub(room, dot2(travel, wall_normal(side))), 0.0)));
        }
    }
    return travel;
}

// How far ahead a face would be after `travel`, if that takes the centre through it or within its clearance; or FAR.
fn too_near(placed: Placed, travel: vec2f, radius: f32) -> f32 {
    let before = ahead_of(placed);
    let after = dot2(sub2(placed.offset, travel), perp(placed.first));
    if before <= 0.0 || after >= mul(0.99, mul(CLEARANCE, radius)) {
        return FAR;
    }
    var share = 1.0;
    if after < 0.0 {
        share = mul(before, reciprocal(sub(before, after)));
    }
    return select(FAR, after, spans(placed, scale(travel, share), radius));
}
