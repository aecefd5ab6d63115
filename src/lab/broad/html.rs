//! A benchmark's findings as one page.

use indicatif::HumanCount;
use maud::{Markup, PreEscaped, html};

use super::report::{Case, Device, Findings, Frame, winner};
use super::text::{DETAIL_COLUMNS, SOFTWARE_WARNING, short};
use crate::lab::page::page;
use crate::lab::plot::{Bars, Plot, Series, Style};
use crate::lab::speed;

impl Findings {
    pub fn html(&self) -> String {
        let wrong = self.cases.iter().filter(|case| case.is_wrong()).count();
        let timed = self.cases.iter().filter_map(Case::figures).count();
        let body = html! {
            @if !self.cases.is_empty() {
                p {
                    "Every strategy searched the same frozen frames, with the particles "
                    (if self.shuffled { "in random order" } else { "in cell order, as a simulation keeps them" })
                    ". A time is the median of repeated runs, ± half their interquartile range. "
                    @if wrong + timed == 0 {
                        span.warning { "No case was timed." }
                    } @else if wrong == 0 {
                        span.pass { "All " (timed) " timed cases found the same pairs as the others." }
                    } @else {
                        span.fail { (wrong) " of " (wrong + timed) " cases found the wrong pairs, and have no time." }
                    }
                }
            }
            table {
                tr { @for title in ["Back end", "Adapter", "Driver", "Clock", "Carom"] { th.text { (title) } } }
                @for device in &self.devices {
                    tr {
                        td { a href={ "#" (device.backend) } { (device.backend) } }
                        @for cell in [&device.adapter, &device.driver, &device.clock, self.version] { td.text { (cell) } }
                    }
                }
            }
            @if !self.cases.is_empty() { (self.winners()) }
            @for device in &self.devices { (self.section(device)) }
        };
        page("Carom benchmark", body)
    }

    /// The frames of each layout, from the fewest particles to the most.
    fn layouts(&self) -> impl Iterator<Item = (&[Frame], &Frame)> {
        self.frames.chunk_by(|a, b| a.layout == b.layout).map(|frames| (frames, &frames[frames.len() - 1]))
    }

    fn winners(&self) -> Markup {
        html! {
            h2 { "The winner on each layout" }
            table {
                tr {
                    th { "Layout" } th { "Particles" }
                    @for device in &self.devices { th.text { "Fastest on " (label(device)) } }
                    th.text { code { "auto" } " picks" }
                }
                @for (_, frame) in self.layouts() {
                    tr {
                        td { (frame.layout) br; span.note { (frame.description) } }
                        td { (HumanCount(frame.count.into())) }
                        @for device in &self.devices { td.text { (self.winner_cell(frame, device)) } }
                        td.text {
                            (frame.auto) br; span.note { (frame.auto_reason) }
                            @if frame.auto_on_gpu != frame.auto {
                                br; (frame.auto_on_gpu) " on a GPU" br; span.note { (frame.auto_on_gpu_reason) }
                            }
                        }
                    }
                }
            }
        }
    }

    /// The fastest strategy, and how far behind it the choice of `auto` is.
    fn winner_cell(&self, frame: &Frame, device: &Device) -> Markup {
        let cases = self.cases_of(frame, device);
        let ms = |case: &Case| case.figures().map(|figures| figures.total_ms.median);
        let Some((best, least)) = winner(&cases).and_then(|case| Some((case, ms(case)?))) else {
            return html! { "none" };
        };
        let (pick, _) = frame.auto_on(device);
        let auto = cases.iter().find(|case| case.strategy == pick && best.strategy != pick);
        html! {
            strong { (best.strategy) } ", " (short(least)) "\u{a0}ms"
            @if let Some(auto) = auto.and_then(|case| ms(case)) {
                br; span.note { (pick) " takes " (format!("{:.2}", auto / least)) "×" }
            }
        }
    }

    fn section(&self, device: &Device) -> Markup {
        let cases: Vec<_> = self.cases.iter().filter(|case| case.backend == device.backend).collect();
        let speeds: Vec<_> = self.simulations.iter().filter(|speed| speed.adapter == device.adapter).cloned().collect();
        let figure = |svg: String| html! { figure { (PreEscaped(svg)) figcaption { (device.adapter) } } };
        let scaling: Vec<_> = self.layouts().filter(|(frames, _)| frames.len() > 1).collect();
        html! {
            h2 id=(device.backend) { (device.adapter) }
            @if device.software { p.warning { (SOFTWARE_WARNING) } }
            @if !cases.is_empty() {
                h3 { "Milliseconds to build and query" }
                @if let Some(note) = self.baseline_note(device) { p.note { (note) } }
                (self.overview(device))
                @for case in cases.iter().filter(|case| case.is_wrong()) { p.fail { (case.complaint()) } }
                @if !scaling.is_empty() {
                    h3 { "Scaling" }
                    p.note { "A level line is a cost in proportion to the count." }
                    div.figures { @for (frames, _) in scaling { (figure(self.scaling(frames, device).svg())) } }
                }
                h3 { "Build and query" }
                div.figures { @for (_, frame) in self.layouts() { (figure(self.stages(frame, device).svg())) } }
                details { summary { "Every case, with its candidates, pairs and memory" } (details(&cases)) }
            }
            @if !speeds.is_empty() {
                h3 { "Whole simulations" }
                table {
                    @for row in speed::table(&speeds).row_iter() {
                        tr { @for cell in row.cell_iter() { td { (cell.content().replace("  ", "\u{2003}")) } } }
                    }
                }
            }
        }
    }

    fn overview(&self, device: &Device) -> Markup {
        html! {
            table {
                tr { th { "layout" } th { "count" } @for strategy in self.strategies_on(device) { th { (strategy) } } }
                @for frame in &self.frames {
                    @let cases = self.cases_of(frame, device);
                    @let best = winner(&cases).map(|case| &case.strategy);
                    tr {
                        td { (frame.layout) } td { (HumanCount(frame.count.into())) }
                        @for case in cases {
                            @let reason = case.figures().is_none().then(|| case.outcome.verdict().1);
                            td.pass[best == Some(&case.strategy)].fail[case.is_wrong()].note[reason.is_some()] title=[reason] {
                                (case.summary())
                            }
                        }
                    }
                }
            }
        }
    }

    fn scaling(&self, frames: &[Frame], device: &Device) -> Plot {
        let cases: Vec<_> = frames.iter().flat_map(|frame| self.cases_of(frame, device)).collect();
        let point =
            |case: &&Case| Some((case.count.into(), 1e6 * case.figures()?.total_ms.median / f64::from(case.count)));
        let series = |strategy: &str| {
            let points = cases.iter().filter(|case| case.strategy == strategy).filter_map(point).collect();
            Series { label: strategy.into(), points, style: Style::Both }
        };
        Plot {
            title: format!("{}, on {}", frames[0].layout, label(device)),
            x_label: "particles".into(),
            y_label: "ns for each particle".into(),
            log_x: true,
            log_y: true,
            series: self.strategies_on(device).into_iter().map(series).collect(),
        }
    }

    fn stages(&self, frame: &Frame, device: &Device) -> Bars {
        let bar = |case: &Case| {
            let parts = case.figures().map(|figures| vec![figures.build_ms.median, figures.query_ms.median]);
            (case.strategy.clone(), parts.unwrap_or_default(), case.summary())
        };
        Bars {
            title: format!("{} of {}, ms on {}", frame.layout, HumanCount(frame.count.into()), label(device)),
            parts: vec!["build".into(), "query".into()],
            bars: self.cases_of(frame, device).into_iter().map(bar).collect(),
        }
    }
}

fn label(device: &Device) -> &'static str {
    match (device.software, device.backend.as_str()) {
        (true, _) => "a software adapter",
        (_, "gpu") => "the GPU",
        _ => "the CPU",
    }
}

fn details(cases: &[&Case]) -> Markup {
    html! {
        table {
            tr { @for title in DETAIL_COLUMNS { th { (title) } } }
            @for case in cases {
                @let cells = case.details();
                tr.fail[case.is_wrong()] {
                    @for cell in &cells { td { (cell) } }
                    @if cells.len() < DETAIL_COLUMNS.len() {
                        td.text.note colspan=(DETAIL_COLUMNS.len() - cells.len()) { (case.outcome.verdict().1) }
                    }
                }
            }
        }
    }
}
