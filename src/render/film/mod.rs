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

/// What a file's name asks for.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Medium {
    Still,
    Numbered(png::Numbering),
    Gif,
    Mp4,
}

impl Medium {
    pub fn of(path: &Path) -> Result<Self> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("png") => Ok(png::Numbering::of(path).map_or(Self::Still, Self::Numbered)),
            Some("gif") => Ok(Self::Gif),
            Some("mp4") => Ok(Self::Mp4),
            _ => Err(Error::Input(format!("{}: the name must end in .png, .gif or .mp4", path.display()))),
        }
    }

    /// What will fall short of a film of this size and rate, in pictures a second.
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

/// Takes pictures of one size, as sRGB pixels row by row from the top. Dropping it leaves no file half written.
pub(crate) trait Reel {
    fn add(&mut self, pixels: &[Colour]) -> Result<()>;

    fn finish(self: Box<Self>) -> Result<()>;
}

/// Fails at once if the file cannot be made. `rate` is in pictures a second.
pub(crate) fn open(path: &Path, medium: Medium, size: UVec2, rate: f64) -> Result<Box<dyn Reel>> {
    Ok(match medium {
        Medium::Still => Box::new(png::Still { file: OutputFile::create(path)?, size }),
        Medium::Numbered(numbering) => Box::new(png::Series::new(numbering, size)?),
        Medium::Gif => Box::new(gif::Gif::new(path, size, rate)?),
        Medium::Mp4 => Box::new(mp4::Mp4::new(path, size, rate)?),
    })
}
