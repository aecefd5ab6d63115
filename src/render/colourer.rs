//! Works out the colour of each particle, and the legend.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::DVec2;

use super::palette::{self, COLLIDING, FREE, Legend, MATERIAL_PALETTE, SPEED_PALETTE, Tint, opaque};
use super::pressures::ContactPressures;
use super::scale::Scale;
use super::{HostParticles, Tints};
use crate::Simulation;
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
    /// Tracked only while the colouring needs them.
    pressures: Option<(ContactPressures, Scale)>,
    /// The colour of each id's starting place.
    starts: Arc<[Tint]>,
}

impl Colourer {
    pub fn new(simulation: &Simulation, host_particles: &HostParticles) -> Self {
        let world = simulation.world();
        let falling_speed = (2.0 * world.gravity.abs().dot(world.size)).sqrt();
        let floor = f64::max(0.1 * falling_speed, 1e-3 * simulation.units().length * world.frame_rate);
        let emitted = world.emitters.iter().map(|it| Kind { material: Some(it.material), traits: it.traits });
        let mut kinds = kinds_in(host_particles, simulation).chain(emitted);
        let mut changes =
            world.rules.iter().flat_map(|rule| &rule.sides).filter(|side| side.subject == Default::default());
        let coloured = kinds.any(|kind| given_colour(&kind, world).is_some())
            || changes
                .any(|side| side.new_colour.or(side.new_material.and_then(|it| world.materials[it].colour)).is_some());
        let default_colouring = if coloured { Colouring::Material } else { Colouring::Speed };
        Self {
            paint: None,
            default_colouring,
            speeds: Scale::new(floor, high_speed(simulation)),
            pressures: None,
            starts: starts(host_particles),
        }
    }

    pub fn colouring(&self, look: &Look) -> Colouring {
        look.colouring.unwrap_or(self.default_colouring)
    }

    /// Whether the colouring needs every frame's particles on the host.
    pub fn needs_particles(&self, look: &Look) -> bool {
        self.paint.is_none() && matches!(self.colouring(look), Colouring::Pressure | Colouring::Colliding)
    }

    pub fn follow(&mut self, simulation: &Simulation, host_particles: Option<&HostParticles>) {
        self.speeds.follow(high_speed(simulation), 1.0 / simulation.world().frame_rate);
        let before = self.pressures.take();
        self.pressures = host_particles.map(|host_particles| next_pressures(before, simulation, host_particles));
    }

    pub fn forget(&mut self) {
        self.pressures = None;
    }

    pub fn tints(&mut self, look: &Look, simulation: &Simulation, host_particles: &HostParticles) -> (Tints, Legend) {
        if let Some(tints) = self.paint.clone() {
            return (Tints::ById { tints, band: None }, Legend::Swatches(Vec::new()));
        }
        let world = simulation.world();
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
                let swatches = kinds_in(host_particles, simulation)
                    .map(|kind| (world.materials[material(&kind)].name.as_str(), colour(&kind)));
                let legend = Legend::Swatches(named_swatches(swatches.collect()));
                (Tints::ByKind(simulation.kinds().iter().map(colour).map(opaque).collect()), legend)
            }
            Colouring::Start => {
                let rate: f64 = world.emitters.iter().map(|emitter| emitter.rate).sum();
                (Tints::ById { tints: self.starts.clone(), band: Some(MIN_BAND.max(BAND_TIME * rate)) }, Legend::Places)
            }
            Colouring::Pressure => {
                let (pressures, scale) =
                    self.pressures.get_or_insert_with(|| next_pressures(None, simulation, host_particles));
                let (palette, top) = (palette::pressure_palette(), look.top.unwrap_or(scale.top));
                let per_top = pressure_unit(simulation) / top;
                let tints = pressures.tints(host_particles, |sample| {
                    opaque(palette::along(&palette, f64::from(sample.pressure) * per_top))
                });
                (Tints::BySlot(tints), Legend::Ramp { palette, top, unit: "N/m" })
            }
            Colouring::Colliding => {
                let (pressures, _) =
                    self.pressures.get_or_insert_with(|| next_pressures(None, simulation, host_particles));
                let tints =
                    pressures.tints(host_particles, |sample| opaque(if sample.colliding { COLLIDING } else { FREE }));
                (Tints::BySlot(tints), Legend::Swatches(vec![("colliding".into(), COLLIDING), ("free".into(), FREE)]))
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

/// The kinds that some particle has.
fn kinds_in(host_particles: &HostParticles, simulation: &Simulation) -> impl Iterator<Item = Kind> {
    let mut used = vec![false; simulation.kinds().len()];
    host_particles.iter().for_each(|(_, disc)| used.get_mut(disc.kind()).into_iter().for_each(|used| *used = true));
    simulation.kinds().iter().zip(used).filter(|(_, used)| *used).map(|(kind, _)| *kind)
}

fn given_colour(kind: &Kind, world: &World) -> Option<Colour> {
    kind.traits.colour.or(world.materials[kind.material?].colour)
}

fn next_pressures(
    before: Option<(ContactPressures, Scale)>,
    simulation: &Simulation,
    host_particles: &HostParticles,
) -> (ContactPressures, Scale) {
    let (frame_time, unit, (pressures, scale)) =
        (1.0 / simulation.world().frame_rate, pressure_unit(simulation), before.unzip());
    let pressures = pressures.unwrap_or_default().next(
        host_particles,
        &simulation.frame_input().params,
        (frame_time / simulation.units().time) as f32,
    );
    let typical = f64::from(pressures.typical_pressure()) * unit;
    let mut scale = scale.unwrap_or(Scale::new(1e-9 * unit, typical));
    scale.follow(typical, frame_time);
    (pressures, scale)
}

/// The solver's unit of pressure, in N/m.
fn pressure_unit(simulation: &Simulation) -> f64 {
    let units = simulation.units();
    units.mass / (units.time * units.time)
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
