//! Finding the machines and bodies near a point. Twin of `shaders/scenery/stripes.wgsl`.

use glam::IVec2;

use super::body::motion::tether;
use super::feature::Solids;
use super::math::set_bits;
use super::nearby::{FIXED, Search};
use crate::scenery::COARSE_SHIFT;
use crate::scenery::bodies::Tether;
use crate::steer::ListPlan;
use crate::world::params::Params;

/// The world is cut into this many columns, and as many rows.
pub(crate) const STRIPES: usize = 128;

/// Which machines and bodies come near each column and each row until the lists are next built. A search reads only
/// those that are near both one of its columns and one of its rows.
#[derive(Debug, Default)]
pub(super) struct Stripes {
    /// A bit for each mover: the columns' sets, and then the rows'.
    sets: Vec<u32>,
    /// One for each body.
    pub tethers: Vec<Tether>,
    machine_room: f32,
}

pub(super) enum Nearby {
    Feature(u32),
    Body(u32),
}

impl Stripes {
    pub fn mark(&mut self, params: &Params, plan: &ListPlan, solids: &Solids) {
        let builds = &solids.scenery.bodies.builds;
        self.tethers.clear();
        self.tethers.extend(builds.iter().zip(solids.bodies).map(|(build, state)| tether(params, plan, build, state)));
        self.machine_room = plan.machine_room;
        let (movers, words) = (solids.movers(), solids.movers().div_ceil(32));
        self.sets.clear();
        self.sets.resize(2 * STRIPES * words, 0);
        for mover in 0..movers {
            let stance = solids.stance(mover);
            let pivot = stance.pivot.as_dvec2() * f64::from(1 << COARSE_SHIFT);
            let reach = 1.001 * (stance.arm + self.room_of(solids, mover));
            for axis in 0..2 {
                for stripe in Self::span(params, axis, pivot[axis], reach) {
                    self.sets[(axis * STRIPES + stripe) * words + mover / 32] |= 1 << (mover % 32);
                }
            }
        }
    }

    fn room_of(&self, solids: &Solids, mover: usize) -> f32 {
        mover.checked_sub(solids.stances.len()).map_or(self.machine_room, |body| self.tethers[body].room)
    }

    /// The stripes along an axis that come within a reach of a place on the lattice.
    #[inline]
    fn span(params: &Params, axis: usize, place: f64, reach: f32) -> impl Iterator<Item = usize> + Clone {
        let (count, per_stripe) = (STRIPES as i32, STRIPES as f64 / f64::from(params.size[axis]));
        let reach = f64::from(reach * params.per_step) + 64.0;
        // The shift makes a cast round down.
        let [low, high] =
            [place - reach, place + reach].map(|end| ((end * per_stripe).clamp(-1e4, 1e4) + 12800.0) as i32 - 12800);
        let ends = if params.periodic[axis] != 0 {
            low..=high.min(low + count - 1)
        } else {
            low.clamp(0, count - 1)..=high.clamp(0, count - 1)
        };
        ends.map(move |stripe| (stripe & (count - 1)) as usize)
    }

    /// Visits each feature of an obstacle that is within `reach` of a lattice point once, and each body that may be. A
    /// machine's features may be farther by the room that it has.
    #[inline]
    pub fn around(&self, params: &Params, solids: &Solids, point: IVec2, reach: f32, mut visit: impl FnMut(Nearby)) {
        let (covers, features) = (&solids.scenery.covers, &solids.scenery.features[..]);
        if !covers[0].items.is_empty() {
            Search { params, cover: &covers[0], features, stance: &FIXED }
                .run(point, reach, &mut |item| visit(Nearby::Feature(item)));
        }
        let words = self.sets.len() / (2 * STRIPES);
        // Eight words at a time, which the compiler turns into vector instructions.
        for first in (0..words).step_by(8) {
            let [columns, rows] = [0, 1].map(|axis| {
                let mut union = [0_u32; 8];
                for stripe in Self::span(params, axis, point[axis].into(), reach) {
                    let set = &self.sets[(axis * STRIPES + stripe) * words..][first..words];
                    union.iter_mut().zip(set).for_each(|(union, word)| *union |= word);
                }
                union
            });
            for mover in
                (0..8).flat_map(|word| set_bits(columns[word] & rows[word]).map(move |bit| 32 * (first + word) + bit))
            {
                match solids.stances.get(mover) {
                    Some(stance) => Search { params, cover: &covers[mover + 1], features, stance }.run(
                        point,
                        reach + self.machine_room,
                        &mut |item| visit(Nearby::Feature(item)),
                    ),
                    None => visit(Nearby::Body((mover - solids.stances.len()) as u32)),
                }
            }
        }
    }

    /// The same, with the features of bodies in place of bodies.
    #[inline]
    pub fn features_around(
        &self,
        params: &Params,
        solids: &Solids,
        point: IVec2,
        reach: f32,
        mut visit: impl FnMut(u32),
    ) {
        self.around(params, solids, point, reach, |found| match found {
            Nearby::Feature(item) => visit(item),
            Nearby::Body(body) => {
                let (mover, reach) = (solids.stances.len() + body as usize, reach + self.tethers[body as usize].room);
                let most = 1.001 * (reach + solids.scenery.bodies.builds[body as usize].arm);
                if params.separation(point, solids.bodies[body as usize].position).length_squared() <= most * most {
                    let (cover, features) = (&solids.scenery.covers[mover + 1], &solids.scenery.features[..]);
                    Search { params, cover, features, stance: &solids.stance(mover) }.run(point, reach, &mut visit);
                }
            }
        });
    }
}
