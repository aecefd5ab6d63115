// Calls a program's own force, whose source `src/backend/gpu/shaders.rs` appends. It has no twin on the CPU.

#import common/prelude
#import solve/force_input

// The neighbour lists allow only for the peak that the program has stated. So a stronger acceleration is cut down to
// that, one that is not a number is dropped, and both are counted.
fn wgsl_acceleration(disc: Disc, dt: f32) -> vec2f {
    let frame = params.force;
    let midway = add2(scale(to_vec2f(disc.position), params.step), scale(disc.velocity, mul(0.5, dt)));
    let radius = mul(disc.radius, frame.length);
    var given = user_acceleration(ForceInput(
        add2(frame.origin, scale(midway, frame.length)),
        scale(disc.velocity, frame.speed),
        mul(mul(disc.rim, frame.speed), reciprocal(radius)),
        radius,
        mul(disc.mass, frame.mass),
        surfaces[kind_of(disc)].layers & 0xffffu,
        add(frame.time, mul(add(to_f32(i32(tick.substep)), 0.5), frame.substep_time)),
        frame.values,
    ));
    // The bits of 2⁶⁰, whose square is still finite. A driver may assume that no float is NaN, so compare integers.
    let is_number = all((bitcast<vec2u>(given) & vec2u(0x7fffffffu)) < vec2u(0x5d800000u));
    given = bitcast<vec2f>(select(vec2u(0u), bitcast<vec2u>(given), is_number));
    let is_too_strong = square2(given) > mul(1.0001, square(frame.peak));
    if is_too_strong {
        given = scale(given, mul(frame.peak, inverse_sqrt(square2(given))));
    }
    count(COUNTER_CAPPED, u32(is_too_strong || !is_number));
    return scale(given, frame.inv_acceleration);
}
