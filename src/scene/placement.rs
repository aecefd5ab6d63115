//! Checks on where a scene lists or imports its particles.

use glam::DVec2;

use super::node::Node;
use super::obstacle_index::ObstacleIndex;
use crate::common::parallel::*;
use crate::world::World;
use crate::world::limits::{Violation, max_pairs};
use crate::world::things::Role;

/// Refuses a particle whose centre is inside an obstacle that it collides with. `sections` has each obstacle's section.
pub(super) fn check_outside_obstacles(world: &World, sections: &[&Node]) -> Result<(), Violation> {
    if world.particles.is_empty() {
        return Ok(());
    }
    let obstacles = ObstacleIndex::new(world, |obstacle| obstacle.role == Role::Solid);
    for (id, particle) in world.particles.iter().enumerate() {
        let position = DVec2::from(particle.position);
        if let Some((index, _)) = obstacles.overlap(position, 0.0, world.traits_of(id).filter, particle.radius) {
            let name = world.obstacles[index].name.map_or(&sections[index].path, |name| &world.names[name]);
            let kind = if world.obstacles[index].body.is_some() { "body" } else { "obstacle" };
            let message = format!("position {position} is inside the {kind} `{name}`, which it collides with");
            return Err(Violation { particle: Some(id), key: "position", message });
        }
    }
    Ok(())
}

/// Refuses particles that overlap so much that they exceed the pair limit for a scene of `total` particles. A back end
/// would find that out too, but only after listing millions of pairs.
pub(super) fn check_crowding(world: &World, total: usize) -> Result<(), Violation> {
    // Discs in one square, whose side is a power of two and no longer than their radii, all touch each other.
    let square = |id: usize| {
        let (particle, filter) = (&world.particles[id], world.traits_of(id).filter);
        let power = libm::ilogb(particle.radius);
        let place = (DVec2::from(particle.position) - world.origin).map(|length| libm::scalbn(length, -power));
        filter
            .meets(filter)
            .then_some(((power, place.as_uvec2().to_array(), filter.layers, filter.collides_with), id as u32))
    };
    let mut squares: Vec<_> = (0..world.particles.len()).filter_map(square).collect();
    squares.par_sort_unstable();
    let crowds = || squares.chunk_by(|a, b| a.0 == b.0);
    let pairs: u64 = crowds().map(|crowd| crowd.len() as u64).map(|count| count * (count - 1) / 2).sum();
    let most = max_pairs(total as u32);
    let Some(crowd) = crowds().max_by_key(|crowd| crowd.len()).filter(|_| pairs > most) else { return Ok(()) };
    let id = crowd[0].1 as usize;
    let message = format!(
        "the particles are too crowded: {} of them overlap at {}, and at least {pairs} pairs touch where the limit is \
         {most}; spread them out, or check the unit of their radii",
        crowd.len(),
        DVec2::from(world.particles[id].position),
    );
    Err(Violation { particle: Some(id), key: "position", message })
}
