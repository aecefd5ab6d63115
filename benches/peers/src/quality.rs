//! Judges a final state from positions and velocities alone, with no help from the engine that made it.

use carom::Particle;

use crate::scene::Scene;

pub struct Quality {
    /// Kinetic plus potential energy, as a fraction of that at frame 0.
    pub energy: f64,
    /// Over the pairs that overlap, as a fraction of the smaller diameter.
    pub mean_overlap: f64,
    pub deepest_overlap: f64,
    /// In m/s. In a pile, this is the jitter that remains at rest.
    pub rms_speed: f64,
    /// How many particles are missing or have their centre outside the box. No other measure counts them.
    pub leaked: usize,
}

impl Quality {
    pub fn of(scene: &Scene, mut particles: Vec<Particle>) -> Self {
        particles.retain(|particle| (0..2).all(|axis| (0.0..=scene.size[axis]).contains(&particle.position[axis])));
        let overlaps = overlaps(&mut particles);
        Self {
            energy: energy(&particles, scene.gravity) / energy(&scene.particles, scene.gravity),
            mean_overlap: overlaps.iter().fold(0.0, |sum, overlap| sum + overlap) / overlaps.len().max(1) as f64,
            deepest_overlap: overlaps.iter().copied().fold(0.0, f64::max),
            rms_speed: (particles.iter().map(speed_squared).sum::<f64>() / particles.len() as f64).sqrt(),
            leaked: scene.particles.len() - particles.len(),
        }
    }
}

fn speed_squared(particle: &Particle) -> f64 {
    particle.velocity[0].powi(2) + particle.velocity[1].powi(2)
}

/// In J, for solid discs, with heights measured from the floor.
fn energy(particles: &[Particle], gravity: f64) -> f64 {
    let per_kg = |p: &Particle| speed_squared(p) / 2.0 + (p.radius * p.spin).powi(2) / 4.0 + gravity * p.position[1];
    particles.iter().map(|particle| particle.mass * per_kg(particle)).sum()
}

/// The depth of each overlapping pair over its smaller diameter, found by sorting on height and sweeping upwards.
fn overlaps(particles: &mut [Particle]) -> Vec<f64> {
    let bottom = |particle: &Particle| particle.position[1] - particle.radius;
    particles.sort_by(|a, b| bottom(a).total_cmp(&bottom(b)));
    let mut overlaps = Vec::new();
    for (index, a) in particles.iter().enumerate() {
        for b in particles[index + 1..].iter().take_while(|b| bottom(b) < a.position[1] + a.radius) {
            let distance = (a.position[0] - b.position[0]).hypot(a.position[1] - b.position[1]);
            let depth = a.radius + b.radius - distance;
            if depth > 0.0 {
                overlaps.push(depth / (2.0 * a.radius.min(b.radius)));
            }
        }
    }
    overlaps
}
