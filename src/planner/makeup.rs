//! Tells when edits have changed the particles enough that the [scene statistics](super::SceneStats) must be taken
//! again. Those need every particle, so small edits leave them as they are.

use std::collections::BTreeMap;

use crate::common::sort::inserted;
use crate::layout::particle::Disc;

/// The statistics last until the count, the total area or the total mass has changed by this share.
const TOLERANCE: f64 = 1.0 / 16.0;
/// A float's bits, shifted by these, give four bins to each doubling of radius, and one to each doubling of mass.
const RADIUS_SHIFT: u32 = 21;
const MASS_SHIFT: u32 = 23;

/// The radii and masses of the particles when the statistics were last taken, and what edits have done since.
#[derive(Clone, Debug, Default)]
pub(crate) struct Makeup {
    pub radii: Histogram,
    pub masses: Histogram,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Histogram {
    /// The least value and the greatest.
    pub range: [f32; 2],
    /// For each bin that had particles: how many, and how many more edits have added than removed.
    pub bins: BTreeMap<usize, (i64, i64)>,
}

impl Makeup {
    pub fn of(discs: &[Disc]) -> Self {
        Self {
            radii: Histogram::of(discs.iter().map(|disc| disc.radius), RADIUS_SHIFT),
            masses: Histogram::of(discs.iter().map(|disc| disc.mass), MASS_SHIFT),
        }
    }

    /// The least mass and the greatest, if there were any particles.
    pub fn mass_range(&self) -> Option<[f32; 2]> {
        (!self.masses.bins.is_empty()).then_some(self.masses.range)
    }

    /// The makeup once each old particle has become a new one, where either may be gone. None if the statistics would
    /// no longer hold: a particle is unlike any they knew, the last of some size is gone, or too much has changed.
    pub fn after<'a>(&self, changes: impl Iterator<Item = [&'a Disc; 2]>) -> Option<Self> {
        let mut after = self.clone();
        for [old, new] in changes.filter(|[old, new]| (old.radius, old.mass) != (new.radius, new.mass)) {
            for (disc, change) in [(old, -1), (new, 1)].into_iter().filter(|(disc, _)| !disc.is_gone()) {
                after.radii.count(disc.radius, RADIUS_SHIFT, change)?;
                after.masses.count(disc.mass, MASS_SHIFT, change)?;
            }
        }
        let least_in = |bin: usize, shift: u32| f64::from(f32::from_bits((bin as u32) << shift));
        let area = |bin: usize| least_in(bin, RADIUS_SHIFT) * least_in(bin, RADIUS_SHIFT);
        let holds = after.radii.holds(|_| 1.0) && after.radii.holds(area);
        (holds && after.masses.holds(|bin| least_in(bin, MASS_SHIFT))).then_some(after)
    }
}

impl Histogram {
    fn of(values: impl Iterator<Item = f32>, shift: u32) -> Self {
        let (mut counts, mut range) = (vec![0; 1 << (31 - shift)], None);
        for value in values {
            counts[(value.to_bits() >> shift) as usize] += 1;
            range = Some(range.map_or([value; 2], |[least, most]: [f32; 2]| [least.min(value), most.max(value)]));
        }
        let bins = counts.into_iter().enumerate().filter(|&(_, count)| count > 0);
        Self { range: range.unwrap_or_default(), bins: inserted(bins.map(|(bin, count)| (bin, (count, 0)))) }
    }

    fn count(&mut self, value: f32, shift: u32, change: i64) -> Option<()> {
        self.bins.get_mut(&((value.to_bits() >> shift) as usize))?.1 += change;
        (self.range[0]..=self.range[1]).contains(&value).then_some(())
    }

    fn holds(&self, weight: impl Fn(usize) -> f64) -> bool {
        let total = |of: fn((i64, i64)) -> i64| {
            self.bins.iter().map(|(&bin, &counts)| weight(bin) * of(counts) as f64).sum::<f64>()
        };
        self.bins.values().all(|(count, change)| count + change > 0)
            && total(|(_, change)| change.abs()) <= TOLERANCE * total(|(count, _)| count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_small_changes_among_familiar_particles_keep_the_statistics() {
        let disc = |radius, mass| Disc { radius, mass, ..Disc::default() };
        let (grain, ball, gone) = (disc(1.0, 1.0), disc(2.0, 40.0), Disc::default());
        let makeup = Makeup::of(&[vec![grain; 1600], vec![ball; 2]].concat());
        let keeps = |old: Disc, new: Disc, count| makeup.after(std::iter::repeat_n([&old, &new], count)).is_some();
        assert!(keeps(gone, grain, 100) && keeps(grain, gone, 100) && keeps(ball, gone, 1) && keeps(ball, ball, 2));
        assert!(!keeps(gone, grain, 101) && !keeps(grain, gone, 101), "too many");
        assert!(keeps(gone, ball, 3) && !keeps(gone, ball, 4), "too heavy");
        assert!(keeps(grain, disc(2.0, 1.0), 20) && !keeps(grain, disc(2.0, 1.0), 21), "too much area");
        assert!(!keeps(ball, gone, 2) && !keeps(ball, grain, 2), "the last of a size");
        assert!(!keeps(gone, disc(2.01, 40.0), 1) && !keeps(grain, disc(1.0, 8.0), 1), "unfamiliar");
    }
}
