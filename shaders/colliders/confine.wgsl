// The last guard against leaks: whatever pushes a particle, its centre does not enter an obstacle.
// Twin of `src/cpu/confine.rs`, which describes each step.

#import colliders/lattice
#import colliders/primitive
#import common/entry
#import common/prelude
#import layout/colliders
#import solve/sweep

// The entries of a slot's list that are features: the first, and the one after the last.
fn primitives_of(slot: u32) -> vec2u {
    let start = starts[slot];
    var end = starts[slot + 1u];
    while end > start && neighbour_at(end - 1u) >= WALL {
        end--;
    }
    var first = end;
    while first > start && neighbour_at(first - 1u) >= PRIMITIVE {
        first--;
    }
    return vec2u(first, end);
}

// The part of a travel that the obstacles allow a particle, given as the substep began.
fn confine(me: Disc, primitives: vec2u, wanted: vec2f) -> vec2f {
    var travel = wanted;
    let displacement = mul(rough_length(me.velocity), dt_of(me));
    let most = add(mul(1.001, displacement), add(mul(0.5, me.radius), mul(params.wall_reach, params.step)));
    if square2(travel) > square(most) {
        travel = scale(travel, mul(most, inverse_sqrt(square2(travel))));
    }
    let clearance = mul(CLEARANCE, me.radius);
    for (var lap = 0u; lap <= SLIDES + 1u; lap++) {
        var stopped = false;
        var crushed = false;
        for (var entry = primitives.x; entry < primitives.y; entry++) {
            let primitive = primitive_of(neighbour_at(entry));
            if (primitive.form == VERTEX && primitive.radius == 0.0) || !blocks(primitive, me) {
                continue;
            }
            let placed = place(me.position, primitive);
            let carried = scale(placed.velocity, params.h);
            let near = too_near(placed, sub2(travel, carried), me.radius);
            if near.before <= 0.0 {
                continue;
            }
            stopped = true;
            if lap < SLIDES {
                travel = sub2(travel, scale(near.normal, sub(clearance, near.after)));
            } else if lap == SLIDES && near.after <= mul(0.5, clearance) {
                travel = sub2(carried, scale(near.normal, max(sub(clearance, near.before), 0.0)));
            } else {
                crushed |= lap > SLIDES && near.after <= mul(0.5, clearance);
            }
        }
        count(COUNTER_CRUSHED, u32(crushed));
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

// How far ahead a surface is before and after a travel. `before` is zero or less if it is not too near.
struct Nearness {
    normal: vec2f,
    before: f32,
    after: f32,
}

fn too_near(placed: Placed, travel: vec2f, radius: f32) -> Nearness {
    let offset = sub2(placed.offset, travel);
    let least = mul(0.99, mul(CLEARANCE, radius));
    if placed.form == VERTEX {
        if square2(offset) >= square(add(placed.radius, least)) {
            return Nearness();
        }
        let inverse = inverse_sqrt(max(square2(offset), TINY_SQUARE));
        let after = sub(mul(square2(offset), inverse), placed.radius);
        return Nearness(scale(offset, inverse), nearest(placed, 0.0).amount, after);
    }
    let skin = select(0.0, placed.radius, ahead_of(placed) > placed.radius);
    let before = sub(ahead_of(placed), skin);
    let after = sub(dot2(offset, perp(placed.first)), skin);
    if before <= 0.0 || after >= least {
        return Nearness();
    }
    var share = 1.0;
    if after < 0.0 {
        share = mul(before, reciprocal(sub(before, after)));
    }
    return Nearness(perp(placed.first), select(0.0, before, spans(placed, scale(travel, share), radius)), after);
}
