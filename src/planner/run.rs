//! The host's part of a simulation's state.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use glam::DVec2;

use super::Steering;
use super::births::Nursery;
use super::frame::Outcome;
use super::machines::{Drive, Machines};
use super::sleep::Drowsiness;
use super::totals::Books;
use crate::Result;
use crate::layout::bodies::{BodyState, Grip};
use crate::world::World;
use crate::world::look::Look;
use crate::world::tables::Scenery;
use crate::world::tables::kinds::{Kind, Kinds};
use crate::world::things::Traits;
use crate::world::units::Units;

/// The host's part of a simulation's state.
#[derive(Clone, Debug)]
pub(crate) struct Run {
    /// The scene's.
    pub name: String,
    pub look: Look,
    /// With no particles.
    pub world: Arc<World>,
    pub units: Units,
    pub kinds: Kinds,
    pub frame: u64,
    pub steering: Steering,
    /// None if the world may not sleep.
    pub drowsiness: Option<Drowsiness>,
    pub machines: Machines,
    /// The bodies that the library holds, and the motors that it has set, by obstacle.
    pub pulls: BTreeMap<usize, Drive>,
    pub motors: BTreeMap<usize, Option<f64>>,
    /// The contacts of bodies, as the state was last read.
    pub grips: Arc<[Grip]>,
    pub books: Books,
    /// The last [`LAG`](crate::planner::LAG) frames that have come back, oldest first. None before frame 0 has.
    pub reports: VecDeque<Report>,
    /// If any kind has a lifetime: each recent frame in which particles were born, and the first id after them.
    pub birthdays: VecDeque<(u64, u32)>,
}

/// A finished frame, and the totals as it left them.
#[derive(Clone, Debug)]
pub(crate) struct Report {
    pub outcome: Outcome,
    pub books: Books,
    /// Whether its tally has the sums that only measurements need.
    pub measured: bool,
}

impl Run {
    /// A lifetime in whole frames, and at least one.
    pub fn frames_of(&self, traits: &Traits) -> Option<u64> {
        traits.lifetime.map(|lifetime| ((lifetime * self.world.frame_rate).round() as u64).max(1))
    }

    pub fn lifetimes(&self) -> impl Iterator<Item = u64> {
        self.kinds.0.iter().filter_map(|kind| self.frames_of(&kind.traits))
    }
}

/// The tables that the host makes of a world.
#[derive(Clone)]
pub(crate) struct Tables {
    pub scenery: Arc<Scenery>,
    pub nursery: Arc<Nursery>,
}

impl Run {
    /// Makes the tables, and opens an account for whatever the world has gained.
    pub(crate) fn tables(&mut self) -> Result<Tables> {
        let (world, books) = (&*self.world, &mut self.books);
        for obstacle in &world.obstacles[books.solid_kinds.len()..] {
            Arc::make_mut(&mut books.solid_kinds).push(self.kinds.intern(Kind::of(obstacle))?);
            if let Some(body) = &obstacle.body {
                let velocity = if body.hinge.is_some() { DVec2::ZERO } else { body.velocity };
                let rates = (velocity, if body.lock_rotation { 0.0 } else { body.spin });
                Arc::make_mut(&mut books.bodies).push(BodyState::new(world, &self.units, (obstacle.pivot, 0.0), rates));
            }
        }
        books.emitted.resize(world.emitters.len(), 0);
        books.counters.resize(world.counters.len(), 0);
        books.entered.resize(world.names.len(), 0);
        world.wall_material.map(|material| self.kinds.intern(Kind::plain(material))).transpose()?;
        let obstacles_go = world.rules.iter().any(|rule| rule.sides.iter().any(|side| side.remove));
        let nursery = Nursery::of(world, &mut self.kinds, obstacles_go)?.into();
        let scenery = Scenery::of(world, &self.units, &mut self.kinds, self.steering.survey.ordinary_radius)?.into();
        Ok(Tables { scenery, nursery })
    }
}
