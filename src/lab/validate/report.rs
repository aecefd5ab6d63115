//! The findings of `carom validate`, as a table and as a page.

use maud::{PreEscaped, html};

use super::{Experiment, Finding, Results};
use crate::lab::page::page;

const COLUMNS: [&str; 5] = ["law", "measured", "expected", "limit", "verdict"];

fn cells(finding: &Finding) -> [String; 5] {
    let number =
        |value: f64| if value != 0.0 && value.abs() < 1e-3 { format!("{value:.1e}") } else { format!("{value:.5}") };
    let verdict = if finding.passed { "pass" } else { "FAIL" };
    let limit = format!("± {}", number(finding.limit));
    [finding.law.clone(), number(finding.measured), number(finding.expected), limit, verdict.into()]
}

pub(crate) fn table<'a>(findings: impl Iterator<Item = &'a Finding>) -> comfy_table::Table {
    let mut table = comfy_table::Table::new();
    table.load_preset(comfy_table::presets::NOTHING).set_header(COLUMNS).add_rows(findings.map(cells));
    table
}

pub(crate) fn html(adapter: &str, summary: &str, done: &[(&Experiment, Results)]) -> String {
    let body = html! {
        p { "Carom " (env!("CARGO_PKG_VERSION")) " on " (adapter) ": " (summary) "." }
        @for (experiment, results) in done {
            h2 { (results.plots[0].title) }
            p { (experiment.method) }
            div.figures { @for plot in &results.plots { figure { (PreEscaped(plot.svg())) } } }
            table {
                tr { @for column in COLUMNS { th { (column) } } }
                @for finding in &results.findings {
                    @let [values @ .., verdict] = cells(finding);
                    tr { @for value in values { td { (value) } } td.pass[finding.passed].fail[!finding.passed] { (verdict) } }
                }
            }
        }
    };
    page("Carom against theory", body)
}
