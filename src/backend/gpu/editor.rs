//! Finds, edits and selects particles between frames, so that only those cross to the host. See `shaders/edit/`.

use bytemuck::Pod;
use wgpu::Buffer;

use super::GpuBackend;
use super::context::{ComputeContext, Kernel};
use super::readback::STAMP_BYTES;
use super::recorder::{Clock, MAX_WORK, Recorder};
use crate::Result;
use crate::backend::edits::Edits;
use crate::backend::index::{Index, box_round, tight_bound, tree_of};
use crate::backend::tasks::CHUNK;
use crate::layout::arena::NEXT_ID;
use crate::layout::edits::{Located, Place};
use crate::layout::params::Params;

/// The bytes of a `Batch` before its items: three words, and one of padding.
const HEADER_BYTES: u64 = 16;
const ITEM_BYTES: u64 = size_of::<Located>() as u64;
/// Every slot is tested against every place. With more than this, it is quicker to read all the particles.
const MAX_PLACES: usize = 256;
/// Tests that cost no more than the visit to a particle by which a submission's work is counted.
const TESTS_PER_VISIT: u64 = 16;
/// The room for a selection at first. One that overflows it is made again.
const FIRST_ROOM: u32 = 2048;

/// The buffers, which are made on first use and only grow.
#[derive(Default)]
pub(super) struct Editor {
    batch: Option<Buffer>,
    /// The ids or the places.
    request: Option<Buffer>,
}

/// The fields of a `Batch` that the host sets.
#[derive(Default)]
struct Batch<'a> {
    room: u32,
    asked: u32,
    items: &'a [Located],
    /// How many items to clear first, and to read back afterwards.
    answers: u32,
}

fn with_room(buffer: &mut Option<Buffer>, context: &ComputeContext, bytes: u64) -> Result<Buffer> {
    if let Some(buffer) = buffer.as_ref().filter(|buffer| buffer.size() >= bytes) {
        return Ok(buffer.clone());
    }
    context.forget_bind_groups();
    let roomy = bytes.next_power_of_two().min(context.max_bytes()).max(bytes);
    Ok(buffer.insert(context.storage("edited or queried particles", roomy)?).clone())
}

impl GpuBackend {
    pub(super) fn find_on_device(&mut self, ids: &[u32]) -> Result<Vec<Located>> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let ([find], count) = (self.context.kernels("edit/find", ["find_by_id"])?, ids.len() as u32);
        let batch = Batch { asked: count, answers: count, ..Batch::default() };
        let (_, mut found) = self.exchange(&[(find, self.storage.count)], ids, &batch)?;
        found.iter_mut().zip(ids).for_each(|(item, &id)| item.id = id);
        Ok(found)
    }

    pub(super) fn edit_on_device(&mut self, edits: &Edits) -> Result<()> {
        let [overwrite, insert] = self.context.kernels("edit/apply", ["overwrite", "insert"])?;
        let mut items: Vec<_> = edits.overwrites().collect();
        let asked = items.len() as u32;
        items.extend(edits.insertions());
        let room = items.len() as u32 - asked;
        self.solver.arena.write(&self.context, NEXT_ID, &[edits.next_id]);
        let kernels = [(overwrite, asked), (insert, if room > 0 { self.storage.count } else { 0 })];
        let (taken, _) = self.exchange::<u32>(&kernels, &[], &Batch { room, asked, items: &items, answers: 0 })?;
        if taken < room { Err(self.context.gpu.dropped_work()) } else { Ok(()) }
    }

    pub(super) fn select_on_device(
        &mut self,
        params: &Params,
        places: &[Place],
        read: &mut dyn FnMut(Index),
    ) -> Result<()> {
        let tests = places.len() as u64 * u64::from(self.storage.count);
        let (discs, ids): (Vec<_>, Vec<_>) = if places.len() > MAX_PLACES || tests > TESTS_PER_VISIT * MAX_WORK {
            let (discs, bounds) = self.storage.read_slots(&self.context, self.sides)?;
            (discs, bounds.iter().map(|bound| bound.id).collect())
        } else {
            self.particles_in(places)?.into_iter().map(|item| (item.disc, item.id)).unzip()
        };
        let bounds: Vec<_> = discs.iter().zip(ids).map(|(disc, id)| tight_bound(params, disc, id)).collect();
        read(Index { discs: &discs, bounds: &bounds, chunks: &tree_of(bounds.chunks(CHUNK).map(box_round)) });
        Ok(())
    }

    /// In order of slot, so that those of a chunk are near each other.
    fn particles_in(&mut self, places: &[Place]) -> Result<Vec<Located>> {
        if places.is_empty() {
            return Ok(Vec::new());
        }
        let [select] = self.context.kernels("edit/select", ["select_in_places"])?;
        let mut room = FIRST_ROOM;
        loop {
            let batch = Batch { room, asked: places.len() as u32, items: &[], answers: room };
            let (taken, mut items) = self.exchange(&[(select.clone(), self.storage.count)], places, &batch)?;
            if taken <= room {
                items.truncate(taken as usize);
                items.sort_unstable_by_key(|item| item.slot);
                return Ok(items);
            }
            room = taken;
        }
    }

    /// Runs kernels, each with its number of threads, and waits once. Returns the batch's `taken`, and its answers.
    fn exchange<T: Pod>(
        &mut self,
        kernels: &[(Kernel, u32)],
        request: &[T],
        &Batch { room, asked, items, answers }: &Batch,
    ) -> Result<(u32, Vec<Located>)> {
        let (context, answer_bytes) = (&self.context, ITEM_BYTES * u64::from(answers));
        let bytes = HEADER_BYTES + answer_bytes.max(size_of_val(items) as u64).max(ITEM_BYTES);
        let batch = with_room(&mut self.editor.batch, context, bytes)?;
        let request_buffer = with_room(&mut self.editor.request, context, size_of_val(request) as u64)?;
        context.write(&batch, &[&[0, room, asked, 0][..], bytemuck::cast_slice(items)].concat());
        context.write(&request_buffer, request);

        let buffers = [self.discs(), self.bounds(), &batch, &request_buffer];
        let (mut recorder, mut encoder) = (Recorder::new(context, Clock::Off), context.gpu.encoder());
        encoder.clear_buffer(&batch, HEADER_BYTES, Some(answer_bytes));
        recorder.swap_encoder(&mut encoder);
        for (kernel, threads) in kernels {
            recorder.run(kernel, &buffers[..if request.is_empty() { 3 } else { 4 }], *threads);
        }
        recorder.swap_encoder(&mut encoder);
        let staging = context.staging(HEADER_BYTES + answer_bytes + STAMP_BYTES);
        encoder.copy_buffer_to_buffer(&batch, 0, &staging, 0, HEADER_BYTES + answer_bytes);
        context.gpu.read_back(encoder, &staging, |bytes| {
            let (header, items) = bytes.split_at(HEADER_BYTES as usize);
            (bytemuck::pod_read_unaligned(&header[..4]), bytemuck::pod_collect_to_vec(items))
        })
    }
}
