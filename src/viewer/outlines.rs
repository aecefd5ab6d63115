//! Distances to the figures of a sight.

use std::collections::HashMap;
use std::sync::Arc;

use glam::DVec2;

use crate::geometry::{Indexed, Shape};
use crate::render::figure::Figure;
use crate::render::{RenderState, Stage};
use crate::world::Edge;

/// A shape's index and the corners of its box.
struct Known {
    shape: Arc<Shape>,
    indexed: Indexed,
    corners: [DVec2; 2],
}

/// Keeps an index of each shape that it has met, by the shape's address.
#[derive(Default)]
pub(super) struct Outlines(HashMap<usize, Known>);

/// An obstacle that is present.
#[derive(Clone, Copy)]
pub(super) struct Outline<'a> {
    pub index: usize,
    pub figure: &'a Figure,
    known: &'a Known,
    stage: &'a Stage,
    /// Undoes the figure's turn.
    unturn: DVec2,
}

impl Outlines {
    pub fn of<'a>(&'a mut self, render_state: &'a RenderState) -> Vec<Outline<'a>> {
        let (obstacles, key) =
            (&render_state.figures[..render_state.obstacles], |figure: &Figure| Arc::as_ptr(&figure.shape).addr());
        if self.0.len() > 2 * obstacles.len() + 8 {
            self.0.retain(|_, known| obstacles.iter().any(|figure| Arc::ptr_eq(&figure.shape, &known.shape)));
        }
        for figure in obstacles {
            let shape = &figure.shape;
            let learn = || Known { shape: shape.clone(), indexed: Indexed::new(shape), corners: shape.corners() };
            self.0.entry(key(figure)).or_insert_with(learn);
        }
        let outline = |(index, figure): (usize, &'a Figure)| {
            let unturn = DVec2::from_angle(-figure.pose.angle);
            Outline { index, figure, known: &self.0[&key(figure)], stage: &render_state.stage, unturn }
        };
        obstacles.iter().enumerate().filter(|(_, figure)| figure.present).map(outline).collect()
    }
}

impl Outline<'_> {
    pub fn centre(&self) -> DVec2 {
        self.figure.pose.position.into()
    }

    /// No point of it is farther from its centre.
    pub fn reach(&self) -> f64 {
        let [low, high] = self.known.corners.map(|corner| (corner - self.figure.pivot).abs());
        low.max(high).length()
    }

    /// The distance to its rim, negative inside, and no farther from zero than `most`.
    pub fn distance(&self, point: DVec2, most: f64) -> f64 {
        let own = self.figure.pivot + self.unturn.rotate(self.stage.shortest(point - self.centre()));
        let [low, high] = self.known.corners;
        if (low - own).max(own - high).max_element() > most {
            most
        } else {
            self.known.indexed.signed_distance(own, most)
        }
    }

    /// The way straight out from it, at a point within `most` of it.
    pub fn normal(&self, point: DVec2, most: f64) -> DVec2 {
        let slope = |step: DVec2| self.distance(point + step, 2.0 * most) - self.distance(point - step, 2.0 * most);
        DVec2::from_array(DVec2::AXES.map(|axis| slope(1e-3 * most * axis))).normalize_or_zero()
    }

    /// Whether any of it may come within `gap` of another.
    pub fn is_near(&self, other: &Self, gap: f64) -> bool {
        other.distance(self.centre(), 2.0 * (self.reach() + gap)) < self.reach() + gap
    }

    /// Whether its rim comes within `gap` of some surroundings.
    pub fn touches(&self, others: &[Outline], gap: f64) -> bool {
        let place = |point| self.figure.pose.place(self.figure.pivot, point);
        self.figure.shape.edges().any(|([from, to], radius)| {
            let (way, length) = (place(to) - place(from)).normalize_and_length();
            free_run(self.stage, others, place(from), way, radius + gap, length + gap, gap) < length + gap
        })
    }
}

/// The distance from a point to the nearest wall or outline, up to `most`.
pub(super) fn clearance(stage: &Stage, outlines: &[Outline], point: DVec2, most: f64) -> f64 {
    let (low, high) = (point - stage.units.origin, stage.units.origin + stage.size - point);
    let walls = [low.x, high.x, low.y, high.y].into_iter().zip(stage.edges).filter(|(_, edge)| *edge == Edge::Wall);
    let to_walls = walls.fold(most, |least, (distance, _)| least.min(distance));
    outlines.iter().fold(to_walls, |least, outline| least.min(outline.distance(point, most)))
}

/// How far a circle can go along a unit vector before it meets a wall or an outline: up to `most`, to within `grain`.
pub(super) fn free_run(
    stage: &Stage,
    outlines: &[Outline],
    from: DVec2,
    way: DVec2,
    radius: f64,
    most: f64,
    grain: f64,
) -> f64 {
    let mut run = 0.0;
    while run < most {
        let room = clearance(stage, outlines, from + way * run, radius + most) - radius;
        if room < 0.0 {
            return (run - grain).max(0.0);
        }
        run += room.max(grain);
    }
    most
}
