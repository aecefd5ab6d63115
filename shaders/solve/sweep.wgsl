// Continuous collision detection: the time of impact, within a substep, of a particle on a neighbour or a wall.
// Twin of `src/backend/cpu/sweep.rs`.

#import common/prelude

struct Hit {
    // As a fraction of the substep: negative for a pair that already overlaps, which so ranks first. NEVER for a miss.
    time: f32,
    normal: vec2f, // From the particle towards what it hits.
}

const NEVER: f32 = 2.0;
const MISS = Hit(NEVER, vec2f(0.0));

// Whether a pair closes faster than `min_speed`, as any hit must.
fn is_closing(apart: vec2f, closing: vec2f, min_speed: f32) -> bool {
    let along = dot2(apart, closing);
    return along < 0.0 && square(along) > add(mul(square(min_speed), square2(apart)), TINY_SQUARE);
}

// Sweeps a neighbour's centre from the offset `apart` to `apart + closing`. A hit must approach faster than
// `min_speed`, a distance per substep. An overlap over two substeps old is left to the resting contact, unless the pair
// is `elastic` or tunnelling.
fn sweep_pair(apart: vec2f, closing: vec2f, radius_sum: f32, min_speed: f32, elastic: bool) -> Hit {
    let distance_squared = square2(apart);
    let along = dot2(apart, closing);
    if !is_closing(apart, closing, min_speed) {
        return MISS;
    }
    let outside = sub(distance_squared, square(radius_sum));
    if outside <= 0.0 {
        let inverse = inverse_sqrt(distance_squared);
        let time = mul(sub(mul(distance_squared, inverse), radius_sum), reciprocal(mul(-along, inverse)));
        let is_hit = elastic || time >= -2.0 || is_tunnelling(mul(-along, inverse), radius_sum);
        return Hit(select(NEVER, time, is_hit), scale(apart, inverse));
    }
    // This form of the discriminant does not cancel for a bullet many radii away.
    let discriminant = sub(mul(square2(closing), square(radius_sum)), square(cross2(apart, closing)));
    if discriminant <= add(mul(square(min_speed), square(radius_sum)), TINY_SQUARE) {
        return MISS;
    }
    let time = mul(outside, reciprocal(sub(mul(discriminant, inverse_sqrt(discriminant)), along)));
    if time > 1.0 {
        return MISS;
    }
    let contact = add2(apart, scale(closing, time));
    return Hit(time, scale(contact, inverse_sqrt(max(square2(contact), TINY_SQUARE))));
}

// Whether a pair that closes this far in a substep is too fast for a spring to keep its centres from crossing.
fn is_tunnelling(closing: f32, radius_sum: f32) -> bool { return closing > mul(TUNNELLING_SPEED, radius_sum); }

// The fraction of `dt` after which a particle, on its parabola, hits a wall `gap` away faster than `min_speed`.
// `approach` and `accel` are its speed and acceleration towards the wall.
fn sweep_wall(gap: f32, approach: f32, accel: f32, dt: f32, min_speed: f32, elastic: bool) -> f32 {
    if gap <= 0.0 {
        if approach <= max(min_speed, TINY) {
            return NEVER;
        }
        let time = mul(gap, reciprocal(mul(approach, dt)));
        return select(NEVER, time, elastic || time >= -2.0);
    }
    let arrival_squared = add(square(approach), mul(mul(2.0, accel), gap));
    if arrival_squared <= add(square(min_speed), TINY_SQUARE) {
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
    let direction = select(1.0, -1.0, (side & 1u) == 0u);
    return select(vec2f(0.0, direction), vec2f(direction, 0.0), side < 2u);
}
