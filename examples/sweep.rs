//! Settles a bed of grains once, then tilts it for a range of frictions: `cargo run --release --example sweep`

use std::ops::ControlFlow;

use carom::{Options, Overrides, Scene, Simulation};

const BED: &str = r#"
    world = { size = [2, 1.2], edges = { left = "periodic", right = "periodic" } }
    materials.default = { friction = 0.5, rolling_friction = 0.3 }
    fill = [{ count = 150, radius = [0.04, 0.05] }]
"#;
/// In m/s.
const STILL: f64 = 1e-3;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut bed = Simulation::new(&Scene::from_toml(BED)?, Options::default())?;
    bed.run(1200, |bed| {
        let is_settled = bed.particles()?.iter().all(|grain| grain.velocity[0].hypot(grain.velocity[1]) < STILL);
        Ok(if is_settled { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    })?;
    let folder = tempfile::tempdir()?;
    let settled = folder.path().join("settled.carom");
    bed.snapshot()?.save(&settled)?;

    println!("friction,mean_speed");
    for friction in [0.05, 0.1, 0.2, 0.4, 0.8] {
        let changes =
            Overrides::default().set("world.gravity=[2.5, -9.5]").set(format!("materials.default.friction={friction}"));
        let mut slope = Simulation::new(&Scene::load_with(&settled, &changes)?, Options::default())?;
        (0..60).try_for_each(|_| slope.step())?;
        let grains = slope.particles()?;
        println!("{friction},{:.3}", grains.iter().map(|grain| grain.velocity[0]).sum::<f64>() / grains.len() as f64);
    }
    Ok(())
}
