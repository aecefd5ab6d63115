// Angles as integers, and rotations as unit complex numbers, because a GPU's own sine and cosine are not exactly
// specified. Twin of `src/math/angle.rs`.

#import common/prelude

fn rotate(by: vec2f, v: vec2f) -> vec2f { return flush_tiny2(add2(scale(v, by.x), scale(perp(v), by.y))); }
fn rotate_back(by: vec2f, v: vec2f) -> vec2f { return rotate(vec2f(by.x, -by.y), v); }

// Horner's rule for 1 − f₃x²(1 − f₂x²(1 − f₁x²(1 − f₀x²))).
fn series(x: f32, factors: vec4f) -> f32 {
    var sum = 1.0;
    for (var term = 0u; term < 4u; term++) {
        sum = sub(1.0, mul(mul(square(x), factors[term]), sum));
    }
    return sum;
}

// An angle, in 2³² steps to a turn, as (cos, sin), by Taylor series about the nearest quarter turn.
fn rotation_of(angle: i32) -> vec2f {
    let quarters = (bitcast<u32>(angle) + (1u << 29u)) >> 30u;
    let x = mul(to_f32(bitcast<i32>(bitcast<u32>(angle) - (quarters << 30u))), RADIANS_PER_STEP);
    let cosine = series(x, vec4f(1.0 / 56.0, 1.0 / 30.0, 1.0 / 12.0, 0.5));
    let rotation = vec2f(cosine, mul(x, series(x, vec4f(1.0 / 72.0, 1.0 / 42.0, 0.05, 1.0 / 6.0))));
    let within_half = select(rotation, perp(rotation), (quarters & 1u) == 1u);
    return flush_tiny2(select(within_half, -within_half, quarters >= 2u));
}
