//! The `radius` of a fill: one size, a range, a mixture or a log-normal spread.

use std::f64::consts::PI;

use crate::Result;
use crate::common::bounds::Bounds;
use crate::common::sort::SortRarely;
use crate::math::random::Random;
use crate::scene::node::{Node, Value};

/// Where a log-normal spread is cut off by default, in standard deviations. That leaves out 0.3% of it.
const TAILS: f64 = 3.0;
/// A log-normal spread is tabulated as this many narrow ranges.
const SLICES: u32 = 1024;

/// A distribution of radii by number, as ranges in rising order, within each of which it is uniform.
#[derive(Clone, Debug)]
pub(in crate::scene) struct Sizes(Vec<Class>);

#[derive(Clone, Copy, Debug)]
struct Class {
    /// The least and the greatest radius, in m.
    radius: [f64; 2],
    /// The share of the discs that are in earlier classes, and in those and this one.
    shares: [f64; 2],
}

impl Sizes {
    pub fn read(node: &Node) -> Result<Self> {
        if !matches!(node.value, Value::Table(_)) {
            return Ok(Self::weighted(vec![(radius_range(node)?, 1.0)]));
        }
        node.allow_keys(&["sizes", "shares", "median", "log_sigma", "limits"])?;
        let (kind, value) = node.one_of(&["sizes", "median"])?;
        let strays: &[&str] = if kind == "sizes" { &["log_sigma", "limits"] } else { &["shares"] };
        if let Some(stray) = strays.iter().find_map(|key| node.get(key)) {
            return Err(stray.error(format!("does not go with `{kind}`")));
        }
        if kind == "sizes" { mixture(value, node.get("shares")) } else { log_normal(node) }.map(Self::weighted)
    }

    fn weighted(classes: Vec<([f64; 2], f64)>) -> Self {
        let (total, mut below) = (classes.iter().map(|class| class.1).sum::<f64>(), 0.0);
        let class = |(radius, weight): ([f64; 2], f64)| {
            let start = below;
            below += weight;
            Class { radius, shares: [start / total, below / total] }
        };
        Self(classes.into_iter().filter(|class| class.1 > 0.0).map(class).collect())
    }

    /// The least and the greatest radius, in m.
    pub fn range(&self) -> [f64; 2] {
        [self.0[0].radius[0], self.0[self.0.len() - 1].radius[1]]
    }

    pub fn mean_radius(&self) -> f64 {
        self.mean(|[least, greatest]| least.midpoint(greatest))
    }

    pub fn mean_area(&self) -> f64 {
        self.mean(|[least, greatest]| PI * (least * least + least * greatest + greatest * greatest) / 3.0)
    }

    fn mean(&self, within: impl Fn([f64; 2]) -> f64) -> f64 {
        self.0.iter().map(|class| within(class.radius) * (class.shares[1] - class.shares[0])).sum()
    }

    /// `count` radii at evenly spaced quantiles, shuffled. So a mixture's counts are exact, and the seed changes no area.
    pub fn deal(&self, count: usize, random: Random) -> Vec<f64> {
        let mut radii: Vec<f64> = (0..count).map(|index| self.quantile((index as f64 + 0.5) / count as f64)).collect();
        shuffle(&mut radii, random);
        radii
    }

    fn quantile(&self, share: f64) -> f64 {
        let index = self.0.partition_point(|class| class.shares[1] <= share);
        let Class { radius: [least, greatest], shares: [start, end] } = self.0[index];
        least + (greatest - least) * (share - start) / (end - start)
    }
}

/// The Fisher-Yates shuffle.
pub(super) fn shuffle<T>(items: &mut [T], random: Random) {
    for last in (1..items.len()).rev() {
        items.swap(last, (random.uniform(last as u64) * (last + 1) as f64) as usize);
    }
}

/// One number, or the ends of a range.
pub(in crate::scene) fn radius_range(node: &Node) -> Result<[f64; 2]> {
    if !matches!(node.value, Value::List(_)) {
        return Ok([node.number(Bounds::POSITIVE)?; 2]);
    }
    let [least, greatest] = node.numbers("a number or [least, greatest]", [Bounds::POSITIVE; 2])?;
    if least > greatest { Err(node.error("must give the least radius first")) } else { Ok([least, greatest]) }
}

fn mixture(sizes: &Node, shares: Option<&Node>) -> Result<Vec<([f64; 2], f64)>> {
    let numbers = |node: &Node, bounds| -> Result<Vec<f64>> {
        node.items("a list of numbers")?.iter().map(|item| item.number(bounds)).collect()
    };
    let radii = numbers(sizes, Bounds::POSITIVE)?;
    let weights = shares.map_or(Ok(vec![1.0; radii.len()]), |shares| numbers(shares, Bounds::NOT_NEGATIVE))?;
    if radii.is_empty() {
        return Err(sizes.error("needs at least one radius"));
    } else if weights.len() != radii.len() || weights.iter().all(|&weight| weight == 0.0) {
        let message = format!("needs a share for each of the {} sizes, and not all of them 0", radii.len());
        return Err(shares.unwrap_or(sizes).error(message));
    }
    let mut classes: Vec<_> = radii.into_iter().map(|radius| [radius; 2]).zip(weights).collect();
    classes.sort_rarely_by(|a, b| a.0[0].total_cmp(&b.0[0]));
    Ok(classes)
}

fn log_normal(node: &Node) -> Result<Vec<([f64; 2], f64)>> {
    let median = node.require("median")?.number(Bounds::POSITIVE)?;
    let sigma = node.require("log_sigma")?.number(Bounds(0.0, 2.0))?;
    let reach = libm::exp(TAILS * sigma);
    let [least, greatest] = node.optional("limits", radius_range)?.unwrap_or([median / reach, median * reach]);
    if !(least..=greatest).contains(&median) {
        return Err(node.require("limits")?.error(format!("must be on either side of the median, {median} m")));
    }
    // No fill is large enough to draw from beyond eight standard deviations.
    let [low, high] = [least, greatest].map(|radius| libm::log(radius / median).clamp(-8.0 * sigma, 8.0 * sigma));
    if low == high {
        return Ok(vec![([median; 2], 1.0)]);
    }
    let at = |slice: f64| low + (high - low) * slice / f64::from(SLICES);
    let class = |slice: f64| {
        let deviations = at(slice + 0.5) / sigma;
        let radius = [slice, slice + 1.0].map(|end| (median * libm::exp(at(end))).clamp(least, greatest));
        (radius, libm::exp(-0.5 * deviations * deviations))
    };
    Ok((0..SLICES).map(f64::from).map(class).collect())
}
