//! Turns an obstacle that a rule has removed into debris.

use std::time::Duration;

use carom::{Particle, Result, Simulation, Traits};
use glam::DVec2;

/// Debris collides with what is on this layer, and is on no other.
const LAYER: u32 = 1;
/// In m, and in m/s.
const RADIUS: f64 = 0.035;
const SPEED: f64 = 4.0;

/// Fills the obstacle's shape with particles of its colour, which fly apart, and drift at `drift` m/s.
pub fn burst(simulation: &mut Simulation, obstacle: usize, drift: [f64; 2]) -> Result<()> {
    let shape = simulation.obstacle_shape(obstacle)?;
    let [low, high] = shape.bounds().map(DVec2::from);
    let cells = ((high - low) / (2.2 * RADIUS)).as_uvec2();
    let mut debris = Vec::new();
    for index in 0..cells.element_product() {
        let share = (DVec2::new((index % cells.x).into(), (index / cells.x).into()) + 0.5) / cells.as_dvec2();
        let mut piece = Particle::new((low + share * (high - low)).into(), RADIUS);
        // The golden angle scatters them, alike in every game.
        let scatter = 0.3 * DVec2::from_angle(2.4 * f64::from(index));
        piece.velocity = (DVec2::from(drift) + SPEED * (share - 0.5 + scatter)).into();
        debris.extend(shape.contains(piece.position).then_some(piece));
    }
    let colour = simulation.obstacle_colour(obstacle).unwrap_or([255; 3]);
    let traits = Traits::default().layers([LAYER]).collides_with([LAYER]).colour(colour);
    simulation.add_particles(&debris, traits.lifetime(Duration::from_millis(1200))).map(drop)
}
