//! Writes time-averaged fields: one average, or one for each window of a run.

use std::io::{self, Write};
use std::path::Path;

use super::archive::Archive;
use super::vtk_files::VtkFiles;
use super::{unknown, vtk};
use crate::formats::csv_file::CsvFile;
use crate::formats::extension;
use crate::{FieldCell, Fields, Result};

/// In the order of [`numbers`].
const COLUMNS: [&str; 12] = [
    "number_density",
    "density",
    "area_fraction",
    "vx",
    "vy",
    "temperature",
    "stress_xx",
    "stress_xy",
    "stress_yy",
    "kinetic_stress_xx",
    "kinetic_stress_xy",
    "kinetic_stress_yy",
];

fn numbers(cell: &FieldCell) -> [f64; 12] {
    let ([vx, vy], [xx, xy, yy], kinetic) = (cell.velocity, cell.stress, cell.kinetic_stress);
    [
        cell.number_density,
        cell.density,
        cell.area_fraction,
        vx,
        vy,
        cell.temperature,
        xx,
        xy,
        yy,
        kinetic[0],
        kinetic[1],
        kinetic[2],
    ]
}

/// The middle of a column of cells, or of a row, in m.
fn centre(fields: &Fields, axis: usize, index: usize) -> f64 {
    fields.origin[axis] + (index as f64 + 0.5) * fields.cell_size[axis]
}

/// A file that takes averages as they come, and appears whole or not at all. It needs the `files` feature.
pub struct FieldFile {
    format: Format,
    is_series: bool,
    windows: u64,
}

enum Format {
    Table(Box<CsvFile>),
    Numpy(Archive),
    Vtk(VtkFiles),
}

impl FieldFile {
    /// Starts a `.npz`, `.vti`, `.pvd` or `.csv` file. Only a series may be given more than one average.
    pub fn create(path: &Path, is_series: bool) -> Result<Self> {
        let format = match extension(path).as_str() {
            "" | "csv" => {
                let columns = [&["frame", "x", "y"][usize::from(!is_series)..], &COLUMNS].concat();
                Format::Table(CsvFile::create(path, &columns)?.into())
            }
            "npz" => Format::Numpy(Archive::create(path)?),
            "vti" | "pvd" => Format::Vtk(VtkFiles::create(path, is_series, "vti")?),
            _ => return Err(unknown(path, ".npz, .vti, .pvd or .csv for fields")),
        };
        Ok(Self { format, is_series, windows: 0 })
    }

    /// Adds the averages of a window that ends at this frame and this time, in s.
    pub fn write(&mut self, fields: &Fields, frame: u64, time: f64) -> Result<()> {
        let [across, up] = fields.counts;
        self.windows += 1;
        match &mut self.format {
            Format::Table(file) => fields.cells.iter().enumerate().try_for_each(|(index, cell)| {
                let place = [centre(fields, 0, index % across), centre(fields, 1, index / across)];
                file.write((self.is_series.then_some(frame).as_slice(), place, numbers(cell)))
            }),
            Format::Numpy(archive) => {
                if self.windows == 1 {
                    archive.append("x", (0..across).map(|index| centre(fields, 0, index)))?;
                    archive.append("y", (0..up).map(|index| centre(fields, 1, index)))?;
                    archive.append("cell_size", fields.cell_size)?;
                }
                for (index, name) in COLUMNS.into_iter().enumerate() {
                    archive.append(name, fields.cells.iter().map(|cell| numbers(cell)[index]))?;
                    archive.reshape(name, &[self.windows, up as u64, across as u64][usize::from(!self.is_series)..]);
                }
                archive.append("frames", [frame as i64])?;
                archive.append("times", [time])?;
                archive.append("samples", [fields.samples as i64])
            }
            Format::Vtk(files) => files.write(frame, time, |out| image(out, fields, time)),
        }
    }

    /// Puts the finished file in place.
    pub fn commit(self) -> Result<()> {
        match self.format {
            Format::Table(file) => file.commit(),
            Format::Numpy(archive) => archive.commit(),
            Format::Vtk(files) => files.commit(),
        }
    }
}

/// Writes VTK's XML ImageData, with the averages as the data of its cells.
fn image(out: &mut dyn Write, fields: &Fields, time: f64) -> io::Result<()> {
    let Fields { counts: [across, up], origin: [x, y], cell_size: [width, height], cells, .. } = fields;
    let extent = format!("0 {across} 0 {up} 0 0");
    vtk::head(out, "ImageData")?;
    writeln!(out, "<ImageData WholeExtent=\"{extent}\" Origin=\"{x:?} {y:?} 0\" Spacing=\"{width:?} {height:?} 1\">")?;
    writeln!(out, "<FieldData>")?;
    vtk::constant(out, "TimeValue", time)?;
    vtk::constant(out, "samples", fields.samples as f64)?;
    writeln!(out, "</FieldData>\n<Piece Extent=\"{extent}\">\n<CellData Scalars=\"density\" Vectors=\"velocity\">")?;
    vtk::vectors(out, "velocity", cells.iter().map(|cell| cell.velocity))?;
    for (index, name) in COLUMNS.into_iter().enumerate().filter(|(_, name)| !["vx", "vy"].contains(name)) {
        vtk::scalars(out, name, cells.iter().map(|cell| numbers(cell)[index]))?;
    }
    writeln!(out, "</CellData>\n</Piece>\n</ImageData>\n</VTKFile>")
}
