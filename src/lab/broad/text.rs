//! A benchmark's findings as tables for a terminal, and the cells that the HTML report shares with them.

use comfy_table::{CellAlignment, Table};
use indicatif::HumanCount;

use super::measure::Times;
use super::report::{Case, Device, Findings, winner};
use crate::lab::speed;

pub(super) const SOFTWARE_WARNING: &str =
    "This is a software adapter: it runs the shaders on the CPU, and its times say nothing of a GPU's.";
pub(super) const DETAIL_COLUMNS: [&str; 10] =
    ["layout", "count", "strategy", "total ms", "build ms", "query ms", "runs", "candidates", "pairs", "bytes each"];

/// Three significant digits.
pub(super) fn short(value: f64) -> String {
    let decimals = (2.0 - value.log10().floor()).clamp(0.0, 4.0) as usize;
    if value == 0.0 { "0".into() } else { format!("{value:.decimals$}") }
}

/// The median, and half the spread as a share of it.
fn with_spread(Times { median, spread }: Times) -> String {
    if median > 0.0 { format!("{} ±{:.0}%", short(median), 50.0 * spread / median) } else { "0".into() }
}

impl Case {
    /// Its total time and any change, or else why it has none.
    pub(super) fn summary(&self) -> String {
        let Some(figures) = self.figures() else {
            return if self.is_wrong() { "WRONG" } else { self.outcome.verdict().0 }.into();
        };
        let change =
            self.change.map(|change| format!(" ({:+.0}%{})", change.percent, if change.clear { "*" } else { "" }));
        with_spread(figures.total_ms) + &change.unwrap_or_default()
    }

    /// Its cells under [`DETAIL_COLUMNS`], as many as it has.
    pub(super) fn details(&self) -> Vec<String> {
        let number = |value: u64| HumanCount(value).to_string();
        let mut cells = vec![self.layout.clone(), number(self.count.into()), self.strategy.clone(), self.summary()];
        if let Some(figures) = self.figures() {
            cells.extend([figures.build_ms, figures.query_ms].map(with_spread));
            cells.extend([figures.runs as u64, figures.candidates, figures.pairs].map(number));
            cells.push(format!("{:.0}", figures.bytes as f64 / f64::from(self.count.max(1))));
        }
        cells
    }

    pub(super) fn complaint(&self) -> String {
        let (status, reason) = self.outcome.verdict();
        format!("{} on {} of {}: {status}: {reason}", self.strategy, self.layout, self.count)
    }
}

impl Findings {
    /// A table for each device, with a row for each frame; or with `details`, for each case.
    pub fn text(&self, details: bool) -> String {
        self.devices.iter().map(|device| self.device_text(device, details)).collect::<Vec<_>>().join("\n\n")
    }

    fn device_text(&self, device: &Device, details: bool) -> String {
        let Device { adapter, driver, clock, .. } = device;
        let mut lines = vec![format!("{adapter}; {driver}; stages timed by {clock}")];
        lines.extend(device.software.then(|| SOFTWARE_WARNING.into()));
        let cases = || self.cases.iter().filter(|case| case.backend == device.backend);
        if cases().next().is_some() {
            lines.push("\nBroad phases: ms to build and query, as the median ± half the interquartile range".into());
            lines.extend(self.baseline_note(device));
            let mut table = Table::new();
            table.load_preset(comfy_table::presets::NOTHING);
            if details {
                table.set_header(DETAIL_COLUMNS).add_rows(cases().map(Case::details));
            } else {
                self.fill_overview(device, &mut table);
            }
            table.column_iter_mut().skip(1).for_each(|column| column.set_cell_alignment(CellAlignment::Right));
            lines.push(table.trim_fmt());
            let is_skipped = |case: &Case| case.outcome.verdict().0 == "skipped";
            lines.extend(cases().filter(|case| case.figures().is_none() && !is_skipped(case)).map(Case::complaint));
            lines.extend(cases().any(is_skipped).then(|| "Skipped cases would have passed the time budget.".into()));
        }
        let speeds: Vec<_> = self.simulations.iter().filter(|speed| speed.adapter == *adapter).cloned().collect();
        if !speeds.is_empty() {
            lines.push(format!("\nWhole simulations\n{}", speed::table(&speeds).trim_fmt()));
        }
        lines.join("\n")
    }

    fn fill_overview(&self, device: &Device, table: &mut Table) {
        table.set_header([&["layout", "count"], &self.strategies_on(device)[..], &["fastest", "auto"]].concat());
        for frame in &self.frames {
            let cases = self.cases_of(frame, device);
            let mut row = vec![frame.layout.clone(), HumanCount(frame.count.into()).to_string()];
            row.extend(cases.iter().map(|case| case.summary()));
            row.extend([winner(&cases).map_or("", |case| &case.strategy), frame.auto_on(device).0].map(String::from));
            table.add_row(row);
        }
    }
}
