//! The contact law at the points of a manifold. Twin of `shaders/body/contact.wgsl`.

use glam::Vec2;

use super::hull::{Manifold, SAME_AXIS};
use super::search::{Other, Seeker};
use super::{Mass, Pass};
use crate::cpu::contact::{Touch, contact_mass, support};
use crate::cpu::count_wall_impulse;
use crate::cpu::math::{TINY, larger, reciprocal, smaller, snap, snap2};
use crate::cpu::sweep::{is_ploughing, sweep_wall};
use crate::scenery::bodies::Grip;
use crate::world::params::Surface;
use crate::world::state::{Memory, WALL};

/// Two points whose equations are more alike than this are struck as one.
const MOST_LIKENESS: f32 = 0.999;

impl Seeker<'_> {
    /// The other's velocity less the body's, at a point.
    pub fn closing_at(&self, other: &Other, point: Vec2) -> Vec2 {
        let theirs = other.placed.drift + (point + other.placed.arm).perp() * other.placed.spin;
        theirs - (self.me.state.velocity + point.perp() * self.me.state.spin)
    }

    /// Gravity's part in the approach along a normal.
    fn pull_along(&self, other: &Other, normal: Vec2) -> f32 {
        let falls = |body: &Mass| f32::from(body.build.per_mass > 0.0);
        self.step.params.gravity.dot(normal) * (falls(&self.me) - other.body.as_ref().map_or(0.0, falls))
    }

    pub fn meet(&mut self, part: u32, manifold: &Manifold, other: &Other) {
        let (params, normal, them) = (self.step.params, manifold.normal, other.body.unwrap_or(self.me));
        let (h, girth, pull) =
            (params.h, smaller(self.me.build.girth, them.build.girth), self.pull_along(other, normal));
        let load = larger(self.me.state.as_disc().load(), them.state.as_disc().load());
        let rest_speed = larger(larger(params.rest_speed, 2.0 * pull * h), 3.0 * load);
        let mut grip =
            Grip { key: other.key, part, normal, depth: snap(larger(-manifold.separation, 0.0)), ..Grip::default() };
        let (mut time, mut least_gap) = (f32::MAX, f32::MAX);
        for (&point, &gap) in manifold.points.iter().zip(&manifold.gaps).take(manifold.count) {
            let approach = -self.closing_at(other, point).dot(normal);
            let lively = other.surface.is_elastic() || is_ploughing(approach * h, girth);
            time = smaller(time, sweep_wall(gap, approach, pull, h, rest_speed, lively).unwrap_or(f32::MAX));
            if gap < least_gap {
                (least_gap, grip.point, grip.speed) = (gap, point, snap(larger(approach, 0.0)));
            }
        }
        if self.pass == Pass::Strike {
            if time < f32::MAX {
                self.strike(manifold, other, Grip { time: snap(larger(time, 0.0)), ..grip }, pull);
            }
            return;
        }

        let spins = self.me.state.spin.abs() * self.me.build.arm
            + other.body.map_or(0.0, |body| body.state.spin.abs() * body.build.arm);
        if (spins - self.closing_at(other, Vec2::ZERO).dot(normal)) * h > larger(manifold.separation, 0.0) {
            let gap = snap(larger(manifold.separation, 0.0) * if other.body.is_some() { 0.5 } else { 1.0 });
            [self.me, them].iter().for_each(|body| body.hem_in(gap));
        }
        let old = self.old.iter().find(|old| (old.key, old.part) == (other.key, part));
        // A contact that slides on to the next tile takes its springs along.
        let beside = self
            .old
            .iter()
            .find(|old| old.part == part && old.normal.dot(normal) >= SAME_AXIS && old.springs.max_element() > 0.0);
        let inherited = beside.map(|old| Grip {
            springs: Vec2::splat(old.springs.max_element()),
            slips: Vec2::splat(old.slips.x),
            ..*old
        });
        let past = old.filter(|old| old.springs != Vec2::ZERO).copied().or(inherited);
        if time < f32::MAX {
            self.me.expect_hit();
            other.body.iter().for_each(Mass::expect_hit);
        } else {
            for index in 0..manifold.count {
                let memory = past.filter(|_| manifold.gaps[index] <= 0.0).map(|old| Memory {
                    spring: old.springs[index],
                    slip: old.slips[index],
                    roll: 0.0,
                });
                let memory = self.rest_on(
                    other,
                    (manifold.points[index], normal),
                    [manifold.gaps[index], girth, rest_speed],
                    memory,
                );
                (grip.springs[index], grip.slips[index]) = (memory.spring, memory.slip);
            }
        }
        if grip.springs != Vec2::ZERO || least_gap <= if old.is_some() { self.release_gap() } else { 0.0 } {
            self.keep(grip);
        }
    }

    /// Applies the support of one point, and returns its new memory.
    fn rest_on(
        &mut self,
        other: &Other,
        (point, normal): (Vec2, Vec2),
        [gap, girth, rest_speed]: [f32; 3],
        memory: Option<Memory>,
    ) -> Memory {
        let (params, velocity, their_arm) = (self.step.params, self.closing_at(other, point), point + other.placed.arm);
        let depth = -velocity.dot(normal) * (0.5 * params.h) - gap;
        let most_yield = larger(self.me.most_yield(point), other.body.map_or(0.0, |body| body.most_yield(their_arm)));
        if depth <= 0.0 || most_yield <= TINY * TINY {
            return Memory::default();
        }
        let (lighter, them) = (reciprocal(most_yield), other.body.unwrap_or(self.me));
        let touch = Touch {
            normal,
            depth,
            velocity,
            rims: -other.conveyor,
            rolling: 0.0,
            lever: 0.0,
            mass: contact_mass(lighter, self.me.state.as_disc().crowding().max(them.state.as_disc().crowding())),
            smaller_radius: girth,
            rest_speed,
            surface: Surface { rolling: 0.0, ..other.surface },
        };
        let given = support(params, &touch, memory.unwrap_or_default(), self.step.rescale);
        self.exchange(other, point, given.impulse, given.shove);
        self.me.bear(point, given.push, lighter);
        other.body.iter().for_each(|body| body.bear(their_arm, given.push, lighter));
        given.memory
    }

    /// Gives the body an impulse and a shove at a point, and the other their opposites.
    fn exchange(&mut self, other: &Other, point: Vec2, impulse: Vec2, shove: Vec2) {
        let (params, tally) = (self.step.params, &mut self.sheet.tally);
        self.me.push(point, impulse, shove);
        match other.body {
            Some(body) => body.push(point + other.placed.arm, -impulse, -shove),
            None if other.key >= WALL => count_wall_impulse(params, tally, other.key - WALL, impulse),
            None => self.step.solids.count_impulse(params, &self.disc, &other.placed, (impulse, 0.0, point), tally),
        }
    }

    /// The change of relative speed along one direction at one point, for a unit impulse along another at another.
    fn response(&self, other: &Other, (point, way): (Vec2, Vec2), (other_point, other_way): (Vec2, Vec2)) -> f32 {
        let of = |body: &Mass, arm: Vec2| {
            let turning =
                (point + arm).perp_dot(way) * (other_point + arm).perp_dot(other_way) * body.build.per_inertia;
            (way.dot(other_way) * body.build.per_mass + turning) * body.hits()
        };
        of(&self.me, Vec2::ZERO) + other.body.map_or(0.0, |body| of(&body, other.placed.arm))
    }

    /// One impact for the whole manifold. If both points have met by then, they are solved as a block.
    fn strike(&mut self, manifold: &Manifold, other: &Other, mut grip: Grip, pull: f32) {
        let (normal, points, flown) = (manifold.normal, manifold.points, grip.time * self.step.params.h);
        let (mut speeds, mut gaps) = ([0.0; 2], [f32::MAX; 2]);
        for index in 0..manifold.count {
            speeds[index] = pull * flown - self.closing_at(other, points[index]).dot(normal);
            gaps[index] = manifold.gaps[index] - (speeds[index] - 0.5 * (pull * flown)) * flown;
        }
        let met = gaps.map(|gap| gap <= larger(smaller(gaps[0], gaps[1]), 0.0) + self.flush);
        let response =
            |first: usize, second: usize| self.response(other, (points[first], normal), (points[second], normal));
        let (own, shared) = ([response(0, 0), response(1, 1)], response(0, 1));
        let lead = usize::from(met[1] && (!met[0] || speeds[1] > speeds[0]));
        if speeds[lead] <= TINY || own[lead] <= TINY * TINY {
            return;
        }
        // Over the leading point's own response, so that no product leaves the range of f32.
        let (mass, bounce) = (reciprocal(own[lead]), 1.0 + other.surface.restitution);
        let (shared, trailing) = (shared * mass, own[1 - lead] * mass);
        let mut second = 0.0;
        if met[1 - lead] && shared * shared < MOST_LIKENESS * trailing {
            second = larger((speeds[1 - lead] - shared * speeds[lead]) * reciprocal(trailing - shared * shared), 0.0);
        }
        let mut first = speeds[lead] - shared * second;
        if first < 0.0 {
            (first, second) = (0.0, speeds[1 - lead] * reciprocal(trailing));
        }
        let push = (first + second) * (bounce * mass);
        let point = points[lead] + (points[1 - lead] - points[lead]) * (second * reciprocal(first + second));

        let along = (point, normal.perp());
        let slip = self.closing_at(other, point).dot(along.1)
            + other.conveyor
            + self.response(other, along, (point, normal)) * push;
        let (sticking, limit) =
            (slip * reciprocal(larger(self.response(other, along, along), TINY * TINY)), other.surface.friction * push);
        let impulse = along.1 * smaller(larger(sticking, -limit), limit) - normal * push;
        // A body moves as if its impulses came halfway through the substep; the shove makes up the difference.
        self.exchange(other, point, impulse, impulse * ((0.5 - grip.time) * self.step.params.h));
        (grip.point, grip.speed, grip.impulse) = (snap2(point), speeds[lead], snap(push));
        self.keep(grip);
    }
}
