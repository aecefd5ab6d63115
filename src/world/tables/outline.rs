//! Cuts shapes into edges and vertices, in SI units.

use glam::DVec2;

use super::arcs::bend_of;
use crate::geometry::Part;
use crate::layout::colliders::{EDGE, SENSOR_BOX, TWO_SIDED_EDGE, VERTEX};
use crate::world::World;
use crate::world::limits::max_edge_length;
use crate::world::things::{Obstacle, Role};
use crate::world::units::Units;

/// A [`Primitive`](crate::layout::colliders::Primitive) in the world's coordinates.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Piece {
    pub middle: DVec2,
    pub first: DVec2,
    pub second: DVec2,
    pub half_length: f64,
    pub radius: f64,
    pub form: u32,
    pub collider: usize,
}

/// The pieces of every obstacle. Pushes the index of each obstacle's first piece to `firsts`.
pub(super) fn pieces(world: &World, units: &Units, firsts: &mut Vec<u32>) -> Vec<Piece> {
    let longest = max_edge_length(world, units.length);
    let mut pieces = Vec::new();
    for (collider, obstacle) in world.obstacles.iter().enumerate() {
        firsts.push(pieces.len() as u32);
        if obstacle.blocks() {
            obstacle.shape.parts.iter().for_each(|part| cut(obstacle, collider, part, longest, &mut pieces));
        } else {
            let [low, high] = obstacle.shape.corners();
            let (middle, second) = (low.midpoint(high), 0.5 * (high - low));
            pieces.push(Piece { middle, first: DVec2::X, second, form: SENSOR_BOX, collider, ..Piece::default() });
        }
    }
    pieces
}

fn cut(obstacle: &Obstacle, collider: usize, part: &Part, longest: f64, pieces: &mut Vec<Piece>) {
    let (points, common) = (&part.points, Piece { radius: part.radius, collider, ..Piece::default() });
    let one_sided = part.closed || (obstacle.role == Role::OneWay && points.len() > 1);
    for (index, &point) in points.iter().enumerate() {
        let towards = |other: Option<&DVec2>| other.map_or(DVec2::ZERO, |&other| (other - point).normalize_or_zero());
        let back =
            towards(index.checked_sub(1).map(|before| &points[before]).or(points.last().filter(|_| part.closed)));
        let onward = towards(points.get(index + 1).or(points.first().filter(|_| part.closed)));
        // A one-sided outline needs only its convex vertices: those at which it turns left, or doubles back.
        if !one_sided || onward.perp_dot(back) > 0.0 || onward.dot(back) > 0.999_999 {
            // A chain that ends where it starts has no free end there.
            let is_loop = points.len() > 3 && points.first() == points.last();
            let first = if is_loop && index == 0 { towards(points.get(points.len() - 2)) } else { back };
            let second = if is_loop && index + 1 == points.len() { towards(points.get(1)) } else { onward };
            pieces.push(Piece { middle: point, first, second, form: VERTEX, ..common });
        }
    }
    for (index, [start, end]) in part.edges().enumerate().filter(|(_, [start, end])| start != end) {
        let length = start.distance(end);
        let cuts = (length / longest).ceil();
        // Bodies meet everything as polygons, so their own outlines stay so.
        let second = if cuts == 1.0 && obstacle.body.is_none() { bend_of(part, index) } else { DVec2::ZERO };
        pieces.extend((0..cuts as usize).map(|cut| Piece {
            middle: start + (end - start) * ((cut as f64 + 0.5) / cuts),
            first: (end - start) / length,
            second,
            half_length: 0.5 * length / cuts,
            form: if one_sided { EDGE } else { TWO_SIDED_EDGE },
            ..common
        }));
    }
}
