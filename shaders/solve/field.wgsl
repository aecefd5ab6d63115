// Acceleration by gravity and by `params.fields`. Twin of `src/world/field.rs`.

#import common/prelude
#ifdef GRID_FIELDS
#import solve/field_grid
#endif

// Sampling the fields at the midpoint of the path keeps orbits from drifting.
fn field_acceleration(disc: Disc, dt: f32) -> vec2f {
    if !FIELDS {
        return params.gravity;
    }
    let position = add2(scale(to_vec2f(disc.position), params.step), scale(disc.velocity, mul(0.5, dt)));
    var total = params.gravity;
    var drag = vec2f(0.0);
    var rate = 0.0;
    for (var index = 0u; index < params.field_count; index++) {
        let field = params.fields[index];
        if !in_region(field, position) {
            continue;
        }
        let inward = sub2(field.vector, position);
        let softened = add(square2(inward), field.softening_squared);
        if field.kind == ATTRACTOR {
            let inverse = inverse_sqrt(softened);
            total = add2(total, scale(scale(inward, inverse), mul(mul(field.strength, inverse), inverse)));
        } else if field.kind == VORTEX {
            total = sub2(total, scale(perp(inward), mul(field.strength, reciprocal(softened))));
        #ifdef GRID_FIELDS
        } else if field.kind == GRID_FORCE {
            total = add2(total, sample_grid(field, position));
        } else if field.kind == GRID_WIND {
            drag = add2(drag, scale(sub2(sample_grid(field, position), disc.velocity), field.strength));
            rate = add(rate, field.strength);
        #endif
        } else {
            var wind = field.vector;
            if field.kind == SEEK {
                wind = scale(inward, mul(field.speed, inverse_sqrt(softened)));
            }
            drag = add2(drag, scale(sub2(wind, disc.velocity), field.strength));
            rate = add(rate, field.strength);
        }
    }
    // Scale drag by (1 − exp(−x)) / x, to second order, so that even a strong drag never overshoots the wind's speed.
    let x = mul(rate, dt);
    let half_step = add(1.0, mul(0.5, x));
    return flush_tiny2(add2(total, scale(drag, mul(half_step, reciprocal(add(1.0, mul(x, half_step)))))));
}

// `region` holds a rectangle's two corners, or a circle's centre and squared radius.
fn in_region(field: PackedField, position: vec2f) -> bool {
    if field.region_kind == IN_RECT {
        return all(position >= field.region.xy) && all(position <= field.region.zw);
    }
    return field.region_kind == EVERYWHERE || square2(sub2(position, field.region.xy)) <= field.region.z;
}

// The potential per unit mass of gravity and of the attractors that have no region; zero at the lower left corner.
fn potential(disc: Disc) -> f32 {
    let position = scale(to_vec2f(disc.position), params.step);
    var total = -dot2(params.gravity, position);
    for (var index = 0u; FIELDS && index < params.field_count; index++) {
        let field = params.fields[index];
        if field.kind == ATTRACTOR && field.region_kind == EVERYWHERE {
            let at_corner = inverse_sqrt(add(square2(field.vector), field.softening_squared));
            let here = inverse_sqrt(add(square2(sub2(field.vector, position)), field.softening_squared));
            total = add(total, mul(field.strength, sub(at_corner, here)));
        }
    }
    return total;
}
