//! The facts about a world that steering needs, taken once.

use glam::{DVec2, Vec2};

use crate::cpu::field::acceleration;
use crate::world::World;
use crate::world::disc::Disc;
use crate::world::params::{PackedField, Params};
use crate::world::units::Units;

/// In the solver's units.
#[derive(Clone, Debug)]
pub(crate) struct Survey {
    pub size: DVec2,
    pub frame_time: f64,
    pub max_overlap: f64,
    pub longest_travel: f64,
    pub least_radius: f64,
    /// The 10th percentile.
    pub small_radius: f64,
    /// The radius that sets the cell size. A few particles may be larger.
    pub ordinary_radius: f64,
    /// The heaviest mass over the lightest.
    pub mass_ratio: f64,
    pub total_over_least_mass: f64,
    /// The area that the particles would cover when packed at random.
    pub packed_area: f64,
    /// The fields' acceleration of a still particle, averaged over where the particles start.
    pub mean_field: f64,
    /// The fields never accelerate a particle more.
    pub peak_field: f64,
}

impl Survey {
    pub fn of(world: &World, units: &Units, params: &Params, discs: &[Disc]) -> Self {
        let mut radii: Vec<f32> = discs.iter().map(|disc| disc.radius).collect();
        let mut radius_at = |percentile: usize| match radii.len() {
            0 => 1.0,
            count => f64::from(*radii.select_nth_unstable_by((count - 1) * percentile / 100, f32::total_cmp).1),
        };
        let (least_mass, greatest_mass) = world.range_of(|particle| particle.mass).unwrap_or((1.0, 1.0));
        let sum = |of: &dyn Fn(&Disc) -> f32| discs.iter().map(|disc| f64::from(of(disc))).sum::<f64>();
        let field_at = |disc: &Disc| acceleration(params, &Disc { velocity: Vec2::ZERO, ..*disc }, 0.0).length();
        let (common, greatest) = (radius_at(98), radius_at(100));
        Self {
            size: world.size / units.length,
            frame_time: 1.0 / world.frame_rate / units.time,
            max_overlap: world.max_overlap,
            longest_travel: params.longest_travel.into(),
            least_radius: radius_at(0),
            small_radius: radius_at(10),
            ordinary_radius: if greatest <= 1.25 * common { greatest } else { common },
            mass_ratio: greatest_mass / least_mass,
            total_over_least_mass: sum(&|disc| disc.mass) * units.mass / least_mass,
            packed_area: sum(&|disc| disc.radius * disc.radius) * std::f64::consts::PI / 0.84,
            mean_field: sum(&field_at) / discs.len().max(1) as f64,
            peak_field: params.fields().iter().map(PackedField::peak).map(f64::from).sum(),
        }
    }

    /// The world's width at right angles to gravity.
    pub fn width_across(&self, gravity: DVec2) -> f64 {
        let down = gravity.abs().try_normalize().unwrap_or(DVec2::Y);
        down.y * self.size.x + down.x * self.size.y
    }
}
