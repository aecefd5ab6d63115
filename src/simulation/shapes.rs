//! The shapes and colours of obstacles.

use super::Simulation;
use super::obstacles::obstacle_of;
use crate::world::things::{Obstacle, Role};
use crate::{Error, Result, Shape};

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
    /// A particle that it covers is free until it comes out. Like adding particles, this rewrites the whole state.
    ///
    /// # Errors
    /// [`Error::Input`] if there is no such obstacle, it has been removed, it moves or is a gate, or the shape is
    /// empty, not finite or past a limit; or as for [`step`](Self::step).
    pub fn set_obstacle_shape(&mut self, obstacle: usize, shape: &Shape) -> Result<()> {
        let old = self.present_obstacle(obstacle)?;
        if old.motion.is_some() || old.role == Role::OneWay {
            return Err(Error::Input(format!("obstacle {obstacle} moves or is a gate, so it keeps its shape")));
        }
        let Obstacle { shape, pivot, .. } = obstacle_of(shape)?;
        self.edit_world(|world| (world.obstacles[obstacle].shape, world.obstacles[obstacle].pivot) = (shape, pivot))
    }
}
