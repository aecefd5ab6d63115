// Where a feature of an obstacle is, as seen from a particle, and when the two meet.
// Twin of `src/cpu/feature.rs`, which describes each field and step.

#import body/state
#import colliders/lattice
#import common/angle
#import common/prelude
#import layout/arena
#import layout/colliders
#import solve/surface
#import solve/sweep

struct Placed {
    offset: vec2f,
    first: vec2f,
    second: vec2f,
    half_length: f32,
    radius: f32,
    form: u32,
    collider: u32,
    velocity: vec2f,
    drift: vec2f,
    spin: f32,
    arm: vec2f,
    moves: bool,
    is_body: bool,
    body: u32,
}

// A direction, and a gap or a depth along it.
struct Reach {
    normal: vec2f,
    amount: f32,
}

fn place(position: vec2i, primitive: Primitive) -> Placed {
    var placed = Placed();
    placed.first = primitive.first;
    placed.second = primitive.second;
    placed.half_length = primitive.half_length;
    placed.radius = primitive.radius;
    placed.form = primitive.form;
    placed.collider = primitive.collider;
    if !MOVING_COLLIDERS || primitive.mover == NONE {
        placed.offset = way_to(position, primitive.middle);
    } else {
        let pose = pose_of(primitive.mover);
        placed.arm = -way_to(position, pose.pivot);
        let middle = rotate(pose.turn, coarse_length(primitive.middle));
        placed.offset = sub2(middle, placed.arm);
        if PERIODIC {
            let signed_periods = select(periods(), -periods(), placed.offset < vec2f(0.0));
            let shift = select(vec2f(0.0), signed_periods, abs(placed.offset) > scale(periods(), 0.5));
            placed.offset = sub2(placed.offset, shift);
            placed.arm = add2(placed.arm, shift);
        }
        placed.first = rotate(pose.turn, primitive.first);
        if primitive.form == VERTEX {
            placed.second = rotate(pose.turn, primitive.second);
        }
        placed.velocity = flush_tiny2(add2(pose.velocity, scale(perp(select(placed.arm, middle, primitive.form == VERTEX)), pose.spin)));
        placed.drift = pose.velocity;
        placed.spin = pose.spin;
        placed.moves = true;
        placed.is_body = BODIES && primitive.mover >= machine_count();
        placed.body = primitive.mover - machine_count();
    }
    return facing(placed);
}

// A wire turns its front to the particle.
fn facing(placed: Placed) -> Placed {
    var seen = placed;
    if seen.form == TWO_SIDED_EDGE && ahead_of(seen) < 0.0 {
        seen.first = -seen.first;
    }
    return seen;
}

fn seen_after(placed: Placed, travel: vec2f) -> Placed {
    var seen = placed;
    seen.offset = sub2(seen.offset, travel);
    return facing(seen);
}

// Whether an obstacle is there, and has layers that a particle meets.
fn concerns(collider: u32, disc: Disc) -> bool {
    let kind = collider_kind_at(collider);
    return kind != GONE && !filters_out(kind, kind_of(disc));
}

fn blocks(primitive: Primitive, disc: Disc) -> bool { return primitive.form < SENSOR_BOX && concerns(primitive.collider, disc); }

fn collider_surface(collider: u32, disc: Disc) -> Surface {
    let kind = collider_kind_at(collider);
    return surface_between(kind_of(disc), select(kind, kind_of(disc), surfaces[kind].restitution < 0.0));
}

fn collider_rim(placed: Placed, lever: f32) -> f32 { return sub(mul(placed.spin, lever), collider_at(placed.collider).conveyor); }

// Records that an obstacle gave an impulse and a twist to a particle that had come `travel` in the substep.
fn count_collider_impulse(disc: Disc, placed: Placed, impulse: vec2f, twist: f32, travel: vec2f) {
    if !MEASURE {
        return;
    }
    let collider = collider_at(placed.collider);
    if collider.name != NONE && collider.body == NONE {
        let arm = select(-way_to(disc.position, collider.pivot), placed.arm, placed.moves);
        let turning = mul(add(cross2(add2(arm, travel), impulse), mul(twist, disc.radius)), 1.0 / TWIST_COARSENING);
        accumulate_fixed(collider.name * COLLIDER_STAT_WORDS + COLLIDER_STAT_IMPULSE_X, -impulse.x, params.impulse_parts);
        accumulate_fixed(collider.name * COLLIDER_STAT_WORDS + COLLIDER_STAT_IMPULSE_Y, -impulse.y, params.impulse_parts);
        accumulate_fixed(collider.name * COLLIDER_STAT_WORDS + COLLIDER_STAT_TWIST, -turning, params.impulse_parts);
    }
}

fn ahead_of(placed: Placed) -> f32 { return dot2(placed.offset, perp(placed.first)); }

fn spans(placed: Placed, travel: vec2f, radius: f32) -> bool {
    let overhang = mul(OVERHANG, add(radius, mul(0.01, rough_length(travel))));
    return abs(dot2(sub2(placed.offset, travel), placed.first)) <= add(placed.half_length, overhang);
}

fn shows(placed: Placed, normal: vec2f) -> bool {
    return min(dot2(normal, placed.first), dot2(normal, placed.second)) >= -VERTEX_SLACK;
}

fn distance_of(placed: Placed) -> Reach {
    let along = min(max(dot2(placed.offset, placed.first), -placed.half_length), placed.half_length);
    let way = sub2(placed.offset, scale(placed.first, along));
    let squared = max(square2(way), TINY_SQUARE);
    let inverse = inverse_sqrt(squared);
    return Reach(flush_tiny2(scale(way, inverse)), sub(mul(squared, inverse), placed.radius));
}

// The amount is the gap.
fn nearest(placed: Placed, radius: f32) -> Reach {
    let way = distance_of(placed);
    return Reach(way.normal, select(sub(way.amount, radius), FAR, placed.form != VERTEX && ahead_of(placed) <= 0.0));
}

// The amount is above zero unless the contact's memory still counts.
fn joined(placed: Placed, radius: f32) -> Reach {
    if placed.form == VERTEX {
        return nearest(placed, radius);
    }
    let level = abs(dot2(placed.offset, placed.first)) <= add(placed.half_length, mul(0.5, radius));
    let ahead = ahead_of(placed);
    return Reach(perp(placed.first), select(1.0, 0.0, level && ahead > 0.0 && ahead <= add(radius, placed.radius)));
}

// The amount is the depth once the particle has gone `travel`, or −1.
fn overlap_of(placed: Placed, radius: f32, travel: vec2f) -> Reach {
    let offset = sub2(placed.offset, travel);
    let touch = add(radius, placed.radius);
    if placed.form != VERTEX {
        let ahead = dot2(offset, perp(placed.first));
        let touching = min(ahead, ahead_of(placed)) > 0.0 && ahead < touch && spans(placed, travel, radius);
        return Reach(perp(placed.first), select(-1.0, sub(touch, ahead), touching));
    }
    let squared = square2(offset);
    if squared >= square(touch) || squared <= TINY_SQUARE {
        return Reach(vec2f(0.0), -1.0);
    }
    let inverse = inverse_sqrt(squared);
    let normal = scale(offset, inverse);
    return Reach(normal, select(-1.0, max(sub(touch, mul(squared, inverse)), 0.0), shows(placed, normal)));
}

fn sweep_primitive(placed: Placed, radius: f32, velocity: vec2f, accel: vec2f, dt: f32, least: f32, elastic: bool) -> Hit {
    let touch = add(radius, placed.radius);
    if placed.form == VERTEX {
        let closing = scale(add2(velocity, scale(accel, mul(0.5, dt))), -dt);
        let tunnelling = is_tunnelling(rough_length(closing), radius);
        let hit = sweep_pair(placed.offset, closing, touch, mul(least, dt), elastic || tunnelling);
        return Hit(select(NEVER, hit.time, shows(placed, hit.normal)), hit.normal);
    }
    let normal = perp(placed.first);
    let ahead = ahead_of(placed);
    if ahead <= 0.0 {
        return MISS;
    }
    let approach = dot2(velocity, normal);
    let tunnelling = is_tunnelling(mul(approach, dt), radius);
    let time = sweep_wall(sub(ahead, touch), approach, dot2(accel, normal), dt, least, elastic || tunnelling);
    if time == NEVER {
        return MISS;
    }
    let flown = mul(max(time, 0.0), dt);
    let travel = scale(add2(velocity, scale(accel, mul(0.5, flown))), flown);
    return Hit(select(NEVER, time, spans(placed, travel, radius)), normal);
}
