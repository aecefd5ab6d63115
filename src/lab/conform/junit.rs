//! The findings of `carom conform`, for CI systems.

use maud::{PreEscaped, html};

use super::report::{AdapterReport, Check, Verdict};

/// JUnit XML, with a suite for each adapter.
pub(crate) fn xml(reports: &[AdapterReport]) -> String {
    let count = |report: &AdapterReport, test: fn(&Verdict) -> bool| {
        report.checks.iter().filter(|check| test(&check.verdict)).count()
    };
    let document = html! {
        (PreEscaped("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"))
        testsuites name="carom conform" {
            @for report in reports {
                testsuite name=(report.adapter) tests=(report.checks.len()) errors=(count(report, Verdict::is_error))
                    failures=(count(report, |verdict| !verdict.passed() && !verdict.is_error())) {
                    @for Check { name, seconds, verdict } in &report.checks {
                        testcase name=(name) classname=(report.adapter) time=(format!("{seconds:.3}")) {
                            @if verdict.is_error() {
                                error message=(verdict) {}
                            } @else if !verdict.passed() {
                                failure message=(verdict) {}
                            }
                        }
                    }
                }
            }
        }
    };
    document.into_string()
}
