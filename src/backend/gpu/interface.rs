//! What the GPU back end offers: the [`Backend`] trait, and frames that another program submits.

use super::recorder::Clock;
use super::{GpuBackend, device};
use crate::Result;
use crate::backend::edits::Edits;
use crate::backend::index::Index;
use crate::backend::report::{Profile, Trace};
use crate::backend::{Backend, Setup, Slots};
use crate::layout::bodies::BodyContact;
use crate::layout::edits::{Located, Place};
use crate::layout::params::Params;
use crate::planner::frame::{FrameInput, FrameResult};
use crate::world::view::View;

impl Backend for GpuBackend {
    fn describe(&self) -> String {
        device::describe(&self.context.gpu.info)
    }

    fn reload(&self, setup: Setup) -> Result<Box<dyn Backend>> {
        let context = || self.context.renewed(setup.features, setup.tables.accumulators.total);
        let loaded = self.context.gpu.guarded(|| Self::in_context(context(), &setup))?;
        Ok(Box::new(Self { profile: self.profile, clock: self.clock, ..loaded }))
    }

    /// After recording a frame in an encoder, nothing else may be done until it is [`submitted`](Self::submitted): its
    /// uniforms are already queued for upload.
    fn submit(&mut self, frame: &FrameInput, encoder: Option<&mut wgpu::CommandEncoder>) -> Result<()> {
        self.context.gpu.clone().guarded(|| self.queue(frame, encoder))
    }

    fn is_asynchronous(&self) -> bool {
        true
    }

    fn collect(&mut self) -> Result<FrameResult> {
        self.done.pop_front().map_or_else(|| self.context.gpu.clone().guarded(|| self.collect_pending()), Ok)
    }

    fn can_apply_fields(&self) -> bool {
        self.context.features.fields
    }

    fn read_state(&self, read: &mut dyn FnMut(View)) -> Result<()> {
        self.copy_state(self.sides).map(|state| read(state.view()))
    }

    fn read_slots(&self) -> Result<Slots<'_>> {
        self.storage.read_slots(&self.context, self.sides).map(|(discs, bounds)| (discs.into(), bounds.into()))
    }

    fn find(&mut self, ids: &[u32]) -> Result<Vec<Located>> {
        self.context.gpu.clone().guarded(|| self.find_on_device(ids))
    }

    fn can_insert(&self) -> bool {
        self.context.features.columns == 0
    }

    fn edit(&mut self, _: &Params, edits: &Edits) -> Result<()> {
        self.context.gpu.clone().guarded(|| self.edit_on_device(edits))
    }

    fn select(&mut self, params: &Params, places: &[Place], read: &mut dyn FnMut(Index)) -> Result<()> {
        self.context.gpu.clone().guarded(|| self.select_on_device(params, places, read))
    }

    fn read_body_contacts(&self) -> Result<Vec<Vec<BodyContact>>> {
        self.solver.arena.read_body_contacts(&self.context)
    }

    fn trace(&mut self, frame: &FrameInput, substep: u32) -> Result<Trace> {
        self.trace_substep(frame, substep)
    }

    fn time_stages(&mut self, on: bool) -> Result<&'static str> {
        if on != (self.clock != Clock::Off) {
            self.clock = if on { Clock::best(&self.context)? } else { Clock::Off };
        }
        Ok(self.clock.name())
    }

    fn profile(&self) -> Profile {
        self.profile
    }

    fn bytes(&self) -> u64 {
        self.storage.bytes() + self.builder.bytes() + self.solver.bytes()
    }
}

impl GpuBackend {
    pub fn awaits_submission(&self) -> bool {
        self.pending.back().is_some_and(|pending| pending.reply.submission.is_none())
    }

    pub fn submitted(&mut self, submission: wgpu::SubmissionIndex) {
        if let Some(pending) = self.pending.back_mut() {
            pending.reply.submission.get_or_insert(submission);
        }
    }

    /// The control block's `valid_until` is at least this unless a queued frame has stalled.
    pub fn next_tick(&self) -> u32 {
        self.next_tick
    }
}
