//! Picks a size of scene for the machine.

use std::time::{Duration, Instant};

use carom::{Options, Result, Scene, Simulation};

/// Doubles a scene's count, up to `full`, for as long as one of its first frames takes no more than `budget`.
pub fn fitted(mut scene: Scene, scene_of: fn(usize) -> Result<Scene>, full: usize, budget: Duration) -> Result<Scene> {
    let mut simulation = Simulation::new(&scene, Options::default())?;
    while scene.count() < full {
        let larger = scene_of(full.min(2 * scene.count()))?;
        simulation.restart(&larger)?;
        let mut best = Duration::MAX;
        for _ in 0..5 {
            let began = Instant::now();
            simulation.step()?;
            simulation.finish()?;
            best = best.min(began.elapsed());
        }
        if best > budget {
            break;
        }
        scene = larger;
    }
    Ok(scene)
}
