// Reading a rigid body from `arena`, and adding to its sums in the ledger.
// `src/scenery/bodies.rs` and `src/cpu/body/mod.rs` describe each field.

const RADIANS_PER_STEP: f32 = 0x1.921fb6p-30f;
const LEEWAY: f32 = 0.4;
const BODY_PARTS: f32 = 0x1p32f;
const STATE_WORDS: u32 = 10u;
const KICK: u32 = 0u;
const CORRECTION: u32 = 3u;
const LOAD: u32 = 6u;
const CROWD: u32 = 7u;
const HITS: u32 = 8u;
const CLEARANCE_WORD: u32 = 9u;
const SUM_WORDS: u32 = 10u;

// Its build and its state.
struct Body {
    index: u32,
    collider: u32,
    inv_mass: f32,
    inv_inertia: f32,
    arm: f32,
    half_thickness: f32,
    position: vec2i,
    velocity: vec2f,
    spin: f32,
    angle: i32,
    status: u32,
    turn: vec2f,
}

fn build_place(index: u32) -> u32 { return arena[AT_BUILDS] + 15u * index; }
fn state_place(index: u32) -> u32 { return arena[AT_STATES] + STATE_WORDS * index; }
fn body_bound_place(index: u32) -> u32 { return arena[AT_BODY_BOUNDS] + 4u * index; }

fn body_at(index: u32) -> Body {
    let build = build_place(index);
    let state = state_place(index);
    return Body(
        index, arena[build], float_at(build + 1u), float_at(build + 2u), float_at(build + 3u), float_at(build + 4u),
        point_at(state), vector_at(state + 2u), float_at(state + 4u), bitcast<i32>(arena[state + 5u]),
        arena[state + 7u], vector_at(state + 8u),
    );
}

// A machine's or a body's, as this substep begins.
fn pose_of(mover: u32) -> KinematicPose {
    let machines = arena[MACHINE_COUNT];
    if BODIES && mover >= machines {
        let body = body_at(mover - machines);
        return KinematicPose(body.position >> vec2u(COARSE_SHIFT), body.turn, body.velocity, body.spin, body.arm);
    }
    let at = arena[AT_POSES] + 8u * (tick.substep * machines + mover);
    return KinematicPose(point_at(at), vector_at(at + 2u), vector_at(at + 4u), float_at(at + 6u), float_at(at + 7u));
}

fn as_disc(body: Body) -> Disc { return Disc(body.position, body.velocity, 0.0, 0.0, 0.0, body.status); }
fn top_speed(body: Body) -> f32 { return add(rough_length(body.velocity), mul(abs(body.spin), body.arm)); }
fn max_yield(body: Body, arm: vec2f) -> f32 { return add(body.inv_mass, mul(square2(arm), body.inv_inertia)); }

// In its status: a stop or a motor takes any torque that would lessen its angle, or add to it.
const NO_LESS: u32 = 1u;
const NO_MORE: u32 = 2u;

fn inv_inertia_of(body: Body, torque: f32) -> f32 {
    return select(body.inv_inertia, 0.0, (body.status & select(NO_MORE, NO_LESS, torque < 0.0)) != 0u);
}

fn sum_word(body: Body, word: u32) -> u32 {
    return arena[BODIES_WORD] + STATE_WORDS / 2u * arena[BODY_COUNT] + SUM_WORDS * body.index + word;
}

fn hits_of(body: Body) -> f32 { return real(i32(atomicLoad(&control.stats[accumulator_word(sum_word(body, HITS))]))); }
fn expect_hit(body: Body) { accumulate(sum_word(body, HITS), 1); }

// Adds an impulse at the end of an arm, and a mass times a distance by which it is moved there.
fn push_body(body: Body, arm: vec2f, impulse: vec2f, correction: vec2f) {
    for (var word = KICK; word <= CORRECTION; word += CORRECTION) {
        let amount = select(impulse, correction, word == CORRECTION);
        accumulate_fixed(sum_word(body, word), mul(amount.x, body.inv_mass), BODY_PARTS);
        accumulate_fixed(sum_word(body, word + 1u), mul(amount.y, body.inv_mass), BODY_PARTS);
        accumulate_fixed(sum_word(body, word + 2u), mul(mul(cross2(arm, amount), body.inv_inertia), body.arm), BODY_PARTS);
    }
}

// Counts a resting contact towards its load and its crowd.
fn bear_on(body: Body, arm: vec2f, push: f32, lighter: f32) {
    accumulate_fixed(sum_word(body, LOAD), mul(push, body.inv_mass), BODY_PARTS);
    accumulate_fixed(sum_word(body, CROWD), mul(lighter, max_yield(body, arm)), BODY_PARTS);
}
