//! Notices when one thing, such as a speck, a bullet or a machine, makes a whole world take many more substeps.

use crate::world::World;
use crate::world::units::Units;

/// One thing is a bottleneck if it needs this many times the substeps of all the rest, and at least [`MIN_EXTRA`] more.
const FACTOR: f64 = 2.0;
const MIN_EXTRA: f64 = 8.0;

/// Quantities are in the solver's units, and things are given by their obstacle's index.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Cause {
    /// With the least radius.
    PinchedSpeck(f64),
    /// With the heaviest mass over the lightest.
    UnequalMasses(f64),
    /// With its speed.
    Bullet(f64),
    Machine(usize),
    Body(usize),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Bottleneck {
    pub cause: Cause,
    pub substeps: u32,
    /// What the world would need without it.
    pub otherwise: u32,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Bottlenecks {
    pub latest: Option<Bottleneck>,
    /// The one that added the most substeps to any frame.
    pub worst: Option<Bottleneck>,
}

impl Bottlenecks {
    /// `needs` has the substeps that each suspect needs, and `bulk` those that the world needs anyway.
    pub(super) fn observe(&mut self, substeps: u32, bulk: f64, needs: impl Iterator<Item = (Cause, f64)>) {
        let is_costly = |need: f64| need >= (FACTOR * bulk).max(bulk + MIN_EXTRA);
        let costliest = needs.filter(|&(_, need)| is_costly(need)).max_by(|a, b| a.1.total_cmp(&b.1));
        // The count of substeps falls slowly, so a cause still explains it for a while after it has gone.
        let cause = costliest.map(|(cause, _)| cause).or(self.latest.map(|latest| latest.cause));
        let otherwise = bulk.ceil().max(1.0) as u32;
        self.latest =
            cause.filter(|_| is_costly(substeps.into())).map(|cause| Bottleneck { cause, substeps, otherwise });
        let extra = |it: &Bottleneck| it.substeps - it.otherwise;
        self.worst = self.latest.into_iter().chain(self.worst).max_by_key(extra);
    }
}

impl Bottleneck {
    /// For people to read.
    pub fn describe(&self, world: &World, units: &Units) -> String {
        let name = |index: usize| match world.obstacles.get(index).and_then(|obstacle| obstacle.name) {
            Some(name) => format!("`{}`", world.names[name]),
            None => format!("number {index}"),
        };
        let cause = match self.cause {
            Cause::PinchedSpeck(radius) => {
                format!("a speck of radius {:.2e} m that bears a load", radius * units.length)
            }
            Cause::UnequalMasses(ratio) => format!("one thing that is {ratio:.0} times as heavy as another"),
            Cause::Bullet(speed) => format!("a particle at about {:.0} m/s", (speed * units.speed()).ceil()),
            Cause::Machine(index) => format!("the speed of the machine {}", name(index)),
            Cause::Body(index) => format!("the speed of the body {}", name(index)),
        };
        format!("{} substeps a frame, for {cause}; the rest would need {}", self.substeps, self.otherwise)
    }
}
