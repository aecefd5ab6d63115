//! Panning and zooming. Positions are pixels from the window's top left corner.

use glam::DVec2;

use crate::render::{Camera, WorldSpace};
use crate::world::look::Look;

/// The minimum zoom, relative to the fitted view.
const MIN_ZOOM: f64 = 0.25;
/// Zooming in stops when the smallest radius is about this many pixels. A lattice step is then still under a pixel.
const MAX_RADIUS: f64 = 1000.0;

pub(in crate::viewer) struct Navigation {
    space: WorldSpace,
    /// The corner and the size of the part of the window that the panels leave free.
    pub area: (DVec2, DVec2),
    /// Only `centre` and `zoom` are used. While they are unset, the whole world stays in view as the window is resized.
    look: Look,
}

impl Navigation {
    pub fn new(space: WorldSpace, look: &Look, area: (DVec2, DVec2)) -> Self {
        Self { space, area, look: look.clone() }
    }

    pub fn camera(&self) -> Camera {
        Camera::of(&self.look, &self.space, self.area.0, self.area.1)
    }

    /// The scale over that of the fitted view; none while the view is fitted.
    pub fn zoom_factor(&self) -> Option<f64> {
        self.look.zoom.or(self.look.centre.map(|_| 1.0))
    }

    pub fn middle(&self) -> DVec2 {
        self.area.0 + self.area.1 / 2.0
    }

    pub fn fit(&mut self) {
        self.look = Look::default();
    }

    pub fn centre_on(&mut self, point: DVec2) {
        self.look.centre = Some(point);
    }

    /// Moves the picture by this many pixels.
    pub fn pan(&mut self, shift: DVec2) {
        self.centre_on(self.camera().point_at(self.middle() - shift));
    }

    /// Magnifies the picture, and keeps the point under `pixel` where it is.
    pub fn zoom(&mut self, factor: f64, pixel: DVec2) {
        let (camera, zoom) = (self.camera(), self.look.zoom.unwrap_or(1.0));
        let greatest = MAX_RADIUS / self.space.units.length / (camera.scale / zoom);
        self.look.zoom = Some((zoom * factor).clamp(MIN_ZOOM, greatest.max(1.0)));
        self.centre_on(Camera::placing(camera.point_at(pixel), pixel, self.camera().scale).point_at(self.middle()));
    }
}
