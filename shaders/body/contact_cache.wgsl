// What the body kernels share: their bindings, the body that a thread serves, and that body's contact cache. The arena
// holds two `BodyContact` lists for each body: the last substep's (old) and the one being built (new). Each is sorted
// by key and then by part, and ends at a zero key or at its capacity.

#import body/state
#import common/prelude
#import layout/arena
#import layout/arena_writes
#import layout/bodies

@group(1) @binding(0) var<uniform> surfaces: array<Surface, MAX_MATERIALS>;
@group(1) @binding(1) var<storage, read_write> arena: array<u32>;
@group(1) @binding(2) var<storage, read_write> notes: array<u32>;

// This thread's body; and that body as a particle of no radius, whose status is the body's kind.
var<private> me: Body;
var<private> my_disc: Disc;
// The arena words at which its old and new lists start, the old list's length, and the capacity of each.
var<private> old_body_contacts: u32;
var<private> new_body_contacts: u32;
var<private> old_count: u32;
var<private> body_contact_room: u32;
// How many contacts the new list must hold. Only `collide_bodies` counts them all.
var<private> needed_room: u32;

// Sets the variables above. Returns false if the thread has no body, or the frame is stalled.
fn take_body(thread: Thread) -> bool {
    let index = thread_index(thread);
    if index >= body_state_count() || !may_step() {
        return false;
    }
    choose_shard(thread);
    me = body_at(index);
    my_disc = as_disc(me);
    my_disc.status = collider_kind_at(me.collider);
    let list = contact_list_at(index);
    old_body_contacts = old_contact_word(list.first);
    new_body_contacts = new_contact_word(list.first);
    body_contact_room = list.capacity;
    old_count = body_contacts_in(old_body_contacts);
    return true;
}

fn key_at(list: u32, index: u32) -> u32 { return arena[list + BODY_CONTACT_WORDS * index + BODY_CONTACT_KEY]; }

// The length of the list that starts at an arena word.
fn body_contacts_in(list: u32) -> u32 {
    var used = 0u;
    while used < body_contact_room && key_at(list, used) != 0u {
        used++;
    }
    return used;
}

fn body_contact_at(list: u32, nth: u32) -> BodyContact { return load_body_contact(list + BODY_CONTACT_WORDS * nth); }

// Inserts a contact in the new list, in order. If the list is full, the substep will run again with a longer one.
fn keep_contact(kept: BodyContact) {
    needed_room++;
    let used = body_contacts_in(new_body_contacts);
    if used == body_contact_room {
        return;
    }
    var index = 0u;
    for (; index < used; index++) {
        let key = key_at(new_body_contacts, index);
        let part = arena[new_body_contacts + BODY_CONTACT_WORDS * index + BODY_CONTACT_PART];
        if key > kept.key || (key == kept.key && part >= kept.part) {
            break;
        }
    }
    let at = new_body_contacts + BODY_CONTACT_WORDS * index;
    for (var word = new_body_contacts + BODY_CONTACT_WORDS * used; word > at; word--) {
        arena[word - 1u + BODY_CONTACT_WORDS] = arena[word - 1u];
    }
    store_body_contact(at, kept);
}

// How far from its pivot this body may touch something static in this substep.
fn my_reach() -> f32 { return add(add(me.arm, mul(top_speed(me), params.h)), params.release_gap); }
