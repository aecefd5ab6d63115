//! Finds two edges of some outlines that meet where they should not, by the sweep of Shamos and Hoey.

use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::ops::Bound::{Excluded, Unbounded};

use glam::DVec2;

use super::{Part, segments_meet, side};
use crate::common::sort::SortRarely;

/// An edge, with its ends in the order of the sweep: by x, then by y.
#[derive(Clone, Copy)]
struct Edge {
    ends: [DVec2; 2],
    part: usize,
    index: usize,
}

fn sweep_order(a: DVec2, b: DVec2) -> Ordering {
    // Adding 0 turns −0 into 0.
    (a.x + 0.0).total_cmp(&(b.x + 0.0)).then((a.y + 0.0).total_cmp(&(b.y + 0.0)))
}

/// From the bottom up, for edges that the sweep line cuts together and that have not crossed.
impl Ord for Edge {
    fn cmp(&self, other: &Self) -> Ordering {
        let names = (self.part, self.index).cmp(&(other.part, other.index));
        if sweep_order(self.ends[0], other.ends[0]).then(names).is_lt() {
            return other.cmp(self).reverse();
        }
        let [start, end] = self.ends.map(|end| (side(other.ends, end) + 0.0).total_cmp(&0.0));
        start.then(end).then(names)
    }
}

impl PartialOrd for Edge {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Edge {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Edge {}

/// The ends of two edges of these closed parts that cross or touch, other than neighbours at their shared point.
pub(super) fn find_crossing(parts: &[Part]) -> Option<[[DVec2; 2]; 2]> {
    let ends_of = |edge: &Edge| {
        let points = &parts[edge.part].points;
        [points[edge.index], points[(edge.index + 1) % points.len()]]
    };
    let clash = |a: &Edge, b: &Edge| {
        let follows = |a: &Edge, b: &Edge| a.part == b.part && (a.index + 1) % parts[a.part].points.len() == b.index;
        let (first, second) = if follows(b, a) { (b, a) } else { (a, b) };
        let ([p, q], [r, s]) = (ends_of(first), ends_of(second));
        let doubles_back = || side([p, q], s) == 0.0 && (q - p).dot(s - r) < 0.0;
        if follows(first, second) { doubles_back() } else { segments_meet([p, q], [r, s]) }.then_some([[p, q], [r, s]])
    };

    let mut edges = Vec::new();
    for (part, outline) in parts.iter().enumerate() {
        edges.extend(outline.edges().enumerate().map(|(index, [a, b])| {
            let ends = if sweep_order(a, b).is_lt() { [a, b] } else { [b, a] };
            Edge { ends, part, index }
        }));
    }
    let mut events: Vec<_> = (0..edges.len()).flat_map(|edge| [(edge, 0), (edge, 1)]).collect();
    let place = |(edge, end): (usize, usize)| edges[edge].ends[end];
    events.sort_rarely_by(|&a, &b| sweep_order(place(a), place(b)).then(b.1.cmp(&a.1)));

    let mut cut = BTreeSet::new();
    for corner in events.chunk_by(|&a, &b| place(a) == place(b)) {
        // A point that the outlines visit twice has more than two edges.
        if let Some(found) = corner[1..].iter().find_map(|other| clash(&edges[corner[0].0], &edges[other.0])) {
            return Some(found);
        }
        for &(edge, end) in corner {
            let edge = edges[edge];
            let below = cut.range(..edge).next_back();
            let above = cut.range((Excluded(edge), Unbounded)).next();
            let found = match end {
                0 => below.into_iter().chain(above).find_map(|other| clash(other, &edge)),
                _ => below.zip(above).and_then(|(below, above)| clash(below, above)),
            };
            if found.is_some() {
                return found;
            }
            let _ = if end == 0 { cut.insert(edge) } else { cut.remove(&edge) };
        }
    }
    None
}
