// Applies the particles' contact law at the points of a body's manifold. If a point makes an impact within the substep,
// the contact is stored for impact.wgsl to resolve. Otherwise each point gets a resting contact's spring and friction.
// Points are offsets from the pivot of `me`, and normals point from `me` to the other. Twin of
// `src/backend/cpu/body/contact.rs`.

#import body/contact_cache
#import body/hull
#import body/state
#import colliders/primitive
#import common/prelude
#import layout/bodies
#import solve/contact
#import solve/surface
#import solve/sweep

// The other's velocity less this body's, at a point.
fn relative_velocity(other: Other, point: vec2f) -> vec2f {
    let theirs = add2(other.placed.pivot_velocity, scale(perp(add2(point, other.placed.arm)), other.placed.spin));
    return sub2(theirs, add2(me.velocity, scale(perp(point), me.spin)));
}

// Gravity's part in the approach along a normal: zero if both sides fall, or neither.
fn accel_along(other: Other, normal: vec2f) -> f32 {
    let falls = select(vec2f(0.0), vec2f(1.0), vec2(me.inv_mass > 0.0, other.is_body && other.body.inv_mass > 0.0));
    return mul(dot2(params.gravity, normal), sub(falls.x, falls.y));
}

fn point_of(manifold: Manifold, index: u32) -> vec2f { return select(manifold.first, manifold.second, index == 1u); }
fn pick(pair: vec2f, index: u32) -> f32 { return select(pair.x, pair.y, index == 1u); }
fn put(pair: vec2f, index: u32, value: f32) -> vec2f {
    return select(vec2f(value, pair.y), vec2f(pair.x, value), index == 1u);
}

// Handles the manifold between one convex part of this body and `other`, and keeps the contact for the next substep.
fn collide_manifold(part: u32, manifold: Manifold, other: Other) {
    let normal = manifold.normal;
    let half_thickness = min(me.half_thickness, other.body.half_thickness);
    let accel = accel_along(other, normal);
    let load = max(load_of(as_disc(me)), load_of(as_disc(other.body)));
    let rest_speed = max(max(params.rest_speed, mul(mul(2.0, accel), params.h)), mul(3.0, load));
    var contact = BodyContact();
    contact.key = other.key;
    contact.part = part;
    contact.normal = normal;
    contact.depth = flush_tiny(max(-manifold.separation, 0.0));
    var time = NEVER;
    var min_gap = FAR;
    for (var index = 0u; index < manifold.points; index++) {
        let gap = pick(manifold.gaps, index);
        let approach = -dot2(relative_velocity(other, point_of(manifold, index)), normal);
        let rebounds = is_elastic(other.surface) || is_tunnelling(mul(approach, params.h), half_thickness);
        time = min(time, sweep_wall(gap, approach, accel, params.h, rest_speed, rebounds));
        if gap < min_gap {
            min_gap = gap;
            contact.point = point_of(manifold, index);
            contact.speed = flush_tiny(max(approach, 0.0));
        }
    }
    // If an impact is coming, limit each body's travel to keep it from tunnelling. Two bodies get half the room each.
    let spins = add(mul(abs(me.spin), me.arm), select(0.0, mul(abs(other.body.spin), other.body.arm), other.is_body));
    let closing = mul(sub(spins, dot2(relative_velocity(other, vec2f(0.0)), normal)), params.h);
    if time < NEVER || (manifold.points == 0u && closing > max(manifold.separation, 0.0)) {
        let room = max(add(manifold.separation, mul(LEEWAY, half_thickness)), mul(1e-4, half_thickness));
        let bits = ~bitcast<u32>(mul(room, select(1.0, 0.5, other.is_body)));
        atomicMax(&control.stats[accumulator_word(sum_word(me, CLEARANCE_WORD))], bits);
        atomicMax(&control.stats[accumulator_word(sum_word(other.body, CLEARANCE_WORD))], bits);
    }
    // Find the contact's history. Without one, take the springs of a contact with the same normal: the previous tile's.
    var old = BodyContact();
    var inherited = vec2f(0.0);
    for (var index = 0u; index < old_count; index++) {
        let cached = body_contact_at(old_body_contacts, index);
        if cached.key == other.key && cached.part == part {
            old = cached;
        }
        let spring = max(cached.springs.x, cached.springs.y);
        if inherited.x == 0.0 && cached.part == part && dot2(cached.normal, normal) >= SAME_AXIS && spring > 0.0 {
            inherited = vec2f(spring, cached.slips.x);
        }
    }
    if all(old.springs == vec2f(0.0)) {
        old.springs = inherited.xx;
        old.slips = inherited.yy;
    }
    if time < NEVER {
        contact.hits = manifold.points;
        contact.time = flush_tiny(max(time, 0.0));
        contact.point = manifold.first;
        contact.second = manifold.second;
        contact.gaps = flush_tiny2(manifold.gaps);
    }
    for (var index = 0u; time == NEVER && index < manifold.points; index++) {
        let gap = pick(manifold.gaps, index);
        var history = ContactHistory();
        if gap <= 0.0 {
            history = ContactHistory(pick(old.springs, index), pick(old.slips, index), 0.0);
        }
        let sizes = vec3f(gap, half_thickness, rest_speed);
        history = apply_resting(other, point_of(manifold, index), normal, sizes, history);
        contact.springs = put(contact.springs, index, history.spring);
        contact.slips = put(contact.slips, index, history.slip);
    }
    // A contact begins at zero gap, but ends only past the release gap.
    let is_touching = min_gap <= select(0.0, params.release_gap, old.key != 0u);
    if contact.hits > 0u || any(contact.springs != vec2f(0.0)) || is_touching {
        keep_contact(contact);
    }
}

// Applies the resting contact at one point, and returns its new history. `sizes` holds the gap, the lesser half
// thickness, and the approach speed under which a contact is resting.
fn apply_resting(other: Other, point: vec2f, normal: vec2f, sizes: vec3f, history: ContactHistory) -> ContactHistory {
    let velocity = relative_velocity(other, point);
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
    let contact = Contact(normal, depth, velocity, -other.conveyor, 0.0, 0.0, mass, sizes.y, sizes.z, surface);
    let resting = resting_contact(contact, history, select(1.0, params.rescale, tick.substep == 0u));
    exchange(other, point, resting.impulse, resting.correction);
    add_load(me, point, resting.push, lighter);
    if other.is_body {
        add_load(other.body, their_arm, resting.push, lighter);
    }
    return resting.history;
}

// Gives this body an impulse and a position correction (mass × distance) at a point, and the other their opposites.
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
