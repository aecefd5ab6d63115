//! Reads a file of particles. `docs/formats.md` describes each format.

mod array;
mod cell;
mod columns;
mod gsd;
mod lammps_bonds;
mod lammps_data;
mod lammps_dump;
mod lines;
mod materials;
mod numpy;
mod packing;
mod source;
mod table;
mod units;
mod xyz;

use std::io;
use std::path::Path;

pub(crate) use self::cell::Cell;
use self::materials::Materials;
use self::source::{Format, Source};
use crate::formats::bonds::{BondType, Bonds};
use crate::formats::measured::MEASURED_COLUMNS;
use crate::world::World;
use crate::world::limits::MAX_PARTICLES;
use crate::{Error, Result};

const NOT_TEXT: &str = "is not UTF-8 text; save it as that";

/// One particle, in SI units. Its mass and material are `None` if the file leaves them out.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Row {
    /// The line of a text file, from 1, as a spreadsheet shows it; or the index in an array, from 0.
    pub line: usize,
    pub position: [f64; 2],
    pub velocity: [f64; 2],
    pub spin: f64,
    pub radius: f64,
    pub mass: Option<f64>,
    /// An index into [`Import::materials`].
    pub material: Option<usize>,
}

/// What a file of particles holds.
#[derive(Debug, Default)]
pub(crate) struct Import {
    /// In the file's order, or for LAMMPS and XYZ in order of id.
    pub rows: Vec<Row>,
    pub bonds: Bonds,
    pub cell: Option<Cell>,
    /// How far the periodic image above lies to the right, in m. The rows are within the upright `cell` all the same.
    pub tilt: f64,
    /// The material names given to [`read`]; or, if it was given none, `default` and then those that the file names.
    pub materials: Vec<String>,
    /// What was passed over or assumed. Each names the file.
    pub warnings: Vec<String>,
}

impl Import {
    /// Refuses a world in which a tilted packing would not meet itself across the top and the bottom as it did.
    pub fn check_tilt(&self, path: &Path, world: &World) -> Result<()> {
        let (tilt, widths) = (self.tilt, (self.tilt - world.shear_offset) / world.size.x);
        if tilt != 0.0 && world.is_periodic(1) && (widths - widths.round()).abs() > 1e-6 {
            return Err(Error::Input(format!(
                "{}: its box is tilted; set world.shear_offset = {tilt:?}",
                path.display()
            )));
        }
        Ok(())
    }
}

/// Why a file was refused.
enum Fault {
    Content(String),
    System(io::Error),
}

impl Fault {
    fn in_file(self, path: &Path) -> Error {
        match self {
            Self::Content(message) => Error::Input(named(path, &message)),
            Self::System(source) => Error::File { path: path.into(), source },
        }
    }
}

/// Messages quote the file's text, so this escapes control characters before they reach a terminal.
fn named(path: &Path, text: &str) -> String {
    let plain = |c: char| if c.is_control() { c.escape_default().to_string() } else { c.into() };
    format!("{}: {}", path.display(), text.chars().map(plain).collect::<String>())
}

impl<T: Into<String> + AsRef<str>> From<T> for Fault {
    fn from(message: T) -> Self {
        Self::Content(message.into())
    }
}

/// Whether the file holds particles, as opposed to a scene or a checkpoint. Its name decides, or else its start.
pub(crate) fn is_particle_file(path: &Path) -> bool {
    const EXTENSIONS: &str = "csv tsv txt dat npy npz dump lammpstrj data lmp xyz extxyz gsd vtp gz bz2 xz zst";
    let (name, extension) = (path.file_name().unwrap_or_default().to_string_lossy(), crate::formats::extension(path));
    if ["toml", "carom", "svg"].contains(&extension.as_str()) {
        return false;
    }
    // LAMMPS's own examples put the kind first: `data.pour`.
    let is_named =
        EXTENSIONS.split(' ').any(|known| known == extension) || name.starts_with("data.") || name.starts_with("dump.");
    // Looking into a pipe would use up its start.
    is_named || (path.is_file() && Source::open(path).is_ok_and(|source| source.holds_particles()))
}

/// Reads the file at `path`, whose rows may name any of `materials`, or any at all if that is empty.
pub(crate) fn read(path: &Path, materials: &[&str]) -> Result<Import> {
    let mut materials = Materials::new(materials);
    let mut import = read_unnamed(path, &mut materials).map_err(|fault| fault.in_file(path))?;
    if import.rows.is_empty() {
        import.warnings.push("there are no rows of particles".into());
    }
    import.warnings.extend(materials.warnings());
    import.warnings.iter_mut().for_each(|warning| *warning = named(path, warning));
    Ok(Import { materials: materials.into_names(), ..import })
}

/// Reads a table of links. What it leaves out is as in `usual`.
pub(crate) fn read_links(path: &Path, usual: BondType) -> Result<Bonds> {
    let read = || -> Result<_, Fault> {
        let bytes = Source::open(path).map_err(Fault::System)?.into_bytes()?;
        Ok(table::links::parse(str::from_utf8(&bytes).map_err(|_| NOT_TEXT)?, usual)?)
    };
    read().map_err(|fault| fault.in_file(path))
}

fn read_unnamed(path: &Path, materials: &mut Materials) -> Result<Import, Fault> {
    let source = Source::open(path).map_err(Fault::System)?;
    let format = source.format()?;
    #[cfg(target_arch = "wasm32")]
    if format != Format::Table {
        const ADVICE: &str =
            "the npm package reads only tables of text; `carom run FILE --frames 0 --out F.csv` makes one";
        return READ_ANY.get().ok_or(ADVICE)?(format, source, materials);
    }
    if cfg!(target_arch = "wasm32") { read_table(source, materials) } else { read_any(format, source, materials) }
}

fn read_table(source: Source, materials: &mut Materials) -> Result<Import, Fault> {
    Ok(table::parse(str::from_utf8(&source.into_bytes()?).map_err(|_| NOT_TEXT)?, materials)?.flatten()?)
}

fn read_any(format: Format, source: Source, materials: &mut Materials) -> Result<Import, Fault> {
    let packing = match format {
        Format::Npy => numpy::read_npy(source.into_bytes()?, materials)?,
        Format::Npz => numpy::read_npz(source.into_seekable()?, materials)?,
        Format::Gsd => gsd::read(source.into_seekable()?, materials)?,
        Format::Dump => lammps_dump::read(source.into_stream(), materials)?,
        Format::Data => lammps_data::read(source.into_stream(), materials)?,
        Format::Xyz => xyz::read(source.into_stream(), materials)?,
        Format::Table => return read_table(source, materials),
    };
    Ok(packing.flatten()?)
}

#[cfg(target_arch = "wasm32")]
type Reader = fn(Format, Source, &mut Materials) -> Result<Import, Fault>;
#[cfg(target_arch = "wasm32")]
static READ_ANY: std::sync::OnceLock<Reader> = std::sync::OnceLock::new();

/// Lets scenes import the files of NumPy, HOOMD, LAMMPS and OVITO. A module that never calls this is spared their readers.
#[cfg(target_arch = "wasm32")]
pub fn read_every_format() {
    READ_ANY.get_or_init(|| read_any);
}

fn check_count(count: u64) -> Result<usize, String> {
    if count > MAX_PARTICLES as u64 {
        return Err(format!("there are {count} particles, and a scene holds at most {MAX_PARTICLES}"));
    }
    Ok(count as usize)
}

/// The warning for a LAMMPS file that says it is in other units than SI. `lj` has no scale of its own.
fn units_warning(units: &str) -> Option<String> {
    (!["si", "lj"].contains(&units)).then(|| format!("its units are `{units}`, but its numbers are read as SI"))
}

/// The warning that these columns were not read, if there are any. Measurements follow from the state, so need none.
fn ignored(titles: &[&str]) -> Option<String> {
    let titles: Vec<_> = titles.iter().copied().filter(|title| !MEASURED_COLUMNS.contains(title)).collect();
    (!titles.is_empty()).then(|| format!("ignored columns: {}", titles.join(", ")))
}
