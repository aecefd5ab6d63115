//! Times Carom, Rapier and Box2D on the same scenes, and prints quality beside time. README.md gives the method.

mod engine;
mod quality;
mod scene;
mod tuning;

use std::error::Error;
use std::time::Instant;

use clap::{Parser, ValueEnum, value_parser};

use engine::Engine;
use engine::box2d::Box2d;
use engine::rapier::Rapier;
use quality::Quality;
use scene::{Kind, Scene};
use tuning::Tuning;

/// The greatest mean overlap, as a fraction of the smaller diameter, at which a pile counts as stiff.
const STIFF_OVERLAP: f64 = 0.01;

/// Times Carom, Rapier and Box2D on the same scenes, and prints quality beside time.
#[derive(Parser)]
struct Args {
    /// The scenes to run
    #[arg(long, value_delimiter = ',', default_value = "gas,pile")]
    scene: Vec<Kind>,
    /// The engines to run
    #[arg(long, value_delimiter = ',', default_value = "carom,rapier,box2d")]
    engine: Vec<Name>,
    /// Threads for each engine, up to Box2D's limit of 32
    #[arg(long, default_value_t = 1, value_parser = value_parser!(u8).range(1..=32))]
    threads: u8,
    /// Frames to run, in place of the scene's own number
    #[arg(long, value_parser = value_parser!(u32).range(1..))]
    frames: Option<u32>,
    /// Settings to try on the peers in place of the built-in ones, such as steps=4,hertz=240; may be repeated
    #[arg(long)]
    tuning: Vec<Tuning>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Name {
    Carom,
    Rapier,
    Box2d,
}

impl Name {
    fn label(self) -> &'static str {
        match self {
            Self::Carom => "Carom",
            Self::Rapier => "Rapier",
            Self::Box2d => "Box2D",
        }
    }

    /// The settings to run on a scene, where `None` is the engine's defaults.
    fn settings(self, kind: Kind, trials: &[Tuning]) -> Vec<Option<Tuning>> {
        match (self, kind) {
            (Self::Carom, _) => vec![None],
            _ if !trials.is_empty() => trials.iter().copied().map(Some).collect(),
            (_, Kind::Gas) => vec![None, Some(tuning::GAS_FAST), Some(tuning::GAS_FINE)],
            (Self::Rapier, Kind::Pile) => vec![None, Some(tuning::RAPIER_PILE)],
            (Self::Box2d, Kind::Pile) => vec![None, Some(tuning::BOX2D_PILE)],
        }
    }
}

/// The result of one engine with one choice of settings.
struct Row {
    name: Name,
    /// Mean wall-clock time per frame, in ms.
    time: f64,
    quality: Quality,
}

impl Row {
    fn run(scene: &Scene, name: Name, tuning: Option<Tuning>, threads: u8) -> carom::Result<Self> {
        let mut engine: Box<dyn Engine> = match name {
            Name::Carom => Box::new(engine::carom::start(&scene.carom)?),
            Name::Rapier => Box::new(Rapier::new(scene, tuning)),
            Name::Box2d => Box::new(Box2d::new(scene, tuning, threads)),
        };
        let start = Instant::now();
        for _ in 0..scene.frames {
            engine.step()?;
        }
        let time = 1e3 * start.elapsed().as_secs_f64() / f64::from(scene.frames);
        Ok(Self { name, time, quality: Quality::of(scene, engine.particles()?) })
    }

    fn is_stiff(&self) -> bool {
        self.quality.mean_overlap <= STIFF_OVERLAP && self.quality.leaked == 0
    }
}

/// Runs one scene and prints its Markdown table, a row at a time.
fn compare(kind: Kind, args: &Args) -> carom::Result<()> {
    let mut scene = Scene::new(kind)?;
    scene.frames = args.frames.unwrap_or(scene.frames);
    let (count, threads) = (scene.particles.len(), args.threads);
    println!("{}: {count} particles, {} frames, {threads} thread(s)\n", scene.name, scene.frames);
    println!("| Engine | ms/frame | Energy kept | Mean overlap | Deepest | rms speed, m/s | Leaked | Settings |");
    println!("|--------|---------:|------------:|-------------:|--------:|---------------:|-------:|----------|");
    let mut rows = Vec::new();
    for &name in &args.engine {
        for tuning in name.settings(kind, &args.tuning) {
            let row = Row::run(&scene, name, tuning, threads)?;
            let Quality { energy, mean_overlap, deepest_overlap, rms_speed, leaked } = row.quality;
            let [energy, mean, deepest] = [energy, mean_overlap, deepest_overlap].map(|fraction| 100.0 * fraction);
            println!(
                "| {:6} | {:8.2} | {energy:10.2}% | {mean:11.2}% | {deepest:6.2}% | {rms_speed:14.5} | {leaked:6} | {} |",
                name.label(),
                row.time,
                tuning.map_or("defaults".into(), |tuning| tuning.to_string()),
            );
            rows.push(row);
        }
    }
    println!();
    if let Some(verdict) = verdict(kind, &rows) {
        println!("{verdict}\n");
    }
    Ok(())
}

/// Carom's speed over that of the fastest peer that counts: any in the gas, and only a stiff one in the pile.
fn verdict(kind: Kind, rows: &[Row]) -> Option<String> {
    let (carom, peers): (Vec<_>, Vec<_>) = rows.iter().partition(|row| row.name == Name::Carom);
    let carom = carom.first().filter(|_| !peers.is_empty())?;
    let counts = |row: &Row| kind == Kind::Gas || row.is_stiff();
    let condition = match kind {
        Kind::Gas => "at any quality".into(),
        Kind::Pile => format!("within {}% mean overlap, with no leak", 100.0 * STIFF_OVERLAP),
    };
    let fastest = peers.into_iter().filter(|row| counts(row)).min_by(|a, b| a.time.total_cmp(&b.time));
    Some(match fastest {
        _ if !counts(carom) => format!("No ratio: Carom is not {condition}."),
        None => format!("No ratio: no peer is {condition}."),
        Some(peer) => format!(
            "Carom runs at {:.2}× the speed of the fastest peer {condition} ({}, {:.2} ms).",
            peer.time / carom.time,
            peer.name.label(),
            peer.time
        ),
    })
}

fn main() -> Result<(), Box<dyn Error>> {
    let args = Args::parse();
    if cfg!(debug_assertions) || !cfg!(rapier_avx2) {
        eprintln!("warning: these timings are unfair; build in benches/peers, with --release and without RUSTFLAGS");
    }
    // This thread is one of the workers, as in Box2D's scheduler, so no engine pays to hand its work to a pool.
    rayon::ThreadPoolBuilder::new().num_threads(args.threads.into()).use_current_thread().build_global()?;
    for &kind in &args.scene {
        compare(kind, &args)?;
    }
    Ok(())
}
