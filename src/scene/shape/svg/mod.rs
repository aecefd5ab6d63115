//! SVG drawings: what is shown is solid.

mod clip;
mod paint;
mod trace;

use glam::{DAffine2, DVec2};
use svgtypes::{Length, LengthUnit};
use usvg::roxmltree::{Document, ParsingOptions};

use self::clip::Clip;
use self::trace::{Context, Tracer};
use super::{Fit, Shapes, within};
use crate::Result;
use crate::common::bounds::Bounds;
use crate::geometry::Shape;
use crate::scene::node::Node;

/// The deepest nesting of elements. The parser recurses, on the caller's stack.
const MAX_DEPTH: u32 = 128;
/// The attributes that set the size of an arc, and their limit. The parser can take hours over a vast one.
const SIZES: [&str; 8] = ["d", "r", "rx", "ry", "width", "height", "viewBox", "font-size"];
const MAX_SIZE: f64 = 1e9;
/// The least and the most that a flattened curve may stray, as fractions of the drawing's size.
const TOLERANCES: [f64; 2] = [2e-6, 5e-4];
/// Elements that have no outline or that change one, and what a warning says of each.
const SKIPPED: [(&str, &str); 5] = [
    ("text", "text (convert it to paths)"),
    ("image", "images"),
    ("foreignObject", "foreign objects"),
    ("mask", "masks (masked shapes are whole)"),
    ("filter", "filters"),
];

struct Drawing {
    tree: usvg::Tree,
    /// Whether the file gives its page a size. If not, nothing is off the page.
    has_page: bool,
    /// The kinds of thing in it that are skipped.
    skipped: Vec<&'static str>,
}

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
    let Drawing { tree, has_page, skipped } =
        parse(&text).map_err(|fault| refuse(format!("is not sound SVG: {fault}")))?;

    let id = table.optional("id", Node::text)?;
    let page = [DVec2::new(0.0, -f64::from(tree.size().height())), DVec2::new(tree.size().width().into(), 0.0)];
    let whole = Context {
        map: DAffine2::from_scale(DVec2::new(1.0, -1.0)),
        clips: has_page.then(|| Clip::rect(page).into()).into_iter().collect(),
        id: None,
        tolerance: None,
        farthest: Bounds::ANY.1,
        is_drawing: true,
    };
    // Crop to all that is shown, selected or not, so that the pieces of one drawing keep their places.
    let shown =
        table.flag_or("crop", false)?.then(|| Tracer::new(source, Vec::new()).group(tree.root(), whole.clone()));
    let frame = shown.transpose()?.filter(|parts| !parts.is_empty()).map_or(page, |parts| Shape { parts }.corners());
    let fit = Fit::read(table.require("fit")?, frame)?;
    let size = (frame[1] - frame[0]).max_element();
    let tolerance = Some((tolerance / fit.scale).min(TOLERANCES[1] * size).max(TOLERANCES[0] * size));

    let mut tracer = Tracer::new(source, skipped);
    let parts = tracer.group(tree.root(), Context { id, tolerance, farthest: 1e6 * size, ..whole })?;
    let Tracer { skipped, paths, greatest_fill, .. } = tracer;
    let backdrop = paths > 1 && id.is_none() && greatest_fill > 0.999 * (page[1] - page[0]).element_product();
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

fn parse(text: &str) -> Result<Drawing, Box<dyn std::error::Error>> {
    let syntax = || ParsingOptions { allow_dtd: true, ..Default::default() };
    let document = Document::parse_with_options(text, syntax())?;
    let sized = with_sized_viewports(&document);
    let document = sized.as_ref().map_or(Ok(document), |text| Document::parse_with_options(text, syntax()))?;
    let sizes =
        document.descendants().flat_map(|element| element.attributes()).filter(|key| SIZES.contains(&key.name()));
    let lists = sizes.flat_map(|key| key.value().split(|c: char| !c.is_ascii_digit() && !"+-.eE".contains(c)));
    let mut numbers = lists.flat_map(|list| svgtypes::NumberListParser::from(list).map_while(Result::ok));
    if let Some(number) = numbers.find(|number| number.abs() > MAX_SIZE) {
        return Err(format!("it has a size of {number:e}, and the limit is {MAX_SIZE:e}").into());
    }
    let present = |tag: &str| document.descendants().any(|element| element.tag_name().name() == tag);
    let mut skipped: Vec<_> = SKIPPED.iter().filter(|(tag, _)| present(tag)).map(|(_, what)| *what).collect();
    skipped.extend(text.contains("non-scaling-stroke").then_some("non-scaling-stroke (such strokes are scaled)"));
    let root = document.root_element();
    let length = |key| root.attribute(key)?.parse::<Length>().ok().filter(|length| length.unit != LengthUnit::Percent);
    let has_view_box = root.attribute("viewBox").is_some_and(|text| text.parse::<svgtypes::ViewBox>().is_ok());
    let has_page = has_view_box || length("width").and(length("height")).is_some();
    // No image is opened, so a drawing cannot make us read another file.
    let image_href =
        usvg::ImageHrefResolver { resolve_data: Box::new(|_, _, _, _| None), resolve_string: Box::new(|_, _, _| None) };
    let options = usvg::Options { max_depth: MAX_DEPTH, ..Default::default() };
    let tree = usvg::Tree::from_xmltree(&document, &options, &usvg::Resolvers { image_href })?;
    Ok(Drawing { tree, has_page, skipped })
}

/// The text with the default size written into each nested `svg` that lacks one; none if all have theirs. The parser
/// clips only to a size that is given.
fn with_sized_viewports(document: &Document) -> Option<String> {
    let (text, mut sized, mut copied) = (document.input_text(), String::new(), 0);
    let root = document.root_element();
    // An element that an entity holds lies before the root in the text, and is left alone.
    for nested in root.descendants().filter(|it| it.tag_name().name() == "svg" && it.range().start > root.range().start)
    {
        let name_end = nested.range().start + text[nested.range()].find([' ', '\t', '\r', '\n', '/', '>'])?;
        for key in ["width", "height"].into_iter().filter(|&key| !nested.has_attribute(key)) {
            sized += &format!("{} {key}='100%'", &text[copied..name_end]);
            copied = name_end;
        }
    }
    (copied > 0).then(|| sized + &text[copied..])
}
