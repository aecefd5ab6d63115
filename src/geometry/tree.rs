//! A bounding volume hierarchy over boxes that never move.

use glam::DVec2;

/// The lower left and upper right corners.
pub(crate) type Corners = [DVec2; 2];

/// The box that holds nothing.
pub(crate) const NOWHERE: Corners = [DVec2::INFINITY, DVec2::NEG_INFINITY];
const ITEMS_PER_LEAF: usize = 4;

pub(crate) fn enclose([low, high]: Corners, other: Corners) -> Corners {
    [low.min(other[0]), high.max(other[1])]
}

pub(crate) fn widened([low, high]: Corners, margin: f64) -> Corners {
    [low - margin, high + margin]
}

/// The squared distance between two boxes, which is 0 if they touch.
pub(crate) fn gap_squared([low, high]: Corners, other: Corners) -> f64 {
    (low - other[1]).max(other[0] - high).max(DVec2::ZERO).length_squared()
}

/// The distances along a unit `direction` at which a ray of this `length` enters a box and leaves it.
pub(crate) fn span_in([low, high]: Corners, origin: DVec2, direction: DVec2, length: f64) -> Option<[f64; 2]> {
    let [mut enters, mut leaves] = [0.0, length];
    for axis in 0..2 {
        if direction[axis] != 0.0 {
            let [near, far] = if direction[axis] > 0.0 { [low, high] } else { [high, low] };
            enters = enters.max((near[axis] - origin[axis]) / direction[axis]);
            leaves = leaves.min((far[axis] - origin[axis]) / direction[axis]);
        } else if !(low[axis]..=high[axis]).contains(&origin[axis]) {
            return None;
        }
    }
    (enters <= leaves).then_some([enters, leaves])
}

/// Node `n` has children `2n + 1` and `2n + 2`, which take the two halves of its items.
#[derive(Clone, Debug)]
pub(crate) struct BoxTree<T> {
    nodes: Vec<Corners>,
    items: Vec<T>,
}

impl<T> BoxTree<T> {
    pub fn new(items: impl IntoIterator<Item = (Corners, T)>) -> Self {
        let mut items: Vec<_> = items.into_iter().collect();
        let mut nodes = vec![NOWHERE; 2 * items.len().div_ceil(ITEMS_PER_LEAF).next_power_of_two()];
        split(&mut nodes, 0, &mut items);
        Self { nodes, items: items.into_iter().map(|(_, item)| item).collect() }
    }

    /// Visits every item whose box is within `reach` of `place`, and some others, near ones first. `visit` returns the
    /// new reach; a negative one ends the search.
    pub fn search<'a>(&'a self, place: Corners, reach: f64, visit: impl FnMut(&'a T) -> f64) {
        self.search_by(|corners| gap_squared(corners, place), reach, visit);
    }

    /// Like [`search`](Self::search), by any measure of the squared distance to a box.
    pub fn search_by<'a>(&'a self, gap: impl Fn(Corners) -> f64, mut reach: f64, mut visit: impl FnMut(&'a T) -> f64) {
        if gap(self.corners()) <= reach * reach {
            self.descend(0, &self.items, &gap, &mut reach, &mut visit);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    /// The box round all the items.
    pub fn corners(&self) -> Corners {
        self.nodes[0]
    }

    fn descend<'a>(
        &self,
        node: usize,
        items: &'a [T],
        gap_to: &impl Fn(Corners) -> f64,
        reach: &mut f64,
        visit: &mut impl FnMut(&'a T) -> f64,
    ) {
        if items.len() <= ITEMS_PER_LEAF {
            for item in items {
                if *reach >= 0.0 {
                    *reach = visit(item);
                }
            }
            return;
        }
        let (first, second) = items.split_at(items.len() / 2);
        let mut halves = [(2 * node + 1, first), (2 * node + 2, second)]
            .map(|(child, items)| (gap_to(self.nodes[child]), child, items));
        if halves[1].0 < halves[0].0 {
            halves.swap(0, 1);
        }
        for (gap, child, items) in halves {
            if *reach >= 0.0 && gap <= *reach * *reach {
                self.descend(child, items, gap_to, reach, visit);
            }
        }
    }
}

fn split<T>(nodes: &mut [Corners], node: usize, items: &mut [(Corners, T)]) {
    nodes[node] = items.iter().map(|item| item.0).fold(NOWHERE, enclose);
    if items.len() > ITEMS_PER_LEAF {
        let centre = |item: &(Corners, T)| item.0[0] + item.0[1];
        let [low, high] = items.iter().map(|item| [centre(item); 2]).fold(NOWHERE, enclose);
        let (axis, middle) = (usize::from(high.y - low.y > high.x - low.x), items.len() / 2);
        items.select_nth_unstable_by(middle, |a, b| centre(a)[axis].total_cmp(&centre(b)[axis]));
        let (first, second) = items.split_at_mut(middle);
        split(nodes, 2 * node + 1, first);
        split(nodes, 2 * node + 2, second);
    }
}
