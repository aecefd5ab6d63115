//! Scenes: from TOML text to a checked [`World`]. `docs/scenes.md` describes the format.

mod build;
pub(crate) mod catalogue;
mod emitter;
mod field;
mod fill;
mod motion;
mod node;
mod obstacle;
mod overrides;
mod place;
pub(crate) mod random;
mod rule;
mod scale;
mod settings;
mod shape;
mod solids;
mod traits;
pub(crate) mod view;

use std::path::Path;

use self::node::Node;
pub use self::overrides::Overrides;
use self::view::Look;
use crate::formats::spelling;
use crate::world::{World, limits};
use crate::{Error, Result};

/// A world and its particles at time zero, checked against the solver's limits.
///
/// ```
/// let scene = carom::Scene::from_toml(
///     "world.size = [4, 3]
///      fill = [{ count = 100, radius = 0.05 }]",
/// )?;
/// assert_eq!(scene.count(), 100);
/// # Ok::<(), carom::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Scene {
    name: String,
    world: World,
    look: Look,
    warnings: Vec<String>,
}

impl Scene {
    /// Loads the built-in scene of this name, or else the TOML file at this path.
    pub fn load(name_or_path: impl AsRef<Path>) -> Result<Self> {
        Self::load_with(name_or_path, &Overrides::default())
    }

    /// Like [`load`](Self::load), with some keys or the particle count changed.
    pub fn load_with(name_or_path: impl AsRef<Path>, overrides: &Overrides) -> Result<Self> {
        let path = name_or_path.as_ref();
        let label = path.to_string_lossy();
        if let Some(built_in) = catalogue::find(&label) {
            return Self::parse(built_in.name, built_in.name, built_in.text, Path::new(""), overrides);
        }
        if path.extension().is_none() && path.components().count() <= 1 && !path.is_file() {
            let hint = spelling::hint(&label, &catalogue::names());
            return Err(Error::Input(format!("`{label}` is neither a built-in scene nor a file; {hint}")));
        }
        if path.extension().is_some_and(|extension| extension == "csv" || extension == "tsv") {
            return Err(Error::Input(format!("{label} is a table; name it in an [[import]] of a TOML scene")));
        }
        let text = std::fs::read_to_string(path).map_err(|source| Error::File { path: path.into(), source })?;
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        Self::parse(&name, &label, &text, path.parent().unwrap_or(path), overrides)
    }

    /// Reads a scene from TOML text. Its imports are relative to the working directory.
    pub fn from_toml(text: &str) -> Result<Self> {
        Self::parse("scene", "scene", text, Path::new(""), &Overrides::default())
    }

    /// The built-in name, or the file's name without its extension.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The number of particles at the start.
    pub fn count(&self) -> usize {
        self.world.particles.len()
    }

    /// The names that [`Particle::material`](crate::Particle::material) indexes: `default`, then the scene's own.
    pub fn material_names(&self) -> Vec<&str> {
        settings::material_names(&self.world)
    }

    /// What loading passed over without failing, such as the columns of a table that were not read.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Wraps a world built in code, whose numbers must be finite and whose sizes, radii and masses positive.
    pub(crate) fn from_world(name: &str, world: World) -> Result<Self> {
        limits::check(&world).map_err(|violation| {
            let subject = violation.particle.map(|id| format!("particle {id}: ")).unwrap_or_default();
            Error::Input(format!("{name}: {subject}{}", violation.message))
        })?;
        Ok(Self { name: name.into(), world, look: Look::default(), warnings: Vec::new() })
    }

    pub(crate) fn without_particles(mut self) -> Self {
        self.world.particles = Vec::new();
        self
    }

    pub(crate) fn named(self, name: &str) -> Self {
        Self { name: name.into(), ..self }
    }

    pub(crate) fn world(&self) -> &World {
        &self.world
    }

    pub(crate) fn look(&self) -> &Look {
        &self.look
    }

    /// `label` stands for the text in messages, and imports are relative to `folder`.
    fn parse(name: &str, label: &str, text: &str, folder: &Path, overrides: &Overrides) -> Result<Self> {
        let mut root = Node::parse(label, text)?;
        overrides.apply(&mut root)?;
        settings::check_top_level(&root)?;
        let look = Look::read(&root)?;
        let (world, warnings) = build::world(&root, folder, overrides.count)?;
        Ok(Self { name: name.into(), world, look, warnings })
    }
}

#[cfg(test)]
mod tests;
