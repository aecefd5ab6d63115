//! The headline table: six figures of a GPU, each at its full size or the largest that the adapter manages.
//!
//! Settling four million grains would take minutes, so the large scenes are tiled from a small periodic one that has
//! been run on the CPU.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use glam::DVec2;
use serde::Serialize;

use super::speed::{self, Speed};
use crate::backend::gpu::context::ComputeContext;
use crate::backend::gpu::device::{self, Gpu};
use crate::backend::gpu::recorder::{Clock, Recorder};
use crate::backend::report::Stage;
use crate::layout::features::Features;
use crate::world::World;
use crate::{Options, Particle, Result, Scene, Simulation, Snapshot};

/// 200 rows deep, like the built-in pile.
const PILE_TILE: &str =
    "world = { size = [2.25, 22], edges = { left = 'periodic', right = 'periodic' }, sleep = false }
                         fill = [{ count = 5000, radius = [0.04, 0.05], region = { rect = [0, 0, 2.25, 20] } }]";
/// At area fraction 0.3, like the built-in gas.
const GAS_TILE: &str = "world = { size = [16.18, 16.18], gravity = [0, 0], edges = 'periodic' }
                        materials.default.restitution = 1
                        fill = [{ count = 10000, radius = 0.05, velocity_spread = 0.5 }]";
/// The time limit of each of the five calls to [`Tile::climb`], which keeps the whole table within five minutes.
const CLIMB: Duration = Duration::from_secs(44);
/// How long each size is timed for, unless a few frames take longer.
const BUDGET: Duration = Duration::from_secs(2);

#[derive(Debug, Serialize)]
pub(crate) struct Row {
    pub measure: &'static str,
    /// The size that the target is for, and the size that was measured.
    pub target_count: usize,
    pub count: usize,
    pub unit: &'static str,
    pub target: f64,
    pub measured: f64,
    /// Why the full size was not reached.
    pub shortfall: Option<String>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Headline {
    pub adapter: String,
    pub driver: String,
    pub version: &'static str,
    pub rows: Vec<Row>,
    /// Bytes read plus bytes written.
    pub copy_bytes_per_second: f64,
    pub simulations: Vec<Speed>,
}

struct Tile {
    name: &'static str,
    world: World,
}

impl Tile {
    fn new(name: &'static str, toml: &str, frames: u32) -> Result<Self> {
        let scene = Scene::from_toml(toml)?;
        let mut simulation = Simulation::on(&scene, Options::default(), None)?;
        (0..frames).try_for_each(|_| simulation.step())?;
        // Keep a pile's substep count: it sets the stiffness, and the overlaps are in equilibrium only at that one.
        let substeps = (scene.world().gravity != DVec2::ZERO).then(|| simulation.substeps());
        Ok(Self { name, world: World { particles: simulation.particles()?, substeps, ..scene.world().clone() } })
    }

    /// At most `count` particles, and at least one tile: in a row if it has a floor, and otherwise in a near square.
    fn repeat(&self, count: usize) -> Result<Scene> {
        let (tile, own) = (&self.world, self.world.particles.len());
        let tiles = (count / own).max(1);
        let rows = if tile.is_periodic(1) {
            let root = tiles.isqrt();
            (root.div_ceil(2)..=root).rfind(|&rows| tiles.is_multiple_of(rows)).unwrap_or(root)
        } else {
            1
        };
        let place = |id: usize| {
            let (particle, corner) =
                (tile.particles[id % own], DVec2::new((id / own / rows) as f64, (id / own % rows) as f64));
            Particle {
                id: id as u64,
                position: (DVec2::from(particle.position) + corner * tile.size).into(),
                ..particle
            }
        };
        let (size, particles) = (
            tile.size * DVec2::new((tiles / rows) as f64, rows as f64),
            (0..tiles / rows * rows * own).map(place).collect(),
        );
        Scene::from_world(self.name, World { size, particles, ..tile.clone() })
    }

    fn measure(&self, count: usize) -> Result<Step> {
        // A device is unusable after running out of memory, so each size opens its own.
        let begun = Instant::now();
        let speed = speed::measure_running(self.name, &mut self.start(Gpu::best()?, count)?, BUDGET)?;
        Ok(Step { speed, took: begun.elapsed(), shortfall: None })
    }

    fn start(&self, gpu: Gpu, count: usize) -> Result<Simulation> {
        let mut start = Snapshot::of(&self.repeat(count)?)?;
        if self.world.substeps.is_some() {
            let mut lister = Simulation::restore_on(start, Options::default(), None)?;
            start = lister.snapshot()?;
            start.state = lister.read(|reading| reading.view.by_id(|_, _| true))?;
            start.state.settle(&lister.frame_input().params);
        }
        let mut simulation = Simulation::restore_on(start, Options::default(), Some(gpu))?;
        // Skip the first frames, whose plans allow for free fall. Later plans follow the measured speeds.
        (0..4).try_for_each(|_| simulation.step())?;
        Ok(simulation)
    }

    /// Climbs from a size that has run towards `target`, by at most `factor` at a time, until a size fails or would
    /// take too long. Returns the largest that ran.
    fn climb(&self, mut best: Step, target: usize, factor: f64) -> Step {
        let deadline = Instant::now() + CLIMB;
        best.shortfall = None;
        while best.speed.count < target && best.shortfall.is_none() {
            // All of the time but `BUDGET` grows with the size. Plan on 2/3 of the time left, in case it grows faster.
            let growing = best.took.saturating_sub(BUDGET).as_secs_f64() + 2e-3 * best.speed.ms_per_frame;
            let affordable = deadline.saturating_duration_since(Instant::now()).as_secs_f64() / 1.5 / growing;
            let count = target.min((best.speed.count as f64 * factor.min(affordable)) as usize);
            if count < target && affordable < 1.5 {
                best.shortfall = Some("a larger size would take too long".into());
                break;
            }
            match self.measure(count) {
                Ok(step) => best = step,
                Err(error) => best.shortfall = Some(format!("{count} particles failed: {error}")),
            }
        }
        best
    }
}

/// One size that has run.
#[derive(Clone)]
struct Step {
    speed: Speed,
    /// Wall time, including set-up.
    took: Duration,
    shortfall: Option<String>,
}

/// Measures the table on the best adapter, with at most `most` particles. `begin` is told of each of its six steps.
pub(crate) fn run(most: usize, begin: impl Fn(&'static str)) -> Result<Headline> {
    let gpu = Gpu::best()?;
    let (adapter, driver) = (device::describe(&gpu.info), device::driver(&gpu.info));
    let copy_bytes_per_second = copy_bandwidth(gpu)?;
    begin("settling tiles");
    let (pile, gas) = (Tile::new("pile", PILE_TILE, 480)?, Tile::new("gas", GAS_TILE, 30)?);
    // Round down to a whole number of pile tiles and of gas tiles.
    let size = |target: usize| target.min(most) / 10_000 * 10_000;
    begin("small pile");
    let small_pile = pile.climb(pile.measure(size(20_000))?, size(100_000), 5.0);
    begin("pile");
    let real_time_pile = pile.climb(small_pile.clone(), size(1_000_000), 4.0);
    begin("large pile");
    let large_pile = pile.climb(real_time_pile.clone(), size(4_000_000), 4.0);
    begin("gas");
    let large_gas = gas.climb(gas.measure(size(400_000))?, size(10_000_000), 5.0);
    begin("capacity");
    let largest = gas.climb(large_gas.clone(), size(50_000_000), 1.75);

    let deep = &large_pile.speed;
    let gather_seconds = 1e-3 * deep.stage_ms_per_frame[Stage::Gather as usize].1 / deep.substeps_per_frame;
    let gather_bytes = deep.traffic.map_or(0.0, |traffic| traffic.least_gather) * deep.count as f64;
    let bandwidth = gather_bytes / gather_seconds / copy_bytes_per_second;
    let row = |measure, target_count, Step { speed, shortfall, .. }: &Step, unit, target, measured| Row {
        measure,
        target_count,
        count: speed.count,
        unit,
        target,
        measured,
        shortfall: shortfall.clone(),
    };
    let rows = vec![
        row("Pile", 100_000, &small_pile, "frames a second", 240.0, 1e3 / small_pile.speed.ms_per_frame),
        row("Pile", 1_000_000, &real_time_pile, "frames a second", 60.0, 1e3 / real_time_pile.speed.ms_per_frame),
        row("Gas", 10_000_000, &large_gas, "frames a second", 60.0, 1e3 / large_gas.speed.ms_per_frame),
        row("Pile", 4_000_000, &large_pile, "particle-substeps a second", 4e9, deep.particle_substeps_per_second),
        row("Gather pass", 4_000_000, &large_pile, "of a copy's bandwidth", 0.5, bandwidth),
        row("Largest gas run", 50_000_000, &largest, "particles", 5e7, largest.speed.count as f64),
    ];
    let mut simulations =
        Vec::from([small_pile, real_time_pile, large_pile, large_gas, largest].map(|step| step.speed));
    // A climb that got no farther repeats the size before it.
    simulations.dedup_by(|later, earlier| (later.count, later.ms_per_frame) == (earlier.count, earlier.ms_per_frame));
    Ok(Headline { adapter, driver, version: env!("CARGO_PKG_VERSION"), rows, copy_bytes_per_second, simulations })
}

/// The best of several timings of a buffer copy too large for any cache.
fn copy_bandwidth(gpu: Gpu) -> Result<f64> {
    const COPIES: u32 = 8;
    let context = ComputeContext::new(gpu, Features::default());
    let bytes = context.max_bytes().min(1 << 29) / 256 * 256;
    let (from, to) = (context.storage("copies", bytes)?, context.storage("copies", bytes)?);
    let mut best = f64::INFINITY;
    for _ in 0..4 {
        let (mut recorder, start) = (Recorder::new(&context, Clock::Off), Instant::now());
        (0..COPIES).for_each(|_| recorder.encoder().copy_buffer_to_buffer(&from, 0, &to, 0, bytes));
        context.gpu.wait(Some(recorder.submit(&mut [])?))?;
        best = best.min(start.elapsed().as_secs_f64());
    }
    Ok(2.0 * bytes as f64 * f64::from(COPIES) / best)
}

/// A measured figure, as the tables show it.
pub(crate) fn number(value: f64) -> String {
    if value >= 1e4 { format!("{value:.2e}") } else { format!("{value:.3}") }
}

impl std::fmt::Display for Headline {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut table = comfy_table::Table::new();
        table.load_preset(comfy_table::presets::NOTHING);
        table.set_header(["measure", "particles", "measured", "unit", "target for an H100-class card"]);
        for Row { measure, target_count, count, unit, target, measured, .. } in &self.rows {
            let target = format!("{} with {target_count} particles", number(*target));
            table.add_row([(*measure).into(), count.to_string(), number(*measured), (*unit).into(), target]);
        }
        writeln!(out, "Carom {} on {}; {}\n{table}", self.version, self.adapter, self.driver)?;
        let stop =
            |row: &Row| Some(format!("{} stops at {} particles: {}.", row.measure, row.count, row.shortfall.as_ref()?));
        let stops: BTreeSet<_> = self.rows.iter().filter_map(stop).collect();
        stops.iter().try_for_each(|stop| writeln!(out, "{stop}"))?;
        let (copy, clock) = (self.copy_bytes_per_second / 1e9, self.simulations[0].clock);
        writeln!(out, "Piles are 200 rows deep, tiled from one that has settled, and awake at its substeps.")?;
        writeln!(
            out,
            "The gather pass's bandwidth is the least bytes that it must move, counted, over its measured time."
        )?;
        writeln!(out, "A buffer copy moves {copy:.1} GB/s. Stages are timed by {clock}.")?;
        write!(out, "{}", speed::table(&self.simulations))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Otherwise the headline would be timing a pile that is still falling or parting.
    #[test]
    fn a_tiled_pile_starts_at_rest_and_takes_few_dispatches() {
        let shallow = PILE_TILE.replace("5000", "500").replace("2.25, 20]", "2.25, 2]");
        let mut simulation = Tile::new("pile", &shallow, 300).unwrap().start(Gpu::best().unwrap(), 1500).unwrap();
        let before = simulation.profile();
        (0..30).for_each(|_| simulation.step().unwrap());
        assert_eq!(simulation.count().unwrap(), 1500);
        let after = simulation.profile();
        assert!(simulation.typical_speed() < 2e-3, "{}", simulation.typical_speed());
        assert!(after.dispatches - before.dispatches <= 3 * (after.substeps - before.substeps));
        assert_eq!(after.stalls, before.stalls);
    }
}
