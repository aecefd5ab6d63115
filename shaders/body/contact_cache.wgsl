// The buffers of the passes over bodies, and a body's grips in them. `src/scenery/bodies.rs` describes each field.

#import body/state
#import common/prelude
#import layout/arena
#import layout/arena_writes
#import layout/bodies

@group(1) @binding(0) var<uniform> surfaces: array<Surface, MAX_MATERIALS>;
@group(1) @binding(1) var<storage, read_write> arena: array<u32>;
@group(1) @binding(2) var<storage, read_write> notes: array<u32>;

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
    if index >= body_state_count() || !may_step() {
        return false;
    }
    choose_shard(thread);
    me = body_at(index);
    my_disc = as_disc(me);
    my_disc.status = collider_kind_at(me.collider);
    let constants = body_constants_at(index);
    old_body_contacts = old_contact_word(constants.first_body_contact);
    new_body_contacts = new_contact_word(constants.first_body_contact);
    body_contact_room = constants.body_contacts;
    old_count = body_contacts_in(old_body_contacts);
    return true;
}

fn key_at(body_contacts: u32, index: u32) -> u32 { return arena[body_contacts + BODY_CONTACT_WORDS * index + BODY_CONTACT_KEY]; }

fn body_contacts_in(body_contacts: u32) -> u32 {
    var used = 0u;
    while used < body_contact_room && key_at(body_contacts, used) != 0u {
        used++;
    }
    return used;
}

fn body_contact_at(body_contacts: u32, index: u32) -> BodyContact {
    return load_body_contact(body_contacts + BODY_CONTACT_WORDS * index);
}

// Keeps a grip for the next substep. If there are too many, those with the highest keys are forgotten.
fn keep(kept: BodyContact) {
    let used = body_contacts_in(new_body_contacts);
    var index = 0u;
    for (; index < used; index++) {
        let names = vec2u(key_at(new_body_contacts, index), arena[new_body_contacts + BODY_CONTACT_WORDS * index + BODY_CONTACT_PART]);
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
    store_body_contact(at, kept);
}

// How far from its pivot a body may touch something fixed in this substep.
fn my_reach() -> f32 { return add(add(me.arm, mul(top_speed(me), params.h)), params.release_gap); }
