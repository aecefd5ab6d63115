// What became of one entry of a particle's list in the substep just taken.
// Twin of `src/cpu/sighting.rs`, which describes each field and step.

struct Sighting {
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
    let inverse = inverse_root(max(square2(offset), TINY_SQUARE));
    return Reach(snap2(scale(offset, inverse)), mul(square2(offset), inverse));
}

fn sight(neighbour: u32, was_active: bool) -> Sighting {
    var sighting = Sighting();
    sighting.gap = FAR;
    sighting.radius = observer.me.radius;
    if neighbour < FEATURE {
        sighting.seen = (params.watched & PARTICLES) != 0u && sight_particle(neighbour, was_active, &sighting);
    } else if neighbour < WALL {
        sighting.seen = SOLIDS && sight_feature(neighbour, was_active, &sighting);
    } else if (params.watched & (1u << (neighbour - WALL))) != 0u {
        sighting.seen = true;
        sight_wall(neighbour - WALL, &sighting);
    }
    if !sighting.seen {
        return sighting;
    }
    let mine = has_struck(observer.slot, neighbour);
    if mine || (neighbour < FEATURE && has_struck(neighbour, observer.slot)) {
        let strike = candidate_at(select(neighbour, observer.slot, mine));
        sighting.touches = true;
        sighting.time = strike.time;
        sighting.normal = select(-strike.normal, strike.normal, mine);
        sighting.offset = way_to_strike(strike);
        sighting.speed = strike.held.x;
        sighting.impulse = strike.held.y;
    }
    return sighting;
}

fn has_struck(slot: u32, partner: u32) -> bool {
    return (notes[slot] & PARTNER) == partner && candidate_at(slot).held_twist == STRUCK;
}

fn way_to_strike(strike: Candidate) -> vec2f {
    return scale(observer.me.velocity, mul(strike.time, span_of(observer.me)));
}

fn note_touch(sighting: ptr<function, Sighting>, normal: vec2f, other_velocity: vec2f) {
    sighting.touches = true;
    sighting.normal = normal;
    sighting.speed = snap(max(dot2(sub2(observer.me.velocity, other_velocity), normal), 0.0));
}

fn sight_particle(neighbour: u32, was_active: bool, sighting: ptr<function, Sighting>) -> bool {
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
        note_touch(sighting, polar(apart).normal, other.velocity);
    }
    // This pass never writes a position, so a neighbour's can be read while that neighbour is being changed.
    let last = polar(separation(next[observer.slot].position, next[neighbour].position));
    sighting.last_normal = last.normal;
    sighting.gap = sub(last.amount, arm);
    sighting.layers = surfaces[kind_of(other)].layers;
    return true;
}

fn sight_wall(side: u32, sighting: ptr<function, Sighting>) {
    var disc = observer.me;
    if wall_gap(disc, side) <= 0.0 {
        note_touch(sighting, wall_normal(side), vec2f(0.0));
    }
    disc.position = next[observer.slot].position;
    sighting.last_normal = wall_normal(side);
    sighting.gap = wall_gap(disc, side);
}

fn sight_feature(neighbour: u32, was_active: bool, sighting: ptr<function, Sighting>) -> bool {
    let me = observer.me;
    let feature = feature_of(neighbour);
    if feature.form != ZONE && (params.watched & OBSTACLES) == 0u {
        return false;
    }
    if !concerns(feature.solid, me) {
        return was_active;
    }
    let placed = place(me.position, feature);
    let travel = sub2(observer.travel, scale(placed.velocity, params.h));
    if feature.form == ZONE {
        sight_zone(placed, travel, was_active, sighting);
        return true;
    }
    let first = nearest(placed, me.radius);
    if first.amount <= 0.0 && dot2(sub2(placed.velocity, me.velocity), first.normal) <= mul(2.0, params.rest_speed) {
        note_touch(sighting, first.normal, placed.velocity);
    }
    let last = nearest(seen_after(placed, travel), me.radius);
    sighting.last_normal = last.normal;
    sighting.gap = last.amount;
    sighting.layers = surfaces[kind_of_solid(placed.solid)].layers;
    return true;
}

// Tests the two legs of the path until one enters, and then its end. One call serves all three.
fn sight_zone(zone: Placed, travel: vec2f, was_active: bool, sighting: ptr<function, Sighting>) {
    if solid_at(zone.solid).is_sink {
        sighting.radius = 0.0;
    }
    var turn = vec2f(0.0);
    var share = 0.0;
    if notes[observer.slot] != NOBODY {
        turn = way_to_strike(candidate_at(observer.slot));
        share = candidate_at(observer.slot).time;
    }
    for (var leg = u32(share == 0.0); leg < 3u; leg++) {
        if (was_active || sighting.touches) != (leg == 2u) {
            continue;
        }
        let here = select(select(travel, turn, leg == 1u), vec2f(0.0), leg == 0u);
        let there = select(travel, turn, leg == 0u);
        let hit = enter(zone, here, there, select(sighting.radius, add(sighting.radius, params.release_gap), leg == 2u));
        if hit.time < NEVER && leg == 2u {
            sighting.gap = 0.0;
        } else if hit.time < NEVER {
            note_touch(sighting, hit.normal, zone.velocity);
            sighting.time = snap(select(add(share, mul(hit.time, sub(1.0, share))), mul(hit.time, share), leg == 0u));
            sighting.offset = add2(here, scale(sub2(there, here), hit.time));
        }
    }
}
