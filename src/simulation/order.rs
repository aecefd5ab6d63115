//! Bond-orientational order: ψ₆ of each particle, over its six nearest neighbours.
//!
//! That is the default of LAMMPS's `compute hexorder/atom`. It needs no contacts and no cutoff, so it serves in a liquid.

use glam::DVec2;

use crate::common::parallel::*;
use crate::formats::import::Cell;

const NEIGHBOURS: usize = 6;
/// A part of the tree with this many points or fewer is searched point by point.
const LEAF: usize = 8;

/// The mean of exp(6iθ) over the bonds from each point to its six nearest, as real and imaginary parts. Periodic images
/// count, and the image above lies `offset` to the right. A point with fewer than six neighbours gets zero.
pub(super) fn psi6(points: &[DVec2], cell: Cell, offset: f64) -> Vec<DVec2> {
    let mut tree = points.to_vec();
    let (low, high) = points.iter().fold((DVec2::MAX, DVec2::MIN), |(low, high), &it| (low.min(it), high.max(it)));
    split(&mut tree, high - low);
    let range = |axis: usize, reach: i32| if cell.periodic[axis] { -reach..=reach } else { 0..=0 };
    // With an offset, the image that is next to a corner may be the second of its row.
    let images = range(1, 1).flat_map(|row| range(0, 2).map(move |column| DVec2::new(column.into(), row.into())));
    let shifts = images.filter(|&image| image != DVec2::ZERO).map(|it| it * cell.size + DVec2::X * it.y * offset);
    let shifts: Vec<_> = shifts.collect();
    let order = |&point: &DVec2| {
        let mut nearest = Nearest([(f64::INFINITY, [0.0; 2]); NEIGHBOURS + 1]);
        nearest.search(&tree, high - low, point);
        for from in shifts.iter().map(|&shift| point - shift) {
            if from.distance_squared(from.clamp(low, high)) <= nearest.worst() {
                nearest.search(&tree, high - low, from);
            }
        }
        // The first is the point itself.
        let sum: DVec2 = nearest.0[1..].iter().map(|&(_, bond)| sixfold(bond.into())).sum();
        if nearest.worst().is_finite() { sum / NEIGHBOURS as f64 } else { DVec2::ZERO }
    };
    points.par_iter().with_min_len(1024).map(order).collect()
}

/// exp(6iθ) for a bond at the angle θ, or zero if it has no length.
fn sixfold(bond: DVec2) -> DVec2 {
    let once = bond.normalize_or_zero();
    let thrice = once.rotate(once).rotate(once);
    thrice.rotate(thrice)
}

/// The axis along which a part of the tree is split, and the nominal extent of each half.
fn halve(mut extent: DVec2) -> (usize, DVec2) {
    let axis = usize::from(extent.y > extent.x);
    extent[axis] *= 0.5;
    (axis, extent)
}

/// Orders the points as a k-d tree: the middle one parts the rest, and so on in each half.
fn split(points: &mut [DVec2], extent: DVec2) {
    if points.len() > LEAF {
        let (axis, half) = halve(extent);
        let (below, _, above) = points.select_nth_unstable_by(points.len() / 2, |a, b| a[axis].total_cmp(&b[axis]));
        split(below, half);
        split(above, half);
    }
}

/// The shortest bonds so far, each after its squared length. Ties go by the bond, so the points' order does not matter.
struct Nearest([(f64, [f64; 2]); NEIGHBOURS + 1]);

impl Nearest {
    fn worst(&self) -> f64 {
        self.0[NEIGHBOURS].0
    }

    fn offer(&mut self, bond: DVec2) {
        let candidate = (bond.length_squared(), bond.to_array());
        if candidate < self.0[NEIGHBOURS] {
            let place = self.0.partition_point(|known| *known <= candidate);
            self.0.copy_within(place..NEIGHBOURS, place + 1);
            self.0[place] = candidate;
        }
    }

    fn search(&mut self, tree: &[DVec2], extent: DVec2, from: DVec2) {
        if tree.len() <= LEAF {
            return tree.iter().for_each(|&point| self.offer(point - from));
        }
        let ((axis, half), middle) = (halve(extent), tree.len() / 2);
        let (bond, below, above) = (tree[middle] - from, &tree[..middle], &tree[middle + 1..]);
        let (near, far) = if bond[axis] > 0.0 { (below, above) } else { (above, below) };
        self.search(near, half, from);
        // Once all seven lie at one spot nothing can be nearer, however many more lie there.
        if bond[axis] * bond[axis] <= self.worst() && self.worst() > 0.0 {
            self.offer(bond);
            self.search(far, half, from);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn periodic(size: DVec2) -> Cell {
        Cell { origin: DVec2::ZERO, size, periodic: [true; 2] }
    }

    /// With an odd number of rows, the crystal closes on itself only if the image above is half a spacing along.
    #[test]
    fn a_crystal_is_ordered_across_a_sheared_seam() {
        let rise = 0.75f64.sqrt();
        let site = |index: i32| DVec2::new(f64::from(index % 8) + f64::from(index / 8 % 2) / 2.0, f64::from(index / 8));
        let points: Vec<_> = (0..56).map(|index| site(index) * DVec2::new(1.0, rise)).collect();
        let cell = periodic(DVec2::new(8.0, 7.0 * rise));
        assert!(psi6(&points, cell, -3.5).iter().all(|psi| psi.abs_diff_eq(DVec2::X, 1e-12)));
        assert!(psi6(&points, cell, 0.0)[0].length() < 0.9);
    }

    #[test]
    fn the_tree_finds_what_brute_force_does() {
        let (size, offset) = (DVec2::new(5.0, 3.0), 2.4);
        let share = |seed: u32| f64::from(crate::math::hash_u32(seed)) / 2f64.powi(32);
        let points: Vec<_> = (0..300).map(|it| DVec2::new(share(2 * it), share(2 * it + 1).powi(3)) * size).collect();
        for (&point, psi) in points.iter().zip(psi6(&points, periodic(size), offset)) {
            let shifts = (0..15).map(|it| DVec2::new(f64::from(it % 5 - 2), f64::from(it / 5 - 1)));
            let shifts = shifts.map(|image| image * size + DVec2::X * image.y * offset);
            let mut bonds: Vec<_> = shifts.flat_map(|shift| points.iter().map(move |&it| it + shift - point)).collect();
            bonds.select_nth_unstable_by(7, |a, b| a.length().total_cmp(&b.length()));
            let others = bonds[..7].iter().filter(|&&bond| bond != DVec2::ZERO);
            let expected = others.map(|bond| DVec2::from_angle(6.0 * bond.to_angle())).sum::<DVec2>() / 6.0;
            assert!(psi.abs_diff_eq(expected, 1e-9), "{point}");
        }
        let walled = Cell { periodic: [false; 2], ..periodic(size) };
        assert_eq!(psi6(&points[..6], walled, 0.0), [DVec2::ZERO; 6]);
    }
}
