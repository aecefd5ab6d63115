//! The force that each resting contact would exert in the next substep, for users to read. It changes no state.

use glam::Vec2;

use super::Substep;
use super::body::Sums;
use super::contact::resting_contact;
use super::gather::{Gatherer, primitives_among};
use super::narrow_phase::{Interaction, collide_particle, collide_wall};
use super::patch::Patches;
use super::reading::Reading;
use crate::layout::lists::{ContactHistory, Entry, PRIMITIVE, WALL};
use crate::planner::frame::{FRAME_END, FrameInput};

/// One contact, as it acts on the particle in `slot`.
pub(crate) struct RestingForce {
    pub slot: usize,
    pub neighbour: u32,
    pub normal: Vec2,
    pub depth: f32,
    pub force: Vec2,
}

/// Every contact once, in order of the lower id. `frame` is the one that led to the state.
pub(crate) fn resting_forces(Reading { view, colliders, .. }: Reading, frame: &FrameInput) -> Vec<RestingForce> {
    let sums: Vec<Sums> = colliders.bodies.iter().map(|_| Sums::default()).collect();
    let step = &Substep::new(frame, FRAME_END, colliders, &sums, view.discs, view.bounds);
    let (mut forces, mut list) = (Vec::new(), Vec::<Entry>::new());
    for slot in view.slots().into_iter().map(|slot| slot as usize) {
        list.clear();
        view.lists.append(slot, &mut list);
        let (me, Gatherer { accel, dt, .. }) = (&view.discs[slot], Gatherer::new(step, slot));
        let mut record = |neighbour, interaction: Interaction, history: ContactHistory| {
            let Some(contact) = interaction.touch.filter(|_| interaction.joined) else { return };
            let impulse = if interaction.too_fast_to_rest {
                Vec2::ZERO
            } else {
                resting_contact(step.params, &contact, history, 1.0).impulse
            };
            forces.push(RestingForce {
                slot,
                neighbour,
                normal: contact.normal,
                depth: contact.depth,
                force: impulse * step.params.inv_h,
            });
        };
        let mut patches = Patches::default();
        for &Entry { neighbour, history, .. } in &list {
            match neighbour {
                ..PRIMITIVE if view.bounds[neighbour as usize].id < view.bounds[slot].id => {}
                ..PRIMITIVE => {
                    record(neighbour, collide_particle(step, slot, neighbour as usize, me.velocity * dt), history)
                }
                PRIMITIVE..WALL => patches.add(
                    step,
                    me,
                    (0, neighbour),
                    (accel, dt),
                    primitives_among(list.iter().map(|entry| entry.neighbour)),
                ),
                _ => record(neighbour, collide_wall(step, me, neighbour - WALL, accel, dt), history),
            }
        }
        let with_history =
            list.iter().filter(|entry| entry.has_history() && (PRIMITIVE..WALL).contains(&entry.neighbour));
        with_history.for_each(|entry| patches.inherit_history(step, me, entry));
        for patch in patches.all() {
            let placed = colliders.place(step.params, me.position, patch.neighbour);
            record(patch.neighbour, patch.interaction(step, me, &placed, accel, dt), patch.history);
        }
    }
    forces
}
