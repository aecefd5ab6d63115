// The buffers of the passes over bodies, and a body's grips in them. `src/scenery/bodies.rs` describes each field.

@group(1) @binding(0) var<uniform> surfaces: array<Surface, 1024>;
@group(1) @binding(1) var<storage, read_write> scenery: array<u32>;
@group(1) @binding(2) var<storage, read_write> notes: array<u32>;

const GRIP_WORDS: u32 = 19u;

struct BodyGrip {
    key: u32,
    part: u32,
    normal: vec2f,
    depth: f32,
    springs: vec2f,
    slips: vec2f,
    point: vec2f,
    // Its time, speed and impulse.
    blow: vec3f,
    hits: u32,
    second: vec2f,
    gaps: vec2f,
}

// The body that this thread serves; and the same with its kind, as a particle of no radius.
var<private> me: Body;
var<private> my_disc: Disc;
// Where its grips are as the substep began and as it will leave them, how many of the first there are, and the room.
var<private> old_grips: u32;
var<private> new_grips: u32;
var<private> old_count: u32;
var<private> grip_room: u32;

// Returns whether the thread has a body to serve.
fn take_body(thread: Thread) -> bool {
    let index = thread_index(thread);
    if index >= scenery[BODY_COUNT] || !may_step() {
        return false;
    }
    choose_shard(thread);
    me = body_at(index);
    my_disc = as_disc(me);
    my_disc.status = kind_of_solid(me.solid);
    let first = GRIP_WORDS * scenery[build_place(index) + 13u];
    old_grips = scenery[AT_GRIPS] + first;
    new_grips = scenery[AT_NEW_GRIPS] + first;
    grip_room = scenery[build_place(index) + 14u];
    old_count = grips_in(old_grips);
    return true;
}

fn key_at(grips: u32, index: u32) -> u32 { return scenery[grips + GRIP_WORDS * index]; }

fn grips_in(grips: u32) -> u32 {
    var used = 0u;
    while used < grip_room && key_at(grips, used) != 0u {
        used++;
    }
    return used;
}

fn grip_at(grips: u32, index: u32) -> BodyGrip {
    let at = grips + GRIP_WORDS * index;
    return BodyGrip(
        scenery[at], scenery[at + 1u], vector_at(at + 2u), float_at(at + 4u), vector_at(at + 5u), vector_at(at + 7u),
        vector_at(at + 9u), vec3f(float_at(at + 11u), vector_at(at + 12u)), scenery[at + 14u], vector_at(at + 15u),
        vector_at(at + 17u),
    );
}

fn put_vector(at: u32, value: vec2f) {
    scenery[at] = bitcast<u32>(value.x);
    scenery[at + 1u] = bitcast<u32>(value.y);
}

// Keeps a grip for the next substep. If there are too many, those with the highest keys are forgotten.
fn keep(kept: BodyGrip) {
    let used = grips_in(new_grips);
    var index = 0u;
    for (; index < used; index++) {
        let names = vec2u(key_at(new_grips, index), scenery[new_grips + GRIP_WORDS * index + 1u]);
        if names.x > kept.key || (names.x == kept.key && names.y >= kept.part) {
            break;
        }
    }
    if index == grip_room {
        return;
    }
    let at = new_grips + GRIP_WORDS * index;
    for (var word = new_grips + GRIP_WORDS * min(used, grip_room - 1u); word > at; word--) {
        scenery[word - 1u + GRIP_WORDS] = scenery[word - 1u];
    }
    scenery[at] = kept.key;
    scenery[at + 1u] = kept.part;
    put_vector(at + 2u, kept.normal);
    scenery[at + 4u] = bitcast<u32>(kept.depth);
    put_vector(at + 5u, kept.springs);
    put_vector(at + 7u, kept.slips);
    put_vector(at + 9u, kept.point);
    scenery[at + 11u] = bitcast<u32>(kept.blow.x);
    put_vector(at + 12u, kept.blow.yz);
    scenery[at + 14u] = kept.hits;
    put_vector(at + 15u, kept.second);
    put_vector(at + 17u, kept.gaps);
}

// How far from its pivot a body may touch something fixed in this substep.
fn my_reach() -> f32 { return add(add(me.arm, mul(top_speed(me), params.h)), params.release_gap); }
