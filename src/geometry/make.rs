//! Making shapes, and moving, turning and scaling them.

use std::f64::consts::{PI, TAU};

use glam::DVec2;

use super::{Indexed, Part, Shape, simple, turn};
use crate::common::bounds::Bounds;
use crate::{Error, Result};

pub(super) fn refuse<T>(message: impl Into<String>) -> Result<T> {
    Err(Error::Input(message.into()))
}

pub(super) fn checked(name: &str, value: f64, bounds: Bounds) -> Result<f64> {
    bounds.check(value).or_else(|fault| refuse(format!("{name} {fault}")))
}

fn checked_points(points: &[[f64; 2]]) -> Result<Vec<DVec2>> {
    points.as_flattened().iter().try_for_each(|&value| checked("a coordinate", value, Bounds::ANY).map(drop))?;
    Ok(points.iter().map(|&point| point.into()).collect())
}

impl Part {
    /// Drops repeated points. An outline left with fewer than three is no longer closed.
    pub fn new(mut points: Vec<DVec2>, closed: bool, radius: f64) -> Self {
        points.dedup();
        if closed && points.len() > 1 && points.first() == points.last() {
            points.pop();
        }
        Self { closed: closed && points.len() > 2, points, radius }
    }

    /// The area inside its points, negative if they run clockwise.
    pub fn signed_area(&self) -> f64 {
        self.edges().map(|[a, b]| (a - self.points[0]).perp_dot(b - self.points[0])).sum::<f64>() / 2.0
    }
}

impl From<Part> for Shape {
    fn from(part: Part) -> Self {
        Self { parts: vec![part] }
    }
}

/// Points on a circle, anticlockwise, whose chords stay within `tolerance` of it.
pub(crate) fn circle_points(centre: DVec2, radius: f64, tolerance: f64) -> Vec<DVec2> {
    let count = 4 * (PI / 4.0 * (radius / (2.0 * tolerance)).sqrt()).ceil().clamp(4.0, 1024.0) as usize;
    (0..count).map(|index| centre + radius * turn(TAU * index as f64 / count as f64)).collect()
}

/// Lengths are in m. Each constructor refuses numbers that are not finite.
impl Shape {
    /// A solid rectangle, from its lower left and upper right corners.
    pub fn rect(low: [f64; 2], high: [f64; 2]) -> Result<Self> {
        if low[0] >= high[0] || low[1] >= high[1] {
            return refuse("a rectangle is its lower left corner, then its upper right");
        }
        Ok(Part::new(checked_points(&[low, [high[0], low[1]], high, [low[0], high[1]]])?, true, 0.0).into())
    }

    /// A solid disc.
    pub fn circle(centre: [f64; 2], radius: f64) -> Result<Self> {
        Self::capsule(centre, centre, radius)
    }

    /// Everything within `radius` of the line between two points.
    pub fn capsule(from: [f64; 2], to: [f64; 2], radius: f64) -> Result<Self> {
        Ok(Part::new(checked_points(&[from, to])?, false, checked("the radius", radius, Bounds::POSITIVE)?).into())
    }

    /// A line through the points, solid from both sides, and a loop if it ends where it starts. Its thickness may be 0.
    pub fn chain(points: &[[f64; 2]], thickness: f64) -> Result<Self> {
        let radius = checked("the thickness", thickness, Bounds::NOT_NEGATIVE)? / 2.0;
        let part = Part::new(checked_points(points)?, false, radius);
        if part.points.len() < 2 { refuse("a chain needs at least 2 different points") } else { Ok(part.into()) }
    }

    /// A solid polygon, convex or concave, in either winding. One that crosses or touches itself is refused.
    pub fn polygon(points: &[[f64; 2]]) -> Result<Self> {
        Self::polygon_with_holes(points, &[])
    }

    /// A [polygon](Self::polygon) with holes, which lie inside it, clear of its outline and of each other.
    pub fn polygon_with_holes(points: &[[f64; 2]], holes: &[&[[f64; 2]]]) -> Result<Self> {
        let outlines = [&[points], holes].concat().into_iter();
        let mut parts: Vec<_> =
            outlines.map(|points| Ok(Part::new(checked_points(points)?, true, 0.0))).collect::<Result<_>>()?;
        if let Some(index) = parts.iter().position(|part| !part.closed) {
            let subject = index.checked_sub(1).map_or("a polygon".into(), |hole| format!("hole {hole}"));
            return refuse(format!("{subject} needs at least 3 different points"));
        }
        if let Some([[a, b], [c, d]]) = simple::find_crossing(&parts) {
            return refuse(format!(
                "the polygon crosses or touches itself: the edge from {a} to {b} meets the edge from {c} to {d}"
            ));
        }
        for (index, part) in parts.iter_mut().enumerate() {
            if (part.signed_area() > 0.0) != (index == 0) {
                part.points.reverse();
            }
        }
        let shape = Self { parts };
        if !holes.is_empty() {
            let indexed = Indexed::new(&shape);
            // Just left of a hole's leftmost point is solid, if the hole is where it should be.
            let misplaced = |hole: &Part| {
                let leftmost = hole.points.iter().fold(hole.points[0], |a, &b| if b.x < a.x { b } else { a });
                indexed.winding(leftmost.with_x(leftmost.x.next_down())) != 1
            };
            if let Some(hole) = shape.parts[1..].iter().position(misplaced) {
                return refuse(format!("hole {hole} lies outside the polygon, or in another hole"));
            }
        }
        Ok(shape)
    }

    /// Everything that is in any of the shapes, which may overlap or lie apart.
    pub fn union(shapes: impl IntoIterator<Item = Self>) -> Self {
        Self { parts: shapes.into_iter().flat_map(|shape| shape.parts).collect() }
    }

    /// The shape, moved by `offset`.
    #[must_use]
    pub fn translated(&self, offset: [f64; 2]) -> Self {
        self.mapped(1.0, |point| point + DVec2::from(offset))
    }

    /// The shape, turned anticlockwise by `angle` rad about a point.
    #[must_use]
    pub fn rotated(&self, angle: f64, about: [f64; 2]) -> Self {
        let (turn, about) = (turn(angle), DVec2::from(about));
        self.mapped(1.0, |point| about + turn.rotate(point - about))
    }

    /// The shape, with every distance from a point multiplied by `factor`.
    #[must_use]
    pub fn scaled(&self, factor: f64, about: [f64; 2]) -> Self {
        let about = DVec2::from(about);
        self.mapped(factor.abs(), |point| about + factor * (point - about))
    }

    /// Whether a constructor could have made each part. Moving, turning, scaling and deserialising check nothing.
    pub(crate) fn is_sound(&self) -> bool {
        let is_near = |point: &DVec2| point.abs().cmple(DVec2::splat(Bounds::ANY.1)).all();
        self.parts.iter().all(|part| {
            part.points.len() > 2 * usize::from(part.closed)
                && part.points.iter().all(is_near)
                && Bounds::NOT_NEGATIVE.check(part.radius).is_ok()
        })
    }

    /// Moves every point by a map that does not mirror, and multiplies every radius by `radius_scale`.
    pub(crate) fn mapped(&self, radius_scale: f64, map: impl Fn(DVec2) -> DVec2) -> Self {
        let mapped = |part: &Part| {
            Part::new(part.points.iter().map(|&point| map(point)).collect(), part.closed, part.radius * radius_scale)
        };
        Self { parts: self.parts.iter().map(mapped).collect() }
    }
}
