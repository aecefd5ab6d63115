//! Finds circles in a screenshot.

use std::f64::consts::PI;

use glam::DVec2;

/// Anything smaller could be part of a letter.
const LEAST_RADIUS: f64 = 5.0;

/// In pixels from the top left corner.
#[derive(Clone, Copy, Debug)]
pub struct Circle {
    pub centre: DVec2,
    pub radius: f64,
}

impl Circle {
    pub fn is_near(&self, other: &Self) -> bool {
        self.centre.distance(other.centre) < 1.5 && (self.radius - other.radius).abs() < 1.0
    }
}

/// The width of an XWD image of 32-bit pixels, and those pixels: blue, green, red and a spare byte.
pub fn pixels(xwd: &[u8]) -> (usize, impl Iterator<Item = &[u8]>) {
    let field = |index: usize| u32::from_be_bytes(xwd[4 * index..][..4].try_into().unwrap()) as usize;
    let (header_bytes, height, row_bytes, colour_count) = (field(0), field(5), field(12), field(19));
    (row_bytes / 4, xwd[header_bytes + 12 * colour_count..][..row_bytes * height].chunks(4))
}

/// The round patches of strong colour in an XWD image, smallest first.
pub fn circles(xwd: &[u8]) -> Vec<Circle> {
    let (width, pixels) = pixels(xwd);
    // The ground, the world's frame and the text are all nearly grey.
    let is_coloured = |pixel: &[u8]| pixel[..3].iter().max().unwrap() - pixel[..3].iter().min().unwrap() > 60;
    let mut unvisited: Vec<bool> = pixels.map(is_coloured).collect();

    let mut circles = Vec::new();
    for start in 0..unvisited.len() {
        let (mut patch, mut frontier) = (Vec::new(), vec![start]);
        while let Some(index) = frontier.pop() {
            if unvisited.get_mut(index).is_some_and(std::mem::take) {
                patch.push(DVec2::new((index % width) as f64, (index / width) as f64) + 0.5);
                frontier.extend([index + 1, index.wrapping_sub(1), index + width, index.wrapping_sub(width)]);
            }
        }
        circles.extend(as_circle(&patch));
    }
    circles.sort_by(|a, b| a.radius.total_cmp(&b.radius));
    circles
}

/// A patch is a circle if none of it lies outside the circle of the same area.
fn as_circle(patch: &[DVec2]) -> Option<Circle> {
    let area = patch.len() as f64;
    let (centre, radius) = (patch.iter().sum::<DVec2>() / area, (area / PI).sqrt());
    let round = patch.iter().all(|pixel| pixel.distance(centre) < radius + 0.7);
    (radius >= LEAST_RADIUS && round).then_some(Circle { centre, radius })
}
