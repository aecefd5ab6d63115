//! Where a scene comes from, so that it can be loaded again.

use std::path::PathBuf;
use std::time::SystemTime;

use crate::scene::catalogue;
use crate::{Overrides, Result, Scene};

/// A built-in name or a file, with `--count` and `--set`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Source {
    pub path: PathBuf,
    pub count: Option<usize>,
    pub set: Vec<String>,
}

/// Changes whenever a file is saved.
pub(super) type Stamp = Option<(SystemTime, u64)>;

impl Source {
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), ..Self::default() }
    }

    pub fn load(&self) -> Result<Scene> {
        let overrides = self.set.iter().fold(Overrides::default(), Overrides::set);
        let overrides = self.count.into_iter().fold(overrides, Overrides::count);
        Scene::load_with(&self.path, &overrides)
    }

    pub(super) fn stamp(&self) -> Stamp {
        let is_file = catalogue::find(&self.path.to_string_lossy()).is_none();
        let metadata = self.path.metadata().ok().filter(|_| is_file)?;
        Some((metadata.modified().ok()?, metadata.len()))
    }
}
