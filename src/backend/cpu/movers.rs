//! Finds the moving colliders (machines and bodies) near a point. `shaders/colliders/stripes.wgsl` finds the same ones
//! with bit sets, which a GPU can build without a scan.

use std::mem::take;

use glam::{DVec2, IVec2};

use super::body::motion::body_bound;
use super::nearby::{FIXED, Search};
use super::primitive::Colliders;
use crate::common::parallel::*;
use crate::layout::bodies::BodyBound;
use crate::layout::colliders::COARSE_SHIFT;
use crate::layout::params::Params;
use crate::planner::ListPlan;
use crate::world::tables::grid::group;

/// The most blocks along each axis of the world.
const MAX_ACROSS: usize = 128;

/// A coarse grid of blocks over the world, listing the moving colliders that can reach each before the next rebuild.
#[derive(Debug, Default)]
pub(super) struct Movers {
    /// Blocks along each axis: a power of two.
    across: i32,
    inv_step: DVec2,
    /// Each collider is also listed this far beyond its reach, so that most searches read just one block.
    padding: f32,
    starts: Vec<u32>,
    listed: Vec<u32>,
    /// One for each body.
    pub body_bounds: Vec<BodyBound>,
    machine_room: f32,
    /// For each body, the larger bodies and the other colliders' primitives that it can reach before the next rebuild.
    near_bodies: Vec<Vec<u32>>,
    near_primitives: Vec<Vec<u32>>,
}

enum Nearby {
    Primitive(u32),
    Body(u32),
}

impl Movers {
    pub fn mark(&mut self, params: &Params, plan: &ListPlan, colliders: &Colliders) {
        let constants = &colliders.tables.bodies.constants;
        self.body_bounds.clear();
        self.body_bounds.extend(
            constants.iter().zip(colliders.bodies).map(|(constants, state)| body_bound(params, plan, constants, state)),
        );
        self.across = (4 * colliders.movers().isqrt()).next_power_of_two().min(MAX_ACROSS) as i32;
        self.inv_step = f64::from(self.across) / params.size.as_dvec2();
        (self.machine_room, self.padding) = (plan.machine_room, 2.0 * (plan.ordinary_radius + plan.skin));
        let mut listings = Vec::new();
        for mover in 0..colliders.movers() {
            let pose = colliders.pose(mover);
            let room =
                mover.checked_sub(colliders.poses.len()).map_or(self.machine_room, |body| self.body_bounds[body].room);
            let (pivot, reach) =
                (pose.pivot.as_dvec2() * f64::from(1 << COARSE_SHIFT), 1.001 * (pose.arm + room + self.padding));
            listings.extend(self.blocks(params, pivot, reach).map(|block| (block as u32, mover as u32)));
        }
        (self.starts, self.listed) = group((self.across * self.across) as usize, listings);

        let (mut near_bodies, mut near_primitives) = (take(&mut self.near_bodies), take(&mut self.near_primitives));
        near_bodies.resize(constants.len(), Vec::new());
        near_primitives.resize(constants.len(), Vec::new());
        let lists = (&mut near_bodies, &mut near_primitives).into_par_iter().enumerate().with_min_len(64);
        lists.for_each(|(body, lists)| self.list_near(params, colliders, body, lists));
        (self.near_bodies, self.near_primitives) = (near_bodies, near_primitives);
    }

    fn list_near(&self, params: &Params, colliders: &Colliders, body: usize, lists: (&mut Vec<u32>, &mut Vec<u32>)) {
        let ((bodies, primitives), tables) = (lists, colliders.tables);
        let (constants, BodyBound { position, room, .. }) = (&tables.bodies.constants, self.body_bounds[body]);
        let reach = 1.001 * (constants[body].arm + room + params.release_gap);
        bodies.clear();
        primitives.clear();
        if !tables.grids[0].items.is_empty() {
            let search = Search { params, grid: &tables.grids[0], primitives: &tables.primitives, pose: &FIXED };
            search.run(position, reach, &mut |item| primitives.push(item));
        }
        self.around(params, colliders, position, reach, |found| match found {
            Nearby::Primitive(item) => primitives.push(item),
            Nearby::Body(other) => {
                let (arm, bound) = (constants[other as usize].arm, &self.body_bounds[other as usize]);
                let limit = reach + 1.001 * (arm + bound.room);
                // Of two bodies, the smaller owns their contacts: few larger ones can touch it, so its list stays short.
                let is_owned = (arm, other as usize) > (constants[body].arm, body);
                if is_owned && params.separation(position, bound.position).length_squared() <= limit * limit {
                    bodies.push(other);
                }
            }
        });
    }

    /// The bodies whose contacts with this one it owns, if they can touch it before the next rebuild.
    pub fn bodies_near(&self, body: u32) -> &[u32] {
        &self.near_bodies[body as usize]
    }

    /// The same for the primitives of static colliders and machines.
    pub fn primitives_near(&self, body: u32) -> &[u32] {
        &self.near_primitives[body as usize]
    }

    /// The blocks within `reach` (a length) of `place` (in lattice steps).
    fn blocks(&self, params: &Params, place: DVec2, reach: f32) -> impl Iterator<Item = usize> {
        let (count, reach) = (self.across, f64::from(reach * params.inv_step) + 64.0);
        let [columns, rows] = [0, 1].map(|axis| {
            let [low, high] =
                [-reach, reach].map(|end| ((place[axis] + end) * self.inv_step[axis]).clamp(-1e4, 1e4).floor() as i32);
            if params.periodic[axis] != 0 {
                low..=high.min(low + count - 1)
            } else {
                low.clamp(0, count - 1)..=high.clamp(0, count - 1)
            }
        });
        rows.flat_map(move |row| {
            columns.clone().map(move |column| ((row & (count - 1)) * count + (column & (count - 1))) as usize)
        })
    }

    #[inline]
    fn of(&self, block: usize) -> &[u32] {
        &self.listed[self.starts[block] as usize..self.starts[block + 1] as usize]
    }

    /// Visits, once each, the machines' primitives within `reach` of a lattice point, and the bodies that may
    /// be that near. For machines the reach grows by how far they may move before the next rebuild.
    #[inline]
    fn around(&self, params: &Params, colliders: &Colliders, point: IVec2, reach: f32, mut visit: impl FnMut(Nearby)) {
        let (grids, primitives) = (&colliders.tables.grids, &colliders.tables.primitives[..]);
        if self.listed.is_empty() {
            return;
        }
        let mut merged: Vec<u32>;
        let near = if reach <= self.padding {
            let block = (point.as_dvec2() * self.inv_step).as_ivec2().min(IVec2::splat(self.across - 1));
            self.of((block.y * self.across + block.x) as usize)
        } else {
            merged = self
                .blocks(params, point.as_dvec2(), reach - self.padding)
                .flat_map(|block| self.of(block))
                .copied()
                .collect();
            merged.sort_unstable();
            merged.dedup();
            &merged
        };
        for &mover in near {
            match &((mover as usize) < colliders.poses.len()).then(|| colliders.pose(mover as usize)) {
                Some(pose) => Search { params, grid: &grids[mover as usize + 1], primitives, pose }.run(
                    point,
                    reach + self.machine_room,
                    &mut |item| visit(Nearby::Primitive(item)),
                ),
                None => visit(Nearby::Body(mover - colliders.poses.len() as u32)),
            }
        }
    }

    /// As [`Self::around`], but visits a body's nearby primitives instead of the body.
    #[inline]
    pub fn primitives_around(
        &self,
        params: &Params,
        colliders: &Colliders,
        point: IVec2,
        reach: f32,
        mut visit: impl FnMut(u32),
    ) {
        self.around(params, colliders, point, reach, |found| match found {
            Nearby::Primitive(item) => visit(item),
            Nearby::Body(body) => {
                let (mover, reach) =
                    (colliders.poses.len() + body as usize, reach + self.body_bounds[body as usize].room);
                let limit = 1.001 * (reach + colliders.tables.bodies.constants[body as usize].arm);
                if params.separation(point, colliders.bodies[body as usize].position).length_squared() <= limit * limit
                {
                    let (grid, primitives) = (&colliders.tables.grids[mover + 1], &colliders.tables.primitives[..]);
                    Search { params, grid, primitives, pose: &colliders.pose(mover) }.run(point, reach, &mut visit);
                }
            }
        });
    }
}
