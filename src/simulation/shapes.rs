//! The shapes and colours of obstacles.

use super::Simulation;
use super::obstacles::obstacle_of;
use crate::world::things::{Obstacle, Role};
use crate::{Error, Result, Shape};

/// How far the edges of a curved cut may stray from it, in radii of the smallest particle.
const CURVE_TOLERANCE: f64 = 0.01;

impl Simulation {
    /// An obstacle's shape where the latest frame leaves it. One that a rule has removed keeps its shape; after
    /// [`remove_obstacle`](Self::remove_obstacle) it is empty.
    ///
    /// # Errors
    /// [`Error::Input`] if there is no such obstacle; or as for [`step`](Self::step).
    pub fn obstacle_shape(&mut self, obstacle: usize) -> Result<Shape> {
        self.finish()?;
        let (Obstacle { shape, pivot, motion, .. }, pose) = (self.obstacle(obstacle)?, self.pose_of(obstacle));
        Ok(if motion.is_some() { shape.mapped(1.0, |point| pose.place(*pivot, point)) } else { Shape::clone(shape) })
    }

    /// The sRGB colour that the scene gives an obstacle or its material, if it gives one.
    pub fn obstacle_colour(&self, obstacle: usize) -> Option<[u8; 3]> {
        let obstacle = self.obstacle(obstacle).ok()?;
        obstacle.colour.or_else(|| self.run.world.materials[obstacle.material?].colour)
    }

    /// Gives a fixed obstacle, sensor or sink another shape at once, and moves its pivot to the middle of the new box.
    /// A particle that it covers is free until it comes out. Contacts last where the outline is unchanged. This
    /// costs as [`add`](Self::add) does.
    ///
    /// # Errors
    /// [`Error::Input`] if there is no such obstacle, it has been removed, it moves or is a gate, or the shape is
    /// empty, not finite or past a limit; or as for [`step`](Self::step).
    pub fn set_obstacle_shape(&mut self, obstacle: usize, shape: &Shape) -> Result<()> {
        self.reshapable(obstacle)?;
        let Obstacle { shape, pivot, .. } = obstacle_of(shape)?;
        self.edit_obstacles(|world| (world.obstacles[obstacle].shape, world.obstacles[obstacle].pivot) = (shape, pivot))
    }

    /// Cuts a region out of a fixed obstacle, such as terrain, and removes the obstacle if nothing is left. Contacts last
    /// where the outline is unchanged. The region does not wrap round a periodic world. This costs as
    /// [`add`](Self::add) does, unless the region misses the obstacle.
    ///
    /// # Errors
    /// [`Error::Input`] as for [`set_obstacle_shape`](Self::set_obstacle_shape), or if the region meets a circle, a
    /// chain or a rounded part of the obstacle; or as for [`step`](Self::step).
    pub fn carve(&mut self, obstacle: usize, region: &Shape) -> Result<()> {
        let (old, region) = (self.reshapable(obstacle)?.shape.clone(), obstacle_of(region)?.shape);
        if !old.overlaps(&region) {
            return Ok(());
        }
        let left =
            old.without(&region, CURVE_TOLERANCE * self.run.planner.scene_stats.min_radius * self.run.units.length)?;
        if left.parts.is_empty() {
            return self.remove_obstacle(obstacle);
        }
        self.edit_obstacles(|world| world.obstacles[obstacle].shape = left.into())
    }

    fn reshapable(&mut self, obstacle: usize) -> Result<&Obstacle> {
        let old = self.present_obstacle(obstacle)?;
        if old.motion.is_some() || old.role == Role::OneWay {
            return Err(Error::Input(format!("obstacle {obstacle} moves or is a gate, so it keeps its shape")));
        }
        Ok(old)
    }
}
