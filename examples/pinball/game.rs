//! The scene has the table, and the rules that kick and score. The program works the plunger, the flippers and the lights.

use std::collections::HashMap;

use carom::play::{Input, Key, Sketch};
use carom::{EventFilter, EventKind, Options, Particle, Party, QueryFilter, Result, Scene, Shape, Simulation, Traits};

const BALLS: u32 = 3;
const SMALL_BALLS: usize = 10_000;
/// In m. The plunger's top rests at this height.
const PLUNGER_TOP: f64 = 1.0;
const SMALL_RADIUS: f64 = 0.013;
/// The index of `ball` among the scene's materials.
const BALL_MATERIAL: usize = 1;
/// In rad/s.
const FLIP: f64 = 13.0;
/// In frames.
const FLASH: u64 = 6;
const NUDGE: u64 = 6;

pub fn scene() -> Result<Scene> {
    Scene::load(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/pinball/pinball.toml"))
}

pub fn options() -> Options {
    Options::default().events(EventFilter::default().layers([2]))
}

#[derive(Default)]
pub struct Game {
    /// The id of the ball in play.
    pub ball: Option<u64>,
    pub served: u32,
    has_flooded: bool,
    /// The speed that the plunger will spring back with, in m/s.
    spring: f64,
    /// The frame at which each bumper was last hit, and at which the table was last nudged.
    hits: HashMap<usize, u64>,
    nudged: Option<u64>,
}

impl Game {
    pub fn frame(&mut self, simulation: &mut Simulation, input: &Input, sketch: &mut Sketch) -> Result<()> {
        if input.was_pressed(Key::Char('r')) {
            *self = Self::default();
            simulation.restart(&scene()?)?;
        }
        for (name, key, up) in [("left-flipper", Key::Left, FLIP), ("right-flipper", Key::Right, -FLIP)] {
            simulation
                .set_motor(simulation.obstacle_named(name)?, Some(if input.is_held(key) { up } else { -0.6 * up }))?;
        }
        self.work_plunger(simulation, input.is_held(Key::Space))?;
        if input.was_pressed(Key::Char('m')) && !std::mem::replace(&mut self.has_flooded, true) {
            flood(simulation)?;
        }
        // A nudge, at most once a second, frees a ball from the magnet.
        let now = simulation.frame();
        self.nudged = self.nudged.filter(|then| now < then + 60).or(input.was_pressed(Key::Up).then_some(now));
        simulation.set_gravity([0.0, if self.nudged.is_some_and(|then| now < then + NUDGE) { 60.0 } else { -5.0 }])?;

        sketch.text(format!("Score {}", simulation.counter("score")?));
        for event in simulation.take_events() {
            if let (EventKind::Begin, Party::Obstacle(bumper)) = (event.kind, event.b) {
                self.hits.insert(bumper, now);
            }
        }
        self.hits.retain(|_, then| now < *then + FLASH);
        self.hits.keys().for_each(|&bumper| sketch.light(bumper, [255, 250, 220]));

        if simulation.particles_with(self.ball.as_slice())?.pop().flatten().is_none() {
            self.ball = None;
            if self.served < BALLS {
                let mut ball = Particle::new([5.6, PLUNGER_TOP + 0.5], 0.14);
                (ball.material, self.served) = (BALL_MATERIAL, self.served + 1);
                self.ball = simulation.add_particles(&[ball], Traits::default().colour([240, 244, 255]))?.next();
            } else {
                sketch.banner("Game over. R plays again.");
            }
        }
        sketch.text(format!("Ball {} of {BALLS}", self.served));
        let help = ["Hold Space to launch", "Left and Right flip", "Up nudges", "M releases 10,000 balls"];
        help.into_iter().for_each(|line| sketch.text(line));
        Ok(())
    }

    /// The farther it is pulled, the faster it springs back. The scene's stops end both strokes.
    fn work_plunger(&mut self, simulation: &mut Simulation, is_pulled: bool) -> Result<()> {
        let plunger = simulation.obstacle_named("plunger")?;
        let depth = PLUNGER_TOP - simulation.obstacle_shape(plunger)?.bounds()[1][1];
        if is_pulled || depth < 1e-6 {
            self.spring = 24.0 * depth;
        }
        simulation.drive_obstacle(plunger, [0.0, if is_pulled { -0.7 } else { self.spring.max(0.5) }], 0.0)
    }
}

/// Fills the dome with small balls, row by row from its top, in bands of colour.
fn flood(simulation: &mut Simulation) -> Result<()> {
    let mut solids = Vec::new();
    for party in simulation.query_region(&Shape::rect([0.0, 6.0], [6.0, 10.0])?, QueryFilter::default())? {
        if let Party::Obstacle(index) = party {
            solids.push(simulation.obstacle_shape(index)?);
        }
    }
    let (solids, pitch, mut balls) = (Shape::union(solids), 0.03, Vec::new());
    for (row, column) in (0..130).flat_map(|row| (0..200).map(move |column| (row, column))) {
        let place = [(f64::from(column) + 0.5 * f64::from(row % 2)) * pitch, 9.8 - f64::from(row) * pitch];
        if balls.len() < SMALL_BALLS && !solids.overlaps(&Shape::circle(place, SMALL_RADIUS)?) {
            balls.push(Particle::new(place, SMALL_RADIUS));
        }
    }
    let colours = [[240, 122, 184], [245, 208, 59], [70, 200, 140], [80, 170, 250]];
    for (band, colour) in balls.chunks(SMALL_BALLS / colours.len()).zip(colours) {
        simulation.add_particles(band, Traits::default().colour(colour))?;
    }
    Ok(())
}
