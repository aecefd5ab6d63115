//! The overlays that are made of lines.

use std::f64::consts::PI;

use super::RenderState;
use super::lines::{LineBatch, LineStyle};
use super::palette::{SPEED_PALETTE, along, mix, opaque};
use crate::math::hash_u32;
use crate::world::look::Overlay;

/// Velocity arrows are thinned to about one per square of this side, in pixels.
const ARROW_ROOM: f64 = 14.0;
const ARROW: LineStyle = (1.2, [240, 244, 255, 235]);
const CONTACT_NORMAL: [u8; 4] = [140, 255, 170, 255];
const BOX: [u8; 3] = [120, 220, 200];
/// The force that gets the widest line, as a multiple of the mean force.
const TOP_FORCE: f64 = 4.0;

/// `lag` is how long before the render state's time the particles are drawn, in s.
pub(super) fn draw(lines: &mut LineBatch, render_state: &RenderState, lag: f64) {
    let shows = |overlay| render_state.overlays.contains(&overlay);
    if shows(Overlay::Cells) {
        boxes(lines, render_state);
    }
    if shows(Overlay::Forces) {
        forces(lines, render_state);
    }
    if shows(Overlay::Normals) {
        contact_normals(lines, render_state);
    }
    if shows(Overlay::Velocity) {
        velocities(lines, render_state, lag);
    }
}

/// Boxes fade as they shrink, so that a fine grid leaves the picture under it visible.
fn boxes(lines: &mut LineBatch, render_state: &RenderState) {
    for &[low, high] in &render_state.boxes {
        let side = (high - low).max_element() * lines.camera.scale;
        let style = (1.0, [BOX[0], BOX[1], BOX[2], (8.0 * side).min(130.0) as u8]);
        let corners = [low, low.with_x(high.x), high, low.with_y(high.y)];
        (0..4).for_each(|corner| lines.line(corners[corner], corners[(corner + 1) % 4], style));
    }
}

fn forces(lines: &mut LineBatch, render_state: &RenderState) {
    let mean =
        render_state.contacts.iter().map(|contact| contact.force).sum::<f64>() / render_state.contacts.len() as f64;
    let mut contacts: Vec<_> = render_state
        .contacts
        .iter()
        .filter(|contact| contact.force > 0.0 && lines.sees(contact.centre, contact.point))
        .collect();
    contacts.sort_by(|a, b| a.force.total_cmp(&b.force));
    for contact in contacts {
        let fraction = (contact.force / (TOP_FORCE * mean)).min(1.0);
        let width = fraction * (0.9 * contact.centre.distance(contact.point) * lines.camera.scale).clamp(1.5, 14.0);
        let colour = mix(along(&SPEED_PALETTE, 0.55 + 0.45 * fraction), [255; 3], 0.3);
        lines.line(contact.centre, contact.point, (width, opaque(colour)));
    }
}

/// From each point of contact into the particle that it pushes.
fn contact_normals(lines: &mut LineBatch, render_state: &RenderState) {
    for contact in &render_state.contacts {
        let inward = 0.6 * (contact.centre - contact.point);
        let width = (0.2 * inward.length() * lines.camera.scale).min(1.4);
        if width > 0.6 {
            lines.arrow(contact.point, inward, (width, CONTACT_NORMAL));
        } else {
            lines.line(contact.point, contact.point + inward, (width, CONTACT_NORMAL));
        }
    }
}

/// Draws velocity arrows. Where particles are too small for one each, a fixed sample is chosen by hashing ids.
fn velocities(lines: &mut LineBatch, render_state: &RenderState, lag: f64) {
    let (units, scale) = (render_state.space.units, lines.camera.scale);
    let (count, radii) = render_state
        .host_particles
        .iter()
        .fold((0.0, 0.0), |(count, sum), (_, disc)| (count + 1.0, sum + f64::from(disc.radius)));
    let mean_radius = radii / count * units.length * scale;
    let seconds = f64::max(4.0 * mean_radius, 1.8 * ARROW_ROOM) / scale / render_state.top_speed;
    for (id, disc) in render_state.host_particles.iter() {
        let area = PI * (render_state.space.radius(disc) * scale).powi(2);
        if f64::from(hash_u32(id)) / f64::from(u32::MAX) * ARROW_ROOM * ARROW_ROOM < 2.0 * area {
            let velocity = render_state.space.velocity(disc);
            let offset = velocity.clamp_length_max(2.0 * render_state.top_speed) * seconds;
            if offset.length() * scale > 1.0 {
                lines.arrow(render_state.space.point(disc.position) - velocity * lag, offset, ARROW);
            }
        }
    }
}
