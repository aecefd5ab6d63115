//! Encoding dispatches, splitting long runs of them into submissions, and timing them by stage.

use std::time::Duration;

use web_time::Instant;
use wgpu::Buffer;

use super::context::{ComputeContext, Kernel, TICK_BYTES};
use crate::Result;
use crate::layout::control::GROUP_SIZE;

/// How stages are timed. Either clock splits the work up and waits for it, so only benchmarks use one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Clock {
    #[default]
    Off,
    /// Each stage is a pass with a timestamp at either end, the only places where they are portable.
    Timestamps,
    /// Each stage is a submission that the host waits for.
    Wall,
}

impl Clock {
    /// Timestamps if the device has them and they run; on some they read zero.
    pub fn best(context: &ComputeContext) -> Result<Self> {
        if !context.gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY) {
            return Ok(Self::Wall);
        }
        let [kernel] = context.compile("clock", "@compute @workgroup_size(1) fn idle() {}", ["idle"])?;
        let mut recorder = Recorder::new(context, Self::Timestamps);
        recorder.stage(0);
        recorder.run_groups(&kernel, &[], 1024);
        let mut seconds = [0.0];
        let ran = recorder.submit(&mut seconds).is_ok();
        context.gpu.check()?;
        Ok(if ran && seconds[0] > 0.0 { Self::Timestamps } else { Self::Wall })
    }

    pub fn name(self) -> &'static str {
        if self == Self::Timestamps { "GPU timestamps" } else { "wall clock" }
    }
}

/// The most work in one submission, in visits: one thread handling one particle, list entry or candidate pair. Desktop
/// systems reset a GPU that spends 2 s on a submission. At 4 ns a visit, an estimate for a slow integrated GPU, this is
/// about a quarter of a second.
pub(crate) const MAX_WORK: u64 = 1 << 26;
/// The work that the smallest dispatch counts as, since the device drains between dispatches.
const DISPATCH_WORK: u64 = 1 << 12;
/// The most compute passes in one submission. wgpu makes up to three command buffers of each, and on Metal the device
/// is lost once 4,096 of those are waiting.
const MAX_PASSES: usize = 256;

/// Records dispatches, and submits them whenever one submission has as much as it safely can.
pub(crate) struct Recorder<'a> {
    pub context: &'a ComputeContext,
    // The pass comes first, so that it is dropped before its encoder.
    pass: Option<wgpu::ComputePass<'static>>,
    part: Part,
    /// False in another program's encoder, whose earlier passes must run before any of the frame.
    may_split: bool,
    last_kernel: Option<&'a Kernel>,
    clock: Clock,
    stage: usize,
    /// The stage and the seconds of each timed pass that has been submitted. A failed timing voids them all.
    times: Result<Vec<(usize, f64)>>,
    encoding: Duration,
    substep: u32,
    /// The substep whose offset is bound in the open pass.
    bound_substep: Option<u32>,
    /// The work of the next dispatch, apart from its threads.
    extra_work: u64,
    pub dispatches: u64,
    pub passes: u32,
    pub submissions: u64,
}

/// The submission being encoded.
struct Part {
    encoder: wgpu::CommandEncoder,
    started: Instant,
    work: u64,
    /// The stage of each pass.
    stages: Vec<usize>,
    timestamps: Option<wgpu::QuerySet>,
}

impl Part {
    fn new(context: &ComputeContext) -> Self {
        Self { encoder: context.gpu.encoder(), started: Instant::now(), work: 0, stages: Vec::new(), timestamps: None }
    }
}

impl<'a> Recorder<'a> {
    pub fn new(context: &'a ComputeContext, clock: Clock) -> Self {
        Self {
            context,
            pass: None,
            part: Part::new(context),
            may_split: true,
            last_kernel: None,
            clock,
            stage: 0,
            times: Ok(Vec::new()),
            encoding: Duration::ZERO,
            substep: 0,
            bound_substep: None,
            extra_work: 0,
            dispatches: 0,
            passes: 0,
            submissions: 0,
        }
    }

    /// Ends every compute pass with one workgroup of `kernel`, which has no buffers: the stamp.
    pub fn end_passes_with(&mut self, kernel: &'a Kernel) {
        self.last_kernel = Some(kernel);
    }

    /// Takes over another program's encoder, or gives it back. Nothing is submitted from then on.
    pub fn swap_encoder(&mut self, encoder: &mut wgpu::CommandEncoder) {
        std::mem::swap(self.encoder(), encoder);
        self.may_split = false;
    }

    /// Sets the substep that later dispatches belong to.
    pub fn substep(&mut self, substep: u32) {
        self.substep = substep;
    }

    /// Counts later dispatches towards a stage's time.
    pub fn stage(&mut self, stage: usize) {
        if self.clock != Clock::Off {
            self.end_pass();
        }
        self.stage = stage;
    }

    /// Says that the threads of the next dispatch loop, over about this many items in all.
    pub fn expect_visits(&mut self, visits: u64) {
        self.extra_work = visits;
    }

    /// Dispatches at least `threads` threads.
    pub fn run(&mut self, kernel: &Kernel, buffers: &[&Buffer], threads: u32) {
        self.run_groups(kernel, buffers, threads.div_ceil(GROUP_SIZE));
    }

    /// Dispatches at least `groups` workgroups.
    pub fn run_groups(&mut self, kernel: &Kernel, buffers: &[&Buffer], groups: u32) {
        let work = DISPATCH_WORK.max(u64::from(groups) * u64::from(GROUP_SIZE)) + std::mem::take(&mut self.extra_work);
        if groups == 0 {
            return;
        }
        let max_passes = if self.clock == Clock::Wall { 1 } else { MAX_PASSES };
        let is_full = self.part.work + work > self.context.max_work
            || (self.pass.is_none() && self.part.stages.len() >= max_passes);
        if is_full && self.may_split && self.part.work > 0 {
            self.submit_part();
        }
        self.part.work += work;
        let mut pass = self.pass.take().unwrap_or_else(|| self.begin_pass());
        self.dispatch(&mut pass, kernel, buffers, groups);
        self.pass = Some(pass);
    }

    /// The encoder, for copies and clears between passes.
    pub fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        self.end_pass();
        &mut self.part.encoder
    }

    /// Folds the workgroups into two axes if one cannot hold them.
    fn dispatch(&mut self, pass: &mut wgpu::ComputePass, kernel: &Kernel, buffers: &[&Buffer], groups: u32) {
        pass.set_pipeline(kernel.pipeline(&self.context.gpu));
        if self.bound_substep.replace(self.substep) != Some(self.substep) {
            pass.set_bind_group(0, &self.context.shared, &[self.substep * TICK_BYTES]);
        }
        pass.set_bind_group(1, &self.context.bind_group(kernel, buffers), &[]);
        let rows = groups.div_ceil(self.context.max_groups);
        pass.dispatch_workgroups(groups.div_ceil(rows), rows, 1);
        self.dispatches += 1;
    }

    fn begin_pass(&mut self) -> wgpu::ComputePass<'static> {
        let Part { encoder, stages, timestamps, .. } = &mut self.part;
        let index = stages.len() as u32;
        if self.clock == Clock::Timestamps && index == 0 {
            let set =
                wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: 2 * MAX_PASSES as u32 };
            *timestamps = Some(self.context.gpu.device.create_query_set(&set));
        }
        stages.push(self.stage);
        let timestamp_writes = timestamps.as_ref().map(|query_set| wgpu::ComputePassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: Some(2 * index),
            end_of_pass_write_index: Some(2 * index + 1),
        });
        (self.bound_substep, self.passes) = (None, self.passes + 1);
        encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes }).forget_lifetime()
    }

    fn end_pass(&mut self) {
        if let Some((mut pass, kernel)) = self.pass.take().zip(self.last_kernel) {
            self.dispatch(&mut pass, kernel, &[], 1);
        }
    }

    /// Submits what has been recorded. With a clock, it also waits, and notes the time of each pass.
    fn submit_part(&mut self) -> wgpu::SubmissionIndex {
        self.end_pass();
        let (gpu, next) = (&self.context.gpu, Part::new(self.context));
        let Part { mut encoder, started, stages, timestamps, .. } = std::mem::replace(&mut self.part, next);
        let resolved = timestamps.map(|set| {
            let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
            let buffer = gpu.buffer("timestamps", 16 * stages.len() as u64, usage);
            encoder.resolve_query_set(&set, 0..2 * stages.len() as u32, &buffer, 0);
            buffer
        });
        let (commands, encoded) = (encoder.finish(), Instant::now());
        let submission = gpu.submit([commands]);
        let seconds = match resolved {
            Some(buffer) => self.read_timestamps(&buffer, stages.len()),
            None if self.clock == Clock::Wall => {
                gpu.wait(Some(submission.clone())).map(|()| vec![encoded.elapsed().as_secs_f64()])
            }
            None => Ok(Vec::new()),
        };
        match (&mut self.times, seconds) {
            (Ok(times), Ok(seconds)) => times.extend(stages.into_iter().zip(seconds)),
            (Ok(_), Err(error)) => self.times = Err(error),
            (Err(_), _) => {}
        }
        self.encoding += encoded - started;
        (self.part.started, self.submissions) = (Instant::now(), self.submissions + 1);
        submission
    }

    /// The seconds that each pass took.
    fn read_timestamps(&self, buffer: &Buffer, passes: usize) -> Result<Vec<f64>> {
        let gpu = &self.context.gpu;
        let period = f64::from(gpu.queue.get_timestamp_period()) * 1e-9;
        let seconds = |[start, end]: [u64; 2]| {
            let ticks = end.checked_sub(start).filter(|_| start != 0);
            ticks
                .map(|ticks| ticks as f64 * period)
                .ok_or_else(|| gpu.error("a timestamp read zero or ran backwards, so this run's times are void"))
        };
        self.context.read(buffer, passes)?.into_iter().map(seconds).collect()
    }

    /// Submits the rest of the work. With a clock, it also waits, and adds each stage's time to `seconds`.
    pub fn submit(self, seconds: &mut [f64]) -> Result<wgpu::SubmissionIndex> {
        self.submit_encoded(seconds).map(|(submission, _)| submission)
    }

    /// Also returns the time that encoding took. That leaves out the submissions, in which a driver may wait.
    pub fn submit_encoded(mut self, seconds: &mut [f64]) -> Result<(wgpu::SubmissionIndex, Duration)> {
        let submission = self.submit_part();
        self.times?.into_iter().for_each(|(stage, time)| seconds[stage] += time);
        self.context.gpu.check().map(|()| (submission, self.encoding))
    }
}
