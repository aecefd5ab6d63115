//! Turns the curves of an SVG path into straight edges.

use glam::{DAffine2, DVec2};
use usvg::tiny_skia_path::{Path, PathSegment, Point};

use crate::world::limits::MAX_EDGES;

const MAX_EDGES_IN_A_CURVE: f64 = 1024.0;

/// The points of each subpath. A closed one ends where it starts. One with more than `MAX_EDGES` edges is cut short,
/// and ends the iteration.
pub(super) fn flatten(path: &Path, map: DAffine2, tolerance: f64) -> impl Iterator<Item = Vec<DVec2>> {
    let place = move |point: Point| map.transform_point2(DVec2::new(point.x.into(), point.y.into()));
    let mut segments = path.segments().peekable();
    std::iter::from_fn(move || {
        let Some(PathSegment::MoveTo(start)) = segments.next() else { return None };
        let mut line = vec![place(start)];
        while let Some(segment) = segments.next_if(|segment| !matches!(segment, PathSegment::MoveTo(_))) {
            let from = line[line.len() - 1];
            match segment {
                PathSegment::LineTo(to) | PathSegment::MoveTo(to) => line.push(place(to)),
                PathSegment::Close => line.push(line[0]),
                PathSegment::CubicTo(b, c, to) => line.extend(cubic([from, place(b), place(c), place(to)], tolerance)),
                PathSegment::QuadTo(control, to) => {
                    let (control, to) = (place(control), place(to));
                    line.extend(cubic(
                        [from, control.lerp(from, 1.0 / 3.0), control.lerp(to, 1.0 / 3.0), to],
                        tolerance,
                    ));
                }
            }
            if line.len() > MAX_EDGES + 1 {
                break;
            }
        }
        Some(line)
    })
}

/// The points of a Bézier curve after its first, as many as Wang's formula asks for.
fn cubic([a, b, c, d]: [DVec2; 4], tolerance: f64) -> impl Iterator<Item = DVec2> {
    let bend = (a - 2.0 * b + c).length().max((b - 2.0 * c + d).length());
    let count = (0.75 * bend / tolerance).sqrt().ceil().clamp(1.0, MAX_EDGES_IN_A_CURVE);
    let within = (1..count as u32).map(move |step| {
        let (t, u) = (f64::from(step) / count, 1.0 - f64::from(step) / count);
        a * (u * u * u) + b * (3.0 * u * u * t) + c * (3.0 * u * t * t) + d * (t * t * t)
    });
    within.chain([d])
}
