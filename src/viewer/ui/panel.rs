//! The panel at the side.

use std::ops::RangeInclusive;

use egui::{CollapsingHeader, ComboBox, Grid, ProgressBar, Response, RichText, Slider, SliderClamping, Ui};
use glam::DVec2;

use super::gallery::Gallery;
use super::plots::Plots;
use super::{BAR, BRIGHT, words};
use crate::backend::report::Stage;
use crate::viewer::run::{Command, SaveKind};
use crate::viewer::significant::significant;
use crate::viewer::ui_state::{Action, COLOURING_HINTS, HEATING, OVERLAY_HINTS, TIME_SCALES, UiState};
use crate::world::look::{Colouring, LinkStyle, Overlay};
use crate::{Backend, BroadPhase};

/// In points.
const WIDTH: f32 = 292.0;
/// The maximum of the particle count slider. A larger count can be typed.
const MAX_SLIDER_COUNT: usize = 2_000_000;

#[derive(Clone, Copy, Default, PartialEq)]
enum Tab {
    #[default]
    Physics,
    Scenes,
    Engine,
}

const TABS: [(Tab, &str); 3] = [(Tab::Physics, "Physics"), (Tab::Scenes, "Scenes"), (Tab::Engine, "Engine")];

#[derive(Default)]
pub(super) struct Panel {
    tab: Tab,
    gallery: Gallery,
    plots: Plots,
    /// The pending particle count, while its slider is held or its number is being typed.
    count: Option<usize>,
    /// Gravity's direction in degrees, anticlockwise from straight down. Kept here so that it survives zero gravity.
    tilt: f64,
    /// The material that the sliders edit, or none for every material.
    material: Option<usize>,
}

impl Panel {
    pub fn show(&mut self, ui: &mut Ui, ui_state: &mut UiState) {
        let frame = egui::Frame::new().fill(BAR).inner_margin(egui::Margin::symmetric(10, 4));
        let panel = egui::Panel::left("panel").frame(frame).resizable(false).show_separator_line(false);
        panel.exact_size(WIDTH).show(ui, |ui| {
            ui.columns_const(|columns: &mut [Ui; 3]| {
                for (ui, (tab, name)) in columns.iter_mut().zip(TABS) {
                    let button = egui::Button::new(name).selected(self.tab == tab);
                    if ui.add_sized([ui.available_width(), 22.0], button).clicked() {
                        self.tab = tab;
                    }
                }
            });
            ui_state.controls.timing = self.tab == Tab::Engine;
            egui::ScrollArea::vertical().id_salt(self.tab as u8).auto_shrink(false).show(ui, |ui| match self.tab {
                Tab::Physics => {
                    section(ui, "World", |ui| self.physics(ui, ui_state));
                    section(ui, "Look", |ui| look(ui, ui_state));
                    section(ui, "Plots", |ui| self.plots.show(ui, ui_state));
                }
                Tab::Scenes => {
                    section(ui, "Save", |ui| save(ui, ui_state));
                    section(ui, "Open one of these, or drop a file", |ui| self.gallery.show(ui, ui_state));
                }
                Tab::Engine => section(ui, "Back end and time per frame", |ui| engine(ui, ui_state)),
            });
        });
    }

    fn physics(&mut self, ui: &mut Ui, ui_state: &mut UiState) {
        Grid::new("physics").num_columns(2).show(ui, |ui| {
            ui.spacing_mut().slider_width = 120.0;
            self.count(ui, ui_state);
            let controls = &mut ui_state.controls;
            let scales = TIME_SCALES[0]..=TIME_SCALES[1];
            row(
                ui,
                "Time scale",
                Slider::new(&mut controls.time_scale, scales)
                    .logarithmic(true)
                    .clamping(SliderClamping::Edits)
                    .suffix("×")
                    .max_decimals(3),
            );

            let mut strength = controls.gravity.length();
            if strength > 0.0 {
                self.tilt = DVec2::NEG_Y.angle_to(controls.gravity).to_degrees() + 0.0;
            }
            let strengthened =
                row(ui, "Gravity", open_slider(&mut strength, 0.0..=30.0).suffix(" m/s²").max_decimals(2));
            let tilted = row(ui, "Tilt", open_slider(&mut self.tilt, -180.0..=180.0).suffix("°").max_decimals(0));
            if strengthened.changed() || tilted.changed() {
                controls.gravity = crate::geometry::turn(self.tilt.to_radians()).rotate(DVec2::NEG_Y) * strength;
            }
            self.materials(ui, ui_state);
            ui.label("Speeds");
            ui.horizontal(|ui| {
                for (name, hint, factor) in
                    [("Cool", "Take a fifth of", 1.0 / HEATING), ("Heat", "Add a quarter to", HEATING)]
                {
                    if ui.button(name).on_hover_text(format!("{hint} the kinetic energy")).clicked() {
                        ui_state.send(Command::Heat(factor.sqrt()));
                    }
                }
            });
        });
    }

    /// The scene is loaded again only once the number is settled.
    fn count(&mut self, ui: &mut Ui, ui_state: &mut UiState) {
        let loaded = ui_state.status.scene.count();
        // A scene that starts empty has nothing to rescale.
        if loaded == 0 {
            return;
        }
        let mut count = self.count.unwrap_or(loaded);
        let slider = Slider::new(&mut count, 1..=MAX_SLIDER_COUNT).logarithmic(true).clamping(SliderClamping::Never);
        let response = row(ui, "Particles", slider).on_hover_text("Starts the scene again, resized to suit");
        self.count =
            (response.is_pointer_button_down_on() || response.dragged() || response.has_focus()).then_some(count);
        if self.count.is_none() && count != loaded {
            ui_state.send(Command::Count(count));
        }
    }

    fn materials(&mut self, ui: &mut Ui, ui_state: &mut UiState) {
        let materials = &mut ui_state.controls.materials;
        self.material.take_if(|index| *index >= materials.len());
        if materials.len() > 1 {
            let name = |choice: Option<usize>| choice.map_or("every material", |index| &materials[index].name);
            ui.label("Material");
            ComboBox::from_id_salt("material").selected_text(name(self.material)).show_ui(ui, |ui| {
                for choice in [None].into_iter().chain((0..materials.len()).map(Some)) {
                    ui.selectable_value(&mut self.material, choice, name(choice));
                }
            });
            ui.end_row();
        }
        // For "every material", show the material of the scene's last particle, since `default` may be unused.
        let usual = ui_state.status.scene.world().particles.last().map_or(0, |particle| particle.material);
        let mut shown = materials[self.material.unwrap_or(usual).min(materials.len() - 1)].clone();
        let chosen = self.material.map_or(0..materials.len(), |index| index..index + 1);
        if row(ui, "Restitution", coefficient(&mut shown.restitution, 1.0)).changed() {
            materials[chosen.clone()].iter_mut().for_each(|material| material.restitution = shown.restitution);
        }
        if row(ui, "Friction", coefficient(&mut shown.friction, 1.5)).changed() {
            materials[chosen].iter_mut().for_each(|material| material.friction = shown.friction);
        }
    }
}

fn section(ui: &mut Ui, name: &str, contents: impl FnOnce(&mut Ui)) {
    ui.add_space(2.0);
    CollapsingHeader::new(RichText::new(name).color(BRIGHT).size(14.0))
        .default_open(true)
        .show_unindented(ui, contents);
}

fn row(ui: &mut Ui, name: &str, slider: Slider) -> Response {
    ui.label(name);
    let response = ui.add(slider);
    ui.end_row();
    response
}

fn coefficient(value: &mut f64, max: f64) -> Slider<'_> {
    Slider::new(value, 0.0..=max).clamping(SliderClamping::Edits).max_decimals(2)
}

/// A slider that accepts typed values outside its range.
fn open_slider(value: &mut f64, range: RangeInclusive<f64>) -> Slider<'_> {
    Slider::new(value, range).clamping(SliderClamping::Never)
}

fn look(ui: &mut Ui, ui_state: &mut UiState) {
    let look = &mut ui_state.controls.look;
    ui.spacing_mut().button_padding.x = 4.0;
    ui.spacing_mut().item_spacing.x = 3.0;
    ui.label("Colour by");
    ui.horizontal_wrapped(|ui| {
        let now = look.colouring.unwrap_or(ui_state.render_state.colouring);
        for (colouring, hint) in Colouring::ALL.into_iter().zip(COLOURING_HINTS) {
            let button = egui::Button::new(colouring.name()).selected(colouring == now);
            if ui.add(button).on_hover_text(hint).clicked() && colouring != now {
                (look.colouring, look.top) = (Some(colouring), None);
            }
        }
    });
    ui.label("Overlays");
    ui.horizontal_wrapped(|ui| {
        for (overlay, hint) in Overlay::ALL.into_iter().zip(OVERLAY_HINTS) {
            let shown = look.shows(overlay);
            if ui.add(egui::Button::new(overlay.name()).selected(shown)).on_hover_text(hint).clicked() {
                look.overlays.retain(|&other| other != overlay);
                look.overlays.extend((!shown).then_some(overlay));
            }
        }
    });
    ui.horizontal_wrapped(|ui| {
        ui.label("Links");
        let hints = ["Blue if squeezed, and red if stretched", "In the colours of their particles", "Not drawn"];
        for (style, hint) in LinkStyle::ALL.into_iter().zip(hints) {
            let chosen = look.links == Some(style);
            if ui.add(egui::Button::new(style.name()).selected(chosen)).on_hover_text(hint).clicked() {
                look.links = (!chosen).then_some(style);
            }
        }
    });
}

fn engine(ui: &mut Ui, ui_state: &mut UiState) {
    let (controls, status) = (&mut ui_state.controls, &ui_state.status);
    Grid::new("engine").num_columns(2).show(ui, |ui| {
        ui.label("Back end");
        ui.horizontal(|ui| {
            [Backend::Cpu, Backend::Gpu].map(|it| ui.selectable_value(&mut controls.backend, it, words::backend(it)))
        });
        ui.end_row();
        ui.label("Broad phase");
        let chosen = match controls.broad_phase {
            BroadPhase::Auto => format!("auto ({})", status.broad_phase.name()),
            strategy => strategy.name().into(),
        };
        ComboBox::from_id_salt("broad phase").selected_text(chosen).show_ui(ui, |ui| {
            for &strategy in [BroadPhase::Auto].iter().chain(BroadPhase::ALL) {
                ui.selectable_value(&mut controls.broad_phase, strategy, strategy.name());
            }
        });
        ui.end_row();
        let total: f64 = status.stage_times.iter().sum();
        for (name, seconds) in Stage::NAMES.into_iter().zip(status.stage_times) {
            let text = format!("{} ms", significant(1e3 * seconds, 2));
            ui.label(name);
            ui.add(
                ProgressBar::new((seconds / total.max(1e-9)) as f32).text(text).corner_radius(2).desired_width(180.0),
            );
            ui.end_row();
        }
    });
    ui.checkbox(&mut controls.checking, "Check CPU against GPU")
        .on_hover_text("Runs both, and compares every frame (K)");
}

fn save(ui: &mut Ui, ui_state: &mut UiState) {
    let send = |kind| Action::Send(Command::Save(kind));
    ui.horizontal_wrapped(|ui| {
        for (name, hint, action) in [
            ("Picture", "The world as it is shown (S)", Action::Screenshot),
            ("Log", "Energy, pressure and more, a row for each frame (Shift-S)", send(SaveKind::Log)),
            ("Scene", "The world as you have left it, as a scene file (Ctrl-S)", send(SaveKind::Scene)),
            ("Checkpoint", "The whole run, to be resumed exactly", send(SaveKind::Checkpoint)),
        ] {
            if ui.button(name).on_hover_text(hint).clicked() {
                ui_state.act(action);
            }
        }
    });
}
