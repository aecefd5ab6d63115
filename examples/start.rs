//! Drops 1,000 grains into a box, and says where the first one lands: `cargo run --release --example start`

use carom::{Options, Scene, Simulation};

fn main() -> carom::Result<()> {
    let scene = Scene::from_toml("world.size = [5, 4]\nfill = [{ count = 1000, radius = [0.04, 0.05] }]")?;
    let mut simulation = Simulation::new(&scene, Options::default())?;
    (0..120).try_for_each(|_| simulation.step())?;
    println!("{:?}", simulation.particles()?[0]);
    Ok(())
}
