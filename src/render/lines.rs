//! Markers' lines and arrows over a picture, placed in metres and sized in pixels.

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, Vec2};

use super::Camera;
use super::camera::flip;
use super::palette::Tint;

/// More would hide the picture, and might not fit in a buffer.
const MAX_STROKES: usize = 4_000_000;
/// A line counts as visible within this many pixels of the target.
const MARGIN: f64 = 64.0;

/// In pixels. Read by `shaders/draw/strokes.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Stroke {
    pub ends: [Vec2; 2],
    pub width: f32,
    pub colour: Tint,
}

/// A width in pixels, and a colour.
pub(super) type LineStyle = (f64, Tint);

pub(super) struct LineBatch {
    pub camera: Camera,
    /// The target's size, in pixels.
    pub size: DVec2,
    pub strokes: Vec<Stroke>,
}

impl LineBatch {
    fn sees(&self, a: DVec2, b: DVec2) -> bool {
        let (a, b) = (self.camera.pixel_of(a), self.camera.pixel_of(b));
        a.max(b).min_element() > -MARGIN && (a.min(b) - self.size).max_element() < MARGIN
    }

    pub fn line(&mut self, from: DVec2, to: DVec2, style: LineStyle) {
        if self.sees(from, to) {
            self.stroke([from, to].map(|end| self.camera.pixel_of(end)), style);
        }
    }

    /// An arrowhead, `size` pixels long, that points along a unit vector.
    pub fn head(&mut self, tip: DVec2, direction: DVec2, size: f64, style: LineStyle) {
        if self.sees(tip, tip) {
            let (tip, back) = (self.camera.pixel_of(tip), -flip(direction) * size);
            for side in [-0.7, 0.7] {
                self.stroke([tip, tip + back + back.perp() * side], style);
            }
        }
    }

    pub fn arrow(&mut self, from: DVec2, offset: DVec2, style: LineStyle) {
        let (direction, length) = offset.normalize_and_length();
        self.line(from, from + offset, style);
        self.head(from + offset, direction, (0.3 * length * self.camera.scale).min(4.0 * style.0), style);
    }

    fn stroke(&mut self, ends: [DVec2; 2], (width, colour): LineStyle) {
        if self.strokes.len() < MAX_STROKES {
            self.strokes.push(Stroke { ends: ends.map(|end| end.as_vec2()), width: width as f32, colour });
        }
    }
}
