// Reading a rigid body from `arena`, and adding to its sums in the ledger.
// `src/scenery/bodies.rs` and `src/cpu/body/mod.rs` describe each field.

#import common/prelude
#import layout/arena
#import layout/bodies
#import layout/colliders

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

fn body_at(index: u32) -> Body {
    let constants = body_constants_at(index);
    let state = body_state_at(index);
    return Body(
        index, constants.collider, constants.inv_mass, constants.inv_inertia, constants.arm, constants.half_thickness,
        state.position, state.velocity, state.spin, state.angle, state.status, state.turn,
    );
}

// A machine's or a body's, as this substep begins.
fn pose_of(mover: u32) -> KinematicPose {
    let machines = machine_count();
    #ifdef BODIES
    if mover >= machines {
        let body = body_at(mover - machines);
        return KinematicPose(body.position >> vec2u(COARSE_SHIFT), body.turn, body.velocity, body.spin, body.arm);
    }
    #endif
    return pose_at(tick.substep * machines + mover);
}

fn as_disc(body: Body) -> Disc { return Disc(body.position, body.velocity, 0.0, 0.0, 0.0, body.status); }
fn top_speed(body: Body) -> f32 { return add(rough_length(body.velocity), mul(abs(body.spin), body.arm)); }
fn max_yield(body: Body, arm: vec2f) -> f32 { return add(body.inv_mass, mul(square2(arm), body.inv_inertia)); }

fn inv_inertia_of(body: Body, torque: f32) -> f32 {
    return select(body.inv_inertia, 0.0, (body.status & select(NO_MORE, NO_LESS, torque < 0.0)) != 0u);
}

fn sum_word(body: Body, word: u32) -> u32 {
    return accumulator_layout_at(0u).bodies + BODY_STATE_WORDS / 2u * body_state_count() + SUM_WORDS * body.index + word;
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
