//! The support that each contact of a state would give in its next substep, for users to read. It moves nothing.

use glam::Vec2;

use super::Substep;
use super::body::Sums;
use super::contact::support;
use super::gather::{Gatherer, features_among};
use super::meeting::{Meeting, meet_particle, meet_wall};
use super::patch::Patches;
use crate::backend::reading::Reading;
use crate::layout::lists::{Entry, FEATURE, Memory, WALL};
use crate::planner::frame::{FRAME_END, Frame};

/// One contact, from the side of a particle.
pub(crate) struct Pressing {
    pub slot: usize,
    pub neighbour: u32,
    pub normal: Vec2,
    pub depth: f32,
    pub force: Vec2,
}

/// Every contact once, in order of the lower id. `frame` is the one that led to the state.
pub(crate) fn pressings(Reading { view, solids, .. }: Reading, frame: &Frame) -> Vec<Pressing> {
    let sums: Vec<Sums> = solids.bodies.iter().map(|_| Sums::default()).collect();
    let step = &Substep::new(frame, FRAME_END, solids, &sums, view.discs, view.bounds);
    let (mut all, mut list) = (Vec::new(), Vec::<Entry>::new());
    for slot in view.slots().into_iter().map(|slot| slot as usize) {
        list.clear();
        view.lists.append(slot, &mut list);
        let (me, Gatherer { pull, span, .. }) = (&view.discs[slot], Gatherer::new(step, slot));
        let mut press = |neighbour, meeting: Meeting, memory: Memory| {
            let Some(touch) = meeting.touch.filter(|_| meeting.joined) else { return };
            let impulse = if meeting.fleeting { Vec2::ZERO } else { support(step.params, &touch, memory, 1.0).impulse };
            all.push(Pressing {
                slot,
                neighbour,
                normal: touch.normal,
                depth: touch.depth,
                force: impulse * step.params.per_h,
            });
        };
        let mut patches = Patches::default();
        for &Entry { neighbour, memory, .. } in &list {
            match neighbour {
                ..FEATURE if view.bounds[neighbour as usize].id < view.bounds[slot].id => {}
                ..FEATURE => {
                    press(neighbour, meet_particle(step, slot, neighbour as usize, me.velocity * span), memory)
                }
                FEATURE..WALL => patches.meet(
                    step,
                    me,
                    (0, neighbour),
                    (pull, span),
                    features_among(list.iter().map(|entry| entry.neighbour)),
                ),
                _ => press(neighbour, meet_wall(step, me, neighbour - WALL, pull, span), memory),
            }
        }
        let remembering = list.iter().filter(|entry| entry.remembers() && (FEATURE..WALL).contains(&entry.neighbour));
        remembering.for_each(|entry| patches.recall(step, me, entry));
        for patch in patches.all() {
            let placed = solids.place(step.params, me.position, patch.neighbour);
            press(patch.neighbour, patch.meeting(step, me, &placed, pull, span), patch.memory);
        }
    }
    all
}
