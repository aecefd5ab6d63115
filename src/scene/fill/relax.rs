//! Dense disordered packing: drop the discs anywhere, and minimise the energy of harmonic springs in their overlaps.
//!
//! The minimiser is Nesterov's accelerated descent, restarted whenever it goes uphill. Sums are taken in fixed chunks, so
//! the number of threads changes no bit.

use glam::DVec2;

use super::Circle;
use super::neighbours::Neighbours;
use super::space::Space;
use crate::common::parallel::*;
use crate::geometry::tree::BoxTree;
use crate::math::random::Random;

/// Just under the area fraction at which mixed discs jam.
pub(super) const JAMMING: f64 = 0.838;
/// Below jamming, discs are relaxed as if larger by up to this share. Their true overlaps then end in finite time.
const MAX_SWELLING: f64 = 0.05;
/// A move for each unit of overlap. With six contacts a disc, the descent is stable up to about 0.2.
const STEP: f64 = 0.18;
/// The skin of the lists and the longest move, in mean radii.
const SKIN: f64 = 0.7;
const LONGEST_MOVE: f64 = 0.25;
/// The share of its speed that a disc keeps while it touches nothing. Rattlers would otherwise outrun the lists.
const COASTING: f64 = 0.8;
/// The iterations are this many over the number of discs, within bounds: a small fill can afford to converge.
const WORK: usize = 10_000_000;
const ITERATIONS: [usize; 2] = [300, 4000];
/// A jammed packing is in balance once the net forces are this share of the contact forces.
const BALANCE: f64 = 1e-4;
/// Past this share of a disc's radius, what is fixed pushes this many times harder. No disc is then forced through a wall
/// of grains.
const CORE: f64 = 0.3;
const CORE_STIFFNESS: f64 = 6.0;
const CHUNK: usize = 2048;

/// The overlap that is left, as a share of the smaller diameter.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Residue {
    total: f64,
    /// A pair counts from both sides.
    contacts: f64,
    pub deepest: f64,
}

impl Residue {
    pub fn mean(&self) -> f64 {
        self.total / self.contacts.max(1.0)
    }

    #[inline]
    fn add(&mut self, overlap: f64, radius: f64) {
        if overlap > 0.0 {
            let share = overlap / (2.0 * radius);
            *self = self.merged(Self { total: share, contacts: 1.0, deepest: share });
        }
    }

    #[inline]
    fn merged(self, other: Self) -> Self {
        let deepest = if other.deepest > self.deepest { other.deepest } else { self.deepest };
        Self { total: self.total + other.total, contacts: self.contacts + other.contacts, deepest }
    }
}

/// Spreads discs over a space with no regard for overlap, or gives up if it has no room for even one.
///
/// They go along rows, each taking a length in proportion to its area, and are then shaken out of those rows. Uniformly
/// random places would leave swells of density as wide as the space, which are the slowest thing to relax.
pub(super) fn strew(space: &Space, radii: &[f64], least: f64, fixed: &[Circle], random: Random) -> Option<Vec<Circle>> {
    const SITES_PER_DISC: f64 = 4.0;
    let (extent, count) = (space.high - space.low, radii.len() as f64);
    let pitch = (space.area() / count).max(extent.element_product() / (16.0 * count + 1e6)).sqrt();
    let [columns, rows] = (extent / pitch * DVec2::new(SITES_PER_DISC, 1.0)).ceil().to_array();
    // A disc that started behind a row of fixed ones would be trapped there.
    let fixed = BoxTree::new(fixed.iter().map(|&disc| ([disc.centre - disc.radius, disc.centre + disc.radius], disc)));
    let shifts = space.world.shifts();
    let is_free = |&centre: &DVec2| {
        let mut is_clear = space.holds(Circle { centre, radius: 0.0 }) && space.depth(centre, 0.25 * least) == 0.0;
        for &shift in &shifts {
            fixed.search([centre + shift; 2], least, |disc| {
                is_clear &= !disc.overlaps(Circle { centre: centre + shift, radius: least });
                if is_clear { least } else { -1.0 }
            });
        }
        is_clear
    };
    let site = |index: u64| {
        let place = DVec2::new((index % columns as u64) as f64, (index / columns as u64) as f64) + 0.5;
        space.low + extent * place / DVec2::new(columns, rows)
    };
    let sites: Vec<_> = (0..(columns * rows) as u64).map(site).filter(is_free).collect();
    let last = sites.len().checked_sub(1)?;

    let (total, mut before) = (radii.iter().map(|radius| radius * radius).sum::<f64>(), 0.0);
    let place = |(index, &radius): (u64, &f64)| {
        let site = sites[(((before + 0.5 * radius * radius) / total * sites.len() as f64) as usize).min(last)];
        before += radius * radius;
        let draws = random.branch(index);
        let mut shaken = (0..16).map(|draw| space.wrap(site + pitch * (2.0 * draws.in_square(draw) - 1.0)));
        Circle { centre: shaken.find(is_free).unwrap_or(site), radius }
    };
    Some((0..).zip(radii).map(place).collect())
}

/// Moves the first `mobile` discs apart, and clear of the others and of the space's boundary. `fraction` is the share
/// of the space that they all cover.
pub(super) fn relax(space: &Space, discs: &mut [Circle], mobile: usize, fraction: f64) -> Residue {
    let typical = discs[..mobile].iter().map(|disc| disc.radius).sum::<f64>() / mobile as f64;
    let swelling = 1.0 + (0.5 * ((JAMMING / fraction).sqrt() - 1.0)).clamp(0.0, MAX_SWELLING);
    let mut descent = Descent { space, mobile, typical, swelling, clearance: space.clearance(typical) };
    let mut residue = descent.run(discs);
    if residue.contacts > 0.0 && swelling > 1.0 {
        // Walls and fixed discs bring jamming on earlier.
        descent.swelling = 1.0;
        residue = descent.run(discs);
    }
    discs[..mobile].iter_mut().for_each(|disc| disc.centre = space.wrap(disc.centre));
    residue
}

struct Descent<'a> {
    space: &'a Space<'a>,
    mobile: usize,
    /// The mean radius.
    typical: f64,
    /// A factor on the radii.
    swelling: f64,
    /// A gap under this counts as an overlap.
    clearance: f64,
}

/// What the descent keeps for a mobile disc.
#[derive(Clone, Copy, Default)]
struct Walker {
    velocity: DVec2,
    /// The move to make next.
    step: DVec2,
    /// The net move since the lists were built.
    drift: DVec2,
    is_near_boundary: bool,
}

#[derive(Clone, Copy, Default)]
struct Sums {
    residue: Residue,
    /// Force times velocity, which is negative on the way uphill.
    power: f64,
    /// The squares of the net forces, and of the contact forces.
    net: f64,
    contact: f64,
    /// The square of the longest drift.
    drift: f64,
}

impl Sums {
    fn merged(self, other: Self) -> Self {
        Self {
            residue: self.residue.merged(other.residue),
            power: self.power + other.power,
            net: self.net + other.net,
            contact: self.contact + other.contact,
            drift: self.drift.max(other.drift),
        }
    }
}

impl Descent<'_> {
    fn run(&self, discs: &mut [Circle]) -> Residue {
        let mut walkers = vec![Walker::default(); self.mobile];
        let mut lists = self.list(discs, &mut walkers);
        let (mut left, mut downhill) = ((WORK / self.mobile).clamp(ITERATIONS[0], ITERATIONS[1]), 0.0);
        loop {
            let momentum = downhill / (downhill + 3.0);
            let chunks = walkers.par_chunks_mut(CHUNK).enumerate().map(|(chunk, walkers)| {
                let mut sums = Sums::default();
                for (index, walker) in (chunk * CHUNK..).zip(walkers) {
                    self.plan(discs, discs[index], lists.of(index), momentum, walker, &mut sums);
                }
                sums
            });
            let sums = chunks.collect::<Vec<_>>().into_iter().fold(Sums::default(), Sums::merged);
            if left == 0 || sums.residue.contacts == 0.0 || sums.net < BALANCE * BALANCE * sums.contact {
                return sums.residue;
            }
            (left, downhill) = (left - 1, if sums.power < 0.0 { 0.0 } else { downhill + 1.0 });
            discs.iter_mut().zip(&walkers).for_each(|(disc, walker)| disc.centre += walker.step);
            if 2.0 * sums.drift.sqrt() > SKIN * self.typical {
                lists = self.list(discs, &mut walkers);
            }
        }
    }

    fn list(&self, discs: &mut [Circle], walkers: &mut [Walker]) -> Neighbours {
        let skin = SKIN * self.typical + 2.0 * self.clearance;
        discs.par_iter_mut().zip(walkers).with_min_len(CHUNK).for_each(|(disc, walker)| {
            disc.centre = self.space.wrap(disc.centre);
            walker.drift = DVec2::ZERO;
            walker.is_near_boundary = self.space.depth(disc.centre, disc.radius * self.swelling + skin) > 0.0;
        });
        let swollen: Vec<_> =
            discs.iter().map(|&disc| Circle { radius: disc.radius * self.swelling, ..disc }).collect();
        Neighbours::new(self.space, &swollen, self.typical * self.swelling, skin)
    }

    /// Sums the forces on a disc, and chooses its next move.
    #[inline]
    fn plan(&self, discs: &[Circle], me: Circle, near: &[u32], momentum: f64, walker: &mut Walker, sums: &mut Sums) {
        let (mut force, mut springs, mut longest) = (DVec2::ZERO, 0.0, LONGEST_MOVE * self.typical);
        let mut press = |normal: DVec2, distance: f64, touching: f64, radius: f64, is_fixed: bool| {
            let overlap = touching * self.swelling + 2.0 * self.clearance - distance;
            if overlap > 0.0 {
                (force, springs) = (force + normal * overlap, springs + 1.0);
                if is_fixed && overlap > CORE * me.radius {
                    force += normal * (CORE_STIFFNESS * (overlap - CORE * me.radius));
                    springs += CORE_STIFFNESS;
                }
                sums.contact += overlap * overlap;
                sums.residue.add(touching + self.clearance - distance, radius);
            }
        };
        for &index in near {
            let (other, is_fixed) = (discs[index as usize], index as usize >= self.mobile);
            let (offset, touching) = (self.space.offset(other.centre, me.centre), me.radius + other.radius);
            let reach = touching * self.swelling + 2.0 * self.clearance;
            if offset.length_squared() < reach * reach {
                let distance = offset.length();
                press(
                    offset * (1.0 / distance.max(self.clearance)),
                    distance,
                    touching,
                    me.radius.min(other.radius),
                    is_fixed,
                );
            }
        }
        if walker.is_near_boundary {
            let reach = me.radius * self.swelling + 2.0 * self.clearance + longest;
            for (normal, distance) in self.space.boundaries(me.centre, reach) {
                press(normal, distance, me.radius, me.radius, true);
                // No centre can then cross a boundary, however thin.
                longest = longest.min(0.5 * distance.max(0.0));
            }
        }
        // A disc with many contacts needs a shorter step to be stable.
        let push = force * (STEP * 6.0 / f64::max(springs, 6.0));
        sums.power += force.dot(walker.velocity);
        sums.net += force.length_squared();
        let kept = if springs > 0.0 { momentum } else { momentum * COASTING };
        walker.velocity = (walker.velocity * kept + push).clamp_length_max(longest);
        walker.step = (walker.velocity * momentum + push).clamp_length_max(longest);
        walker.drift += walker.step;
        sums.drift = sums.drift.max(walker.drift.length_squared());
    }
}
