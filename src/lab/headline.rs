//! The headline table: five figures of a GPU, each at its full size or the largest that the adapter manages.
//!
//! Settling four million grains would take minutes, so the large scenes are tiled from a small periodic one that has
//! been run on the CPU.

use std::time::{Duration, Instant};

use glam::DVec2;
use serde::Serialize;

use super::speed::{self, Speed};
use crate::cpu::CpuEngine;
use crate::engine::Stage;
use crate::gpu::device::{self, Gpu};
use crate::gpu::recorder::{Clock, Recorder};
use crate::gpu::workshop::{Features, Workshop};
use crate::start::Start;
use crate::world::World;
use crate::{BroadPhase, Error, Options, Particle, Result, Scene, Simulation};

/// 200 rows deep, like the built-in pile.
const PILE_TILE: &str =
    "world = { size = [2.25, 22], edges = { left = 'periodic', right = 'periodic' }, sleep = false }
                         fill = [{ count = 5000, radius = [0.04, 0.05], region = { rect = [0, 0, 2.25, 20] } }]";
/// At area fraction 0.3, like the built-in gas.
const GAS_TILE: &str = "world = { size = [16.18, 16.18], gravity = [0, 0], edges = 'periodic' }
                        materials.default.restitution = 1
                        fill = [{ count = 10000, radius = 0.05, velocity_spread = 0.5 }]";
/// A size whose frames would take longer is not tried, which keeps the whole table within five minutes.
const LONGEST_FRAME_SECONDS: f64 = 4.0;
const BUDGET: Duration = Duration::from_secs(6);

#[derive(Debug, Serialize)]
pub(crate) struct Row {
    pub measure: &'static str,
    /// The size that the target is for, and the size that was measured.
    pub target_count: usize,
    pub count: usize,
    pub unit: &'static str,
    pub target: f64,
    pub measured: f64,
}

#[derive(Debug, Serialize)]
pub(crate) struct Headline {
    pub adapter: String,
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
        // A pile's overlaps suit the stiffness that it settled at.
        let substeps = (scene.world().gravity != DVec2::ZERO).then(|| simulation.substeps());
        Ok(Self { name, world: World { particles: simulation.particles()?, substeps, ..scene.world().clone() } })
    }

    /// At most `count` particles, and at least one tile: in a row if it has a floor, and otherwise in a near square.
    fn repeat(&self, count: usize) -> Result<Scene> {
        let (tile, own) = (&self.world, self.world.particles.len());
        let tiles = (count / own).max(1);
        let rows = if tile.is_periodic(1) {
            (1..=tiles.isqrt()).rfind(|&rows| tiles.is_multiple_of(rows)).unwrap_or(1)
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
        let (size, particles) =
            (tile.size * DVec2::new((tiles / rows) as f64, rows as f64), (0..tiles * own).map(place).collect());
        Scene::from_world(self.name, World { size, particles, ..tile.clone() })
    }

    /// Times the largest of `count`, its half, its quarter and so on that the adapter holds.
    fn measure(&self, mut count: usize, budget: Duration) -> Result<Speed> {
        loop {
            // Running out of memory spoils a device, so each try opens its own.
            let gpu = Gpu::best()?;
            let fits = gpu.device.limits().max_storage_buffer_binding_size / 40;
            count = count.min(fits as usize);
            match self.measure_on(gpu, count, budget) {
                Err(Error::Device(_)) if count > self.world.particles.len() => count /= 2,
                outcome => return outcome,
            }
        }
    }

    fn measure_on(&self, gpu: Gpu, count: usize, budget: Duration) -> Result<Speed> {
        let mut start = Start::of(&self.repeat(count)?, false);
        if self.world.substeps.is_some() {
            let mut lister = CpuEngine::new(start.state, start.surfaces.clone(), BroadPhase::Grid.on_cpu());
            lister.run(&start.frame)?;
            start.state = lister.view().by_id(|_, _| true);
            start.state.settle(&start.frame.params);
        }
        let mut simulation = Simulation::from_start(start, BroadPhase::Auto, Some(gpu))?;
        // The first plans allow for free fall; after that they follow the speeds.
        (0..4).try_for_each(|_| simulation.step())?;
        speed::measure_running(self.name, &mut simulation, budget)
    }

    /// Times `count` particles, or as many as would give a frame in the longest time allowed, going by a smaller run.
    fn measure_up_to(&self, count: usize, smaller: &Speed, budget: Duration) -> Result<Speed> {
        let affordable = smaller.count as f64 * LONGEST_FRAME_SECONDS / (1e-3 * smaller.ms_per_frame);
        self.measure(count.min(affordable as usize), budget)
    }
}

/// Measures the table on the best adapter. `begin` is told of each of its five steps.
pub(crate) fn run(begin: impl Fn(&'static str)) -> Result<Headline> {
    let gpu = Gpu::best()?;
    let (adapter, copy_bytes_per_second) = (device::describe(&gpu.info), copy_bandwidth(gpu)?);
    begin("settling tiles");
    let (pile, gas) = (Tile::new("pile", PILE_TILE, 480)?, Tile::new("gas", GAS_TILE, 30)?);
    let brief = BUDGET / 6;
    let (least_pile, least_gas) = (pile.measure(20_000, brief)?, gas.measure(200_000, brief)?);
    begin("small pile");
    let small_pile = pile.measure_up_to(100_000, &least_pile, BUDGET)?;
    begin("large pile");
    let large_pile = pile.measure_up_to(4_000_000, &small_pile, BUDGET)?;
    begin("gas");
    let large_gas = gas.measure_up_to(10_000_000, &least_gas, BUDGET)?;
    begin("capacity");
    let largest = gas.measure_up_to(50_000_000, &large_gas, brief)?;

    let gather_seconds = 1e-3 * large_pile.stage_ms_per_frame[Stage::Gather as usize].1 / large_pile.substeps_per_frame;
    let gather_bytes = large_pile.traffic.map_or(0.0, |traffic| traffic.gather) * large_pile.count as f64;
    let row = |measure, target_count, speed: &Speed, unit, target, measured| Row {
        measure,
        target_count,
        count: speed.count,
        unit,
        target,
        measured,
    };
    let rows = vec![
        row("Pile", 100_000, &small_pile, "frames a second", 240.0, 1e3 / small_pile.ms_per_frame),
        row("Gas", 10_000_000, &large_gas, "frames a second", 60.0, 1e3 / large_gas.ms_per_frame),
        row("Pile", 4_000_000, &large_pile, "particle-substeps a second", 4e9, large_pile.particle_substeps_per_second),
        row(
            "Gather pass",
            4_000_000,
            &large_pile,
            "of a copy's bandwidth",
            0.5,
            gather_bytes / gather_seconds / copy_bytes_per_second,
        ),
        row("Largest gas run", 50_000_000, &largest, "particles", 5e7, largest.count as f64),
    ];
    Ok(Headline { adapter, rows, copy_bytes_per_second, simulations: vec![small_pile, large_pile, large_gas, largest] })
}

/// The best of several timings of a buffer copy too large for any cache.
fn copy_bandwidth(gpu: Gpu) -> Result<f64> {
    const COPIES: u32 = 8;
    let workshop = Workshop::new(gpu, Features::default());
    let bytes = workshop.most_bytes().min(1 << 29) / 256 * 256;
    let (from, to) = (workshop.storage("copies", bytes)?, workshop.storage("copies", bytes)?);
    let mut best = f64::INFINITY;
    for _ in 0..4 {
        let (mut recorder, start) = (Recorder::new(&workshop, Clock::Off), Instant::now());
        (0..COPIES).for_each(|_| recorder.encoder().copy_buffer_to_buffer(&from, 0, &to, 0, bytes));
        workshop.gpu.wait(Some(recorder.submit(&mut [])?))?;
        best = best.min(start.elapsed().as_secs_f64());
    }
    Ok(2.0 * bytes as f64 * f64::from(COPIES) / best)
}

impl std::fmt::Display for Headline {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let number = |value: f64| if value >= 1e4 { format!("{value:.2e}") } else { format!("{value:.3}") };
        let mut table = comfy_table::Table::new();
        table.load_preset(comfy_table::presets::NOTHING);
        table.set_header(["measure", "particles", "measured", "unit", "target for an H100-class card"]);
        for Row { measure, target_count, count, unit, target, measured } in &self.rows {
            let target = format!("{} with {target_count} particles", number(*target));
            table.add_row([(*measure).into(), count.to_string(), number(*measured), (*unit).into(), target]);
        }
        let (copy, details) = (self.copy_bytes_per_second / 1e9, speed::table(&self.simulations));
        let clock = self.simulations[0].clock;
        write!(
            out,
            "{}\n{table}\nA buffer copy moves {copy:.1} GB/s. Stages are timed by {clock}.\n{details}",
            self.adapter
        )
    }
}
