//! The laws of a gas of hard discs.

use std::f64::consts::PI;

use glam::DVec2;

use super::{Experiment, Finding, Laboratory, Results, comparison, curve, mean, run_for};
use crate::lab::plot::Plot;
use crate::{Measurement, Particle, Result, Scene, Simulation};

const RADIUS: f64 = 0.05;

/// Area fraction and Z = PA/NkT, from the fit of Kolafa and Rottner, Mol. Phys. 104, 3435 (2006).
const HARD_DISC_Z: [(f64, f64); 8] = [
    (0.05, 1.10839),
    (0.10, 1.23614),
    (0.20, 1.57037),
    (0.30, 2.06326),
    (0.40, 2.82933),
    (0.50, 4.10636),
    (0.60, 6.45535),
    (0.65, 8.40805),
];

/// The side of a square in which `count` discs cover an area fraction.
fn side(count: usize, fraction: f64) -> f64 {
    RADIUS * (count as f64 * PI / fraction).sqrt()
}

/// A periodic gas of discs of 1 kg.
fn periodic_gas(count: usize, fraction: f64, restitution: f64) -> String {
    let side = side(count, fraction);
    format!(
        "world = {{ size = [{side}, {side}], gravity = [0, 0], edges = 'periodic' }}
         materials.default.restitution = {restitution}
         fill = [{{ count = {count}, radius = {RADIUS}, mass = 1, velocity_spread = 0.5 }}]"
    )
}

/// kT of discs of 1 kg that do not spin: the kinetic energy per disc, less that of the centre of mass.
fn temperature(frame: &Measurement) -> f64 {
    let count = frame.count as f64;
    (frame.kinetic_energy - 0.5 * DVec2::from(frame.momentum).length_squared() / count) / (count - 1.0)
}

/// Enskog's impacts per particle and second, for discs of 1 kg. It follows exactly from Z.
fn collision_rate(z: f64, kt: f64) -> f64 {
    4.0 * (z - 1.0) * (kt / PI).sqrt() / (2.0 * RADIUS)
}

pub(super) const EQUATION_OF_STATE: Experiment = Experiment {
    name: "pressure",
    method: "4,096 elastic discs in a periodic box, averaged over 15 s after 5 s to settle. Z = PA/NkT is compared with \
             the fit of Kolafa and Rottner, Mol. Phys. 104, 3435 (2006), and the impacts of a disc each second with \
             Enskog's 4 (Z − 1) √(kT/πm) / d.",
    run: equation_of_state,
};

fn equation_of_state(laboratory: &Laboratory) -> Result<Results> {
    const COUNT: usize = 4096;
    let (mut pressures, mut rates) = (Vec::new(), Vec::new());
    for (fraction, z) in HARD_DISC_Z {
        let mut simulation = laboratory.start(&periodic_gas(COUNT, fraction, 1.0))?;
        run_for(&mut simulation, 300)?;
        let frames = run_for(&mut simulation, 900)?;
        let (kt, count) = (mean(frames.iter().map(temperature)), COUNT as f64);
        let measured = mean(frames.iter().map(|frame| frame.pressure)) * side(COUNT, fraction).powi(2) / (count * kt);
        pressures.push(Finding::relative(format!("Z at area fraction {fraction}"), measured, z, 0.005));
        let rate = mean(frames.iter().map(|frame| frame.impacts as f64)) * 60.0 * 2.0 / count;
        rates.push(Finding::relative(format!("Collision rate at {fraction}, 1/s"), rate, collision_rate(z, kt), 0.02));
    }
    let plot = |title, y_label, findings: &[Finding]| {
        let points =
            |value: fn(&Finding) -> f64| HARD_DISC_Z.iter().map(|row| row.0).zip(findings.iter().map(value)).collect();
        comparison(title, ["area fraction", y_label], points(|found| found.expected), points(|found| found.measured))
    };
    let plots = vec![plot("Equation of state", "Z", &pressures), plot("Collision rate", "impacts a second", &rates)];
    Ok(Results { findings: [pressures, rates].concat(), plots })
}

pub(super) const MAXWELL: Experiment = Experiment {
    name: "maxwell",
    method: "4,096 elastic discs start at one speed. After 3 s, the speed histogram of the next 5 s is compared with \
             Maxwell's law, under which a share exp(−mv²/2kT) is faster than v. Energy must be kept meanwhile.",
    run: maxwell,
};

fn maxwell(laboratory: &Laboratory) -> Result<Results> {
    let mut world = Scene::from_toml(&periodic_gas(4096, 0.3, 1.0))?.world().clone();
    for particle in &mut world.particles {
        particle.velocity = (0.7 * DVec2::from(particle.velocity).normalize()).into();
    }
    let mut simulation = (laboratory.start)(&Scene::from_world("maxwell", world)?)?;
    let first = run_for(&mut simulation, 180)?[0].kinetic_energy;
    let frames = run_for(&mut simulation, 300)?;
    let (kt, last) = (mean(frames.iter().map(temperature)), &frames[frames.len() - 1]);

    let share_under = |speed: f64| {
        let slower = frames.iter().flat_map(|frame| &frame.speeds).filter(|bin| bin.high <= speed);
        slower.map(|bin| bin.count as f64).sum::<f64>() / (frames.len() as f64 * last.count as f64)
    };
    let error = |speed: f64| (share_under(speed) - (1.0 - (-0.5 * speed * speed / kt).exp())).abs();
    let worst = last.speeds.iter().map(|bin| error(bin.high)).fold(0.0, f64::max);
    let density = |low: f64, high: f64| (0.5 * (low + high), (share_under(high) - share_under(low)) / (high - low));
    let simulated = last.speeds.iter().map(|bin| density(bin.low, bin.high)).collect();
    let theory = curve(2.2, |speed| speed / kt * (-0.5 * speed * speed / kt).exp());
    Ok(Results {
        findings: vec![
            Finding::new("Maxwell's speeds: worst error of the cumulative share", worst, 0.0, 0.005),
            Finding::new("Energy of an elastic gas, last over first", last.kinetic_energy / first, 1.0, 1e-5),
        ],
        plots: vec![comparison("Maxwell's speeds", ["speed, m/s", "probability density, s/m"], theory, simulated)],
    })
}

/// The particles at the end of each of some stretches of frames.
fn samples(simulation: &mut Simulation, stretches: usize, frames: usize) -> Result<Vec<Vec<Particle>>> {
    (0..stretches).map(|_| run_for(simulation, frames).and_then(|_| simulation.particles())).collect()
}

fn mean_energy<'a>(particles: impl IntoIterator<Item = &'a Particle>) -> f64 {
    mean(particles.into_iter().map(|particle| 0.5 * particle.mass * DVec2::from(particle.velocity).length_squared()))
}

pub(super) const EQUIPARTITION: Experiment = Experiment {
    name: "equipartition",
    method: "2,000 hot light discs are mixed with 2,000 still ones of ten times the mass. From 5 s to 15 s, both kinds \
             should have the same mean energy.",
    run: equipartition,
};

fn equipartition(laboratory: &Laboratory) -> Result<Results> {
    let mut simulation = laboratory.start(
        "world = { size = [10, 10], gravity = [0, 0] }
         materials.default.restitution = 1
         fill = [{ count = 2000, radius = 0.05, mass = 10 }, { count = 2000, radius = 0.05, mass = 1, velocity_spread = 1 }]",
    )?;
    let ratio = |(index, all): (usize, &Vec<Particle>)| {
        (0.1 * (index + 1) as f64, mean_energy(&all[..2000]) / mean_energy(&all[2000..]))
    };
    let ratios: Vec<_> = samples(&mut simulation, 150, 6)?.iter().enumerate().map(ratio).collect();
    let settled = mean(ratios[50..].iter().map(|point| point.1));
    Ok(Results {
        findings: vec![Finding::new("Equipartition: heavy discs' energy over light discs'", settled, 1.0, 0.02)],
        plots: vec![comparison("Equipartition", ["time, s", "heavy over light"], curve(15.0, |_| 1.0), ratios)],
    })
}

pub(super) const BAROMETRIC: Experiment = Experiment {
    name: "barometric",
    method: "2,000 elastic discs stand in gravity for 60 s. Above 5 m, where the gas is thin, its density should fall \
             off with the scale height kT/mg. Energy must be kept meanwhile.",
    run: barometric,
};

fn barometric(laboratory: &Laboratory) -> Result<Results> {
    const THIN_ABOVE: f64 = 5.0;
    let mut simulation = laboratory.start(
        "world = { size = [4000, 150], edges = { left = 'periodic', right = 'periodic' } }
         materials.default.restitution = 1
         fill = [{ region = { rect = [0, 0, 4000, 4] }, count = 2000, radius = 0.25, mass = 1, velocity_spread = 8.5 }]",
    )?;
    let energy = |frame: &Measurement| frame.kinetic_energy + frame.potential_energy;
    let first = energy(&run_for(&mut simulation, 1800)?[0]);
    let all = samples(&mut simulation, 60, 30)?.concat();
    let last = energy(&run_for(&mut simulation, 1)?[0]);

    let scale_height = mean_energy(&all) / 9.81;
    let heights: Vec<_> = all.iter().map(|particle| particle.position[1] - THIN_ABOVE).filter(|&y| y > 0.0).collect();
    let share_above = |y: f64| heights.iter().filter(|&&height| height > y).count() as f64 / heights.len() as f64;
    let simulated = (0..16).map(|step| 2.0 * f64::from(step)).map(|y| (y, share_above(y))).collect();
    let theory = curve(30.0, |y| (-y / scale_height).exp());
    let plot = comparison("Barometric law", ["height above 5 m", "share that is higher"], theory, simulated);
    Ok(Results {
        findings: vec![
            Finding::relative("Barometric scale height, m", mean(heights.iter().copied()), scale_height, 0.03),
            Finding::new("Energy of an elastic gas in gravity, last over first", last / first, 1.0, 1e-4),
        ],
        plots: vec![Plot { log_y: true, ..plot }],
    })
}

pub(super) const HAFF: Experiment = Experiment {
    name: "haff",
    method: "10,000 discs of restitution 0.95 cool at area fraction 0.05. By Haff's law the temperature falls as \
             (1 + t/τ)⁻², with τ = 4 / ((1 − e²) × the first collision rate). The law assumes that velocities are \
             uncorrelated, so the gas is dilute; at 0.1 it cools 1 to 2% more slowly, however short the substeps.",
    run: haff,
};

fn haff(laboratory: &Laboratory) -> Result<Results> {
    let ((fraction, z), restitution) = (HARD_DISC_Z[0], 0.95);
    let mut simulation = laboratory.start(&periodic_gas(10_000, fraction, restitution))?;
    let first = temperature(&run_for(&mut simulation, 60)?[59]);
    let tau = 4.0 / ((1.0 - restitution * restitution) * collision_rate(z, first));
    let theory = |time: f64| (1.0 + time / tau).powi(-2);
    let frames = run_for(&mut simulation, 900)?;
    let left = |frame: &Measurement| (frame.time - 1.0, temperature(frame) / first);
    let simulated = frames.iter().step_by(30).map(left).collect();
    Ok(Results {
        findings: vec![Finding::relative(
            "Haff's cooling: energy left after 15 s",
            left(&frames[899]).1,
            theory(15.0),
            0.02,
        )],
        plots: vec![comparison("Haff's cooling", ["time, s", "energy left"], curve(15.0, theory), simulated)],
    })
}
