// Finding what a body may touch in a substep: boxes and circles first, and then each pair of convex parts.
// Twin of `src/cpu/body/search.rs`, which describes each field and step.

const FLUSH: f32 = 2e-3;

// Whether this is the pass that applies impacts.
var<private> striking: bool;

struct Other {
    key: u32,
    surface: Surface,
    placed: Placed,
    conveyor: f32,
    is_body: bool,
    // The searching body itself, if the other is none.
    body: Body,
    travel: f32,
    // For a part of a body, the circle that holds it.
    circle: vec3f,
}

@compute @workgroup_size(GROUP_SIZE)
fn touch_bodies(thread: Thread) {
    if take_body(thread) {
        for (var word = GRIP_WORDS * grips_in(new_grips); word > 0u; word--) {
            scenery[new_grips + word - 1u] = 0u;
        }
        seek();
    }
}

@compute @workgroup_size(GROUP_SIZE)
fn strike_bodies(thread: Thread) {
    striking = true;
    if take_body(thread) && hits_of(me) != 0.0 {
        seek();
    }
}

fn seek() {
    if my_disc.status == GONE {
        return;
    }
    for (var sides = params.walls; sides != 0u; sides &= sides - 1u) {
        if wall_gap(my_disc, firstTrailingBit(sides)) <= my_reach() {
            meet_side(firstTrailingBit(sides));
        }
    }
    search_around(me.position, my_reach());
}

fn segment(offset: vec2f, direction: vec2f, half_length: f32, radius: f32) -> Hull {
    return Hull(scenery[AT_VERTICES], 1u + u32(half_length > 0.0), offset, direction, half_length, radius);
}

fn meet_side(side: u32) {
    let normal = wall_normal(side);
    let depth = mul(2.0, me.arm);
    let hull = segment(scale(normal, add(wall_gap(my_disc, side), depth)), perp(normal), mul(2.0, depth), depth);
    meet_hull(hull, Other(WALL + side, wall_surface(my_disc), Placed(), 0.0, false, me, 0.0, vec3f(0.0)));
}

fn found(item: u32) {
    let placed = place(me.position, feature_of(FEATURE + item));
    let is_end = placed.form == CORNER && any(vec4f(placed.first, placed.second) != vec4f(0.0));
    if is_end || placed.form == ZONE || !concerns(placed.solid, my_disc) {
        return;
    }
    let direction = select(placed.first, vec2f(1.0, 0.0), placed.form == CORNER);
    let surface = solid_surface(placed.solid, my_disc);
    let travel = select(0.0, params.machine_travel, placed.moves);
    let other = Other(FEATURE + item, surface, placed, solid_at(placed.solid).conveyor, false, me, travel, vec3f(0.0));
    meet_hull(segment(placed.offset, direction, placed.half_length, placed.radius), other);
}

// Of two bodies, the smaller owns their contacts. Neither searches the other's features.
fn found_body(index: u32, room: f32) -> bool {
    let them = body_at(index);
    if them.arm < me.arm || (them.arm == me.arm && index <= me.index) {
        return false;
    }
    let offset = separation(me.position, them.position);
    let travel = mul(top_speed(them), params.h);
    if square2(offset) > square(add(add(me.arm, them.arm), margin_for(travel))) || !concerns(them.solid, my_disc) {
        return false;
    }
    var placed = Placed();
    placed.arm = -offset;
    placed.drift = them.velocity;
    placed.spin = them.spin;
    let surface = solid_surface(them.solid, my_disc);
    let parts = parts_of(them);
    for (var part = parts.x; part < parts.y; part += PART_WORDS) {
        let circle = vec3f(add2(offset, turned(them.turn, vector_at(part + 3u))), float_at(part + 5u));
        let other = Other(scenery[part + 6u], surface, placed, 0.0, true, them, travel, circle);
        meet_hull(hull_of(part, offset, them.turn), other);
    }
    return false;
}

fn margin_for(travel: f32) -> f32 { return add(add(mul(top_speed(me), params.h), travel), params.release_gap); }

// At most how far the other is from a point.
fn distance_to(other: Other, centre: vec2f) -> f32 {
    if other.is_body {
        return sub(mul(0.92, rough_length(sub2(other.circle.xy, centre))), other.circle.z);
    }
    if other.key >= WALL {
        return sub(wall_gap(my_disc, other.key - WALL), dot2(centre, wall_normal(other.key - WALL)));
    }
    let seen = seen_after(other.placed, centre);
    return select(distance_of(seen).amount, FAR, seen.form == FACE && ahead_of(seen) <= 0.0);
}

fn meet_hull(hull: Hull, other: Other) {
    let margin = margin_for(other.travel);
    let drift = scale(closing_at(other, vec2f(0.0)), params.h);
    let parts = parts_of(me);
    for (var part = parts.x; part < parts.y; part += PART_WORDS) {
        if distance_to(other, turned(me.turn, vector_at(part + 3u))) <= add(float_at(part + 5u), margin) {
            let own = hull_of(part, vec2f(0.0), me.turn);
            let manifold = manifold_of(own, hull, other.key, drift, margin, mul(FLUSH, me.girth));
            if manifold.is_near {
                meet((part - parts.x) / PART_WORDS, manifold, other);
            }
        }
    }
}
