//! Lines and arrows over a picture, placed in metres and sized in pixels.

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, Vec2};

use super::Camera;
use super::camera::flip;
use super::palette::Tint;

/// More would hide the picture, and might not fit in a buffer.
const MAX_STROKES: usize = 4_000_000;
/// A line is in sight if it comes this near the target, in pixels.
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
pub(super) type Ink = (f64, Tint);

pub(super) struct Pen {
    pub camera: Camera,
    /// The target's, in pixels.
    pub size: DVec2,
    pub strokes: Vec<Stroke>,
}

impl Pen {
    pub fn sees(&self, a: DVec2, b: DVec2) -> bool {
        let (a, b) = (self.camera.pixel_of(a), self.camera.pixel_of(b));
        a.max(b).min_element() > -MARGIN && (a.min(b) - self.size).max_element() < MARGIN
    }

    pub fn line(&mut self, from: DVec2, to: DVec2, ink: Ink) {
        if self.sees(from, to) {
            self.stroke([from, to].map(|end| self.camera.pixel_of(end)), ink);
        }
    }

    /// An arrowhead, `size` pixels long, that points along a unit vector.
    pub fn head(&mut self, tip: DVec2, way: DVec2, size: f64, ink: Ink) {
        if self.sees(tip, tip) {
            let (tip, back) = (self.camera.pixel_of(tip), -flip(way) * size);
            for side in [-0.7, 0.7] {
                self.stroke([tip, tip + back + back.perp() * side], ink);
            }
        }
    }

    pub fn arrow(&mut self, from: DVec2, offset: DVec2, ink: Ink) {
        let (way, length) = offset.normalize_and_length();
        self.line(from, from + offset, ink);
        self.head(from + offset, way, (0.3 * length * self.camera.scale).min(4.0 * ink.0), ink);
    }

    fn stroke(&mut self, ends: [DVec2; 2], (width, colour): Ink) {
        if self.strokes.len() < MAX_STROKES {
            self.strokes.push(Stroke { ends: ends.map(|end| end.as_vec2()), width: width as f32, colour });
        }
    }
}
