//! The host's part: turning the outcome of two frames ago into the orders for the next frame.

mod lists;
pub(crate) mod sleep;
mod substeps;
mod survey;

use glam::DVec2;

use self::lists::ListPlanner;
pub(crate) use self::lists::{LONG_LIST, ListPlan, SORT_EVERY};
use self::substeps::SubstepChooser;
pub(crate) use self::survey::Survey;
use crate::cpu::math::snap2;
use crate::engine::{Frame, Outcome};
use crate::world::params::Params;

/// A frame is steered by the outcome of this many frames before, so that a GPU always has a frame queued.
pub(crate) const LAG: u64 = 2;
/// How far a wedged pair parts in a frame, over its smaller radius.
const PARTING_PER_FRAME: f64 = 0.2;

#[derive(Clone, Debug)]
pub(crate) struct Steering {
    pub survey: Survey,
    /// The latest frame's.
    pub params: Params,
    /// In the solver's units.
    pub gravity: DVec2,
    /// The turn of gravity in half a frame, as a unit complex number.
    half_turn: DVec2,
    fixed_substeps: Option<u32>,
    chooser: SubstepChooser,
    planner: ListPlanner,
}

impl Steering {
    /// `turn` is the angle that gravity turns through in a frame.
    pub fn new(survey: Survey, params: Params, gravity: DVec2, turn: f64, fixed_substeps: Option<u32>) -> Self {
        let half_turn = DVec2::new(libm::cos(0.5 * turn), libm::sin(0.5 * turn));
        let (chooser, planner) = (SubstepChooser::default(), ListPlanner::default());
        Self { survey, params, gravity, half_turn, fixed_substeps, chooser, planner }
    }

    /// The orders for frame `number`. Frame 0 moves nothing, but is planned like the first so that its lists serve.
    pub fn frame(&mut self, number: u64, outcome: &Outcome) -> Frame {
        let (survey, last) = (&self.survey, self.params);
        // A frame takes the direction that gravity has halfway through it.
        if number > 0 {
            self.gravity = self.half_turn.rotate(self.gravity);
        }
        let acceleration = self.gravity.length() + survey.mean_field;
        let pressing = self.pressing_gravity();
        let substeps = self
            .fixed_substeps
            .unwrap_or_else(|| self.chooser.choose(survey, number, pressing, acceleration, &outcome.tally));
        let h = survey.frame_time / f64::from(substeps);
        let shortening =
            if last.substeps == 0 { 1.0 } else { (f64::from(last.substeps) / f64::from(substeps)).min(1.0) };

        // Springs relax at about the pile's slowest frequency; otherwise a deep pile would wobble for minutes.
        let height = if pressing == DVec2::ZERO {
            0.5 * survey.packed_area.sqrt()
        } else {
            survey.packed_area / survey.width_across(pressing)
        };
        let relax_rate = 0.7 * (acceleration / (survey.max_overlap * height.max(survey.least_radius))).sqrt();

        self.params = Params {
            frame: number as u32,
            substeps,
            h: h as f32,
            per_h: (1.0 / h) as f32,
            gravity: snap2(self.gravity.as_vec2()),
            // Twice the distance covered in the longest span, which is a substep and four of debt.
            wall_reach: ((self.gravity.length() + survey.peak_field) * 25.0 * h * h * f64::from(last.per_step)).min(4e9)
                as f32,
            rest_speed: (2.0 * acceleration * h) as f32,
            relax: (relax_rate * h).min(0.35) as f32,
            rescale: (shortening * shortening) as f32,
            parting: (PARTING_PER_FRAME / f64::from(substeps)) as f32,
            still_speed: sleep::still_speed(survey, acceleration),
            notable_speed: (0.25 * outcome.tally.typical_speed()) as f32,
            ..last
        };
        let plan = self.planner.plan(survey, &self.params, acceleration, outcome);
        // The walls' reach has room for the rounding of a gravity that turns.
        let reach_grew = self.params.h > last.h || self.params.wall_reach > 1.000_001 * last.wall_reach;
        if number > 0 {
            self.gravity = self.half_turn.rotate(self.gravity);
        }
        Frame { params: Params { substeps: if number == 0 { 0 } else { substeps }, ..self.params }, plan, reach_grew }
    }

    /// The part of gravity that presses particles onto a wall. If gravity turns, its worst: down the longer side.
    fn pressing_gravity(&self) -> DVec2 {
        let (size, walls) = (self.survey.size, self.params.walls);
        if self.half_turn != DVec2::X && walls != 0 {
            return self.gravity.length() * if size.x > size.y { DVec2::X } else { DVec2::Y };
        }
        let onto_wall = |axis: usize| {
            let side = 2 * axis + usize::from(self.gravity[axis] > 0.0);
            if walls & (1 << side) != 0 { self.gravity[axis] } else { 0.0 }
        };
        DVec2::new(onto_wall(0), onto_wall(1))
    }
}
