//! The scene's rules decide what destroys what. The program flies the ship and the fleet, fires, and makes the debris.

use carom::play::{Input, Key, Sketch};
use carom::{Backend, Options, Particle, Result, Scene, Simulation, Traits};

use crate::burst::burst;

/// In m/s.
const SHIP_SPEED: f64 = 7.0;
const LASER_SPEED: f64 = 14.0;
const SWAY: f64 = 1.3;
const DESCENT: f64 = 0.4;
/// In m.
const LASER_RADIUS: f64 = 0.06;
/// In frames.
const COOLDOWN: u64 = 20;

pub fn scene() -> Result<Scene> {
    Scene::load(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/shooter/shooter.toml"))
}

pub fn options() -> Options {
    Options::default().backend(Backend::Cpu)
}

#[derive(Default)]
pub struct Game {
    /// How the game ended, once it has.
    pub ending: Option<&'static str>,
    /// The ids of the lasers that are in flight.
    pub lasers: Vec<u64>,
    /// The first frame at which the ship may fire.
    ready: u64,
    /// The bodies that the last frame found.
    flying: Vec<usize>,
}

impl Game {
    pub fn frame(&mut self, simulation: &mut Simulation, input: &Input, sketch: &mut Sketch) -> Result<()> {
        if input.was_pressed(Key::Char('r')) {
            *self = Self::default();
            simulation.restart(&scene()?)?;
        }
        let flying: Vec<_> = simulation.bodies()?.iter().map(|body| body.obstacle).collect();
        for destroyed in std::mem::replace(&mut self.flying, flying) {
            if !self.flying.contains(&destroyed) {
                burst(simulation, destroyed, [0.0; 2])?;
            }
        }
        let (ship, kills) = (simulation.obstacle_named("ship")?, simulation.counter("kills")?);
        self.ending = self.ending.or(match (simulation.counter("crashes")?, simulation.counter("landings")?) {
            (1.., _) => Some("Your ship is lost."),
            (_, 1..) => Some("They have landed."),
            _ => (self.flying == [ship]).then_some("You win."),
        });

        let sway = SWAY * (0.7 * simulation.time()).cos();
        for &body in &self.flying {
            let velocity = match self.ending {
                Some(_) => [0.0; 2],
                None if body == ship => [SHIP_SPEED * input.axis(Key::Left, Key::Right), 0.0],
                None => [sway, -DESCENT],
            };
            simulation.drive_obstacle(body, velocity, 0.0)?;
        }
        if self.ending.is_none() && input.is_held(Key::Space) && simulation.frame() >= self.ready {
            self.ready = simulation.frame() + COOLDOWN;
            let [[left, _], [right, nose]] = simulation.obstacle_shape(ship)?.bounds();
            let mut laser = Particle::new([left.midpoint(right), nose], LASER_RADIUS);
            laser.velocity = [0.0, LASER_SPEED];
            let traits = Traits::default().layers([2]).collides_with([0]).colour([200, 255, 200]);
            self.lasers.extend(simulation.add_particles(&[laser], traits)?);
        }

        let lasers: Vec<_> = simulation.particles_with(&self.lasers)?.into_iter().flatten().collect();
        self.lasers = lasers.iter().map(|laser| laser.id).collect();
        for [x, y] in lasers.into_iter().map(|laser| laser.position) {
            sketch.line([x, y + 0.2], [x, y - 0.3], [90, 255, 120]);
        }
        sketch.text(format!("Score {}", 100 * kills));
        sketch.text("The arrows steer, and Space fires");
        self.ending.iter().for_each(|ending| sketch.banner(format!("{ending} R plays again.")));
        Ok(())
    }
}
