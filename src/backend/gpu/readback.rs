//! Bringing buffers to the host, with proof that the device filled them.
//!
//! A device can drop work and report success: Metal aborts command buffers in that way. So whatever is read carries a
//! stamp, a random number that only the device can have put there.

use std::hash::{BuildHasher, RandomState};
use std::sync::atomic::Ordering;
use std::sync::{Mutex, PoisonError, mpsc};
use std::time::Duration;

use super::device::Gpu;
use crate::common::wait;
use crate::{Error, Result};

/// The room that [`Gpu::read_back`] needs at the end of a staging buffer.
pub(crate) const STAMP_BYTES: u64 = 4;

/// Random, so that memory left from earlier work does not match. Odd, so that its multiples all differ.
pub(crate) fn new_stamp() -> u32 {
    RandomState::new().hash_one(()) as u32 | 1
}

/// Passes on a callback's result, if anything still waits for it.
pub(super) fn signal<T>(sender: &mpsc::Sender<T>, result: T) {
    drop(sender.send(result));
    wait::wake();
}

/// A buffer on its way to the host.
#[derive(Debug)]
pub(crate) struct Mapping {
    pub buffer: wgpu::Buffer,
    /// The lock is never taken: it only lets a simulation be `Sync`.
    done: Mutex<mpsc::Receiver<Result<(), wgpu::BufferAsyncError>>>,
}

impl Mapping {
    /// Asks for a buffer to be mapped once an encoder has been submitted and its work is done.
    pub fn on_submit(encoder: &wgpu::CommandEncoder, buffer: &wgpu::Buffer) -> Self {
        let (sender, done) = mpsc::channel();
        encoder.map_buffer_on_submit(buffer, wgpu::MapMode::Read, .., move |result| signal(&sender, result));
        Self { buffer: buffer.clone(), done: done.into() }
    }
}

/// A readback that has been submitted.
#[derive(Debug)]
pub(crate) struct Receipt {
    mapping: Mapping,
    submission: wgpu::SubmissionIndex,
    stamp: [u8; STAMP_BYTES as usize],
}

impl Gpu {
    /// Submits an encoder that fills all but the last [`STAMP_BYTES`] of `staging`, and hands those bytes to `read`.
    pub fn read_back<T>(
        &self,
        encoder: wgpu::CommandEncoder,
        staging: &wgpu::Buffer,
        read: impl FnOnce(&[u8]) -> T,
    ) -> Result<T> {
        self.receive(self.send(encoder, staging), read)
    }

    /// The first half of [`read_back`](Self::read_back), which does not wait.
    pub fn send(&self, mut encoder: wgpu::CommandEncoder, staging: &wgpu::Buffer) -> Receipt {
        let (stamp, source) =
            (new_stamp().to_ne_bytes(), self.buffer("stamp", STAMP_BYTES, wgpu::BufferUsages::COPY_SRC));
        self.write(&source, 0, &stamp);
        encoder.copy_buffer_to_buffer(&source, 0, staging, staging.size() - STAMP_BYTES, STAMP_BYTES);
        let mapping = Mapping::on_submit(&encoder, staging);
        Receipt { mapping, submission: self.submit([encoder.finish()]), stamp }
    }

    pub fn receive<T>(
        &self,
        Receipt { mapping, submission, stamp }: Receipt,
        read: impl FnOnce(&[u8]) -> T,
    ) -> Result<T> {
        let value = self.read_mapped(mapping, Some(submission), |bytes| bytes.strip_suffix(&stamp).map(read))?;
        value.ok_or_else(|| self.dropped_work())
    }

    /// Submits an encoder and the writes queued so far, and waits for proof that they ran.
    pub fn submit_and_confirm(&self, encoder: wgpu::CommandEncoder) -> Result<()> {
        self.read_back(encoder, &self.buffer("stamp", STAMP_BYTES, wgpu::BufferUsages::MAP_READ), |_| ())
    }

    /// Waits for a submission, or for all, hands the mapped bytes to `read`, and unmaps them.
    pub fn read_mapped<T>(
        &self,
        mapping: Mapping,
        submission: Option<wgpu::SubmissionIndex>,
        read: impl FnOnce(&[u8]) -> T,
    ) -> Result<T> {
        self.check()?;
        let done = mapping.done.into_inner().unwrap_or_else(PoisonError::into_inner);
        // A wait for later work may have brought it in already.
        let mapped = done.try_recv().or_else(|_| self.wait_for_callback(&done, submission))?;
        self.transfers.bytes.fetch_add(mapping.buffer.size(), Ordering::Relaxed);
        mapped.map_err(|_| self.error("the device was lost, or ran out of memory"))?;
        let value = read(&mapping.buffer.get_mapped_range(..).map_err(|error| self.error(error))?);
        mapping.buffer.unmap();
        self.check().map(|()| value)
    }

    #[cfg(not(target_arch = "wasm32"))]
    fn wait_for_callback<T>(&self, done: &mpsc::Receiver<T>, submission: Option<wgpu::SubmissionIndex>) -> Result<T> {
        self.wait(submission)?;
        // If another thread is polling the device too, it may be the one that runs the callback, a moment later.
        done.recv_timeout(Duration::from_secs(10)).map_err(|_| self.error("the work was never submitted"))
    }

    /// A browser runs the callback by itself, even if the device is lost.
    #[cfg(target_arch = "wasm32")]
    fn wait_for_callback<T>(&self, done: &mpsc::Receiver<T>, _: Option<wgpu::SubmissionIndex>) -> Result<T> {
        self.transfers.waits.fetch_add(1, Ordering::Relaxed);
        Ok(wait::wait_until(|| done.try_recv().ok()))
    }

    /// Fails the device for a missing stamp.
    pub fn dropped_work(&self) -> Error {
        self.fail("the device did not run the work that it was given, and reported no error")
    }
}
