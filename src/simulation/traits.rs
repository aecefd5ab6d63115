//! Reading and changing the traits of particles. Layers, pinning and sensing are a particle's kind. Its own colour and
//! its user number are in columns, and its own lifetime goes by its id.

use std::sync::Arc;

use glam::UVec2;

use super::Simulation;
use super::particles::position_of;
use crate::backend::edits::{Edit, Edits};
use crate::layout::edits::Located;
use crate::layout::particle::{Disc, KIND_MASK};
use crate::world::tables::kinds::Kind;
use crate::{Result, Traits};

/// The life that is left, in frames, to a particle that goes as the next frame begins. A lifetime must be positive.
const LAST_MOMENT: f64 = 0.25;

/// The values in the carried columns of a particle whose kind has the `shared` traits. A kind's colour hides a
/// particle's own, so that a rule can still recolour it.
pub(super) fn own_values(traits: &Traits, shared: &Traits) -> UVec2 {
    let colour = traits.colour.filter(|_| shared.colour.is_none());
    UVec2::new(colour.map_or(0, |[red, green, blue]| u32::from_le_bytes([red, green, blue, u8::MAX])), traits.user)
}

/// These cost as the other [edits of particles](Self::particles_with) do. A change of colour, lifetime or user number
/// disturbs nothing else, unless it replaces a colour or a lifetime that the scene gave. That changes the particle's kind,
/// which wakes the world as any edit does. Each call also makes one pass over the lifetimes that a program has given.
impl Simulation {
    /// The traits of the particles that have these ids, in the same order, each with what is left of its lifetime. One
    /// that is not in the world is `None`.
    ///
    /// # Errors
    /// As for [`step`](Self::step).
    pub fn traits_of(&mut self, ids: &[u64]) -> Result<Vec<Option<Traits>>> {
        let found = self.find(ids.iter().copied())?;
        let traits = self.traits_now(&found);
        Ok(ids
            .iter()
            .enumerate()
            .map(|(guess, &id)| position_of(&found, id, guess).ok().map(|at| traits[at]))
            .collect())
    }

    /// Gives each of some particles new traits. A lifetime counts from now. One whose layers, pinning or sensing change
    /// loses its contacts.
    ///
    /// # Errors
    /// [`Error::Input`](crate::Error::Input) if no particle has an id, or as for
    /// [`add_particles`](Self::add_particles), and then none is changed.
    pub fn set_traits(&mut self, traits: &[(u64, Traits)]) -> Result<()> {
        traits.iter().try_for_each(|(_, traits)| traits.check())?;
        self.change_traits(traits, |old, &new| *old = new)
    }

    /// Gives each of some particles an sRGB colour, and keeps its other traits.
    ///
    /// # Errors
    /// As for [`set_traits`](Self::set_traits).
    pub fn recolour(&mut self, colours: &[(u64, [u8; 3])]) -> Result<()> {
        self.change_traits(colours, |traits, &colour| traits.colour = Some(colour))
    }

    fn change_traits<T>(&mut self, changes: &[(u64, T)], change: impl Fn(&mut Traits, &T)) -> Result<()> {
        let found = self.find(changes.iter().map(|&(id, _)| id))?;
        let before = self.traits_now(&found);
        let mut after = before.clone();
        for (guess, (id, value)) in changes.iter().enumerate() {
            change(&mut after[position_of(&found, *id, guess)?], value);
        }

        let (mut kinds, mut items, mut relived) = (self.run.kinds.clone(), Vec::new(), Vec::new());
        for ((&old, before), after) in found.iter().zip(&before).zip(&after) {
            let Kind { material, traits: was } = kinds.0[old.disc.kind()];
            let keeps_lifetime = after.lifetime == before.lifetime;
            let colour = was.colour.filter(|_| after.colour == was.colour);
            let shared = Traits { colour, lifetime: was.lifetime.filter(|_| keeps_lifetime), user: 0, ..*after };
            let mut edit = Edit { own: own_values(after, &shared), ..Edit::keeping(old) };
            if shared != was {
                let kind = kinds.intern(Kind { material, traits: shared })?;
                edit.stays = (shared.filter, shared.flags()) == (was.filter, was.flags());
                edit.disc.status =
                    if edit.stays { old.disc.status & !KIND_MASK | kind } else { Disc::fresh_status(kind) };
                if shared.pinned {
                    (edit.disc.velocity, edit.disc.rim) = Default::default();
                }
            }
            items.push(edit);
            relived.extend((!keeps_lifetime).then(|| (old.id, self.run.frames_of(after))));
        }
        self.apply(&Edits { items, next_id: self.run.totals.next_id }, kinds)?;
        if !relived.is_empty() {
            let (now, expiries) = (self.run.frame + 1, Arc::make_mut(&mut self.run.expiries));
            expiries.remove(&relived.iter().map(|&(id, _)| id).collect::<Vec<_>>());
            expiries.add(relived.into_iter().filter_map(|(id, frames)| Some((id, frames?.saturating_add(now)))));
        }
        Ok(())
    }

    fn traits_now(&self, found: &[Located]) -> Vec<Traits> {
        let (run, ids) = (&self.run, found.iter().map(|it| it.id).collect::<Vec<_>>());
        let traits = |(&Located { disc, id, own, .. }, by_id): (&Located, Option<u64>)| {
            let (shared, [colour @ .., alpha]) = (run.kinds.0[disc.kind()].traits, own.x.to_le_bytes());
            let expiry = by_id.into_iter().chain(run.expiry_by_kind(id, disc.kind())).min();
            let frames_left = expiry.map(|frame| (frame.saturating_sub(run.frame + 1) as f64).max(LAST_MOMENT));
            Traits {
                colour: shared.colour.or((alpha != 0).then_some(colour)),
                lifetime: frames_left.map(|frames| frames / run.world.frame_rate),
                user: own.y,
                ..shared
            }
        };
        found.iter().zip(run.expiries.of(&ids)).map(traits).collect()
    }
}
