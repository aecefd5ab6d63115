//! The wrapper that every checkpoint format shares: a signature, the format's number, lengths and a checksum.

use std::io::{self, Read, Write};
use std::path::Path;

use serde::Serialize;
use xxhash_rust::xxh3::Xxh3;

use super::damaged;
use crate::{Error, Result};

/// The format that this release writes. It reads this one and every earlier one.
const FORMAT: u32 = 4;
/// Like PNG's signature, this detects a file that was mangled by a text-mode transfer.
const SIGNATURE: &[u8; 8] = b"\x89CAROM\r\n";
/// The signature, the format, and the lengths of the header and of the arrays.
const PREAMBLE: usize = 8 + 4 + 8 + 8;
const CHECKSUM: usize = 8;

pub(super) fn write(out: &mut impl Write, header: &impl Serialize, arrays: &[&[u32]]) -> io::Result<()> {
    let mut encoded = Vec::new();
    // A browser's module makes a tree of values anyway, to check the numbers, and so needs no second writer.
    #[cfg(target_arch = "wasm32")]
    let header = &ciborium::Value::serialized(header).map_err(io::Error::other)?;
    ciborium::into_writer(header, &mut encoded).map_err(io::Error::other)?;
    let lengths = [encoded.len(), arrays.iter().map(|words| size_of_val(*words)).sum()];
    let lengths = lengths.map(|length| (length as u64).to_le_bytes());

    let mut hasher = Xxh3::new();
    let mut put = |bytes: &[u8]| {
        hasher.update(bytes);
        out.write_all(bytes)
    };
    [SIGNATURE, &FORMAT.to_le_bytes()[..], lengths.as_flattened(), &encoded].into_iter().try_for_each(&mut put)?;
    for words in arrays.iter().flat_map(|words| words.chunks(1 << 14)) {
        put(bytemuck::cast_slice(&words.iter().map(|word| word.to_le()).collect::<Vec<_>>()))?;
    }
    out.write_all(&hasher.digest().to_le_bytes())
}

/// A file's bytes, with the checksum verified and removed.
pub(super) struct Contents {
    bytes: Vec<u8>,
    header_end: usize,
    pub format: u32,
}

impl Contents {
    pub fn header(&self) -> &[u8] {
        &self.bytes[PREAMBLE..self.header_end]
    }

    pub fn arrays(&self) -> &[u8] {
        &self.bytes[self.header_end..]
    }
}

/// `length` is that of the whole file, if it is known. `path` is for errors.
pub(super) fn read(mut file: impl Read, length: Option<u64>, path: &Path) -> Result<Contents> {
    let unreadable = |source| Error::File { path: path.into(), source };
    let mut bytes = Vec::new();
    file.by_ref().take(PREAMBLE as u64).read_to_end(&mut bytes).map_err(unreadable)?;
    if bytes.len() < PREAMBLE || !bytes.starts_with(SIGNATURE) {
        return Err(damaged(path, "it does not start as one does"));
    }
    let number = |bytes: &[u8]| bytes.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte));
    let (format, header, arrays) = (number(&bytes[8..12]) as u32, number(&bytes[12..20]), number(&bytes[20..]));
    if format > FORMAT {
        return Err(Error::Newer { path: path.into(), format, newest: FORMAT });
    }
    let wanted = header.saturating_add(arrays).saturating_add((PREAMBLE + CHECKSUM) as u64);
    let wrong_length = |length| damaged(path, format!("it has {length} bytes, and should have {wanted}"));
    match length {
        Some(length) if length != wanted => return Err(wrong_length(length)),
        length => bytes.try_reserve_exact(length.unwrap_or(0) as usize).map_err(|error| unreadable(error.into()))?,
    }
    file.take(wanted).read_to_end(&mut bytes).map_err(unreadable)?;
    if bytes.len() as u64 != wanted {
        return Err(wrong_length(bytes.len() as u64));
    }
    let checksum = number(&bytes.split_off(bytes.len() - CHECKSUM));
    if checksum != xxhash_rust::xxh3::xxh3_64(&bytes) || format == 0 {
        return Err(damaged(path, "its checksum is wrong"));
    }
    Ok(Contents { bytes, header_end: PREAMBLE + header as usize, format })
}
