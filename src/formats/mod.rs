//! Files that Carom reads and writes, one format per file, and what their readers share.

pub(crate) mod bounds;
#[cfg(feature = "cli")]
pub(crate) mod csv_file;
#[cfg(feature = "cli")]
pub(crate) mod log;
#[cfg(feature = "cli")]
pub(crate) mod output;
pub(crate) mod spelling;
#[cfg(feature = "cli")]
pub(crate) mod state;
pub(crate) mod table;
