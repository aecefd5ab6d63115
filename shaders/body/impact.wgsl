// Resolves the impacts of bodies, one thread each. `collide_bodies` leaves each possible hit in the body's new contact
// list. Hits on one surface, such as two feet on a floor, make one impact. Bouncy impacts take turns at a body, one in
// each substep, so that each is exact. A body with n others shows 1/n of its mass to each, so that together they add no
// energy. Twin of `src/backend/cpu/body/impact.rs`.
// Reads: bodies, colliders and new contacts in the arena; each body's count of impacts in `control`.
// Writes: the bodies' sums and the impulses on walls and colliders, in `control`; each contact's speed and impulse.

#import body/contact
#import body/contact_cache
#import body/state
#import colliders/lattice
#import common/prelude
#import layout/arena
#import layout/bodies
#import layout/colliders

@compute @workgroup_size(GROUP_SIZE)
fn resolve_body_impacts(thread: Thread) {
    if !take_body(thread) || hits_of(me) == 0.0 {
        return;
    }
    for (var index = 0u; index < body_contacts_in(new_body_contacts); index++) {
        if !leads(index) {
            continue;
        }
        let other = other_of(key_at(new_body_contacts, index));
        let priorities = vec2u(top_priority(me), top_priority(other.body));
        if !any(wants_alone(other) & (priorities != vec2u(priority_of(index)))) {
            apply_impact(index, other);
        }
    }
}

// Runs at the end of `collide_bodies`, so that every count is complete before any impact is resolved.
fn count_impacts() {
    for (var index = 0u; index < body_contacts_in(new_body_contacts); index++) {
        if leads(index) {
            let other = other_of(key_at(new_body_contacts, index));
            let alone = wants_alone(other);
            announce(me, alone.x, priority_of(index));
            if other.is_body {
                announce(other.body, alone.y, priority_of(index));
            }
        }
    }
}

fn announce(body: Body, alone: bool, priority: u32) {
    if alone {
        atomicMax(&control.stats[low_half(body, PRIORITY)], priority);
    } else {
        expect_hit(body);
    }
}

// Whether an impact wants this body (x), and the other (y), to itself.
fn wants_alone(other: Other) -> vec2<bool> {
    let masses = vec2f(me.mass, other.body.mass);
    let outweighs = masses >= scale(masses.yx, SHARING_RATIO);
    return vec2(other.surface.restitution > BOUNCY) & vec2(true, other.is_body) & !outweighs;
}

// Ranks an impact by its time. The body's index and the contact's make the rank unique, and never zero.
fn priority_of(index: u32) -> u32 {
    let time = body_contact_at(new_body_contacts, index).time;
    return ~((u32(mul(time, 254.0)) << 24u) | (me.index << 11u) | (index & 0x7ffu));
}

fn mover_of(key: u32) -> u32 {
    if key >= WALL {
        return NONE;
    }
    return primitive_of(key).mover;
}

// Whether two hits are on colliders that move as one, and `hit` lies on or behind the surface that `other` meets.
fn is_behind(hit: BodyContact, other: BodyContact) -> bool {
    let surface = sub(add(dot2(other.point, other.normal), mul(0.5, other.gaps.x)), mul(BODY_SLOP, me.half_thickness));
    var behind = other.hits > 0u && mover_of(hit.key) == mover_of(other.key);
    for (var end = 0u; end < hit.hits; end++) {
        let point = add2(select(hit.point, hit.second, end == 1u), scale(hit.normal, mul(0.5, pick(hit.gaps, end))));
        behind &= dot2(point, other.normal) >= surface;
    }
    return behind;
}

// Whether a contact is the hit that stands for its impact: none hides it, and it is the earliest on its surface.
fn leads(index: u32) -> bool {
    let hit = body_contact_at(new_body_contacts, index);
    var is_leader = hit.hits > 0u;
    for (var at = 0u; is_leader && at < body_contacts_in(new_body_contacts); at++) {
        let other = body_contact_at(new_body_contacts, at);
        let is_earlier = other.time < hit.time || (other.time == hit.time && at < index);
        is_leader = at == index || !is_behind(hit, other) || (!is_earlier && is_behind(other, hit));
    }
    return is_leader;
}

// The time of an impact, as a fraction of the substep, and the outermost two of its points that touch by then.
struct Ends {
    first: vec2f,
    second: vec2f,
    time: f32,
}

// Loops three times over the impact's hits: for the time, for the least gap at that time, and for the outermost points.
fn ends_of(index: u32, other: Other, accel: f32) -> Ends {
    let leader = body_contact_at(new_body_contacts, index);
    var ends = Ends(leader.point, leader.point, leader.time);
    var least = FAR;
    var places = vec2f(FAR, -FAR);
    let used = body_contacts_in(new_body_contacts);
    for (var visit = 0u; visit < 3u * used; visit++) {
        let hit = body_contact_at(new_body_contacts, visit % used);
        let lap = visit / used;
        if hit.hits == 0u || dot2(hit.normal, leader.normal) < SAME_AXIS
            || !(visit % used == index || is_behind(hit, leader)) {
            continue;
        }
        ends.time = min(ends.time, hit.time);
        let elapsed = mul(ends.time, params.h);
        for (var end = 0u; lap > 0u && end < hit.hits; end++) {
            let point = select(hit.point, hit.second, end == 1u);
            let speed = sub(mul(0.5, mul(accel, elapsed)), dot2(relative_velocity(other, point), leader.normal));
            let gap = sub(pick(hit.gaps, end), mul(speed, elapsed));
            least = min(least, gap);
            let across = dot2(point, perp(leader.normal));
            let is_touching = lap == 2u && gap <= add(max(least, 0.0), mul(BODY_SLOP, me.half_thickness));
            if is_touching && across < places.x {
                ends.first = point;
                places.x = across;
            }
            if is_touching && across > places.y {
                ends.second = point;
                places.y = across;
            }
        }
    }
    return ends;
}

// For each body of the impact: its inverse mass, its inverse inertia and its count of impacts.
var<private> my_yield: vec3f;
var<private> their_yield: vec3f;

// One body's change of speed at `a`, per unit impulse at `b`. Each is a point (xy) and a direction (zw).
fn response_of(yields: vec3f, arm: vec2f, a: vec4f, b: vec4f) -> f32 {
    let turning = mul(cross2(add2(a.xy, arm), a.zw), cross2(add2(b.xy, arm), b.zw));
    return mul(add(mul(dot2(a.zw, b.zw), yields.x), mul(turning, yields.y)), yields.z);
}

fn response(other: Other, a: vec4f, b: vec4f) -> f32 {
    let theirs = response_of(their_yield, other.placed.arm, a, b);
    return add(response_of(my_yield, vec2f(0.0), a, b), select(0.0, theirs, other.is_body));
}

// Solves an impact at two points as one 2×2 block, and then applies Coulomb friction at the centre of pressure.
fn apply_impact(index: u32, other: Other) {
    let normal = body_contact_at(new_body_contacts, index).normal;
    let accel = accel_along(other, normal);
    let ends = ends_of(index, other, accel);
    let gained = mul(accel, mul(ends.time, params.h));
    let closing = vec2f(
        dot2(relative_velocity(other, ends.first), normal), dot2(relative_velocity(other, ends.second), normal),
    );
    var speeds = sub2(vec2f(gained), closing);
    let swaps = speeds.y > speeds.x;
    let leading = vec4f(select(ends.first, ends.second, swaps), normal);
    let following = vec4f(select(ends.second, ends.first, swaps), normal);
    speeds = select(speeds, speeds.yx, swaps);
    my_yield = vec3f(me.inv_mass, inv_inertia_of(me, cross2(leading.xy, -normal)), hits_of(me));
    let their_torque = cross2(add2(leading.xy, other.placed.arm), normal);
    their_yield = vec3f(other.body.inv_mass, inv_inertia_of(other.body, their_torque), hits_of(other.body));
    let own = response(other, leading, leading);
    if speeds.x <= TINY || own <= TINY_SQUARE {
        return;
    }
    // Responses are divided by the leading point's own, so that no product leaves the range of f32.
    let mass = reciprocal(own);
    let coupling = mul(response(other, leading, following), mass);
    let trailing = mul(response(other, following, following), mass);
    var second = 0.0;
    if square(coupling) < mul(MAX_LIKENESS, trailing) {
        second = max(mul(sub(speeds.y, mul(coupling, speeds.x)), reciprocal(sub(trailing, square(coupling)))), 0.0);
    }
    var first = sub(speeds.x, mul(coupling, second));
    if first < 0.0 {
        first = 0.0;
        second = mul(speeds.y, reciprocal(trailing));
    }
    let push = mul(add(first, second), mul(add(1.0, other.surface.restitution), mass));
    let point = add2(leading.xy, scale(sub2(following.xy, leading.xy), mul(second, reciprocal(add(first, second)))));

    let along = vec4f(point, perp(normal));
    let sliding = add(dot2(relative_velocity(other, point), along.zw), other.conveyor);
    let slip = add(sliding, mul(response(other, along, vec4f(point, normal)), push));
    let sticking = mul(slip, reciprocal(max(response(other, along, along), TINY_SQUARE)));
    let limit = mul(other.surface.friction, push);
    let impulse = sub2(scale(along.zw, min(max(sticking, -limit), limit)), scale(normal, push));
    // A body moves as if its impulses came at mid-substep. The position correction makes up the difference.
    exchange(other, flush_tiny2(point), impulse, scale(impulse, mul(sub(0.5, ends.time), params.h)), 0.0);
    let at = new_body_contacts + BODY_CONTACT_WORDS * index;
    arena[at + BODY_CONTACT_SPEED] = bitcast<u32>(speeds.x);
    arena[at + BODY_CONTACT_IMPULSE] = bitcast<u32>(flush_tiny(push));
}
