//! Live plots: energy, pressure, and the histogram of speeds against Maxwell's curve.

use std::sync::{Arc, Weak};

use egui::{Color32, Ui};
use egui_plot::{Bar, BarChart, Line, Plot, PlotUi};

use super::{BRIGHT, DIM};
use crate::render::HostParticles;
use crate::viewer::run::Sample;
use crate::viewer::significant::significant;
use crate::viewer::speeds::Speeds;
use crate::viewer::ui_state::UiState;

/// In points.
const HEIGHT: f32 = 76.0;
/// The pressure's mean is over this many frames.
const MEAN_FRAMES: usize = 60;
const KINETIC: Color32 = Color32::from_rgb(255, 150, 110);
const POTENTIAL: Color32 = Color32::from_rgb(110, 170, 255);
const PRESSURE: Color32 = Color32::from_rgb(90, 210, 170);
const SPEEDS: Color32 = Color32::from_rgb(170, 120, 235);
const MAXWELL: Color32 = Color32::from_rgb(255, 220, 120);

#[derive(Default)]
pub(super) struct Plots {
    /// The particles that `speeds` was computed from.
    counted: Weak<HostParticles>,
    speeds: Speeds,
}

impl Plots {
    pub fn show(&mut self, ui: &mut Ui, ui_state: &UiState) {
        let (samples, host_particles) = (&ui_state.status.samples, &ui_state.render_state.sample);
        if !std::ptr::eq(self.counted.as_ptr(), &**host_particles) {
            (self.counted, self.speeds) =
                (Arc::downgrade(host_particles), Speeds::of(host_particles, &ui_state.render_state.space));
        }
        let line = |colour, value: fn(&Sample) -> f64| {
            Line::new("", samples.iter().map(|sample| [sample.time, value(sample)]).collect::<Vec<_>>()).color(colour)
        };
        let total = samples.last().map_or(0.0, |last| last.kinetic + last.potential);
        let heading = [
            (BRIGHT, format!("Energy {} J", significant(total, 4))),
            (KINETIC, "kinetic".into()),
            (POTENTIAL, "potential".into()),
        ];
        plot(ui, &heading, "s", |plot| {
            plot.line(line(POTENTIAL, |sample| sample.potential));
            plot.line(line(BRIGHT, |sample| sample.kinetic + sample.potential));
            plot.line(line(KINETIC, |sample| sample.kinetic));
        });

        let latest = &samples[samples.len().saturating_sub(MEAN_FRAMES)..];
        let mean = latest.iter().map(|sample| sample.pressure).sum::<f64>() / latest.len().max(1) as f64;
        let heading = [(PRESSURE, format!("Pressure {} N/m", significant(mean, 3)))];
        plot(ui, &heading, "s", |plot| plot.line(line(PRESSURE, |sample| sample.pressure)));

        let Speeds { width, bars, curve, temperature } = &self.speeds;
        let heading =
            [(SPEEDS, "Speeds".into()), (MAXWELL, format!("Maxwell, kT = {} J", significant(*temperature, 3)))];
        plot(ui, &heading, "m/s", |plot| {
            let bar = |(bin, &fraction): (usize, &f64)| {
                Bar::new((bin as f64 + 0.5) * width, fraction)
                    .width(0.8 * width)
                    .fill(SPEEDS)
                    .stroke(egui::Stroke::NONE)
            };
            plot.bar_chart(BarChart::new("", bars.iter().enumerate().map(bar).collect()));
            plot.line(Line::new("", curve.clone()).color(MAXWELL).width(1.5));
        });
    }
}

/// `unit` is that of the horizontal axis.
fn plot<'a>(ui: &mut Ui, heading: &[(Color32, String)], unit: &str, contents: impl FnOnce(&mut PlotUi<'a>) + 'a) {
    ui.horizontal(|ui| heading.iter().for_each(|(colour, text)| drop(ui.colored_label(*colour, text))));
    let plot = Plot::new(heading[0].0).height(HEIGHT).include_y(0.0).show_axes(false).show_grid(false);
    let plot = plot.allow_zoom(false).allow_drag(false).allow_scroll(false).allow_boxed_zoom(false);
    let shown = plot.show_x(false).show_y(false).set_margin_fraction(egui::vec2(0.0, 0.08)).show(ui, contents);
    // Label the axis's range above the corner, which takes less room than ticks would.
    let (corner, bounds) = (shown.response.rect.right_top() - egui::vec2(0.0, 7.0), shown.transform.bounds());
    let span = format!("{:.0}–{} {unit}", bounds.min()[0].max(0.0), significant(bounds.max()[0], 2));
    ui.painter().text(corner, egui::Align2::RIGHT_BOTTOM, span, egui::FontId::proportional(11.0), DIM);
}
