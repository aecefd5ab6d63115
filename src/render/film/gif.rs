//! A looping GIF. Each picture stores only the changed pixels, so still areas neither flicker nor take space.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use color_quant::NeuQuant;
use glam::UVec2;

use super::ImageWriter;
use crate::common::output::OutputFile;
use crate::world::things::Colour;
use crate::{Error, Result};

/// Pictures a second. Browsers slow down a GIF that asks for more.
pub(super) const TOP_RATE: f64 = 50.0;
const UNCHANGED: u8 = u8::MAX;
/// A pixel that is within this many levels of what is shown counts as unchanged.
const TOLERANCE: u8 = 4;
/// This many of the commonest colours are kept exactly, or particles would leave trails. NeuQuant learns the rest.
const EXACT: usize = 31;
const LEARNT: usize = UNCHANGED as usize - EXACT;
/// The palette is learnt from about this many pixels.
const SAMPLES: usize = 20_000;

pub(super) struct Gif {
    path: PathBuf,
    encoder: gif::Encoder<OutputFile>,
    size: [u16; 2],
    rate: f64,
    pictures: u32,
    /// Each pixel as it was when it was last written.
    shown: Vec<Colour>,
}

impl Gif {
    pub fn new(path: &Path, size: UVec2, rate: f64) -> Result<Self> {
        let size = size.as_u16vec2().to_array();
        let encoder = gif::Encoder::new(OutputFile::create(path)?, size[0], size[1], &[]);
        let mut encoder = encoder.map_err(|error| failure(path, error))?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(|error| failure(path, error))?;
        Ok(Self { path: path.into(), encoder, size, rate: rate.min(TOP_RATE), pictures: 0, shown: Vec::new() })
    }
}

impl ImageWriter for Gif {
    fn add(&mut self, pixels: &[Colour]) -> Result<()> {
        let is_near =
            |old: &Colour, new: &Colour| old.iter().zip(new).all(|(old, new)| old.abs_diff(*new) <= TOLERANCE);
        let change = |(at, &pixel): (usize, &Colour)| {
            (!self.shown.get(at).is_some_and(|old| is_near(old, &pixel))).then_some(pixel)
        };
        let changes: Vec<_> = pixels.iter().enumerate().map(change).collect();
        let (palette, index_of) = quantise(&changes.iter().flatten().copied().collect::<Vec<_>>());
        let indices: Vec<u8> =
            changes.iter().map(|change| change.map_or(UNCHANGED, |pixel| index_of[&pixel])).collect();
        let mut frame = gif::Frame::from_palette_pixels(self.size[0], self.size[1], indices, palette, Some(UNCHANGED));
        // Delays are whole hundredths of a second, and rounding the running time keeps them from drifting.
        let [begins, ends] = [0, 1].map(|more| (f64::from(self.pictures + more) * 100.0 / self.rate).round());
        (frame.delay, frame.dispose) = ((ends - begins) as u16, gif::DisposalMethod::Keep);
        self.shown = changes.iter().enumerate().map(|(at, change)| change.unwrap_or_else(|| self.shown[at])).collect();
        self.pictures += 1;
        self.encoder.write_frame(&frame).map_err(|error| failure(&self.path, error))
    }

    fn finish(self: Box<Self>) -> Result<()> {
        self.encoder.into_inner().map_err(|error| failure(&self.path, error))?.commit()
    }
}

/// A palette of 256 colours whose last is unused, and the index in it of each colour given.
fn quantise(pixels: &[Colour]) -> (Vec<u8>, HashMap<Colour, u8>) {
    let mut counts = HashMap::<Colour, u32>::new();
    pixels.iter().for_each(|&pixel| *counts.entry(pixel).or_default() += 1);
    let mut colours: Vec<_> = counts.keys().copied().collect();
    colours.sort_by_cached_key(|colour| std::cmp::Reverse((counts[colour], *colour)));
    let (exact, rest) = colours.split_at(if colours.len() <= EXACT + LEARNT { colours.len() } else { EXACT });
    let mut index_of: HashMap<_, _> = exact.iter().copied().zip(0..=u8::MAX).collect();
    let mut palette = exact.as_flattened().to_vec();
    if !rest.is_empty() {
        let rgba = |&[red, green, blue]: &Colour| [red, green, blue, u8::MAX];
        let others: Vec<_> = pixels.iter().filter(|pixel| !index_of.contains_key(*pixel)).map(rgba).collect();
        let samples = others.iter().cycle().step_by(others.len().div_ceil(SAMPLES)).take(SAMPLES);
        let learner = NeuQuant::new(1, LEARNT, &samples.flatten().copied().collect::<Vec<_>>());
        palette.extend(learner.color_map_rgb());
        index_of.extend(rest.iter().map(|colour| (*colour, (EXACT + learner.index_of(&rgba(colour))) as u8)));
    }
    palette.resize(3 * 256, 0);
    (palette, index_of)
}

fn failure(path: &Path, error: gif::EncodingError) -> Error {
    Error::File { path: path.into(), source: std::io::Error::other(error) }
}
