//! Finding what a body may touch in a substep: boxes and circles first, and then each pair of convex parts.
//! Twin of `shaders/body/search.wgsl`.

use glam::Vec2;

use super::hull::{Hull, manifold};
use super::{Mass, Pass};
use crate::backend::cpu::Substep;
use crate::backend::cpu::chunk::TaskScratch;
use crate::backend::cpu::movers::{Movers, Nearby};
use crate::backend::cpu::primitive::Placed;
use crate::backend::cpu::sweep::wall_normal;
use crate::layout::bodies::{BODY_FLUSH, BodyContact, ConvexPart, top_speed};
use crate::layout::colliders::{EDGE, GONE, NONE, SENSOR_BOX, VERTEX};
use crate::layout::lists::{PRIMITIVE, WALL};
use crate::layout::params::Surface;
use crate::layout::particle::Disc;
use crate::math::angle::rotate;
use crate::math::{rough_length, set_bits};
use crate::world::state::wall_gap;

/// One body's way through a pass.
pub(super) struct Seeker<'a> {
    pub step: &'a Substep<'a>,
    pub index: u32,
    pub me: Mass<'a>,
    /// It has the body's kind, and no radius.
    pub disc: Disc,
    pub pass: Pass,
    /// Its grips as the substep began, and as it will leave them.
    pub old: &'a [BodyContact],
    pub new: &'a mut [BodyContact],
    pub scratch: &'a mut TaskScratch,
    /// The farthest that any point of it goes in the substep.
    travel: f32,
    pub flush: f32,
}

/// What a body meets. All zero, it is a wall.
#[derive(Clone, Copy, Default)]
pub(super) struct Other<'a> {
    pub key: u32,
    pub surface: Surface,
    /// Its velocity, its spin and the way from its pivot to the body's.
    pub placed: Placed,
    pub conveyor: f32,
    pub body: Option<Mass<'a>>,
    /// The farthest that any point of it goes in the substep.
    pub travel: f32,
}

impl<'a> Seeker<'a> {
    pub fn new(
        step: &'a Substep,
        index: u32,
        pass: Pass,
        old: &'a [BodyContact],
        new: &'a mut [BodyContact],
        scratch: &'a mut TaskScratch,
    ) -> Self {
        let me = step.body(index);
        let disc = Disc { status: step.colliders.kinds[me.constants.collider as usize], ..me.state.as_disc() };
        let (travel, flush) =
            (top_speed(me.constants, me.state) * step.params.h, BODY_FLUSH * me.constants.half_thickness);
        let old = &old[..old.iter().take_while(|body_contact| body_contact.key != 0).count()];
        Self { step, index, me, disc, pass, old, new, scratch, travel, flush }
    }

    pub fn run(mut self, movers: &Movers) {
        let (step, params) = (self.step, self.step.params);
        if self.pass == Pass::Contact {
            self.new
                .iter_mut()
                .take_while(|body_contact| body_contact.key != 0)
                .for_each(|body_contact| *body_contact = BodyContact::default());
        }
        if self.pass == Pass::Strike {
            return self.take_blows(true);
        }
        if self.disc.status != GONE {
            let reach = self.me.constants.arm + self.travel + self.release_gap();
            movers.around(params, &step.colliders, self.disc.position, reach, |found| match found {
                Nearby::Primitive(primitive) => self.collide_primitive(PRIMITIVE + primitive),
                Nearby::Body(body) => self.meet_body(body),
            });
            for side in set_bits(params.walls).map(|side| side as u32) {
                if self.pass != Pass::Watch && wall_gap(params, &self.disc, side) <= reach {
                    self.collide_wall(side);
                }
            }
        }
        if self.pass == Pass::Watch {
            self.detect_events();
        } else {
            self.take_blows(false);
        }
    }

    /// A contact ends once its gap is wider.
    pub fn release_gap(&self) -> f32 {
        self.step.params.release_gap
    }

    pub fn parts_of(&self, body: &Mass) -> &'a [ConvexPart] {
        &self.step.colliders.tables.bodies.parts[body.constants.first_part as usize..][..body.constants.parts as usize]
    }

    pub fn hull_of(&self, part: &ConvexPart, offset: Vec2, turn: Vec2) -> Hull<'a> {
        let vertices =
            &self.step.colliders.tables.bodies.vertices[part.first_vertex as usize..][..part.vertices as usize];
        Hull { vertices, offset, turn, stretch: 1.0, radius: part.radius, back: Vec2::ZERO }
    }

    fn segment(&self, offset: Vec2, direction: Vec2, half_length: f32, radius: f32) -> Hull<'a> {
        let vertices = &self.step.colliders.tables.bodies.vertices[..if half_length > 0.0 { 2 } else { 1 }];
        Hull { vertices, offset, turn: direction, stretch: half_length, radius, back: Vec2::ZERO }
    }

    /// What a key names.
    pub fn other_of(&self, key: u32) -> Other<'a> {
        let (params, colliders) = (self.step.params, &self.step.colliders);
        if key >= WALL {
            return Other { key, surface: self.step.wall_surface(&self.disc), ..Other::default() };
        }
        let surface = colliders.surface(colliders.collider_of(key), &self.disc);
        let Some(body @ Mass { constants, state, .. }) = colliders.body_of(key).map(|body| self.step.body(body)) else {
            let placed = colliders.place(params, self.disc.position, key);
            let conveyor = colliders.tables.colliders[placed.collider as usize].conveyor;
            // Only what the lists are sure to allow for.
            let travel = if placed.moves { params.machine_travel } else { 0.0 };
            return Other { key, surface, placed, conveyor, body: None, travel };
        };
        let arm = -params.separation(self.disc.position, state.position);
        let placed = Placed { arm, drift: state.velocity, spin: state.spin, ..Placed::default() };
        Other { key, surface, placed, conveyor: 0.0, body: Some(body), travel: top_speed(constants, state) * params.h }
    }

    fn collide_wall(&mut self, side: u32) {
        let (normal, gap) = (wall_normal(side), wall_gap(self.step.params, &self.disc, side));
        // It is thick, so that it pushes a body back however far in that is.
        let depth = 2.0 * self.me.constants.arm;
        let hull = self.segment(normal * (gap + depth), normal.perp(), 2.0 * depth, depth);
        let other = self.other_of(WALL + side);
        self.meet_hull(&hull, &other, |centre| gap - centre.dot(normal));
    }

    fn collide_primitive(&mut self, key: u32) {
        let (params, colliders) = (self.step.params, &self.step.colliders);
        let placed = colliders.place(params, self.disc.position, key);
        // The ends of faces stand for every corner but a circle.
        let is_end = placed.form == VERTEX && (placed.first != Vec2::ZERO || placed.second != Vec2::ZERO);
        if is_end
            || (placed.form == SENSOR_BOX) != (self.pass == Pass::Watch)
            || !colliders.concerns(placed.collider, &self.disc)
        {
            return;
        }
        if placed.form == SENSOR_BOX {
            return self.overlap_sensor(key, &placed);
        }
        let direction = if placed.form == VERTEX { Vec2::X } else { placed.first };
        let back = if placed.form == EDGE { placed.first.perp() } else { Vec2::ZERO };
        let hull = Hull { back, ..self.segment(placed.offset, direction, placed.half_length, placed.radius) };
        // A face that holds a body goes on doing so, however deep that is driven.
        let is_held = self.old.iter().any(|old| old.key == key);
        let other = self.other_of(key);
        self.meet_hull(&hull, &other, |centre| {
            let seen = placed.seen_after(centre);
            if placed.form == EDGE && seen.ahead() <= 0.0 && !is_held { f32::MAX } else { seen.distance().1 }
        });
    }

    /// Of two bodies, the smaller owns their contacts: few large ones can touch it.
    fn meet_body(&mut self, index: u32) {
        let (params, colliders, them) = (self.step.params, &self.step.colliders, self.step.body(index));
        if self.pass == Pass::Watch || (them.constants.arm, index) <= (self.me.constants.arm, self.index) {
            return;
        }
        let (offset, travel) = (
            params.separation(self.disc.position, them.state.position),
            top_speed(them.constants, them.state) * params.h,
        );
        let reach = self.me.constants.arm + them.constants.arm + (self.travel + travel + self.release_gap());
        if offset.length_squared() > reach * reach || !colliders.concerns(them.constants.collider, &self.disc) {
            return;
        }
        for part in self.parts_of(&them) {
            let (hull, middle) =
                (self.hull_of(part, offset, them.state.turn), offset + rotate(them.state.turn, part.centre));
            let other = self.other_of(part.key);
            self.meet_hull(&hull, &other, |centre| 0.92 * rough_length(middle - centre) - part.reach);
        }
    }

    /// `distance` gives at most how far the hull is from a point.
    fn meet_hull(&mut self, hull: &Hull, other: &Other, distance: impl Fn(Vec2) -> f32) {
        let (turn, margin) = (self.me.state.turn, self.travel + other.travel + self.release_gap());
        let drift = self.closing_at(other, Vec2::ZERO) * self.step.params.h;
        for (index, part) in (0..).zip(self.parts_of(&self.me)) {
            if distance(rotate(turn, part.centre)) <= part.reach + margin
                && let Some(manifold) = manifold(
                    &self.hull_of(part, Vec2::ZERO, turn),
                    hull,
                    (self.old, other.key),
                    drift,
                    margin,
                    self.flush,
                )
            {
                self.meet(index, &manifold, other);
            }
        }
    }

    /// Keeps a grip for the next substep. If there are too many, those with the highest keys are forgotten.
    pub fn keep(&mut self, body_contact: BodyContact) {
        let at = self
            .new
            .iter()
            .take_while(|kept| kept.key != 0 && (kept.key, kept.part) < (body_contact.key, body_contact.part))
            .count();
        if at < self.new.len() {
            self.new[at..].rotate_right(1);
            self.new[at] = body_contact;
        }
    }

    /// The wall that a key names, or else [`PRIMITIVE`] plus the number of its obstacle.
    pub fn party_of(&self, key: u32) -> u32 {
        match key {
            0 => NONE,
            WALL.. => key,
            _ => PRIMITIVE + self.step.colliders.collider_of(key),
        }
    }
}
