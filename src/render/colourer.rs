//! Works out the colour of each particle, and the legend.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::DVec2;

use super::palette::{
    self, COLLIDING, CONTACTS_PALETTE, FREE, Legend, MATERIAL_PALETTE, ORDER_PALETTE, SPEED_PALETTE, Tint, opaque,
};
use super::pressures::pressure_unit;
use super::scale::Scale;
use super::{HostParticles, Tints};
use crate::Simulation;
use crate::common::sort::inserted;
use crate::layout::particle::KIND_MASK;
use crate::world::World;
use crate::world::look::{Colouring, Look};
use crate::world::tables::kinds::Kind;
use crate::world::things::Colour;

/// With `start` colouring, spawned particles cycle through the palette once in `BAND_TIME` seconds of the emitters'
/// flow, or once in `MIN_BAND` particles if that is more.
const BAND_TIME: f64 = 4.0;
const MIN_BAND: f64 = 200.0;

pub(super) struct Colourer {
    /// A colour for each id, in place of any colouring.
    pub paint: Option<Arc<[Tint]>>,
    /// The colouring used when the look names none.
    default_colouring: Colouring,
    pub speeds: Scale,
    /// The kinds that the legend shows.
    kinds: BTreeSet<usize>,
    /// The colour of each id's starting place.
    starts: Arc<[Tint]>,
}

impl Colourer {
    pub fn new(simulation: &Simulation, host_particles: &HostParticles) -> Self {
        let world = simulation.world();
        let falling_speed = (2.0 * world.gravity.abs().dot(world.size)).sqrt();
        let floor = f64::max(0.1 * falling_speed, 1e-3 * simulation.units().length * world.frame_rate);
        let emitted = world.emitters.iter().map(|it| Kind { material: Some(it.material), traits: it.traits });
        let kinds = kinds_in(host_particles);
        let mut present = kinds.iter().map(|&kind| simulation.kinds()[kind]).chain(emitted);
        let mut changes =
            world.rules.iter().flat_map(|rule| &rule.sides).filter(|side| side.subject == Default::default());
        let coloured = present.any(|kind| given_colour(&kind, world).is_some())
            || host_particles.colours.iter().any(|&colour| colour != 0)
            || changes
                .any(|side| side.new_colour.or(side.new_material.and_then(|it| world.materials[it].colour)).is_some());
        let default_colouring = if coloured { Colouring::Material } else { Colouring::Speed };
        Self {
            paint: None,
            default_colouring,
            speeds: Scale::new(floor, high_speed(simulation)),
            kinds,
            starts: starts(host_particles),
        }
    }

    pub fn colouring(&self, look: &Look) -> Colouring {
        look.colouring.unwrap_or(self.default_colouring)
    }

    /// The colouring, unless paint covers it.
    pub fn shown(&self, look: &Look) -> Option<Colouring> {
        self.paint.is_none().then(|| self.colouring(look))
    }

    /// Moves the scale of speeds on by some frames.
    pub fn follow(&mut self, simulation: &Simulation, frames: u64) {
        self.speeds.follow(high_speed(simulation), frames as f64 / simulation.world().frame_rate);
    }

    /// A sample of a large world may miss a rare kind, so there the legend only grows.
    pub fn see(&mut self, simulation: &Simulation, sample: &HostParticles) {
        self.kinds.retain(|_| !simulation.is_small());
        self.kinds.extend(kinds_in(sample));
    }

    /// `top_stress` is the top of the scale of pressure or stress, in N/m, unless the look fixes that.
    pub fn tints(&self, look: &Look, simulation: &Simulation, top_stress: f64) -> (Tints, Legend) {
        if let Some(tints) = self.paint.clone() {
            return (Tints::ById { tints, band: None }, Legend::Swatches(Vec::new()));
        }
        let world = simulation.world();
        let ramp = |palette, top: f64, unit, scale: f64| {
            let top = look.top.unwrap_or(top);
            (Tints::Value { palette, top: (top / scale).max(1e-30) as f32 }, Legend::Ramp { palette, top, unit })
        };
        match self.colouring(look) {
            Colouring::Speed => (
                Tints::Speed,
                Legend::Ramp { palette: SPEED_PALETTE, top: look.top.unwrap_or(self.speeds.top), unit: "m/s" },
            ),
            Colouring::Material => {
                let material = |kind: &Kind| kind.material.unwrap_or_default();
                let colour = |kind: &Kind| {
                    given_colour(kind, world).unwrap_or(MATERIAL_PALETTE[material(kind) % MATERIAL_PALETTE.len()])
                };
                let shown = self.kinds.iter().filter_map(|&kind| simulation.kinds().get(kind));
                let swatches = shown.map(|kind| (world.materials[material(kind)].name.as_str(), colour(kind)));
                let tint = |kind: &Kind| {
                    let [red, green, blue] = colour(kind);
                    [red, green, blue, if kind.traits.colour.is_some() { u8::MAX } else { 1 }]
                };
                (
                    Tints::ByKind(simulation.kinds().iter().map(tint).collect()),
                    Legend::Swatches(named_swatches(inserted(swatches))),
                )
            }
            Colouring::Start => {
                let rate: f64 = world.emitters.iter().map(|emitter| emitter.rate).sum();
                (Tints::ById { tints: self.starts.clone(), band: Some(MIN_BAND.max(BAND_TIME * rate)) }, Legend::Places)
            }
            Colouring::Pressure => ramp(palette::pressure_palette(), top_stress, "N/m", pressure_unit(simulation)),
            Colouring::Stress => ramp(palette::stress_palette(), top_stress, "N/m", pressure_unit(simulation)),
            Colouring::Psi6 => ramp(ORDER_PALETTE, 1.0, "", 1.0),
            Colouring::Contacts => {
                (Tints::Value { palette: CONTACTS_PALETTE, top: (CONTACTS_PALETTE.len() - 1) as f32 }, Legend::Counts)
            }
            Colouring::Angle => (Tints::Angle, Legend::Angles),
            Colouring::Colliding => {
                (Tints::Colliding, Legend::Swatches(vec![("colliding".into(), COLLIDING), ("free".into(), FREE)]))
            }
        }
    }
}

/// The 90th percentile of speed in m/s, or more if a thin stream is much faster than the rest. In a gas, the 99th
/// percentile is 1.41 times the 90th.
fn high_speed(simulation: &Simulation) -> f64 {
    let stream = simulation.latest_stats().speed_exceeded_by(simulation.latest_count() as u64 / 100);
    simulation.typical_speed().max(0.7 * stream * simulation.units().speed())
}

/// The legend of materials. The default material comes last, as "other", and is left out if it is the only one.
fn named_swatches(swatches: BTreeSet<(&str, Colour)>) -> Vec<(String, Colour)> {
    let (unnamed, named): (Vec<_>, Vec<_>) = swatches.into_iter().partition(|&(name, _)| name == "default");
    let others = unnamed.into_iter().filter(|_| !named.is_empty()).map(|(_, colour)| ("other", colour));
    named.iter().copied().chain(others).map(|(name, colour)| (name.into(), colour)).collect()
}

fn kinds_in(host_particles: &HostParticles) -> BTreeSet<usize> {
    let mut used = [false; KIND_MASK as usize + 1];
    host_particles.iter().for_each(|(_, disc)| used[disc.kind()] = true);
    inserted((0..used.len()).filter(|&kind| used[kind]))
}

fn given_colour(kind: &Kind, world: &World) -> Option<Colour> {
    kind.traits.colour.or(world.materials[kind.material?].colour)
}

/// A colour for each id, from its position in the particles' bounding box.
fn starts(host_particles: &HostParticles) -> Arc<[Tint]> {
    let places = host_particles.iter().map(|(id, disc)| (id as usize, disc.position.as_dvec2()));
    let (count, low, high) = places.clone().fold((0, DVec2::MAX, DVec2::MIN), |(count, low, high), (id, place)| {
        (count.max(id + 1), low.min(place), high.max(place))
    });
    let mut tints = vec![Tint::default(); count];
    places.for_each(|(id, place)| tints[id] = opaque(palette::by_place((place - low) / (high - low).max(DVec2::ONE))));
    tints.into()
}

#[cfg(test)]
mod tests {
    use super::named_swatches;

    #[test]
    fn the_legend_never_says_default() {
        let (red, blue) = ([255, 0, 0], [0, 0, 255]);
        assert_eq!(named_swatches([("default", red), ("default", blue)].into()), []);
        let mixed = named_swatches([("default", red), ("steel", blue)].into());
        assert_eq!(mixed, [("steel".into(), blue), ("other".into(), red)]);
    }
}
