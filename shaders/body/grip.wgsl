// The buffers of the passes over bodies, and a body's grips in them. `src/scenery/bodies.rs` describes each field.

@group(1) @binding(0) var<uniform> surfaces: array<Surface, 1024>;
@group(1) @binding(1) var<storage, read_write> arena: array<u32>;
@group(1) @binding(2) var<storage, read_write> notes: array<u32>;

const BODY_CONTACT_WORDS: u32 = 19u;

struct BodyContact {
    key: u32,
    part: u32,
    normal: vec2f,
    depth: f32,
    springs: vec2f,
    slips: vec2f,
    point: vec2f,
    // Its time, speed and impulse.
    impact: vec3f,
    hits: u32,
    second: vec2f,
    gaps: vec2f,
}

// The body that this thread serves; and the same with its kind, as a particle of no radius.
var<private> me: Body;
var<private> my_disc: Disc;
// Where its grips are as the substep began and as it will leave them, how many of the first there are, and the room.
var<private> old_body_contacts: u32;
var<private> new_body_contacts: u32;
var<private> old_count: u32;
var<private> body_contact_room: u32;

// Returns whether the thread has a body to serve.
fn take_body(thread: Thread) -> bool {
    let index = thread_index(thread);
    if index >= arena[BODY_COUNT] || !may_step() {
        return false;
    }
    choose_shard(thread);
    me = body_at(index);
    my_disc = as_disc(me);
    my_disc.status = kind_of_collider(me.collider);
    let first = BODY_CONTACT_WORDS * arena[build_place(index) + 13u];
    old_body_contacts = arena[AT_BODY_CONTACTS] + first;
    new_body_contacts = arena[AT_NEW_BODY_CONTACTS] + first;
    body_contact_room = arena[build_place(index) + 14u];
    old_count = body_contacts_in(old_body_contacts);
    return true;
}

fn key_at(body_contacts: u32, index: u32) -> u32 { return arena[body_contacts + BODY_CONTACT_WORDS * index]; }

fn body_contacts_in(body_contacts: u32) -> u32 {
    var used = 0u;
    while used < body_contact_room && key_at(body_contacts, used) != 0u {
        used++;
    }
    return used;
}

fn body_contact_at(body_contacts: u32, index: u32) -> BodyContact {
    let at = body_contacts + BODY_CONTACT_WORDS * index;
    return BodyContact(
        arena[at], arena[at + 1u], vector_at(at + 2u), float_at(at + 4u), vector_at(at + 5u), vector_at(at + 7u),
        vector_at(at + 9u), vec3f(float_at(at + 11u), vector_at(at + 12u)), arena[at + 14u], vector_at(at + 15u),
        vector_at(at + 17u),
    );
}

fn put_vector(at: u32, value: vec2f) {
    arena[at] = bitcast<u32>(value.x);
    arena[at + 1u] = bitcast<u32>(value.y);
}

// Keeps a grip for the next substep. If there are too many, those with the highest keys are forgotten.
fn keep(kept: BodyContact) {
    let used = body_contacts_in(new_body_contacts);
    var index = 0u;
    for (; index < used; index++) {
        let names = vec2u(key_at(new_body_contacts, index), arena[new_body_contacts + BODY_CONTACT_WORDS * index + 1u]);
        if names.x > kept.key || (names.x == kept.key && names.y >= kept.part) {
            break;
        }
    }
    if index == body_contact_room {
        return;
    }
    let at = new_body_contacts + BODY_CONTACT_WORDS * index;
    for (var word = new_body_contacts + BODY_CONTACT_WORDS * min(used, body_contact_room - 1u); word > at; word--) {
        arena[word - 1u + BODY_CONTACT_WORDS] = arena[word - 1u];
    }
    arena[at] = kept.key;
    arena[at + 1u] = kept.part;
    put_vector(at + 2u, kept.normal);
    arena[at + 4u] = bitcast<u32>(kept.depth);
    put_vector(at + 5u, kept.springs);
    put_vector(at + 7u, kept.slips);
    put_vector(at + 9u, kept.point);
    arena[at + 11u] = bitcast<u32>(kept.impact.x);
    put_vector(at + 12u, kept.impact.yz);
    arena[at + 14u] = kept.hits;
    put_vector(at + 15u, kept.second);
    put_vector(at + 17u, kept.gaps);
}

// How far from its pivot a body may touch something fixed in this substep.
fn my_reach() -> f32 { return add(add(me.arm, mul(top_speed(me), params.h)), params.release_gap); }
