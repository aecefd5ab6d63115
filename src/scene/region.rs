//! Regions: `{ rect = [x0, y0, x1, y1] }` and `{ circle = [x, y, r] }`.

use glam::DVec2;

use super::node::Node;
use crate::Result;
use crate::formats::bounds::Bounds;
use crate::world::Region;

const SHAPES: [&str; 2] = ["rect", "circle"];

pub(super) fn read(node: &Node) -> Result<Region> {
    node.allow_keys(&SHAPES)?;
    match node.one_of(&SHAPES)? {
        ("rect", rect) => {
            let [x0, y0, x1, y1] = rect.numbers("[x0, y0, x1, y1]", [Bounds::ANY; 4])?;
            if x0 >= x1 || y0 >= y1 {
                return Err(rect.error("must be [x0, y0, x1, y1]: the lower left corner, then the upper right"));
            }
            Ok(Region::Rect { low: DVec2::new(x0, y0), high: DVec2::new(x1, y1) })
        }
        (_, circle) => {
            let [x, y, radius] = circle.numbers("[x, y, radius]", [Bounds::ANY, Bounds::ANY, Bounds::POSITIVE])?;
            Ok(Region::Circle { centre: DVec2::new(x, y), radius })
        }
    }
}
