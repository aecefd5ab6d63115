//! Opening files. A page has no file system, so there they are kept in memory.

#[cfg(target_arch = "wasm32")]
pub use self::in_memory::*;
#[cfg(not(target_arch = "wasm32"))]
pub(crate) use self::on_disk::*;

#[cfg(not(target_arch = "wasm32"))]
mod on_disk {
    pub(crate) use std::fs::File;
    use std::io;
    use std::path::Path;

    /// A file to read, and its length in bytes. A pipe has no length.
    pub(crate) fn open(path: &Path) -> io::Result<(File, Option<u64>)> {
        let file = File::open(path)?;
        let metadata = file.metadata()?;
        Ok((file, metadata.is_file().then_some(metadata.len())))
    }

    /// Fails if there is no such file. Unlike opening, that leaves a pipe alone.
    pub(crate) fn check_exists(path: &Path) -> io::Result<()> {
        path.metadata().map(drop)
    }
}

/// There is one folder, so only a path's last part counts.
#[cfg(target_arch = "wasm32")]
mod in_memory {
    use std::io::{self, Cursor};
    use std::path::Path;
    use std::sync::{Mutex, PoisonError};

    pub(crate) type File = Cursor<Vec<u8>>;
    /// Each file's name and bytes. A later one hides an earlier one of its name.
    type Folder = Vec<(String, Vec<u8>)>;

    static GIVEN: Mutex<Folder> = Mutex::new(Vec::new());
    static WRITTEN: Mutex<Folder> = Mutex::new(Vec::new());

    fn name_of(path: &Path) -> String {
        path.file_name().unwrap_or_default().to_string_lossy().into()
    }

    /// Replaces the files that Carom can read. Each has a name and its bytes.
    pub fn set_files(files: impl IntoIterator<Item = (String, Vec<u8>)>) {
        let files = files.into_iter().map(|(name, bytes)| (name_of(name.as_ref()), bytes));
        *GIVEN.lock().unwrap_or_else(PoisonError::into_inner) = files.collect();
    }

    /// The files that Carom has written since the last call.
    pub fn take_written() -> Vec<(String, Vec<u8>)> {
        std::mem::take(&mut WRITTEN.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub(crate) fn open(path: &Path) -> io::Result<(File, Option<u64>)> {
        let given = GIVEN.lock().unwrap_or_else(PoisonError::into_inner);
        let missing = || io::Error::new(io::ErrorKind::NotFound, "no such file was given with the scene");
        let (_, bytes) = given.iter().rfind(|(name, _)| *name == name_of(path)).ok_or_else(missing)?;
        Ok((Cursor::new(bytes.clone()), Some(bytes.len() as u64)))
    }

    pub(crate) fn check_exists(path: &Path) -> io::Result<()> {
        open(path).map(drop)
    }

    pub(crate) fn write(path: &Path, bytes: Vec<u8>) {
        WRITTEN.lock().unwrap_or_else(PoisonError::into_inner).push((name_of(path), bytes));
    }
}
