//! PNG pictures, single or numbered.

use std::path::{Path, PathBuf};

use glam::UVec2;

use super::ImageWriter;
use crate::Result;
use crate::common::output::OutputFile;
use crate::world::things::Colour;

pub(crate) fn save(path: &Path, size: UVec2, pixels: &[Colour]) -> Result<()> {
    let mut still = Still { file: OutputFile::create(path)?, size };
    still.add(pixels)?;
    still.file.commit()
}

/// Writes a single picture.
pub(super) struct Still {
    pub file: OutputFile,
    pub size: UVec2,
}

impl ImageWriter for Still {
    fn add(&mut self, pixels: &[Colour]) -> Result<()> {
        let mut encoder = png::Encoder::new(&mut self.file, self.size.x, self.size.y);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
        let written = encoder.write_header().and_then(|mut writer| {
            writer.write_image_data(pixels.as_flattened())?;
            writer.finish()
        });
        written.map_err(|error| self.file.error(error))
    }

    fn finish(self: Box<Self>) -> Result<()> {
        self.file.commit()
    }
}

/// A file name with a place for a number: `%04d` or `%d` as in ffmpeg, or `####` as in Blender.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Numbering {
    path: PathBuf,
    before: String,
    digits: usize,
    after: String,
}

impl Numbering {
    pub fn of(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_str()?;
        let printf = name.match_indices('%').find_map(|(at, _)| {
            let (width, after) = name[at + 1..].split_once('d')?;
            let digits = if width.is_empty() { 0 } else { width.parse::<u8>().ok()?.into() };
            Some((&name[..at], digits, after))
        });
        let hashes = name.find("##").map(|at| {
            let after = name[at..].trim_start_matches('#');
            (&name[..at], name.len() - at - after.len(), after)
        });
        let (before, digits, after) = printf.or(hashes)?;
        Some(Self { path: path.into(), before: before.into(), digits, after: after.into() })
    }

    fn path(&self, number: u64) -> PathBuf {
        self.path.with_file_name(format!("{}{number:02$}{}", self.before, self.after, self.digits))
    }
}

/// A file for each picture, numbered from 1.
pub(super) struct Series {
    numbering: Numbering,
    size: UVec2,
    written: u64,
}

impl Series {
    pub fn new(numbering: Numbering, size: UVec2) -> Result<Self> {
        OutputFile::create(&numbering.path(1)).map(|_| Self { numbering, size, written: 0 })
    }
}

impl ImageWriter for Series {
    fn add(&mut self, pixels: &[Colour]) -> Result<()> {
        self.written += 1;
        save(&self.numbering.path(self.written), self.size, pixels)
    }

    fn finish(self: Box<Self>) -> Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_numbered_where_it_has_a_place_for_a_number() {
        for (name, seventh) in [
            ("a/f%04d.png", Some("a/f0007.png")),
            ("50% dry %d.png", Some("50% dry 7.png")),
            ("f-###-x.png", Some("f-007-x.png")),
            ("run#1.png", None),
            ("50%.png", None),
            ("%04d/f.png", None),
        ] {
            assert_eq!(Numbering::of(name.as_ref()).map(|numbering| numbering.path(7)), seventh.map(PathBuf::from));
        }
    }
}
