//! Hiding the corners at which flush shapes meet. A resting particle sinks a little, and would trip on them.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, DVec3};

use super::cover::{Cover, Footprint};
use super::outline::Piece;
use super::{CORNER, FACE, HIDDEN, WIRE};
use crate::world::World;
use crate::world::things::{Obstacle, Role, Subject};
use crate::world::units::Units;

/// Shapes this near, in units of about the smallest radius, are flush. A face reaches that far past its end.
const FLUSH: f64 = 1e-3;
/// A corner that turns by less, in rad, is flat.
const FLAT: f64 = 1e-5;

/// Narrows each corner to the directions that no face through it is nearer to.
pub(super) fn close(world: &World, units: &Units, pieces: &mut [Piece]) {
    let tolerance = FLUSH * units.length;
    let faces = pieces.iter().enumerate().filter(|(_, piece)| matches!(piece.form, FACE | WIRE));
    let footprint = |(index, face): (usize, &Piece)| Footprint {
        index: index as u32,
        middle: (face.middle - world.origin) / units.length,
        arm: face.first * face.half_length / units.length,
        padding: DVec2::splat(2.0 * FLUSH),
    };
    let cover = Cover::new(&faces.map(footprint).collect::<Vec<_>>(), 1.0);
    let (images, mut ways) = (world.shifts(), Vec::new());
    for index in 0..pieces.len() {
        let corner = pieces[index];
        if corner.form != CORNER {
            continue;
        }
        ways.clear();
        ways.extend([corner.first, corner.second].into_iter().filter(|&way| way != DVec2::ZERO));
        for point in images.iter().map(|&shift| corner.middle + shift) {
            for face in cover.at((point - world.origin) / units.length).iter().map(|&face| &pieces[face as usize]) {
                let (along, across) = (face.first.dot(point - face.middle), face.first.perp_dot(point - face.middle));
                let flush = across.abs() <= tolerance
                    && along.abs() <= face.half_length + tolerance
                    && (face.radius - corner.radius).abs() <= tolerance;
                if flush && (face.solid == corner.solid || covers_for(world, face.solid, corner.solid)) {
                    let goes_on = |sign: f64| face.half_length - sign * along > tolerance;
                    ways.extend([1.0, -1.0].into_iter().filter(|&sign| goes_on(sign)).map(|sign| sign * face.first));
                }
            }
        }
        match outermost(&mut ways) {
            Some(guards) => (pieces[index].first, pieces[index].second) = guards,
            None => pieces[index].form = HIDDEN,
        }
    }
}

/// Whether one obstacle will always be beside another, and stop all that the other does.
fn covers_for(world: &World, index: usize, other: usize) -> bool {
    let (obstacle, other) = (&world.obstacles[index], &world.obstacles[other]);
    let removable = world.rules.iter().map(|rule| &rule.sides[1]).any(|side| {
        side.remove && matches!(side.subject, Subject::Obstacle(name) if name.is_none() || name == obstacle.name)
    });
    obstacle.role == Role::Solid && obstacle.filter == other.filter && !removable && move_as_one(obstacle, other)
}

fn move_as_one(obstacle: &Obstacle, other: &Obstacle) -> bool {
    let Some(motion) = &obstacle.motion else { return other.motion.is_none() };
    // One with no motion of its own is being steered.
    let scripted = motion.most_rates() != DVec3::ZERO;
    scripted && obstacle.motion == other.motion && (motion.most_rates().z == 0.0 || obstacle.pivot == other.pivot)
}

/// The two directions either side of a gap of more than a half turn, if there is one. A circle has no directions.
fn outermost(ways: &mut [DVec2]) -> Option<(DVec2, DVec2)> {
    if ways.is_empty() {
        return Some((DVec2::ZERO, DVec2::ZERO));
    }
    let angle = |way: DVec2| libm::atan2(way.y, way.x);
    ways.sort_by(|&a, &b| angle(a).total_cmp(&angle(b)));
    (0..ways.len()).find_map(|index| {
        let (from, to) = (ways[index], ways[(index + 1) % ways.len()]);
        let gap = angle(to) - angle(from) + if index + 1 == ways.len() { TAU } else { 0.0 };
        (gap > PI + FLAT).then_some((from, to))
    })
}
