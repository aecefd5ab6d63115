// Angles as integers, and rotations as unit complex numbers. Twin of `src/math/angle.rs`.

#import common/prelude

fn rotate(turn: vec2f, v: vec2f) -> vec2f { return flush_tiny2(add2(scale(v, turn.x), scale(perp(v), turn.y))); }
fn rotate_back(turn: vec2f, v: vec2f) -> vec2f { return rotate(vec2f(turn.x, -turn.y), v); }

fn series(x: f32, divisors: vec4f) -> f32 {
    var sum = 1.0;
    for (var term = 0u; term < 4u; term++) {
        sum = sub(1.0, mul(mul(square(x), divisors[term]), sum));
    }
    return sum;
}

fn rotation_of(angle: i32) -> vec2f {
    let quarters = (bitcast<u32>(angle) + (1u << 29u)) >> 30u;
    let x = mul(real(bitcast<i32>(bitcast<u32>(angle) - (quarters << 30u))), RADIANS_PER_STEP);
    let cosine = series(x, vec4f(1.0 / 56.0, 1.0 / 30.0, 1.0 / 12.0, 0.5));
    let turn = vec2f(cosine, mul(x, series(x, vec4f(1.0 / 72.0, 1.0 / 42.0, 0.05, 1.0 / 6.0))));
    let within_half = select(turn, perp(turn), (quarters & 1u) == 1u);
    return flush_tiny2(select(within_half, -within_half, quarters >= 2u));
}
