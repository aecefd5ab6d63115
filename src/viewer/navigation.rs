//! Panning and zooming. Positions are pixels from the window's top left corner.

use std::sync::Arc;

use glam::DVec2;

use crate::Scene;
use crate::render::Camera;

/// How far out the view goes, against the fitted one.
const LEAST_ZOOM: f64 = 0.25;
/// How far in: the smallest radius in pixels. A lattice step is then still under a pixel.
const GREATEST_RADIUS: f64 = 1000.0;

pub(super) struct Navigation {
    stage: crate::render::Stage,
    /// In m.
    least_radius: f64,
    /// The corner and the size of the part of the window that the overlay leaves free.
    area: (DVec2, DVec2),
    /// With none, the whole world is kept in view as the window changes.
    chosen: Option<Camera>,
}

impl Navigation {
    pub fn new(scene: Arc<Scene>) -> Self {
        let least_radius = scene.world().range_of(|p| p.radius).map_or(f64::INFINITY, |(least, _)| least);
        Self {
            stage: crate::render::Stage::new(scene.world(), crate::world::units::Units::of(scene.world())),
            least_radius,
            area: (DVec2::ZERO, DVec2::ONE),
            chosen: None,
        }
    }

    pub fn camera(&self) -> Camera {
        self.chosen.unwrap_or_else(|| self.fitted())
    }

    /// The scale over that of the fitted view; none while the view is fitted.
    pub fn zoom_factor(&self) -> Option<f64> {
        self.chosen.map(|camera| camera.scale / self.fitted().scale)
    }

    pub fn middle(&self) -> DVec2 {
        self.area.0 + self.area.1 / 2.0
    }

    /// Keeps what was in the middle there. Returns whether the area has changed.
    pub fn set_area(&mut self, corner: DVec2, size: DVec2) -> bool {
        let (old_area, old_middle) = (self.area, self.middle());
        self.area = (corner, size);
        if self.area != old_area && self.chosen.is_some() {
            self.pan(self.middle() - old_middle);
        }
        self.area != old_area
    }

    pub fn fit(&mut self) {
        self.chosen = None;
    }

    /// Moves the picture by this many pixels.
    pub fn pan(&mut self, shift: DVec2) {
        let camera = self.camera();
        self.chosen = Some(Camera::placing(camera.top_left, shift, camera.scale));
    }

    /// Magnifies the picture, and keeps the point under `pixel` where it is.
    pub fn zoom(&mut self, factor: f64, pixel: DVec2) {
        let (camera, fitted) = (self.camera(), self.fitted().scale);
        let scale = (camera.scale * factor).clamp(LEAST_ZOOM * fitted, fitted.max(GREATEST_RADIUS / self.least_radius));
        self.chosen = Some(Camera::placing(camera.point_at(pixel), pixel, scale));
    }

    fn fitted(&self) -> Camera {
        Camera::fit(&self.stage, self.area.0, self.area.1)
    }
}
