//! Draws the [`Feedback`] round the pointer.

use egui::{Align2, Color32, CursorIcon, Pos2, Rect, Shape, Stroke, Ui, vec2};
use glam::DVec2;

use super::BRIGHT;
use super::notes::{card, fill};
use crate::render::palette::Tint;
use crate::viewer::ui_state::{Cursor, Feedback, Label, Mark};

pub(super) fn show(ui: &Ui, Feedback { marks, labels, cursor }: Feedback, free: Rect) {
    ui.painter_at(free).extend(marks.into_iter().map(shape_of));
    for Label { key, beside, heading, lines } in labels {
        let card = card(key, Align2::LEFT_TOP, place(beside) + vec2(14.0, 14.0));
        fill(ui, card.constrain_to(free).interactable(false), |ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            ui.colored_label(BRIGHT, heading);
            lines.iter().for_each(|line| drop(ui.label(line)));
        });
    }
    if let Some(cursor) = cursor {
        ui.ctx().set_cursor_icon(match cursor {
            Cursor::Default => CursorIcon::Default,
            Cursor::Move => CursorIcon::Move,
            Cursor::Grab => CursorIcon::Grab,
            Cursor::Grabbing => CursorIcon::Grabbing,
            Cursor::Crosshair => CursorIcon::Crosshair,
        });
    }
}

fn shape_of(mark: Mark) -> Shape {
    let colour32 = |[red, green, blue, alpha]: Tint| Color32::from_rgba_unmultiplied(red, green, blue, alpha);
    match mark {
        Mark::Line { points, width, colour, dashed } => {
            let (points, stroke) =
                (Vec::from_iter(points.into_iter().map(place)), Stroke::new(width as f32, colour32(colour)));
            if dashed { Shape::dashed_line(&points, stroke, 8.0, 4.0).into() } else { Shape::line(points, stroke) }
        }
        Mark::Ring { centre, radius, colour } => {
            Shape::circle_stroke(place(centre), radius as f32, Stroke::new(1.5, colour32(colour)))
        }
        Mark::Dot { centre, radius, colour } => Shape::circle_filled(place(centre), radius as f32, colour32(colour)),
    }
}

fn place(point: DVec2) -> Pos2 {
    point.as_vec2().to_array().into()
}
