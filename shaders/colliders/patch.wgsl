// How a particle stands to the obstacles on its list during a substep. Features that face one way are merged into a
// patch, which is one contact. Twin of `src/cpu/patch.rs`, which describes each field and step.

#import body/state
#import colliders/lattice
#import colliders/primitive
#import common/entry
#import common/prelude
#import layout/arena
#import layout/colliders
#import solve/contact
#import solve/motion
#import solve/narrow_phase
#import solve/surface
#import solve/sweep

struct Patch {
    entry: u32,
    normal: vec2f,
    depth: f32,
    hit: Hit,
    struck: u32,
    urgent: bool,
    history: ContactHistory,
}

var<private> patches: array<Patch, MAX_PATCHES>;
var<private> patch_count: u32;

struct Likeness {
    index: u32,
    cosine: f32,
}

fn likest(normal: vec2f) -> Likeness {
    var best = Likeness(0u, -2.0);
    for (var index = 0u; index < patch_count; index++) {
        let cosine = dot2(patches[index].normal, normal);
        if cosine > best.cosine {
            best = Likeness(index, cosine);
        }
    }
    return best;
}

fn primitive_rest_speed(me: Disc, placed: Placed, full_accel: vec2f, dt: f32) -> f32 {
    let accel = select(dot2(full_accel, perp(placed.first)), rough_length(full_accel), placed.form == VERTEX);
    var load = load_of(me);
    #ifdef BODIES
    if placed.is_body {
        load = max(load, load_of(as_disc(body_at(placed.body))));
    }
    #endif
    return max(max(params.rest_speed, mul(mul(2.0, accel), dt)), mul(3.0, load));
}

// Whether a corner is no higher than a wall or a face that the particle is on when it meets it.
fn is_sunk(me: Disc, primitives: vec2u, corner: Placed, normal: vec2f, travel: vec2f) -> bool {
    let point = sub2(corner.offset, scale(normal, corner.radius));
    let flush = mul(FLUSH, me.radius);
    for (var sides = params.walls; sides != 0u; sides &= sides - 1u) {
        let side = firstTrailingBit(sides);
        if dot2(point, wall_normal(side)) >= sub(add(wall_gap(me, side), me.radius), flush) {
            return true;
        }
    }
    for (var entry = primitives.x; entry < primitives.y; entry++) {
        let primitive = primitive_of(neighbour_at(entry));
        if primitive.form != VERTEX && blocks(primitive, me) {
            let face = place(me.position, primitive);
            let ahead = ahead_of(face);
            let is_behind = dot2(point, perp(face.first)) >= sub(sub(ahead, face.radius), flush);
            if ahead > 0.0 && is_behind && spans(face, travel, me.radius) {
                return true;
            }
        }
    }
    return false;
}

fn collide_primitive(me: Disc, entry: u32, primitives: vec2u, accel: vec2f, dt: f32) {
    let primitive = primitive_of(neighbour_at(entry));
    if !blocks(primitive, me) {
        return;
    }
    let placed = place(me.position, primitive);
    var share = 1.0;
    if dt != params.h {
        share = mul(params.h, reciprocal(dt));
    }
    let velocity = sub2(me.velocity, scale(placed.velocity, share));
    let least = primitive_rest_speed(me, placed, accel, dt);
    let falls = BODIES && placed.is_body && body_constants_at(placed.body).inv_mass > 0.0;
    let elastic = is_elastic(collider_surface(placed.collider, me));
    let hit = sweep_primitive(placed, me.radius, velocity, select(accel, vec2f(0.0), falls), dt, least, elastic);
    let touch = overlap_of(placed, me.radius, scale(velocity, mul(0.5, dt)));
    if touch.amount < 0.0 && hit.time == NEVER {
        return;
    }
    let normal = select(touch.normal, hit.normal, touch.amount < 0.0);
    let travel = scale(velocity, mul(select(max(hit.time, 0.0), 0.5, hit.time == NEVER), dt));
    if placed.form == VERTEX && is_sunk(me, primitives, placed, select(hit.normal, normal, hit.time == NEVER), travel) {
        return;
    }

    var best = likest(normal);
    if best.cosine < ALIKE && patch_count < MAX_PATCHES {
        best.index = patch_count;
        patch_count++;
        patches[best.index] = Patch(0u, vec2f(0.0), -2.0, MISS, 0u, false, ContactHistory());
    }
    var merged = patches[best.index];
    if touch.amount > merged.depth {
        merged.entry = entry;
        merged.normal = normal;
        merged.depth = touch.amount;
    }
    if hit.time < NEVER {
        merged.urgent |= is_long(scale(hit.normal, mul(dot2(velocity, hit.normal), dt)), me.radius);
        if hit.time < merged.hit.time {
            merged.hit = hit;
            merged.struck = neighbour_at(entry);
        }
    }
    patches[best.index] = merged;
}

// Gives an entry's memory to the patch that carries its contact on, if any does.
fn recall(me: Disc, entry: u32, history: ContactHistory) {
    let primitive = primitive_of(neighbour_at(entry));
    if !blocks(primitive, me) {
        return;
    }
    let contact = joined(place(me.position, primitive), me.radius);
    let best = likest(contact.normal);
    let is_free = patches[best.index].history.spring == 0.0 || patches[best.index].entry == entry;
    if contact.amount <= 0.0 && best.cosine >= AKIN && is_free {
        patches[best.index].history = history;
    }
}

fn patch_arm(merged: Patch, me: Disc, placed: Placed) -> vec2f { return add2(placed.arm, scale(merged.normal, me.radius)); }

fn patch_interaction(merged: Patch, me: Disc, placed: Placed, accel: vec2f, dt: f32) -> Interaction {
    var lighter = me.mass;
    var crowding = crowding_of(me);
    var surface = collider_surface(placed.collider, me);
    #ifdef BODIES
    if placed.is_body {
        let body = body_at(placed.body);
        let yielding = max_yield(body, patch_arm(merged, me, placed));
        if mul(yielding, me.mass) > 1.0 {
            lighter = reciprocal(yielding);
        }
        crowding = max(crowding, crowding_of(as_disc(body)));
        surface.rolling = 0.0;
    }
    #endif
    let touch = Contact(
        merged.normal,
        merged.depth,
        sub2(placed.velocity, me.velocity),
        add(me.rim, collider_rim(placed, select(-me.radius, placed.radius, placed.form == VERTEX))),
        sub(me.rim, mul(placed.spin, me.radius)),
        1.0,
        contact_mass(lighter, crowding),
        me.radius,
        primitive_rest_speed(me, placed, accel, dt),
        surface,
    );
    return Interaction(merged.hit, merged.depth >= 0.0, touch, true, merged.urgent, merged.urgent, 0.0, lighter);
}
