//! An output file that appears whole or not at all.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::files::File;
use crate::{Error, Result};

pub(crate) const TEMPORARY_PREFIX: &str = ".carom-";
/// The longest chain of links that is followed, as in Linux.
const MAX_LINKS: usize = 40;

/// A buffered file, written beside its target and moved there by [`commit`](Self::commit). Dropping it leaves the
/// target as it was. A pipe or a device, such as `/dev/stdout`, is written directly.
#[derive(Debug)]
pub(crate) struct OutputFile {
    /// As the user named it.
    path: PathBuf,
    writer: BufWriter<File>,
    /// The temporary file and the path that it is to replace.
    pending: Option<(TempPath, PathBuf)>,
}

impl OutputFile {
    /// Call this before the work whose result it will hold, so that a bad path fails early.
    pub fn create(path: &Path) -> Result<Self> {
        let (file, pending) = open(path).map_err(|source| Error::File { path: path.into(), source })?;
        Ok(Self { path: path.into(), writer: BufWriter::with_capacity(1 << 16, file), pending })
    }

    /// An error that names this file.
    pub fn error(&self, source: impl Into<io::Error>) -> Error {
        Error::File { path: self.path.clone(), source: source.into() }
    }

    /// The folder for temporary parts of this file. It is on the target's disk, since they may be large.
    pub fn folder(&self) -> PathBuf {
        self.pending.as_ref().and_then(|(_, target)| target.parent()).map_or_else(std::env::temp_dir, Path::to_owned)
    }

    /// Lets `write` write, and names this file in its error.
    pub fn put<T>(&mut self, write: impl FnOnce(&mut BufWriter<File>) -> io::Result<T>) -> Result<T> {
        write(&mut self.writer).map_err(|source| self.error(source))
    }

    /// Puts the finished file in place.
    pub fn commit(mut self) -> Result<()> {
        self.writer.flush().map_err(|source| self.error(source))?;
        #[cfg(target_arch = "wasm32")]
        super::files::write(&self.path, std::mem::take(self.writer.get_mut().get_mut()));
        #[cfg(not(target_arch = "wasm32"))]
        if let Some((temporary, target)) = self.pending.take() {
            self.writer.get_ref().sync_all().map_err(|source| self.error(source))?;
            temporary.persist(&target).map_err(|failure| self.error(failure.error))?;
            // This makes the new name outlast a power cut. Not every system can, and the file is in place either way.
            drop(File::open(target.parent().unwrap_or(&target)).and_then(|folder| folder.sync_all()));
        }
        Ok(())
    }
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

#[cfg(target_arch = "wasm32")]
fn open(_: &Path) -> io::Result<(File, Option<(TempPath, PathBuf)>)> {
    Ok((File::default(), None))
}

#[cfg(not(target_arch = "wasm32"))]
fn open(path: &Path) -> io::Result<(File, Option<(TempPath, PathBuf)>)> {
    let existing = fs::metadata(path).ok();
    let is_stream = existing.as_ref().is_some_and(|metadata| !metadata.is_file());
    let target = if is_stream { None } else { follow_links(path)? };
    let Some(target) = target else {
        return Ok((File::options().append(true).open(path)?, None));
    };
    check_writable(&target)?;
    let folder = target.parent().unwrap_or(&target);
    // Create the file ourselves to get the default permissions: tempfile's are for the owner alone.
    let temporary = tempfile::Builder::new().prefix(TEMPORARY_PREFIX).make_in(folder, |path| File::create_new(path))?;
    let (file, temporary) = temporary.into_parts();
    if let Some(metadata) = existing {
        file.set_permissions(metadata.permissions())?;
    }
    Ok((file, Some((temporary, target))))
}

/// The file that a path leads to, which need not exist. Replacing that keeps the links. None if the path leads to an
/// open descriptor, as `/dev/stdout` does even when the shell has redirected it to a regular file.
fn follow_links(path: &Path) -> io::Result<Option<PathBuf>> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        let folder = path.parent().unwrap_or(&path);
        let is_descriptors =
            |real: PathBuf| real == Path::new("/dev/fd") || (real.starts_with("/proc") && real.ends_with("fd"));
        if fs::canonicalize(folder).is_ok_and(is_descriptors) {
            return Ok(None);
        } else if !path.is_symlink() {
            return Ok(Some(path));
        }
        path = folder.join(fs::read_link(&path)?);
    }
    Err(io::Error::other("its links form a loop"))
}

/// Refuses a file that exists and may not be written. Renaming over it would need only the folder's permission.
pub(crate) fn check_writable(path: &Path) -> io::Result<()> {
    match fs::metadata(path) {
        Err(_) => Ok(()),
        // The system would let root write, but the mark says that the file is to be kept.
        Ok(metadata) if metadata.permissions().readonly() => {
            Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"))
        }
        Ok(_) => fs::File::options().write(true).open(path).map(drop),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_target_changes_only_on_commit() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("out.csv");
        fs::write(&path, "old").unwrap();
        for (commit, expected) in [(false, "old"), (true, "new")] {
            let mut file = OutputFile::create(&path).unwrap();
            file.write_all(b"new").unwrap();
            file.flush().unwrap();
            if commit {
                file.commit().unwrap()
            } else {
                drop(file)
            }
            assert_eq!(fs::read_to_string(&path).unwrap(), expected);
            assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
        }
    }

    #[cfg(unix)]
    #[test]
    fn permissions_are_those_of_a_plain_file_and_links_are_kept() {
        let folder = tempfile::tempdir().unwrap();
        let [plain, fresh, link] = ["plain", "fresh", "link"].map(|name| folder.path().join(name));
        fs::write(&plain, "old").unwrap();
        OutputFile::create(&fresh).unwrap().commit().unwrap();
        assert_eq!(fs::metadata(&fresh).unwrap().permissions(), fs::metadata(&plain).unwrap().permissions());

        std::os::unix::fs::symlink(&plain, &link).unwrap();
        OutputFile::create(&link).unwrap().commit().unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read_to_string(&plain).unwrap(), "");
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn a_link_is_a_stream_only_if_it_leads_to_a_descriptor() {
        use std::os::fd::AsRawFd;
        use std::os::unix::fs::symlink;

        let folder = tempfile::tempdir_in("/dev/shm").or_else(|_| tempfile::tempdir()).unwrap();
        let [plain, link, stream, ring] = ["plain", "link", "stream", "ring"].map(|name| folder.path().join(name));
        let after_writing = |path: &Path, text: &str| {
            let mut file = OutputFile::create(path).unwrap();
            file.write_all(text.as_bytes()).unwrap();
            file.commit().unwrap();
            fs::read_to_string(&plain).unwrap()
        };
        // At first the link leads to nothing.
        symlink("plain", &link).unwrap();
        assert_eq!([after_writing(&link, "one"), after_writing(&link, "two")], ["one", "two"]);
        let open = File::open(&plain).unwrap();
        symlink(format!("/dev/fd/{}", open.as_raw_fd()), &stream).unwrap();
        assert_eq!(after_writing(&stream, " more"), "two more");
        symlink("ring", &ring).unwrap();
        assert!(OutputFile::create(&ring).unwrap_err().to_string().contains("loop"));
    }
}
