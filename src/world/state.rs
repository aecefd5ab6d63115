//! The whole state of a run: particles, their neighbour lists and what each contact remembers.

use bytemuck::{Pod, Zeroable};
use glam::IVec2;

use super::disc::Disc;
use super::params::Params;
use super::view::View;

/// A neighbour is a slot, or this plus the number of an obstacle's feature, or else a wall. Lists are in that order.
pub(crate) const FEATURE: u32 = 0x0800_0000;
/// The wall on a side is this plus the side.
pub(crate) const WALL: u32 = 0x0fff_fff0;

/// A circle that holds a particle, and all that it can touch, until the lists are next built.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Bound {
    /// The centre, on the lattice.
    pub centre: IVec2,
    /// The radius, in lattice steps. A negative one marks a particle that is gone, and pairs with nothing.
    pub reach: f32,
    /// The particle's id.
    pub id: u32,
}

/// What a contact carries from one substep to the next. All three are lengths, and zero for a pair that is apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Memory {
    /// Above zero, the contact is settled, and this is how far its spring has relaxed. Otherwise it is new or wedged,
    /// and this is minus the part of the overlap that the pair's own motion has made.
    pub spring: f32,
    /// The stretch of the spring that holds static friction.
    pub slip: f32,
    /// The stretch of the spring that resists rolling.
    pub roll: f32,
}

/// One item of a neighbour list.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Entry {
    /// A slot, a feature or a wall.
    pub neighbour: u32,
    pub memory: Memory,
    /// 1 if the contact is watched, and has begun and not ended.
    pub active: u32,
}

impl Entry {
    /// Every contact that has a memory has a spring.
    #[inline]
    pub fn remembers(&self) -> bool {
        self.memory.spring != 0.0
    }
}

/// Every particle's neighbours, in order of their ids.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Lists {
    /// Where each slot's entries start, and then where the last one's end.
    pub starts: Vec<u32>,
    pub entries: Vec<Entry>,
}

impl Default for Lists {
    fn default() -> Self {
        Self { starts: vec![0], entries: Vec::new() }
    }
}

impl Lists {
    #[inline]
    pub fn of(&self, slot: usize) -> &[Entry] {
        &self.entries[self.starts[slot] as usize..self.starts[slot + 1] as usize]
    }
}

/// Neighbour lists, in whatever layout a back end keeps them.
pub(crate) trait ListSource {
    /// Appends a slot's entries.
    fn append(&self, slot: usize, list: &mut Vec<Entry>);
}

impl ListSource for Lists {
    fn append(&self, slot: usize, list: &mut Vec<Entry>) {
        list.extend_from_slice(self.of(slot));
    }
}

/// A particle's place in these arrays is its slot. Slots follow the grid and differ between back ends; ids do not.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct State {
    pub discs: Vec<Disc>,
    pub bounds: Vec<Bound>,
    pub lists: Lists,
}

impl State {
    /// Adds a particle with an empty list, or with an empty disc, an empty slot.
    pub fn push(&mut self, disc: Disc, id: u32) {
        self.discs.push(disc);
        self.bounds.push(Bound { centre: disc.position, reach: if disc.is_gone() { -1.0 } else { 0.0 }, id });
        self.lists.starts.push(self.lists.entries.len() as u32);
    }

    pub fn view(&self) -> View<'_> {
        View { discs: &self.discs, bounds: &self.bounds, lists: &self.lists }
    }

    /// Gives every listed overlap the memory of a contact that has long been at rest.
    #[cfg(feature = "cli")]
    pub fn settle(&mut self, params: &Params) {
        for (slot, disc) in self.discs.iter().enumerate() {
            let range = self.lists.starts[slot] as usize..self.lists.starts[slot + 1] as usize;
            for entry in &mut self.lists.entries[range] {
                let gap = match self.discs.get(entry.neighbour as usize) {
                    Some(other) => {
                        params.separation(disc.position, other.position).length() - (disc.radius + other.radius)
                    }
                    None if entry.neighbour < WALL => 0.0,
                    None => wall_gap(params, disc, entry.neighbour - WALL),
                };
                entry.memory.spring = if gap < 0.0 { -gap } else { 0.0 };
            }
        }
        self.discs.iter_mut().for_each(|disc| disc.set_support(0.0, 0.0));
    }
}

/// The distance from a particle's rim to a wall, negative when they overlap.
#[inline]
pub(crate) fn wall_gap(params: &Params, disc: &Disc, side: u32) -> f32 {
    let axis = (side >> 1) as usize;
    let steps = if side & 1 == 0 { disc.position[axis] } else { params.size[axis] - disc.position[axis] };
    steps as f32 * params.step - disc.radius
}
