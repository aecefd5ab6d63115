// The contact law: support between things that overlap, and the impulse of an impact.
// Twin of `src/cpu/contact.rs`, which describes each field and step.

const STIFFNESS: f32 = 0.42;
const DAMPING: f32 = 0.29;
const RELAXING: f32 = 0.4;
const PER_RELAXING: f32 = 2.5;
const SLIP_GAIN: f32 = 0.04;
const ROLL_GAIN: f32 = 0.02;
const ROLL_DAMPING: f32 = 6.0;
const PARTING_GAIN: f32 = 0.5;
const CRUSHED: f32 = 0.01;

struct Touch {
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

struct Support {
    push: f32,
    impulse: vec2f,
    twist: f32,
    shove: vec2f,
    memory: Memory,
}

fn contact_mass(lighter: f32, crowding: u32) -> f32 {
    let half_mass = mul(0.5, lighter);
    if crowding == 0u {
        return half_mass;
    }
    return mul(half_mass, mul(6.0, reciprocal(bitcast<f32>((crowding + UNCROWDED) << 21u))));
}

fn support(touch: Touch, memory: Memory, rescale: f32) -> Support {
    let parting = dot2(touch.velocity, touch.normal);
    var out = Support();
    if is_elastic(touch.surface) && abs(parting) >= touch.rest_speed {
        let excess = sub(touch.depth, mul(mul(4.0, abs(parting)), params.h));
        if params.rest_speed == 0.0 || excess <= mul(CRUSHED, touch.smaller_radius) {
            out.shove = shove(touch, excess);
            return out;
        }
    }

    var squeeze: f32;
    if memory.spring > 0.0 {
        var kept = memory.spring;
        if rescale != 1.0 {
            kept = add(mul(kept, rescale), mul(mul(PER_RELAXING, touch.depth), sub(1.0, rescale)));
        }
        out.memory.spring = max(add(kept, mul(params.relax, sub(touch.depth, kept))), TINY);
        squeeze = sub(touch.depth, mul(RELAXING, out.memory.spring));
    } else {
        squeeze = snap(min(max(sub(mul(-memory.spring, rescale), mul(parting, params.h)), 0.0), touch.depth));
        let relaxed = mul(PER_RELAXING, sub(touch.depth, squeeze));
        if relaxed <= touch.depth {
            out.memory.spring = max(relaxed, TINY);
        } else {
            out.memory.spring = -max(squeeze, 0.5 * TINY);
            out.shove = shove(touch, sub(touch.depth, squeeze));
        }
    }
    out.push = max(mul(touch.mass, sub(mul(squeeze, mul(STIFFNESS, params.per_h)), mul(DAMPING, parting))), 0.0);
    out.impulse = scale(touch.normal, -out.push);

    if GRIP && touch.surface.friction > 0.0 {
        let slip = sub(dot2(touch.velocity, perp(touch.normal)), touch.rims);
        let limit = mul(touch.surface.friction, out.push);
        let held = grip(mul(memory.slip, rescale), slip, mul(SLIP_GAIN, touch.mass), 1.0, limit);
        out.twist = held.impulse;
        out.memory.slip = held.stretch;
        out.impulse = add2(out.impulse, scale(perp(touch.normal), out.twist));
    }
    if GRIP && touch.surface.rolling > 0.0 {
        let limit = mul(touch.surface.rolling, out.push);
        let held = grip(mul(memory.roll, rescale), touch.rolling, mul(ROLL_GAIN, touch.mass), ROLL_DAMPING, limit);
        out.twist = sub(out.twist, mul(held.impulse, touch.lever));
        out.memory.roll = held.stretch;
    }
    return out;
}

struct Grip {
    impulse: f32,
    stretch: f32,
}

// A damped spring that slides once its impulse reaches `limit`.
fn grip(last_stretch: f32, speed: f32, gain: f32, damping: f32, limit: f32) -> Grip {
    let stretch = add(last_stretch, mul(speed, params.h));
    let impulse = mul(gain, add(mul(stretch, params.per_h), mul(damping, speed)));
    if abs(impulse) <= limit {
        return Grip(impulse, snap(stretch));
    }
    let longest = mul(mul(limit, reciprocal(gain)), params.h);
    return Grip(select(limit, -limit, impulse < 0.0), snap(min(max(stretch, -longest), longest)));
}

fn shove(touch: Touch, excess: f32) -> vec2f {
    if excess <= 0.0 {
        return vec2f(0.0);
    }
    let parted = min(mul(PARTING_GAIN, excess), mul(params.parting, touch.smaller_radius));
    return scale(touch.normal, -mul(parted, touch.mass));
}

struct Blow {
    impulse: vec2f,
    twist: f32,
    push: f32,
}

fn blow_of(normal: vec2f, velocity: vec2f, rims: f32, per_mass: f32, surface: Surface) -> Blow {
    let approach = -dot2(velocity, normal);
    let mass = mul(approach, reciprocal(dot2(scale(normal, mul(per_mass, approach)), normal)));
    let push = mul(mul(add(1.0, surface.restitution), mass), approach);
    let sticking = mul(mul(mass, sub(dot2(velocity, perp(normal)), rims)), 1.0 / 3.0);
    let limit = mul(surface.friction, push);
    let twist = min(max(sticking, -limit), limit);
    return Blow(sub2(scale(perp(normal), twist), scale(normal, push)), twist, push);
}
