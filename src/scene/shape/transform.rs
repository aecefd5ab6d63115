//! The keys that fit, scale, round, turn and move a shape.

use glam::DVec2;

use super::{check_size, corners, within};
use crate::Result;
use crate::common::bounds::Bounds;
use crate::geometry::Shape;
use crate::geometry::tree::Corners;
use crate::scene::node::{Node, Value};

/// The keys that any shape takes, in the order in which they apply.
pub(super) const KEYS: [&str; 5] = ["about", "scale", "round", "rotate", "translate"];

/// Puts a picture in the middle of a box, as large as it can be without changing its proportions.
pub(super) struct Fit {
    pub scale: f64,
    pub offset: DVec2,
}

impl Fit {
    pub fn read(node: &Node, [low, high]: Corners) -> Result<Self> {
        let [box_low, box_high] = corners(node)?;
        let scale = ((box_high - box_low) / (high - low)).min_element();
        Ok(Self { scale, offset: box_low.midpoint(box_high) - scale * low.midpoint(high) })
    }

    pub fn place(&self, point: DVec2) -> DVec2 {
        self.offset + self.scale * point
    }
}

/// The factors along x and y of the shape `table`.
pub(super) fn scale(table: &Node) -> Result<DVec2> {
    let Some(node) = table.get("scale") else { return Ok(DVec2::ONE) };
    let scale = match node.value {
        Value::List(_) => node.vector()?,
        _ => DVec2::splat(node.number(Bounds::POSITIVE)?),
    };
    if scale.abs().min_element() < Bounds::POSITIVE.0 { Err(node.error("must not be 0")) } else { Ok(scale) }
}

pub(super) fn apply(node: &Node, shape: Shape) -> Result<Shape> {
    let (mut shape, scale) = (check_size(node, shape)?, scale(node)?);
    let [low, high] = shape.corners();
    let about = node.vector_or("about", low.midpoint(high))?;
    if scale != DVec2::ONE {
        shape = stretched(&shape, scale, about).ok_or_else(|| {
            node.error("has rounded or thick parts, so its `scale` must be the same size along x and y")
        })?;
    }
    if let Some(round) = node.get("round") {
        shape = shape.rounded(round.number(Bounds::NOT_NEGATIVE)?).map_err(|error| within(round, error))?;
    }
    if let Some(angle) = node.optional("rotate", Node::angle)? {
        shape = shape.rotated(angle, about.into());
    }
    if let Some(offset) = node.optional("translate", Node::vector)? {
        shape = shape.translated(offset.into());
    }
    check_size(node, shape)
}

/// Scales about a point; a negative factor mirrors. `None` if a radius would have to differ along x and y.
fn stretched(shape: &Shape, scale: DVec2, about: DVec2) -> Option<Shape> {
    if scale.x.abs() != scale.y.abs() && shape.parts.iter().any(|part| part.radius > 0.0) {
        return None;
    }
    let mut shape = shape.mapped(scale.x.abs(), |point| about + scale * (point - about));
    if scale.x * scale.y < 0.0 {
        shape.parts.iter_mut().for_each(|part| part.points.reverse());
    }
    Some(shape)
}
