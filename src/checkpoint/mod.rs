//! Checkpoints: a [`Snapshot`] as a `.carom` file. `docs/checkpoints.md` gives the layout, and how to change it.

mod check_joints;
mod check_links;
mod check_numbers;
mod check_run;
mod check_state;
mod check_world;
mod envelope;
mod format_1;
mod format_3;
mod schema;
mod serialise;
mod stored;

use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::Arc;

use bytemuck::Pod;
use serde::{Deserialize, Serialize};

use self::envelope::Contents;
use self::stored::Stored;
use crate::common::files;
use crate::common::output::OutputFile;
use crate::layout::columns::COLUMNS;
use crate::planner::run::Run;
use crate::world::state::State;
use crate::{Error, Event, Result};

/// What is wrong with a file, as the end of a sentence.
type Fault = String;

#[derive(Serialize, Deserialize)]
struct Header {
    /// The release that wrote the file. Only people read it.
    writer: String,
    /// The arrays that follow the header, in order.
    arrays: Vec<Array>,
    snapshot: schema::Snapshot,
}

#[derive(Serialize, Deserialize)]
struct Array {
    name: String,
    /// Words of 32 bits in each item.
    width: usize,
    count: usize,
}

impl Snapshot {
    /// Writes a checkpoint. The file is replaced in one step, so a failure or a kill leaves an earlier one as it was.
    ///
    /// # Errors
    /// [`Error::File`] if it cannot be written. [`Error::Input`] if the run has gone so far past a limit that
    /// [`load`](Self::load) would refuse the file.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.check_loadable()?;
        let mut file = OutputFile::create(path.as_ref())?;
        file.put(|out| self.write(out))?;
        file.commit()
    }

    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let State { discs, bounds, lists, columns, links } = &self.state;
        let ids: Vec<u32> = bounds.iter().map(|bound| bound.id).collect();
        let (arrays, words): (Vec<_>, Vec<_>) = [
            array("particles", discs),
            array("ids", &ids),
            array("contact_starts", &lists.starts),
            array("contacts", &lists.entries),
            array("images", &self.images),
        ]
        .into_iter()
        .chain(
            [array("links", &self.run.world.links.items), array("link_states", links)]
                .into_iter()
                .filter(|_| !links.is_empty()),
        )
        .chain(columns.iter().map(|(name, values)| array(&format!("column.{name}"), values)))
        .unzip();
        let header = Header { writer: env!("CARGO_PKG_VERSION").into(), arrays, snapshot: Stored::store(self) };
        envelope::write(out, &header, &words)
    }

    /// Reads a checkpoint that this release or any earlier one wrote.
    ///
    /// # Errors
    /// [`Error::File`] if it cannot be read, [`Error::Damaged`] if it is not a whole and sound checkpoint, and
    /// [`Error::Newer`] if only a later release can read it.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let (file, length) = files::open(path).map_err(|source| Error::File { path: path.into(), source })?;
        Self::read(file, length, path)
    }

    fn read(source: impl Read, length: Option<u64>, path: &Path) -> Result<Self> {
        let contents = envelope::read(source, length, path)?;
        decode(&contents).map_err(|reason| damaged(path, reason))
    }

    /// Whatever is saved must load, and must not replace a checkpoint that does.
    fn check_loadable(&self) -> Result<()> {
        self.check().map_err(|fault| Error::Input(format!("frame {} cannot be saved: {fault}", self.frame())))
    }

    fn check(&self) -> Result<(), Fault> {
        // Each check relies on those before it.
        check_numbers::check(&self.run)?;
        check_world::check(&self.run.world)?;
        check_joints::check(&self.run)?;
        let primitives = check_run::check(&self.run)?;
        check_state::check(self, primitives)?;
        check_links::check(self)
    }
}

fn damaged(path: &Path, reason: impl Into<Fault>) -> Error {
    // The reason may quote the file, so strip control characters that a terminal would act on.
    Error::Damaged { path: path.into(), reason: reason.into().replace(char::is_control, " ") }
}

fn array<'a, T: Pod>(name: &str, items: &'a [T]) -> (Array, &'a [u32]) {
    (Array { name: name.into(), width: size_of::<T>() / 4, count: items.len() }, bytemuck::cast_slice(items))
}

fn decode_header(contents: &Contents) -> Result<Header, Box<dyn std::error::Error>> {
    // A browser reads every format through a tree of values, so that its module holds one reader and not two.
    if contents.format > 1 && cfg!(not(target_arch = "wasm32")) {
        return Ok(ciborium::from_reader(contents.header())?);
    }
    let mut header = ciborium::from_reader(contents.header())?;
    if contents.format == 1 {
        format_1::upgrade_header(&mut header).ok_or("a field is missing")?;
    }
    Ok(header.deserialized()?)
}

fn decode(contents: &Contents) -> Result<Snapshot, Fault> {
    let header = decode_header(contents).map_err(|error| format!("its header is wrong: {error}"))?;
    let mut bytes = contents.arrays();
    let mut arrays = Vec::new();
    for array in &header.arrays {
        let length = array.count.saturating_mul(array.width).saturating_mul(4);
        arrays.push((array, bytes.split_off(..length).ok_or("its arrays are shorter than its header says")?));
    }
    require(bytes.is_empty(), "its arrays are longer than its header says")?;

    let mut snapshot = header.snapshot.load();
    if contents.format <= 3 {
        format_3::upgrade(&mut snapshot);
    }
    let (discs, ids) = (items(&arrays, "particles")?, items::<u32>(&arrays, "ids")?);
    require(discs.len() == ids.len(), "its particles and ids differ in number")?;
    discs.into_iter().zip(ids).for_each(|(disc, id)| snapshot.state.push(disc, id));
    snapshot.state.lists.starts = items(&arrays, "contact_starts")?;
    snapshot.state.lists.entries = match contents.format {
        1 => items(&arrays, "contacts")?.into_iter().map(format_1::entry).collect(),
        _ => items(&arrays, "contacts")?,
    };
    snapshot.images = items(&arrays, "images")?;
    if arrays.iter().any(|(array, _)| array.name == "links") {
        Arc::make_mut(&mut Arc::make_mut(&mut snapshot.run.world).links).items = items(&arrays, "links")?;
        snapshot.state.links = items(&arrays, "link_states")?;
    }
    for (Array { name: key, .. }, _) in &arrays {
        let Some(name) = key.strip_prefix("column.") else { continue };
        let name = COLUMNS.iter().find(|&&known| known == name).ok_or("it has a column that this release lacks")?;
        let values = items(&arrays, key)?;
        require(values.len() == snapshot.state.discs.len(), "a column is not as long as its particles")?;
        snapshot.state.columns.insert(name, values);
    }
    if contents.format == 1 {
        format_1::split_body_contacts(&mut snapshot)?;
    }
    snapshot.check().map(|()| snapshot)
}

fn items<T: Pod>(arrays: &[(&Array, &[u8])], name: &str) -> Result<Vec<T>, Fault> {
    let found = arrays.iter().find(|(array, _)| array.name == name && array.width == size_of::<T>() / 4);
    let mut items = bytemuck::pod_collect_to_vec(found.ok_or_else(|| format!("it has no proper array of {name}"))?.1);
    bytemuck::cast_slice_mut(&mut items).iter_mut().for_each(|word: &mut u32| *word = u32::from_le(*word));
    Ok(items)
}

fn require(holds: bool, fault: &str) -> Result<(), Fault> {
    if holds { Ok(()) } else { Err(fault.into()) }
}

/// A simulation at the end of a frame. A simulation [restored](crate::Simulation::restore) from it continues with the
/// same bits as the original, on any back end.
#[derive(Clone, Debug)]
pub struct Snapshot {
    pub(crate) run: Run,
    /// The contacts whose beginning has been reported, and whose end has not.
    pub(crate) contacts: Vec<Event>,
    /// Canonical: by id, with no empty slots.
    pub(crate) state: State,
    /// Each particle's net crossings of the periodic sides, or empty if not counted. A simulation does not keep them.
    pub(crate) images: Vec<[i32; 2]>,
}

impl Snapshot {
    /// The number of frames that had been stepped.
    pub fn frame(&self) -> u64 {
        self.run.frame
    }

    /// The gravity of the next frame, in m/s².
    pub(crate) fn gravity(&self) -> glam::DVec2 {
        self.run.planner.gravity * self.run.units.acceleration()
    }
}
