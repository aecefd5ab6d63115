// What became of one entry of a particle's list in the substep just taken.
// Twin of `src/cpu/sighting.rs`, which describes each field and step.

#import colliders/lattice
#import colliders/primitive
#import colliders/sensor
#import common/prelude
#import layout/arena
#import layout/colliders
#import layout/events
#import layout/impacts
#import solve/substep
#import solve/surface
#import solve/sweep

struct ContactStatus {
    // False if the entry is not watched, or can be passed over.
    seen: bool,
    touches: bool,
    time: f32,
    offset: vec2f,
    normal: vec2f,
    speed: f32,
    impulse: f32,
    gap: f32,
    last_normal: vec2f,
    radius: f32,
    layers: u32,
}

struct Observer {
    slot: u32,
    me: Disc,
    travel: vec2f,
}

var<private> observer: Observer;

fn polar(offset: vec2f) -> Reach {
    let inverse = inverse_sqrt(max(square2(offset), TINY_SQUARE));
    return Reach(flush_tiny2(scale(offset, inverse)), mul(square2(offset), inverse));
}

fn contact_status(neighbour: u32, was_active: bool) -> ContactStatus {
    var status = ContactStatus();
    status.gap = FAR;
    status.radius = observer.me.radius;
    if neighbour < PRIMITIVE {
        status.seen = (params.watched & SUBJECT_PARTICLES) != 0u && particle_status(neighbour, was_active, &status);
    } else if neighbour < WALL {
        #ifdef COLLIDERS
        status.seen = primitive_status(neighbour, was_active, &status);
        #endif
    } else if (params.watched & (1u << (neighbour - WALL))) != 0u {
        status.seen = true;
        wall_status(neighbour - WALL, &status);
    }
    if !status.seen {
        return status;
    }
    let mine = has_struck(observer.slot, neighbour);
    if mine || (neighbour < PRIMITIVE && has_struck(neighbour, observer.slot)) {
        let apply_impact = candidate_at(select(neighbour, observer.slot, mine));
        status.touches = true;
        status.time = apply_impact.time;
        status.normal = select(-apply_impact.normal, apply_impact.normal, mine);
        status.offset = way_to_strike(apply_impact);
        status.speed = apply_impact.held.x;
        status.impulse = apply_impact.held.y;
    }
    return status;
}

fn has_struck(slot: u32, partner: u32) -> bool {
    return (notes[slot] & PARTNER) == partner && candidate_at(slot).held_twist == STRUCK;
}

fn way_to_strike(apply_impact: Candidate) -> vec2f {
    return scale(observer.me.velocity, mul(apply_impact.time, dt_of(observer.me)));
}

fn note_touch(status: ptr<function, ContactStatus>, normal: vec2f, other_velocity: vec2f) {
    status.touches = true;
    status.normal = normal;
    status.speed = flush_tiny(max(dot2(sub2(observer.me.velocity, other_velocity), normal), 0.0));
}

fn particle_status(neighbour: u32, was_active: bool, status: ptr<function, ContactStatus>) -> bool {
    let me = observer.me;
    let other = discs[neighbour];
    let apart = separation(me.position, other.position);
    let arm = add(me.radius, other.radius);
    let overlaps = square2(apart) <= square(arm);
    let matters = was_active || overlaps || (notes[observer.slot] != NOBODY && notes[neighbour] != NOBODY);
    if !matters || is_gone(other) || filters_out(kind_of(me), kind_of(other)) {
        return false;
    }
    if overlaps && !was_active {
        note_touch(status, polar(apart).normal, other.velocity);
    }
    // This pass never writes a position, so a neighbour's can be read while that neighbour is being changed.
    let last = polar(separation(next[observer.slot].position, next[neighbour].position));
    status.last_normal = last.normal;
    status.gap = sub(last.amount, arm);
    status.layers = surfaces[kind_of(other)].layers;
    return true;
}

fn wall_status(side: u32, status: ptr<function, ContactStatus>) {
    var disc = observer.me;
    if wall_gap(disc, side) <= 0.0 {
        note_touch(status, wall_normal(side), vec2f(0.0));
    }
    disc.position = next[observer.slot].position;
    status.last_normal = wall_normal(side);
    status.gap = wall_gap(disc, side);
}

fn primitive_status(neighbour: u32, was_active: bool, status: ptr<function, ContactStatus>) -> bool {
    let me = observer.me;
    let primitive = primitive_of(neighbour);
    if primitive.form != SENSOR_BOX && (params.watched & SUBJECT_COLLIDERS) == 0u {
        return false;
    }
    if !concerns(primitive.collider, me) {
        return was_active;
    }
    let placed = place(me.position, primitive);
    let travel = sub2(observer.travel, scale(placed.velocity, params.h));
    if primitive.form == SENSOR_BOX {
        sensor_status(placed, travel, was_active, status);
        return true;
    }
    let first = nearest(placed, me.radius);
    if first.amount <= 0.0 && dot2(sub2(placed.velocity, me.velocity), first.normal) <= mul(2.0, params.rest_speed) {
        note_touch(status, first.normal, placed.velocity);
    }
    let last = nearest(seen_after(placed, travel), me.radius);
    status.last_normal = last.normal;
    status.gap = last.amount;
    status.layers = surfaces[collider_kind_at(placed.collider)].layers;
    return true;
}

// Tests the two legs of the path until one enters, and then its end. One call serves all three.
fn sensor_status(sensor: Placed, travel: vec2f, was_active: bool, status: ptr<function, ContactStatus>) {
    if collider_at(sensor.collider).is_sink != 0u {
        status.radius = 0.0;
    }
    var turn = vec2f(0.0);
    var share = 0.0;
    if notes[observer.slot] != NOBODY {
        turn = way_to_strike(candidate_at(observer.slot));
        share = candidate_at(observer.slot).time;
    }
    for (var leg = u32(share == 0.0); leg < 3u; leg++) {
        if (was_active || status.touches) != (leg == 2u) {
            continue;
        }
        let here = select(select(travel, turn, leg == 1u), vec2f(0.0), leg == 0u);
        let there = select(travel, turn, leg == 0u);
        let hit = enter(sensor, here, there, select(status.radius, add(status.radius, params.release_gap), leg == 2u));
        if hit.time < NEVER && leg == 2u {
            status.gap = 0.0;
        } else if hit.time < NEVER {
            note_touch(status, hit.normal, sensor.velocity);
            status.time = flush_tiny(select(add(share, mul(hit.time, sub(1.0, share))), mul(hit.time, share), leg == 0u));
            status.offset = add2(here, scale(sub2(there, here), hit.time));
        }
    }
}
