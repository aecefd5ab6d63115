//! The force that each resting contact would exert in the next substep, for users to read. It changes no state.

use glam::Vec2;

use super::Substep;
use super::body::Sums;
use super::contact::resting_contact;
use super::discs::Discs;
use super::motion::dt_of;
use super::narrow_phase::{Approach, Interaction, collide_particles, collide_walls};
use super::patch::{Listed, Patches, place_listed};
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
    let (mut listed, mut patches) = (Vec::new(), Patches::default());
    for slot in view.slots().into_iter().map(|slot| slot as usize) {
        list.clear();
        view.lists.append(slot, &mut list);
        let (me, dt) = (&view.discs[slot], dt_of(step.params, &view.discs[slot]));
        let mut record = |neighbour, interaction: Interaction, history: ContactHistory| {
            let (Interaction { touch, .. }, params) = (&interaction, step.params);
            if interaction.touches && interaction.joined {
                let impulse = resting_contact(params, touch, interaction.rests(), history.into(), 1.0).impulse;
                let (normal, depth) = (touch.normal, touch.depth);
                forces.push(RestingForce { slot, neighbour, normal, depth, force: impulse * params.inv_h });
            }
        };
        for &Entry { neighbour, history, .. } in &list {
            let ends = |_| [slot as u32, neighbour];
            if neighbour >= WALL {
                record(neighbour, collide_walls(0.0, step, true, ends), history);
            } else if neighbour < PRIMITIVE && view.bounds[neighbour as usize].id > view.bounds[slot].id {
                let [me, other] = [me, &view.discs[neighbour as usize]].map(Discs::from);
                let approach = Approach::new(step.params, &me, &other);
                let near = approach.is_near(step, &me, &other);
                record(neighbour, collide_particles(step, [&me, &other], (&approach, near), ends), history);
            }
        }
        let primitives = list.iter().filter(|entry| (PRIMITIVE..WALL).contains(&entry.neighbour));
        place_listed(step, (me, dt), primitives.map(|entry| (0, entry.neighbour, entry.history)), &mut listed);
        let accel = step.acceleration(me, dt);
        patches.find(step, me, &listed, (accel, dt));
        for patch in patches.all() {
            let Listed { neighbour, placed, .. } = &listed[patch.deepest];
            record(*neighbour, patch.interaction(step, me, placed, accel, dt), patch.history);
        }
    }
    forces
}
