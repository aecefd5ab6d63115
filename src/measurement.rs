//! A frame's measurements, in SI units.

use crate::scenery::ledger::{Account, TWIST_COARSENING};
use crate::simulation::Run;
use crate::world::tally::{Counter, Sum, Tally};

/// What was measured over one frame and at its end. The values are the same on every back end, to the last bit.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Measurement {
    /// Frame 0 is the scene as loaded.
    pub frame: u64,
    /// Simulated time, in s.
    pub time: f64,
    /// The particles in the world.
    pub count: u64,
    /// The substeps that the frame took; none while the world sleeps.
    pub substeps: u32,
    /// In J, spin included.
    pub kinetic_energy: f64,
    /// Of gravity and of attractors with no region, in J; zero at the world's origin.
    pub potential_energy: f64,
    /// In kg·m/s.
    pub momentum: [f64; 2],
    /// The frame's impacts between particles.
    pub impacts: u64,
    /// Kinetic plus virial pressure over the whole world, in N/m, averaged over the frame.
    pub pressure: f64,
    /// Over the pairs of particles that overlap, as a fraction of the smaller diameter.
    pub mean_overlap: f64,
    /// The deepest such overlap.
    pub max_overlap: f64,
    /// The force on the left, right, bottom and top wall, in N, averaged over the frame.
    pub wall_forces: [[f64; 2]; 4],
    /// How often in the frame a fast particle fell behind for good, from more impacts than there were substeps.
    pub delayed: u64,
    /// How often in the frame a particle was slowed to the speed limit.
    pub capped: u64,
    /// The bins of the speed histogram that are not empty, slowest first. Eight bins span a doubling.
    pub speeds: Vec<SpeedBin>,
    /// The particles that emitters and the library have added so far. `count` is the scene's own, plus these, less
    /// `removed`.
    pub emitted: u64,
    /// The particles that have left so far, by any way.
    pub removed: u64,
    /// The particles that emitters owe, for want of room.
    pub backlog: u64,
    /// How often in the frame a particle with no room left was pressed to its centre by an obstacle, which it may then pass through.
    pub crushed: u64,
    /// One for each name that obstacles, sensors and sinks have, in the order of the scene.
    pub obstacles: Vec<ObstacleMeasurement>,
    /// The total so far of each counter that rules name, in the order of the scene.
    pub counters: Vec<i64>,
}

/// What was measured of all the obstacles that share a name.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ObstacleMeasurement {
    /// As the scene gives it.
    pub name: String,
    /// The force on them, in N, averaged over the frame.
    pub force: [f64; 2],
    /// The torque on each about its own pivot, summed, in N·m, anticlockwise.
    pub torque: f64,
    /// The particles that have entered a sensor or a sink so far.
    pub entered: u64,
    /// The particles that overlap a sensor as the frame ends.
    pub inside: u64,
}

/// One bar of a speed histogram.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SpeedBin {
    /// The least speed in the bin, in m/s.
    pub low: f64,
    /// The speed at which the next bin starts, in m/s.
    pub high: f64,
    /// The particles in the bin.
    pub count: u64,
}

impl Measurement {
    /// `before` is the tally of the frame before, or the same one for frame 0.
    pub(crate) fn new(frame: u64, substeps: u32, [tally, before]: [&Tally; 2], run: &Run) -> Self {
        let Run { world, units, books, steering, .. } = run;
        let survey = &steering.survey;
        let sum = |sum: Sum| tally.sum(sum as usize);
        let (momentum, frame_time) = (units.mass * units.speed(), survey.frame_time);
        let energy = momentum * units.speed();
        let translation = 0.5 * (sum(Sum::Translation) + before.sum(Sum::Translation as usize));
        let area = survey.size.element_product() * units.length * units.length;
        let force = |index: usize| tally.sum(Sum::WallImpulse as usize + index) * momentum / (frame_time * units.time);
        let bins = tally.speed_counts().iter().enumerate().filter(|(_, count)| **count > 0);
        let speed_at = |bin| Tally::speed_at(bin) * units.speed();
        let per_part = momentum / (frame_time * units.time * f64::from(steering.params.impulse_parts));
        let obstacle = |(index, name): (u32, &String)| {
            let posted = |account: Account| tally.posted(account.word(index));
            ObstacleMeasurement {
                name: name.clone(),
                force: [Account::ImpulseX, Account::ImpulseY].map(|account| posted(account) as f64 * per_part),
                torque: posted(Account::Twist) as f64 * per_part * f64::from(TWIST_COARSENING) * units.length,
                entered: books.entered[index as usize],
                inside: posted(Account::Inside) as u64,
            }
        };
        let owed = world
            .emitters
            .iter()
            .zip(&books.emitted)
            .map(|(emitter, &made)| emitter.due(frame, world.frame_rate).saturating_sub(made));
        Self {
            emitted: (books.next_id - books.initial).into(),
            removed: books.removed,
            backlog: owed.fold(0, u64::saturating_add),
            crushed: tally.get(Counter::Crushed),
            obstacles: (0..).zip(&world.names).map(obstacle).collect(),
            counters: books.counters.clone(),
            frame,
            time: frame as f64 * frame_time * units.time,
            count: tally.get(Counter::Alive),
            substeps,
            kinetic_energy: (sum(Sum::Translation) + sum(Sum::Rotation)) * energy,
            potential_energy: sum(Sum::Potential) * energy,
            momentum: [sum(Sum::MomentumX) * momentum, sum(Sum::MomentumY) * momentum],
            impacts: tally.get(Counter::Impacts),
            pressure: (translation + 0.5 * sum(Sum::Virial) / frame_time) * energy / area,
            mean_overlap: sum(Sum::Overlap) / tally.get(Counter::Overlaps).max(1) as f64,
            max_overlap: f32::from_bits(tally.get(Counter::DeepestOverlap) as u32).into(),
            wall_forces: std::array::from_fn(|side| [force(2 * side), force(2 * side + 1)]),
            delayed: tally.get(Counter::Delayed),
            capped: tally.get(Counter::Capped),
            speeds: bins
                .map(|(bin, &count)| SpeedBin { low: speed_at(bin), high: speed_at(bin + 1), count: count as u64 })
                .collect(),
        }
    }
}
