//! Carries contacts over an edit of the world, which numbers the primitives afresh. Where an obstacle is reshaped, a
//! contact passes to the new edge or vertex that lies just where the old one did, and so keeps its friction.

use std::sync::Arc;

use glam::{IVec2, Vec2};

use crate::backend::cpu::nearby::{FIXED, Search};
use crate::backend::cpu::primitive::Colliders;
use crate::common::sort::SortRarely;
use crate::layout::bodies::BodyContact;
use crate::layout::colliders::{NONE, SENSOR_BOX, VERTEX};
use crate::layout::edits::Touch;
use crate::layout::lists::{PRIMITIVE, WALL};
use crate::layout::params::Params;
use crate::planner::run::Run;
use crate::world::World;
use crate::world::state::State;
use crate::world::tables::SceneTables;

/// A surface is unchanged if it is within this share of the toucher's size of where it was, and as good as parallel.
const MAX_SHIFT: f32 = 0.02;
const MIN_COSINE: f32 = 0.9999;

/// Each pair is from before the edit, and after it.
pub(super) struct Renumbering<'a> {
    worlds: [&'a World; 2],
    tables: [&'a SceneTables; 2],
    params: Params,
}

impl<'a> Renumbering<'a> {
    pub fn new(worlds: [&'a World; 2], tables: [&'a SceneTables; 2], run: &Run) -> Self {
        Self { worlds, tables, params: run.planner.params }
    }

    /// The state must be canonical. Two contacts that come to share a primitive become one.
    pub fn in_lists(&self, state: &mut State) {
        let old = std::mem::take(&mut state.lists);
        for (slot, disc) in state.discs.iter().enumerate() {
            let mut list = old.of(slot).to_vec();
            list.retain_mut(|it| {
                self.key(it.neighbour, disc.position, disc.radius).map(|key| it.neighbour = key).is_some()
            });
            list.sort_by_key(|entry| entry.neighbour);
            list.dedup_by(|later, kept| {
                let is_same = later.neighbour == kept.neighbour;
                if is_same {
                    kept.active |= later.active;
                    kept.history = if kept.has_history() { kept.history } else { later.history };
                }
                is_same
            });
            state.lists.entries.append(&mut list);
            state.lists.starts.push(state.lists.entries.len() as u32);
        }
    }

    /// The same, for only the entries of primitives. It leaves them in order of slot and of neighbour.
    pub fn in_touches(&self, touches: &mut Vec<Touch>) {
        touches.sort_rarely_by_key(|touch| (touch.slot, touch.neighbour));
        touches.retain_mut(|it| {
            self.key(it.neighbour, it.disc.position, it.disc.radius).map(|key| it.neighbour = key).is_some()
        });
        touches.sort_rarely_by_key(|touch| (touch.slot, touch.neighbour));
        touches.dedup_by(|later, kept| {
            let is_same = (later.slot, later.neighbour) == (kept.slot, kept.neighbour);
            if is_same {
                *kept = Touch {
                    is_active: kept.is_active | later.is_active,
                    ..if kept.has_history != 0 { *kept } else { *later }
                };
            }
            is_same
        });
    }

    pub fn in_body_contacts(&self, run: &mut Run) {
        let bodies = self.tables[0].bodies.constants.iter().zip(run.totals.bodies.iter()).zip(&*run.body_contacts);
        let contacts = bodies.map(|((constants, body), contacts)| {
            let renumbered = |contact: &BodyContact| {
                let point = body.position.saturating_add((contact.point * self.params.inv_step).as_ivec2());
                Some(BodyContact { key: self.key(contact.key, point, constants.half_thickness)?, ..*contact })
            };
            let is_same = constants.parts > 0 && self.is_same(constants.collider as usize);
            let mut contacts: Vec<_> = contacts.iter().filter(|_| is_same).filter_map(renumbered).collect();
            contacts.sort_rarely_by_key(|contact| (contact.key, contact.part, contact.springs == Vec2::ZERO));
            contacts.dedup_by_key(|contact| (contact.key, contact.part));
            contacts
        });
        run.body_contacts = contacts.collect();
    }

    fn is_same(&self, collider: usize) -> bool {
        let [before, after] = self.worlds.map(|world| &world.obstacles[collider]);
        Arc::ptr_eq(&before.shape, &after.shape) && before.role == after.role
    }

    /// The new number of what something touches near a lattice point; `size` is its radius. None if that has gone.
    fn key(&self, key: u32, point: IVec2, size: f32) -> Option<u32> {
        if !(PRIMITIVE..WALL).contains(&key) {
            return Some(key);
        }
        let (params, [old, new]) = (&self.params, self.tables);
        let primitive = &old.primitives[(key - PRIMITIVE) as usize];
        let collider = primitive.collider as usize;
        if self.is_same(collider) {
            return Some(key - old.first_primitives[collider] + new.first_primitives[collider]);
        }
        if primitive.mover != NONE || primitive.form == SENSOR_BOX {
            return None;
        }

        let place = |tables, key| {
            Colliders { tables, kinds: &[], poses: &[], bodies: &[], joints: &[], servos: &[] }
                .place(params, point, key)
        };
        let (was, mut best) = (place(old, key), None);
        let distance = was.distance().1;
        let search = Search { params, grid: new.grids.first()?, primitives: &new.primitives, pose: &FIXED };
        search.run(point, distance.abs() + size, &mut |item| {
            let is = place(new, PRIMITIVE + item);
            let is_alike = (is.collider, is.form, is.radius) == (was.collider, was.form, was.radius)
                && if is.form == VERTEX {
                    is.offset.distance(was.offset) <= MAX_SHIFT * size
                } else {
                    is.first.dot(was.first) >= MIN_COSINE && (is.ahead() - was.ahead()).abs() <= MAX_SHIFT * size
                };
            let candidate = ((is.distance().1 - distance).abs(), item);
            if is_alike && candidate.0 <= MAX_SHIFT * size && best.is_none_or(|best| candidate < best) {
                best = Some(candidate);
            }
        });
        best.map(|(_, item)| PRIMITIVE + item)
    }
}
