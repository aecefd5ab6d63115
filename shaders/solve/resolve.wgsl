// A substep's second pass, which applies impacts. One thread owns each cluster of candidates, and no other reads or
// writes its particles in `next`. Twin of `src/cpu/resolve.rs`, which describes clusters.

#import body/state
#import colliders/lattice
#import colliders/primitive
#import common/entry
#import common/prelude
#import layout/impacts
#import solve/contact
#import solve/substep
#import solve/surface
#import solve/trajectory

@compute @workgroup_size(GROUP_SIZE)
fn resolve(thread: Thread) {
    let slot = thread_index(thread);
    if slot >= params.count {
        return;
    }
    let choice = notes[slot];
    if choice == NOBODY || !may_step() {
        return;
    }
    choose_shard(thread);
    let partner = choice & PARTNER;
    let mutual = partner < PRIMITIVE && (notes[partner] & PARTNER) == slot;
    if mutual && bounds[slot].id > bounds[partner].id {
        return;
    }
    // A leaf that was not chosen back has chosen a hub, which takes it.
    if partner < PRIMITIVE && !mutual && (choice & HUB) == 0u {
        return;
    }

    var me = trajectory_of(slot);
    var other = Trajectory();
    var struck = false;
    if partner >= PRIMITIVE {
        struck = impact_on_collider(slot, &me, partner);
    } else if mutual {
        other = trajectory_of(partner);
        struck = collide(slot, &me, &other);
    }
    // One call serves both roots, which keeps the compiled kernel small.
    var root = slot;
    for (var turn = 0u; turn <= u32(mutual); turn++) {
        finish(root, me, struck);
        root = partner;
        me = other;
    }
}

// Strikes a wall, or an obstacle, which is a wall that may be moving.
fn impact_on_collider(slot: u32, me: ptr<function, Trajectory>, partner: u32) -> bool {
    var fixture = Trajectory();
    var placed = Placed();
    var travel = vec2f(0.0);
    var surface = wall_surface(me.disc);
    let is_collider = COLLIDERS && partner < WALL;
    #ifdef COLLIDERS
    if is_collider {
        placed = place(me.disc.position, primitive_of(partner));
        travel = scale(sub2(me.first_velocity, placed.drift), mul(me.swept, me.dt));
        fixture.disc.velocity = add2(placed.drift, scale(perp(add2(placed.arm, travel)), placed.spin));
        fixture.disc.rim = collider_rim(placed, -me.disc.radius);
        surface = collider_surface(placed.collider, me.disc);
    }
    #endif
    let candidate = candidate_at(slot);
    let arm = add2(add2(placed.arm, travel), scale(candidate.normal, me.disc.radius));
    #ifdef BODIES
    if placed.is_body {
        let body = body_at(placed.body);
        let lever = cross2(arm, candidate.normal);
        fixture.inv_mass = mul(add(body.inv_mass, mul(square(lever), inv_inertia_of(body, lever))), hits_of(body));
        if body.inv_mass > 0.0 {
            fixture.disc.velocity = add2(fixture.disc.velocity, scale(me.accel, mul(candidate.time, me.dt)));
        }
    }
    #endif
    let change = apply_impact(slot, me, &fixture, surface);
    #ifdef BODIES
    if placed.is_body && change.struck {
        let moved = scale(add2(change.impulse, candidate.held), mul(sub(candidate.time, 0.5), params.h));
        push_body(body_at(placed.body), arm, -change.impulse, moved);
    }
    #endif
    #ifdef COLLIDERS
    if is_collider {
        count_collider_impulse(me.disc, placed, change.impulse, change.twist, travel);
    }
    #endif
    if !is_collider {
        count_wall_impulse(partner - WALL, change.impulse);
    }
    return change.struck;
}

// Lets a root take its leaves, in order of id, and lands them all.
fn finish(slot: u32, trajectory: Trajectory, struck: bool) {
    var root = trajectory;
    let choice = notes[slot];
    if (choice & HUB) != 0u {
        let end = starts[slot + 1u];
        for (var entry = starts[slot]; entry < end; entry++) {
            let leaf = neighbour_at(entry);
            if leaf < PRIMITIVE && (notes[leaf] & (HUB | PARTNER)) == slot && leaf != (choice & PARTNER) {
                var path = trajectory_of(leaf);
                let leaf_struck = !is_fast(root, choice) && collide(leaf, &path, &root);
                land(leaf, path, leaf_struck);
            }
        }
    }
    land(slot, root, struck);
    if (choice & HUB) != 0u && starts[slot + 1u] - starts[slot] > LIST_TO_CHECK {
        check_loops();
    }
}

// Strikes two particles together at the candidate of the first, which is in `slot`, and counts the impact.
fn collide(slot: u32, me: ptr<function, Trajectory>, other: ptr<function, Trajectory>) -> bool {
    let change = apply_impact(slot, me, other, surface_between(kind_of(me.disc), kind_of(other.disc)));
    if change.struck {
        count(COUNTER_IMPACTS, 1u);
        count(COUNTER_NOTABLE_IMPACTS, u32(change.approach > params.notable_speed));
        if MEASURE {
            let arm = add(me.disc.radius, other.disc.radius);
            add_to_sum(SUM_VIRIAL, mul(-dot2(change.impulse, candidate_at(slot).normal), arm));
        }
    }
    return change.struck;
}

struct Change {
    struck: bool,
    // In the first one's impulse.
    impulse: vec2f,
    twist: f32,
    approach: f32,
}

// Replaces a contact's support by an impact, if the two still approach without it.
fn apply_impact(slot: u32, me: ptr<function, Trajectory>, other: ptr<function, Trajectory>, surface: Surface) -> Change {
    let candidate = candidate_at(slot);
    var a = *me;
    var b = *other;
    kick(&a, -candidate.held, -candidate.held_twist, 0.5);
    kick(&b, candidate.held, -candidate.held_twist, 0.5);
    let velocity = sub2(velocity_at(b, candidate.time), velocity_at(a, candidate.time));
    let approach = -dot2(velocity, candidate.normal);
    if approach <= TINY {
        return Change();
    }
    let impact = impact_of(candidate.normal, velocity, add(a.disc.rim, b.disc.rim), add(a.inv_mass, b.inv_mass), surface);
    kick(&a, impact.impulse, impact.twist, candidate.time);
    kick(&b, -impact.impulse, impact.twist, candidate.time);
    b.swept = max(b.swept, candidate.time);
    *me = a;
    *other = b;
    if EVENTS {
        note_candidate(slot, Candidate(candidate.normal, vec2f(fence(approach), impact.push), candidate.shift, STRUCK, candidate.time));
    }
    return Change(true, sub2(impact.impulse, candidate.held), sub(impact.twist, candidate.held_twist), approach);
}
