// Event detection for bodies, one thread each. It adds the sensors that the body overlaps to its new contacts, and
// compares the parties in its old and new lists. A party is a wall or a whole collider: one that is only in the new
// list has begun a contact, which fires rules, and one that is only in the old list has ended it. Twin of
// `src/backend/cpu/body/events.rs`.
// Reads: bodies, colliders, rules and both contact lists, in the arena.
// Writes: the new contact list; event records in `notes`; rules' counters, kicks and changes of kind, in `control`.

#import body/contact_cache
#import body/hull
#import body/state
#import colliders/lattice
#import colliders/primitive
#import colliders/sensor
#import colliders/stripes
#import common/prelude
#import events/claim
#import events/record
#import events/rule
#import layout/arena
#import layout/bodies
#import layout/colliders
#import layout/events
#import solve/sweep

@compute @workgroup_size(GROUP_SIZE)
fn detect_body_events(thread: Thread) { visit_contacts(thread, !REMOVALS); }

@compute @workgroup_size(GROUP_SIZE)
fn claim_body_removals(thread: Thread) {
    is_claiming = true;
    visit_contacts(thread, true);
}

// Whichever of the two kernels runs first finds the sensors.
fn visit_contacts(thread: Thread, finds_sensors: bool) {
    if !take_body(thread) {
        return;
    }
    if finds_sensors && my_disc.status != GONE {
        search_around(me.position, my_reach());
    }
    var new_count = body_contacts_in(new_body_contacts);
    for (var turn = 0u; turn < new_count + old_count; turn++) {
        let ends = turn >= new_count;
        let index = turn - select(0u, new_count, ends);
        let these = select(vec2u(new_body_contacts, new_count), vec2u(old_body_contacts, old_count), ends);
        let others = select(vec2u(old_body_contacts, old_count), vec2u(new_body_contacts, new_count), ends);
        let party = party_of(key_at(these.x, index));
        if has_party(these.x, index, party) || has_party(others.x, others.y, party) {
            continue;
        }
        // Of several contacts with one party, the event describes that with the greatest impulse.
        var strongest = body_contact_at(these.x, index);
        var later = index + 1u;
        for (; later < these.y && party_of(key_at(these.x, later)) == party; later++) {
            if body_contact_at(these.x, later).impulse > strongest.impulse {
                strongest = body_contact_at(these.x, later);
            }
        }
        if !ends && !begin_contact(party, strongest.normal, strongest.time) {
            // Forget it, so that it can begin in the next substep if both sides are still there.
            remove_contacts(index, later, new_count);
            new_count -= later - index;
            turn--;
            continue;
        }
        let layers = (layers_of(PRIMITIVE + me.collider) | layers_of(party)) & 0xffffu;
        if !is_claiming && ((layers | 0x10000u) & params.event_layers) != 0u {
            let point = flush_tiny2(add2(scale(to_vec2f(me.position), params.step), strongest.point));
            let id = (PRIMITIVE + me.collider) | PAST_IDS;
            let impact = vec3f(strongest.time, strongest.speed, strongest.impulse);
            record(select(BEGAN, ENDED, ends), id, party | PAST_IDS, point, strongest.normal, impact);
        }
    }
}

// Takes the contacts from `first` up to `end` out of the new list, which has `used`.
fn remove_contacts(first: u32, end: u32, used: u32) {
    let gap = BODY_CONTACT_WORDS * (end - first);
    let last = new_body_contacts + BODY_CONTACT_WORDS * used;
    for (var word = new_body_contacts + BODY_CONTACT_WORDS * first; word < last; word++) {
        arena[word] = select(0u, arena[min(word + gap, last - 1u)], word + gap < last);
    }
}

// Callbacks of `search_around`. A sensor holds a body if it overlaps the outline or the pivot; a sink needs the pivot.
fn found_body(index: u32, room: f32) -> bool { return false; }

fn found(item: u32) {
    let primitive = primitive_of(PRIMITIVE + item);
    if primitive.form != SENSOR_BOX || !interacts_with(primitive.collider, my_disc) {
        return;
    }
    let sensor = place(me.position, primitive);
    var slack = 0.0;
    for (var index = 0u; index < old_count; index++) {
        slack = select(slack, params.release_gap, key_at(old_body_contacts, index) == PRIMITIVE + item);
    }
    var inside = enter(sensor, vec2f(0.0), scale(sub2(me.velocity, sensor.velocity), params.h), 0.0).time < NEVER;
    let parts = parts_of(me);
    for (var part = parts.x; part < parts.y && collider_at(sensor.collider).is_sink == 0u; part++) {
        let hull = hull_of(part, vec2f(0.0), me.turn);
        for (var index = 0u; index < hull.vertices && !inside; index++) {
            let end = vertex_of(hull, (index + 1u) % hull.vertices);
            inside = enter(sensor, vertex_of(hull, index), end, add(hull.radius, slack)).time < NEVER;
        }
    }
    if inside {
        var contact = BodyContact();
        contact.key = PRIMITIVE + item;
        keep_contact(contact);
    }
}

// A wall's own key, or else PRIMITIVE plus the index of the primitive's collider.
fn party_of(key: u32) -> u32 {
    if key >= WALL {
        return key;
    }
    return PRIMITIVE + primitive_of(key).collider;
}

fn has_party(body_contacts: u32, used: u32, party: u32) -> bool {
    for (var index = 0u; index < used; index++) {
        if party_of(key_at(body_contacts, index)) == party {
            return true;
        }
    }
    return false;
}

// Zero for a wall, a sensor (which has bands) or a removed collider.
fn layers_of(party: u32) -> u32 {
    if party >= WALL || collider_at(party - PRIMITIVE).bands != 0u || collider_kind_at(party - PRIMITIVE) == GONE {
        return 0u;
    }
    return surfaces[collider_kind_at(party - PRIMITIVE)].layers;
}

fn kick_body(body: Body, normal: vec2f, speed: f32) {
    if body.inv_mass > 0.0 {
        push_body(body, vec2f(0.0), scale(normal, mul(speed, reciprocal(body.inv_mass))), vec2f(0.0));
    }
}

// Applies sinks and rules to a contact that has begun. In each pair of values, x is this body's and y the party's.
// Returns false if an earlier contact has removed either.
fn begin_contact(party: u32, normal: vec2f, time: f32) -> bool {
    let rank = rank_of(time, false, (PRIMITIVE + me.collider) | PAST_IDS, party | PAST_IDS);
    if is_forestalled(PRIMITIVE + me.collider, rank) || is_forestalled(party, rank) {
        return false;
    }
    let is_wall = party >= WALL;
    var theirs = Collider();
    var names = vec2u(collider_at(me.collider).name, NONE);
    var before = vec2u(my_disc.status, 0u);
    theirs.body = NONE;
    if !is_wall {
        theirs = collider_at(party - PRIMITIVE);
        names.y = theirs.name;
        before.y = collider_kind_at(party - PRIMITIVE);
    }
    var after = vec2u(select(before.x, GONE, !is_claiming && theirs.is_sink != 0u), before.y);
    if !is_claiming && names.y != NONE && theirs.bands != 0u {
        accumulate(names.y * COLLIDER_STAT_WORDS + COLLIDER_STAT_BEGUN, 1);
    }
    for (var index = 0u; index < rule_count(); index++) {
        let rule = rule_at(index);
        if rule.of_bodies == 0u || (rule.subjects & select(SUBJECT_COLLIDERS, 1u << (party & 3u), is_wall)) == 0u {
            continue;
        }
        var fired = false;
        // This body is the rule's first side. If the party is a body too, the sides are also tried the other way round.
        for (var first = 0u; first <= u32(theirs.body != NONE); first++) {
            let sides = select(vec2u(0u, 1u), vec2u(1u, 0u), first == 1u);
            let wanted = select(vec2u(rule.first_name, rule.name), vec2u(rule.name, rule.first_name), first == 1u);
            let are_named = all((wanted == vec2u(NONE)) | (wanted == names));
            if are_named && selects(before.x, index, sides.x) && (is_wall || selects(before.y, index, sides.y)) {
                fired = !is_claiming;
                after.x = collider_kind_after(after.x, index, sides.x);
                after.y = select(collider_kind_after(after.y, index, sides.y), after.y, is_wall);
            }
        }
        if fired && rule.counter != NONE {
            accumulate(accumulator_layout_at(0u).counters + rule.counter, rule.amount);
        }
        if fired {
            kick_body(me, normal, -rule.kick);
        }
        if fired && theirs.body != NONE {
            kick_body(body_at(theirs.body), normal, rule.kick);
        }
    }
    if !is_claiming {
        change_collider(me.collider, before.x, after.x);
        change_collider(party - PRIMITIVE, before.y, after.y);
        return true;
    }
    if after.x == GONE {
        claim_collider(PRIMITIVE + me.collider, rank);
    }
    if after.y == GONE {
        claim_collider(party, rank);
    }
    return true;
}
