//! Running an adapter beside the CPU reference, and naming the first thing that differs.

pub(crate) mod difference;
mod edits;
mod fields;
#[cfg(feature = "cli")]
pub(crate) mod junit;
#[cfg(feature = "cli")]
pub(crate) mod page;
pub(crate) mod probe;
pub(crate) mod report;

use serde::Serialize;

use self::difference::{Difference, TOLERANCE};
use crate::backend::gpu::device::Gpu;
use crate::planner::frame::FrameInput;
use crate::{BroadPhase, EventFilter, Options, Result, Scene, Simulation, Snapshot};

/// A run is stopped this many times, to compare it and to trace a substep stage by stage.
const STOPS: u64 = 3;

/// The scenes that between them use every feature of the solver, and the frames to run of each.
pub(crate) fn cases() -> Result<Vec<(Scene, u64)>> {
    macro_rules! case {
        ($name:literal, $frames:literal) => {
            (Scene::from_toml(include_str!(concat!("cases/", $name, ".toml")))?.named($name), $frames)
        };
    }
    Ok(vec![
        case!("gas", 120),
        case!("pile", 120),
        case!("wedged", 60),
        case!("giant", 30),
        case!("sand", 120),
        case!("elastic-pile", 60),
        case!("bullets", 60),
        case!("periodic", 90),
        case!("fields", 90),
        case!("seek", 60),
        case!("traits", 60),
        case!("sleep", 300),
        case!("doze", 190),
        case!("obstacles", 75),
        case!("machines", 60),
        case!("turnover", 90),
        case!("rules", 75),
        case!("ricochet", 30),
        case!("bodies", 100),
        case!("joints", 60),
        case!("strain", 60),
        case!("springs", 40),
        case!("servo", 75),
        case!("shear", 75),
        case!("swimmers", 60),
        case!("links", 40),
        case!("soft", 45),
        case!("wet", 50),
        case!("wet-springs", 40),
    ])
}

/// The first place where a run differs.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Mismatch {
    pub frame: u64,
    /// None if no single substep shows it.
    pub substep: Option<u32>,
    #[serde(flatten)]
    pub difference: Difference,
    /// The error of one substep from a shared state, on the scale of [`TOLERANCE`].
    pub step_error: f64,
    pub within_tolerance: bool,
}

/// Measurements are always on. Events keep a GPU from pipelining frames, so only scenes with rules or things
/// that break record them.
/// Each particle's stress and angle take other kernels, so only `sand` and sheared scenes follow those.
pub(crate) fn options_for(scene: &Scene) -> Options {
    let follows = scene.name() == "sand" || scene.world().shear_rate.is_some();
    let options = Options::default().measure(true).stresses(follows).angles(follows);
    if scene.world().rules.is_empty() && !scene.world().can_break() {
        options
    } else {
        options.events(EventFilter::default())
    }
}

/// Runs a scene on an adapter and on the CPU. Returns the hash that both have after these frames, or their first
/// difference, which may be in the edits and fields that follow.
pub(crate) fn compare(gpu: &Gpu, scene: &Scene, frames: u64, wanted: BroadPhase) -> Result<Result<String, Mismatch>> {
    let mut gpu = gpu.clone();
    gpu.alternates_kernels = true;
    let gpu = &gpu;
    let options = options_for(scene).broad_phase(wanted);
    let start = |gpu: Option<&Gpu>| Simulation::on(scene, options.clone(), gpu.cloned());
    let (mut reference, mut device) = (start(None)?, start(Some(gpu))?);
    let first = scene.first_frame();
    for stop in 0..=STOPS {
        // Between stops the GPU pipelines frames, just as it does for users.
        while reference.frame() < first + frames * stop / STOPS {
            reference.step()?;
            device.step()?;
        }
        let (shared, hash) = (reference.snapshot()?, device.hash()?);
        if reference.hash()? != hash
            || reference.take_measurements() != device.take_measurements()
            || reference.take_events() != device.take_events()
        {
            break;
        }
        if stop == STOPS {
            let mismatch = match edits::first_mismatch([&mut reference, &mut device])? {
                None => fields::first_mismatch([&mut reference, &mut device])?,
                found => found,
            };
            return Ok(mismatch.map_or(Ok(hash), Err));
        }
        if reference.frame() < first + frames {
            reference.step()?;
            device.step()?;
            let frame = reference.frame_input();
            if let Some(mismatch) = trace(gpu, shared, &options, &frame, frame.params.substeps.min(1))? {
                return Ok(Err(mismatch));
            }
        }
    }
    locate(gpu, scene, &options, first + frames, [start(None)?, start(Some(gpu))?]).map(Err)
}

/// Replays a run that differed frame by frame, then traces the substeps of the first frame that differs.
fn locate(
    gpu: &Gpu,
    scene: &Scene,
    options: &Options,
    frames: u64,
    [mut reference, mut device]: [Simulation; 2],
) -> Result<Mismatch> {
    let units = reference.units();
    let mut shared = None;
    loop {
        let (cpu_state, gpu_state) = (reference.canonical_state()?, device.canonical_state()?);
        let events = [reference.take_events(), device.take_events()];
        let (frame, number) = (reference.frame_input(), reference.frame());
        let difference = difference::in_states("frame", [&cpu_state, &gpu_state], &units)
            .or_else(|| difference::in_stats(reference.latest_stats(), device.latest_stats()))
            .or_else(|| difference::in_events(&events))
            .or_else(|| difference::in_body_contacts([reference.body_contacts(), device.body_contacts()]));
        if let Some(difference) = difference {
            let traced = shared.map(|shared| trace(gpu, shared, options, &frame, frame.params.substeps));
            let step_error = difference::step_error([&cpu_state, &gpu_state], &frame.params);
            return Ok(traced.transpose()?.flatten().unwrap_or(mismatch(number, None, difference, step_error)));
        }
        if number >= frames {
            return Err(gpu.error(format!("{} differed from the CPU once, and not when run again", scene.name())));
        }
        shared = Some(reference.snapshot()?);
        reference.step()?;
        device.step()?;
    }
}

fn mismatch(frame: u64, substep: Option<u32>, difference: Difference, step_error: f64) -> Mismatch {
    Mismatch { frame, substep, difference, step_error, within_tolerance: step_error <= TOLERANCE }
}

/// Runs the first substeps of a frame from a shared state on both back ends, and compares what every stage writes.
fn trace(
    gpu: &Gpu,
    shared: Snapshot,
    options: &Options,
    frame: &FrameInput,
    substeps: u32,
) -> Result<Option<Mismatch>> {
    let number = shared.frame() + 1;
    let mut device = Simulation::restore_on(shared.clone(), options.clone(), Some(gpu.clone()))?;
    let mut reference = Simulation::restore_on(shared, options.clone(), None)?;
    let units = reference.units();
    for substep in 0..substeps {
        let (cpu, gpu) = (reference.trace(frame, substep)?, device.trace(frame, substep)?);
        if let Some(difference) = difference::in_traces(&cpu, &gpu, &units) {
            let step_error = difference::step_error([&cpu.resolved, &gpu.resolved], &frame.params);
            return Ok(Some(mismatch(number, Some(substep), difference, step_error)));
        }
    }
    Ok(None)
}

#[cfg(test)]
mod tests;
