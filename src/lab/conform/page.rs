//! The page of `carom conform --report`, which users send us. It names the hardware, and not the machine or its owner.

use indicatif::HumanCount;
use maud::{Markup, html};
use sysinfo::{CpuRefreshKind, MemoryRefreshKind, RefreshKind};

use super::report::{AdapterReport, Check};
use crate::lab::headline::{Headline, number};
use crate::lab::page::page;

/// The particle count of the headline's gas. Only the capacity test is larger, and a user's machine is spared that.
const MAX_TIMED: usize = 10_000_000;
/// Memory to leave for each timed particle: the host and an integrated GPU share it, and each needs under 500 bytes.
const BYTES_PER_PARTICLE: u64 = 2000;

pub(crate) struct System {
    os: String,
    processor: String,
    memory_bytes: u64,
}

impl System {
    pub fn read() -> Self {
        let wanted = RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing());
        let system = sysinfo::System::new_with_specifics(wanted.with_memory(MemoryRefreshKind::nothing().with_ram()));
        let os = sysinfo::System::long_os_version().unwrap_or(std::env::consts::OS.into());
        let brand = system.cpus().first().map_or("unknown", |cpu| cpu.brand().trim());
        Self {
            os: format!("{os}, {}", std::env::consts::ARCH),
            processor: format!("{brand}, {} threads", system.cpus().len()),
            memory_bytes: system.total_memory(),
        }
    }

    /// The most particles to time by default.
    pub fn headline_count(&self) -> usize {
        MAX_TIMED.min((self.memory_bytes / BYTES_PER_PARTICLE) as usize)
    }
}

/// `speeds` is the headline table, or why there is none.
pub(crate) fn html(system: &System, reports: &[AdapterReport], speeds: Result<&Headline, &str>) -> String {
    let checks = || reports.iter().flat_map(|report| &report.checks);
    let (total, failed) = (checks().count(), checks().filter(|check| !check.verdict.passed()).count());
    let body = html! {
        @if failed == 0 {
            p { span.pass { "All " (total) " checks passed." } " Every adapter gave the same bits as the CPU reference." }
        } @else {
            p { span.fail { (failed) " of " (total) " checks failed." } " " code { "--backend cpu" } " is not affected." }
        }
        h2 { "System" }
        table {
            (fact("Carom", env!("CARGO_PKG_VERSION")))
            (fact("System", &system.os))
            (fact("Processor", &system.processor))
            (fact("Memory", &format!("{:.1} GiB", system.memory_bytes as f64 / f64::from(1 << 30))))
        }
        @for report in reports {
            h2 { (report.adapter) }
            @if !report.hardware.is_empty() {
                table { (fact("Driver", &report.driver)) (fact("Device", &report.hardware)) }
            }
            table {
                tr { th { "check" } th { "verdict" } th { "seconds" } th.text { "finding" } }
                @for Check { name, seconds, verdict } in &report.checks {
                    tr {
                        td { (name) }
                        @if verdict.passed() { td.pass { "pass" } } @else { td.fail { "FAIL" } }
                        td { (format!("{seconds:.1}")) }
                        td.text { (verdict) }
                    }
                }
            }
        }
        h2 { "Headline speeds" }
        @match speeds {
            Ok(headline) => (speed_table(headline)),
            Err(cause) => p.warning { "There are none: " (cause) "." },
        }
    };
    page("Carom on this machine", body)
}

fn fact(name: &str, value: &str) -> Markup {
    html! { tr { th { (name) } td.text { (value) } } }
}

fn speed_table(headline: &Headline) -> Markup {
    html! {
        p { "On " (headline.adapter) ", where a buffer copy moves " (format!("{:.1}", headline.copy_bytes_per_second / 1e9)) " GB/s." }
        table {
            tr { th { "measure" } th { "particles" } th { "measured" } th.text { "unit" } th.text { "note" } }
            @for row in &headline.rows {
                tr {
                    td { (row.measure) }
                    td { (HumanCount(row.count as u64)) }
                    td { (number(row.measured)) }
                    td.text { (row.unit) }
                    td.text { (row.shortfall.as_deref().unwrap_or_default()) }
                }
            }
        }
        details { summary { "All the figures" } pre { (headline) } }
    }
}
