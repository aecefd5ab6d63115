//! Files that Carom reads and writes, one format per file, and what their readers share.

pub(crate) mod bounds;
#[cfg(feature = "cli")]
pub(crate) mod output;
pub(crate) mod spelling;
pub(crate) mod table;
