//! Writing pictures to files: a PNG of the last, a PNG of each, a GIF or an MP4.

mod gif;
mod mp4;
mod png;

use std::path::Path;

use glam::UVec2;

pub(crate) use self::png::save as save_png;
use crate::common::output::OutputFile;
use crate::world::things::Colour;
use crate::{Error, Result};

/// The output format, as chosen by the file's name.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum OutputFormat {
    Still,
    Numbered(png::Numbering),
    Gif,
    Mp4,
}

impl OutputFormat {
    pub fn of(path: &Path) -> Result<Self> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("png") => Ok(png::Numbering::of(path).map_or(Self::Still, Self::Numbered)),
            Some("gif") => Ok(Self::Gif),
            Some("mp4") => Ok(Self::Mp4),
            _ => Err(Error::Input(format!("{}: the name must end in .png, .gif or .mp4", path.display()))),
        }
    }

    /// A warning if this format handles this size or rate (pictures a second) badly.
    pub fn caveat(&self, size: UVec2, rate: f64) -> Option<String> {
        match self {
            Self::Gif if rate > gif::TOP_RATE => Some(format!(
                "a GIF plays at most {} pictures a second, so this one of {rate} will run slow; --every {} keeps to time",
                gif::TOP_RATE,
                (rate / gif::TOP_RATE).ceil()
            )),
            Self::Mp4 if !mp4::is_even(size) => Some(
                "an odd width or height needs H.264's 4:4:4 colour, which some players lack; use even sizes".into(),
            ),
            _ => None,
        }
    }
}

/// Writes pictures of one size, given as sRGB pixels row by row from the top. Dropping it leaves no half-written file.
pub(crate) trait ImageWriter {
    fn add(&mut self, pixels: &[Colour]) -> Result<()>;

    fn finish(self: Box<Self>) -> Result<()>;
}

/// Fails at once if the file cannot be made. `rate` is in pictures a second.
pub(crate) fn open(path: &Path, format: OutputFormat, size: UVec2, rate: f64) -> Result<Box<dyn ImageWriter>> {
    Ok(match format {
        OutputFormat::Still => Box::new(png::Still { file: OutputFile::create(path)?, size }),
        OutputFormat::Numbered(numbering) => Box::new(png::Series::new(numbering, size)?),
        OutputFormat::Gif => Box::new(gif::Gif::new(path, size, rate)?),
        OutputFormat::Mp4 => Box::new(mp4::Mp4::new(path, size, rate)?),
    })
}
