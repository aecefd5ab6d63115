//! The scene's rule removes and counts the bricks. The program steers the paddle, aims the ball and makes the debris.

use carom::play::{Input, Key, Sketch};
use carom::{Backend, EventFilter, EventKind, Options, Particle, Party, Result, Scene, Simulation, Traits};
use glam::DVec2;

use crate::burst::burst;

const LIVES: u32 = 3;
/// In m/s.
const PADDLE_SPEED: f64 = 13.0;
const BALL_SPEED: f64 = 8.0;
/// In m.
const BALL_RADIUS: f64 = 0.16;
/// From the vertical, in rad: the ball leaves the paddle's tip at the first, and is never flatter than the second.
const WIDEST_AIM: f64 = 1.05;
const FLATTEST: f64 = 1.25;

pub fn scene() -> Result<Scene> {
    Scene::load(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/breakout/breakout.toml"))
}

pub fn options() -> Options {
    Options::default().backend(Backend::Cpu).events(EventFilter::default())
}

#[derive(Default)]
pub struct Game {
    /// The id of the ball in play.
    pub ball: Option<u64>,
    pub misses: u32,
}

impl Game {
    pub fn frame(&mut self, simulation: &mut Simulation, input: &Input, sketch: &mut Sketch) -> Result<()> {
        if input.was_pressed(Key::Char('r')) {
            *self = Self::default();
            simulation.restart(&scene()?)?;
        }
        let (paddle, bricks) = (simulation.obstacle_named("paddle")?, simulation.obstacles_named("brick"));
        simulation.drive_obstacle(paddle, [PADDLE_SPEED * input.axis(Key::Left, Key::Right), 0.0], 0.0)?;
        let [[left, _], [right, top]] = simulation.obstacle_shape(paddle)?.bounds();

        let mut ball = simulation.particles_with(self.ball.as_slice())?.pop().flatten();
        for event in simulation.take_events().into_iter().filter(|event| event.kind == EventKind::Begin) {
            let Some(ball) = ball.as_mut().filter(|ball| event.a == Party::Particle(ball.id)) else { continue };
            let [across, up] = ball.velocity;
            let (aim, way) = match event.b {
                Party::Obstacle(index) if index == paddle && event.normal[1] < 0.0 => {
                    (WIDEST_AIM * (2.0 * event.point[0] - left - right) / (right - left), 1.0)
                }
                _ => (across.atan2(up.abs()), up.signum()),
            };
            let (sine, cosine) = aim.clamp(-FLATTEST, FLATTEST).sin_cos();
            ball.velocity = (BALL_SPEED * DVec2::new(sine, way * cosine)).into();
            simulation.set_particles(&[*ball])?;
            if let Party::Obstacle(index) = event.b
                && bricks.contains(&index)
            {
                burst(simulation, index, [0.0, -2.0])?;
            }
        }
        // A missed ball has left by the open bottom.
        self.misses += u32::from(self.ball.take_if(|_| ball.is_none()).is_some());

        let broken = simulation.counter("bricks")?;
        sketch.text(format!("Score {}    Lives {}", 10 * broken, LIVES - self.misses));
        if broken == bricks.len() as i64 {
            simulation.remove_particles(self.ball.take().as_slice())?;
            sketch.banner("You win. R plays again.");
        } else if self.misses == LIVES {
            sketch.banner("Game over. R plays again.");
        } else if self.ball.is_none() && input.was_pressed(Key::Space) {
            let mut ball = Particle::new([left.midpoint(right), top + 1.1 * BALL_RADIUS], BALL_RADIUS);
            ball.velocity = [0.28 * BALL_SPEED, 0.96 * BALL_SPEED];
            self.ball =
                simulation.add_particles(&[ball], Traits::default().collides_with([0]).colour([255; 3]))?.next();
        } else if self.ball.is_none() {
            sketch.banner("The arrows steer, and Space serves");
        }
        Ok(())
    }
}
