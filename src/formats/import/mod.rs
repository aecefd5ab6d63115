//! Reads particles from a table, a NumPy file or a LAMMPS file. `docs/formats.md` describes each.

mod array;
mod columns;
mod lammps;
mod lammps_data;
mod lammps_dump;
mod materials;
mod numpy;
mod table;

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use glam::DVec2;

use self::materials::Materials;
use crate::common::bounds::Bounds;
use crate::world::limits::MAX_PARTICLES;
use crate::{Error, Result};

/// The size limit of a table or an unpacked NumPy file: over 140 bytes a particle at `MAX_PARTICLES`.
const MAX_BYTES: u64 = 8 << 30;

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

/// The box that a file says its particles are in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Cell {
    /// The lower left corner, in m.
    pub origin: DVec2,
    pub size: DVec2,
    /// False where the file does not say.
    pub periodic: [bool; 2],
}

/// What a file of particles holds.
#[derive(Debug, Default)]
pub(crate) struct Import {
    /// In the file's order, or for LAMMPS in order of id.
    pub rows: Vec<Row>,
    pub cell: Option<Cell>,
    /// The material names given to [`read`]; or, if it was given none, `default` and then those that the file names.
    pub materials: Vec<String>,
    /// What was passed over or assumed. Each names the file.
    pub warnings: Vec<String>,
}

/// Why a file was refused. [`read`] adds its name.
enum Fault {
    Content(String),
    System(io::Error),
}

impl<T: Into<String> + AsRef<str>> From<T> for Fault {
    fn from(message: T) -> Self {
        Self::Content(message.into())
    }
}

/// Whether the path's name marks a file of particles, as opposed to a scene or a checkpoint.
pub(crate) fn is_particle_file(path: &Path) -> bool {
    const EXTENSIONS: [&str; 13] =
        ["csv", "tsv", "txt", "dat", "npy", "npz", "dump", "lammpstrj", "data", "lmp", "xyz", "extxyz", "vtp"];
    let (name, extension) = (path.file_name().unwrap_or_default().to_string_lossy(), crate::formats::extension(path));
    // LAMMPS's own examples put the kind first: `data.pour`.
    let is_prefixed = name.starts_with("data.") || name.starts_with("dump.");
    EXTENSIONS.contains(&extension.as_str()) || (is_prefixed && !["toml", "carom"].contains(&extension.as_str()))
}

/// Reads the file at `path`, whose rows may name any of `materials`, or any at all if that is empty.
///
/// NumPy's files are known by their extension. LAMMPS's have no fixed one, and are known by their first lines.
pub(crate) fn read(path: &Path, materials: &[&str]) -> Result<Import> {
    let mut materials = Materials::new(materials);
    // Messages quote the file's text, so escape control characters before they reach a terminal.
    let plain = |c: char| if c.is_control() { c.escape_default().to_string() } else { c.into() };
    let named = |text: &str| format!("{}: {}", path.display(), text.chars().map(plain).collect::<String>());
    let mut import = read_unnamed(path, &mut materials).map_err(|fault| match fault {
        Fault::Content(message) => Error::Input(named(&message)),
        Fault::System(source) => Error::File { path: path.into(), source },
    })?;
    if import.rows.is_empty() {
        import.warnings.push("there are no rows below the header".into());
    }
    import.warnings.extend(materials.warning());
    import.warnings.iter_mut().for_each(|warning| *warning = named(warning));
    Ok(Import { materials: materials.into_names(), ..import })
}

fn read_unnamed(path: &Path, materials: &mut Materials) -> Result<Import, Fault> {
    let mut file = BufReader::with_capacity(1 << 16, File::open(path).map_err(Fault::System)?);
    let start = String::from_utf8_lossy(file.fill_buf().map_err(Fault::System)?).into_owned();
    match crate::formats::extension(path).as_str() {
        "npy" => numpy::read_npy(read_whole(file)?, materials),
        "npz" => numpy::read_npz(file, materials),
        "xlsx" | "xls" | "ods" => Err("is a spreadsheet; save the sheet as CSV".into()),
        "xyz" | "extxyz" | "vtp" | "pvd" => Err("this format is only written; use .csv, .npz, .data or .dump".into()),
        _ if lammps_dump::begins(&start) => lammps_dump::read(file, materials),
        _ if lammps_data::begins(&start) => lammps_data::read(file, materials),
        _ if start.contains('\0') => Err("is not UTF-8 text; save it as that".into()),
        _ => table::parse(&io::read_to_string(&read_whole(file)?[..]).map_err(Fault::System)?, materials),
    }
}

fn read_whole(file: BufReader<File>) -> Result<Vec<u8>, Fault> {
    check_bytes(file.get_ref().metadata().map_err(Fault::System)?.len())?;
    // A pipe has no length to ask for.
    let mut bytes = Vec::new();
    file.take(MAX_BYTES + 1).read_to_end(&mut bytes).map_err(Fault::System)?;
    check_bytes(bytes.len() as u64).map(|()| bytes)
}

fn check_bytes(bytes: u64) -> Result<(), Fault> {
    if bytes > MAX_BYTES {
        return Err(format!("holds {bytes} bytes, and the limit is {MAX_BYTES}; keep one frame, or split it").into());
    }
    Ok(())
}

fn check_count(count: u64) -> Result<usize, String> {
    if count > MAX_PARTICLES as u64 {
        return Err(format!("there are {count} particles, and a scene holds at most {MAX_PARTICLES}"));
    }
    Ok(count as usize)
}

impl Cell {
    fn new(origin: DVec2, size: DVec2, periodic: [bool; 2]) -> Result<Self, String> {
        for axis in 0..2 {
            Bounds::ANY.check(origin[axis]).map_err(|fault| format!("the box's corner {fault}"))?;
            Bounds::POSITIVE.check(size[axis]).map_err(|fault| format!("the box's size {fault}"))?;
        }
        Ok(Self { origin, size, periodic })
    }

    /// Brings a position that is past a periodic side back into the box.
    fn wrap(&self, position: &mut [f64; 2]) {
        for axis in (0..2).filter(|&axis| self.periodic[axis]) {
            let (low, size) = (self.origin[axis], self.size[axis]);
            if !(low..=low + size).contains(&position[axis]) {
                position[axis] = low + (position[axis] - low).rem_euclid(size);
            }
        }
    }
}

/// The warning that these columns were not read, if there are any.
fn ignored(titles: &[&str]) -> Option<String> {
    (!titles.is_empty()).then(|| format!("ignored columns: {}", titles.join(", ")))
}
