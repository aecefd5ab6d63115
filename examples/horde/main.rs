//! A horde that seeks the player. Run it with `cargo run --release --example horde`.

mod game;

use std::time::{Duration, Instant};

use carom::{Result, Scene, Simulation};

const FULL: usize = 200_000;
/// A frame of the horde as it starts may take this long. It costs several times as much once it has crowded together.
const BUDGET: Duration = Duration::from_millis(1);

/// The largest horde that this machine keeps up with, to within a factor of two.
fn fitted() -> Result<Scene> {
    let mut scene = game::scene()?;
    let mut simulation = Simulation::new(&scene, game::options())?;
    while scene.count() < FULL {
        let larger = game::scene_of(FULL.min(2 * scene.count()))?;
        simulation.restart(&larger)?;
        let mut best = Duration::MAX;
        for _ in 0..5 {
            let began = Instant::now();
            simulation.step()?;
            simulation.finish()?;
            best = best.min(began.elapsed());
        }
        if best > BUDGET {
            break;
        }
        scene = larger;
    }
    Ok(scene)
}

fn main() -> Result<()> {
    let (scene, mut game) = (fitted()?, game::Game::default());
    carom::play::play(scene, game::options(), move |simulation, input, sketch| game.frame(simulation, input, sketch))
}
