// The contact law: support between things that overlap, and the impulse of an impact.
// Twin of `src/cpu/contact.rs`, which describes each field and step.

#import common/prelude
#import solve/surface

struct Contact {
    normal: vec2f,
    depth: f32,
    velocity: vec2f,
    rims: f32,
    rolling: f32,
    lever: f32,
    mass: f32,
    smaller_radius: f32,
    rest_speed: f32,
    surface: Surface,
}

struct RestingImpulse {
    push: f32,
    impulse: vec2f,
    twist: f32,
    correction: vec2f,
    history: ContactHistory,
}

fn contact_mass(lighter: f32, crowding: u32) -> f32 {
    let half_mass = mul(0.5, lighter);
    if crowding == 0u {
        return half_mass;
    }
    return mul(half_mass, mul(6.0, reciprocal(bitcast<f32>((crowding + UNCROWDED) << 21u))));
}

fn resting_contact(touch: Contact, history: ContactHistory, rescale: f32) -> RestingImpulse {
    let parting = dot2(touch.velocity, touch.normal);
    var out = RestingImpulse();
    if is_elastic(touch.surface) && abs(parting) >= touch.rest_speed {
        let excess = sub(touch.depth, mul(mul(4.0, abs(parting)), params.h));
        if params.rest_speed == 0.0 || excess <= mul(CRUSHED, touch.smaller_radius) {
            out.correction = correction(touch, excess);
            return out;
        }
    }

    var squeeze: f32;
    if history.spring > 0.0 {
        var kept = history.spring;
        if rescale != 1.0 {
            kept = add(mul(kept, rescale), mul(mul(INV_RELAXING, touch.depth), sub(1.0, rescale)));
        }
        out.history.spring = max(add(kept, mul(params.relax, sub(touch.depth, kept))), TINY);
        squeeze = sub(touch.depth, mul(RELAXING, out.history.spring));
    } else {
        squeeze = flush_tiny(min(max(sub(mul(-history.spring, rescale), mul(parting, params.h)), 0.0), touch.depth));
        let relaxed = mul(INV_RELAXING, sub(touch.depth, squeeze));
        if relaxed <= touch.depth {
            out.history.spring = max(relaxed, TINY);
        } else {
            out.history.spring = -max(squeeze, 0.5 * TINY);
            out.correction = correction(touch, sub(touch.depth, squeeze));
        }
    }
    out.push = max(mul(touch.mass, sub(mul(squeeze, mul(STIFFNESS, params.inv_h)), mul(DAMPING, parting))), 0.0);
    out.impulse = scale(touch.normal, -out.push);

    if FRICTION && touch.surface.friction > 0.0 {
        let slip = sub(dot2(touch.velocity, perp(touch.normal)), touch.rims);
        let limit = mul(touch.surface.friction, out.push);
        let held = friction_spring(mul(history.slip, rescale), slip, mul(SLIP_GAIN, touch.mass), 1.0, limit);
        out.twist = held.impulse;
        out.history.slip = held.stretch;
        out.impulse = add2(out.impulse, scale(perp(touch.normal), out.twist));
    }
    if FRICTION && touch.surface.rolling > 0.0 {
        let limit = mul(touch.surface.rolling, out.push);
        let held = friction_spring(mul(history.roll, rescale), touch.rolling, mul(ROLL_GAIN, touch.mass), ROLL_DAMPING, limit);
        out.twist = sub(out.twist, mul(held.impulse, touch.lever));
        out.history.roll = held.stretch;
    }
    return out;
}

struct FrictionSpring {
    impulse: f32,
    stretch: f32,
}

// A damped spring that slides once its impulse reaches `limit`.
fn friction_spring(last_stretch: f32, speed: f32, gain: f32, damping: f32, limit: f32) -> FrictionSpring {
    let stretch = add(last_stretch, mul(speed, params.h));
    let impulse = mul(gain, add(mul(stretch, params.inv_h), mul(damping, speed)));
    if abs(impulse) <= limit {
        return FrictionSpring(impulse, flush_tiny(stretch));
    }
    let longest = mul(mul(limit, reciprocal(gain)), params.h);
    return FrictionSpring(select(limit, -limit, impulse < 0.0), flush_tiny(min(max(stretch, -longest), longest)));
}

fn correction(touch: Contact, excess: f32) -> vec2f {
    if excess <= 0.0 {
        return vec2f(0.0);
    }
    let parted = min(mul(PARTING_GAIN, excess), mul(params.parting, touch.smaller_radius));
    return scale(touch.normal, -mul(parted, touch.mass));
}

struct Impact {
    impulse: vec2f,
    twist: f32,
    push: f32,
}

fn impact_of(normal: vec2f, velocity: vec2f, rims: f32, inv_mass: f32, surface: Surface) -> Impact {
    let approach = -dot2(velocity, normal);
    let mass = mul(approach, reciprocal(dot2(scale(normal, mul(inv_mass, approach)), normal)));
    let push = mul(mul(add(1.0, surface.restitution), mass), approach);
    let sticking = mul(mul(mass, sub(dot2(velocity, perp(normal)), rims)), 1.0 / 3.0);
    let limit = mul(surface.friction, push);
    let twist = min(max(sticking, -limit), limit);
    return Impact(sub2(scale(perp(normal), twist), scale(normal, push)), twist, push);
}
