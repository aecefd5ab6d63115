//! Finding the features near a point. Twin of `shaders/scenery/nearby.wgsl`.

use glam::{IVec2, Vec2};

use super::feature::{Solids, coarse_length, periods, turned_back, way_to};
use super::math::{larger, set_bits, smaller};
use crate::scenery::cover::Cover;
use crate::scenery::{Feature, Stance, ZONE};
use crate::steer::ListPlan;
use crate::world::params::Params;

/// That of whatever does not move.
pub(crate) const FIXED: Stance =
    Stance { pivot: IVec2::ZERO, turn: Vec2::X, velocity: Vec2::ZERO, spin: 0.0, arm: 0.0 };

/// A search of one grid.
pub(super) struct Search<'a> {
    pub params: &'a Params,
    pub cover: &'a Cover,
    pub features: &'a [Feature],
    pub stance: &'a Stance,
}

/// The multiples of the periods that give every image of a point. The first is the point itself.
#[inline]
pub(super) fn images(params: &Params) -> impl Iterator<Item = Vec2> + Clone {
    let (periods, count) = (periods(params), params.periodic * 2 + 1);
    let way = |index: u32| if index == 2 { -1.0 } else { index as f32 };
    (0..count.x * count.y).map(move |image| Vec2::new(way(image % count.x), way(image / count.x)) * periods)
}

/// The world is cut into this many columns, and as many rows.
pub(crate) const STRIPES: usize = 128;

/// Which movers come near each column and each row. A particle need search only those near both of its own.
#[derive(Debug, Default)]
pub(super) struct Stripes {
    /// A bit for each mover: the columns' sets, and then the rows'.
    sets: Vec<u32>,
    /// A particle that reaches farther searches every mover.
    reach: f32,
    machine_room: f32,
}

impl Stripes {
    pub fn new(params: &Params, plan: &ListPlan, solids: &Solids) -> Self {
        let (words, reach) = (solids.stances.len().div_ceil(32), 3.0 * (plan.ordinary_radius + plan.skin));
        let (mut sets, width) = (vec![0; 2 * STRIPES * words], Self::width(params));
        let half_width = width.as_vec2() * (0.501 * params.step);
        for (mover, stance) in solids.stances.iter().enumerate() {
            let most = half_width + 1.001 * (stance.arm + plan.machine_room + reach);
            for stripe in 0..STRIPES {
                let middle =
                    (width.as_uvec2() * stripe as u32 + width.as_uvec2() / 2).min(params.size.as_uvec2()).as_ivec2();
                let near = way_to(params, middle, stance.pivot).abs().cmple(most);
                (0..2).for_each(|axis| {
                    sets[(axis * STRIPES + stripe) * words + mover / 32] |= u32::from(near.test(axis)) << (mover % 32)
                });
            }
        }
        Self { sets, reach, machine_room: plan.machine_room }
    }

    /// In lattice steps.
    fn width(params: &Params) -> IVec2 {
        params.size / STRIPES as i32 + 1
    }

    /// Visits each feature within `reach` of a lattice point once. A machine's may be farther by the room that it has.
    #[inline]
    pub fn near(&self, params: &Params, solids: &Solids, point: IVec2, reach: f32, mut visit: impl FnMut(u32)) {
        let (covers, features) = (&solids.scenery.covers, &solids.scenery.features[..]);
        Search { params, cover: &covers[0], features, stance: &FIXED }.run(point, reach, &mut visit);
        let words = self.sets.len() / (2 * STRIPES);
        if words == 0 {
            return;
        }
        let stripes = (point / Self::width(params)).as_usizevec2();
        let (column, row) =
            (&self.sets[stripes.x * words..][..words], &self.sets[(STRIPES + stripes.y) * words..][..words]);
        for (word, (column, row)) in column.iter().zip(row).enumerate() {
            let movers = set_bits(if reach > self.reach { u32::MAX } else { column & row }).map(|bit| 32 * word + bit);
            for (cover, stance) in movers.filter_map(|mover| covers.get(mover + 1).zip(solids.stances.get(mover))) {
                Search { params, cover, features, stance }.run(point, reach + self.machine_room, &mut visit);
            }
        }
    }
}

impl Search<'_> {
    #[inline]
    pub fn run(&self, point: IVec2, reach: f32, visit: &mut impl FnMut(u32)) {
        let (from_pivot, reach) = (-way_to(self.params, point, self.stance.pivot), reach + self.cover.cells.slack);
        if self.params.periodic.max_element() == 0 {
            return self.around(turned_back(self.stance.turn, from_pivot), reach, visit);
        }
        let points = images(self.params).map(|shift| turned_back(self.stance.turn, from_pivot + shift));
        for (image, point) in points.clone().enumerate() {
            self.around(point, reach, &mut |item| {
                if points.clone().take(image).all(|earlier| self.nearest(item, earlier, reach).is_none()) {
                    visit(item);
                }
            });
        }
    }

    /// `point` is in the grid's own frame.
    #[inline]
    fn around(&self, point: Vec2, reach: f32, visit: &mut impl FnMut(u32)) {
        let cells = &self.cover.cells;
        let in_cells = |point: Vec2| (point - cells.low) * cells.per_cell;
        let (low, high, last) = (in_cells(point - reach), in_cells(point + reach), (cells.extent - 1).as_vec2());
        if high.cmplt(Vec2::ZERO).any() || low.cmpge(cells.extent.as_vec2()).any() {
            return;
        }
        let (low, high) = (low.max(Vec2::ZERO).as_ivec2(), high.min(last).as_ivec2());
        let every = self.cover.of(cells.extent.element_product());
        if (high - low + 1).element_product() as usize >= every.len() {
            return every
                .iter()
                .filter(|&&item| self.nearest(item, point, reach).is_some())
                .for_each(|&item| visit(item));
        }
        for row in low.y..=high.y {
            for column in low.x..=high.x {
                for &item in self.cover.of(row * cells.extent.x + column) {
                    // A feature that crosses several cells is taken in the one that holds its nearest point.
                    let cell_of = |nearest| in_cells(nearest).max(low.as_vec2()).min(high.as_vec2()).as_ivec2();
                    if self.nearest(item, point, reach).map(cell_of) == Some(IVec2::new(column, row)) {
                        visit(item);
                    }
                }
            }
        }
    }

    /// A point of the feature that is within reach, if any is.
    #[inline]
    fn nearest(&self, item: u32, point: Vec2, reach: f32) -> Option<Vec2> {
        let feature = &self.features[item as usize];
        let middle = coarse_length(self.params, feature.middle);
        let offset = point - middle;
        let core = if feature.form == ZONE {
            offset.max(-feature.second).min(feature.second)
        } else {
            feature.first * smaller(larger(offset.dot(feature.first), -feature.half_length), feature.half_length)
        };
        let (way, most) = (offset - core, reach + feature.radius);
        (way.length_squared() <= most * most)
            .then(|| middle + (core + way.max(Vec2::splat(-feature.radius)).min(Vec2::splat(feature.radius))))
    }
}
