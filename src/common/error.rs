//! What can go wrong.

use std::path::PathBuf;

/// The result of a Carom call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. Each message names the cause and, where there is one, the remedy.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A scene, table or argument is wrong, or past a stated limit.
    #[error("{0}")]
    Input(String),
    /// A file could not be read or written.
    #[error("{}: {source}", path.display())]
    File {
        /// The file, as the caller named it.
        path: PathBuf,
        /// What the system said.
        source: std::io::Error,
    },
    /// A checkpoint is cut short or altered, or is no checkpoint at all.
    #[error("{} is not a sound checkpoint: {reason}", path.display())]
    #[non_exhaustive]
    Damaged {
        /// The file, as the caller named it.
        path: PathBuf,
        /// What is wrong with it, for people to read.
        reason: String,
    },
    /// A checkpoint says that a later release wrote it.
    #[error("{} has format {format}, and this Carom reads up to format {newest}; install a newer one", path.display())]
    #[non_exhaustive]
    Newer {
        /// The file, as the caller named it.
        path: PathBuf,
        /// The file's format version.
        format: u32,
        /// The newest format version that this release reads.
        newest: u32,
    },
    /// The graphics device is missing, lost or too small.
    #[error("{0}")]
    Device(String),
}
