//! Keeping compiled kernels on disk between runs. Only Vulkan offers that; Metal and Direct3D drivers keep their own.
//!
//! The cache only saves time, so a file that cannot be read or written is passed over in silence.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use xxhash_rust::xxh3::xxh3_64;

/// A larger file is started afresh, since it also holds the kernels of every earlier release.
const MAX_BYTES: u64 = 64 << 20;

#[derive(Debug)]
pub(crate) struct PipelineCache {
    pub pipelines: wgpu::PipelineCache,
    path: PathBuf,
    /// The length of the data as last read or written. A cache only grows, so the same length means nothing new.
    saved_bytes: AtomicUsize,
}

impl PipelineCache {
    /// The device's cache in `CAROM_CACHE`, or else in the user's cache folder.
    pub fn open(device: &wgpu::Device) -> Option<Self> {
        let name = wgpu::util::pipeline_cache_key(&device.adapter_info())
            .filter(|_| device.features().contains(wgpu::Features::PIPELINE_CACHE))?;
        let folder = std::env::var_os("CAROM_CACHE").map(PathBuf::from);
        let path = folder.or_else(|| Some(dirs::cache_dir()?.join("carom")))?.join(name);
        let data = read(&path);
        let descriptor = wgpu::PipelineCacheDescriptor { label: None, data: data.as_deref(), fallback: true };
        // Safety: the checksum shows that the data is what `get_data` gave, and wgpu checks that it is this driver's.
        let pipelines = unsafe { device.create_pipeline_cache(&descriptor) };
        Some(Self { pipelines, path, saved_bytes: data.map_or(0, |data| data.len()).into() })
    }

    pub fn save(&self) {
        if let Some(data) = self.pipelines.get_data()
            && self.saved_bytes.swap(data.len(), Ordering::Relaxed) != data.len()
        {
            let _ = write(&self.path, &data);
        }
    }
}

/// A file's data, if it matches the checksum that it starts with. A driver may crash on damaged data.
fn read(path: &Path) -> Option<Vec<u8>> {
    path.metadata().ok().filter(|metadata| metadata.len() <= MAX_BYTES)?;
    let bytes = std::fs::read(path).ok()?;
    let (checksum, data) = bytes.split_first_chunk()?;
    (u64::from_le_bytes(*checksum) == xxh3_64(data)).then(|| data.into())
}

/// Replaces the file in one step, as other runs may be reading it.
fn write(path: &Path, data: &[u8]) -> std::io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    std::fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(&xxh3_64(data).to_le_bytes())?;
    file.write_all(data)?;
    file.persist(path).map(drop).map_err(|error| error.error)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn data_comes_back_unless_the_file_is_damaged() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("new/cache");
        write(&path, b"kernels").unwrap();
        assert_eq!(read(&path).unwrap(), b"kernels");
        let whole = std::fs::read(&path).unwrap();
        for damaged in [&whole[..3], &whole[..whole.len() - 1], &[&whole[..14], b"z"].concat()] {
            std::fs::write(&path, damaged).unwrap();
            assert_eq!(read(&path), None);
        }
    }
}
