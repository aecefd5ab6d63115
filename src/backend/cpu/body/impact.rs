//! A body's impacts. Twin of `shaders/body/impact.wgsl`.
//!
//! The contact pass leaves each possible hit in the body's new contact list. Hits on one surface, such as two feet on a
//! floor or one edge on two tiles, make a single impact. Bouncy impacts take turns at a body, one in each substep, so
//! that each is exact. Others happen together, each on a share of the body's mass.

use glam::Vec2;

use super::BodyRef;
use super::search::{BodySolver, Other};
use crate::layout::bodies::{BOUNCY, BodyContact, MAX_LIKENESS, SAME_AXIS, SHARING_RATIO, priority_of};
use crate::layout::colliders::NONE;
use crate::layout::lists::{PRIMITIVE, WALL};
use crate::math::{TINY, flush_tiny, flush_tiny2, larger, reciprocal, smaller};

impl BodyContact {
    /// Each point of a hit, and its gap.
    fn points(&self) -> impl Iterator<Item = (Vec2, f32)> + use<> {
        [(self.point, self.gaps.x), (self.second, self.gaps.y)].into_iter().take(self.hits as usize)
    }
}

impl BodySolver<'_> {
    /// Whether two hits are on colliders that move as one, and `hit` lies on or behind the surface that `other` meets.
    fn is_behind(&self, hit: &BodyContact, other: &BodyContact) -> bool {
        let mover = |key: u32| {
            if key >= WALL { NONE } else { self.step.colliders.tables.primitives[(key - PRIMITIVE) as usize].mover }
        };
        let surface = other.point.dot(other.normal) + 0.5 * other.gaps.x - self.slop;
        other.hits > 0
            && mover(hit.key) == mover(other.key)
            && hit.points().all(|(point, gap)| (point + hit.normal * (0.5 * gap)).dot(other.normal) >= surface)
    }

    /// Whether a contact is the hit that stands for its impact: none hides it, and it is the earliest on its surface.
    fn leads(&self, index: usize) -> bool {
        let hit = &self.new[index];
        let outranks = |(place, other): (usize, &BodyContact)| {
            let is_earlier = other.time < hit.time || (other.time == hit.time && place < index);
            place != index && self.is_behind(hit, other) && (is_earlier || !self.is_behind(other, hit))
        };
        hit.hits > 0 && !self.new.iter().enumerate().any(outranks)
    }

    /// Counts the body's impacts, in the contact pass, or with `apply` resolves them.
    pub fn visit_impacts(&mut self, apply: bool) {
        for index in 0..self.new.len() {
            if !self.leads(index) {
                continue;
            }
            let (other, priority) =
                (self.other_of(self.new[index].key), priority_of(self.new[index].time, self.index, index as u32));
            let mut is_due = true;
            for (body, opposite) in [(Some(self.me), other.body), (other.body, Some(self.me))] {
                let Some(body) = body else { continue };
                let outweighs = opposite.is_some_and(|it| body.constants.mass >= SHARING_RATIO * it.constants.mass);
                match (other.surface.restitution > BOUNCY && !outweighs, apply) {
                    (true, true) => is_due &= body.priority() == priority,
                    (true, false) => body.bid(priority),
                    (false, true) => {}
                    (false, false) => body.expect_hit(),
                }
            }
            if apply && is_due {
                self.apply_impact(index, &other);
            }
        }
    }

    /// The outermost two points of an impact that touch when it happens, and that time as a fraction of the substep.
    fn ends_of(&self, leader: &BodyContact, other: &Other, accel: f32) -> ([Vec2; 2], f32) {
        let is_part = |contact: &&BodyContact| {
            contact.hits > 0
                && contact.normal.dot(leader.normal) >= SAME_AXIS
                && (*contact == leader || self.is_behind(contact, leader))
        };
        let time = self.new.iter().filter(is_part).fold(leader.time, |time, contact| smaller(time, contact.time));
        let elapsed = time * self.step.params.h;
        let points = || {
            let points = self.new.iter().filter(is_part).flat_map(BodyContact::points);
            points.map(|(point, gap)| {
                (
                    point,
                    gap - (0.5 * (accel * elapsed) - self.relative_velocity(other, point).dot(leader.normal)) * elapsed,
                )
            })
        };
        let widest = larger(points().fold(f32::MAX, |least, (_, gap)| smaller(least, gap)), 0.0) + self.slop;
        let (mut ends, mut places) = ([leader.point; 2], [f32::MAX, f32::MIN]);
        for (point, _) in points().filter(|&(_, gap)| gap <= widest) {
            let place = point.dot(leader.normal.perp());
            if place < places[0] {
                (ends[0], places[0]) = (point, place);
            }
            if place > places[1] {
                (ends[1], places[1]) = (point, place);
            }
        }
        (ends, time)
    }

    /// Solves an impact at two points as one 2×2 block, and then applies Coulomb friction at the centre of pressure.
    fn apply_impact(&mut self, index: usize, other: &Other) {
        let (normal, h) = (self.new[index].normal, self.step.params.h);
        let accel = self.accel_along(other, normal);
        let (mut points, time) = self.ends_of(&self.new[index], other, accel);
        let mut speeds = points.map(|point| accel * (time * h) - self.relative_velocity(other, point).dot(normal));
        if speeds[1] > speeds[0] {
            points.reverse();
            speeds.reverse();
        }
        // The change of relative speed along one direction at one point, per unit impulse along another at another.
        let response = |(point, way): (Vec2, Vec2), (other_point, other_way): (Vec2, Vec2)| {
            let of = |body: &BodyRef, arm: Vec2, pushed: Vec2| {
                let turning = (point + arm).perp_dot(way) * (other_point + arm).perp_dot(other_way);
                (way.dot(other_way) * body.constants.inv_mass
                    + turning * body.inv_inertia((points[0] + arm).perp_dot(pushed)))
                    * body.hits()
            };
            of(&self.me, Vec2::ZERO, -normal) + other.body.map_or(0.0, |body| of(&body, other.placed.arm, normal))
        };
        let [leading, following] = points.map(|point| (point, normal));
        let own = response(leading, leading);
        if speeds[0] <= TINY || own <= TINY * TINY {
            return;
        }
        // Responses are divided by the leading point's own, so that no product leaves the range of f32.
        let mass = reciprocal(own);
        let (coupling, trailing) = (response(leading, following) * mass, response(following, following) * mass);
        let mut second = 0.0;
        if coupling * coupling < MAX_LIKENESS * trailing {
            second = larger((speeds[1] - coupling * speeds[0]) * reciprocal(trailing - coupling * coupling), 0.0);
        }
        let mut first = speeds[0] - coupling * second;
        if first < 0.0 {
            (first, second) = (0.0, speeds[1] * reciprocal(trailing));
        }
        let push = (first + second) * ((1.0 + other.surface.restitution) * mass);
        let point = points[0] + (points[1] - points[0]) * (second * reciprocal(first + second));

        let along = (point, normal.perp());
        let slip = self.relative_velocity(other, point).dot(along.1)
            + other.conveyor
            + response(along, (point, normal)) * push;
        let (sticking, limit) =
            (slip * reciprocal(larger(response(along, along), TINY * TINY)), other.surface.friction * push);
        let impulse = along.1 * smaller(larger(sticking, -limit), limit) - normal * push;
        // A body moves as if its impulses came at mid-substep. The position correction makes up the difference.
        self.exchange(other, flush_tiny2(point), [impulse, impulse * ((0.5 - time) * h)], 0.0);
        (self.new[index].speed, self.new[index].impulse) = (speeds[0], flush_tiny(push));
    }
}
