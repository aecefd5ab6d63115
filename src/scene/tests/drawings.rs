//! Shapes from SVG drawings, PNG pictures and tile maps.

use std::f64::consts::PI;

use glam::DVec2;
use png::{BitDepth, ColorType};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{Keys, Result, Scene, Shape};

/// A shape in a world 10 m square, among particles of radius 0.05 m, and the warnings.
fn load(shape: Keys) -> Result<(Shape, String)> {
    let keys = Keys::new().set("world.size", [10, 10]).push("fill", Keys::new().set("count", 0).set("radius", 0.05));
    let scene = Scene::from_keys(keys.push("obstacle", Keys::new().set("shape", shape)))?;
    Ok((Shape::clone(&scene.world.obstacles[0].shape), scene.warnings.join("\n")))
}

/// A page of 100 units on the whole world.
fn svg(body: &str) -> Keys {
    let page = "xmlns='http://www.w3.org/2000/svg' width='50mm' height='50mm' viewBox='0 0 100 100'";
    Keys::new().set("svg", format!("<svg {page}>{body}</svg>")).set("fit", [0, 0, 10, 10])
}

fn png_file(bytes: &[u8], shape: Keys) -> Result<(Shape, String)> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    load(shape.set("png", file.path().to_str().unwrap()).set("fit", [0, 0, 10, 10]))
}

/// A square picture. `pixel` gives the bytes at a place in the world.
fn png(side: u32, (colour, depth): (ColorType, BitDepth), pixel: impl Fn(DVec2) -> Vec<u8>) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, side, side);
    encoder.set_color(colour);
    encoder.set_depth(depth);
    match colour {
        ColorType::Indexed => (encoder.set_palette(vec![0; 6]), encoder.set_trns(vec![0, 255])).0,
        ColorType::Rgb => encoder.set_trns(vec![0; 6]),
        _ => {}
    }
    let cells = (0..side * side).map(|index| DVec2::new((index % side).into(), (side - 1 - index / side).into()));
    let data: Vec<_> = cells.flat_map(|cell| pixel((cell + 0.5) * 10.0 / f64::from(side))).collect();
    encoder.write_header().unwrap().write_image_data(&data).unwrap();
    bytes
}

fn silhouette(side: u32, solid: impl Fn(DVec2) -> bool) -> Vec<u8> {
    png(side, (ColorType::GrayscaleAlpha, BitDepth::Eight), |at| vec![0, 255 * u8::from(solid(at))])
}

#[track_caller]
fn assert_spans(shape: &Shape, expected: [[f64; 2]; 2], area: f64) {
    let near = shape.corners().iter().zip(expected).all(|(found, expected)| found.distance(expected.into()) < 1e-3);
    assert!(near && (shape.moments().area - area).abs() < 1e-3 * area, "{:?} {:?}", shape.bounds(), shape.moments());
}

#[test]
fn svg_has_y_down_and_nested_transforms() {
    let body = "<g transform='translate(50 0)'><g transform='rotate(90) scale(2)'><rect width='10' height='5'/></g></g>
                <rect width='100' height='100' display='none'/><rect width='9' height='9' opacity='0'/>";
    assert_spans(&load(svg(body)).unwrap().0, [[4.0, 8.0], [5.0, 10.0]], 2.0);
    assert_spans(&load(svg(body).set("crop", true)).unwrap().0, [[2.5, 0.0], [7.5, 10.0]], 50.0);
    let reused =
        "<defs><rect id='r' width='10' height='10'/></defs><use href='#r'/><use id='it' href='#r' x='30' y='80'/>";
    assert_spans(&load(svg(reused).set("id", "it")).unwrap().0, [[3.0, 1.0], [4.0, 2.0]], 1.0);
}

#[test]
fn svg_fill_rules_make_holes_and_overlaps_merge() {
    let (outer, with, against) = ("M10 10h80v80h-80z", "M30 30h40v40h-40z", "M30 30v40h40v-40z");
    for (inner, rule, area) in [(with, "nonzero", 64.0), (with, "evenodd", 48.0), (against, "nonzero", 48.0)] {
        let (shape, _) = load(svg(&format!("<path fill-rule='{rule}' d='{outer}{inner}'/>"))).unwrap();
        assert_spans(&shape, [[1.0, 1.0], [9.0, 9.0]], area);
    }
    assert_spans(&load(svg("<path d='M0 0L100 100H0L100 0'/>")).unwrap().0, [[0.0, 0.0], [10.0, 10.0]], 50.0);
    let (shape, _) = load(svg("<rect width='60' height='10'/><rect x='40' width='60' height='10'/>")).unwrap();
    assert_eq!(shape.edges().count(), 4);
}

#[test]
fn svg_strokes_are_chains_and_curves_are_fine() {
    let (line, _) = load(svg("<path d='M10 20h20' stroke='red' stroke-width='5' transform='scale(2)'/>")).unwrap();
    assert_spans(&line, [[1.5, 5.5], [6.5, 6.5]], 4.0 + PI / 4.0);
    let (disc, _) = load(svg("<circle cx='50' cy='50' r='40'/>")).unwrap();
    // Four Bézier curves are themselves 0.03% off a circle.
    assert!(disc.edges().all(|([a, b], _)| (a.midpoint(b).distance(DVec2::splat(5.0)) - 4.0).abs() < 0.0005 + 0.0012));
    assert!(disc.edges().count() < 400);
}

#[test]
fn svg_that_is_off_the_page_or_clipped_is_not_solid() {
    let vast = "<rect x='-500' y='-500' width='999' height='999'/>";
    let (square, clip) =
        ("x='10' y='70' width='20' height='20'", "<clipPath id='d'><rect width='30' height='90'/></clipPath>");
    for body in [
        format!("<rect {square}/><rect y='-90' width='100' height='50'/><path d='M110 0V50' stroke='red'/>"),
        format!("<svg {square}>{vast}</svg>"),
        format!("<svg width='30' height='90'><svg x='10' y='70'>{vast}</svg></svg>"),
        format!("<symbol id='s' viewBox='0 0 5 5'>{vast}</symbol><use href='#s' {square}/>"),
        format!("<svg {square}><path d='M-90 10H90' stroke='red' stroke-width='50'/></svg>"),
        format!(
            "<clipPath id='c' transform='scale(2)'><rect x='5' y='35' width='10' height='10'/></clipPath><g clip-path='url(#c)'>{vast}</g>"
        ),
        format!(
            "{clip}<clipPath id='c' clip-path='url(#d)'><rect x='10' y='70' width='50' height='50'/></clipPath><g clip-path='url(#c)'>{vast}</g>"
        ),
    ] {
        assert_spans(&load(svg(&body)).unwrap().0, [[1.0, 1.0], [3.0, 3.0]], 4.0);
        assert_spans(&load(svg(&body).set("crop", true)).unwrap().0, [[0.0, 0.0], [10.0, 10.0]], 100.0);
    }
    let (overhanging, _) = load(svg("<rect x='80' y='90' width='50' height='50'/>")).unwrap();
    assert_spans(&overhanging, [[8.0, 0.0], [10.0, 1.0]], 2.0);
    let message = load(svg("<rect x='101' width='9' height='9'/>")).unwrap_err().to_string();
    assert!(message.contains("no usable outline") && message.contains("off the page"), "{message}");
    // A drawing of no size has no page to be off.
    let (unbounded, _) =
        load(svg("").set("svg", "<svg xmlns='http://www.w3.org/2000/svg'><circle r='5'/></svg>").set("crop", true))
            .unwrap();
    assert_spans(&unbounded, [[0.0, 0.0], [10.0, 10.0]], 25.0 * PI);
}

#[test]
fn svg_paint_is_solid_only_where_it_has_ink() {
    let painted =
        |paint: &str| load(svg(&format!("{paint}<rect x='20' y='20' width='40' height='40' fill='url(#p)'/>")));
    let stops = |stops: &[(f64, u8)]| -> String {
        stops.iter().map(|(offset, opacity)| format!("<stop offset='{offset}' stop-opacity='{opacity}'/>")).collect()
    };
    let linear = |list: &[(f64, u8)]| format!("<linearGradient id='p'>{}</linearGradient>", stops(list));
    let pattern =
        |tile: &str| format!("<pattern id='p' width='10' height='10' patternUnits='userSpaceOnUse'>{tile}</pattern>");
    for (paint, corners, area, edges) in [
        (linear(&[(0.0, 0), (1.0, 1)]), [[2.0, 4.0], [6.0, 8.0]], 16.0, 4),
        (linear(&[(0.25, 0), (0.5, 1), (0.75, 0)]), [[3.0, 4.0], [5.0, 8.0]], 8.0, 4),
        (linear(&[(0.0, 1), (0.25, 0), (0.75, 0), (1.0, 1)]), [[2.0, 4.0], [6.0, 8.0]], 8.0, 8),
        (pattern("<rect width='10' height='10'/>"), [[2.0, 4.0], [6.0, 8.0]], 16.0, 4),
        (pattern("<rect width='5' height='5'/>"), [[2.0, 4.5], [5.5, 8.0]], 4.0, 64),
        // Stripes have no seams between tiles.
        (pattern("<path d='M-5 5H15' stroke='red' stroke-width='2'/>"), [[2.0, 4.4], [6.0, 7.6]], 3.2, 16),
    ] {
        let (shape, _) = painted(&paint).unwrap();
        assert_spans(&shape, corners, area);
        assert_eq!(shape.edges().count(), edges, "{paint}");
    }
    let (glow, _) =
        painted(&format!("<radialGradient id='p'>{}</radialGradient>", stops(&[(0.0, 1), (0.75, 0)]))).unwrap();
    assert_spans(&glow, [[2.5, 4.5], [5.5, 7.5]], 2.25 * PI);
    for paint in [linear(&[(0.0, 0), (1.0, 0)]), pattern("<rect width='5' height='5' opacity='0'/>")] {
        assert!(painted(&paint).unwrap_err().to_string().contains("no usable outline"), "{paint}");
    }
    let fine = "<pattern id='p' width='1e-5' height='1e-5' viewBox='0 0 2 2'><rect width='1' height='1'/></pattern>";
    assert!(painted(fine).unwrap_err().to_string().contains("at most"));
}

#[test]
fn svg_strokes_stretch_with_their_paths() {
    let stroke =
        |path: &str, more: &str| load(svg(&format!("<path d='{path}' fill='none' stroke='red' {more}/>"))).unwrap().0;
    let stretched = "stroke-width='2' transform='scale(8 2)'";
    assert_spans(&stroke("M1 10H11", stretched), [[0.8, 7.8], [8.8, 8.2]], 3.2);
    assert_spans(&stroke("M5 10V30", stretched), [[3.2, 4.0], [4.8, 8.0]], 6.4);
    assert_spans(&stroke("M2 10H10V40H2Z", stretched), [[0.8, 1.8], [8.8, 8.2]], 8.0 * 6.4 - 4.8 * 5.6);
    let round = stroke("M5 10V30", &format!("{stretched} stroke-linecap='round'"));
    assert_spans(&round, [[3.2, 3.8], [4.8, 8.2]], 6.4 + PI * 0.8 * 0.2);
    // A line that is drawn up to the edge of the page is still a chain, and so can be a gate.
    assert!(!stroke("M0 20L100 50", "stroke-width='2'").parts[0].closed);
    assert_spans(&stroke("M20 0H80", "stroke-width='20'"), [[2.0, 9.0], [8.0, 10.0]], 6.0);
}

#[test]
fn svg_says_what_it_skips_and_opens_no_other_file() {
    let other = tempfile::Builder::new().suffix(".svg").tempfile().unwrap();
    std::fs::write(&other, "<svg xmlns='http://www.w3.org/2000/svg'><rect width='9' height='9'/></svg>").unwrap();
    let skipped = format!("<text>Hi</text><image width='9' height='9' href='{}'/>", other.path().display());
    let message = load(svg(&skipped)).unwrap_err().to_string();
    assert!(message.contains("no usable outline; skipped: text (convert it to paths), images"), "{message}");
    let (_, warnings) = load(svg(&format!("{skipped}<rect width='100' height='100'/><circle r='5'/>"))).unwrap();
    assert!(warnings.contains("skipped: text") && warnings.contains("background"), "{warnings}");
}

#[test]
fn svg_past_a_limit_is_refused() {
    let nested = format!("{}<rect width='1' height='1'/>{}", "<g opacity='.9'>".repeat(5000), "</g>".repeat(5000));
    let scribble: String =
        (0..3000).map(|i| format!(" {} {}", f64::from(i * 7919 % 3001) / 31.0, 100 * (i % 2))).collect();
    let arc = "<path d='M0 0A9 5 0 1 0 7-7e38'/>".into();
    for (body, phrase) in
        [(arc, "a size of -7e38"), (nested, "not sound SVG"), (format!("<path d='M{scribble}'/>"), "cross each other")]
    {
        assert!(load(svg(&body)).unwrap_err().to_string().contains(phrase));
    }
}

#[test]
fn png_of_any_colour_type_keeps_corners_and_holes() {
    let frame = |at: DVec2| at.y < 6.0 && (at - DVec2::new(5.0, 3.0)).abs().max_element() > 1.0;
    let kinds = [
        (ColorType::Rgba, BitDepth::Eight, "opaque"),
        (ColorType::Rgba, BitDepth::Sixteen, "opaque"),
        (ColorType::Rgb, BitDepth::Eight, "opaque"),
        (ColorType::Indexed, BitDepth::Eight, "opaque"),
        (ColorType::Grayscale, BitDepth::Sixteen, "light"),
    ];
    for (colour, depth, solid) in kinds {
        let (length, on) = (colour.samples() * depth as usize / 8, if colour == ColorType::Indexed { 1 } else { 200 });
        let bytes = png(50, (colour, depth), |at| vec![on * u8::from(frame(at)); length]);
        let (shape, warnings) = png_file(&bytes, Keys::new().set("solid", solid)).unwrap();
        assert_spans(&shape, [[0.0, 0.0], [10.0, 6.0]], 56.0);
        assert_eq!((shape.edges().count(), warnings.as_str()), (8, ""));
    }
    assert!(png_file(&silhouette(4, |_| true), Keys::new()).unwrap().1.contains("no pixel is transparent"));
    assert!(png_file(&silhouette(4, |_| false), Keys::new()).unwrap_err().to_string().contains("no opaque pixel"));
}

#[test]
fn png_slopes_have_no_steps() {
    for slope in [0.03, 0.2, 0.37, 0.5, 0.77, 1.0, 1.6, 7.0] {
        let (shape, _) = png_file(&silhouette(200, |at| at.y - 5.0 < slope * (at.x - 5.0)), Keys::new()).unwrap();
        let normal = DVec2::new(-slope, 1.0).normalize();
        let middle = |ends: [[f64; 2]; 2]| DVec2::from(ends[0]).midpoint(ends[1].into()) - 5.0;
        let inner: Vec<_> =
            shape.facets().into_iter().filter(|side| middle(side.ends).abs().max_element() < 4.5).collect();
        assert!((1..=3).contains(&inner.len()), "{slope}: {inner:?}");
        assert!(inner.iter().all(|side| normal.angle_to(side.normal.into()).abs() < 0.02), "{slope}: {inner:?}");
    }
    let (disc, _) = png_file(&silhouette(200, |at| at.distance(DVec2::splat(5.0)) < 4.0), Keys::new()).unwrap();
    for side in disc.facets() {
        let radial = DVec2::from(side.ends[0]).midpoint(side.ends[1].into()) - 5.0;
        assert!((radial.length() - 4.0).abs() < 0.05 && radial.angle_to(side.normal.into()).abs() < 0.15, "{side:?}");
    }
}

#[test]
fn tiles_merge_whatever_the_indentation() {
    for map in ["\n    ###\n    # #\n    ####\n  ", "###.\r\n#.#.\r\n####\r\n"] {
        let (shape, _) = load(Keys::new().set("tiles", map).set("tile_size", 0.5)).unwrap();
        assert_spans(&shape, [[0.0, 0.0], [2.0, 1.5]], 2.25);
        assert_eq!((shape.edges().count(), shape.contains([1.9, 0.1])), (10, true));
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn any_tile_map_holds_just_its_tiles(rows in vec("[#.é]{6}", 6), round in prop_oneof![Just(0.0), Just(0.2)]) {
        let shape = Keys::new().set("tiles", rows.clone()).set("tile_size", 1).set("round", round);
        let (shape, _) = load(shape).unwrap();
        let parts = shape.convex_parts();
        for (y, row) in (0..).zip(rows.iter().rev()) {
            for (x, tile) in (0..).zip(row.chars()) {
                let point = [f64::from(x) + 0.3, f64::from(y) + 0.9];
                prop_assert_eq!(shape.contains(point), tile != '.');
                prop_assert_eq!(parts.iter().any(|part| Shape::from(part.clone()).contains(point)), tile != '.');
            }
        }
    }

    #[test]
    fn any_picture_is_traced_within_a_pixel(noise in vec(any::<bool>(), 144), block in 1..4u32) {
        let solid = |at: DVec2| noise[(at.y * 1.2) as usize * 12 + (at.x * 1.2) as usize];
        let (shape, _) = png_file(&silhouette(12 * block, solid), Keys::new()).unwrap();
        let indexed = crate::geometry::Indexed::new(&shape);
        for at in (0..144).map(|index| (DVec2::new((index % 12).into(), (index / 12).into()) + 0.5) / 1.2) {
            let pixels = indexed.signed_distance(at, 9.0) * 1.2 * f64::from(block);
            let error = if solid(at) { pixels } else { -pixels };
            prop_assert!(error < 1.0, "{error} at {at}");
        }
    }

    #[test]
    fn a_damaged_picture_loads_or_is_refused(changes in vec((0..120usize, any::<u8>()), 1..4), length in 8..400usize) {
        let mut bytes = silhouette(16, |at| at.x * at.y > 20.0);
        for (at, byte) in changes {
            let at = at % bytes.len();
            bytes[at] = byte;
        }
        if let Err(error) = png_file(&bytes[..length.min(bytes.len())], Keys::new()) {
            prop_assert!(error.to_string().contains("`obstacle.0.shape.png`"), "{error}");
        }
    }

    #[test]
    fn a_damaged_drawing_loads_or_is_refused(
        changes in vec((0..1000usize, "-|0|e9|e38|e-38|99999|[ -~]{0,2}"), 1..5),
        crop in any::<bool>(),
        round in prop_oneof![Just(0.0), Just(0.01)],
    ) {
        let mut body = "<linearGradient id='g' x2='0.9'><stop offset='0.2' stop-opacity='0'/><stop offset='0.5'/></linearGradient>\
                        <pattern id='p' width='0.5' height='0.5'><rect width='4' height='3'/></pattern>\
                        <svg x='5' width='20' height='30'><rect width='25' height='9' fill='url(#p)' stroke='url(#g)'/></svg>\
                        <g transform='matrix(1 0.1 0.2 1 3 4)'><path d='M10 10C20 90 80 90 90 10Q50 40 10 70A9 5 3 1 0 7 7z'/>\
                        <circle cx='50' cy='50' r='20' fill='none' stroke='red' stroke-width='2'/></g>".to_owned();
        for (at, junk) in changes {
            let digits: Vec<_> = body.match_indices(|c: char| c.is_ascii_digit()).map(|(at, _)| at + 1).collect();
            body.insert_str(digits[at % digits.len()], &junk);
        }
        match load(svg(&body).set("crop", crop).set("round", round)) {
            Ok((shape, _)) => prop_assert!(shape.edges().all(|([a, b], radius)| (a + b + radius).is_finite())),
            Err(error) => prop_assert!(error.to_string().contains("obstacle"), "{error}"),
        }
    }
}
