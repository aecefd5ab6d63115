//! Applies the joints between bodies. Twin of `shaders/body/joint.wgsl`.

use std::f32::consts::TAU;

use glam::Vec2;
use web_time::Instant;

use super::BodyRef;
use super::joint_spring::{Coordinate, drive, hold};
use crate::backend::cpu::chunk::TaskScratch;
use crate::backend::cpu::link::law::spans_too_far;
use crate::backend::cpu::primitive::Colliders;
use crate::backend::cpu::{CpuBackend, Storage, Substep};
use crate::backend::report::Stage;
use crate::common::parallel::*;
use crate::layout::bodies::{BodyState, CORRECTION, CROWD};
use crate::layout::colliders::GONE;
use crate::layout::events::{EventRecord, JOINT_BROKE};
use crate::layout::joints::{
    JOINT_AVERAGING, JoinedPair, JointConstants, JointMotor, JointSpring, JointState, MIN_JOINT_AVERAGING, NEAR_STOP,
    ON_GREATEST_STOP, ON_LEAST_STOP,
};
use crate::layout::params::Params;
use crate::layout::stats::{Counter, FrameStats};
use crate::math::angle::{RADIANS_PER_STEP, STEPS_PER_RADIAN, rotate, rotate_back, rotation_of};
use crate::math::{flush_tiny, flush_tiny2, larger, reciprocal, rough_length, smaller};
use crate::planner::frame::FrameInput;

const MIN_JOINTS_IN_A_TASK: usize = 256;

impl Colliders<'_> {
    /// Whether a joint keeps two bodies from colliding.
    pub(super) fn are_joined(&self, a: u32, b: u32) -> bool {
        let (pairs, key) = (&self.tables.joints.pairs, JoinedPair::key_of(a, b));
        let mut same = pairs[pairs.partition_point(|pair| pair.key < key)..].iter().take_while(|pair| pair.key == key);
        same.any(|pair| !self.joints[pair.joint as usize].is_gone())
    }
}

impl CpuBackend {
    /// Runs after the bodies have found their contacts.
    pub(in crate::backend::cpu) fn apply_joints(&mut self, frame: &FrameInput, index: u32) {
        if self.solver_state.joints.is_empty() {
            return;
        }
        let (clock, mut states) = (Instant::now(), std::mem::take(&mut self.solver_state.joints));
        let Storage { discs, bounds, .. } = &self.storage;
        let colliders = self.solver_state.colliders(frame, index, &self.tables);
        let step = Substep::new(frame, index, colliders, &self.sums, discs, bounds);
        let in_a_task = states.len().div_ceil(self.scratch.len()).max(MIN_JOINTS_IN_A_TASK);
        let tasks = (states.par_chunks_mut(in_a_task), &mut self.scratch).into_par_iter();
        tasks.enumerate().for_each(|(task, (states, scratch))| {
            for (joint, state) in (task * in_a_task..).zip(states).filter(|(_, state)| !state.is_gone()) {
                let motor = frame.joint_motors.get(joint).copied().unwrap_or_default();
                *state = apply_joint(&step, joint, *state, motor, scratch);
            }
        });
        self.solver_state.joints = states;
        self.profile.stop(Stage::Gather, clock);
    }

    /// The host reads each joint's state from the accumulators.
    pub(in crate::backend::cpu) fn report_joints(&self, stats: &mut FrameStats) {
        let words: Vec<i64> = bytemuck::pod_collect_to_vec(&self.solver_state.joints);
        (self.tables.accumulators.joints..).zip(words).for_each(|(word, bits)| stats.accumulate(word, bits));
    }
}

/// Where a joint's bodies are at some instant.
struct JointPose {
    /// The axis, as a unit complex number.
    frame: Vec2,
    /// From each pivot to the anchor of `b`, where the joint acts on both. So it keeps angular momentum.
    arm_a: Vec2,
    arm_b: Vec2,
}

impl JointPose {
    fn of(joint: &JointConstants, offset: Vec2, [turn_a, turn_b]: [Vec2; 2]) -> Self {
        let arm_b = rotate(turn_b, joint.anchor_b);
        Self { frame: rotate(turn_a, joint.axis), arm_a: offset + arm_b, arm_b }
    }
}

fn halfway_turn(params: &Params, state: &BodyState) -> Vec2 {
    let half_turn = smaller(larger(state.spin * (0.5 * params.h), -0.5), 0.5) * STEPS_PER_RADIAN;
    rotation_of(state.angle.wrapping_add(half_turn.floor() as i32))
}

/// The joint's pose halfway through the substep, and its coordinates along, across and in turn.
fn measure(params: &Params, joint: &JointConstants, a: &BodyState, b: &BodyState) -> (JointPose, [Coordinate; 3]) {
    let (offset, velocity) = (params.separation(a.position, b.position), b.velocity - a.velocity);
    // The speeds as the substep begins are those with which the last substep's middle led to this one's.
    let start = JointPose::of(joint, offset, [a.turn, b.turn]);
    let speeds = rotate_back(start.frame, velocity + (start.arm_b.perp() * b.spin - start.arm_a.perp() * a.spin));
    let (half_h, spin) = (0.5 * params.h, b.spin - a.spin);
    let pose = JointPose::of(joint, offset + velocity * half_h, [halfway_turn(params, a), halfway_turn(params, b)]);
    let gap = rotate_back(pose.frame, pose.arm_a) - joint.anchor_a;
    let laps = b.laps.wrapping_sub(a.laps).wrapping_sub(joint.laps) as f32 * TAU;
    let turn = (laps + ((b.angle as f32 - a.angle as f32) * RADIANS_PER_STEP - joint.angle)) + spin * half_h;

    let lever_squared = larger(pose.arm_a.length_squared(), joint.least_lever_squared);
    let (mass, gauge) = (reciprocal(joint.base_yield + joint.lever_yield * lever_squared), joint.gauge);
    let coordinates = [
        Coordinate { value: flush_tiny(gap.x), speed: speeds.x, stops: joint.travel_stops, mass, gauge },
        Coordinate { value: flush_tiny(gap.y), speed: speeds.y, stops: Vec2::ZERO, mass, gauge },
        Coordinate { value: flush_tiny(turn), speed: spin, stops: joint.turn_stops, mass: joint.turn_mass, gauge: 1.0 },
    ];
    (pose, coordinates)
}

/// Pushes a joint's bodies, and returns its new state.
fn apply_joint(
    step: &Substep,
    index: usize,
    old: JointState,
    motor: JointMotor,
    scratch: &mut TaskScratch,
) -> JointState {
    let (params, joint) = (step.params, &step.colliders.tables.joints.constants[index]);
    let [a, b] = joint.bodies.to_array().map(|body| step.body(body));
    if [a, b].iter().any(|body| step.colliders.kinds[body.constants.collider as usize] == GONE) {
        return JointState::gone();
    }
    let (pose, [along, across, turn]) = measure(params, joint, a.state, b.state);
    let relax = joint.relax * params.softness;
    let [on_along, on_across, on_turn] =
        [(along, old.along), (across, old.across), (turn, old.turn)].map(|(it, old)| hold(params, &it, old, relax));
    let mut new = JointState { along: on_along.spring, across: on_across.spring, turn: on_turn.spring, ..old };
    let sprung = (joint.stiffness * (along.value - joint.slack_travel) + joint.damping * along.speed) * params.h;
    let (mut impulse, mut twist) = (Vec2::new(on_along.impulse - sprung, on_across.impulse), on_turn.impulse);

    let driven = if joint.drives_travel != 0 { along } else { turn };
    let near = NEAR_STOP * driven.gauge;
    new.status = ON_LEAST_STOP * u32::from(driven.value < driven.stops.x + near)
        + ON_GREATEST_STOP * u32::from(driven.value > driven.stops.y - near);
    new.motor = JointSpring::default();
    if motor.is_on != 0 {
        let response = drive(params, &driven, old.motor, relax, [motor.speed, joint.max_drive]);
        new.motor = response.spring;
        *(if joint.drives_travel != 0 { &mut impulse.x } else { &mut twist }) += response.impulse;
    }

    let share = larger(joint.relax * JOINT_AVERAGING, MIN_JOINT_AVERAGING) * params.softness;
    new.force = flush_tiny2(old.force + (impulse * params.inv_h - old.force) * share);
    new.torque = flush_tiny(old.torque + (twist * params.inv_h - old.torque) * share);
    let is_overloaded =
        (new.force * joint.inv_strengths.x).length_squared() > 1.0 || new.torque.abs() * joint.inv_strengths.y > 1.0;
    if is_overloaded || spans_too_far::<f32>(params, params.separation(a.state.position, b.state.position)) {
        scratch.stats.count(Counter::Broken, 1);
        if params.event_layers != 0 {
            let point = flush_tiny2(b.state.position.as_vec2() * params.step + pose.arm_b);
            let record = EventRecord { flags: JOINT_BROKE, substep: step.index, point, ..EventRecord::default() };
            scratch.records.push(EventRecord { id: index as u32, ..record });
        }
        return JointState::gone();
    }

    let correction = rotate(pose.frame, Vec2::new(on_along.correction, on_across.correction));
    let impulse = rotate(pose.frame, impulse);
    a.push_by_joint(pose.arm_a, [-impulse, -correction], [-twist, -on_turn.correction], joint.crowds.x);
    b.push_by_joint(pose.arm_b, [impulse, correction], [twist, on_turn.correction], joint.crowds.y);
    count_strain(step, joint, &new, driven.gauge, &mut scratch.stats);
    new
}

/// Tells the planner how far the springs are stretched, and at the frame's end how far the joint has opened.
fn count_strain(step: &Substep, joint: &JointConstants, state: &JointState, motor_gauge: f32, stats: &mut FrameStats) {
    let strain = |of: fn(&JointSpring) -> f32| {
        let gap = rough_length(Vec2::new(of(&state.along), of(&state.across))) * reciprocal(joint.gauge);
        larger(gap, of(&state.turn).abs())
    };
    let windup = state.motor.stretch.abs() * reciprocal(motor_gauge);
    stats.raise(Counter::LinkStrain, flush_tiny(larger(strain(|it| it.stretch), windup)).to_bits());
    if step.index + 1 == step.params.substeps {
        // Over the smaller body's size, which is twice its reach.
        stats.raise(Counter::LinkStretch, flush_tiny(0.5 * strain(|it| it.stretch + it.rest)).to_bits());
    }
}

impl BodyRef<'_> {
    /// Each pair is an impulse and a position correction.
    fn push_by_joint(&self, arm: Vec2, [impulse, correction]: [Vec2; 2], [twist, turn]: [f32; 2], crowd: f32) {
        self.push(arm, impulse, correction);
        self.twist(twist);
        self.sums.add(CORRECTION + 2, turn * self.constants.inv_inertia * self.constants.arm);
        self.sums.add(CROWD, crowd);
    }
}
