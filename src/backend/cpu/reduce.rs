//! The reduce pass, which sums the frame statistics at the end of a frame. Twin of `shaders/solve/reduce.wgsl`.

use glam::Vec2;

use super::chunk_lists::ChunkLists;
use super::pair_list::PairList;
use super::primitive::Colliders;
use crate::layout::colliders::{ColliderStat, NONE, SENSOR_BOX};
use crate::layout::lists::{PRIMITIVE, WALL};
use crate::layout::params::Params;
use crate::layout::particle::Disc;
use crate::layout::solver::{CREEP, MAX_STRAIN, SPECK_ALLOWANCE, WEDGED_OVERLAP};
use crate::layout::stats::{Counter, FrameStats, STRAIN_PARTS, Sum};
use crate::math::{TINY_SQUARE, inverse_sqrt, larger, reciprocal, smaller};
use crate::world::field::potential;
use crate::world::state::wall_gap;

/// The sums over one particle's contacts.
#[derive(Clone, Copy, Default)]
struct Overlaps {
    strain: u32,
    compression: u32,
    wedged_strain: u32,
    /// Of its overlaps with particles, in order of their ids.
    total: f32,
    resting: bool,
    on_particles: bool,
    spin_matters: bool,
}

/// One chunk's share of the pass. To measure, its contacts must include every pair that overlaps.
pub(super) struct Reducer<'a> {
    pub params: &'a Params,
    pub colliders: &'a Colliders<'a>,
    pub discs: &'a [Disc],
    pub lists: &'a ChunkLists,
    pub stats: &'a mut FrameStats,
}

impl Reducer<'_> {
    /// Adds each particle's speed, overlaps and state of rest for the planner, and its measurements if users want them.
    pub fn reduce(mut self) {
        let (lists, measure) = (self.lists, self.params.measure != 0);
        // The last is for the particles of other chunks.
        let mut sums = Vec::new();
        for list in [&lists.contacts, &lists.primitives, &lists.walls] {
            for at in (0..list.len()).filter(|&at| measure || list.springs[at] != 0.0) {
                sums.resize(lists.slots.len() + 1, Overlaps::default());
                self.add_contact(list, at, &mut sums);
            }
        }
        for (at, me) in self.discs[lists.slots.clone()].iter().enumerate().filter(|(_, disc)| !disc.is_gone()) {
            self.add_particle(me, &sums.get(at).copied().unwrap_or_default());
        }
    }

    #[inline(always)]
    fn add_contact(&mut self, list: &PairList, at: usize, sums: &mut [Overlaps]) {
        let (pair @ [slot, neighbour], history, measure) = (list.ends[at], list.history(at), self.params.measure != 0);
        if self.discs[slot as usize].is_gone() {
            return;
        }
        if measure && (PRIMITIVE..WALL).contains(&neighbour) {
            count_if_inside(self.params, self.colliders, &self.discs[slot as usize], neighbour, self.stats);
        }
        let (depth, inv_diameter) = self.overlap_of(pair);
        let overlap = depth * inv_diameter;
        if overlap <= 0.0 {
            return;
        }
        let slots = &self.lists.slots;
        let ends = pair.map(|slot| (slot as usize).wrapping_sub(slots.start).min(slots.len()));
        let own_ends = ends.iter().filter(|&&end| end < slots.len()).count() as u32;
        let (settled, wedged) = (history.spring > 0.0, history.spring < 0.0 && overlap > WEDGED_OVERLAP);
        let (strain, compression) =
            (add_strain(0, overlap), add_strain(0, (depth - history.rest_overlap) * inv_diameter));
        self.stats.count(Counter::Settled, own_ends * u32::from(settled));
        self.stats.count(Counter::Wedged, own_ends * u32::from(wedged));
        let is_speck =
            |&slot: &u32| self.discs.get(slot as usize).is_some_and(|disc| disc.mass < self.params.speck_mass);
        if settled && self.params.speck_mass > 0.0 && pair.iter().any(is_speck) {
            self.stats.raise(Counter::WorstCompression, compression / SPECK_ALLOWANCE);
        }
        if measure && neighbour < PRIMITIVE {
            self.stats.count(Counter::Overlaps, own_ends);
            self.stats.raise(Counter::DeepestOverlap, overlap.to_bits());
        }
        for end in ends {
            let sum = &mut sums[end];
            if history.spring != 0.0 {
                sum.resting = true;
                sum.on_particles |= neighbour < PRIMITIVE;
                sum.spin_matters |= history.slip != 0.0 || history.roll != 0.0;
            }
            if settled {
                sum.strain = (sum.strain + strain).min(MAX_STRAIN);
                sum.compression = (sum.compression + compression).min(MAX_STRAIN);
            } else if wedged {
                sum.wedged_strain = (sum.wedged_strain + strain).min(MAX_STRAIN);
            }
            if measure && neighbour < PRIMITIVE {
                sum.total += overlap;
            }
        }
    }

    #[inline(always)]
    fn overlap_of(&self, [slot, neighbour]: [u32; 2]) -> (f32, f32) {
        overlap_with(self.params, self.colliders, self.discs, &self.discs[slot as usize], neighbour)
    }

    #[inline(always)]
    fn add_particle(&mut self, me: &Disc, sums: &Overlaps) {
        let (params, stats, speed_squared) = (self.params, &mut *self.stats, me.velocity.length_squared());
        stats.count(Counter::Alive, 1);
        stats.count_speed(speed_squared);
        stats.count(Counter::Strain, sums.strain);
        stats.count(Counter::Compression, sums.compression);
        stats.count(Counter::WedgedStrain, sums.wedged_strain);
        let motion = larger(speed_squared, if sums.spin_matters { me.rim * me.rim } else { 0.0 });
        let still = params.still_speed * params.still_speed;
        stats.count(Counter::Restless, u32::from(!sums.resting || motion >= CREEP * CREEP * still));
        stats.count(Counter::Gliding, u32::from(sums.resting && !sums.on_particles && motion >= still));

        if params.measure != 0 {
            stats.add(Sum::Translation as usize, 0.5 * me.mass * speed_squared);
            stats.add(Sum::Rotation as usize, 0.25 * me.mass * (me.rim * me.rim));
            stats.add(Sum::Potential as usize, me.mass * potential(params, me));
            stats.add(Sum::MomentumX as usize, me.mass * me.velocity.x);
            stats.add(Sum::MomentumY as usize, me.mass * me.velocity.y);
            stats.add(Sum::Overlap as usize, sums.total);
        }
    }
}

/// Adds a relative overlap to a total, in units of 1 / [`STRAIN_PARTS`].
#[inline]
pub(super) fn add_strain(total: u32, overlap: f32) -> u32 {
    (total + (smaller(larger(overlap, 0.0), 1.0) * STRAIN_PARTS) as u32).min(MAX_STRAIN)
}

/// Counts a particle that overlaps a named sensor.
fn count_if_inside(params: &Params, colliders: &Colliders, me: &Disc, neighbour: u32, stats: &mut FrameStats) {
    let placed = colliders.place(params, me.position, neighbour);
    let collider = &colliders.tables.colliders[placed.collider as usize];
    if placed.form == SENSOR_BOX
        && collider.name != NONE
        && collider.is_sink == 0
        && colliders.interacts_with(placed.collider, me)
    {
        stats.accumulate(
            ColliderStat::Inside.word(collider.name),
            colliders.enter(params, &placed, [Vec2::ZERO; 2], me.radius).is_some().into(),
        );
    }
}

/// The depth of an overlap, which is zero or less if there is none, and the reciprocal of the smaller diameter.
#[inline(always)]
fn overlap_with(params: &Params, colliders: &Colliders, discs: &[Disc], me: &Disc, neighbour: u32) -> (f32, f32) {
    if neighbour >= WALL {
        return (-wall_gap(params, me, neighbour - WALL), reciprocal(2.0 * me.radius));
    }
    if neighbour >= PRIMITIVE {
        let placed = colliders.blocking(params, me, neighbour).filter(|placed| placed.joined(me.radius).is_some());
        return placed
            .map_or((0.0, 0.0), |placed| (larger(-placed.nearest(me.radius).1, 0.0), reciprocal(2.0 * me.radius)));
    }
    let (other, surfaces) = (&discs[neighbour as usize], &colliders.tables.surfaces);
    let (distance_squared, radius_sum) =
        (params.separation(me.position, other.position).length_squared(), me.radius + other.radius);
    if distance_squared >= radius_sum * radius_sum
        || other.is_gone()
        || (params.filtered != 0 && !surfaces[me.kind()].collides_with(&surfaces[other.kind()]))
    {
        return (0.0, 0.0);
    }
    let distance = distance_squared * inverse_sqrt(larger(distance_squared, TINY_SQUARE));
    (radius_sum - distance, reciprocal(2.0 * smaller(me.radius, other.radius)))
}
