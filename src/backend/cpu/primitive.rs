//! Where a feature of an obstacle is, as seen from a particle, and when the two meet.
//! Twin of `shaders/scenery/feature.wgsl`.

use glam::{IVec2, Vec2};

use super::sweep::{Hit, is_tunnelling, sweep_pair, sweep_wall};
use crate::layout::bodies::BodyState;
use crate::layout::colliders::{
    COARSE_SHIFT, ColliderStat, GONE, KinematicPose, NONE, SENSOR_BOX, TWIST_COARSENING, TWO_SIDED_EDGE, VERTEX,
};
use crate::layout::lists::PRIMITIVE;
use crate::layout::params::{Params, Surface};
use crate::layout::particle::Disc;
use crate::layout::solver::{OVERHANG, VERTEX_SLACK};
use crate::layout::stats::FrameStats;
use crate::math::angle::rotate;
use crate::math::{TINY_SQUARE, flush_tiny2, inverse_sqrt, larger, rough_length, smaller};
use crate::planner::frame::{FrameInput, SolverState};
use crate::world::tables::SceneTables;

/// The obstacles during one substep.
#[derive(Clone, Copy)]
pub(crate) struct Colliders<'a> {
    pub tables: &'a SceneTables,
    /// Each obstacle's kind.
    pub kinds: &'a [u32],
    /// One for each machine.
    pub poses: &'a [KinematicPose],
    pub bodies: &'a [BodyState],
}

/// A [`Primitive`](crate::layout::colliders::Primitive) in the world's directions, as a substep begins.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Placed {
    /// From the particle's centre to the feature's middle.
    pub offset: Vec2,
    pub first: Vec2,
    pub second: Vec2,
    pub half_length: f32,
    pub radius: f32,
    pub form: u32,
    pub collider: u32,
    /// A corner's own, and otherwise the obstacle's at the particle's centre.
    pub velocity: Vec2,
    /// The pivot's velocity.
    pub drift: Vec2,
    pub spin: f32,
    /// From a machine's pivot to the particle's centre.
    pub arm: Vec2,
    pub moves: bool,
    pub body: Option<u32>,
}

/// The shortest way from a lattice point to a coarse one, as a length.
#[inline]
pub(crate) fn way_to(params: &Params, from: IVec2, to: IVec2) -> Vec2 {
    let below_coarse = (1 << COARSE_SHIFT) - 1;
    let (mut coarse, mut fine) = (to - (from >> COARSE_SHIFT), from & below_coarse);
    for axis in (0..2).filter(|&axis| params.periodic[axis] != 0) {
        if coarse[axis].abs() > params.size[axis] >> (COARSE_SHIFT + 1) {
            fine[axis] += coarse[axis].signum() * (params.size[axis] & below_coarse);
            coarse[axis] -= coarse[axis].signum() * (params.size[axis] >> COARSE_SHIFT);
        }
    }
    (coarse.as_vec2() * (1 << COARSE_SHIFT) as f32 - fine.as_vec2()) * params.step
}

/// The length of an offset on the coarse lattice.
#[inline]
pub(crate) fn coarse_length(params: &Params, offset: IVec2) -> Vec2 {
    offset.as_vec2() * (params.step * (1 << COARSE_SHIFT) as f32)
}

/// The length of each periodic axis, and zero for another.
#[inline]
pub(crate) fn periods(params: &Params) -> Vec2 {
    (params.size * params.periodic.as_ivec2()).as_vec2() * params.step
}

impl<'a> Colliders<'a> {
    pub fn during(
        frame: &'a FrameInput,
        substep: u32,
        tables: &'a SceneTables,
        kinds: &'a [u32],
        bodies: &'a [BodyState],
    ) -> Self {
        Self { tables, kinds, poses: frame.poses_at(substep, tables), bodies }
    }

    /// The machines, and then the bodies.
    pub fn movers(&self) -> usize {
        self.poses.len() + self.bodies.len()
    }

    #[inline]
    pub fn pose(&self, mover: usize) -> KinematicPose {
        let Some(body) = mover.checked_sub(self.poses.len()) else { return self.poses[mover] };
        let (BodyState { position, turn, velocity, spin, .. }, arm) =
            (self.bodies[body], self.tables.bodies.constants[body].arm);
        KinematicPose { pivot: position >> COARSE_SHIFT, turn, velocity, spin, arm }
    }

    /// The body that a list's feature belongs to, if it belongs to one.
    #[inline]
    pub fn body_of(&self, neighbour: u32) -> Option<u32> {
        let mover = self.tables.primitives[(neighbour - PRIMITIVE) as usize].mover;
        mover.checked_sub(self.poses.len() as u32).filter(|_| mover != NONE)
    }

    /// `neighbour` is a list's name for a feature.
    #[inline]
    pub fn place(&self, params: &Params, position: IVec2, neighbour: u32) -> Placed {
        let primitive = &self.tables.primitives[(neighbour - PRIMITIVE) as usize];
        let mut placed = Placed {
            first: primitive.first,
            second: primitive.second,
            half_length: primitive.half_length,
            radius: primitive.radius,
            form: primitive.form,
            collider: primitive.collider,
            ..Placed::default()
        };
        if primitive.mover == NONE {
            placed.offset = way_to(params, position, primitive.middle);
        } else {
            let (pose, periods) = (self.pose(primitive.mover as usize), periods(params));
            placed.arm = -way_to(params, position, pose.pivot);
            let middle = rotate(pose.turn, coarse_length(params, primitive.middle));
            let around = middle - placed.arm;
            let shift = Vec2::select(around.abs().cmpgt(periods * 0.5), periods.copysign(around), Vec2::ZERO);
            (placed.offset, placed.arm) = (around - shift, placed.arm + shift);
            placed.first = rotate(pose.turn, primitive.first);
            let mut lever = placed.arm;
            if primitive.form == VERTEX {
                (placed.second, lever) = (rotate(pose.turn, primitive.second), middle);
            }
            placed.velocity = flush_tiny2(pose.velocity + lever.perp() * pose.spin);
            (placed.drift, placed.spin, placed.moves) = (pose.velocity, pose.spin, true);
            placed.body = primitive.mover.checked_sub(self.poses.len() as u32);
        }
        placed.seen_after(Vec2::ZERO)
    }

    /// The obstacle that a list's feature belongs to.
    #[inline]
    pub fn collider_of(&self, neighbour: u32) -> u32 {
        self.tables.primitives[(neighbour - PRIMITIVE) as usize].collider
    }

    /// Whether an obstacle is there, and has layers that a particle meets.
    #[inline]
    pub fn concerns(&self, collider: u32, disc: &Disc) -> bool {
        let (kind, surfaces) = (self.kinds[collider as usize], &self.tables.surfaces);
        kind != GONE && surfaces[kind as usize].meets(&surfaces[disc.kind()])
    }

    /// A feature, if it is one that a particle collides with.
    #[inline]
    pub fn blocking(&self, params: &Params, disc: &Disc, neighbour: u32) -> Option<Placed> {
        let primitive = &self.tables.primitives[(neighbour - PRIMITIVE) as usize];
        (primitive.form < SENSOR_BOX && self.concerns(primitive.collider, disc))
            .then(|| self.place(params, disc.position, neighbour))
    }

    /// The coefficients of a contact with an obstacle that is there.
    #[inline]
    pub fn surface(&self, collider: u32, disc: &Disc) -> Surface {
        let surfaces = &self.tables.surfaces;
        let (own, other) = (&surfaces[disc.kind()], &surfaces[self.kinds[collider as usize] as usize]);
        own.against(if other.restitution < 0.0 { own } else { other })
    }

    /// The speed of an obstacle's surface past a particle's rim, as that of a second rim. `lever` is how far the
    /// contact is from the point whose velocity stands for the obstacle's: negative if that is the particle's centre.
    #[inline]
    pub fn rim(&self, placed: &Placed, lever: f32) -> f32 {
        placed.spin * lever - self.tables.colliders[placed.collider as usize].conveyor
    }

    /// Whether a feature is so far that it can do nothing to a particle in this substep. It only saves time.
    #[inline]
    pub fn is_far(&self, params: &Params, disc: &Disc, neighbour: u32) -> bool {
        let placed = self.place(params, disc.position, neighbour);
        let along = (placed.offset.dot(placed.first).abs() - placed.half_length).max(0.0);
        let squared =
            if placed.form == VERTEX { placed.offset.length_squared() } else { along * along + placed.ahead().powi(2) };
        let displacement = (rough_length(disc.velocity) + rough_length(placed.velocity)) * params.h;
        placed.form == SENSOR_BOX
            || squared > (1.01 * (disc.radius + placed.radius + displacement) + params.wall_reach * params.step).powi(2)
    }

    /// Records that an obstacle gave an impulse and a twist to a particle that had come `travel` in the substep.
    pub fn count_impulse(
        &self,
        params: &Params,
        disc: &Disc,
        placed: &Placed,
        given: (Vec2, f32, Vec2),
        stats: &mut FrameStats,
    ) {
        let (collider, (impulse, twist, travel)) = (&self.tables.colliders[placed.collider as usize], given);
        if params.measure != 0 && collider.name != NONE && collider.body == NONE {
            let arm = if placed.moves { placed.arm } else { -way_to(params, disc.position, collider.pivot) };
            let turning = ((arm + travel).perp_dot(impulse) + twist * disc.radius) * (1.0 / TWIST_COARSENING);
            for (stat, value) in [
                (ColliderStat::ImpulseX, impulse.x),
                (ColliderStat::ImpulseY, impulse.y),
                (ColliderStat::Twist, turning),
            ] {
                let parts = smaller(value.abs() * params.impulse_parts + 0.5, (1u64 << 62) as f32) as i64;
                stats.accumulate(stat.word(collider.name), if value < 0.0 { parts } else { -parts });
            }
        }
    }
}

impl Placed {
    /// As seen once the particle has moved, relative to the obstacle. A wire turns its front to the particle.
    #[inline]
    pub fn seen_after(mut self, travel: Vec2) -> Self {
        self.offset -= travel;
        if self.form == TWO_SIDED_EDGE && self.ahead() < 0.0 {
            self.first = -self.first;
        }
        self
    }

    /// How far a face's line is ahead of the centre; negative if the centre is behind the face.
    #[inline]
    pub fn ahead(&self) -> f32 {
        self.offset.dot(self.first.perp())
    }

    /// Whether a particle that has gone `travel` is level with a face.
    #[inline]
    pub fn spans(&self, travel: Vec2, radius: f32) -> bool {
        (self.offset - travel).dot(self.first).abs()
            <= self.half_length + OVERHANG * (radius + 0.01 * rough_length(travel))
    }

    /// Whether a corner, and not one of its faces, is what lies along a normal.
    #[inline]
    pub fn shows(&self, normal: Vec2) -> bool {
        smaller(normal.dot(self.first), normal.dot(self.second)) >= -VERTEX_SLACK
    }

    /// The direction of the nearest point, and how far off it is.
    #[inline]
    pub fn distance(&self) -> (Vec2, f32) {
        let along = smaller(larger(self.offset.dot(self.first), -self.half_length), self.half_length);
        let way = self.offset - self.first * along;
        let squared = larger(way.length_squared(), TINY_SQUARE);
        let inverse = inverse_sqrt(squared);
        (flush_tiny2(way * inverse), squared * inverse - self.radius)
    }

    /// The same from a particle's rim. Nothing is near from behind.
    #[inline]
    pub fn nearest(&self, radius: f32) -> (Vec2, f32) {
        let (normal, distance) = self.distance();
        (normal, if self.form != VERTEX && self.ahead() <= 0.0 { f32::MAX } else { distance - radius })
    }

    /// The normal of a contact whose memory still counts. It outlasts a face's end a little, to be handed on.
    #[inline]
    pub fn joined(&self, radius: f32) -> Option<Vec2> {
        if self.form == VERTEX {
            let (normal, gap) = self.nearest(radius);
            return (gap <= 0.0).then_some(normal);
        }
        let level = self.offset.dot(self.first).abs() <= self.half_length + 0.5 * radius;
        (level && self.ahead() > 0.0 && self.ahead() <= radius + self.radius).then(|| self.first.perp())
    }

    /// The normal and the depth, if a particle overlaps the feature once it has gone `travel`.
    #[inline]
    pub fn overlap(&self, radius: f32, travel: Vec2) -> Option<(Vec2, f32)> {
        let (offset, touch) = (self.offset - travel, radius + self.radius);
        if self.form != VERTEX {
            let ahead = offset.dot(self.first.perp());
            let touching = smaller(ahead, self.ahead()) > 0.0 && ahead < touch && self.spans(travel, radius);
            return touching.then(|| (self.first.perp(), touch - ahead));
        }
        let squared = offset.length_squared();
        if squared >= touch * touch || squared <= TINY_SQUARE {
            return None;
        }
        let inverse = inverse_sqrt(squared);
        self.shows(offset * inverse).then(|| (offset * inverse, larger(touch - squared * inverse, 0.0)))
    }

    /// When a particle hits the feature within `dt`, faster than `least`. Its velocity is relative to the obstacle.
    #[inline]
    pub fn sweep(&self, radius: f32, [velocity, accel]: [Vec2; 2], dt: f32, least: f32, elastic: bool) -> Option<Hit> {
        let touch = radius + self.radius;
        if self.form == VERTEX {
            let closing = (velocity + accel * (0.5 * dt)) * -dt;
            let tunnelling = is_tunnelling(rough_length(closing), radius);
            return sweep_pair(self.offset, closing, touch, least * dt, elastic || tunnelling)
                .filter(|hit| self.shows(hit.normal));
        }
        let (normal, ahead) = (self.first.perp(), self.ahead());
        if ahead <= 0.0 {
            return None;
        }
        let approach = velocity.dot(normal);
        let tunnelling = is_tunnelling(approach * dt, radius);
        let time = sweep_wall(ahead - touch, approach, accel.dot(normal), dt, least, elastic || tunnelling)?;
        let flown = larger(time, 0.0) * dt;
        self.spans((velocity + accel * (0.5 * flown)) * flown, radius).then_some(Hit { time, normal })
    }
}

impl SolverState {
    pub fn colliders<'a>(&'a self, frame: &'a FrameInput, substep: u32, tables: &'a SceneTables) -> Colliders<'a> {
        Colliders::during(frame, substep, tables, &self.collider_kinds, &self.bodies)
    }
}
