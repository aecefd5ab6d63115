// The narrow phase: tests a particle against one neighbour or wall, for an impact during the substep and for a resting
// contact halfway through it. Twin of `src/backend/cpu/narrow_phase.rs`.

#import common/prelude
#import solve/contact
#import solve/motion
#import solve/surface
#import solve/sweep

struct Interaction {
    hit: Hit,
    touching: bool, // Whether the pair overlaps halfway through the substep. If not, ignore `touch`.
    touch: Contact,
    joined: bool, // Whether the pair overlapped as the substep began. If not, the contact history starts afresh.
    too_fast_to_rest: bool, // Either side may stop at an impact before the halfway point, so apply no resting impulse.
    urgent: bool, // The hit closes too fast for the particle to move on past it.
    arm: f32, // The distance between the centres at contact; zero for a wall.
    lighter: f32, // The lighter of the two masses.
}

fn collide_particle(me: Disc, other: Disc, slot: u32, neighbour: u32, displacement: vec2f) -> Interaction {
    var interaction = Interaction();
    interaction.hit = MISS;
    let apart = separation(me.position, other.position);
    let closing = sub2(scale(other.velocity, dt_of(other)), displacement);
    let arm = add(me.radius, other.radius);
    let outside = sub(square2(apart), square(arm));
    // Leave early if the squared gap, extrapolated linearly, stays positive: that never overestimates it.
    if min(outside, add(outside, mul(2.0, dot2(apart, closing)))) > 0.0 || is_gone(other) {
        return interaction;
    }
    if filters_out(kind_of(me), kind_of(other)) {
        return interaction;
    }

    let surface = surface_between(kind_of(me), kind_of(other));
    let rest_speed = max(params.rest_speed, mul(params.load_factor, max(load_of(me), load_of(other))));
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
    let contact = Contact(
        normal,
        max(sub(arm, between), 0.0),
        sub2(other.velocity, me.velocity),
        add(me.rim, other.rim),
        mul(sub(mul(me.rim, other.radius), mul(other.rim, me.radius)), inv_arm),
        mul(other.radius, inv_arm),
        contact_mass(lighter, max(crowding_of(me), crowding_of(other))),
        min(me.radius, other.radius),
        rest_speed,
        pins(me.mass, other.mass),
        surface,
    );
    let too_fast_to_rest = (me.status | other.status) >= IN_CATCH_UP || interaction.urgent;
    return Interaction(interaction.hit, true, contact, outside <= 0.0, too_fast_to_rest, interaction.urgent, arm, lighter);
}

// A sweep assumes that the neighbour moves for the whole substep, but a fast one may stop at an impact, and `me` would
// then pass through it. If either has catch-up time, this gives the time at which `me` reaches the neighbour's starting
// position, as a fraction of the substep.
fn time_behind(me: Disc, other: Disc, displacement: vec2f) -> f32 {
    if (me.status | other.status) < IN_CATCH_UP || !is_long(scale(other.velocity, dt_of(other)), other.radius) {
        return NEVER;
    }
    if is_gone(other) || filters_out(kind_of(me), kind_of(other)) {
        return NEVER;
    }
    let arm = add(me.radius, other.radius);
    let apart = separation(me.position, other.position);
    let hit = sweep_pair(apart, -displacement, arm, mul(TUNNELLING_SPEED, arm), true);
    return flush_tiny(max(hit.time, 0.0));
}

fn collide_wall(me: Disc, side: u32, full_accel: vec2f, dt: f32) -> Interaction {
    let normal = wall_normal(side);
    let gap = wall_gap(me, side);
    let approach = dot2(me.velocity, normal);
    let accel = dot2(full_accel, normal);
    let surface = wall_surface(me);
    let rest_speed = max(max(params.rest_speed, mul(mul(2.0, accel), dt)), mul(params.load_factor, load_of(me)));
    let hit = Hit(sweep_wall(gap, approach, accel, dt, rest_speed, is_elastic(surface)), normal);
    let depth = sub(mul(approach, mul(0.5, dt)), gap);
    let mass = contact_mass(me.mass, crowding_of(me));
    let contact = Contact(normal, depth, -me.velocity, me.rim, me.rim, 1.0, mass, me.radius, rest_speed, true, surface);
    let urgent = hit.time < NEVER && is_long(scale(normal, mul(approach, dt)), me.radius);
    return Interaction(hit, depth > 0.0, contact, gap <= 0.0, urgent, urgent, 0.0, me.mass);
}

// A normal for two particles with the same centre. Each id hashes to a point, so a cluster spreads in all directions.
fn way_apart(id: u32, other_id: u32) -> vec2f {
    let hashes = vec2u(hash_u32(id), hash_u32(other_id));
    let xs = vec2i(hashes & vec2u(0xffffu));
    let ys = vec2i(hashes >> vec2u(16u));
    let way = to_vec2f(vec2i(xs.y - xs.x, ys.y - ys.x));
    return scale(way, inverse_sqrt(square2(way)));
}
