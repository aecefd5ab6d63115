//! The particles' contact law at the points of a body's manifold. Points are offsets from the body's pivot, and normals
//! point from the body to the other. Twin of `shaders/body/contact.wgsl`.

use glam::Vec2;

use super::BodyRef;
use super::hull::Manifold;
use super::search::{BodySolver, Other};
use crate::backend::cpu::contact::{Contact, contact_mass, resting_contact};
use crate::backend::cpu::count_wall_impulse;
use crate::backend::cpu::sweep::{is_tunnelling, sweep_wall};
use crate::layout::bodies::{BodyContact, LEEWAY, SAME_AXIS};
use crate::layout::lists::{ContactHistory, WALL};
use crate::layout::params::Surface;
use crate::math::{TINY, flush_tiny, flush_tiny2, larger, reciprocal, smaller};

impl BodySolver<'_> {
    /// The other's velocity less the body's, at a point.
    pub fn relative_velocity(&self, other: &Other, point: Vec2) -> Vec2 {
        let theirs = other.placed.pivot_velocity + (point + other.placed.arm).perp() * other.placed.spin;
        theirs - (self.me.state.velocity + point.perp() * self.me.state.spin)
    }

    /// Gravity's part in the approach along a normal: zero if both sides fall, or neither.
    pub fn accel_along(&self, other: &Other, normal: Vec2) -> f32 {
        let falls = |body: &BodyRef| f32::from(body.constants.inv_mass > 0.0);
        self.step.params.gravity.dot(normal) * (falls(&self.me) - other.body.as_ref().map_or(0.0, falls))
    }

    /// Stores a manifold as a hit if a point makes an impact in this substep, and otherwise applies resting contacts.
    pub fn collide_manifold(&mut self, part: u32, manifold: &Manifold, other: &Other) {
        let (params, normal, them) = (self.step.params, manifold.normal, other.body.unwrap_or(self.me));
        let (h, half_thickness, accel) = (
            params.h,
            smaller(self.me.constants.half_thickness, them.constants.half_thickness),
            self.accel_along(other, normal),
        );
        let load = larger(self.me.state.as_disc().load(), them.state.as_disc().load());
        let rest_speed = larger(larger(params.rest_speed, 2.0 * accel * h), 3.0 * load);
        let mut contact = BodyContact {
            key: other.key,
            part,
            normal,
            depth: flush_tiny(larger(-manifold.separation, 0.0)),
            ..BodyContact::default()
        };
        let (mut time, mut min_gap) = (f32::MAX, f32::MAX);
        for (&point, &gap) in manifold.points.iter().zip(&manifold.gaps).take(manifold.count) {
            let approach = -self.relative_velocity(other, point).dot(normal);
            let rebounds = other.surface.is_elastic() || is_tunnelling(approach * h, half_thickness);
            time = smaller(time, sweep_wall(gap, approach, accel, h, rest_speed, rebounds).unwrap_or(f32::MAX));
            if gap < min_gap {
                (min_gap, contact.point, contact.speed) = (gap, point, flush_tiny(larger(approach, 0.0)));
            }
        }
        let spins = self.me.state.spin.abs() * self.me.constants.arm
            + other.body.map_or(0.0, |body| body.state.spin.abs() * body.constants.arm);
        let may_hit = manifold.count == 0
            && (spins - self.relative_velocity(other, Vec2::ZERO).dot(normal)) * h > larger(manifold.separation, 0.0);
        // Limit each body's travel to keep it from tunnelling. Two bodies get half the room each.
        if time < f32::MAX || may_hit {
            let room = larger(manifold.separation + LEEWAY * half_thickness, 1e-4 * half_thickness)
                * if other.body.is_some() { 0.5 } else { 1.0 };
            [self.me, them].iter().for_each(|body| body.limit_travel(room));
        }
        let old = self.old.iter().find(|old| (old.key, old.part) == (other.key, part));
        // A contact that slides on to the next tile takes its springs along.
        let beside = self
            .old
            .iter()
            .find(|old| old.part == part && old.normal.dot(normal) >= SAME_AXIS && old.springs.max_element() > 0.0);
        let inherited = beside.map(|old| BodyContact {
            springs: Vec2::splat(old.springs.max_element()),
            slips: Vec2::splat(old.slips.x),
            ..*old
        });
        let past = old.filter(|old| old.springs != Vec2::ZERO).copied().or(inherited);
        if time < f32::MAX {
            (contact.hits, contact.time, contact.gaps) =
                (manifold.count as u32, flush_tiny(larger(time, 0.0)), flush_tiny2(manifold.gaps.into()));
            [contact.point, contact.second] = manifold.points;
        } else {
            for index in 0..manifold.count {
                let history = past.filter(|_| manifold.gaps[index] <= 0.0).map(|old| ContactHistory {
                    spring: old.springs[index],
                    slip: old.slips[index],
                    roll: 0.0,
                });
                let history = self.apply_resting(
                    other,
                    (manifold.points[index], normal),
                    [manifold.gaps[index], half_thickness, rest_speed],
                    history,
                );
                (contact.springs[index], contact.slips[index]) = (history.spring, history.slip);
            }
        }
        if contact.hits > 0
            || contact.springs != Vec2::ZERO
            || min_gap <= if old.is_some() { self.release_gap() } else { 0.0 }
        {
            self.keep_contact(contact);
        }
    }

    /// Applies the resting contact at one point, and returns its new history.
    fn apply_resting(
        &mut self,
        other: &Other,
        (point, normal): (Vec2, Vec2),
        [gap, half_thickness, rest_speed]: [f32; 3],
        history: Option<ContactHistory>,
    ) -> ContactHistory {
        let (params, velocity, their_arm) =
            (self.step.params, self.relative_velocity(other, point), point + other.placed.arm);
        let depth = -velocity.dot(normal) * (0.5 * params.h) - gap;
        let max_yield = larger(self.me.max_yield(point), other.body.map_or(0.0, |body| body.max_yield(their_arm)));
        if depth <= 0.0 || max_yield <= TINY * TINY {
            return ContactHistory::default();
        }
        let (lighter, them) = (reciprocal(max_yield), other.body.unwrap_or(self.me));
        let contact = Contact {
            normal,
            depth,
            velocity,
            rims: -other.conveyor,
            rolling: 0.0,
            lever: 0.0,
            mass: contact_mass(lighter, self.me.state.as_disc().crowding().max(them.state.as_disc().crowding())),
            smaller_radius: half_thickness,
            rest_speed,
            surface: Surface { rolling: 0.0, ..other.surface },
        };
        let resting = resting_contact(params, &contact, history.unwrap_or_default(), self.step.rescale);
        self.exchange(other, point, resting.impulse, resting.correction);
        self.me.add_load(point, resting.push, lighter);
        other.body.iter().for_each(|body| body.add_load(their_arm, resting.push, lighter));
        resting.history
    }

    /// Gives the body an impulse and a position correction at a point, and the other their opposites.
    pub fn exchange(&mut self, other: &Other, point: Vec2, impulse: Vec2, correction: Vec2) {
        let (params, stats) = (self.step.params, &mut self.scratch.stats);
        self.me.push(point, impulse, correction);
        match other.body {
            Some(body) => body.push(point + other.placed.arm, -impulse, -correction),
            None if other.key >= WALL => count_wall_impulse(params, stats, other.key - WALL, impulse),
            None => self.step.colliders.count_impulse(params, &self.disc, &other.placed, (impulse, 0.0, point), stats),
        }
    }
}
