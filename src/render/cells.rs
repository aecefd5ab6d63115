//! The `cells` overlay: a broad phase's structure, as boxes to draw.

use std::collections::BTreeSet;

use glam::{DVec2, IVec2};

use super::{HostParticles, WorldSpace};
use crate::BroadPhase;
use crate::backend::broad::table::Table;
use crate::backend::broad::{Domain, half_width};

/// The corners, in m, of a grid's occupied cells, of a tree's nodes, or else of the box round each bound.
pub(super) fn boxes(
    strategy: BroadPhase,
    domain: &Domain,
    host_particles: &HostParticles,
    space: &WorldSpace,
) -> Vec<[DVec2; 2]> {
    let bounds = host_particles.bounds.iter().filter(|bound| bound.reach >= 0.0);
    let cells = |table: Table| {
        let cell_of = |bound: &crate::backend::broad::Bound| {
            let level = (table.level_of(bound.reach) as usize).min(table.grids.len() - 1);
            (level, table.grids[level].locate(bound.centre).to_array())
        };
        let corners = |(level, place): (usize, [u32; 2])| {
            let (place, cell) = (glam::UVec2::from(place), table.grids[level].cell);
            [place * cell, (place + 1) * cell].map(|corner| corner.as_ivec2())
        };
        bounds.clone().map(cell_of).collect::<BTreeSet<_>>().into_iter().map(corners).collect()
    };
    let boxes: Vec<[IVec2; 2]> = match strategy {
        BroadPhase::Auto | BroadPhase::Grid | BroadPhase::Linked => {
            cells(Table { grids: vec![domain.grid()], ..Table::flat(domain) })
        }
        BroadPhase::Hash => cells(Table::flat(domain)),
        BroadPhase::Levels => cells(Table::layered(domain)),
        BroadPhase::Bvh => {
            let mut tree = strategy.on_cpu();
            tree.build(domain, &host_particles.bounds);
            tree.boxes()
        }
        BroadPhase::Sweep | BroadPhase::Brute => {
            let half = |reach| IVec2::splat(half_width(reach).min(1 << 30) as i32);
            bounds.map(|b| [b.centre - half(b.reach), b.centre.saturating_add(half(b.reach))]).collect()
        }
    };
    boxes.into_iter().map(|corners| corners.map(|corner| space.point(corner))).collect()
}
