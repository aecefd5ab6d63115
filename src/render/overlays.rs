//! The overlays that are made of lines.

use std::f64::consts::PI;

use super::RenderState;
use super::palette::{SPEED_PALETTE, along, mix, opaque};
use super::pen::{Ink, Pen};
use crate::math::hash_u32;
use crate::world::look::Overlay;

/// Each arrow of velocity has about a square of this side to itself, in pixels.
const ARROW_ROOM: f64 = 14.0;
const ARROW: Ink = (1.2, [240, 244, 255, 235]);
const CONTACT_NORMAL: [u8; 4] = [140, 255, 170, 255];
const BOX: [u8; 3] = [120, 220, 200];
/// The force of the heaviest line, over the mean.
const TOP_FORCE: f64 = 4.0;

/// `lag` is how long before the sight the particles are drawn, in s.
pub(super) fn draw(pen: &mut Pen, render_state: &RenderState, lag: f64) {
    let shows = |overlay| render_state.overlays.contains(&overlay);
    if shows(Overlay::Cells) {
        boxes(pen, render_state);
    }
    if shows(Overlay::Forces) {
        forces(pen, render_state);
    }
    if shows(Overlay::Normals) {
        contact_normals(pen, render_state);
    }
    if shows(Overlay::Velocity) {
        velocities(pen, render_state, lag);
    }
}

/// Boxes fade as they shrink, so that a fine grid leaves the picture under it visible.
fn boxes(pen: &mut Pen, render_state: &RenderState) {
    for &[low, high] in &render_state.boxes {
        let side = (high - low).max_element() * pen.camera.scale;
        let ink = (1.0, [BOX[0], BOX[1], BOX[2], (8.0 * side).min(130.0) as u8]);
        let corners = [low, low.with_x(high.x), high, low.with_y(high.y)];
        (0..4).for_each(|corner| pen.line(corners[corner], corners[(corner + 1) % 4], ink));
    }
}

fn forces(pen: &mut Pen, render_state: &RenderState) {
    let mean = render_state.links.iter().map(|link| link.force).sum::<f64>() / render_state.links.len() as f64;
    let mut links: Vec<_> =
        render_state.links.iter().filter(|link| link.force > 0.0 && pen.sees(link.centre, link.point)).collect();
    links.sort_by(|a, b| a.force.total_cmp(&b.force));
    for link in links {
        let share = (link.force / (TOP_FORCE * mean)).min(1.0);
        let width = share * (0.9 * link.centre.distance(link.point) * pen.camera.scale).clamp(1.5, 14.0);
        let colour = mix(along(&SPEED_PALETTE, 0.55 + 0.45 * share), [255; 3], 0.3);
        pen.line(link.centre, link.point, (width, opaque(colour)));
    }
}

/// From each point of contact into the particle that it pushes.
fn contact_normals(pen: &mut Pen, render_state: &RenderState) {
    for link in &render_state.links {
        let inward = 0.6 * (link.centre - link.point);
        let width = (0.2 * inward.length() * pen.camera.scale).min(1.4);
        if width > 0.6 {
            pen.arrow(link.point, inward, (width, CONTACT_NORMAL));
        } else {
            pen.line(link.point, link.point + inward, (width, CONTACT_NORMAL));
        }
    }
}

/// Where particles are too small to have an arrow each, a fixed sample of them have one.
fn velocities(pen: &mut Pen, render_state: &RenderState, lag: f64) {
    let (units, scale) = (render_state.stage.units, pen.camera.scale);
    let (count, radii) = render_state
        .host_particles
        .iter()
        .fold((0.0, 0.0), |(count, sum), (_, disc)| (count + 1.0, sum + f64::from(disc.radius)));
    let mean_radius = radii / count * units.length * scale;
    let seconds = f64::max(4.0 * mean_radius, 1.8 * ARROW_ROOM) / scale / render_state.top_speed;
    for (id, disc) in render_state.host_particles.iter() {
        let area = PI * (render_state.stage.radius(disc) * scale).powi(2);
        if f64::from(hash_u32(id)) / f64::from(u32::MAX) * ARROW_ROOM * ARROW_ROOM < 2.0 * area {
            let velocity = render_state.stage.velocity(disc);
            let offset = velocity.clamp_length_max(2.0 * render_state.top_speed) * seconds;
            if offset.length() * scale > 1.0 {
                pen.arrow(render_state.stage.point(disc.position) - velocity * lag, offset, ARROW);
            }
        }
    }
}
