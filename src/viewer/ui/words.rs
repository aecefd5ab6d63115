//! Text formatting for the window's title and labels.

use indicatif::HumanCount;

use crate::Backend;
use crate::viewer::run::Verdict;
use crate::viewer::ui_state::UiState;

/// The window's title. It changes only once a simulated second, since each change makes the window manager redraw.
pub(in crate::viewer) fn title(ui_state: &UiState) -> String {
    let status = &ui_state.status;
    let mut parts = vec!["Carom".into(), status.scene.name().into()];
    if ui_state.is_game {
        return parts.join(" - ");
    }
    parts.extend(ui_state.error.as_ref().map(|_| "error".into()));
    parts.extend([backend(status.controls.backend).into(), count(status.count)]);
    parts.extend(status.verdict.map(|verdict| agreement(verdict).0));
    parts.push(match (ui_state.controls.paused, status.controls.paused) {
        (true, true) => format!("paused at frame {}", status.frame),
        (true, false) => "pausing".into(),
        (false, _) => format!("running, {} s", ui_state.render_state.time.floor()),
    });
    parts.extend(ui_state.navigation.zoom_factor().map(|zoom| format!("zoom {:.0}%", 100.0 * zoom)));
    parts.join(" - ")
}

pub(super) fn backend(backend: Backend) -> &'static str {
    if backend == Backend::Gpu { "GPU" } else { "CPU" }
}

pub(super) fn count(count: usize) -> String {
    format!("{} particle{}", HumanCount(count as u64), if count == 1 { "" } else { "s" })
}

/// The cross-check's label, and the colour of its indicator.
pub(super) fn agreement(verdict: Verdict) -> (String, egui::Color32) {
    match verdict {
        Verdict::Waiting => ("checking".into(), crate::viewer::ui::DIM),
        Verdict::Agree => ("CPU and GPU agree".into(), egui::Color32::from_rgb(80, 220, 120)),
        Verdict::Differ(frame) => (format!("CPU and GPU differ from frame {frame}"), crate::viewer::ui::ALARM),
    }
}
