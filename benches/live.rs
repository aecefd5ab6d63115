//! What edits and queries cost on the CPU back end, as ratios within one run: `cargo bench --bench live`.

use std::time::Instant;

use carom::{Backend, Options, Overrides, QueryFilter, Result, Scene, Simulation, Traits};

const COUNT: usize = 200_000;
const ROUNDS: u64 = 5;
const FRAMES: u64 = 8;

fn gas(count: usize) -> Result<Simulation> {
    let scene = Scene::load_with("gas", &Overrides::default().count(count))?;
    let mut simulation = Simulation::new(&scene, Options::default().backend(Backend::Cpu))?;
    (0..5).try_for_each(|_| simulation.step())?;
    Ok(simulation)
}

/// In ms.
fn time(work: impl FnOnce() -> Result<()>) -> Result<f64> {
    let clock = Instant::now();
    work().map(|()| 1e3 * clock.elapsed().as_secs_f64())
}

/// Adds, removes and rewrites a particle, and asks for a point and a ray.
fn five_calls(simulation: &mut Simulation) -> Result<()> {
    let id = 2 * simulation.frame();
    let found = simulation.particles_with(&[id, id + 1])?;
    let [Some(replaced), Some(mut turned)] = found[..] else { unreachable!("each id is removed once") };
    simulation.remove_particles(&[id])?;
    simulation.add_particles(&[replaced], Traits::default())?;
    turned.velocity.reverse();
    simulation.set_particles(&[turned])?;
    simulation.query_point(turned.position, QueryFilter::default())?;
    simulation.cast_ray(turned.position, [-1.0; 2], QueryFilter::default()).map(drop)
}

/// From places spread over the gas, right across it, in a frame that has not been queried before.
fn thousand_rays(simulation: &mut Simulation) -> Result<f64> {
    let stride = simulation.count()? as u64 / 1000;
    let starts = simulation.particles_with(&Vec::from_iter((0..1000).map(|index| index * stride)))?;
    let ray = |(index, [x, y]): (usize, [f64; 2])| {
        let (sin, cos) = (index as f64).sin_cos();
        [[x, y], [x + 50.0 * cos, y + 50.0 * sin]]
    };
    let rays: Vec<_> = starts.iter().flatten().map(|start| start.position).enumerate().map(ray).collect();
    simulation.step()?;
    time(|| simulation.cast_rays(&rays, QueryFilter::default()).map(drop))
}

fn main() -> Result<()> {
    let (mut plain, mut edited, mut large) = (gas(COUNT)?, gas(COUNT)?, gas(10 * COUNT)?);
    let mut best = [f64::MAX; 5];
    for _ in 0..ROUNDS {
        let mut turned = plain.particles()?;
        turned.iter_mut().for_each(|particle| particle.velocity.reverse());
        let times = [
            time(|| plain.set_particles(&turned))?,
            time(|| (0..FRAMES).try_for_each(|_| plain.step()))? / FRAMES as f64,
            time(|| (0..FRAMES).try_for_each(|_| five_calls(&mut edited).and_then(|()| edited.step())))?
                / FRAMES as f64,
            thousand_rays(&mut plain)?,
            thousand_rays(&mut large)?,
        ];
        best = std::array::from_fn(|index| best[index].min(times[index]));
    }
    let [velocities, frame, with_calls, rays, more_rays] = best;
    println!("{}; the best of {ROUNDS} rounds, in ms", plain.adapter());
    for (what, time, base) in [
        ("A frame of 200,000 with five small calls, over a plain one", with_calls, frame),
        ("New velocities for all 200,000, over a frame", velocities, frame),
        ("1,000 rays among 2,000,000, over those among 200,000", more_rays, rays),
    ] {
        println!("{what:60}{time:8.2}{base:8.2}{:8.2}", time / base);
    }
    Ok(())
}
