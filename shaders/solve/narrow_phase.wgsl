// How a particle stands to one neighbour or wall during a substep.
// Twin of `src/cpu/meeting.rs`, which describes each field.

#import common/prelude
#import solve/contact
#import solve/motion
#import solve/surface
#import solve/sweep

struct Interaction {
    hit: Hit,
    touching: bool,
    touch: Contact,
    joined: bool,
    fleeting: bool,
    urgent: bool,
    arm: f32,
    lighter: f32,
}

fn collide_particle(me: Disc, other: Disc, slot: u32, neighbour: u32, displacement: vec2f) -> Interaction {
    var interaction = Interaction();
    interaction.hit = MISS;
    let apart = separation(me.position, other.position);
    let closing = sub2(scale(other.velocity, dt_of(other)), displacement);
    let arm = add(me.radius, other.radius);
    let outside = sub(square2(apart), square(arm));
    if min(outside, add(outside, mul(2.0, dot2(apart, closing)))) > 0.0 || is_gone(other) {
        return interaction;
    }
    if filters_out(kind_of(me), kind_of(other)) {
        return interaction;
    }

    let surface = surface_between(kind_of(me), kind_of(other));
    let rest_speed = max(params.rest_speed, mul(3.0, max(load_of(me), load_of(other))));
    interaction.hit = sweep_pair(apart, closing, arm, mul(rest_speed, params.h), is_elastic(surface));
    interaction.urgent = interaction.hit.time < NEVER && is_long(closing, arm);
    let halfway = add2(apart, scale(closing, 0.5));
    let distance_squared = square2(halfway);
    if distance_squared >= square(arm) {
        return interaction;
    }

    var normal: vec2f;
    var between = 0.0;
    if distance_squared > TINY_SQUARE {
        let inverse = inverse_sqrt(distance_squared);
        normal = scale(halfway, inverse);
        between = mul(distance_squared, inverse);
    } else {
        normal = way_apart(bounds[slot].id, bounds[neighbour].id);
    }
    var inv_arm = 0.0;
    if FRICTION && surface.rolling > 0.0 {
        inv_arm = reciprocal(arm);
    }
    let lighter = min(me.mass, other.mass);
    let touch = Contact(
        normal,
        max(sub(arm, between), 0.0),
        sub2(other.velocity, me.velocity),
        add(me.rim, other.rim),
        mul(sub(mul(me.rim, other.radius), mul(other.rim, me.radius)), inv_arm),
        mul(other.radius, inv_arm),
        contact_mass(lighter, max(crowding_of(me), crowding_of(other))),
        min(me.radius, other.radius),
        rest_speed,
        surface,
    );
    let fleeting = (me.status | other.status) >= IN_CATCH_UP || interaction.urgent;
    return Interaction(interaction.hit, true, touch, outside <= 0.0, fleeting, interaction.urgent, arm, lighter);
}

// When a follower reaches the start of a fast neighbour, if either has had to wait.
fn time_behind(me: Disc, other: Disc, displacement: vec2f) -> f32 {
    if (me.status | other.status) < IN_CATCH_UP || !is_long(scale(other.velocity, dt_of(other)), other.radius) {
        return NEVER;
    }
    if is_gone(other) || filters_out(kind_of(me), kind_of(other)) {
        return NEVER;
    }
    let touch = add(me.radius, other.radius);
    let hit = sweep_pair(separation(me.position, other.position), -displacement, touch, mul(TUNNELLING_SPEED, touch), true);
    return flush_tiny(max(hit.time, 0.0));
}

fn collide_wall(me: Disc, side: u32, full_accel: vec2f, dt: f32) -> Interaction {
    let normal = wall_normal(side);
    let gap = wall_gap(me, side);
    let approach = dot2(me.velocity, normal);
    let accel = dot2(full_accel, normal);
    let surface = wall_surface(me);
    let rest_speed = max(max(params.rest_speed, mul(mul(2.0, accel), dt)), mul(3.0, load_of(me)));
    let hit = Hit(sweep_wall(gap, approach, accel, dt, rest_speed, is_elastic(surface)), normal);
    let depth = sub(mul(approach, mul(0.5, dt)), gap);
    let mass = contact_mass(me.mass, crowding_of(me));
    let touch = Contact(normal, depth, -me.velocity, me.rim, me.rim, 1.0, mass, me.radius, rest_speed, surface);
    let urgent = hit.time < NEVER && is_long(scale(normal, mul(approach, dt)), me.radius);
    return Interaction(hit, depth > 0.0, touch, gap <= 0.0, urgent, urgent, 0.0, me.mass);
}

// A normal for two particles on one centre.
fn way_apart(id: u32, other_id: u32) -> vec2f {
    let hashes = vec2u(hash_u32(id), hash_u32(other_id));
    let xs = vec2i(hashes & vec2u(0xffffu));
    let ys = vec2i(hashes >> vec2u(16u));
    let way = real2(vec2i(xs.y - xs.x, ys.y - ys.x));
    return scale(way, inverse_sqrt(square2(way)));
}
