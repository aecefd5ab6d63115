//! Where a gradient or a pattern leaves any ink.

use std::rc::Rc;

use glam::{DAffine2, DVec2};
use usvg::{BaseGradient, Paint, SpreadMethod};

use super::clip::{Clip, rect};
use super::trace::{Context, Tracer, affine, mapped_box, stretches};
use crate::Result;
use crate::geometry::outlines::FillRule;
use crate::geometry::tree::Corners;
use crate::geometry::{Part, circle_points};

/// A tile's outlines are rounded to this many steps along each side, so that neighbours meet exactly.
const TILE_STEPS: f64 = (1 << 20) as f64;

impl Tracer<'_> {
    /// The part of the box `place` that a paint shows in; none if that is all of it.
    pub(super) fn ink(&mut self, paint: &Paint, place: Corners, context: &Context) -> Result<Option<Clip>> {
        let point = |x: f32, y: f32| DVec2::new(x.into(), y.into());
        match paint {
            Paint::Color(_) => Ok(None),
            Paint::Pattern(pattern) => self.pattern(pattern, place, context),
            Paint::LinearGradient(linear) => {
                let (start, end) = (point(linear.x1(), linear.y1()), point(linear.x2(), linear.y2()));
                // In these axes, x is the offset along the gradient.
                let axes = DAffine2::from_cols(end - start, (end - start).perp(), start);
                let map = context.map * affine(linear.transform()) * axes;
                self.gradient(linear, map, place, |offset, [low, high]| {
                    rect([low, high.with_x(offset.clamp(low.x, high.x))])
                })
            }
            Paint::RadialGradient(radial) => {
                let (focus, centre) = (point(radial.fx(), radial.fy()), point(radial.cx(), radial.cy()));
                let [first, last] = [radial.fr(), radial.r()].map(|radius| f64::from(radius.get()));
                let map = context.map * affine(radial.transform());
                let tolerance = context.tolerance_for(last * stretches(map)[1]) / stretches(map)[1];
                self.gradient(radial, map, place, |offset, _| {
                    let radius = first + offset * (last - first);
                    Part::new(circle_points(focus.lerp(centre, offset), radius, tolerance), true, 0.0)
                })
            }
        }
    }

    /// `before` outlines all that comes before an offset, within a box. Both are in the gradient's own coordinates.
    fn gradient(
        &mut self,
        gradient: &BaseGradient,
        map: DAffine2,
        place: Corners,
        before: impl Fn(f64, Corners) -> Part,
    ) -> Result<Option<Clip>> {
        let (stops, is_padded) = (gradient.stops(), gradient.spread_method() == SpreadMethod::Pad);
        let has_ink = |index: usize| stops.get(index).is_some_and(|stop| stop.opacity().get() > 0.0);
        let offset = |index: usize| f64::from(stops[index].offset().get());
        // Span `n` ends at stop `n`, and the last one follows every stop.
        let span_has_ink = |span: usize| has_ink(span) || has_ink(span.wrapping_sub(1));
        let changes: Vec<_> = (0..stops.len()).filter(|&stop| span_has_ink(stop) != span_has_ink(stop + 1)).collect();
        let ends_in_ink = span_has_ink(stops.len());
        if changes.is_empty() || map.matrix2.determinant() == 0.0 {
            return Ok((!ends_in_ink).then(|| Clip::new(Vec::new())));
        } else if !is_padded {
            self.skip("the gaps in repeating gradients");
            return Ok(None);
        }
        let [low, high] = mapped_box(map.inverse(), place);
        let around = [low - (high - low), high + (high - low)];
        let mut outlines: Vec<_> = changes.into_iter().map(|stop| before(offset(stop), around)).collect();
        outlines.extend(ends_in_ink.then(|| rect(around)));
        self.count_edges(outlines.iter().map(|outline| outline.points.len()).sum())?;
        self.filled(&mapped(outlines, |point| map.transform_point2(point)), FillRule::EvenOdd).map(Clip::new).map(Some)
    }

    fn pattern(&mut self, pattern: &usvg::Pattern, place: Corners, context: &Context) -> Result<Option<Clip>> {
        let frame = pattern.rect();
        let [corner, size] = [[frame.x(), frame.y()], [frame.width(), frame.height()]].map(|pair| pair.map(f64::from));
        // From coordinates in which each tile is a unit square.
        let map = context.map
            * affine(pattern.transform())
            * DAffine2::from_translation(corner.into())
            * DAffine2::from_scale(size.into());
        let in_tile = Context {
            map: DAffine2::from_scale(DVec2::from(size).recip()),
            clips: vec![Rc::new(Clip::rect([DVec2::ZERO, DVec2::ONE]))],
            tolerance: context.tolerance.map(|tolerance| tolerance / stretches(map)[1]),
            farthest: 1e9,
            ..*context
        };
        let tile = self.region(pattern.root(), in_tile)?;
        let tile = mapped(tile, |point| (point * TILE_STEPS).round() / TILE_STEPS);
        if tile.iter().map(Part::signed_area).sum::<f64>() >= 1.0 {
            return Ok(None);
        } else if tile.is_empty() || map.matrix2.determinant() == 0.0 {
            return Ok(Some(Clip::new(Vec::new())));
        }
        let [low, high] = mapped_box(map.inverse(), place);
        let (first, tiles) = (low.floor(), high.ceil() - low.floor());
        let edges: usize = tile.iter().map(|outline| outline.points.len()).sum();
        let count = tiles.element_product() as usize;
        self.count_edges(count.saturating_mul(edges))?;
        let copies = (0..count).flat_map(|index| {
            let offset = first + DVec2::new(index as f64 % tiles.x, (index as f64 / tiles.x).floor());
            mapped(tile.clone(), |point| point + offset)
        });
        let joined = self.filled(&copies.collect::<Vec<_>>(), FillRule::NonZero)?;
        // This second pass sets the winding right if the map mirrors.
        self.filled(&mapped(joined, |point| map.transform_point2(point)), FillRule::NonZero).map(Clip::new).map(Some)
    }
}

fn mapped(outlines: Vec<Part>, map: impl Fn(DVec2) -> DVec2) -> Vec<Part> {
    let outlines = outlines.into_iter().map(|part| Part::new(part.points.into_iter().map(&map).collect(), true, 0.0));
    outlines.filter(|part| part.closed).collect()
}
