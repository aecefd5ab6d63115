//! Searches a collider grid for the primitives near a point. Twin of `shaders/colliders/nearby.wgsl`.

use glam::{IVec2, Vec2};

use super::primitive::{coarse_length, offset_to, periods};
use super::proximity::Probe;
use crate::layout::colliders::{KinematicPose, Primitive, SENSOR_BOX};
use crate::layout::params::Params;
use crate::math::angle::rotate_back;
use crate::math::{larger, smaller};
use crate::world::tables::grid::ColliderGrid;

/// The pose of static colliders.
pub(crate) const FIXED: KinematicPose =
    KinematicPose { pivot: IVec2::ZERO, turn: Vec2::X, velocity: Vec2::ZERO, spin: 0.0, arm: 0.0 };

/// A search of one grid.
pub(crate) struct Search<'a> {
    pub params: &'a Params,
    pub grid: &'a ColliderGrid,
    pub primitives: &'a [Primitive],
    pub pose: &'a KinematicPose,
}

/// The shifts that give each periodic image of a point. The first is zero.
#[inline]
pub(super) fn images(params: &Params) -> impl Iterator<Item = Vec2> + Clone {
    let (periods, count) = (periods(params), params.periodic * 2 + 1);
    let sign = |index: u32| if index == 2 { -1.0 } else { index as f32 };
    (0..count.x * count.y).map(move |image| Vec2::new(sign(image % count.x), sign(image / count.x)) * periods)
}

impl<'a> Search<'a> {
    /// The items to test, if the search reads at most one cell.
    #[inline]
    pub(super) fn only_cell(&self, &Probe { point, reach }: &Probe) -> Option<&'a [u32]> {
        let cells = &self.grid.cells;
        let Vec2 { x, y } = (point - cells.low) * cells.inv_cell;
        let is_inside = smaller(x, y) >= 0.0 && x < cells.extent.x as f32 && y < cells.extent.y as f32;
        let items = if is_inside { self.grid.of(y as i32 * cells.extent.x + x as i32) } else { &[] };
        (reach <= cells.padding).then_some(items)
    }

    /// Visits each primitive within `reach` of a lattice point, once.
    #[inline]
    pub fn run(&self, point: IVec2, reach: f32, visit: &mut impl FnMut(u32)) {
        let (from_pivot, reach) = (-offset_to(self.params, point, self.pose.pivot), reach + self.grid.cells.slack);
        if self.params.periodic.max_element() == 0 {
            return self.around(rotate_back(self.pose.turn, from_pivot), reach, visit);
        }
        let points = images(self.params).map(|shift| rotate_back(self.pose.turn, from_pivot + shift));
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
        let cells = &self.grid.cells;
        let in_cells = |point: Vec2| (point - cells.low) * cells.inv_cell;
        let span = larger(reach - cells.padding, 0.0);
        let (low, high, last) = (in_cells(point - span), in_cells(point + span), (cells.extent - 1).as_vec2());
        if high.cmplt(Vec2::ZERO).any() || low.cmpge(cells.extent.as_vec2()).any() {
            return;
        }
        let (low, high) = (low.max(Vec2::ZERO).as_ivec2(), high.min(last).as_ivec2());
        if low == high {
            let items = self.grid.of(low.y * cells.extent.x + low.x).iter();
            return items.filter(|&&item| self.nearest(item, point, reach).is_some()).for_each(|&item| visit(item));
        }
        let every = self.grid.of(cells.extent.element_product());
        if (high - low + 1).element_product() as usize >= every.len() {
            return every
                .iter()
                .filter(|&&item| self.nearest(item, point, reach).is_some())
                .for_each(|&item| visit(item));
        }
        for row in low.y..=high.y {
            for column in low.x..=high.x {
                for &item in self.grid.of(row * cells.extent.x + column) {
                    // Visit each primitive once: in the searched cell closest to its nearest point.
                    let cell_of = |nearest| in_cells(nearest).max(low.as_vec2()).min(high.as_vec2()).as_ivec2();
                    if self.nearest(item, point, reach).map(cell_of) == Some(IVec2::new(column, row)) {
                        visit(item);
                    }
                }
            }
        }
    }

    /// A point of the primitive near `point`, if the primitive is within `reach`.
    #[inline]
    pub fn nearest(&self, item: u32, point: Vec2, reach: f32) -> Option<Vec2> {
        let primitive = &self.primitives[item as usize];
        let middle = coarse_length(self.params, primitive.middle);
        let offset = point - middle;
        let core = if primitive.form == SENSOR_BOX {
            offset.max(-primitive.second).min(primitive.second)
        } else {
            primitive.first
                * smaller(larger(offset.dot(primitive.first), -primitive.half_length), primitive.half_length)
        };
        let (way, limit) = (offset - core, reach + primitive.radius);
        (way.length_squared() <= limit * limit)
            .then(|| middle + (core + way.max(Vec2::splat(-primitive.radius)).min(Vec2::splat(primitive.radius))))
    }
}
