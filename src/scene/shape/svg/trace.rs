//! Walks a drawing, and outlines what it shows.

use std::collections::HashMap;
use std::rc::Rc;

use glam::{DAffine2, DVec2};
use usvg::Paint;
use usvg::tiny_skia_path::{Path, Stroke};

use super::TOLERANCES;
use super::clip::Clip;
use crate::Result;
use crate::geometry::outlines::{self, FillRule, OverlayRule};
use crate::geometry::tree::{Corners, NOWHERE, enclose};
use crate::geometry::{Indexed, Part, Shape};
use crate::scene::node::Node;
use crate::scene::shape::curves::flatten;
use crate::scene::shape::{check_edges, too_detailed, within};
use crate::world::limits::MAX_EDGES;

/// Each cut handles all of a clip's edges. This bounds their total, and so the time.
const MAX_CLIP_EDGES: usize = 4 * MAX_EDGES;
/// How far the stroker's curves stray, in the units of the path that it is given.
const STROKER_TOLERANCE: f64 = 0.25;

/// What an element inherits from its groups.
#[derive(Clone)]
pub(super) struct Context<'a> {
    /// From the element's coordinates to those of the result.
    pub map: DAffine2,
    pub clips: Vec<Rc<Clip>>,
    /// The id to look for. With none, the element is selected.
    pub id: Option<&'a str>,
    /// How far a flattened curve may stray. With none, a share of its own size.
    pub tolerance: Option<f64>,
    /// The greatest coordinate allowed.
    pub farthest: f64,
    /// False for the contents of a clipping path or a pattern.
    pub is_drawing: bool,
}

impl Context<'_> {
    pub fn tolerance_for(&self, size: f64) -> f64 {
        self.tolerance.unwrap_or(TOLERANCES[1] * size)
    }
}

pub(super) struct Tracer<'a> {
    /// The `svg` key, for errors.
    source: &'a Node,
    /// What a warning should say was skipped.
    pub skipped: Vec<&'static str>,
    /// How many paths were drawn, and the greatest area that one of them fills.
    pub paths: usize,
    pub greatest_fill: f64,
    edges: usize,
    clip_edges: usize,
    /// By clipping path and map. A plot may use one for thousands of elements.
    clips: HashMap<(*const usvg::ClipPath, [u64; 6]), Rc<Clip>>,
}

impl<'a> Tracer<'a> {
    pub fn new(source: &'a Node, skipped: Vec<&'static str>) -> Self {
        Self { source, skipped, paths: 0, greatest_fill: 0.0, edges: 0, clip_edges: 0, clips: HashMap::new() }
    }

    /// The parts that a group shows. They may overlap.
    pub fn group(&mut self, group: &usvg::Group, mut context: Context) -> Result<Vec<Part>> {
        context.map *= affine(group.transform());
        for clip_path in std::iter::successors(group.clip_path(), |clip_path| clip_path.clip_path()) {
            let clip = self.clip(clip_path, &context)?;
            context.clips.push(clip);
        }
        let mut parts = Vec::new();
        for child in group.children() {
            let id = context.id.filter(|&id| id != child.id());
            match child {
                usvg::Node::Group(group) if group.opacity().get() > 0.0 => {
                    parts.extend(self.group(group, Context { id, ..context.clone() })?);
                }
                usvg::Node::Path(path) if path.is_visible() && id.is_none() => parts.extend(self.path(path, &context)?),
                _ => {}
            }
        }
        Ok(parts)
    }

    /// The merged outline of a clipping path's or a pattern's contents.
    pub fn region(&mut self, contents: &usvg::Group, context: Context) -> Result<Vec<Part>> {
        let parts = self.group(contents, Context { id: None, is_drawing: false, ..context })?;
        self.filled(&parts, FillRule::NonZero)
    }

    fn clip(&mut self, clip_path: &usvg::ClipPath, context: &Context) -> Result<Rc<Clip>> {
        let map = context.map * affine(clip_path.transform());
        let key = (std::ptr::from_ref(clip_path), map.to_cols_array().map(f64::to_bits));
        if !self.clips.contains_key(&key) {
            let region = self.region(clip_path.root(), Context { map, clips: Vec::new(), ..*context })?;
            self.clips.insert(key, Clip::new(region).into());
        }
        Ok(self.clips[&key].clone())
    }

    fn path(&mut self, path: &usvg::Path, context: &Context) -> Result<Vec<Part>> {
        let place = mapped_box(context.map, corners_of(path.stroke_bounding_box().unwrap_or(path.data().bounds())));
        if context.clips.iter().any(|clip| clip.shows(place) == Some(false)) {
            self.skip("what is off the page or clipped away");
            return Ok(Vec::new());
        }
        let [low, high] = corners_of(path.data().bounds());
        let tolerance = context.tolerance_for(context.map.matrix2.mul_vec2(high - low).length());
        let lines = self.lines(path.data(), context.map, tolerance, context.farthest)?;
        let mut parts = Vec::new();
        if let Some(fill) = path.fill().filter(|fill| fill.opacity().get() > 0.0) {
            let rule = if fill.rule() == usvg::FillRule::EvenOdd { FillRule::EvenOdd } else { FillRule::NonZero };
            let (whole, clips) = (self.filled(&loops(&lines), rule)?, self.cutting(fill.paint(), place, context)?);
            parts = self.cut(whole, &clips)?;
            if context.is_drawing {
                self.greatest_fill = self.greatest_fill.max(parts.iter().map(Part::signed_area).sum());
            }
        }
        if let Some(stroke) = path.stroke().filter(|stroke| stroke.opacity().get() > 0.0) {
            if stroke.dasharray().is_some() {
                self.skip("dashes (dashed strokes are whole)");
            }
            let clips = self.cutting(stroke.paint(), place, context)?;
            parts.extend(self.stroke(path.data(), stroke, (lines, tolerance), &clips, context)?);
        }
        self.paths += usize::from(context.is_drawing);
        Ok(parts)
    }

    /// The clips that hide some of the box `place`, where it has this paint.
    fn cutting(&mut self, paint: &Paint, place: Corners, context: &Context) -> Result<Vec<Rc<Clip>>> {
        let ink = self.ink(paint, place, context)?.map(Rc::new);
        Ok(context.clips.iter().cloned().chain(ink).filter(|clip| clip.shows(place) != Some(true)).collect())
    }

    /// A stroke is chains along `lines` if it can be, because those are exactly round and can be gates. Otherwise it is
    /// its outline.
    fn stroke(
        &mut self,
        path: &Path,
        stroke: &usvg::Stroke,
        (lines, tolerance): (Vec<Vec<DVec2>>, f64),
        clips: &[Rc<Clip>],
        context: &Context,
    ) -> Result<Vec<Part>> {
        let (half_width, [least, greatest]) = (f64::from(stroke.width().get()) / 2.0, stretches(context.map));
        let radius = half_width * context.map.matrix2.determinant().abs().sqrt();
        let can_be_chains = context.is_drawing && half_width * (greatest - least) <= tolerance;
        let chains = || lines.iter().map(|line| Part::new(line.clone(), false, radius)).collect();
        if can_be_chains && clips.is_empty() {
            return Ok(chains());
        }
        // Magnify the path until the stroker's own tolerance is ours, as far as f32 can follow.
        let extent = corners_of(path.bounds()).map(|corner| corner.abs().max_element());
        let zoom = (STROKER_TOLERANCE * greatest / tolerance).min(1e5 / (extent[0].max(extent[1]) + half_width)) as f32;
        let pen = Stroke { width: zoom * stroke.width().get(), ..stroke.to_tiny_skia() };
        let magnified = path.clone().transform(usvg::Transform::from_scale(zoom, zoom));
        let Some(outline) = magnified.and_then(|path| path.stroke(&pen, 1.0)) else { return Ok(Vec::new()) };
        let map = context.map * DAffine2::from_scale(DVec2::splat(f64::from(zoom).recip()));
        let outline = self.lines(&outline, map, tolerance, context.farthest)?;
        let whole = self.filled(&loops(&outline), FillRule::NonZero)?;
        if can_be_chains && self.loses_only_ends(&whole, &lines, 1.5 * radius + tolerance, clips)? {
            return Ok(chains());
        }
        self.cut(whole, clips)
    }

    /// Whether clips hide no more of a stroke's outline than lies within `reach` of the ends of its lines, and hide no
    /// end. A line that is drawn up to the edge of the page is such a one.
    fn loses_only_ends(
        &mut self,
        whole: &[Part],
        lines: &[Vec<DVec2>],
        reach: f64,
        clips: &[Rc<Clip>],
    ) -> Result<bool> {
        let ends = lines.iter().map(|line| [line[0], line[line.len() - 1]]).filter(|[first, last]| first != last);
        let ends: Vec<_> = ends.flatten().collect();
        let caps = Indexed::new(&Shape { parts: ends.iter().map(|&end| Part::new(vec![end], false, reach)).collect() });
        let is_cap = |part: &Part| {
            let middles = part.edges().map(|[a, b]| a.midpoint(b));
            middles.chain(part.points.iter().copied()).all(|point| caps.touches([point; 2], 0.0))
        };
        for clip in clips {
            if !ends.iter().all(|&end| clip.reaches(end))
                || !self.overlaid(whole, clip, OverlayRule::Difference)?.iter().all(is_cap)
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn cut(&mut self, outlines: Vec<Part>, clips: &[Rc<Clip>]) -> Result<Vec<Part>> {
        clips.iter().try_fold(outlines, |outlines, clip| self.overlaid(&outlines, clip, OverlayRule::Intersect))
    }

    fn overlaid(&mut self, outlines: &[Part], clip: &Clip, rule: OverlayRule) -> Result<Vec<Part>> {
        self.clip_edges += clip.region.parts.iter().map(|part| part.points.len()).sum::<usize>();
        if self.clip_edges > MAX_CLIP_EDGES {
            return Err(too_detailed(self.source));
        }
        outlines::overlaid(outlines, &clip.region.parts, rule).map_err(|error| within(self.source, error))
    }

    pub fn filled(&self, outlines: &[Part], rule: FillRule) -> Result<Vec<Part>> {
        outlines::filled(outlines, rule).map_err(|error| within(self.source, error))
    }

    fn lines(&mut self, path: &Path, map: DAffine2, tolerance: f64, farthest: f64) -> Result<Vec<Vec<DVec2>>> {
        let checked = |line: Vec<DVec2>| {
            self.count_edges(line.len() - 1)?;
            if !line.iter().all(|point| point.abs().cmplt(DVec2::splat(farthest)).all()) {
                return Err(self.source.error("has a path that lies over a million times its size away"));
            }
            Ok(line)
        };
        flatten(path, map, tolerance).map(checked).collect()
    }

    pub fn count_edges(&mut self, more: usize) -> Result<()> {
        self.edges = self.edges.saturating_add(more);
        check_edges(self.source, self.edges)
    }

    pub fn skip(&mut self, what: &'static str) {
        if !self.skipped.contains(&what) {
            self.skipped.push(what);
        }
    }
}

fn loops(lines: &[Vec<DVec2>]) -> Vec<Part> {
    lines.iter().map(|line| Part::new(line.clone(), true, 0.0)).collect()
}

fn corners_of(rect: usvg::Rect) -> Corners {
    [[rect.left(), rect.top()], [rect.right(), rect.bottom()]].map(|corner| corner.map(f64::from).into())
}

pub(super) fn affine(usvg::Transform { sx, ky, kx, sy, tx, ty }: usvg::Transform) -> DAffine2 {
    DAffine2::from_cols_array(&[sx, ky, kx, sy, tx, ty].map(f64::from))
}

/// The box round a box's image.
pub(super) fn mapped_box(map: DAffine2, [low, high]: Corners) -> Corners {
    let corners = [low, low.with_x(high.x), high, low.with_y(high.y)];
    corners.into_iter().map(|corner| [map.transform_point2(corner); 2]).fold(NOWHERE, enclose)
}

/// The least and the greatest factor by which a map stretches a length: its singular values.
pub(super) fn stretches(map: DAffine2) -> [f64; 2] {
    let (across, up) = (map.matrix2.x_axis, map.matrix2.y_axis.perp());
    let (turning, mirroring) = ((across - up).length() / 2.0, (across + up).length() / 2.0);
    [(turning - mirroring).abs(), turning + mirroring]
}
