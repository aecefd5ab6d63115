//! The links of one moment, on the device that draws. A simulation on that device copies them there, and any other
//! uploads them.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use glam::{DVec2, Vec2};
use wgpu::Buffer;

use super::camera::flip;
use super::pool::Pool;
use super::resources::max_bound_bytes;
use super::scale::Scale;
use super::{HostParticles, RenderState};
use crate::backend::gpu::device::Gpu;
use crate::geometry::Pose;
use crate::layout::arena::{ANCHOR, BLOB, HEADER_WORDS, LINK, LINK_LAW, LINK_SLOT, LINK_STATE, Section};
use crate::layout::colliders::NONE;
use crate::layout::links::{GOES_SLACK, LINK_STIFFNESS, PackedAnchor, PackedLink};
use crate::layout::particle::Disc;
use crate::layout::stats::Counter;
use crate::world::link_set::{Anchor, LinkSet};
use crate::world::look::{Colouring, LinkStyle, Look};
use crate::world::tables::links::LinkTables;
use crate::{Error, Result, Simulation};

/// The strain that is typical of a world's rigid links, over the greatest.
const TYPICAL_SHARE: f64 = 0.5;
/// The least top of their scale. Less would light up the tremors of links that bear nothing.
pub(super) const MIN_TOP_STRAIN: f64 = 2e-5;

pub(crate) struct LinkTable {
    /// An [arena](crate::layout::arena) that has only the sections which `shaders/draw/link_ends.wgsl` reads.
    pub arena: Arc<Buffer>,
    /// The byte at which its anchors start.
    first_anchor: u64,
    set: Arc<LinkSet>,
    /// The number of beads in all the blobs.
    pub beads: u32,
    /// Holds the index of every string.
    pub strings: Range<u32>,
    /// See [`shows_strain`].
    pub shows_strain: [bool; 2],
    /// As in [`View`](crate::layout::draw::View).
    pub down: Vec2,
    pub top_strain: f32,
    pub rate: f32,
}

impl LinkTable {
    pub fn count(&self) -> u32 {
        self.set.items.len() as u32
    }

    /// Puts each anchor where its body is drawn. One whose body has gone gets no mass.
    pub fn place_anchors(&self, gpu: &Gpu, render_state: &RenderState, pose_of: impl Fn(usize) -> Pose) {
        let space = &render_state.space;
        let place = |&Anchor { obstacle, point }: &Anchor| {
            let pose = obstacle.map_or(Pose::new([0.0; 2], 0.0), &pose_of);
            let point = DVec2::from(pose.position) + DVec2::from_angle(pose.angle).rotate(point);
            PackedAnchor {
                body: obstacle.map_or(NONE, |obstacle| obstacle as u32),
                mass: obstacle.is_none_or(|obstacle| render_state.figures[obstacle].present).into(),
                position: space.units.lattice_steps(space.image_near(point, space.middle()) - space.units.origin),
                arm: Vec2::ZERO,
            }
        };
        gpu.write(&self.arena, self.first_anchor, &self.set.anchors.iter().map(place).collect::<Vec<_>>());
    }
}

/// Follows a simulation's links from frame to frame.
#[derive(Default)]
pub(super) struct LinkWatch {
    /// Of a rigid link's strain times its [rate](rate_of), which does not jump when the solver stiffens the links.
    scale: Option<Scale>,
    /// The latest tables, and where their strings are.
    strings: (Arc<LinkTables>, Range<u32>),
}

impl LinkWatch {
    /// Moves the scale of strains on by some frames.
    pub fn follow(&mut self, simulation: &Simulation, frames: u64) {
        if !simulation.link_tables().links.is_empty() {
            let typical = TYPICAL_SHARE * simulation.latest_stats().float(Counter::LinkStrain) * rate_of(simulation);
            let scale = self.scale.get_or_insert(Scale::new(0.0, typical));
            scale.follow(typical, frames as f64 / simulation.world().frame_rate);
        }
    }

    /// None if there is nothing to draw. `host` is every particle, or none if the simulation is on `gpu`.
    pub fn table(
        &mut self,
        gpu: &Gpu,
        pool: &mut Pool,
        simulation: &Simulation,
        host: Option<&HostParticles>,
        look: &Look,
    ) -> Result<Option<LinkTable>> {
        let tables = simulation.link_tables();
        if tables.links.is_empty() || look.links == Some(LinkStyle::Hidden) {
            return Ok(None);
        }
        if !Arc::ptr_eq(&self.strings.0, tables) {
            self.strings = (tables.clone(), strings_in(tables));
        }
        let (arena, first_anchor) = arena_of(gpu, pool, simulation, host)?;
        let rate = rate_of(simulation);
        Ok(Some(LinkTable {
            arena,
            first_anchor,
            set: simulation.world().links.clone(),
            beads: tables.beads() as u32,
            strings: self.strings.1.clone(),
            shows_strain: shows_strain(look),
            down: flip(simulation.gravity().into()).normalize_or_zero().as_vec2(),
            top_strain: self.scale.map_or(0.0, |scale| scale.top / rate).max(MIN_TOP_STRAIN) as f32,
            rate: rate as f32,
        }))
    }
}

/// Whether rods and strings show their strain, and whether ropes and bonds do.
pub(super) fn shows_strain(look: &Look) -> [bool; 2] {
    let wants_scale = look.colouring.is_some_and(|it| ![Colouring::Material, Colouring::Start].contains(&it));
    look.links.map_or([true, !wants_scale], |style| [style == LinkStyle::Strain; 2])
}

/// A rigid link's stiffness over its mass, in the solver's units.
fn rate_of(simulation: &Simulation) -> f64 {
    let params = simulation.frame_input().params;
    f64::from(LINK_STIFFNESS * params.spring_rate * params.inv_h).max(1e-30)
}

fn strings_in(tables: &LinkTables) -> Range<u32> {
    let is_string = |link: &PackedLink| tables.laws[link.law()].flags & GOES_SLACK != 0;
    let (first, last) = (tables.links.iter().position(is_string), tables.links.iter().rposition(is_string));
    first.zip(last).map_or(0..0, |(first, last)| first as u32..last as u32 + 1)
}

/// An arena's header, and its length so far in words.
struct Header([u32; HEADER_WORDS], usize);

impl Header {
    /// Adds a section, and returns its first byte.
    fn add<T>(&mut self, section: Section<T>, count: usize) -> u64 {
        let start = self.1;
        self.0[section.header_word..][..2].copy_from_slice(&[start as u32, count as u32]);
        self.1 += count * size_of::<T>() / 4;
        4 * start as u64
    }
}

/// Also returns the byte at which the anchors are to go.
fn arena_of(
    gpu: &Gpu,
    pool: &mut Pool,
    simulation: &Simulation,
    host: Option<&HostParticles>,
) -> Result<(Arc<Buffer>, u64)> {
    let (tables, mut header) = (simulation.link_tables(), Header([0; HEADER_WORDS], HEADER_WORDS));
    let (links, laws) = (header.add(LINK, tables.links.len()), header.add(LINK_LAW, tables.laws.len()));
    let (blobs, anchors) = (header.add(BLOB, tables.blobs.len()), header.add(ANCHOR, tables.anchors.len()));
    let states = header.add(LINK_STATE, tables.links.len() + tables.blobs.len());
    let slots = header.add(LINK_SLOT, 2 * tables.links.len());
    if (4 * header.1).max(size_of::<Disc>() * simulation.slots() as usize) as u64 > max_bound_bytes(gpu) {
        let advice = "hide them with `--links hidden`, or `links = \"hidden\"` in [view]";
        return Err(Error::Input(format!("this adapter cannot draw the links of so large a world; {advice}")));
    }
    let arena = pool.lend::<u32>(gpu, header.1);
    gpu.write(&arena, 0, &header.0);
    if let Some(host) = host {
        gpu.write(&arena, links, &tables.links);
        gpu.write(&arena, laws, &tables.laws);
        gpu.write(&arena, blobs, &tables.blobs);
        gpu.write(&arena, states, &simulation.link_states()?);
        gpu.write(&arena, slots, &slots_of(&tables.links, host));
    } else if let Some(backend) = simulation.gpu() {
        let (from, mut encoder) = (&backend.solver.arena, gpu.encoder());
        from.copy(&mut encoder, LINK, &arena, links);
        from.copy(&mut encoder, LINK_LAW, &arena, laws);
        from.copy(&mut encoder, BLOB, &arena, blobs);
        from.copy(&mut encoder, LINK_STATE, &arena, states);
        from.copy(&mut encoder, LINK_SLOT, &arena, slots);
        gpu.submit([encoder.finish()]);
    }
    Ok((arena, anchors))
}

/// The slots of each link's ends, with [`NONE`] for an anchor or a particle that has gone.
fn slots_of(links: &[PackedLink], host: &HostParticles) -> Vec<[u32; 2]> {
    // A table is quicker than a map, but ids can run far past the number of particles.
    let (mut table, mut map) = (vec![NONE; 2 * host.discs.len()], HashMap::new());
    for (slot, (_, bound)) in (0..).zip(host.discs.iter().zip(&host.bounds)).filter(|(_, (disc, _))| !disc.is_gone()) {
        match table.get_mut(bound.id as usize) {
            Some(entry) => *entry = slot,
            None => drop(map.insert(bound.id, slot)),
        }
    }
    let slot_of = |id: u32| *table.get(id as usize).or_else(|| map.get(&id)).unwrap_or(&NONE);
    links.iter().map(|link| link.ends.to_array().map(slot_of)).collect()
}
