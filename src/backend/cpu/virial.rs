//! The virial: lever ⊗ impulse, which over a time and an area gives a stress. It is kept as its xx + yy, xx − yy and
//! xy + yx, positive in compression. Twin of `shaders/solve/virial.wgsl`.

use glam::{Vec2, Vec3};

use super::CpuBackend;
use super::chunk::TaskScratch;
use crate::backend::tasks::CHUNK;
use crate::common::parallel::*;
use crate::layout::columns::VIRIAL;
use crate::layout::params::Params;
use crate::layout::stats::Sum;
use crate::math::flush_tiny;
use crate::math::lanes::{Floats, Mask, Vector};

/// For a lever of 1 along `normal`. `push` is the impulse's normal part. It is the same at both ends of a contact.
#[inline(always)]
pub(super) fn unit_virial<F: Floats>(normal: F::Vector, push: F, impulse: F::Vector) -> [F; 3] {
    let difference = normal.y() * impulse.y() - normal.x() * impulse.x();
    [push, flush_tiny(difference), flush_tiny(-(normal.x() * impulse.y() + normal.y() * impulse.x()))]
}

/// That of an impact's impulse.
#[inline]
pub(super) fn impact_virial(normal: Vec2, impulse: Vec2, lever: f32) -> Vec3 {
    (Vec3::from(unit_virial(normal, -impulse.dot(normal), impulse)) * lever).map(flush_tiny)
}

/// A real spring acts in the middle of the overlap. The default law stands for rigid discs, which meet at their rims.
#[inline(always)]
pub(super) fn lever_of<F: Floats>(params: &Params, radius: F, depth: F) -> F {
    radius - shortening(params, depth) * 0.5
}

/// How much less than their radii the two levers of a contact are together. A bridge acts in the middle of its gap.
#[inline(always)]
pub(super) fn shortening<F: Floats>(params: &Params, depth: F) -> F {
    if params.is_stiff() { depth } else { depth.only(depth.below(0.0).when(params.is_wet())) }
}

impl TaskScratch {
    #[inline(always)]
    pub(super) fn count_in_stress(&mut self, params: &Params, virial: Vec3) {
        if params.measure != 0 {
            (0..3).for_each(|part| self.stats.add(Sum::Virial as usize + part, virial[part]));
        }
    }

    /// Adds to a particle's own virial, if that is followed, once the pass is over.
    #[inline(always)]
    pub(super) fn add_to_particle(&mut self, params: &Params, slot: u32, virial: Vec3) {
        if params.stresses != 0 {
            self.virials.push((slot, virial));
        }
    }
}

impl CpuBackend {
    /// Adds what the gather pass found, each chunk for its own particles. The frame's first substep starts afresh.
    pub(super) fn add_resting_virials(&mut self, substep: u32) {
        for (part, name) in VIRIAL.into_iter().enumerate() {
            let Some(values) = self.storage.columns.get_mut(name) else { return };
            let chunks = bytemuck::cast_slice_mut::<_, f32>(values).par_chunks_mut(CHUNK);
            chunks.zip(&self.scratch).for_each(|(values, scratch)| {
                if substep == 0 {
                    values.fill(0.0);
                }
                scratch.virials.iter().for_each(|(slot, virial)| values[*slot as usize % CHUNK] += virial[part]);
            });
        }
        self.scratch.iter_mut().for_each(|scratch| scratch.virials.clear());
    }

    /// Adds what the resolve pass found. A cluster may span chunks.
    pub(super) fn add_impact_virials(&mut self) {
        for (part, name) in VIRIAL.into_iter().enumerate() {
            let Some(values) = self.storage.columns.get_mut(name) else { return };
            let (values, found) = (bytemuck::cast_slice_mut::<_, f32>(values), self.scratch.iter());
            found.flat_map(|it| &it.virials).for_each(|(slot, virial)| values[*slot as usize] += virial[part]);
        }
        self.scratch.iter_mut().for_each(|scratch| scratch.virials.clear());
    }
}
