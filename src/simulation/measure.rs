//! Turning a frame's statistics into a measurement in SI units.

use crate::layout::colliders::{Account, TWIST_COARSENING};
use crate::layout::stats::{Counter, Sum, Tally};
use crate::planner::run::Run;
use crate::world::measurement::{Measurement, ObstacleMeasurement, SpeedBin};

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
