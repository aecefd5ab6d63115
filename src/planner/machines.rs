//! The poses of machines. The host works them out in f64 for every substep, so both back ends read the same table.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DVec3, Vec3Swizzles};

use crate::geometry::turn;
use crate::layout::colliders::KinematicPose;
use crate::math::{flush_tiny, flush_tiny2};
use crate::world::World;
use crate::world::motion::sweep;
use crate::world::tables::SceneTables;
use crate::world::units::Units;

/// How the library's caller drives an obstacle. Vectors are as in [`Motion`](crate::world::motion::Motion).
#[derive(Clone, Copy, Debug)]
pub(crate) enum Drive {
    Velocity(DVec3),
    /// A displacement to reach, and the farthest that any point of the obstacle may move in a frame, in m.
    Target(DVec3, f64),
}

/// The machines that the library's caller drives, by obstacle, each with its displacement at the end of the latest
/// frame. Other machines follow the motion that the scene gives them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Machines(pub BTreeMap<usize, (DVec3, Drive)>);

/// The paths of the machines during frame `frame + 1`.
pub(crate) struct MachinePaths<'a> {
    pub world: &'a World,
    pub tables: &'a SceneTables,
    pub machines: &'a Machines,
    pub frame: u64,
}

impl Machines {
    /// An obstacle's displacement at the end of `frame`, which must be the latest frame.
    pub fn displacement(&self, world: &World, obstacle: usize, frame: u64) -> DVec3 {
        let scripted = || {
            world.obstacles[obstacle]
                .motion
                .as_ref()
                .map_or(DVec3::ZERO, |motion| motion.at(frame as f64 / world.frame_rate))
        };
        self.0.get(&obstacle).map_or_else(scripted, |driven| driven.0)
    }
}

impl MachinePaths<'_> {
    /// A machine's displacement after a fraction of the frame.
    fn at(&self, mover: usize, fraction: f64) -> DVec3 {
        let obstacle = self.tables.movers[mover];
        let Some(motion) = &self.world.obstacles[obstacle].motion else { return DVec3::ZERO };
        let Some(&(start, drive)) = self.machines.0.get(&obstacle) else {
            return motion.at((self.frame as f64 + fraction) / self.world.frame_rate);
        };
        match drive {
            Drive::Velocity(velocity) => motion.stop(start + velocity * (fraction / self.world.frame_rate)),
            Drive::Target(target, max_travel) => {
                let target = motion.stop(target);
                let fraction = fraction * (max_travel / sweep(target - start, self.tables.arms[mover])).min(1.0);
                if fraction == 1.0 { target } else { start + (target - start) * fraction }
            }
        }
    }

    /// The fastest in this frame of the machines whose obstacle's index is `wanted`: that index, and an upper bound on
    /// the speed of any of its points, in m/s. Both are zero if none moves.
    pub fn fastest(&self, wanted: impl Fn(usize) -> bool) -> (usize, f64) {
        let speed = |(mover, &obstacle): (usize, &usize)| {
            let (start, arm) = (self.at(mover, 0.0), self.tables.arms[mover]);
            let rates = match self.machines.0.get(&obstacle) {
                Some((_, Drive::Velocity(velocity))) => *velocity,
                Some(_) => (self.at(mover, 1.0) - start) * self.world.frame_rate,
                None => self.world.obstacles[obstacle].motion.as_ref().map_or(DVec3::ZERO, |motion| motion.max_rates()),
            };
            // The samples are uneven, so that no oscillation can be back at its start at all of them.
            let idle = [0.137, 0.41, 0.73, 1.0].into_iter().all(|fraction| self.at(mover, fraction) == start);
            let keys = self.world.obstacles[obstacle].motion.as_ref().and_then(|motion| motion.keyframes.as_ref());
            let times = [self.frame, self.frame + 1].map(|frame| frame as f64 / self.world.frame_rate);
            if idle && !keys.is_some_and(|keys| keys.has_key_between(times)) { 0.0 } else { sweep(rates, arm) }
        };
        let machines = self.tables.movers.iter().enumerate().filter(|&(_, &obstacle)| wanted(obstacle));
        machines.map(|it| (*it.1, speed(it))).fold((0, 0.0), |best, next| if next.1 > best.1 { next } else { best })
    }

    /// The table for `FrameInput::poses`, and the farthest that any point moves in a substep, in the solver's units.
    pub fn poses(&self, units: &Units, substeps: u32) -> (Arc<[KinematicPose]>, f32) {
        let (movers, steps) = (self.tables.movers.len(), substeps as usize);
        let (mut poses, mut farthest) = (vec![KinematicPose::default(); movers * (steps + 1)], 0.0);
        let inv_h = self.world.frame_rate * f64::from(substeps);
        for (mover, &obstacle) in self.tables.movers.iter().enumerate() {
            let (pivot, mut here, mut delta) = (self.world.obstacles[obstacle].pivot, self.at(mover, 0.0), DVec3::ZERO);
            for row in 0..=steps {
                let next = if row < steps { self.at(mover, (row + 1) as f64 / steps as f64) } else { here };
                delta = if row < steps { next - here } else { delta };
                farthest = sweep(delta, self.tables.arms[mover]).max(farthest);
                poses[row * movers + mover] = KinematicPose {
                    pivot: units.coarse_point(self.world.wrap(pivot + here.xy()) - self.world.origin),
                    turn: flush_tiny2(turn(here.z).as_vec2()),
                    velocity: flush_tiny2((delta.xy() * (inv_h / units.speed())).as_vec2()),
                    spin: flush_tiny((delta.z * inv_h * units.time) as f32),
                    arm: (self.tables.arms[mover] / units.length) as f32,
                };
                here = next;
            }
        }
        (poses.into(), (farthest / units.length) as f32)
    }

    /// The driven machines at the end of the frame.
    pub fn end(&self) -> Machines {
        let mut machines = self.machines.clone();
        for (mover, obstacle) in self.tables.movers.iter().enumerate() {
            machines.0.entry(*obstacle).and_modify(|driven| driven.0 = self.at(mover, 1.0));
        }
        machines
    }
}
