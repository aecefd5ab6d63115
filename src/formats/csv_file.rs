//! A CSV file that appears whole or not at all.

use std::io;
use std::path::Path;

use serde::Serialize;

use crate::common::output::OutputFile;
use crate::{Error, Result};

pub(crate) struct CsvFile {
    writer: csv::Writer<OutputFile>,
}

impl CsvFile {
    /// Starts the file with its header. A path with no extension is taken too, for the sake of `/dev/stdout`.
    pub fn create(path: &Path, columns: &[impl AsRef<[u8]>]) -> Result<Self> {
        if let Some(extension) = path.extension().filter(|extension| !extension.eq_ignore_ascii_case("csv")) {
            let (path, extension) = (path.display(), extension.display());
            return Err(Error::Input(format!("{path}: cannot write a .{extension} file; use .csv")));
        }
        let mut file =
            Self { writer: csv::WriterBuilder::new().has_headers(false).from_writer(OutputFile::create(path)?) };
        file.writer.write_record(columns).map_err(|error| file.error(error))?;
        Ok(file)
    }

    /// Writes one row. Nested tuples and arrays are flattened.
    pub fn write(&mut self, row: impl Serialize) -> Result<()> {
        self.writer.serialize(row).map_err(|error| self.error(error))
    }

    pub fn commit(mut self) -> Result<()> {
        self.writer.flush().map_err(|error| self.writer.get_ref().error(error))?;
        self.writer.into_inner().map_err(|failure| Error::Input(failure.to_string()))?.commit()
    }

    fn error(&self, error: csv::Error) -> Error {
        // The kind tells a closed pipe from a failure, and csv's own conversion would lose it.
        let kind = if let csv::ErrorKind::Io(source) = error.kind() { source.kind() } else { io::ErrorKind::Other };
        self.writer.get_ref().error(io::Error::new(kind, error))
    }
}
