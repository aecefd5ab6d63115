//! All that a picture shows of one moment. It owns its data, so it can go to another thread.

use std::sync::Arc;

use glam::{BVec2, DVec2, IVec2, UVec4};

use super::HostParticles;
use super::figure::Figure;
use super::joints::JointFigure;
use super::link_table::LinkTable;
use super::overlay_data::Boxes;
use super::palette::{Legend, Palette, Tint};
use super::pool::Buffers;
use super::software::HostLines;
use crate::Simulation;
use crate::layout::draw::KIND_VECTORS;
use crate::layout::particle::Disc;
use crate::world::look::{Colouring, Overlay};
use crate::world::units::Units;
use crate::world::{Edge, World};

/// The world's box, with conversions from the solver's units to SI.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct WorldSpace {
    pub units: Units,
    pub size: DVec2,
    pub edges: [Edge; 4],
    /// In s.
    pub frame_time: f64,
    /// Under shear, how far the image above lies to the right, in m, and how fast it slides, in m/s.
    pub shear_offset: f64,
    pub slide: f64,
}

impl WorldSpace {
    pub fn new(world: &World, units: Units) -> Self {
        Self {
            units,
            size: world.size,
            edges: world.edges,
            frame_time: 1.0 / world.frame_rate,
            shear_offset: 0.0,
            slide: world.slide(),
        }
    }

    /// As the latest frame leaves it.
    pub fn of(simulation: &Simulation) -> Self {
        Self {
            shear_offset: simulation.shear_offset().unwrap_or(0.0),
            ..Self::new(simulation.world(), simulation.units())
        }
    }

    /// Whether the two differ only in how their images slide.
    pub fn is_like(&self, other: &Self) -> bool {
        *self == Self { shear_offset: self.shear_offset, slide: self.slide, ..*other }
    }

    /// As it was some seconds earlier.
    pub fn before(&self, seconds: f64) -> Self {
        Self { shear_offset: self.shear_offset - self.slide * seconds, ..*self }
    }

    /// The velocity of the shear flow at a point, in m/s.
    pub fn mean_flow(&self, point: DVec2) -> DVec2 {
        DVec2::X * self.slide * (point.y - self.middle().y) / self.size.y
    }

    pub fn periodic(&self) -> BVec2 {
        BVec2::new(self.edges[0] == Edge::Periodic, self.edges[2] == Edge::Periodic)
    }

    /// The periodic images to draw. Bit 0 of each shifts it across the nearer seam in x, and bit 1 in y.
    pub fn images(&self) -> impl Iterator<Item = u32> {
        (0..4).filter(|image| image & !self.periodic().bitmask() == 0)
    }

    pub fn middle(&self) -> DVec2 {
        self.units.origin + self.size / 2.0
    }

    /// A lattice point, in m.
    pub fn point(&self, steps: IVec2) -> DVec2 {
        self.units.origin + steps.as_dvec2() * self.units.lattice
    }

    /// In m.
    pub fn radius(&self, disc: &Disc) -> f64 {
        f64::from(disc.radius) * self.units.length
    }

    /// In m/s.
    pub fn velocity(&self, disc: &Disc) -> DVec2 {
        disc.velocity.as_dvec2() * self.units.speed()
    }

    pub fn holds(&self, point: DVec2) -> bool {
        (point - self.middle()).abs().cmplt(self.size / 2.0).all()
    }

    /// The minimum image of an offset: its shortest equivalent across the periodic boundaries.
    pub fn shortest(&self, mut offset: DVec2) -> DVec2 {
        offset.x -= (offset.y / self.size.y).round() * self.shear_offset;
        DVec2::select(self.periodic(), offset - (offset / self.size).round() * self.size, offset)
    }

    /// The periodic image of `point` that is nearest to `other`.
    pub fn image_near(&self, point: DVec2, other: DVec2) -> DVec2 {
        other + self.shortest(point - other)
    }
}

/// Where each particle's colour comes from.
#[derive(Clone, Debug)]
pub(crate) enum Tints {
    Speed,
    /// A particle's own colour replaces a tint that is not opaque.
    ByKind(Arc<[Tint]>),
    /// By each slot's value. The top of the scale is in the solver's units.
    Value {
        palette: Palette,
        top: f32,
    },
    Colliding,
    Angle,
    /// Ids past the end of `tints` cycle through a palette, `band` ids to a cycle. With no band they are grey.
    ById {
        tints: Arc<[Tint]>,
        band: Option<f64>,
    },
}

impl Tints {
    pub fn colours(&self) -> Option<&Arc<[Tint]>> {
        match self {
            Self::Speed | Self::Value { .. } | Self::Colliding | Self::Angle => None,
            Self::ByKind(tints) | Self::ById { tints, .. } => Some(tints),
        }
    }
}

/// Every particle.
pub(crate) enum Discs {
    /// These are uploaded only if they are drawn.
    Host(Arc<HostParticles>),
    Device(Buffers),
}

pub(crate) struct RenderState {
    pub space: WorldSpace,
    /// Simulated seconds.
    pub time: f64,
    pub discs: Discs,
    /// At least the particles that were in focus.
    pub in_focus: Arc<HostParticles>,
    /// The latest random sample, which may be of an earlier frame.
    pub sample: Arc<HostParticles>,
    pub colouring: Colouring,
    pub tints: Tints,
    pub legend: Legend,
    /// A bit for each kind that swims.
    pub swimmers: [UVec4; KIND_VECTORS],
    /// The top of the speed scale, in m/s.
    pub top_speed: f64,
    /// The force that gets the widest line, in the solver's units.
    pub top_force: f32,
    /// Every obstacle in order, and then the emitters.
    pub figures: Vec<Figure>,
    /// How many of the figures are obstacles.
    pub obstacles: usize,
    /// None if there are none, or they are hidden.
    pub links: Option<LinkTable>,
    /// With no device, these stand for `links` and `contacts`.
    pub host_lines: HostLines,
    pub joints: Vec<JointFigure>,
    pub overlays: Vec<Overlay>,
    /// For the overlays that need them.
    pub contacts: Option<Arc<wgpu::Buffer>>,
    pub boxes: Option<Boxes>,
}
