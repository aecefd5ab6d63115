//! The bars above and below the world: figures, the colour legend and the keys.

use egui::{Color32, Panel, Rect, RichText, Sense, Stroke, Ui, vec2};
use glam::DVec2;
use winit::window::Window;

use super::controls::HINTS;
use super::readout::{Readout, significant};

const BAR: Color32 = Color32::from_rgb(20, 23, 33);
const BRIGHT: Color32 = Color32::from_rgb(228, 232, 242);
const DIM: Color32 = Color32::from_rgb(146, 154, 174);
/// Sizes in points.
const ROW_HEIGHT: f32 = 16.0;
const GAP: f32 = 18.0;

/// The overlay as triangles, ready for the painter.
pub(super) struct Layer {
    pub shapes: Vec<egui::ClippedPrimitive>,
    pub textures: egui::TexturesDelta,
    pub pixels_per_point: f32,
}

pub(super) struct Overlay {
    state: egui_winit::State,
    pub visible: bool,
}

impl Overlay {
    pub fn new(window: &Window, longest_texture_side: u32) -> Self {
        let context = egui::Context::default();
        context.set_theme(egui::Theme::Dark);
        context.all_styles_mut(|style| {
            style.spacing.item_spacing = vec2(GAP, 4.0);
            style.spacing.interact_size.y = ROW_HEIGHT;
            style.wrap_mode = Some(egui::TextWrapMode::Extend);
        });
        let (scale, side) = (window.scale_factor() as f32, longest_texture_side as usize);
        let state = egui_winit::State::new(context, egui::ViewportId::ROOT, window, Some(scale), None, Some(side));
        Self { state, visible: true }
    }

    /// Returns the overlay, with the corner and the size of the area that it leaves free, in pixels.
    pub fn lay_out(&mut self, window: &Window, readout: &Readout) -> (Layer, DVec2, DVec2) {
        let (input, mut free) = (self.state.take_egui_input(window), Rect::ZERO);
        let context = self.state.egui_ctx();
        let output = context.run_ui(input, |ui| {
            if self.visible {
                bar(ui, Panel::top("figures"), |ui| figures(ui, readout));
                bar(ui, Panel::bottom("keys"), |ui| {
                    gravity_dial(ui, readout.status.gravity);
                    keys(ui);
                });
            }
            free = ui.available_rect_before_wrap();
        });
        let pixels_per_point = output.pixels_per_point;
        let shapes = context.tessellate(output.shapes, pixels_per_point);
        let pixels = |points: egui::Vec2| glam::Vec2::new(points.x, points.y).as_dvec2() * f64::from(pixels_per_point);
        let layer = Layer { shapes, textures: output.textures_delta, pixels_per_point };
        (layer, pixels(free.min.to_vec2()), pixels(free.size()))
    }
}

fn bar(ui: &mut Ui, panel: Panel, contents: impl FnOnce(&mut Ui)) {
    let frame = egui::Frame::new().fill(BAR).inner_margin(egui::Margin::symmetric(12, 6));
    panel.frame(frame).resizable(false).show_separator_line(false).show(ui, |ui| ui.horizontal_wrapped(contents));
}

fn figures(ui: &mut Ui, readout: &Readout) {
    let (status, [rate, speed]) = (readout.status, readout.rates());
    ui.colored_label(BRIGHT, &readout.scene);
    ui.colored_label(BRIGHT, readout.count());
    slot(ui, 48.0, BRIGHT, rate);
    slot(ui, 100.0, BRIGHT, speed);
    slot(ui, 64.0, BRIGHT, format!("t = {} s", significant(status.time, 3)));
    slot(ui, 76.0, DIM, format!("{} substeps", status.substeps));
    ui.colored_label(DIM, &readout.engine);
}

/// Text with at least `width` points of room, so that a changing number does not shake what follows it.
fn slot(ui: &mut Ui, width: f32, colour: Color32, text: String) {
    let galley = ui.painter().layout_no_wrap(text, egui::TextStyle::Body.resolve(ui.style()), colour);
    let (rect, _) = ui.allocate_exact_size(vec2(galley.size().x.max(width), galley.size().y), Sense::hover());
    ui.painter().galley(rect.min, galley, colour);
}

/// An arrow along gravity, if there is any.
fn gravity_dial(ui: &mut Ui, gravity: DVec2) {
    let Some(direction) = gravity.try_normalize() else { return };
    let centre = ui.allocate_exact_size(vec2(ROW_HEIGHT, ROW_HEIGHT), Sense::hover()).0.center();
    let half = vec2(direction.x as f32, -direction.y as f32) * ROW_HEIGHT / 2.0;
    ui.painter().arrow(centre - half, 2.0 * half, Stroke::new(1.5, BRIGHT));
}

fn keys(ui: &mut Ui) {
    for (key, meaning) in HINTS {
        let mut text = egui::text::LayoutJob::default();
        for part in [RichText::new(format!("{key} ")).color(BRIGHT), RichText::new(meaning).color(DIM)] {
            part.append_to(&mut text, ui.style(), egui::FontSelection::Default, egui::Align::Center);
        }
        ui.label(text);
    }
}
