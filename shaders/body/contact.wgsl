// The contact law at the points of a manifold. Twin of `src/cpu/body/contact.rs`, which describes each step.

#import body/contact_cache
#import body/hull
#import body/state
#import colliders/primitive
#import common/prelude
#import layout/bodies
#import solve/contact
#import solve/surface
#import solve/sweep

fn closing_at(other: Other, point: vec2f) -> vec2f {
    let theirs = add2(other.placed.drift, scale(perp(add2(point, other.placed.arm)), other.placed.spin));
    return sub2(theirs, add2(me.velocity, scale(perp(point), me.spin)));
}

fn accel_along(other: Other, normal: vec2f) -> f32 {
    let falls = select(vec2f(0.0), vec2f(1.0), vec2(me.inv_mass > 0.0, other.is_body && other.body.inv_mass > 0.0));
    return mul(dot2(params.gravity, normal), sub(falls.x, falls.y));
}

fn point_of(manifold: Manifold, index: u32) -> vec2f { return select(manifold.first, manifold.second, index == 1u); }
fn pick(pair: vec2f, index: u32) -> f32 { return select(pair.x, pair.y, index == 1u); }
fn put(pair: vec2f, index: u32, value: f32) -> vec2f { return select(vec2f(value, pair.y), vec2f(pair.x, value), index == 1u); }

fn meet(part: u32, manifold: Manifold, other: Other) {
    let normal = manifold.normal;
    let half_thickness = min(me.half_thickness, other.body.half_thickness);
    let accel = accel_along(other, normal);
    let load = max(load_of(as_disc(me)), load_of(as_disc(other.body)));
    let rest_speed = max(max(params.rest_speed, mul(mul(2.0, accel), params.h)), mul(3.0, load));
    var held = BodyContact();
    held.key = other.key;
    held.part = part;
    held.normal = normal;
    held.depth = flush_tiny(max(-manifold.separation, 0.0));
    var time = NEVER;
    var min_gap = FAR;
    for (var index = 0u; index < manifold.points; index++) {
        let gap = pick(manifold.gaps, index);
        let approach = -dot2(closing_at(other, point_of(manifold, index)), normal);
        let lively = is_elastic(other.surface) || is_tunnelling(mul(approach, params.h), half_thickness);
        time = min(time, sweep_wall(gap, approach, accel, params.h, rest_speed, lively));
        if gap < min_gap {
            min_gap = gap;
            held.point = point_of(manifold, index);
            held.speed = flush_tiny(max(approach, 0.0));
        }
    }
    let spins = add(mul(abs(me.spin), me.arm), select(0.0, mul(abs(other.body.spin), other.body.arm), other.is_body));
    let closing = mul(sub(spins, dot2(closing_at(other, vec2f(0.0)), normal)), params.h);
    if time < NEVER || (manifold.points == 0u && closing > max(manifold.separation, 0.0)) {
        let room = max(add(manifold.separation, mul(LEEWAY, half_thickness)), mul(1e-4, half_thickness));
        let bits = ~bitcast<u32>(mul(room, select(1.0, 0.5, other.is_body)));
        atomicMax(&control.stats[accumulator_word(sum_word(me, CLEARANCE_WORD))], bits);
        atomicMax(&control.stats[accumulator_word(sum_word(other.body, CLEARANCE_WORD))], bits);
    }
    var old = BodyContact();
    var inherited = vec2f(0.0);
    for (var index = 0u; index < old_count; index++) {
        let other_body_contact = body_contact_at(old_body_contacts, index);
        if other_body_contact.key == other.key && other_body_contact.part == part {
            old = other_body_contact;
        }
        let spring = max(other_body_contact.springs.x, other_body_contact.springs.y);
        if inherited.x == 0.0 && other_body_contact.part == part && dot2(other_body_contact.normal, normal) >= SAME_AXIS && spring > 0.0 {
            inherited = vec2f(spring, other_body_contact.slips.x);
        }
    }
    if all(old.springs == vec2f(0.0)) {
        old.springs = inherited.xx;
        old.slips = inherited.yy;
    }
    if time < NEVER {
        held.hits = manifold.points;
        held.time = flush_tiny(max(time, 0.0));
        held.point = manifold.first;
        held.second = manifold.second;
        held.gaps = flush_tiny2(manifold.gaps);
    }
    for (var index = 0u; time == NEVER && index < manifold.points; index++) {
        let gap = pick(manifold.gaps, index);
        var history = ContactHistory();
        if gap <= 0.0 {
            history = ContactHistory(pick(old.springs, index), pick(old.slips, index), 0.0);
        }
        history = rest_on(other, point_of(manifold, index), normal, vec3f(gap, half_thickness, rest_speed), history);
        held.springs = put(held.springs, index, history.spring);
        held.slips = put(held.slips, index, history.slip);
    }
    if held.hits > 0u || any(held.springs != vec2f(0.0)) || min_gap <= select(0.0, params.release_gap, old.key != 0u) {
        keep(held);
    }
}

// `sizes` are the gap, the girth and the speed of rest.
fn rest_on(other: Other, point: vec2f, normal: vec2f, sizes: vec3f, history: ContactHistory) -> ContactHistory {
    let velocity = closing_at(other, point);
    let their_arm = add2(point, other.placed.arm);
    let depth = sub(mul(-dot2(velocity, normal), mul(0.5, params.h)), sizes.x);
    let yielding = max(max_yield(me, point), select(0.0, max_yield(other.body, their_arm), other.is_body));
    if depth <= 0.0 || yielding <= TINY_SQUARE {
        return ContactHistory();
    }
    let lighter = reciprocal(yielding);
    let mass = contact_mass(lighter, max(crowding_of(as_disc(me)), crowding_of(as_disc(other.body))));
    var surface = other.surface;
    surface.rolling = 0.0;
    let touch = Contact(normal, depth, velocity, -other.conveyor, 0.0, 0.0, mass, sizes.y, sizes.z, surface);
    let given = resting_contact(touch, history, select(1.0, params.rescale, tick.substep == 0u));
    exchange(other, point, given.impulse, given.correction);
    bear_on(me, point, given.push, lighter);
    if other.is_body {
        bear_on(other.body, their_arm, given.push, lighter);
    }
    return given.history;
}

fn exchange(other: Other, point: vec2f, impulse: vec2f, moved: vec2f) {
    push_body(me, point, impulse, moved);
    if other.is_body {
        push_body(other.body, add2(point, other.placed.arm), -impulse, -moved);
    } else if other.key >= WALL {
        count_wall_impulse(other.key - WALL, impulse);
    } else {
        count_collider_impulse(my_disc, other.placed, impulse, 0.0, point);
    }
}
