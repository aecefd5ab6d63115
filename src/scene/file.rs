//! Reads a scene, a drawing or a picture whole.

use std::io::{self, Read};
use std::path::Path;

use crate::common::files;
use crate::{Error, Result};

/// Enough for a polygon of `MAX_EDGES` edges. Parsing takes some tens of times as much memory.
const MAX_BYTES: u64 = 64 << 20;

pub(super) fn check_size(bytes: u64) -> io::Result<()> {
    if bytes > MAX_BYTES {
        let message = format!("over the limit of {} MiB; many particles belong in an [[import]]", MAX_BYTES >> 20);
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
    }
    Ok(())
}

pub(super) fn read(path: &Path) -> Result<Vec<u8>> {
    let read = || {
        let ((file, length), mut bytes) = (files::open(path)?, Vec::new());
        check_size(length.unwrap_or(0))?;
        check_size(file.take(MAX_BYTES + 1).read_to_end(&mut bytes)? as u64).map(|()| bytes)
    };
    read().map_err(|source| Error::File { path: path.into(), source })
}
