//! Options that several commands share.

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::terminal;
use crate::{Backend, BroadPhase, Error, Options, Overrides, Result, Scene, Simulation};

/// A required SCENE, with `--count` and `--set`.
#[derive(clap::Args, Debug)]
pub(crate) struct SceneArgs {
    /// A built-in scene (see `carom scenes`), a .toml scene, a .carom checkpoint or a file of particles
    pub scene: PathBuf,
    #[command(flatten)]
    pub overrides: OverrideArgs,
}

impl SceneArgs {
    pub fn load(&self) -> Result<Scene> {
        self.overrides.load(&self.scene)
    }
}

/// `--count` and `--set` alone, for a command whose SCENE is optional.
#[derive(clap::Args, Clone, Debug, Default)]
pub(crate) struct OverrideArgs {
    /// Rescale the scene's fills, and its world with them, to N particles
    #[arg(long, value_name = "N")]
    pub count: Option<usize>,
    /// Override a key of the scene, as in world.seed=2 or fill.0.radius=0.1; may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    pub set: Vec<String>,
}

impl OverrideArgs {
    /// Loads a scene with these overrides, and prints its warnings.
    pub fn load(&self, name_or_path: impl AsRef<Path>) -> Result<Scene> {
        let overrides = self.set.iter().fold(Overrides::default(), Overrides::set);
        let overrides = self.count.into_iter().fold(overrides, Overrides::count);
        let scene = Scene::load_with(name_or_path, &overrides)?;
        scene.warnings().iter().for_each(terminal::warn);
        Ok(scene)
    }
}

/// `--backend` and `--broad-phase`.
#[derive(clap::Args, Clone, Copy, Debug)]
pub(crate) struct BackendArgs {
    /// Where to simulate; the result is the same [default: auto]
    #[arg(long, value_enum)]
    pub backend: Option<BackendChoice>,
    #[command(flatten)]
    search: BroadPhaseArgs,
}

impl BackendArgs {
    pub fn options(self) -> Options {
        Options::default().broad_phase(self.search.broad_phase).backend(match self.backend {
            Some(BackendChoice::Auto) | None => Backend::Auto,
            Some(BackendChoice::Gpu) => Backend::Gpu,
            Some(BackendChoice::Cpu) => Backend::Cpu,
        })
    }
}

/// `--broad-phase` alone.
#[derive(clap::Args, Clone, Copy, Debug)]
pub(crate) struct BroadPhaseArgs {
    /// How to find near particles; the result is the same
    #[arg(long, value_name = "STRATEGY", default_value = "auto", value_parser = broad_phases(&[BroadPhase::Auto]))]
    pub broad_phase: BroadPhase,
}

/// Parses the name of any strategy, or of one of `more`.
pub(crate) fn broad_phases(more: &[BroadPhase]) -> impl TypedValueParser<Value = BroadPhase> {
    let known = [more, BroadPhase::ALL].concat();
    let names = PossibleValuesParser::new(known.iter().map(|strategy| strategy.name()));
    names.map(move |name| known.iter().copied().find(|strategy| strategy.name() == name).unwrap_or_default())
}

#[derive(clap::ValueEnum, Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BackendChoice {
    /// A hardware GPU if there is one, or else the CPU
    Auto,
    /// The best adapter, even a software one
    Gpu,
    /// The CPU reference
    Cpu,
}

/// Starts a simulation, and warns if it fell back to the CPU because the GPU failed.
pub(crate) fn start(scene: &Scene, options: Options) -> Result<Simulation> {
    Simulation::new(scene, options).inspect(warn_of_fallback)
}

pub(crate) fn warn_of_fallback(simulation: &Simulation) {
    simulation.fallback().into_iter().for_each(terminal::warn);
}

/// Refuses a path that is named for two outputs: one would silently replace the other.
pub(crate) fn check_outputs_differ<'a>(paths: impl Iterator<Item = &'a PathBuf>) -> Result<()> {
    let paths: Vec<_> = paths.filter_map(|path| std::path::absolute(path).ok()).collect();
    match (0..paths.len()).find(|&index| paths[..index].contains(&paths[index])) {
        Some(index) => Err(Error::Input(format!("{} is named for two outputs", paths[index].display()))),
        None => Ok(()),
    }
}
