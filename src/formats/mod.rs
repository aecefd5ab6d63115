//! Files that Carom reads and writes, one format per file, and what their readers share.

pub(crate) mod bonds;
#[cfg(feature = "files")]
pub(crate) mod csv_file;
#[cfg(feature = "files")]
pub(crate) mod export;
mod gsd;
pub(crate) mod import;
#[cfg(feature = "files")]
pub(crate) mod log;
mod measured;
pub(crate) mod spelling;

pub use self::measured::{FieldCell, Fields, ParticleMeasurement};

/// The extension of a path in lower case, or nothing.
pub(crate) fn extension(path: &std::path::Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The volume, in m³, of the sphere that LAMMPS takes a disc to be. Its data files give mass as a density over this.
fn sphere_volume(radius: f64) -> f64 {
    4.0 / 3.0 * std::f64::consts::PI * radius * radius * radius
}
