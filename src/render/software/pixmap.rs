//! Pixels in memory, and the shapes that are drawn on them. Lengths are in pixels, from the top left corner.

use std::ops::Range;

use glam::{UVec2, Vec2};

use crate::render::palette::opaque;
use crate::world::things::Colour;

/// A smaller disc is drawn at this radius, and fainter, so that it keeps its area and does not shimmer.
const POINT_RADIUS: f32 = 0.75;
/// A darker rim separates touching discs of one colour. It fades in between these radii, to this share of the colour.
const RIM_RADII: [f32; 2] = [3.0, 8.0];
const RIM_SHADE: f32 = 0.21;

#[derive(Default)]
pub(super) struct Pixmap {
    size: UVec2,
    /// Red is the low byte.
    pixels: Vec<u32>,
    /// Nothing is drawn outside this box.
    clip: [Vec2; 2],
}

fn packed(colour: Colour) -> u32 {
    u32::from_le_bytes(opaque(colour))
}

/// Mixes two channels with each multiplication. `share` of `over` is from 0 to 1.
fn mixed(under: u32, over: u32, share: f32) -> u32 {
    const PAIR: u32 = 0x00ff_00ff;
    let weight = (256.0 * share) as u32;
    let mix = |under: u32, over: u32| (under & PAIR) * (256 - weight) + (over & PAIR) * weight;
    mix(under, over) >> 8 & PAIR | mix(under >> 8, over >> 8) & !PAIR
}

impl Pixmap {
    pub fn size(&self) -> UVec2 {
        self.size
    }

    pub fn pixels(&self) -> &[[u8; 4]] {
        bytemuck::cast_slice(&self.pixels)
    }

    pub fn clear(&mut self, size: UVec2, colour: Colour) {
        (self.size, self.clip) = (size, [Vec2::ZERO, size.as_vec2()]);
        self.pixels.clear();
        self.pixels.resize(size.element_product() as usize, packed(colour));
    }

    pub fn clip(&mut self, corners: [Vec2; 2]) {
        self.clip = corners.map(|corner| corner.clamp(Vec2::ZERO, self.size.as_vec2()));
    }

    /// The pixels along an axis whose centres lie between two bounds, and within the clip.
    fn span(&self, axis: usize, from: f32, to: f32) -> Range<usize> {
        let index = |bound: f32| (bound.clamp(self.clip[0][axis], self.clip[1][axis]) + 0.5) as usize;
        index(from)..index(to).max(index(from))
    }

    /// The pixels of a row between two bounds, each with its centre.
    fn row(&mut self, y: usize, from: f32, to: f32) -> impl Iterator<Item = (Vec2, &mut u32)> {
        let (span, start) = (self.span(0, from, to), y * self.size.x as usize);
        let centres = span.clone().map(move |x| Vec2::new(x as f32, y as f32) + 0.5);
        centres.zip(&mut self.pixels[start + span.start..start + span.end])
    }

    pub fn rect(&mut self, [low, high]: [Vec2; 2], colour: Colour) {
        for y in self.span(1, low.y, high.y) {
            self.row(y, low.x, high.x).for_each(|(_, pixel)| *pixel = packed(colour));
        }
    }

    pub fn disc(&mut self, centre: Vec2, radius: f32, colour: Colour) {
        let (drawn, colour) = (radius.max(POINT_RADIUS), packed(colour));
        let (reach, opacity) = (drawn + 0.5, (radius / drawn).powi(2));
        let shade = RIM_SHADE * ((radius - RIM_RADII[0]) / (RIM_RADII[1] - RIM_RADII[0])).clamp(0.0, 1.0);
        let (rim, rim_width) = (mixed(colour, packed([0; 3]), shade), (0.1 * radius + 0.3).min(4.0));
        for y in self.span(1, centre.y - reach, centre.y + reach) {
            for (point, pixel) in self.row(y, centre.x - reach, centre.x + reach) {
                let depth = reach - point.distance(centre);
                if depth >= rim_width + 1.0 {
                    *pixel = colour;
                } else if depth > 0.0 {
                    *pixel = mixed(*pixel, mixed(rim, colour, (depth - rim_width).max(0.0)), opacity * depth.min(1.0));
                }
            }
        }
    }

    /// A line with round ends.
    pub fn capsule(&mut self, [from, to]: [Vec2; 2], radius: f32, colour: Colour) {
        let (way, reach, colour) = (to - from, radius + 0.5, packed(colour));
        let inverse = way / way.length_squared().max(1e-12);
        for y in self.span(1, from.y.min(to.y) - reach, from.y.max(to.y) + reach) {
            // Only the stretch of the line that is near this row can cover it.
            let x_at = |offset: f32| from.x + way.x * ((y as f32 + 0.5 + offset - from.y) / way.y).clamp(0.0, 1.0);
            let [a, b] = if way.y.abs() < 1.0 { [from.x, to.x] } else { [x_at(-reach), x_at(reach)] };
            for (point, pixel) in self.row(y, a.min(b) - reach, a.max(b) + reach) {
                let nearest = from + way * (point - from).dot(inverse).clamp(0.0, 1.0);
                *pixel = mixed(*pixel, colour, (reach - point.distance(nearest)).clamp(0.0, 1.0));
            }
        }
    }

    /// Fills what the edges wind round. Its outline is jagged until they are drawn too.
    pub fn polygon(&mut self, edges: impl Iterator<Item = [Vec2; 2]>, colour: Colour) {
        let mut crossings = Vec::new();
        for [from, to] in edges {
            let (slope, winding) = ((to.x - from.x) / (to.y - from.y), if to.y > from.y { 1 } else { -1 });
            let rows = self.span(1, from.y.min(to.y), from.y.max(to.y));
            crossings.extend(rows.map(|y| (y, from.x + slope * (y as f32 + 0.5 - from.y), winding)));
        }
        crossings.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        for row in crossings.chunk_by(|a, b| a.0 == b.0) {
            let mut winding = 0;
            for (&(y, from, turn), &(_, to, _)) in row.iter().zip(&row[1..]) {
                winding += turn;
                if winding != 0 {
                    self.row(y, from, to).for_each(|(_, pixel)| *pixel = packed(colour));
                }
            }
        }
    }

    /// Lays a picture over a parallelogram. `texel` gives its premultiplied colour at a place in the unit square.
    pub fn picture(&mut self, [corner, right, down]: [Vec2; 3], texel: impl Fn(Vec2) -> [u8; 4]) {
        let (middle, half) = (corner + (right + down) / 2.0, (right.abs() + down.abs()) / 2.0);
        for y in self.span(1, middle.y - half.y, middle.y + half.y) {
            for (point, pixel) in self.row(y, middle.x - half.x, middle.x + half.x) {
                let place = Vec2::new((point - corner).dot(right), (point - corner).dot(down))
                    / Vec2::new(right.length_squared(), down.length_squared());
                if place.min_element() >= 0.0 && place.max_element() < 1.0 {
                    let over = texel(place);
                    let under = mixed(*pixel, 0, f32::from(over[3]) / 255.0).to_le_bytes();
                    *pixel = packed([0, 1, 2].map(|channel| under[channel].saturating_add(over[channel])));
                }
            }
        }
    }
}
