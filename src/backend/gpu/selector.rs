//! Brings back the particles that a query could find: at once, or with a frame. See `shaders/edit/select.wgsl`.

use wgpu::Buffer;

use super::GpuBackend;
use super::context::Kernel;
use super::editor::Header;
use super::readback::Mapping;
use super::recorder::{MAX_WORK, Recorder};
use crate::Result;
use crate::layout::colliders::NONE;
use crate::layout::edits::{Located, MAX_PLACES, Place, Selection};

/// The places that a workgroup culls for the cost of a visit to each of its particles.
const PLACES_PER_VISIT: u64 = 256;
/// The least room for a selection. One that overflows its room is made again.
const MIN_ROOM: u32 = 512;

/// A selection whose buffers are ready.
pub(super) struct Selector {
    kernels: [Kernel; 2],
    buffers: Vec<Buffer>,
    room: u32,
    /// Zero if nothing is selected.
    threads: u32,
}

impl Selector {
    /// Records it ahead of a frame, which stalls if it lacks room.
    pub fn record(&self, recorder: &mut Recorder) -> Mapping {
        let ([select, check_room], buffers) = (&self.kernels, Vec::from_iter(&self.buffers));
        recorder.run(select, &buffers, self.threads);
        recorder.run_groups(check_room, &buffers, 1);
        let staging = recorder.context.staging(Header::bytes_with::<Located>(self.room as usize));
        recorder.encoder().copy_buffer_to_buffer(buffers[2], 0, &staging, 0, staging.size());
        Mapping::on_submit(recorder.encoder(), &staging)
    }
}

impl GpuBackend {
    /// In order of slot. None if it is quicker to read every particle.
    pub(super) fn select_on_device(&mut self, selection: &Selection) -> Result<Option<Vec<Located>>> {
        if let Some(known) = self.editor.known.select(selection) {
            return Ok(Some(known));
        }
        let selected = self.behind_frames(|this| {
            while !this.has_too_many_places(selection) && this.room_for(selection) as usize <= this.max_batch() {
                let Selector { kernels: [select, _], buffers, room, threads } = this.selector(selection)?;
                let batch = this.exchange(&[(&select, threads)], &buffers, room as usize)?;
                if let Some(selected) = this.take_selected(batch) {
                    return Ok(Some(selected));
                }
            }
            this.editor.selection_room = 0;
            Ok(None)
        })?;
        Ok(selected.inspect(|selected| self.editor.known.learn(selected, Some(selection))))
    }

    pub(super) fn selector(&mut self, selection: &Selection) -> Result<Selector> {
        let Selection { places, ids, sample_below } = selection;
        let is_empty = places.is_empty() && *ids == [None; 2] && *sample_below == 0;
        let places = if self.has_too_many_places(selection) { &[Place::EVERYWHERE] } else { &places[..] };
        let (room, ids) = (self.room_for(selection), ids.map(|id| id.unwrap_or(NONE)).into());
        self.editor.selection_area = area_of(selection);
        let header = Header { taken: 0, room, asked: places.len() as u32, sample_below: *sample_below, ids };
        Ok(Selector {
            kernels: self.context.kernels("edit/select", ["select_in_places", "check_room"])?,
            buffers: [self.batch::<Located>(header, &[], room as usize)?, vec![self.request(places)?]].concat(),
            room,
            threads: if is_empty { 0 } else { self.storage.count },
        })
    }

    /// The particles of a batch that has come back, in order of slot. None if it lacked room, which the next will have.
    pub(super) fn take_selected(&mut self, (header, mut items): (Header, Vec<Located>)) -> Option<Vec<Located>> {
        let needed = header.taken.saturating_sub(self.sample_size(header.sample_below));
        self.editor.selection_room = (needed + needed / 4 + MIN_ROOM / 2).max(self.editor.selection_room / 8 * 7);
        items.truncate(header.taken as usize);
        items.sort_unstable_by_key(|item| item.slot);
        (header.taken <= header.room).then_some(items)
    }

    fn room_for(&self, selection: &Selection) -> u32 {
        // Wider places are likely to hold more. A great change is another sort of query, of which the last says little.
        let growth = Some(area_of(selection) / self.editor.selection_area).filter(|growth| (1.0..4.0).contains(growth));
        let expected = (self.editor.selection_room as f32 * growth.unwrap_or(1.0)) as u32;
        expected
            .max(self.editor.selection_room)
            .max(MIN_ROOM)
            .saturating_add(self.sample_size(selection.sample_below))
            .min(self.storage.count)
    }

    /// The expected size of a sample, if every slot is full.
    fn sample_size(&self, below: u32) -> u32 {
        ((u64::from(self.storage.count) * u64::from(below)) >> 32) as u32
    }

    fn has_too_many_places(&self, Selection { places, .. }: &Selection) -> bool {
        places.len() > MAX_PLACES || places.len() as u64 * u64::from(self.storage.count) > PLACES_PER_VISIT * MAX_WORK
    }
}

/// A quarter of the area of its places.
fn area_of(selection: &Selection) -> f32 {
    selection.places.iter().map(|place| place.half.element_product()).sum()
}
