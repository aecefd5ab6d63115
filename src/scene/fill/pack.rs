//! Dense packing: sweep a line up the space, and put each disc at the first free point along it.
//!
//! Where there is room to spare, what is packed is a bubble of random size round each disc, and the disc goes anywhere
//! inside its bubble. That spreads the discs over the whole space and keeps equal ones from forming a crystal.

use std::f64::consts::PI;

use glam::DVec2;

use super::occupancy::Occupancy;
use super::space::Space;
use super::{Circle, Radii};
use crate::math::random::Random;

/// About the area fraction that a coarse sweep of bubbles reaches.
const BUBBLE_FRACTION: f64 = 0.69;
/// About the area fractions that a fine sweep reaches, with equal and with mixed radii.
const EQUAL_FRACTION: f64 = 0.9;
const MIXED_FRACTION: f64 = 0.8;
/// Sweep lines per row of discs. More pack tighter, and take longer.
const COARSE: f64 = 4.0;
const FINE: [f64; 2] = [12.0, 64.0];
const ATTEMPTS_WITH_BUBBLES: usize = 4;
/// If there is room for more discs than this, a count well over the estimated room is refused without trying to pack.
const ESTIMATE_ABOVE: f64 = 50_000.0;

/// Places `count` discs, or says about how many would fit.
pub(super) fn pack(space: &Space, radii: Radii, count: usize, random: Random) -> Result<Vec<Circle>, usize> {
    let to_cover = space.area() / radii.mean_area();
    let room = to_cover * if radii.least == radii.greatest { EQUAL_FRACTION } else { MIXED_FRACTION };
    if room > ESTIMATE_ABOVE && count as f64 > 1.05 * room {
        let taken: f64 = space.earlier().map(|disc| PI * disc.radius * disc.radius).sum();
        return Err((room * (1.0 - taken / space.area())) as usize);
    }
    let bubbles = |swelling| Bubbles { radii, swelling, random: random.branch(0) };
    // The mean ratio of a bubble's radius to its disc's.
    let mut swelling = (BUBBLE_FRACTION * to_cover / count as f64).sqrt().min(2.0);
    for _ in 0..ATTEMPTS_WITH_BUBBLES {
        if swelling <= 1.0 {
            break;
        }
        let packed = bubbles(swelling).sweep(space, COARSE, count);
        if packed.len() >= count {
            return Ok(bubbles(swelling).choose(space, &packed, count, random.branch(1)));
        }
        swelling *= 0.99 * (packed.len() as f64 / count as f64).sqrt();
    }
    let mut most = 0;
    for lines_per_row in FINE {
        let packed = bubbles(1.0).sweep(space, lines_per_row, count);
        if packed.len() >= count {
            return Ok(bubbles(1.0).choose(space, &packed, count, random.branch(1)));
        }
        most = most.max(packed.len());
    }
    Err(most)
}

/// An endless sequence of bubbles, one round each disc of `radii`.
struct Bubbles {
    radii: Radii,
    swelling: f64,
    random: Random,
}

impl Bubbles {
    /// How far a bubble's swelling may lie from the mean. This much is enough to break up a crystal.
    fn variation(&self) -> f64 {
        (self.swelling - 1.0).min(0.15 * self.swelling)
    }

    fn radius(&self, index: usize) -> f64 {
        self.radii.get(index) * (self.swelling + self.variation() * (2.0 * self.random.uniform(index as u64) - 1.0))
    }

    /// Packs bubbles in order until the space is full, or there are far more than the `wanted` number.
    fn sweep(&self, space: &Space, lines_per_row: f64, wanted: usize) -> Vec<Circle> {
        let greatest = self.radii.greatest * (self.swelling + self.variation());
        let expected = wanted.min((space.area() / self.radii.mean_area()) as usize);
        let mut occupancy = Occupancy::new(space, greatest, expected);
        let nudge = occupancy.clearance() / 4.0;
        // This spacing puts every row of a hexagonal packing of equal discs on a sweep line.
        let mean_radius = (self.radii.least + self.radii.greatest) / 2.0 * self.swelling;
        let spacing = 3f64.sqrt() * (mean_radius + occupancy.clearance()) / lines_per_row;
        let (low, high) = space.centre_bounds(self.radii.least);

        let (mut packed, mut radius) = (Vec::with_capacity(expected), self.radius(0));
        for line in (0..).map(|line: u64| low.y + line as f64 * spacing).take_while(|&line| line <= high.y) {
            // The line runs along the bubbles' bottoms. Along their centres, it would rise past many small gaps while
            // a large bubble waited for room.
            let height = |radius: f64| line + (radius - self.radii.least);
            let mut x = f64::NEG_INFINITY;
            while let Some((left, _)) = space.span(height(radius), radius).filter(|&(_, right)| x <= right) {
                let y = height(radius);
                let bubble = Circle { centre: DVec2::new(x.max(left), y), radius };
                if let Some(blocker) = occupancy.blocker(bubble) {
                    let (touching, rise) = (blocker.radius + radius, y - blocker.centre.y);
                    let past = blocker.centre.x + (touching * touching - rise * rise).sqrt();
                    x = past.max(bubble.centre.x) + nudge;
                    continue;
                }
                if let Some(depth) = space.intrusion(bubble, f64::INFINITY) {
                    x = bubble.centre.x + depth.max(radius / lines_per_row);
                    continue;
                }
                occupancy.insert(bubble);
                packed.push(bubble);
                if packed.len() > 4 * wanted {
                    return packed;
                }
                radius = self.radius(packed.len());
            }
        }
        packed
    }

    /// Keeps `count` of the packed bubbles, chosen evenly, and gives the disc in each.
    fn choose(&self, space: &Space, packed: &[Circle], count: usize, random: Random) -> Vec<Circle> {
        let (lots, offsets) = (random.branch(0), random.branch(1));
        let mut discs = Vec::with_capacity(count);
        for (index, bubble) in packed.iter().enumerate() {
            let (needed, left) = (count - discs.len(), packed.len() - index);
            if lots.uniform(index as u64) * (left as f64) < needed as f64 {
                let radius = self.radii.get(index);
                let centre = bubble.centre + offsets.in_disc(index as u64) * (bubble.radius - radius);
                // Only a bubble across a periodic seam can put its disc outside the space.
                discs.push(Circle { centre: centre.clamp(space.low, space.high), radius });
            }
        }
        discs
    }
}
