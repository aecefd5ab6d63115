//! Charts for reports, as SVG.

use std::ops::Range;

use plotters::coord::Shift;
use plotters::coord::ranged1d::{DefaultFormatting, KeyPointHint};
use plotters::prelude::*;

const SIZE: (u32, u32) = (640, 380);
/// The legend stands to the right of the axes, where it hides no data.
const LEGEND_WIDTH: u32 = 150;
const INK: RGBColor = RGBColor(0x22, 0x28, 0x30);
const RULE: RGBColor = RGBColor(0xe4, 0xe7, 0xeb);
/// Distinguishable with any common kind of colour blindness.
const COLOURS: [u32; 9] = [0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7, 0x56b4e9, 0xd55e00, 0x666666, 0x332288, 0x999933];

/// A chart of some series over two axes.
#[derive(Clone, Debug, Default)]
pub(crate) struct Plot {
    pub title: String,
    pub x_label: String,
    pub y_label: String,
    pub log_x: bool,
    pub log_y: bool,
    pub series: Vec<Series>,
}

/// Points that are not finite, or not positive on a logarithmic axis, are left out.
#[derive(Clone, Debug, Default)]
pub(crate) struct Series {
    pub label: String,
    pub points: Vec<(f64, f64)>,
    pub style: Style,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Style {
    #[default]
    Line,
    Points,
    Both,
}

/// A horizontal stacked bar chart.
#[derive(Clone, Debug)]
pub(crate) struct Bars {
    pub title: String,
    /// The names of the parts.
    pub parts: Vec<String>,
    /// Each bar's label, the lengths of its parts, and a note to stand after it.
    pub bars: Vec<(String, Vec<f64>, String)>,
}

type Drawn = Result<(), Box<dyn std::error::Error>>;

/// A titled `<svg>` element. All text is escaped.
fn svg(title: &str, size: (u32, u32), draw: impl FnOnce(&DrawingArea<SVGBackend, Shift>) -> Drawn) -> String {
    let mut svg = String::new();
    let draw_all = |root: DrawingArea<SVGBackend, Shift>| -> Drawn {
        root.fill(&WHITE)?;
        root.draw_text(title, &font(20), (14, 10))?;
        draw(&root)?;
        Ok(root.present()?)
    };
    draw_all(SVGBackend::with_string(&mut svg, size).into_drawing_area()).expect("drawing into a string cannot fail");
    svg
}

fn font(size: u32) -> TextStyle<'static> {
    ("sans-serif", size).into_font().color(&INK)
}

fn colour(index: usize) -> RGBColor {
    let [_, red, green, blue] = COLOURS[index % COLOURS.len()].to_be_bytes();
    RGBColor(red, green, blue)
}

impl Bars {
    /// An `<svg>` element. A bar many times as long as the shortest is cut, so that the others can still be read.
    pub fn svg(&self) -> String {
        const LEFT: i32 = 90;
        const LONGEST: f64 = 380.0;
        let totals = || self.bars.iter().map(|(_, parts, _)| parts.iter().sum::<f64>()).filter(|&total| total > 0.0);
        let full = totals().fold(0.0, f64::max).min(12.0 * totals().fold(f64::INFINITY, f64::min));
        svg(&self.title, (SIZE.0, 74 + 26 * self.bars.len() as u32), |root| {
            for (index, part) in self.parts.iter().enumerate() {
                let x = LEFT + 90 * index as i32;
                root.draw(&Rectangle::new([(x, 42), (x + 12, 54)], colour(index).filled()))?;
                root.draw_text(part, &font(15), (x + 18, 43))?;
            }
            for ((label, parts, note), y) in self.bars.iter().zip((66..).step_by(26)) {
                let (mut x, mut sum) = (LEFT, 0.0);
                for (index, part) in parts.iter().enumerate() {
                    sum += part;
                    let end = LEFT + ((sum / full).min(1.0) * LONGEST) as i32;
                    root.draw(&Rectangle::new([(x, y), (end, y + 18)], colour(index).filled()))?;
                    x = end;
                }
                let cut = if sum > full { "… " } else { "" };
                root.draw_text(label, &font(15), (14, y + 4))?;
                root.draw_text(&format!("{cut}{note}"), &font(15), (x + 6, y + 4))?;
            }
            Ok(())
        })
    }
}

impl Plot {
    /// An `<svg>` element. All labels are escaped.
    pub fn svg(&self) -> String {
        svg(&self.title, SIZE, |root| self.draw(root))
    }

    fn draw(&self, root: &DrawingArea<SVGBackend, Shift>) -> Drawn {
        let shown = |series: &Series| -> Vec<(f64, f64)> {
            let fits = |value: f64, log: bool| value.is_finite() && (!log || value > 0.0);
            series.points.iter().copied().filter(|&(x, y)| fits(x, self.log_x) && fits(y, self.log_y)).collect()
        };
        let all = || self.series.iter().flat_map(shown);
        let x = Axis::around(all().map(|point| point.0), self.log_x);
        let y = Axis::around(all().map(|point| point.1), self.log_y);

        let (left, legend) = root.margin(40, 6, 6, 0).split_horizontally(SIZE.0 - LEGEND_WIDTH);
        let mut builder = ChartBuilder::on(&left);
        let mut chart =
            builder.margin_right(14).x_label_area_size(44).y_label_area_size(72).build_cartesian_2d(x, y)?;
        chart
            .configure_mesh()
            .x_desc(&self.x_label)
            .y_desc(&self.y_label)
            .x_label_formatter(&|&value| tick_label(value))
            .y_label_formatter(&|&value| tick_label(value))
            .label_style(font(15))
            .axis_style(INK)
            .bold_line_style(RULE)
            .max_light_lines(0)
            .draw()?;
        for (index, series) in self.series.iter().enumerate() {
            let (colour, row) = (colour(index), 8 + 20 * index as i32);
            if series.style != Style::Points {
                chart.draw_series(LineSeries::new(shown(series), colour.stroke_width(2)))?;
                legend.draw(&PathElement::new([(0, row), (16, row)], colour.stroke_width(2)))?;
            }
            if series.style != Style::Line {
                chart.draw_series(shown(series).into_iter().map(|point| Circle::new(point, 3, colour.filled())))?;
                legend.draw(&Circle::new((8, row), 3, colour.filled()))?;
            }
            legend.draw_text(&series.label, &font(15), (22, row - 5))?;
        }
        Ok(())
    }
}

/// A linear or logarithmic axis. One type for both keeps the chart's type the same.
#[derive(Clone, Copy)]
struct Axis {
    /// The ends, as powers of ten on a logarithmic axis.
    low: f64,
    high: f64,
    log: bool,
}

impl Axis {
    fn around(values: impl Iterator<Item = f64>, log: bool) -> Self {
        let places = values.map(|value| if log { value.log10() } else { value });
        let ends =
            places.map(|place| (place, place)).reduce(|(low, high), (place, _)| (low.min(place), high.max(place)));
        let (low, high) = ends.unwrap_or((0.0, 1.0));
        let flat = high - low <= 1e-12 * high.abs();
        let margin = if flat { if log || high == 0.0 { 0.5 } else { 0.1 * high.abs() } } else { 0.04 * (high - low) };
        Self { low: low - margin, high: high + margin, log }
    }

    /// Round values, seven at most.
    fn ticks(&self) -> Vec<f64> {
        let (range, span) = (self.range(), self.high - self.low);
        let rungs = |first: f64, last: f64, steps: &'static [f64]| {
            let powers = first.floor() as i32..=last.ceil() as i32;
            powers.flat_map(move |power| steps.iter().map(move |step| step * 10f64.powi(power)))
        };
        if self.log && span >= 0.8 {
            let steps: &[f64] = if span > 2.2 { &[1.0] } else { &[1.0, 2.0, 5.0] };
            let inside = rungs(self.low, self.high, steps).filter(|tick| range.contains(tick));
            return inside.step_by((span / 7.0).ceil() as usize).collect();
        }
        let least = (range.end - range.start) / 7.0;
        let step = rungs(least.log10(), least.log10(), &[1.0, 2.0, 5.0]).find(|&step| step >= least).unwrap_or(least);
        ((range.start / step).ceil() as i64..=(range.end / step).floor() as i64)
            .map(|tick| tick as f64 * step)
            .collect()
    }
}

impl Ranged for Axis {
    type FormatOption = DefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, (first, last): (i32, i32)) -> i32 {
        let place = if self.log { value.log10() } else { *value };
        first + ((place - self.low) / (self.high - self.low) * f64::from(last - first)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        if hint.max_num_points() == 0 { Vec::new() } else { self.ticks() }
    }

    fn range(&self) -> Range<f64> {
        if self.log { 10f64.powf(self.low)..10f64.powf(self.high) } else { self.low..self.high }
    }
}

/// The shortest plain form of a round number, without the noise in its last bits.
fn tick_label(value: f64) -> String {
    let value: f64 = format!("{value:.11e}").parse().unwrap_or(value);
    match value.abs() {
        0.0 => "0".into(),
        1e6..1e9 => format!("{}M", value / 1e6),
        1e3..1e6 if value % 1e3 == 0.0 => format!("{}k", value / 1e3),
        1e-4..1e6 => value.to_string(),
        _ => format!("{value:e}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(values: &[f64], log: bool) -> Vec<String> {
        Axis::around(values.iter().copied(), log).ticks().into_iter().map(tick_label).collect()
    }

    #[test]
    fn ticks_are_round() {
        assert_eq!(labels(&[1e3, 1e6], true), ["1k", "10k", "100k", "1M"]);
        assert_eq!(labels(&[0.1, 2.0], true), ["0.1", "0.2", "0.5", "1", "2"]);
        assert_eq!(labels(&[-0.1, 0.4], false), ["-0.1", "0", "0.1", "0.2", "0.3", "0.4"]);
        assert_eq!(labels(&[0.0], false), ["-0.4", "-0.2", "0", "0.2", "0.4"]);
    }

    #[test]
    fn labels_stay_text_and_unplottable_points_are_left_out() {
        let points = vec![(1.0, 1.0), (0.0, 2.0), (2.0, f64::NAN)];
        let series = vec![Series { label: "<b>&".into(), points, style: Style::Points }, Series::default()];
        let svg = Plot { title: "</svg>".into(), log_x: true, series, ..Plot::default() }.svg();
        assert!(svg.contains("&lt;b&gt;&amp;") && svg.contains("&lt;/svg&gt;"), "{svg}");
        // One point, and its mark in the legend.
        assert_eq!(svg.matches("<circle").count(), 2);
    }
}
