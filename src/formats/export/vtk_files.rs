//! VTK's files: one `.vtp`, or one for each frame and a `.pvd` that lists them.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use tempfile::TempDir;

use super::{FrameFile, Layout, Still, main_path};
use crate::common::output::{OutputFile, TEMPORARY_PREFIX, check_writable};
use crate::formats::extension;
use crate::{Error, Result};

type WriteFrame = fn(&mut dyn Write, &Still) -> io::Result<()>;

pub(super) struct VtkFiles {
    /// The `.pvd` of a series, or else the one `.vtp`.
    file: OutputFile,
    /// For a series: the stem of the frames' file names, and the temporary folder that holds them until `commit`.
    series: Option<(String, TempDir)>,
    write: WriteFrame,
}

impl VtkFiles {
    pub fn create(path: &Path, layout: Layout, write: WriteFrame) -> Result<Self> {
        let path = &main_path(path, layout.is_trajectory);
        if extension(path) == "vtp" {
            return Ok(Self { file: OutputFile::create(path)?, series: None, write });
        }
        let stem = path.file_stem().and_then(|stem| stem.to_str()).filter(|stem| !stem.contains(char::is_control));
        let stem = stem.ok_or_else(|| Error::Input(format!("{}: XML cannot hold this name", path.display())))?;
        let mut file = OutputFile::create(path)?;
        let waiting = TempDir::with_prefix_in(TEMPORARY_PREFIX, file.folder()).map_err(|error| file.error(error))?;
        file.put(|out| {
            writeln!(out, "<?xml version=\"1.0\"?>\n<VTKFile type=\"Collection\" version=\"1.0\">\n<Collection>")
        })?;
        Ok(Self { file, series: Some((stem.into(), waiting)), write })
    }
}

impl FrameFile for VtkFiles {
    fn write(&mut self, still: &Still) -> Result<()> {
        let Some((stem, waiting)) = &self.series else { return self.file.put(|out| (self.write)(out, still)) };
        let name = format!("{stem}_{:06}.vtp", still.frame);
        let path = self.file.folder().join(&name);
        check_writable(&path).map_err(|source| Error::File { path, source })?;
        self.file.put(|index| {
            let mut piece = io::BufWriter::new(fs::File::create(waiting.path().join(&name))?);
            (self.write)(&mut piece, still)?;
            piece.into_inner()?.sync_all()?;
            let escaped = maud::html! { (name) }.into_string();
            writeln!(index, "<DataSet timestep=\"{:?}\" part=\"0\" file=\"{escaped}\"/>", still.time)
        })
    }

    fn commit(mut self: Box<Self>) -> Result<()> {
        if let Some((_, waiting)) = &self.series {
            let folder = self.file.folder();
            self.file.put(|index| {
                writeln!(index, "</Collection>\n</VTKFile>")?;
                index.flush()?;
                fs::read_dir(waiting)?.try_for_each(|entry| {
                    entry.and_then(|entry| fs::rename(entry.path(), folder.join(entry.file_name())))
                })
            })?;
        }
        self.file.commit()
    }
}
