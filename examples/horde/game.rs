//! A field draws the horde to the player, and rules count bites and hits. The program touches only the particles that
//! it fires or blows up, so its cost does not grow with the horde.

use std::time::Duration;

use carom::play::{Input, Key, Sketch};
use carom::{Keys, Options, Overrides, Particle, QueryFilter, Result, Scene, Shape, Simulation, Snapshot, Traits};
use glam::DVec2;

/// The scene stretches with its count, so lengths are in radii of the player, and speeds in those a second.
const PLAYER_SPEED: f64 = 3.0;
const HORDE_SPEED: f64 = 1.2;
const BULLET_SPEED: f64 = 15.0;
const BLAST_RADIUS: f64 = 4.0;
const BLAST_SPEED: f64 = 10.0;
/// In m: the same as the horde's, since a size that the world already has is the cheapest to add.
const BULLET_RADIUS: f64 = 0.045;

pub fn scene_of(count: usize) -> Result<Scene> {
    Scene::load_with(
        concat!(env!("CARGO_MANIFEST_DIR"), "/examples/horde/horde.toml"),
        &Overrides::default().count(count),
    )
}

/// The smallest horde.
pub fn scene() -> Result<Scene> {
    scene_of(3125)
}

pub fn options() -> Options {
    Options::default()
}

#[derive(Default)]
pub struct Game {
    pub blown_up: usize,
    start: Option<Snapshot>,
}

impl Game {
    pub fn frame(&mut self, simulation: &mut Simulation, input: &Input, sketch: &mut Sketch) -> Result<()> {
        match &self.start {
            None => self.start = Some(simulation.snapshot()?),
            Some(start) if input.was_pressed(Key::Char('r')) => {
                simulation.rewind(start)?;
                self.blown_up = 0;
            }
            Some(_) => {}
        }
        let player = simulation.obstacle_named("player")?;
        let [low, high] = simulation.obstacle_shape(player)?.bounds().map(DVec2::from);
        let (here, size) = (low.midpoint(high), 0.5 * (high.x - low.x));
        let (walls, way) =
            (QueryFilter::default().without_particles().without_obstacles().with_walls(), heading(input));
        let is_free = way != DVec2::ZERO
            && simulation.cast_circles(&[[here.into(), (here + 0.1 * size * way).into()]], size, walls)?[0].is_none();
        simulation.drive_obstacle(player, (f64::from(is_free) * PLAYER_SPEED * size * way).into(), 0.0)?;
        let seek = Keys::new().set("centre", here.to_array()).set("speed", HORDE_SPEED * size);
        simulation.set_fields([Keys::new().set("seek", seek.set("rate", 1.0).set("softening", size))])?;

        if let Some(target) = input.pointer().map(DVec2::from) {
            if input.is_held(Key::MouseLeft) {
                fire(simulation, here, (target - here).normalize_or(DVec2::Y), size)?;
            }
            if input.was_pressed(Key::MouseRight) {
                self.blown_up += blow_up(simulation, target, size)?;
            }
        }
        let (kills, bites) = (simulation.counter("shot")? + self.blown_up as i64, simulation.counter("bites")?);
        sketch.text(format!("Killed {kills}, bitten by {bites}"));
        sketch.text("The arrows move, the left button fires, the right one bombs, and R starts again");
        Ok(())
    }
}

fn heading(input: &Input) -> DVec2 {
    DVec2::new(input.axis(Key::Left, Key::Right), input.axis(Key::Down, Key::Up)).normalize_or_zero()
}

/// Fires a fan of bullets from inside the player, which they pass through.
fn fire(simulation: &mut Simulation, from: DVec2, aim: DVec2, size: f64) -> Result<()> {
    let bullet = |turn: f64| {
        let mut bullet = Particle::new(from.into(), BULLET_RADIUS);
        bullet.velocity = (BULLET_SPEED * size * DVec2::from_angle(turn).rotate(aim)).into();
        bullet
    };
    let traits = Traits::default().layers([1]).collides_with([0]).colour([255, 240, 160]);
    simulation
        .add_particles(&[-0.1, -0.05, 0.0, 0.05, 0.1].map(bullet), traits.lifetime(Duration::from_secs(2)))
        .map(drop)
}

/// Removes those within half the blast's radius, and throws the rest outwards. Returns how many it removed.
fn blow_up(simulation: &mut Simulation, centre: DVec2, size: f64) -> Result<usize> {
    let radius = BLAST_RADIUS * size;
    let (mut killed, mut impulses) = (Vec::new(), Vec::new());
    for it in simulation.particles_in(&Shape::circle(centre.into(), radius)?, QueryFilter::default().layers([0]))? {
        let (outward, distance) = (DVec2::from(it.position) - centre).normalize_and_length();
        if distance < 0.5 * radius {
            killed.push(it.id);
        } else {
            impulses.push((it.id, (it.mass * BLAST_SPEED * size * outward).into()));
        }
    }
    simulation.push_particles(&impulses)?;
    simulation.remove_particles(&killed)
}
