//! SVG drawings: what is filled is solid, and a stroke is a chain of its width.

use glam::{DAffine2, DVec2};
use usvg::roxmltree::{Document, ParsingOptions};

use super::curves::flatten;
use super::{Fit, Shapes, check_edges, within};
use crate::Result;
use crate::geometry::outlines::{self, FillRule};
use crate::geometry::tree::{Corners, NOWHERE, enclose};
use crate::geometry::{Part, Shape};
use crate::scene::node::Node;

/// The deepest nesting of elements. The parser recurses, on the caller's stack.
const MAX_DEPTH: u32 = 128;
/// The attributes that set the size of an arc, and their limit. The parser can take hours over a vast one.
const SIZES: [&str; 8] = ["d", "r", "rx", "ry", "width", "height", "viewBox", "font-size"];
const MAX_SIZE: f64 = 1e9;
/// The least and the most that a flattened curve may stray, as fractions of the drawing's size.
const TOLERANCES: [f64; 2] = [2e-6, 5e-4];
/// Elements that have no outline or that change one, and what a warning says of each.
const SKIPPED: [(&str, &str); 6] = [
    ("text", "text (convert it to paths)"),
    ("image", "images"),
    ("foreignObject", "foreign objects"),
    ("clipPath", "clipping (clipped shapes are whole)"),
    ("mask", "masks (masked shapes are whole)"),
    ("filter", "filters"),
];

/// A path, the map from its coordinates to the page's with y up, and whether the shape's `id` selects it.
type Placed<'a> = (&'a usvg::Path, DAffine2, bool);

/// `table` is the shape, and `source` its `svg`. Curves stray by at most `tolerance` m.
pub(super) fn read(table: &Node, source: &Node, tolerance: f64, shapes: &mut Shapes) -> Result<Shape> {
    let given = source.text()?;
    let (name, text) = if given.trim_start().starts_with('<') {
        (source.path.as_str(), given.trim_start().to_owned())
    } else {
        let text = String::from_utf8(shapes.load(source)?);
        (given, text.map_err(|_| source.error(format!("is {given}, which is not UTF-8 text; save it as plain SVG")))?)
    };
    let refuse = |fault: String| match name == source.path {
        true => source.error(fault),
        false => source.error(format!("is {name}, which {fault}")),
    };
    let (tree, mut skipped) = parse(&text).map_err(|fault| refuse(format!("is not sound SVG: {fault}")))?;

    let id = table.optional("id", Node::text)?;
    let mut paths = Vec::new();
    gather(tree.root(), DAffine2::from_scale(DVec2::new(1.0, -1.0)), id, &mut paths);
    let page = [DVec2::new(0.0, -f64::from(tree.size().height())), DVec2::new(tree.size().width().into(), 0.0)];
    let frame = if table.flag_or("crop", false)? { extent(&paths) } else { page };
    let fit = Fit::read(table.require("fit")?, frame)?;
    let size = (frame[1] - frame[0]).max_element();
    let tolerance = (tolerance / fit.scale).min(TOLERANCES[1] * size).max(TOLERANCES[0] * size);

    let (mut parts, mut edges, mut backdrop) = (Vec::new(), 0, false);
    for &(path, map, _) in paths.iter().filter(|path| path.2) {
        let mut lines = Vec::new();
        for line in flatten(path, map, tolerance) {
            edges += line.len() - 1;
            check_edges(source, edges)?;
            if !line.iter().all(|point| point.abs().cmplt(DVec2::splat(1e6 * size)).all()) {
                return Err(refuse("has a path that lies over a million times its size away".into()));
            }
            lines.push(line);
        }
        if let Some(fill) = path.fill().filter(|fill| fill.opacity().get() > 0.0) {
            let rule = if fill.rule() == usvg::FillRule::EvenOdd { FillRule::EvenOdd } else { FillRule::NonZero };
            let loops: Vec<_> = lines.iter().map(|line| Part::new(line.clone(), true, 0.0)).collect();
            let filled = outlines::filled(&loops, rule).map_err(|error| within(source, error))?;
            let area: f64 = filled.iter().map(Part::signed_area).sum();
            backdrop |= paths.len() > 1 && id.is_none() && area > 0.999 * (page[1] - page[0]).element_product();
            parts.extend(filled);
        }
        if let Some(stroke) = path.stroke().filter(|stroke| stroke.opacity().get() > 0.0) {
            let radius = f64::from(stroke.width().get()) / 2.0 * map.matrix2.determinant().abs().sqrt();
            parts.extend(lines.into_iter().map(|line| Part::new(line, false, radius)));
            const DASHES: &str = "dashes (dashed strokes are whole)";
            skipped.extend((stroke.dasharray().is_some() && !skipped.contains(&DASHES)).then_some(DASHES));
        }
    }
    let skipped = (!skipped.is_empty()).then(|| format!("skipped: {}", skipped.join(", ")));
    if parts.is_empty() {
        let (within, why) = (id.map(|id| format!(" with the id `{id}`")), skipped.map(|list| format!("; {list}")));
        return Err(refuse(format!("has no usable outline{}{}", within.unwrap_or_default(), why.unwrap_or_default())));
    }
    let backdrop =
        backdrop.then(|| "a filled shape covers the page, so all of it is solid; remove any background".into());
    shapes.warnings.extend([skipped, backdrop].into_iter().flatten().map(|warning| format!("{name}: {warning}")));
    let drawing = Shape { parts }.merged().map_err(|error| within(source, error))?;
    Ok(drawing.mapped(fit.scale, |point| fit.place(point)))
}

/// The drawing, and the kinds of thing in it that are skipped.
fn parse(text: &str) -> Result<(usvg::Tree, Vec<&'static str>), Box<dyn std::error::Error>> {
    let document = Document::parse_with_options(text, ParsingOptions { allow_dtd: true, ..Default::default() })?;
    let sizes =
        document.descendants().flat_map(|element| element.attributes()).filter(|key| SIZES.contains(&key.name()));
    let lists = sizes.flat_map(|key| key.value().split(|c: char| !c.is_ascii_digit() && !"+-.eE".contains(c)));
    let mut numbers = lists.flat_map(|list| svgtypes::NumberListParser::from(list).map_while(Result::ok));
    if let Some(number) = numbers.find(|number| number.abs() > MAX_SIZE) {
        return Err(format!("it has a size of {number:e}, and the limit is {MAX_SIZE:e}").into());
    }
    let present = |tag: &str| document.descendants().any(|element| element.tag_name().name() == tag);
    let skipped = SKIPPED.iter().filter(|(tag, _)| present(tag)).map(|(_, what)| *what).collect();
    // No image is opened, so a drawing cannot make us read another file.
    let image_href =
        usvg::ImageHrefResolver { resolve_data: Box::new(|_, _, _, _| None), resolve_string: Box::new(|_, _, _| None) };
    let options = usvg::Options { max_depth: MAX_DEPTH, ..Default::default() };
    Ok((usvg::Tree::from_xmltree(&document, &options, &usvg::Resolvers { image_href })?, skipped))
}

/// Collects the visible paths. With no `id`, all are selected.
fn gather<'a>(group: &'a usvg::Group, map: DAffine2, id: Option<&str>, paths: &mut Vec<Placed<'a>>) {
    let usvg::Transform { sx, ky, kx, sy, tx, ty } = group.transform();
    let map = map * DAffine2::from_cols_array(&[sx, ky, kx, sy, tx, ty].map(f64::from));
    for child in group.children() {
        let id = id.filter(|&id| id != child.id());
        match child {
            usvg::Node::Group(group) if group.opacity().get() > 0.0 => gather(group, map, id, paths),
            usvg::Node::Path(path) if path.is_visible() => paths.push((path, map, id.is_none())),
            _ => {}
        }
    }
}

/// The box round all the paths, selected or not, so that the pieces of one drawing keep their places.
fn extent(paths: &[Placed]) -> Corners {
    let boxed = |&(path, map, _): &Placed| {
        let width = path.stroke().map_or(0.0, |stroke| f64::from(stroke.width().get()));
        let radius = width / 2.0 * map.matrix2.determinant().abs().sqrt();
        let bounds = path.data().bounds();
        let tolerance =
            TOLERANCES[1] * map.matrix2.mul_vec2(DVec2::new(bounds.width().into(), bounds.height().into())).length();
        flatten(path, map, tolerance).flatten().map(|point| [point - radius, point + radius]).fold(NOWHERE, enclose)
    };
    paths.iter().map(boxed).fold(NOWHERE, enclose)
}
