//! What edits and queries cost: `cargo bench --bench live`. On the CPU that is ratios of times within one run, and on a
//! GPU counts of waits and bytes.

use std::time::Instant;

use carom::{Backend, Options, Overrides, Party, Pending, QueryFilter, RayHit, Result, Scene, Simulation, Traits};

const COUNT: usize = 200_000;
const ROUNDS: u64 = 5;
const FRAMES: u64 = 8;

type Asked = (Pending<Vec<Party>>, Pending<Vec<Option<RayHit>>>);

fn gas(count: usize, backend: Backend) -> Result<Simulation> {
    let scene = Scene::load_with("gas", &Overrides::default().count(count))?;
    let mut simulation = Simulation::new(&scene, Options::default().backend(backend))?;
    (0..5).try_for_each(|_| simulation.step())?;
    Ok(simulation)
}

/// In ms.
fn time(work: impl FnOnce() -> Result<()>) -> Result<f64> {
    let clock = Instant::now();
    work().map(|()| 1e3 * clock.elapsed().as_secs_f64())
}

/// Adds, removes and rewrites a particle, asks for a point and a ray, and steps. The answers are taken a frame later.
fn five_calls(simulation: &mut Simulation, earlier: &mut Option<Asked>) -> Result<()> {
    let (id, all) = (2 * simulation.frame(), QueryFilter::default());
    let found = simulation.particles_with(&[id, id + 1])?;
    let [Some(replaced), Some(mut turned)] = found[..] else { unreachable!("each id is removed once") };
    simulation.remove_particles(&[id])?;
    simulation.add_particles(&[replaced], Traits::default())?;
    turned.velocity.reverse();
    simulation.set_particles(&[turned])?;
    let point = simulation.later().query_point(turned.position, all)?;
    let ray = simulation.later().cast_rays(&[[turned.position, [-1.0; 2]]], all)?;
    if let Some((point, ray)) = earlier.replace((point, ray)) {
        simulation.answer(point)?;
        simulation.answer(ray)?;
    }
    simulation.step()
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

fn on_cpu() -> Result<()> {
    let on_cpu = |count| gas(count, Backend::Cpu);
    let (mut plain, mut edited, mut steered, mut large) =
        (on_cpu(COUNT)?, on_cpu(COUNT)?, on_cpu(COUNT)?, on_cpu(10 * COUNT)?);
    let (mut best, mut asked) = ([f64::MAX; 6], None);
    for round in 0..ROUNDS {
        steered.step()?;
        let turned = steered.map_particles(|it| [it.velocity[1], it.velocity[0]])?;
        let colours: Vec<_> = (0..COUNT as u64).map(|id| (id, [id, id >> 8, round].map(|level| level as u8))).collect();
        let times = [
            time(|| (0..FRAMES).try_for_each(|_| plain.step()))? / FRAMES as f64,
            time(|| (0..FRAMES).try_for_each(|_| five_calls(&mut edited, &mut asked)))? / FRAMES as f64,
            time(|| steered.set_velocities(&turned))?,
            time(|| steered.recolour(&colours))?,
            thousand_rays(&mut plain)?,
            thousand_rays(&mut large)?,
        ];
        best = std::array::from_fn(|index| best[index].min(times[index]));
    }
    let [frame, with_calls, velocities, colours, rays, more_rays] = best;
    println!("{}; the best of {ROUNDS} rounds, in ms", plain.adapter());
    for (what, time, base) in [
        ("A frame of 200,000 with five small calls, over a plain one", with_calls, frame),
        ("New velocities for all 200,000, over a frame", velocities, frame),
        ("A new colour for each of 200,000, over a frame", colours, frame),
        ("1,000 rays among 2,000,000, over those among 200,000", more_rays, rays),
    ] {
        println!("{what:60}{time:8.2}{base:8.2}{:8.2}", time / base);
    }
    Ok(())
}

fn on_gpu() -> Result<()> {
    let (mut simulation, mut asked, mut most) = (gas(5 * COUNT, Backend::Gpu)?, None, [0; 2]);
    // The first calls make room for new particles.
    (0..3).try_for_each(|_| five_calls(&mut simulation, &mut asked))?;
    for _ in 0..FRAMES {
        let before = simulation.costs();
        five_calls(&mut simulation, &mut asked)?;
        let after = simulation.costs();
        most = [most[0].max(after.waits - before.waits), most[1].max(after.bytes - before.bytes)];
    }
    let [waits, bytes] = most;
    println!("{}; the most in any of {FRAMES} frames", simulation.adapter());
    println!("A frame of 1,000,000 with five small calls: {waits} waits, and {bytes} bytes to or from the device");
    Ok(())
}

fn main() -> Result<()> {
    on_cpu().and_then(|()| on_gpu())
}
