//! The status bar above the world, and the toolbar below it.

use egui::{Button, Color32, Panel, Sense, Stroke, Ui, vec2};
use glam::DVec2;

use super::{BAR, BRIGHT, DIM, words};
use crate::viewer::run::Command;
use crate::viewer::significant::significant;
use crate::viewer::ui_state::{Action, BRUSH_RADII, Tool, UiState};

/// Sizes in points.
const ROW_HEIGHT: f32 = 16.0;
const GAP: f32 = 16.0;

pub(super) fn show(ui: &mut Ui, ui_state: &mut UiState) {
    bar(ui, Panel::top("figures"), |ui| status_bar(ui, ui_state));
    bar(ui, Panel::bottom("controls"), |ui| controls(ui, ui_state));
}

fn bar(ui: &mut Ui, panel: Panel, contents: impl FnOnce(&mut Ui)) {
    let frame = egui::Frame::new().fill(BAR).inner_margin(egui::Margin::symmetric(12, 6));
    panel.frame(frame).resizable(false).show_separator_line(false).show(ui, |ui| {
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        ui.horizontal_wrapped(contents)
    });
}

fn status_bar(ui: &mut Ui, ui_state: &UiState) {
    let status = &ui_state.status;
    let [rate, speed] = match (ui_state.controls.paused, ui_state.pictures.rate(), status.frame_rate) {
        (true, ..) => ["paused".into(), format!("frame {}", status.frame)],
        (false, Some(pictures), Some(frames)) => {
            let ratio = frames * ui_state.render_state.space.frame_time;
            [format!("{} fps", significant(pictures, 2)), format!("{}× real time", significant(ratio, 2))]
        }
        _ => ["… fps".into(), "…× real time".into()],
    };
    ui.spacing_mut().item_spacing.x = GAP;
    ui.colored_label(BRIGHT, status.scene.name());
    padded_label(ui, 96.0, BRIGHT, words::count(status.count));
    padded_label(ui, 48.0, BRIGHT, rate);
    padded_label(ui, 96.0, BRIGHT, speed);
    padded_label(ui, 64.0, BRIGHT, format!("t = {} s", significant(ui_state.render_state.time, 3)));
    gravity_dial(ui, ui_state.controls.gravity);
    match &status.bottleneck {
        Some(note) => drop(ui.colored_label(BRIGHT, note)),
        None => padded_label(ui, 76.0, DIM, format!("{} substeps", status.substeps)),
    }
    ui.colored_label(DIM, &status.adapter);
    for (name, value) in &status.counters {
        ui.colored_label(BRIGHT, format!("{name}: {value}"));
    }
    if status.replaying {
        ui.colored_label(BRIGHT, "replay");
    }
    if let Some((text, colour)) = status.verdict.map(words::agreement) {
        ui.spacing_mut().item_spacing.x = 4.0;
        let light = ui.allocate_exact_size(vec2(10.0, ROW_HEIGHT), Sense::hover()).0;
        ui.painter().circle_filled(light.center(), 4.5, colour);
        ui.colored_label(colour, text);
    }
}

/// Text with at least `width` points of room, so that a changing number does not shake what follows it.
fn padded_label(ui: &mut Ui, width: f32, colour: Color32, text: String) {
    let galley = ui.painter().layout_no_wrap(text, egui::TextStyle::Body.resolve(ui.style()), colour);
    let (rect, _) = ui.allocate_exact_size(vec2(galley.size().x.max(width), galley.size().y), Sense::hover());
    ui.painter().galley(rect.min, galley, colour);
}

/// An arrow along gravity, if there is any.
fn gravity_dial(ui: &mut Ui, gravity: DVec2) {
    let Some(direction) = gravity.try_normalize() else { return };
    let (rect, response) = ui.allocate_exact_size(vec2(ROW_HEIGHT, ROW_HEIGHT), Sense::hover());
    let half = vec2(direction.x as f32, -direction.y as f32) * ROW_HEIGHT / 2.0;
    ui.painter().arrow(rect.center() - half, 2.0 * half, Stroke::new(1.5, BRIGHT));
    response.on_hover_text("Gravity");
}

fn controls(ui: &mut Ui, ui_state: &mut UiState) {
    let button = |ui: &mut Ui, ui_state: &mut UiState, (text, hint): (&str, &str), on, action| {
        if ui.add(Button::new(text).selected(on).min_size(vec2(48.0, 20.0))).on_hover_text(hint).clicked() {
            ui_state.act(action);
        }
    };
    button(ui, ui_state, ("Panel", "Show or hide the panel (P)"), ui_state.shows_panel, Action::TogglePanel);
    button(ui, ui_state, ("Keys ?", "List the keys (?)"), ui_state.shows_help, Action::ToggleHelp);
    ui.add_space(GAP);
    button(ui, ui_state, ("Restart", "Start the scene again (R)"), false, Action::Send(Command::Reset));
    button(
        ui,
        ui_state,
        ("Rewind", "Go back a few seconds, and replay them (Backspace)"),
        false,
        Action::Send(Command::Rewind),
    );
    button(ui, ui_state, ("Pause", "Pause or resume (Space)"), ui_state.controls.paused, Action::TogglePause);
    button(ui, ui_state, ("Step", "Run one frame (N)"), false, Action::Step);
    ui.add_space(GAP);
    for (key, (tool, name, does)) in Tool::keys().zip(Tool::ALL) {
        button(ui, ui_state, (name, &format!("{does} ({key})")), ui_state.tool == tool, Action::SelectTool(tool));
    }
    if ui_state.tool.has_radius() {
        let slider = egui::Slider::new(&mut ui_state.brush_radius, BRUSH_RADII[0]..=BRUSH_RADII[1]);
        ui.add(slider.logarithmic(true).show_value(false)).on_hover_text("The size of the brush ([ and ])");
    }
}
