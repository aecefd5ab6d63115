//! Distance queries against the obstacles of a render state, for picking and dragging.

use std::collections::HashMap;
use std::f64::consts::SQRT_2;
use std::sync::Arc;

use glam::DVec2;

use crate::geometry::tree::{Corners, widened};
use crate::geometry::{Indexed, Shape};
use crate::render::figure::Figure;
use crate::render::{RenderState, WorldSpace};
use crate::world::Edge;

const MAX_SQUARES_TO_SPLIT: usize = 400;

/// A shape with its spatial index and bounding box.
struct CachedShape {
    shape: Arc<Shape>,
    indexed: Indexed,
    corners: [DVec2; 2],
}

/// Caches each shape's spatial index, keyed by the shape's address.
#[derive(Default)]
pub(super) struct Outlines(HashMap<usize, CachedShape>);

/// An obstacle that is present.
#[derive(Clone, Copy)]
pub(super) struct Outline<'a> {
    pub index: usize,
    pub figure: &'a Figure,
    cached: &'a CachedShape,
    space: &'a WorldSpace,
    /// The inverse of the figure's rotation, as (cos, sin).
    inverse_rotation: DVec2,
}

impl Outlines {
    pub fn of<'a>(&'a mut self, render_state: &'a RenderState) -> Vec<Outline<'a>> {
        let (obstacles, key) =
            (&render_state.figures[..render_state.obstacles], |figure: &Figure| Arc::as_ptr(&figure.shape).addr());
        if self.0.len() > 2 * obstacles.len() + 8 {
            self.0.retain(|_, cached| obstacles.iter().any(|figure| Arc::ptr_eq(&figure.shape, &cached.shape)));
        }
        for figure in obstacles {
            let shape = &figure.shape;
            let build = || CachedShape { shape: shape.clone(), indexed: Indexed::new(shape), corners: shape.corners() };
            self.0.entry(key(figure)).or_insert_with(build);
        }
        let outline = |(index, figure): (usize, &'a Figure)| {
            let inverse_rotation = DVec2::from_angle(-figure.pose.angle);
            Outline { index, figure, cached: &self.0[&key(figure)], space: &render_state.space, inverse_rotation }
        };
        obstacles.iter().enumerate().filter(|(_, figure)| figure.present).map(outline).collect()
    }
}

impl Outline<'_> {
    pub fn centre(&self) -> DVec2 {
        self.figure.pose.position.into()
    }

    /// The bounding radius about the centre, in m.
    pub fn reach(&self) -> f64 {
        let [low, high] = self.cached.corners.map(|corner| (corner - self.figure.pivot).abs());
        low.max(high).length()
    }

    /// The signed distance to the outline, negative inside, clamped to ±`max`.
    pub fn distance(&self, point: DVec2, max: f64) -> f64 {
        let local = self.figure.pivot + self.inverse_rotation.rotate(self.space.shortest(point - self.centre()));
        let [low, high] = self.cached.corners;
        if (low - local).max(local - high).max_element() > max {
            max
        } else {
            self.cached.indexed.signed_distance(local, max)
        }
    }

    /// Squares that cover all that is within `margin` of the outline: about a thousand at most.
    pub fn squares(&self, margin: f64) -> Vec<Corners> {
        let (mut centres, mut half) = (vec![self.centre()], self.reach() + margin);
        while half > margin && (1..=MAX_SQUARES_TO_SPLIT).contains(&centres.len()) {
            half *= 0.5;
            let (ways, near) = ([[-half, -half], [half, -half], [-half, half], [half, half]], SQRT_2 * half + margin);
            let quarters = centres.iter().flat_map(|&centre| ways.map(|way| centre + DVec2::from(way)));
            centres = quarters.filter(|&centre| self.distance(centre, 2.0 * near).abs() <= near).collect();
        }
        centres.into_iter().map(|centre| widened([centre; 2], half)).collect()
    }

    /// The outward unit normal, at a point within `max` of the outline.
    pub fn normal(&self, point: DVec2, max: f64) -> DVec2 {
        let slope = |step: DVec2| self.distance(point + step, 2.0 * max) - self.distance(point - step, 2.0 * max);
        DVec2::from_array(DVec2::AXES.map(|axis| slope(1e-3 * max * axis))).normalize_or_zero()
    }

    /// Whether this obstacle's bounding circle comes within `gap` of `other`.
    pub fn is_near(&self, other: &Self, gap: f64) -> bool {
        other.distance(self.centre(), 2.0 * (self.reach() + gap)) < self.reach() + gap
    }

    /// Whether this outline comes within `gap` of a wall or of any of `others`.
    pub fn touches(&self, others: &[Outline], gap: f64) -> bool {
        let place = |point| self.figure.pose.place(self.figure.pivot, point);
        self.figure.shape.edges().any(|([from, to], radius)| {
            let (direction, length) = (place(to) - place(from)).normalize_and_length();
            cast_circle(self.space, others, place(from), direction, radius + gap, length + gap, gap) < length + gap
        })
    }
}

/// The distance from a point to the nearest wall or outline, up to `max`.
pub(super) fn clearance(space: &WorldSpace, outlines: &[Outline], point: DVec2, max: f64) -> f64 {
    let (low, high) = (point - space.units.origin, space.units.origin + space.size - point);
    let walls = [low.x, high.x, low.y, high.y].into_iter().zip(space.edges).filter(|(_, edge)| *edge == Edge::Wall);
    let to_walls = walls.fold(max, |least, (distance, _)| least.min(distance));
    outlines.iter().fold(to_walls, |least, outline| least.min(outline.distance(point, max)))
}

/// How far a circle can move along a unit vector before it hits a wall or an outline: up to `max`, within `tolerance`.
pub(super) fn cast_circle(
    space: &WorldSpace,
    outlines: &[Outline],
    from: DVec2,
    direction: DVec2,
    radius: f64,
    max: f64,
    tolerance: f64,
) -> f64 {
    let mut travelled = 0.0;
    while travelled < max {
        let room = clearance(space, outlines, from + direction * travelled, radius + max) - radius;
        if room < 0.0 {
            return (travelled - tolerance).max(0.0);
        }
        travelled += room.max(tolerance);
    }
    max
}
