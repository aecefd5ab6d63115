//! Timing whole simulations, stage by stage.

use std::time::{Duration, Instant};

use serde::Serialize;

use crate::backend::gpu::device::Gpu;
use crate::backend::gpu::traffic::Traffic;
use crate::backend::report::{Profile, Stage};
use crate::{Options, Result, Scene, Simulation, Snapshot};

/// The figures of one scene on one back end. Each is measured or counted over the same frames.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Speed {
    pub scene: String,
    pub count: usize,
    pub adapter: String,
    pub broad_phase: &'static str,
    /// Timing began after this frame. A scene changes as it runs, so compare only figures of like frames.
    pub first_frame: u64,
    pub frames: u64,
    pub ms_per_frame: f64,
    pub substeps_per_frame: f64,
    pub particle_substeps_per_second: f64,
    pub rebuilds_per_frame: f64,
    pub dispatches_per_frame: f64,
    pub dispatches_per_substep: f64,
    pub submissions_per_frame: f64,
    pub encode_ms_per_frame: f64,
    pub stalls: u64,
    pub bytes_per_particle: f64,
    pub entries_per_particle: f64,
    /// Counted from the layout of a GPU's buffers, not measured. See [`Traffic`].
    pub traffic: Option<Traffic>,
    /// In the order of [`Stage::NAMES`]. On a GPU these come from later frames, because timing them slows them.
    pub stage_ms_per_frame: Vec<(&'static str, f64)>,
    pub clock: &'static str,
}

/// A stretch of frames: how many, how long they took, and the work that they added.
struct Stretch {
    frames: f64,
    seconds: f64,
    before: Profile,
    after: Profile,
}

impl Stretch {
    /// Steps for at least one frame, and until `budget` is spent or `most` are done.
    fn run(simulation: &mut Simulation, most: u64, budget: Duration) -> Result<Self> {
        let (before, first, start) = (simulation.profile(), simulation.frame(), Instant::now());
        while simulation.frame() == first || (simulation.frame() - first < most && start.elapsed() < budget) {
            simulation.step()?;
        }
        simulation.finish()?;
        let (frames, seconds) = ((simulation.frame() - first) as f64, start.elapsed().as_secs_f64());
        Ok(Self { frames, seconds, before, after: simulation.profile() })
    }

    fn per_frame(&self, total: impl Fn(&Profile) -> f64) -> f64 {
        (total(&self.after) - total(&self.before)) / self.frames
    }
}

/// Times a scene for about `budget`, after `warm_up` frames or a third of the budget, whichever comes first.
pub(crate) fn measure(
    scene: &Scene,
    options: Options,
    gpu: Option<&Gpu>,
    warm_up: u64,
    budget: Duration,
) -> Result<Speed> {
    // A sleeping world costs nothing, which says nothing about the solver.
    let mut start = Snapshot::of(scene)?;
    start.run.sleep_timer = None;
    let mut simulation = Simulation::restore_on(start, options, gpu.cloned())?;
    Stretch::run(&mut simulation, warm_up, budget / 3)?;
    measure_running(scene.name(), &mut simulation, budget * 2 / 3)
}

/// Times a simulation from where it stands.
pub(crate) fn measure_running(name: &str, simulation: &mut Simulation, budget: Duration) -> Result<Speed> {
    let (count, first_frame) = (simulation.count()?, simulation.frame());
    let plain = Stretch::run(simulation, 600, budget * 2 / 3)?;
    let clock = simulation.set_clock(true)?;
    let later = (plain.after.dispatches > 0).then(|| Stretch::run(simulation, 60, budget / 3)).transpose()?;
    let staged = later.as_ref().unwrap_or(&plain);

    let substeps_per_frame = plain.per_frame(|profile| profile.substeps as f64);
    let stage_ms = |(stage, name)| (name, 1e3 * staged.per_frame(|profile| profile.seconds[stage]));
    Ok(Speed {
        scene: name.into(),
        count,
        adapter: simulation.adapter().into(),
        broad_phase: simulation.broad_phase().name(),
        first_frame,
        frames: plain.frames as u64,
        ms_per_frame: 1e3 * plain.seconds / plain.frames,
        substeps_per_frame,
        particle_substeps_per_second: count as f64 * substeps_per_frame * plain.frames / plain.seconds,
        rebuilds_per_frame: plain.per_frame(|profile| profile.rebuilds as f64),
        dispatches_per_frame: plain.per_frame(|profile| profile.dispatches as f64),
        dispatches_per_substep: plain.per_frame(|profile| profile.dispatches as f64) / substeps_per_frame.max(1.0),
        submissions_per_frame: plain.per_frame(|profile| profile.submissions as f64),
        encode_ms_per_frame: 1e3 * plain.per_frame(|profile| profile.encode_seconds),
        stalls: plain.after.stalls - plain.before.stalls,
        bytes_per_particle: simulation.bytes() as f64 / count.max(1) as f64,
        entries_per_particle: plain.after.entries as f64 / count.max(1) as f64,
        traffic: later.is_some().then(|| Traffic::between([&plain.before, &plain.after], plain.frames, count)),
        stage_ms_per_frame: Stage::NAMES.into_iter().enumerate().map(stage_ms).collect(),
        clock,
    })
}

/// The figures as a table for a terminal, a column for each.
pub(crate) fn table(speeds: &[Speed]) -> comfy_table::Table {
    let mut table = comfy_table::Table::new();
    table.load_preset(comfy_table::presets::NOTHING);
    let mut row = |label: &str, cell: &dyn Fn(&Speed) -> String| {
        table.add_row(std::iter::once(label.to_owned()).chain(speeds.iter().map(cell)));
    };
    let on_gpu = speeds.iter().any(|speed| speed.dispatches_per_frame > 0.0);
    row("scene", &|speed| speed.scene.clone());
    row("particles", &|speed| speed.count.to_string());
    row("broad phase", &|speed| speed.broad_phase.into());
    row("frames timed", &|speed| format!("{} to {}", speed.first_frame + 1, speed.first_frame + speed.frames));
    row("ms a frame", &|speed| format!("{:.3}", speed.ms_per_frame));
    for (stage, name) in Stage::NAMES.into_iter().enumerate() {
        row(&format!("  {name}{}", if on_gpu { ", in later frames" } else { "" }), &|speed| {
            format!("{:.3}", speed.stage_ms_per_frame[stage].1)
        });
    }
    row("particle-substeps a second", &|speed| format!("{:.3e}", speed.particle_substeps_per_second));
    row("substeps a frame", &|speed| format!("{:.1}", speed.substeps_per_frame));
    row("rebuilds a frame", &|speed| format!("{:.2}", speed.rebuilds_per_frame));
    row("list entries a particle", &|speed| format!("{:.2}", speed.entries_per_particle));
    row("bytes held a particle", &|speed| format!("{:.0}", speed.bytes_per_particle));
    if on_gpu {
        row("dispatches a frame", &|speed| format!("{:.1}", speed.dispatches_per_frame));
        row("submissions a frame", &|speed| format!("{:.2}", speed.submissions_per_frame));
        row("ms to encode a frame", &|speed| format!("{:.3}", speed.encode_ms_per_frame));
        row("dispatches a substep", &|speed| format!("{:.2}", speed.dispatches_per_substep));
        let counted = |speed: &Speed, digits: usize, of: fn(Traffic) -> f64| {
            speed.traffic.map_or(String::new(), |traffic| format!("{:.digits$}", of(traffic)))
        };
        row("atomics a particle-substep, counted", &|speed| counted(speed, 2, |traffic| traffic.atomics));
        row("bytes a particle-substep, counted", &|speed| counted(speed, 0, |traffic| traffic.bytes));
        row("  and of its neighbours", &|speed| counted(speed, 0, |traffic| traffic.neighbours));
        row("% of particles queued", &|speed| counted(speed, 1, |traffic| 100.0 * traffic.queued));
        row("stalls", &|speed| speed.stalls.to_string());
    }
    table
}
