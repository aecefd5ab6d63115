//! The `bond` of a fill or an import, which glues its grains into a solid.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use glam::DVec2;

use super::{Batch, LAW_KEYS, read_law};
use crate::common::bounds::Bounds;
use crate::common::parallel::*;
use crate::common::sort::SortRarely;
use crate::formats::bonds::BondType;
use crate::geometry::Indexed;
use crate::geometry::tree::BoxTree;
use crate::scene::node::{Node, Value};
use crate::scene::shape::Shapes;
use crate::world::World;
use crate::world::limits::max_pairs;
use crate::world::things::Traits;
use crate::world::units::Units;
use crate::{LinkEnd, LinkKind, Particle, Result};

/// The default `gap`. A random close packing then has about five bonds a grain, and none that rattles.
const GAP: f64 = 0.2;
const CHUNK: usize = 4096;

#[derive(Clone, Copy)]
pub(in crate::scene) struct Glue<'a> {
    node: &'a Node,
    /// The widest gap that is bridged, as a share of the smaller diameter.
    gap: f64,
    common: BondType,
}

impl<'a> Glue<'a> {
    /// That of a section, if it has any.
    pub fn read(section: &'a Node) -> Result<Option<Self>> {
        let Some(node) = section.get("bond") else { return Ok(None) };
        match node.value {
            Value::Flag(false) => return Ok(None),
            Value::Flag(true) => {}
            Value::Table(_) => node.allow_keys(&[&["gap", "anchor"][..], &LAW_KEYS].concat())?,
            _ => return Err(node.expected("true, or a table such as { strength = 100 }")),
        }
        let gap = node.number_or("gap", Bounds(0.0, 1.0), GAP)?;
        Ok(Some(Self { node, gap, common: read_law(node, LinkKind::Bond)? }))
    }

    /// Bonds the grains with these ids, but for the pairs that `joined` has glued already. The grains have been moved
    /// apart by the factor `spread` since they were given.
    pub fn bond(
        &self,
        world: &World,
        (ids, spread): (Range<usize>, f64),
        joined: Option<&Batch>,
        warnings: &mut Vec<String>,
    ) -> Result<Batch<'a>> {
        let (grains, most) = (&world.particles[ids], max_pairs(world.particles.len() as u32));
        let crowded = || self.node.error(format!("would make more than {most} bonds; check the unit of the radii"));
        let mut pairs = near_pairs(world, grains, self.gap, spread, most as usize).ok_or_else(crowded)?;
        if 10 * (pairs.len() + 1) < 9 * grains.len() {
            warnings.push(format!(
                "`{}` makes only {} bonds among {} grains, so they are no solid; widen its `gap`, or pack them closer. \
                 A fill with no `count` or `area_fraction` is packed close",
                self.node.path,
                pairs.len(),
                grains.len()
            ));
        }
        if let Some(joined) = joined {
            let replacing = joined.links().filter(|link| link.kind.replaces_contact());
            let taken: HashSet<_> = replacing
                .filter_map(|link| match (link.a, link.b) {
                    (LinkEnd::Particle(a), LinkEnd::Particle(b)) => Some([a.min(b) as u32, a.max(b) as u32]),
                    _ => None,
                })
                .collect();
            pairs.retain(|pair| !taken.contains(pair));
        }
        Ok(Batch::of_pairs(self.node, pairs, self.common))
    }

    /// Pins those of these grains whose centres are in the `anchor`, in a scene that is stretched by `factor`.
    pub fn anchor(&self, world: &mut World, ids: Range<usize>, shapes: &mut Shapes, factor: f64) -> Result<()> {
        let Some(node) = self.node.get("anchor") else { return Ok(()) };
        let region = Indexed::new(&shapes.region(node)?.scaled(factor, [0.0; 2]));
        let is_held = |id: &usize| region.touches([world.particles[*id].position.into(); 2], 0.0);
        let held: Vec<_> = ids.clone().filter(is_held).collect();
        if held.is_empty() {
            return Err(node.error("holds the centre of none of the grains"));
        }
        let (free, after) = (world.traits_of(ids.start), world.traits_of(ids.end));
        let mut runs = Vec::new();
        for stretch in held.chunk_by(|a, b| a + 1 == *b) {
            let end = stretch[stretch.len() - 1] + 1;
            runs.push((stretch[0], Traits { pinned: true, propulsion: None, ..free }));
            runs.push((end, if end == ids.end { after } else { free }));
        }
        // A new run takes the place of an old one that starts at the same id.
        world.traits.retain(|old| runs.binary_search_by_key(&old.0, |run| run.0).is_err());
        world.traits.extend(runs);
        world.traits.sort_rarely_by_key(|run| run.0);
        for id in held {
            (world.particles[id].velocity, world.particles[id].spin) = ([0.0; 2], 0.0);
        }
        Ok(())
    }
}

/// The ids of each pair of grains within `gap` of each other, the lower first, or none if there are over `most`. They
/// come along a Z-order curve, so that bonds which are near in the list are near in the world.
fn near_pairs(world: &World, grains: &[Particle], gap: f64, spread: f64, most: usize) -> Option<Vec<[u32; 2]>> {
    let code = |grain: &Particle| {
        let cell = ((DVec2::from(grain.position) - world.origin) / world.size.max_element() * 65535.0).as_uvec2();
        (0..16).fold(0, |code, bit| code | (cell.x >> bit & 1) << (2 * bit) | (cell.y >> bit & 1) << (2 * bit + 1))
    };
    let disc = |grain: &Particle| (code(grain), grain.id as u32, DVec2::from(grain.position), grain.radius * spread);
    let mut discs: Vec<_> = grains.par_iter().map(disc).collect();
    discs.par_sort_unstable_by_key(|disc| (disc.0, disc.1));
    let tree = BoxTree::new((0..).zip(&discs).map(|(rank, &(.., at, radius))| ([at - radius, at + radius], rank)));

    // Grains that touch may have been rounded apart, by a file or by the lattice.
    let rounding = 4.0 * Units::lattice_for(world.size.max_element());
    let slide = (world.shear_offset - (world.shear_offset / world.size.x).round() * world.size.x) / world.size.y;
    let shifts: Vec<_> = world.shifts().into_iter().map(|shift| shift + DVec2::X * slide * shift.y).collect();
    let (found, chunks) = (AtomicUsize::new(0), discs.par_chunks(CHUNK).enumerate());
    let pairs_of = |(chunk, own): (usize, &[(u32, u32, DVec2, f64)])| {
        let (mut pairs, mut near) = (Vec::with_capacity(3 * own.len()), Vec::new());
        for (rank, &(_, id, centre, radius)) in (chunk * CHUNK..).zip(own) {
            let within = |other: f64| (radius + other) * (1.0 + 1e-6) + 2.0 * gap * radius.min(other) + rounding;
            for centre in shifts.iter().map(|&shift| centre + shift) {
                let reach = within(radius) - radius;
                tree.search([centre; 2], reach, |&other: &u32| {
                    let (.., at, size) = discs[other as usize];
                    near.extend((other as usize > rank && centre.distance(at) <= within(size)).then_some(other));
                    reach
                });
            }
            near.sort_unstable();
            near.dedup();
            if found.fetch_add(near.len(), Ordering::Relaxed) + near.len() > most {
                return None;
            }
            pairs.extend(
                near.drain(..).map(|other| discs[other as usize].1).map(|other| [id.min(other), id.max(other)]),
            );
        }
        Some(pairs)
    };
    chunks.map(pairs_of).collect::<Option<Vec<_>>>().map(|chunks| chunks.concat())
}
