//! The bars, the panel and all else that egui draws over the world.

mod bars;
mod caption;
mod gallery;
mod legend;
mod notes;
mod overlays;
mod panel;
mod plots;
mod words;

use std::time::Duration;

use egui::{Color32, Order, Rect, Ui, vec2};
use glam::DVec2;
use winit::event::WindowEvent;
use winit::window::Window;

pub(crate) use self::caption::Caption;
pub(super) use self::notes::Loading;
use self::panel::Panel;
pub(super) use self::words::title;
use super::ui_state::UiState;
use crate::world::things::Colour;

const BAR: Color32 = Color32::from_rgb(20, 23, 33);
const CONTROL: Color32 = Color32::from_rgb(39, 44, 60);
const BRIGHT: Color32 = Color32::from_rgb(228, 232, 242);
const DIM: Color32 = Color32::from_rgb(156, 164, 184);
const ACCENT: Color32 = Color32::from_rgb(52, 98, 190);
const ALARM: Color32 = Color32::from_rgb(255, 110, 110);

/// The interface as triangles, ready for the painter.
pub(super) struct Layer {
    pub shapes: Vec<egui::ClippedPrimitive>,
    pub textures: egui::TexturesDelta,
    pub pixels_per_point: f32,
}

pub(super) struct Interface {
    state: egui_winit::State,
    panel: Panel,
    /// The part of the window that shows the world, and the pointer, in points.
    free: Rect,
    pointer: egui::Pos2,
}

impl Interface {
    pub fn new(window: &Window, longest_texture_side: u32) -> Self {
        let context = egui::Context::default();
        context.set_theme(egui::Theme::Dark);
        context.all_styles_mut(style);
        context.options_mut(|options| {
            options.zoom_with_keyboard = false;
            // A slow picture between a press and its release must not spoil the click.
            options.input_options.max_click_duration = 10.0;
        });
        let (scale, side) = (window.scale_factor() as f32, longest_texture_side as usize);
        let state = egui_winit::State::new(context, egui::ViewportId::ROOT, window, Some(scale), None, Some(side));
        Self { state, panel: Panel::default(), free: Rect::NOTHING, pointer: egui::Pos2::ZERO }
    }

    /// Returns whether the event is for the interface, and not for the world.
    pub fn on_event(&mut self, window: &Window, event: &WindowEvent) -> bool {
        let context = self.state.egui_ctx().clone();
        let is_key = matches!(event, WindowEvent::KeyboardInput { .. });
        if is_key && !context.egui_wants_keyboard_input() {
            return false;
        }
        let _ = self.state.on_window_event(window, event);
        if let WindowEvent::CursorMoved { position, .. } = event {
            self.pointer = egui::pos2(position.x as f32, position.y as f32) / window.scale_factor() as f32;
        }
        // Hit-test here, because egui's own answer dates from its last layout.
        let covered = context.layer_id_at(self.pointer).is_some_and(|layer| layer.order != Order::Background);
        is_key || covered || !self.free.contains(self.pointer) || context.egui_is_using_pointer()
    }

    /// Lays out the UI. Returns its layer, and how long that stays valid without input.
    pub fn lay_out(
        &mut self,
        window: &Window,
        mut ui_state: Option<&mut UiState>,
        loading: Option<Loading>,
    ) -> (Layer, Duration) {
        let (mut input, context) = (self.state.take_egui_input(window), self.state.egui_ctx().clone());
        let mut output = egui::FullOutput::default();
        let mut show = |ui: &mut Ui| {
            match &mut ui_state {
                Some(ui_state) => self.show(ui, ui_state),
                None => drop(ui.painter().rect_filled(ui.max_rect(), 0, BAR)),
            }
            loading.into_iter().for_each(|loading| notes::show_loading(ui, loading));
        };
        // A slider misses a press and release within one layout, as when drawing is slow, so lay out between them.
        while let Some(release) = quick_release(&input.events) {
            let later = input.events.split_off(release);
            output.append(context.run_ui(input.clone(), &mut show));
            input.events = later;
        }
        output.append(context.run_ui(input, &mut show));
        self.state.handle_platform_output(window, output.platform_output);
        let lasts = output.viewport_output.values().map(|viewport| viewport.repaint_delay).min();
        let shapes = context.tessellate(output.shapes, output.pixels_per_point);
        let layer = Layer { shapes, textures: output.textures_delta, pixels_per_point: output.pixels_per_point };
        (layer, lasts.unwrap_or(Duration::MAX))
    }

    fn show(&mut self, ui: &mut Ui, ui_state: &mut UiState) {
        if ui_state.shows_bars {
            bars::show(ui, ui_state);
        }
        if ui_state.shows_bars && ui_state.shows_panel {
            self.panel.show(ui, ui_state);
        } else {
            ui_state.controls.timing = false;
        }
        let (free, scale) = (ui.available_rect_before_wrap(), f64::from(ui.pixels_per_point()));
        if std::mem::replace(&mut self.free, free) != free {
            // A bar that has changed its height is in the right place only on the next layout.
            ui.ctx().request_discard("the bars have moved");
            ui.ctx().request_repaint();
        }
        let pixels = |points: egui::Vec2| DVec2::new(points.x.into(), points.y.into()) * scale;
        ui_state.navigation.area = (pixels(free.min.to_vec2()), pixels(free.size()));
        ui_state.pixels_per_point = scale;
        overlays::show(ui, ui_state.feedback(), free);
        notes::show(ui, ui_state, free);
    }
}

/// The index of the first release that follows a press.
fn quick_release(events: &[egui::Event]) -> Option<usize> {
    use egui::Event::{self, PointerButton};
    let is = |down: bool| move |event: &Event| matches!(*event, PointerButton { pressed, .. } if pressed == down);
    let press = events.iter().position(is(true))?;
    Some(press + events[press..].iter().position(is(false))?)
}

fn style(style: &mut egui::Style) {
    // An animation costs several redraws, whose CPU time a software adapter would take from the simulation.
    style.animation_time = 0.0;
    style.spacing.item_spacing = vec2(6.0, 5.0);
    style.spacing.button_padding = vec2(7.0, 2.0);
    style.interaction.selectable_labels = false;
    let visuals = &mut style.visuals;
    (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) = (BAR, BAR, Color32::from_rgb(13, 15, 23));
    (visuals.selection.bg_fill, visuals.selection.stroke.color) = (ACCENT, Color32::WHITE);
    (visuals.slider_trailing_fill, visuals.indent_has_left_vline) = (true, false);
    let widgets = &mut visuals.widgets;
    (widgets.noninteractive.fg_stroke.color, widgets.noninteractive.bg_stroke.color) = (DIM, CONTROL);
    (widgets.inactive.bg_fill, widgets.inactive.weak_bg_fill, widgets.inactive.fg_stroke.color) =
        (CONTROL, CONTROL, BRIGHT);
    let hovered = Color32::from_rgb(58, 65, 88);
    (widgets.hovered.bg_fill, widgets.hovered.weak_bg_fill) = (hovered, hovered);
}

fn colour([red, green, blue]: Colour) -> Color32 {
    Color32::from_rgb(red, green, blue)
}
