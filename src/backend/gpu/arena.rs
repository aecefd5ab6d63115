//! Fills the [arena](crate::layout::arena): first the *lasting* sections, uploaded once, then each frame's own.

use std::sync::Arc;

use bytemuck::Pod;
use glam::Vec2;
use wgpu::Buffer;

use super::context::ComputeContext;
use super::links::PullPlaces;
use crate::Result;
use crate::common::sort::inserted;
use crate::layout::arena::{self, HEADER_WORDS, Section};
use crate::layout::bodies::{BodyBound, BodyContact, ContactList};
use crate::layout::colliders::{GridHeader, NONE, STRIPES};
use crate::layout::columns::{COLUMNS, Columns, need_slot_map};
use crate::layout::links::{LINK_CUT, LinkState};
use crate::planner::frame::{FrameInput, SolverState};
use crate::world::state::State;
use crate::world::tables::SceneTables;
use crate::world::tables::grid::ColliderGrid;
use crate::world::tables::links::LinkTables;

#[derive(Clone)]
pub(crate) struct Arena {
    pub buffer: Buffer,
    /// Locates the lasting sections.
    header: [u32; HEADER_WORDS],
    lasting_words: u32,
    /// The first word of the bodies' contacts, once they are the last of the lasting sections.
    contacts_start: Option<u32>,
    /// In the order in which they are stored.
    pub column_names: Vec<&'static str>,
    /// The samples that were last uploaded, which follow the lasting sections.
    field_samples: Arc<[Vec2]>,
}

/// Packs sections for upload at word `first`.
struct Packer {
    header: [u32; HEADER_WORDS],
    first: u32,
    words: Vec<u32>,
}

impl Packer {
    /// Appends a table, and returns its first word.
    fn append<T: Pod>(&mut self, table: &[T]) -> u32 {
        let start = self.first + self.words.len() as u32;
        self.words.extend_from_slice(bytemuck::cast_slice(table));
        start
    }

    fn put<T: Pod>(&mut self, section: Section<T>, items: &[T]) -> u32 {
        let start = self.append(items);
        self.header[section.header_word..][..2].copy_from_slice(&[start, items.len() as u32]);
        start
    }

    /// `primitives` is the first word of the table that the grid's items index.
    fn append_grid(&mut self, grid: &ColliderGrid, primitives: u32) -> GridHeader {
        GridHeader { cells: grid.cells, starts: self.append(&grid.starts), items: self.append(&grid.items), primitives }
    }

    fn put_body_contacts(&mut self, lists: &[Vec<BodyContact>], capacities: impl Iterator<Item = usize>) {
        let (mut places, mut contacts) = (Vec::new(), Vec::new());
        for (list, capacity) in lists.iter().zip(capacities) {
            places.push(ContactList { first: contacts.len() as u32, capacity: capacity as u32, needed: 0 });
            contacts.extend(list.iter().copied().chain(std::iter::repeat(BodyContact::default())).take(capacity));
        }
        self.put(arena::CONTACT_LIST, &places);
        self.put(arena::OLD_CONTACT, &contacts);
        self.put(arena::NEW_CONTACT, &vec![BodyContact::default(); contacts.len()]);
    }

    /// Returns the number of pulls.
    fn put_links(&mut self, tables: &LinkTables, state: &State) -> usize {
        let places = PullPlaces::of(tables, state);
        self.put(arena::LINK, &tables.links);
        self.put(arena::LINK_LAW, &tables.laws);
        self.put(arena::ANCHOR, &tables.anchors);
        self.put(arena::BLOB, &tables.blobs);
        self.put(arena::LINK_STATE, &state.links);
        self.put(arena::LINK_SLOT, tables.slots.as_flattened());
        self.put(arena::LINK_PULL, &places.link_pulls);
        self.put(arena::BEAD_PULL, &places.bead_pulls);
        self.put(arena::PULL_END, &places.pull_ends);
        self.put(arena::LINKED, &places.linked);
        places.pull_ends.len()
    }

    /// Leaves room for a section, and uploads nothing. It must come before all that are put, or after them all.
    fn skip<T>(&mut self, section: Section<T>, count: usize) {
        self.header[section.header_word..][..2].copy_from_slice(&[self.first + self.words.len() as u32, count as u32]);
        self.first += (count * size_of::<T>() / 4) as u32;
    }

    fn skip_columns(&mut self, names: &[&'static str], slots: usize) {
        let start = |name| names.iter().position(|used| used == name).map_or(NONE, |index| (index * slots) as u32);
        self.put(arena::COLUMN_START, &COLUMNS.iter().map(start).collect::<Vec<_>>());
        self.skip(arena::COLUMN, names.len() * slots);
        self.skip(arena::SPARE_COLUMN, names.len() * slots);
        self.skip(arena::SLOT_MAP, if need_slot_map(names) { (2 * slots).next_power_of_two() } else { 0 });
    }
}

impl Arena {
    /// The columns, which have a value for each of `slots`, start as zeros.
    pub fn new(
        context: &ComputeContext,
        tables: &SceneTables,
        solver_state: &SolverState,
        (column_names, slots): (Vec<&'static str>, usize),
        links: Option<(&LinkTables, &State)>,
    ) -> Result<Self> {
        let mut packer = Packer { header: [0; HEADER_WORDS], first: 0, words: vec![0; HEADER_WORDS] };
        let primitives = packer.put(arena::PRIMITIVE, &tables.primitives);
        let grids: Vec<_> = tables.grids.iter().map(|grid| packer.append_grid(grid, primitives)).collect();
        let (bodies, movers) = (&tables.bodies, grids.len().saturating_sub(1));
        packer.put(arena::GRID, &grids);
        packer.put(arena::COLLIDER, &tables.colliders);
        packer.put(arena::COLLIDER_KIND, &solver_state.collider_kinds);
        packer.put(arena::MACHINE, &tables.movers.iter().map(|&collider| collider as u32).collect::<Vec<_>>());
        packer.put(arena::SERVO_STATE, &solver_state.servos);
        packer.put(arena::COMPLIANCE, &tables.compliances);
        packer.put(arena::SWIMMER, &tables.swimmers);
        packer.put(arena::WETNESS, &tables.wetness);
        packer.put(arena::STRIPE, &vec![0; 2 * STRIPES * movers.div_ceil(32)]);
        packer.put(arena::BAND_START, &tables.sensors.starts);
        packer.put(arena::SEGMENT, &tables.sensors.segments);
        packer.put(arena::RULE, &tables.rules.all);
        packer.put(arena::RULE_EFFECT, &tables.rules.effects);
        packer.put(arena::EMITTED, &solver_state.emitted);
        packer.put(arena::NEXT_ID, &[solver_state.next_id]);
        packer.put(arena::ACCUMULATOR_LAYOUT, &[tables.accumulators]);
        packer.put(arena::BODY_CONSTANTS, &bodies.constants);
        packer.put(arena::BODY_STATE, &solver_state.bodies);
        packer.put(arena::BODY_BOUND, &vec![BodyBound::default(); bodies.constants.len()]);
        packer.put(arena::JOINT_CONSTANTS, &tables.joints.constants);
        packer.put(arena::JOINT_STATE, &solver_state.joints);
        packer.put(arena::JOINED_PAIR, &tables.joints.pairs);
        packer.put(arena::PART, &bodies.parts);
        packer.put(arena::HULL_VERTEX, &bodies.vertices);
        let lists = &solver_state.body_contacts;
        packer.put_body_contacts(
            lists,
            bodies.constants.iter().zip(lists).map(|(it, list)| it.usual_contacts().max(2 * list.len())),
        );
        let pulls = links.map(|(tables, state)| packer.put_links(tables, state));
        packer.skip_columns(&column_names, slots);
        packer.skip(arena::PULL, pulls.unwrap_or(0));
        packer.skip(arena::SLOT_PULLS, pulls.map_or(0, |_| slots));

        let Packer { header, mut words, first: skipped } = packer;
        words[..HEADER_WORDS].copy_from_slice(&header);
        let lasting_words = skipped + words.len() as u32;
        let buffer = context.storage("obstacles and other tables", 4 * u64::from(lasting_words))?;
        context.write(&buffer, &words);
        Ok(Self { buffer, header, lasting_words, contacts_start: None, column_names, field_samples: Arc::default() })
    }

    /// Where a lasting section starts, in bytes.
    fn offset<T>(&self, section: Section<T>) -> u64 {
        4 * u64::from(self.header[section.header_word])
    }

    /// Copies a column's value for every slot to another buffer. Returns false if there is no such column.
    pub fn copy_column(&self, encoder: &mut wgpu::CommandEncoder, name: &str, to: &Buffer) -> bool {
        let index = self.column_names.iter().position(|&used| used == name);
        index
            .inspect(|&index| {
                let bytes = 4 * u64::from(self.count(arena::COLUMN)) / self.column_names.len() as u64;
                encoder.copy_buffer_to_buffer(
                    &self.buffer,
                    self.offset(arena::COLUMN) + index as u64 * bytes,
                    to,
                    0,
                    bytes,
                );
            })
            .is_some()
    }

    /// Copies a lasting section to a byte of another buffer.
    #[cfg(feature = "render")]
    pub fn copy<T: Pod>(&self, encoder: &mut wgpu::CommandEncoder, section: Section<T>, to: &Buffer, byte: u64) {
        let bytes = u64::from(self.count(section)) * size_of::<T>() as u64;
        encoder.copy_buffer_to_buffer(&self.buffer, self.offset(section), to, byte, bytes);
    }

    /// Takes the values of the same columns from an earlier arena.
    pub fn take_columns(&self, context: &ComputeContext, old: &Self) {
        let (mut encoder, bytes) = (context.gpu.encoder(), 4 * u64::from(self.count(arena::COLUMN)));
        encoder.copy_buffer_to_buffer(
            &old.buffer,
            old.offset(arena::COLUMN),
            &self.buffer,
            self.offset(arena::COLUMN),
            bytes,
        );
        context.gpu.submit([encoder.finish()]);
    }

    /// The number of items in a lasting section.
    pub fn count<T>(&self, section: Section<T>) -> u32 {
        self.header[section.header_word + 1]
    }

    /// Copies a lasting section to the host. No frame may be queued.
    pub fn read<T: Pod>(&self, context: &ComputeContext, section: Section<T>) -> Result<Vec<T>> {
        context.read_from(&self.buffer, self.offset(section), self.count(section) as usize)
    }

    /// Overwrites the start of a lasting section. No frame may be queued.
    pub fn write<T: Pod>(&self, context: &ComputeContext, section: Section<T>, items: &[T]) {
        context.gpu.write(&self.buffer, self.offset(section), items);
    }

    /// Leaves a link for the next pass to end. No frame may be queued.
    pub fn cut_link(&self, context: &ComputeContext, index: u32) {
        let at = u64::from(index) * size_of::<LinkState>() as u64 + std::mem::offset_of!(LinkState, load) as u64;
        context.gpu.write(&self.buffer, self.offset(arena::LINK_STATE) + at, &[LINK_CUT]);
    }

    pub fn read_body_contacts(&self, context: &ComputeContext) -> Result<Vec<Vec<BodyContact>>> {
        let contacts = self.read(context, arena::OLD_CONTACT)?;
        let list = |place: ContactList| {
            let room = contacts.iter().skip(place.first as usize).take(place.capacity as usize);
            room.copied().take_while(|contact| contact.key != 0).collect()
        };
        Ok(self.read(context, arena::CONTACT_LIST)?.into_iter().map(list).collect())
    }

    /// Moves the bodies' contacts to the end of the lasting sections, with twice the room for those that lacked it.
    /// Lists that are nearly full grow too, so that few more moves follow.
    pub fn grow_body_contacts(&mut self, context: &ComputeContext) -> Result<()> {
        let (places, lists) = (self.read(context, arena::CONTACT_LIST)?, self.read_body_contacts(context)?);
        let capacity = |(place, list): (&ContactList, &Vec<_>)| {
            (2 * list.len().max(place.needed as usize)).max(place.capacity as usize)
        };
        let first = self.contacts_start.unwrap_or(self.lasting_words);
        let mut packer = Packer { header: self.header, first, words: Vec::new() };
        packer.put_body_contacts(&lists, places.iter().zip(&lists).map(capacity));
        (self.header, self.lasting_words, self.contacts_start) =
            (packer.header, first + packer.words.len() as u32, Some(first));
        self.buffer = context.regrown("obstacles and other tables", &self.buffer, 4 * u64::from(self.lasting_words))?;
        context.gpu.write(&self.buffer, 4 * u64::from(first), &packer.words);
        self.field_samples = Arc::default();
        Ok(())
    }

    pub fn read_columns(&self, context: &ComputeContext, slots: usize) -> Result<Columns> {
        let values = self.read(context, arena::COLUMN)?;
        let column = |(index, &name)| (name, values[index * slots..][..slots].to_vec());
        Ok(inserted(self.column_names.iter().enumerate().map(column)))
    }

    /// Writes the sections that the next submission's kernels read.
    pub fn set_frame(&mut self, context: &ComputeContext, frame: &FrameInput) -> Result<()> {
        let mut packer = Packer { header: self.header, first: self.lasting_words, words: Vec::new() };
        packer.skip(arena::FIELD_SAMPLE, frame.field_samples.len());
        packer.put(arena::POSE, &frame.poses);
        packer.put(arena::SERVO_DRIVE, &frame.servos);
        packer.put(arena::DRAG_TARGET, &frame.drag_targets);
        packer.put(arena::JOINT_MOTOR, &frame.joint_motors);
        if let Some(spawns) = &frame.spawns {
            let rooms = packer.put(arena::PROPOSAL_ROOM, &spawns.places);
            let grid = packer.append_grid(&spawns.grid, rooms);
            packer.put(arena::PROPOSAL_GRID, &[grid]);
            packer.put(arena::PROPOSAL, &spawns.proposals);
            packer.put(arena::EXPIRY, &spawns.expired_below);
            packer.put(arena::EXPIRED_RANGE, &spawns.expired_ranges);
            packer.put(arena::SPAWN_ORDER, &spawns.orders);
        }
        // Bodies must also learn that the last frame's drag targets are gone.
        if packer.words.is_empty() && frame.field_samples.is_empty() && self.count(arena::BODY_STATE) == 0 {
            return Ok(());
        }
        let (start, bytes) = (4 * u64::from(packer.first), size_of_val(&packer.words[..]) as u64);
        if self.buffer.size() < start + bytes {
            self.buffer = context.regrown("obstacles and other tables", &self.buffer, start + 2 * bytes)?;
        }
        if !Arc::ptr_eq(&self.field_samples, &frame.field_samples) {
            context.gpu.write(&self.buffer, 4 * u64::from(self.lasting_words), &frame.field_samples);
            self.field_samples = frame.field_samples.clone();
        }
        context.write(&self.buffer, &packer.header);
        context.gpu.write(&self.buffer, start, &packer.words);
        Ok(())
    }
}
