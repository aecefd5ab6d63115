//! The obstacles that new particles must keep out of.

use glam::DVec2;

use crate::geometry::Indexed;
use crate::geometry::tree::BoxTree;
use crate::world::World;
use crate::world::things::{Filter, Obstacle};

/// A spatial index of obstacles at their starting poses. One that crosses a periodic side is stored on both sides.
pub(super) struct ObstacleIndex(BoxTree<(usize, Filter, Indexed)>);

impl ObstacleIndex {
    pub fn new(world: &World, wanted: impl Fn(&Obstacle) -> bool) -> Self {
        let chosen = world.obstacles.iter().enumerate().filter(|(_, obstacle)| wanted(obstacle));
        let copies = chosen.flat_map(|(index, obstacle)| {
            world.images(obstacle.shape.corners()).map(move |shift| {
                let shape = obstacle.shape.translated(shift.into());
                (shape.corners(), (index, obstacle.filter, Indexed::new(&shape)))
            })
        });
        Self(BoxTree::new(copies))
    }

    /// The index of the obstacle that a disc penetrates deepest, among those that `filter` collides with, and that
    /// depth. The depth is capped at the radius plus `deepest`.
    pub fn overlap(&self, centre: DVec2, radius: f64, filter: Filter, deepest: f64) -> Option<(usize, f64)> {
        let mut least = (radius, usize::MAX);
        self.0.search([centre; 2], radius, |&(index, other, ref shape)| {
            if filter.meets(other) {
                let mut distance = shape.signed_distance(centre, radius.max(f64::MIN_POSITIVE));
                if distance <= -radius {
                    distance = shape.signed_distance(centre, deepest);
                }
                if distance < radius && (distance, index) < least {
                    least = (distance, index);
                }
            }
            radius
        });
        (least.1 != usize::MAX).then_some((least.1, radius - least.0))
    }
}
