//! Making a scene ready for a back end.

use crate::Scene;
use crate::cpu::math::{snap, snap2};
use crate::engine::{Frame, Outcome};
use crate::steer::{Steering, Survey};
use crate::world::params::{Params, Surface};
use crate::world::state::State;
use crate::world::tally::{Counter, Tally};
use crate::world::units::Units;

pub(crate) struct Start {
    pub units: Units,
    pub state: State,
    pub surfaces: Vec<Surface>,
    pub steering: Steering,
    /// The orders for frame 0.
    pub frame: Frame,
    /// The scene allows sleep, and nothing in it is sure to end that.
    pub may_sleep: bool,
}

impl Start {
    pub fn of(scene: &Scene, measure: bool) -> Self {
        let world = scene.world();
        let units = Units::of(world);
        let params = Params { measure: measure.into(), ..Params::of(world, &units) };
        let mut state = State::of(world, &units, &params);
        state.discs.iter_mut().for_each(|disc| (disc.velocity, disc.rim) = (snap2(disc.velocity), snap(disc.rim)));
        let survey = Survey::of(world, &units, &params, &state.discs);
        let (gravity, turn) = (world.gravity / units.acceleration(), world.gravity_spin / world.frame_rate);
        let mut steering = Steering::new(survey, params, gravity, turn, world.substeps);

        let mut tally = Tally::default();
        tally.count(Counter::Alive, params.count);
        state.discs.iter().for_each(|disc| tally.count_speed(disc.velocity.length_squared()));
        let frame = steering.frame(0, &Outcome { tally, longest_list: 0, escapes: 0 });
        let may_sleep = world.sleep && world.gravity_spin == 0.0;
        Self { may_sleep, units, state, surfaces: world.materials.iter().map(Surface::of).collect(), steering, frame }
    }
}
