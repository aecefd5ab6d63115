// A particle's path through a substep in which it has a candidate. Twin of `src/cpu/flight.rs`.

// All zero, it is a wall: still, and of no inverse mass.
struct Flight {
    disc: Disc,
    first_velocity: vec2f,
    travel: vec2f,
    pull: vec2f,
    span: f32,
    per_mass: f32,
    swept: f32,
}

// The path as the first pass left it, with no impact.
fn flight_of(slot: u32) -> Flight {
    let start = discs[slot];
    let gathered = next[slot];
    let span = span_of(start);
    let travel = add2(scale(add2(start.velocity, gathered.velocity), mul(0.5, span)), candidate_at(slot).shift);
    let pull = acceleration(start, span);
    return Flight(gathered, start.velocity, travel, pull, span, reciprocal(start.mass), candidate_at(slot).time);
}

fn kick(flight: ptr<function, Flight>, impulse: vec2f, twist: f32, time: f32) {
    let change = scale(impulse, flight.per_mass);
    flight.disc.velocity = add2(flight.disc.velocity, change);
    flight.disc.rim = add(flight.disc.rim, mul(mul(2.0, twist), flight.per_mass));
    flight.travel = add2(flight.travel, scale(change, mul(sub(1.0, time), flight.span)));
}

fn velocity_at(flight: Flight, time: f32) -> vec2f {
    return sub2(flight.disc.velocity, scale(flight.pull, mul(sub(1.0, time), flight.span)));
}

fn is_unswept(flight: Flight, choice: u32, time: f32) -> bool {
    let bend = scale(sub2(flight.disc.velocity, flight.first_velocity), time);
    return (choice & URGENT) != 0u || is_long(bend, flight.disc.radius);
}

fn is_fast(flight: Flight, choice: u32) -> bool {
    let before = is_long(scale(flight.first_velocity, flight.span), flight.disc.radius);
    let after = is_long(scale(flight.disc.velocity, flight.span), flight.disc.radius);
    return is_unswept(flight, choice, flight.span) && (before || after);
}

// Ends the substep. A particle that is jammed, or too fast to go on unswept, waits at its impact, and is owed the time.
fn land(slot: u32, path: Flight, struck: bool) {
    var flight = path;
    var left = mul(sub(1.0, flight.swept), flight.span);
    let choice = notes[slot];
    var flown = false;
    if (choice & JAMMED) != 0u {
        coast(&flight, -left);
    } else if is_long(scale(flight.disc.velocity, left), flight.disc.radius) && is_unswept(flight, choice, left) {
        coast(&flight, -left);
        let allowed = add(mul(1.001, rough_length(flight.first_velocity)), mul(rough_length(flight.pull), flight.span));
        if struck && (choice & LONE) != 0u && square2(flight.disc.velocity) <= square(allowed) {
            var clear = 1.0;
            if SOLIDS {
                clear = clear_share(flight, features_of(slot), left);
            }
            left = fly_between_walls(&flight, left, clear, select(0u, params.bounces, (choice & PARTNER) >= WALL));
            flown = true;
        }
    } else {
        left = 0.0;
    }
    flight.disc.velocity = cap_speed(flight.disc.velocity);
    if left > 0.0 {
        let travel = max(mul(rough_length(flight.disc.velocity), params.h), mul(1e-6, params.longest_travel));
        let room = mul(max(sub(mul(params.longest_travel, reciprocal(travel)), 1.0), 0.0), DEBT_PARTS);
        let owed = add(mul(mul(left, params.per_h), DEBT_PARTS), 0.5);
        let most = min(room, f32(MOST_DEBT));
        count(DELAYED, u32(owed > add(most, 1.0)));
        flight.disc.status = with_debt(flight.disc.status, u32(min(owed, most)));
    }
    if SOLIDS && !flown {
        flight.travel = confine(discs[slot], features_of(slot), flight.travel);
    }
    store(slot, advance(flight.disc, flight.travel));
}

// Follows the parabola for a time, or goes back along it.
fn coast(flight: ptr<function, Flight>, time: f32) {
    let gain = scale(flight.pull, time);
    flight.travel = add2(flight.travel, scale(add2(flight.disc.velocity, scale(gain, 0.5)), time));
    flight.disc.velocity = add2(flight.disc.velocity, gain);
}

// The share of the time `left` for which the particle can fly on before it hits an obstacle.
fn clear_share(flight: Flight, features: vec2u, left: f32) -> f32 {
    let disc = flight.disc;
    var first = 1.0;
    for (var entry = features.x; entry < features.y; entry++) {
        let feature = feature_of(neighbour_at(entry));
        if blocks(feature, disc) {
            let placed = place(disc.position, feature);
            let seen = seen_after(placed, sub2(flight.travel, scale(placed.velocity, max(sub(params.h, left), 0.0))));
            let velocity = sub2(disc.velocity, placed.velocity);
            first = min(first, sweep_feature(seen, disc.radius, velocity, flight.pull, left, params.rest_speed, true).time);
        }
    }
    return first;
}

// Flies on with no particle in reach. Returns the time still left at an obstacle or at a bounce too many.
fn fly_between_walls(flight: ptr<function, Flight>, time_left: f32, clear: f32, bounces: u32) -> f32 {
    var left = time_left;
    for (var bounce = 0u; bounce <= bounces; bounce++) {
        var first = clear;
        var wall = NOBODY;
        for (var side = 0u; side < 4u; side++) {
            if (params.walls & (1u << side)) != 0u {
                let normal = wall_normal(side);
                let gap = sub(wall_gap(flight.disc, side), dot2(flight.travel, normal));
                let approach = dot2(flight.disc.velocity, normal);
                let time = sweep_wall(gap, approach, dot2(flight.pull, normal), left, params.rest_speed, true);
                if time < first {
                    first = time;
                    wall = side;
                }
            }
        }
        let time = mul(max(first, 0.0), left);
        coast(flight, time);
        left = sub(left, time);
        if wall == NOBODY || bounce == bounces || left <= 0.0 || dot2(flight.disc.velocity, wall_normal(wall)) <= TINY {
            break;
        }
        let disc = flight.disc;
        let blow = blow_of(wall_normal(wall), -disc.velocity, disc.rim, flight.per_mass, wall_surface(disc));
        kick(flight, blow.impulse, blow.twist, 1.0);
        count_wall_impulse(wall, blow.impulse);
        count(UNREPORTED, u32(params.event_layers != 0u));
    }
    return left;
}
