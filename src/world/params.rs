//! Converting a world's settings, materials and fields to the solver's units.

use glam::{IVec2, UVec2, Vec4};

use super::limits::longest_travel;
use super::things::Filter;
use super::units::Units;
use super::{Edge, Field, FieldKind, Material, Region, World};
use crate::layout::params::{
    ATTRACTOR, EVERYWHERE, IN_CIRCLE, IN_RECT, NO_MATERIAL, PackedField, Params, SEEK, Surface, VORTEX, WIND,
};

/// A particle crosses the world at most four times in a substep, so this is enough for both axes.
pub(crate) const MAX_BOUNCES: u32 = 16;

impl Surface {
    pub fn of(material: Option<&Material>, filter: Filter) -> Self {
        Self {
            restitution: material.map_or(-1.0, |material| material.restitution as f32),
            friction: material.map_or(0.0, |material| material.friction.sqrt() as f32),
            rolling: material.map_or(0.0, |material| material.rolling_friction.sqrt() as f32),
            layers: u32::from(filter.layers) | u32::from(filter.collides_with) << 16,
        }
    }
}

impl Params {
    /// The parts that the world alone sets.
    pub fn of(world: &World, units: &Units) -> Self {
        let sides = |edge| (0..4).filter(|&side| world.edges[side] == edge).map(|side| 1 << side).sum();
        let mut params = Self {
            size: units.lattice_steps(world.size).max(IVec2::ONE),
            periodic: UVec2::new(world.is_periodic(0).into(), world.is_periodic(1).into()),
            walls: sides(Edge::Wall),
            open: sides(Edge::Open),
            step: (units.lattice / units.length) as f32,
            inv_step: (units.length / units.lattice) as f32,
            longest_travel: (longest_travel(world) / units.length) as f32,
            wall_material: NO_MATERIAL,
            // Extra bounces raise no events and are not swept against obstacles, so rules and obstacles turn them off.
            bounces: if world.obstacles.is_empty() && world.rules.is_empty() { MAX_BOUNCES } else { 0 },
            ..Self::default()
        };
        params.set_fields(&world.fields, units);
        params
    }

    pub fn set_fields(&mut self, fields: &[Field], units: &Units) {
        self.fields.iter_mut().zip(fields).for_each(|(packed, field)| *packed = PackedField::of(field, units));
        self.field_count = fields.len() as u32;
    }
}

impl PackedField {
    pub(crate) fn of(field: &Field, units: &Units) -> Self {
        let place = |point: glam::DVec2| ((point - units.origin) / units.length).as_vec2();
        let squared = |length: f64| (length * length / (units.length * units.length)) as f32;
        let speed_squared = units.speed() * units.speed();
        let (kind, vector, strength, softening) = match field.kind {
            FieldKind::Attractor { centre, strength, softening } => {
                (ATTRACTOR, place(centre), strength / (speed_squared * units.length), softening)
            }
            FieldKind::Vortex { centre, strength, softening } => {
                (VORTEX, place(centre), strength / speed_squared, softening)
            }
            FieldKind::Wind { velocity, rate } => (WIND, (velocity / units.speed()).as_vec2(), rate * units.time, 0.0),
            FieldKind::Seek { centre, rate, softening, .. } => (SEEK, place(centre), rate * units.time, softening),
        };
        let speed = if let FieldKind::Seek { speed, .. } = field.kind { (speed / units.speed()) as f32 } else { 0.0 };
        let (region_kind, region) = match field.region {
            None => (EVERYWHERE, Vec4::ZERO),
            Some(Region::Rect { low, high }) => (IN_RECT, (place(low), place(high)).into()),
            Some(Region::Circle { centre, radius }) => (IN_CIRCLE, (place(centre), squared(radius), 0.0).into()),
        };
        Self {
            region,
            vector,
            strength: strength as f32,
            speed,
            softening_squared: squared(softening),
            kind,
            region_kind,
        }
    }
}
