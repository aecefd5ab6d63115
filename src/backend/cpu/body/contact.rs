//! The contact law at the points of a manifold. Twin of `shaders/body/contact.wgsl`.

use glam::Vec2;

use super::Mass;
use super::hull::Manifold;
use super::search::{Other, Seeker};
use crate::backend::cpu::contact::{Touch, contact_mass, support};
use crate::backend::cpu::count_wall_impulse;
use crate::backend::cpu::sweep::{is_ploughing, sweep_wall};
use crate::layout::bodies::{Grip, LEEWAY, SAME_AXIS};
use crate::layout::lists::{Memory, WALL};
use crate::layout::params::Surface;
use crate::math::{TINY, larger, reciprocal, smaller, snap, snap2};

impl Seeker<'_> {
    /// The other's velocity less the body's, at a point.
    pub fn closing_at(&self, other: &Other, point: Vec2) -> Vec2 {
        let theirs = other.placed.drift + (point + other.placed.arm).perp() * other.placed.spin;
        theirs - (self.me.state.velocity + point.perp() * self.me.state.spin)
    }

    /// Gravity's part in the approach along a normal.
    pub fn pull_along(&self, other: &Other, normal: Vec2) -> f32 {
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
        let spins = self.me.state.spin.abs() * self.me.build.arm
            + other.body.map_or(0.0, |body| body.state.spin.abs() * body.build.arm);
        let may_meet = manifold.count == 0
            && (spins - self.closing_at(other, Vec2::ZERO).dot(normal)) * h > larger(manifold.separation, 0.0);
        if time < f32::MAX || may_meet {
            let room = larger(manifold.separation + LEEWAY * girth, 1e-4 * girth)
                * if other.body.is_some() { 0.5 } else { 1.0 };
            [self.me, them].iter().for_each(|body| body.hem_in(room));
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
            (grip.hits, grip.time, grip.gaps) =
                (manifold.count as u32, snap(larger(time, 0.0)), snap2(manifold.gaps.into()));
            [grip.point, grip.second] = manifold.points;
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
        if grip.hits > 0
            || grip.springs != Vec2::ZERO
            || least_gap <= if old.is_some() { self.release_gap() } else { 0.0 }
        {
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
    pub fn exchange(&mut self, other: &Other, point: Vec2, impulse: Vec2, shove: Vec2) {
        let (params, tally) = (self.step.params, &mut self.sheet.tally);
        self.me.push(point, impulse, shove);
        match other.body {
            Some(body) => body.push(point + other.placed.arm, -impulse, -shove),
            None if other.key >= WALL => count_wall_impulse(params, tally, other.key - WALL, impulse),
            None => self.step.solids.count_impulse(params, &self.disc, &other.placed, (impulse, 0.0, point), tally),
        }
    }
}
