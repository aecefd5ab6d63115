//! The histogram of speeds, against Maxwell's curve.

use crate::layout::particle::Disc;
use crate::render::{HostParticles, WorldSpace};

const BINS: usize = 32;
/// The curve is of at most about this many of the sample's masses.
const MAX_MASSES: usize = 500;

/// The speed distribution, as a probability density per m/s.
#[derive(Default)]
pub(super) struct Speeds {
    /// A bin's width, in m/s.
    pub width: f64,
    pub bars: Vec<f64>,
    /// Maxwell's distribution in two dimensions, for these masses at this temperature.
    pub curve: Vec<[f64; 2]>,
    /// The mean kinetic energy of translation, in J.
    pub temperature: f64,
}

impl Speeds {
    pub fn of(host_particles: &HostParticles, space: &WorldSpace) -> Self {
        let sample = host_particles.iter();
        // Under shear, heat is the motion about the mean flow.
        let speed = |disc: &Disc| space.velocity(disc).distance(space.mean_flow(space.point(disc.position)));
        let particles: Vec<_> =
            sample.map(|(_, disc)| (f64::from(disc.mass) * space.units.mass, speed(disc))).collect();
        let count = particles.len() as f64;
        let temperature = particles.iter().map(|(mass, speed)| 0.5 * mass * speed * speed).sum::<f64>() / count;
        if !temperature.is_normal() {
            return Self::default();
        }
        // The axis ends past three times the rms speed, and moves in steps so that the bars stand still.
        let rms = (particles.iter().map(|(_, speed)| speed * speed).sum::<f64>() / count).sqrt();
        let width = ((2.0 * (2.6 * rms).log2()).ceil() / 2.0).exp2() / BINS as f64;
        let mut bars = vec![0.0; BINS];
        for bar in particles.iter().map(|(_, speed)| (speed / width) as usize).filter(|&bar| bar < BINS) {
            bars[bar] += 1.0 / (count * width);
        }
        let masses: Vec<_> =
            particles.iter().step_by(particles.len() / MAX_MASSES + 1).map(|&(mass, _)| mass).collect();
        let density = |speed: f64| {
            let of_mass = |mass: &f64| mass * speed / temperature * (-0.5 * mass * speed * speed / temperature).exp();
            [speed, masses.iter().map(of_mass).sum::<f64>() / masses.len() as f64]
        };
        Self {
            width,
            bars,
            curve: (0..=2 * BINS).map(|half| density(half as f64 * width / 2.0)).collect(),
            temperature,
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec2;

    use super::*;
    use crate::layout::particle::Bound;
    use crate::world::World;
    use crate::world::units::Units;

    #[test]
    fn a_mixture_in_equilibrium_lies_on_the_curve() {
        let world = World::new(DVec2::ONE);
        let (space, count, temperature) = (WorldSpace::new(&world, Units::of(&world)), 20_001, 3.0);
        let disc = |index: u32| {
            // In two dimensions the energies are exponential, whatever the mass.
            let (mass, energy) = (
                [1.0, 1.0, 5.0][index as usize % 3],
                -temperature * ((f64::from(index) + 0.5) / f64::from(count)).ln(),
            );
            let velocity = (DVec2::X * f64::sqrt(2.0 * energy / mass) / space.units.speed()).as_vec2();
            Disc { velocity, mass: mass as f32, radius: 1.0, ..Default::default() }
        };
        let host_particles = HostParticles::new((0..count).map(disc).collect(), vec![Bound::default(); count as usize]);
        let speeds = Speeds::of(&host_particles, &space);
        assert!((speeds.temperature / temperature - 1.0).abs() < 0.01);
        for (bar, [speed, expected]) in speeds.bars.iter().zip(speeds.curve.into_iter().skip(1).step_by(2)) {
            assert!((bar - expected).abs() < 0.01, "{bar} at {speed} m/s, not {expected}");
        }
    }
}
