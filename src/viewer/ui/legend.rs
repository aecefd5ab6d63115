//! The key to the colours.

use egui::{Mesh, Sense, Ui, vec2};
use glam::DVec2;

use super::{BRIGHT, colour};
use crate::render::palette::{ANGLE_PALETTE, CONTACTS_PALETTE, Legend, STRAIN_COLOURS, by_place};
use crate::viewer::significant::significant;
use crate::world::look::Colouring;
use crate::world::things::Colour;

const MAX_SWATCHES: usize = 8;

pub(super) fn show(ui: &mut Ui, colouring: Colouring, legend: &Legend) {
    match legend {
        Legend::Ramp { palette, top, unit } => {
            let name = if colouring == Colouring::Stress { "shear stress" } else { colouring.name() };
            ui.colored_label(BRIGHT, format!("{name}  0"));
            gradient(ui, vec2(110.0, 9.0), &palette.map(|stop| [stop; 2]));
            ui.colored_label(BRIGHT, format!("{} {unit}", significant(*top, 2)));
        }
        Legend::Counts => {
            ui.spacing_mut().item_spacing.x = 3.0;
            ui.colored_label(BRIGHT, "contacts ");
            for (count, swatch) in CONTACTS_PALETTE.into_iter().enumerate() {
                dot(ui, swatch);
                ui.colored_label(
                    BRIGHT,
                    format!("{count}{}", if count + 1 < CONTACTS_PALETTE.len() { " " } else { "+" }),
                );
            }
        }
        Legend::Angles => {
            let half = ANGLE_PALETTE.len() / 2;
            let columns: Vec<_> = (half..=3 * half).map(|stop| [ANGLE_PALETTE[stop % (2 * half)]; 2]).collect();
            ui.colored_label(BRIGHT, "angle  −180°");
            gradient(ui, vec2(110.0, 9.0), &columns);
            ui.colored_label(BRIGHT, "180°");
        }
        Legend::Swatches(swatches) => {
            let shown = &swatches[..swatches.len().min(MAX_SWATCHES)];
            for (index, (name, swatch)) in shown.iter().enumerate() {
                dot(ui, *swatch);
                if shown.get(index + 1).is_none_or(|next| next.0 != *name) {
                    ui.colored_label(BRIGHT, name);
                }
            }
            if swatches.len() > MAX_SWATCHES {
                ui.label(format!("and {} more", swatches.len() - MAX_SWATCHES));
            }
        }
        Legend::Places => {
            ui.colored_label(BRIGHT, "starting place");
            let columns = [0.0, 0.25, 0.5, 0.75, 1.0].map(|x| [1.0, 0.0].map(|y| by_place(DVec2::new(x, y))));
            gradient(ui, vec2(40.0, 24.0), &columns);
        }
    }
}

/// The key to the colours of links.
pub(super) fn show_strains(ui: &mut Ui) {
    let stops = STRAIN_COLOURS.map(|colour| [colour; 2]);
    ui.colored_label(BRIGHT, "squeezed");
    gradient(ui, vec2(90.0, 9.0), &stops);
    ui.colored_label(BRIGHT, "stretched");
}

fn dot(ui: &mut Ui, swatch: Colour) {
    let rect = ui.allocate_exact_size(vec2(9.0, 9.0), Sense::hover()).0;
    ui.painter().circle_filled(rect.center(), 4.5, colour(swatch));
}

/// Draws a gradient through evenly spaced columns, each with a top and a bottom colour.
fn gradient(ui: &mut Ui, size: egui::Vec2, columns: &[[Colour; 2]]) {
    let (rect, mut mesh) = (ui.allocate_exact_size(size, Sense::hover()).0, Mesh::default());
    for (index, &[top, bottom]) in columns.iter().enumerate() {
        let x = rect.left() + rect.width() * index as f32 / (columns.len() - 1) as f32;
        mesh.colored_vertex(egui::pos2(x, rect.top()), colour(top));
        mesh.colored_vertex(egui::pos2(x, rect.bottom()), colour(bottom));
    }
    (2..mesh.vertices.len() as u32).for_each(|last| mesh.add_triangle(last - 2, last - 1, last));
    ui.painter().add(mesh);
}
