//! Opens a file of particles, unpacks it if it is gzipped, and tells its format by how it starts.

use std::io::{self, BufRead, BufReader, Cursor, Read, Seek};
use std::path::Path;

use flate2::read::MultiGzDecoder;

use super::{Fault, NOT_TEXT, lammps_data, lammps_dump, table, xyz};
use crate::common::files::{self, File};
use crate::formats::{extension, gsd};

/// The size limit of a file that is read whole: over 140 bytes a particle at `MAX_PARTICLES`.
const MAX_BYTES: u64 = 8 << 30;
/// A format is told from this many bytes.
const START: u64 = 1 << 16;

const GZIP: &[u8] = b"\x1f\x8b";
const ZIP: &[u8] = b"PK\x03\x04";
const OTHER_COMPRESSIONS: [(&str, &[u8]); 3] = [("bzip2", b"BZh9"), ("xz", b"\xfd7zXZ"), ("zstd", b"\x28\xb5\x2f\xfd")];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Format {
    Npy,
    Npz,
    Gsd,
    Dump,
    Data,
    Xyz,
    /// Any other text.
    Table,
}

pub(super) trait Seekable: Read + Seek {}

impl<T: Read + Seek> Seekable for T {}

/// A file, of which only the start has been read.
pub(super) struct Source {
    /// In lower case, and without any `.gz`.
    extension: String,
    start: Vec<u8>,
    rest: Rest,
}

enum Rest {
    /// A regular file and its length in bytes.
    File(File, u64),
    /// A pipe, or a file that is being unpacked.
    Stream(Box<dyn Read>),
}

impl Source {
    pub fn open(path: &Path) -> io::Result<Self> {
        let (mut file, length) = files::open(path)?;
        let mut start = read_start(&mut file)?;
        let rest = if start.starts_with(GZIP) {
            let mut unpacked = MultiGzDecoder::new(Cursor::new(start).chain(file));
            start = read_start(&mut unpacked)?;
            Rest::Stream(Box::new(unpacked))
        } else if let Some(length) = length {
            Rest::File(file, length)
        } else {
            Rest::Stream(Box::new(file))
        };
        if let Some(text) = start.strip_prefix("\u{feff}".as_bytes()) {
            start = text.into();
        }
        let name = if extension(path) == "gz" { path.with_extension("") } else { path.into() };
        Ok(Self { extension: extension(&name), start, rest })
    }

    /// The content decides. Failing that the extension does, so that a damaged file gets its own reader's message.
    pub fn format(&self) -> Result<Format, Fault> {
        let text = String::from_utf8_lossy(&self.start);
        if let Some((name, _)) = OTHER_COMPRESSIONS.iter().find(|(_, magic)| self.start.starts_with(magic)) {
            return Err(format!("is compressed with {name}; unpack it, or use gzip").into());
        }
        Ok(match self.extension.as_str() {
            "xlsx" | "xls" | "ods" => return Err("is a spreadsheet; save the sheet as CSV".into()),
            "vtp" | "pvd" => return Err("this format is only written; use .csv, .npz, .data or .dump".into()),
            _ if self.start.starts_with(b"\x93NUMPY") => Format::Npy,
            _ if self.start.starts_with(ZIP) => Format::Npz,
            _ if self.start.starts_with(&gsd::MAGIC.to_ne_bytes()) => Format::Gsd,
            _ if lammps_dump::begins(&text) => Format::Dump,
            _ if lammps_data::begins(&text) => Format::Data,
            _ if xyz::begins(&text) => Format::Xyz,
            "npy" => Format::Npy,
            "npz" => Format::Npz,
            "gsd" => Format::Gsd,
            _ if text.contains('\0') => return Err(NOT_TEXT.into()),
            "xyz" | "extxyz" if !table::begins(&text) => Format::Xyz,
            _ => Format::Table,
        })
    }

    /// Whether the start is plainly that of a file of particles.
    pub fn holds_particles(&self) -> bool {
        self.format()
            .is_ok_and(|format| format != Format::Table || table::begins(&String::from_utf8_lossy(&self.start)))
    }

    pub fn into_stream(self) -> impl BufRead {
        let rest = match self.rest {
            Rest::File(file, _) => Box::new(file),
            Rest::Stream(stream) => stream,
        };
        BufReader::with_capacity(1 << 16, Cursor::new(self.start).chain(rest))
    }

    pub fn into_bytes(self) -> Result<Vec<u8>, Fault> {
        if let Rest::File(_, length) = self.rest {
            check_bytes(length)?;
        }
        let mut bytes = Vec::new();
        self.into_stream().take(MAX_BYTES + 1).read_to_end(&mut bytes).map_err(Fault::System)?;
        check_bytes(bytes.len() as u64).map(|()| bytes)
    }

    /// The whole file, at no particular position. A stream is read into memory.
    pub fn into_seekable(self) -> Result<Box<dyn Seekable>, Fault> {
        Ok(match self.rest {
            Rest::File(file, _) => Box::new(BufReader::new(file)),
            Rest::Stream(_) => Box::new(Cursor::new(self.into_bytes()?)),
        })
    }
}

fn read_start(reader: impl Read) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    reader.take(START).read_to_end(&mut start).map(|_| start)
}

pub(super) fn check_bytes(bytes: u64) -> Result<(), Fault> {
    if bytes > MAX_BYTES {
        return Err(format!("holds {bytes} bytes, and the limit is {MAX_BYTES}; keep one frame, or split it").into());
    }
    Ok(())
}
