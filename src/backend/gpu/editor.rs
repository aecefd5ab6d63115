//! Finds, edits and selects particles between frames, so that only those cross to the host. See `shaders/edit/`.

use bytemuck::Pod;
use glam::UVec2;
use wgpu::Buffer;

use super::GpuBackend;
use super::context::{ComputeContext, Kernel};
use super::known::Known;
use super::readback::{Receipt, STAMP_BYTES};
use super::recorder::{Clock, Recorder};
use super::schedule::Schedule;
use crate::Result;
use crate::backend::edits::{Edit, Edits};
use crate::layout::arena::NEXT_ID;
use crate::layout::edits::{Located, Touch};

/// Writes that may be on their way before the host waits to see that they ran.
const MAX_UNCONFIRMED: usize = 256;
/// The room for touches at first. A search that overflows it is made again.
const FIRST_ROOM: u32 = 1024;

#[derive(Default)]
pub(super) struct Editor {
    /// The buffers are made on first use, and only grow. `request` has the ids or the places.
    batch: Option<Buffer>,
    request: Option<Buffer>,
    /// Each write that the host has not waited for, and how many slots it must have taken.
    unconfirmed: Vec<(Receipt, u32)>,
    pub known: Known,
    /// What the next selection, and the next search for touches, is expected to need.
    pub selection_room: u32,
    touch_room: u32,
    /// In proportion to the area of the last selection's places.
    pub selection_area: f32,
}

/// The words of a `Batch` before its items. See `shaders/edit/batch.wgsl`.
#[derive(Clone, Copy, Default, Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Header {
    pub taken: u32,
    pub room: u32,
    pub asked: u32,
    pub sample_below: u32,
    pub ids: UVec2,
}

impl Header {
    /// The size of a batch with this many items.
    pub fn bytes_with<Item>(items: usize) -> u64 {
        (size_of::<Self>() + items * size_of::<Item>()) as u64
    }

    /// A batch's header, and its items.
    pub fn parse<Item: Pod>(bytes: &[u8]) -> (Self, Vec<Item>) {
        let (header, items) = bytes.split_at(size_of::<Self>());
        (bytemuck::pod_read_unaligned(header), bytemuck::pod_collect_to_vec(items))
    }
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
    /// The most particles that one batch can hold.
    pub fn max_batch(&self) -> usize {
        (self.context.max_bytes() as usize - size_of::<Header>()) / size_of::<Located>()
    }

    pub(super) fn find_on_device(&mut self, ids: &[u32]) -> Result<Vec<Located>> {
        if let Some(found) = self.editor.known.find(ids) {
            return Ok(found);
        }
        if ids.len() > self.max_batch() {
            let parts = ids.chunks(self.max_batch()).map(|ids| self.find_on_device(ids));
            return parts.collect::<Result<Vec<_>>>().map(|parts| parts.concat());
        }
        let ([find], header) = (
            self.context.kernels("edit/find", ["find_by_id"])?,
            Header { asked: ids.len() as u32, ..Header::default() },
        );
        let (_, mut found) = self.behind_frames(|this| {
            let buffers = [this.batch::<Located>(header, &[], ids.len())?, vec![this.request(ids)?]].concat();
            this.exchange::<Located>(&[(&find, this.storage.count)], &buffers, ids.len())
        })?;
        found.iter_mut().zip(ids).for_each(|(item, &id)| item.id = id);
        self.editor.known.learn(&found, None);
        Ok(found)
    }

    pub(super) fn edit_on_device(&mut self, edits: &Edits) -> Result<()> {
        let [overwrite, insert] = self.context.kernels("edit/apply", ["overwrite", "insert"])?;
        let mut items: Vec<_> = edits.overwrites().collect();
        let asked = items.len() as u32;
        items.extend(edits.insertions());
        let room = items.len() as u32 - asked;
        self.solver.arena.write(&self.context, NEXT_ID, &[edits.next_id]);
        let buffers = self.batch(Header { room, asked, ..Header::default() }, &items, 0)?;
        let kernels = [(&overwrite, asked), (&insert, if room > 0 { self.storage.count } else { 0 })];
        let receipt = self.send::<Located>(&kernels, &buffers, 0);
        self.editor.unconfirmed.push((receipt, room));
        self.editor.known.follow(edits);
        if edits.items.iter().any(Edit::is_physical) {
            self.schedule = Schedule::default();
        }
        if self.editor.unconfirmed.len() > MAX_UNCONFIRMED { self.confirm_edits() } else { Ok(()) }
    }

    /// Fails unless every write has run. That takes no wait once later work has come back.
    pub(super) fn confirm_edits(&mut self) -> Result<()> {
        for (receipt, room) in self.editor.unconfirmed.drain(..) {
            if self.context.gpu.receive(receipt, Header::parse::<Located>)?.0.taken < room {
                return Err(self.context.gpu.dropped_work());
            }
        }
        Ok(())
    }

    pub(super) fn find_touches(&mut self) -> Result<Vec<Touch>> {
        let [find, ..] = self.touch_kernels()?;
        loop {
            let room = self.editor.touch_room.max(FIRST_ROOM);
            let buffers = self.touch_buffers(Header { room, ..Header::default() }, &[])?;
            let (Header { taken, .. }, mut touches) =
                self.exchange(&[(&find, self.storage.count)], &buffers, room as usize)?;
            self.editor.touch_room = taken + taken / 4;
            if taken <= room {
                touches.truncate(taken as usize);
                return Ok(touches);
            }
        }
    }

    pub(super) fn restore_touches(&mut self, touches: &[Touch]) -> Result<()> {
        let ([_, forget, restore], asked) = (self.touch_kernels()?, touches.len() as u32);
        let buffers = self.touch_buffers(Header { asked, ..Header::default() }, touches)?;
        let receipt = self.send::<Touch>(&[(&forget, self.storage.count), (&restore, asked)], &buffers, 0);
        self.editor.unconfirmed.push((receipt, 0));
        Ok(())
    }

    fn touch_kernels(&self) -> Result<[Kernel; 3]> {
        self.context.kernels("edit/touches", ["find_touches", "forget_primitives", "restore_touches"])
    }

    fn touch_buffers(&mut self, header: Header, touches: &[Touch]) -> Result<Vec<Buffer>> {
        let lists = [&self.storage.starts, &self.storage.entries].map(|pair| pair[self.sides.lists].clone());
        Ok([self.batch(header, touches, header.room as usize)?, lists.into()].concat())
    }

    /// Runs `read` on the state that the queued frames will leave, so that its one wait brings them in too. If one of
    /// them stalled, it read too early, and runs again.
    pub(super) fn behind_frames<T>(&mut self, mut read: impl FnMut(&mut Self) -> Result<T>) -> Result<T> {
        let (stalls, value) = (self.profile.stalls, read(self)?);
        self.collect_all()?;
        if self.profile.stalls == stalls { Ok(value) } else { read(self) }
    }

    /// Uploads a batch with room for `answers`. Returns the buffers that `shaders/edit/batch.wgsl` binds.
    pub(super) fn batch<Item: Pod>(&mut self, header: Header, items: &[Item], answers: usize) -> Result<Vec<Buffer>> {
        let bytes = Header::bytes_with::<Item>(answers.max(items.len()).max(1));
        let batch = with_room(&mut self.editor.batch, &self.context, bytes)?;
        self.context.write(&batch, &[bytemuck::bytes_of(&header), bytemuck::cast_slice(items)].concat());
        Ok([self.discs(), self.bounds(), &batch, &self.solver.arena.buffer].map(Buffer::clone).into())
    }

    /// Uploads the ids or the places.
    pub(super) fn request<T: Pod>(&mut self, items: &[T]) -> Result<Buffer> {
        let request = with_room(&mut self.editor.request, &self.context, size_of_val(items) as u64);
        request.inspect(|request| self.context.write(request, items))
    }

    /// Runs kernels, each with its number of threads, and waits for the batch's header and its first `answers` items.
    pub(super) fn exchange<Item: Pod>(
        &mut self,
        kernels: &[(&Kernel, u32)],
        buffers: &[Buffer],
        answers: usize,
    ) -> Result<(Header, Vec<Item>)> {
        let batch = self.context.gpu.receive(self.send::<Item>(kernels, buffers, answers), Header::parse)?;
        self.confirm_edits().map(|()| batch)
    }

    /// The answers are cleared first.
    fn send<Item>(&self, kernels: &[(&Kernel, u32)], buffers: &[Buffer], answers: usize) -> Receipt {
        let (context, batch) = (&self.context, &buffers[2]);
        let [first, end] = [0, answers].map(Header::bytes_with::<Item>);
        let (mut recorder, mut encoder) = (Recorder::new(context, Clock::Off), context.gpu.encoder());
        encoder.clear_buffer(batch, first, Some(end - first));
        recorder.swap_encoder(&mut encoder);
        kernels.iter().for_each(|&(kernel, threads)| recorder.run(kernel, &Vec::from_iter(buffers), threads));
        recorder.swap_encoder(&mut encoder);
        let staging = context.staging(end + STAMP_BYTES);
        encoder.copy_buffer_to_buffer(batch, 0, &staging, 0, end);
        context.gpu.send(encoder, &staging)
    }
}
