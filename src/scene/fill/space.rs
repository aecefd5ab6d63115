//! The part of the world that a fill may use.

use std::f64::consts::PI;

use glam::DVec2;

use super::Circle;
use crate::world::{Region, World};

/// Rounding must not keep a disc out of a space exactly as wide as it is.
const FIT_TOLERANCE: f64 = 1e-9;

/// A region cut to the world. Discs lie wholly inside, except that they may straddle a periodic seam that it spans.
pub(super) struct Space<'a> {
    pub world: &'a World,
    /// The corners of the bounding box.
    pub low: DVec2,
    pub high: DVec2,
    /// For each axis: 1 if discs must keep clear of the box's sides, and 0 if the space wraps round.
    inset: DVec2,
    circle: Option<Circle>,
}

impl<'a> Space<'a> {
    pub fn new(world: &'a World, region: Option<Region>) -> Self {
        let (world_low, world_high) = (world.origin, world.origin + world.size);
        let (low, high, circle) = match region {
            None => (world_low, world_high, None),
            Some(Region::Rect { low, high }) => (low, high, None),
            Some(Region::Circle { centre, radius }) => {
                (centre - radius, centre + radius, Some(Circle { centre, radius }))
            }
        };
        let (low, high) = (low.max(world_low), high.min(world_high));
        let wraps =
            |axis: usize| world.is_periodic(axis) && (high - low)[axis] >= world.size[axis] * (1.0 - FIT_TOLERANCE);
        let inset = DVec2::from([0, 1].map(|axis| if wraps(axis) { 0.0 } else { 1.0 }));
        Self { world, low, high, inset, circle }
    }

    /// In m². Too high for a circle that the world's sides cut.
    pub fn area(&self) -> f64 {
        let box_area = (self.high - self.low).max(DVec2::ZERO).element_product();
        self.circle.map_or(box_area, |circle| box_area.min(PI * circle.radius * circle.radius))
    }

    /// The corners of the box that holds the centres of discs of this radius. They cross if there is no room.
    pub fn centre_bounds(&self, radius: f64) -> (DVec2, DVec2) {
        let margin = self.inset * radius * (1.0 - FIT_TOLERANCE);
        (self.low + margin, self.high - margin)
    }

    /// The least and the greatest x of a disc of this radius with its centre at height `y`, if one fits there.
    pub fn span(&self, y: f64, radius: f64) -> Option<(f64, f64)> {
        let (low, high) = self.centre_bounds(radius);
        let (mut left, mut right) = (low.x, high.x);
        if let Some(circle) = self.circle {
            let (reach, rise) = (circle.radius - radius, (y - circle.centre.y).abs());
            if rise > reach {
                return None;
            }
            let half_chord = (reach * reach - rise * rise).sqrt();
            (left, right) = (left.max(circle.centre.x - half_chord), right.min(circle.centre.x + half_chord));
        }
        (low.y <= y && y <= high.y && left <= right).then_some((left, right))
    }

    /// The world's particles whose centres are in the space.
    pub fn earlier(&self) -> impl Iterator<Item = Circle> {
        let discs = self.world.particles.iter().map(|p| Circle { centre: p.position.into(), radius: p.radius });
        discs.filter(|&disc| self.holds(Circle { radius: 0.0, ..disc }))
    }

    pub fn holds(&self, disc: Circle) -> bool {
        self.span(disc.centre.y, disc.radius).is_some_and(|(left, right)| (left..=right).contains(&disc.centre.x))
    }
}
