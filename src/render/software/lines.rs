//! Draws links, the insides of blobs, and the overlays, as `shaders/draw/links.wgsl` and `overlays.wgsl` do.

use std::collections::HashMap;
use std::f64::consts::TAU;

use glam::DVec2;

use super::discs::{for_each_image, turns};
use super::pixmap::Pixmap;
use crate::render::figure::GROUND;
use crate::render::lines::{LineBatch, LineStyle};
use crate::render::link_table::{MIN_TOP_STRAIN, shows_strain};
use crate::render::palette::{STRAIN_COLOURS, mix, opaque};
use crate::render::{Camera, RenderState};
use crate::world::link_set::Blob;
use crate::world::look::{LinkStyle, Look, Overlay};
use crate::world::things::Colour;
use crate::{ContactForce, LinkEnd, LinkForce, LinkKind, Result, Simulation};

/// The strain at the ends of the scale of sprung links that cannot break.
const TOP_SPRUNG_STRAIN: f64 = 0.3;
/// Half the width of a rod or a string, in pixels; and that of a bond, over its grains' radius.
const LINE: f32 = 0.85;
const WAIST: f64 = 0.85;
const SLACK: Colour = [128, 133, 148];
/// The arrow of the top speed, in pixels or in the particle's radii, whichever is more.
const TOP_ARROW: [f64; 2] = [25.0, 4.0];
const MARK: LineStyle = (1.2, [255; 4]);
const NORMAL: LineStyle = (1.2, [130, 230, 255, 255]);
const FORCE_COLOURS: [Colour; 2] = [[255, 120, 60], [255, 244, 190]];

/// The links and the contacts of one moment.
#[derive(Default)]
pub(crate) struct HostLines {
    /// In order of id.
    links: Vec<LinkForce>,
    blobs: Vec<Blob>,
    shows_strain: [bool; 2],
    contacts: Vec<ContactForce>,
}

impl HostLines {
    pub fn of(simulation: &mut Simulation, look: &Look, shows_contacts: bool) -> Result<Self> {
        Ok(Self {
            links: if look.links == Some(LinkStyle::Hidden) { Vec::new() } else { simulation.links()? },
            blobs: simulation.world().links.blobs.clone(),
            shows_strain: shows_strain(look),
            contacts: if shows_contacts { simulation.contact_forces()? } else { Vec::new() },
        })
    }
}

/// Finds the slot of the particle at a link's first end.
fn first_slots(render_state: &RenderState) -> impl Fn(&LinkForce) -> Option<usize> {
    let (host, has_links) = (&render_state.in_focus, !render_state.host_lines.links.is_empty());
    let present = (0..host.discs.len()).take_while(|_| has_links).filter(|&slot| !host.discs[slot].is_gone());
    let slots: HashMap<u64, usize> = present.map(|slot| (host.bounds[slot].id.into(), slot)).collect();
    move |link| if let LinkEnd::Particle(id) = link.link.a { slots.get(&id).copied() } else { None }
}

pub(super) fn fill_blobs(pixmap: &mut Pixmap, render_state: &RenderState, camera: &Camera, colours: &[Colour]) {
    let HostLines { links, blobs, .. } = &render_state.host_lines;
    if blobs.is_empty() {
        return;
    }
    let slot_of = first_slots(render_state);
    for blob in blobs {
        let [start, end] = [0, blob.count].map(|past| links.partition_point(|it| it.id < u64::from(blob.first + past)));
        // One that has burst has no inside.
        let Some(slot) = links[start..end].first().filter(|_| end - start == blob.count as usize).and_then(&slot_of)
        else {
            continue;
        };
        let reach = links[start..end].iter().map(|link| DVec2::from(link.branch).length()).sum::<f64>() / 2.0;
        for_each_image(&render_state.space, links[start].point.into(), reach, |first| {
            let mut ring = vec![first];
            links[start..end - 1].iter().for_each(|link| ring.push(ring[ring.len() - 1] + DVec2::from(link.branch)));
            let pixel = |index: usize| camera.pixel_of(ring[index % ring.len()]).as_vec2();
            pixmap.polygon((0..ring.len()).map(|at| [pixel(at), pixel(at + 1)]), mix(GROUND, colours[slot], 0.5));
        });
    }
}

pub(super) fn draw_links(pixmap: &mut Pixmap, render_state: &RenderState, camera: &Camera, colours: &[Colour]) {
    let (HostLines { links, shows_strain, .. }, space) = (&render_state.host_lines, &render_state.space);
    let rigid = links.iter().filter(|it| it.link.stiffness.is_none() && it.tension != 0.0);
    let (top_strain, slot_of) =
        (rigid.fold(MIN_TOP_STRAIN, |top, it| top.max(it.strain.abs())), first_slots(render_state));
    for force @ LinkForce { link, strain, tension, .. } in links {
        let is_thick = link.kind.replaces_contact();
        let (radius, plain) = match slot_of(force).filter(|_| is_thick) {
            Some(slot) => {
                let share = if link.kind == LinkKind::Bond { WAIST } else { 1.0 };
                let radius = share * space.radius(&render_state.in_focus.discs[slot]) * camera.scale;
                (LINE.max(radius as f32), colours[slot])
            }
            None => (LINE, STRAIN_COLOURS[1]),
        };
        let top = if link.stiffness.is_some() { TOP_SPRUNG_STRAIN } else { top_strain };
        let tone = link.strength.map_or(strain / top, |strength| tension / strength).clamp(-1.0, 1.0);
        let shown = if shows_strain[usize::from(is_thick)] { tone.abs() * (2.0 - tone.abs()) } else { 0.0 };
        let colour = match link.kind {
            LinkKind::String if *tension == 0.0 => SLACK,
            _ => mix(plain, STRAIN_COLOURS[if tone > 0.0 { 2 } else { 0 }], shown),
        };
        let branch = DVec2::from(force.branch);
        for_each_image(space, force.point.into(), branch.length(), |start| {
            pixmap.capsule([start, start + branch].map(|end| camera.pixel_of(end).as_vec2()), radius, colour);
        });
    }
}

pub(super) fn add_overlays(lines: &mut LineBatch, render_state: &RenderState) {
    let (space, shows) = (&render_state.space, |overlay| render_state.overlays.contains(&overlay));
    let discs = render_state.in_focus.discs.iter().enumerate().filter(|(_, disc)| !disc.is_gone());
    for (slot, disc) in discs.take_while(|_| shows(Overlay::Velocity) || shows(Overlay::Spin)) {
        let (centre, radius, velocity) = (space.point(disc.position), space.radius(disc), space.velocity(disc));
        let arrow = velocity / render_state.top_speed * (TOP_ARROW[0] / lines.camera.scale).max(TOP_ARROW[1] * radius);
        if shows(Overlay::Velocity) && arrow.length() * lines.camera.scale > 2.0 {
            lines.arrow(centre, arrow, MARK);
        }
        if shows(Overlay::Spin) && radius * lines.camera.scale > 3.0 {
            let heading = match render_state.in_focus.angles.is_empty() {
                true => velocity.normalize_or_zero(),
                false => DVec2::from_angle(TAU * turns(render_state, slot)),
            };
            lines.line(centre, centre + 0.85 * radius * heading, MARK);
        }
    }
    let top_force = f64::from(render_state.top_force) * space.units.mass * space.units.acceleration();
    for contact in &render_state.host_lines.contacts {
        let (point, normal) = (DVec2::from(contact.point), DVec2::from(contact.normal));
        let half = DVec2::from(contact.branch) / 2.0;
        if shows(Overlay::Forces) {
            let share = (DVec2::from(contact.force).length() / top_force).min(1.0);
            let width = (share * half.length() * lines.camera.scale).max(0.5);
            lines.line(point - half, point + half, (width, opaque(mix(FORCE_COLOURS[0], FORCE_COLOURS[1], share))));
        }
        if shows(Overlay::Normals) {
            let tick = 0.4 * half.length() * normal;
            lines.line(point - tick, point + tick, NORMAL);
        }
    }
}
