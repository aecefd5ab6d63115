// Gravity and fields. Twin of `src/cpu/field.rs`.

#import common/prelude

// A particle's acceleration over its next `dt` of time, sampled halfway.
fn acceleration(disc: Disc, dt: f32) -> vec2f {
    if !FIELDS {
        return params.gravity;
    }
    let spot = add2(scale(real2(disc.position), params.step), scale(disc.velocity, mul(0.5, dt)));
    var total = params.gravity;
    var drag = vec2f(0.0);
    var rate = 0.0;
    for (var index = 0u; index < params.field_count; index++) {
        let field = params.fields[index];
        if !holds(field, spot) {
            continue;
        }
        let inward = sub2(field.vector, spot);
        let softened = add(square2(inward), field.softening_squared);
        if field.kind == ATTRACTOR {
            let inverse = inverse_sqrt(softened);
            total = add2(total, scale(scale(inward, inverse), mul(mul(field.strength, inverse), inverse)));
        } else if field.kind == VORTEX {
            total = sub2(total, scale(perp(inward), mul(field.strength, reciprocal(softened))));
        } else {
            drag = add2(drag, scale(sub2(field.vector, disc.velocity), field.strength));
            rate = add(rate, field.strength);
        }
    }
    let x = mul(rate, dt);
    let half_step = add(1.0, mul(0.5, x));
    return flush_tiny2(add2(total, scale(drag, mul(half_step, reciprocal(add(1.0, mul(x, half_step)))))));
}

fn holds(field: PackedField, spot: vec2f) -> bool {
    if field.region_kind == IN_RECT {
        return all(spot >= field.region.xy) && all(spot <= field.region.zw);
    }
    return field.region_kind == EVERYWHERE || square2(sub2(spot, field.region.xy)) <= field.region.z;
}

// The potential per mass of gravity and of the attractors that have no region; zero at the lower left corner.
fn potential(disc: Disc) -> f32 {
    let spot = scale(real2(disc.position), params.step);
    var total = -dot2(params.gravity, spot);
    for (var index = 0u; FIELDS && index < params.field_count; index++) {
        let field = params.fields[index];
        if field.kind == ATTRACTOR && field.region_kind == EVERYWHERE {
            let at_corner = inverse_sqrt(add(square2(field.vector), field.softening_squared));
            let here = inverse_sqrt(add(square2(sub2(field.vector, spot)), field.softening_squared));
            total = add(total, mul(field.strength, sub(at_corner, here)));
        }
    }
    return total;
}
