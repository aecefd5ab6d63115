//! The pointer carves the earth, and the sand runs down the tunnels to a well. No grain ever passes through the program.

use carom::play::{Input, Key, Sketch};
use carom::{Options, Overrides, Result, Scene, Shape, Simulation, Snapshot};
use glam::DVec2;

/// The scene stretches with its count, so the spade's radius is a share of the earth's width.
const SPADE: f64 = 0.025;

pub fn scene_of(count: usize) -> Result<Scene> {
    Scene::load_with(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/dig/dig.toml"), &Overrides::default().count(count))
}

/// The least sand.
pub fn scene() -> Result<Scene> {
    scene_of(3907)
}

pub fn options() -> Options {
    Options::default()
}

#[derive(Default)]
pub struct Game {
    /// The first frame, and the spade's radius in m.
    start: Option<(Snapshot, f64)>,
    /// Where the last cut of this stroke ended.
    last_cut: Option<DVec2>,
}

impl Game {
    pub fn frame(&mut self, simulation: &mut Simulation, input: &Input, sketch: &mut Sketch) -> Result<()> {
        let earth = simulation.obstacle_named("earth")?;
        let (start, radius) = match &self.start {
            Some(start) => start,
            None => {
                let [[left, _], [right, _]] = simulation.obstacle_shape(earth)?.bounds();
                self.start.insert((simulation.snapshot()?, SPADE * (right - left)))
            }
        };
        if input.was_pressed(Key::Char('r')) {
            simulation.rewind(start)?;
        }
        self.last_cut.take_if(|_| input.was_pressed(Key::MouseLeft));
        match input.pointer().map(DVec2::from).filter(|_| input.is_held(Key::MouseLeft)) {
            None => {}
            // Short cuts would add many edges and remove little.
            Some(to) if self.last_cut.is_some_and(|from| from.distance(to) < 0.3 * radius) => {}
            Some(to) => {
                let from = self.last_cut.replace(to).unwrap_or(to);
                if simulation.obstacle_pose(earth)?.is_some() {
                    simulation.carve(earth, &Shape::capsule(from.into(), to.into(), *radius)?)?;
                }
            }
        }
        sketch.text(format!("{} grains in the well, {} to go", simulation.counter("well")?, simulation.count()?));
        sketch.text("The left button digs, and R starts again");
        Ok(())
    }
}
