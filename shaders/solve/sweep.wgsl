// When, within a substep, a particle will hit a neighbour or a wall. Twin of `src/cpu/sweep.rs`.

#import common/prelude

struct Hit {
    // As a fraction of the substep: negative for a pair that already overlaps, and NEVER for a miss.
    time: f32,
    normal: vec2f,
}

const NEVER: f32 = 2.0;
const MISS = Hit(NEVER, vec2f(0.0));

fn sweep_pair(apart: vec2f, closing: vec2f, touch: f32, least: f32, elastic: bool) -> Hit {
    let distance_squared = square2(apart);
    let along = dot2(apart, closing);
    if along >= 0.0 || square(along) <= add(mul(square(least), distance_squared), TINY_SQUARE) {
        return MISS;
    }
    let outside = sub(distance_squared, square(touch));
    if outside <= 0.0 {
        let inverse = inverse_sqrt(distance_squared);
        let time = mul(sub(mul(distance_squared, inverse), touch), reciprocal(mul(-along, inverse)));
        let is_hit = elastic || time >= -2.0 || is_tunnelling(mul(-along, inverse), touch);
        return Hit(select(NEVER, time, is_hit), scale(apart, inverse));
    }
    let discriminant = sub(mul(square2(closing), square(touch)), square(cross2(apart, closing)));
    if discriminant <= add(mul(square(least), square(touch)), TINY_SQUARE) {
        return MISS;
    }
    let time = mul(outside, reciprocal(sub(mul(discriminant, inverse_sqrt(discriminant)), along)));
    if time > 1.0 {
        return MISS;
    }
    let contact = add2(apart, scale(closing, time));
    return Hit(time, scale(contact, inverse_sqrt(max(square2(contact), TINY_SQUARE))));
}

fn is_tunnelling(closing: f32, touch: f32) -> bool { return closing > mul(TUNNELLING_SPEED, touch); }

fn sweep_wall(gap: f32, approach: f32, accel: f32, dt: f32, least: f32, elastic: bool) -> f32 {
    if gap <= 0.0 {
        if approach <= max(least, TINY) {
            return NEVER;
        }
        let time = mul(gap, reciprocal(mul(approach, dt)));
        return select(NEVER, time, elastic || time >= -2.0);
    }
    let arrival_squared = add(square(approach), mul(mul(2.0, accel), gap));
    if arrival_squared <= add(square(least), TINY_SQUARE) {
        return NEVER;
    }
    let covered = mul(mul(0.5, add(approach, mul(arrival_squared, inverse_sqrt(arrival_squared)))), dt);
    if gap > covered {
        return NEVER;
    }
    return mul(gap, reciprocal(covered));
}

// The direction from a particle towards the wall on a side.
fn wall_normal(side: u32) -> vec2f {
    let way = select(1.0, -1.0, (side & 1u) == 0u);
    return select(vec2f(0.0, way), vec2f(way, 0.0), side < 2u);
}
