//! The first run: finding how many particles this machine moves in real time.

use glam::DVec2;
use web_time::Instant;

use super::Source;
use crate::backend::gpu::device::{Gpu, is_software};
use crate::{Backend, Options, Result, Scene, Simulation};

/// The count that a fast GPU is offered.
pub(super) const MILLION: usize = 1_000_000;
/// The count that the CPU is first tried with, and the least that is ever chosen.
const FIRST_TRIAL: usize = 2000;
const MIN_COUNT: usize = 200;
/// A trial steps this many frames, or stops early once it has taken this many seconds.
const TRIAL: (u32, f64) = (12, 0.25);
/// The busiest second of a dam-break costs about this many times its first frames, before the column has loaded.
const PEAK_COST: f64 = 6.0;
/// A gas goes on much as it starts, and this leaves time to draw it.
const WEIGHTLESS_PEAK_COST: f64 = 2.0;
/// The share of the processor that is left to simulate when a software adapter also draws on it.
const SHARE_BESIDE_SOFTWARE: f64 = 0.6;
/// A frame's cost goes as the count to this power: a taller column needs more substeps, as the count's fourth root.
const GROWTH: f64 = 1.25;

/// What the user is told of the chosen count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Offer {
    /// The scene was made smaller than this, its own count.
    Full(usize),
    /// The GPU has time to spare.
    Million,
}

/// The scene at the largest count that runs in real time, up to its own.
pub(super) fn to_machine(
    full: Scene,
    source: &mut Source,
    options: &Options,
    gpu: Option<&Gpu>,
) -> Result<(Scene, Option<Offer>)> {
    let at = |count| Source { count: Some(count), ..source.clone() }.load();
    let share = if gpu.is_some_and(|gpu| is_software(&gpu.info)) { SHARE_BESIDE_SOFTWARE } else { 1.0 };
    let peak_cost = if full.world().gravity == DVec2::ZERO { WEIGHTLESS_PEAK_COST } else { PEAK_COST };
    let budget = share / (peak_cost * full.world().frame_rate);
    // A GPU that cannot start the scene is reported when the run itself starts.
    let on_gpu = options.backend.share(gpu)?.and_then(|gpu| {
        gpu.catching(|| seconds_a_frame(Simulation::on(&full, options.clone(), Some(gpu.clone()))?)).ok()
    });
    let mut count = match on_gpu {
        Some(seconds) => estimate(full.count(), seconds, budget),
        None => {
            let on_cpu = |count| seconds_a_frame(Simulation::new(&at(count)?, options.clone().backend(Backend::Cpu))?);
            // A small world hides costs that a large one has, so the first estimate is tried too.
            let first = estimate(FIRST_TRIAL, on_cpu(FIRST_TRIAL)?, budget).min(full.count());
            estimate(first, on_cpu(first)?, budget)
        }
    };
    if count >= full.count() {
        return Ok((full, on_gpu.and(million_if_fast(count))));
    }
    count = round_down(count);
    let scene = at(count)?;
    source.count = Some(count);
    Ok((scene, Some(Offer::Full(full.count()))))
}

/// A trial leaves a large GPU partly idle, so it does better than its estimate.
fn million_if_fast(estimate: usize) -> Option<Offer> {
    (estimate >= MILLION / 4).then_some(Offer::Million)
}

/// The median over a few frames, which leaves out those that grew buffers or met another program.
fn seconds_a_frame(mut simulation: Simulation) -> Result<f64> {
    let mut times = Vec::new();
    while times.len() < TRIAL.0 as usize && (times.len() < 3 || times.iter().sum::<f64>() < TRIAL.1) {
        let began = Instant::now();
        simulation.step()?;
        simulation.finish()?;
        times.push(began.elapsed().as_secs_f64());
    }
    times.sort_by(f64::total_cmp);
    Ok(times[times.len() / 2])
}

/// The count whose frame would take `budget` seconds, if a frame of `count` takes `seconds`.
fn estimate(count: usize, seconds: f64, budget: f64) -> usize {
    ((count as f64 * (budget / seconds).powf(1.0 / GROWTH)) as usize).max(MIN_COUNT)
}

/// To two significant digits.
fn round_down(count: usize) -> usize {
    count - count % 10_usize.pow(count.ilog10().saturating_sub(1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_estimate_meets_the_budget_on_a_machine_that_follows_the_law() {
        let seconds = |count: usize| 1e-7 * (count as f64).powf(GROWTH);
        for tried in [500, 2000, 100_000] {
            assert!((seconds(estimate(tried, seconds(tried), 0.005)) / 0.005 - 1.0).abs() < 1e-3);
        }
        assert_eq!(estimate(2000, 60.0, 0.005), MIN_COUNT);
        let offers =
            [0.5e-3, 2e-3].map(|seconds| million_if_fast(estimate(100_000, seconds, 1.0 / (60.0 * PEAK_COST))));
        assert_eq!(offers, [Some(Offer::Million), None]);
        assert_eq!([7, 249, 3456, 99_999].map(round_down), [7, 240, 3400, 99_000]);
    }
}
