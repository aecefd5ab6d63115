//! Which part of the world is in view.

use glam::DVec2;

use super::WorldSpace;
use crate::world::look::Look;

/// The gap left around a fitted world, as a fraction of the shorter side of the area that it is fitted to.
const MARGIN: f64 = 0.025;

/// Maps metres, y up, to pixels from the target's top left corner, y down.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Camera {
    /// The point of the world at the target's top left corner, in m.
    pub top_left: DVec2,
    /// Pixels per metre.
    pub scale: f64,
}

impl Camera {
    /// Shows the whole world in the middle of an area of the target, which is given in pixels.
    pub fn fit(space: &WorldSpace, corner: DVec2, size: DVec2) -> Self {
        let size = size.max(DVec2::ONE);
        let scale = ((size - 2.0 * MARGIN * size.min_element()) / space.size).min_element();
        Self::placing(space.middle(), corner + size / 2.0, scale)
    }

    /// The camera that `look` asks for, in an area of the target given in pixels.
    pub fn of(look: &Look, space: &WorldSpace, corner: DVec2, size: DVec2) -> Self {
        let scale = Self::fit(space, corner, size).scale * look.zoom.unwrap_or(1.0);
        Self::placing(look.centre.unwrap_or(space.middle()), corner + size / 2.0, scale)
    }

    /// The camera that draws `point` at `pixel`.
    pub fn placing(point: DVec2, pixel: DVec2, scale: f64) -> Self {
        Self { top_left: point - flip(pixel) / scale, scale }
    }

    pub fn pixel_of(&self, point: DVec2) -> DVec2 {
        flip(point - self.top_left) * self.scale
    }

    pub fn point_at(&self, pixel: DVec2) -> DVec2 {
        self.top_left + flip(pixel) / self.scale
    }
}

pub(crate) fn flip(vector: DVec2) -> DVec2 {
    DVec2::new(vector.x, -vector.y)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::world::World;
    use crate::world::units::Units;

    #[test]
    fn a_fitted_world_is_centred_upright_and_fills_the_tighter_axis() {
        let world = World { origin: DVec2::new(-3.0, 100.0), ..World::new(DVec2::new(10.0, 5.0)) };
        let camera =
            Camera::fit(&WorldSpace::new(&world, Units::of(&world)), DVec2::new(0.0, 40.0), DVec2::new(400.0, 400.0));
        assert!(camera.pixel_of(world.origin).abs_diff_eq(DVec2::new(10.0, 335.0), 1e-9));
        assert!(camera.point_at(DVec2::new(390.0, 145.0)).abs_diff_eq(world.origin + world.size, 1e-9));
    }
}
