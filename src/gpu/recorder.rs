//! Encoding dispatches, and timing them by stage.

use std::time::{Duration, Instant};

use wgpu::Buffer;

use super::workshop::{GROUP_SIZE, Kernel, TICK_BYTES, Workshop};
use crate::Result;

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
    pub fn best(workshop: &Workshop) -> Result<Self> {
        if !workshop.gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY) {
            return Ok(Self::Wall);
        }
        let [kernel] = workshop.compile("clock", "@compute @workgroup_size(1) fn idle() {}", ["idle"])?;
        let mut recorder = Recorder::new(workshop, Self::Timestamps);
        recorder.stage(0);
        recorder.run_groups(&kernel, &[], 1024);
        let mut seconds = [0.0];
        let ran = recorder.submit(&mut seconds).is_ok();
        workshop.gpu.check()?;
        Ok(if ran && seconds[0] > 0.0 { Self::Timestamps } else { Self::Wall })
    }

    pub fn name(self) -> &'static str {
        if self == Self::Timestamps { "GPU timestamps" } else { "wall clock" }
    }
}

/// Timed passes in one query set.
const PASSES_PER_SET: usize = 512;

/// One submission in the making.
pub(crate) struct Recorder<'a> {
    pub workshop: &'a Workshop,
    // The pass comes first, so that it is dropped before its encoder.
    pass: Option<wgpu::ComputePass<'static>>,
    encoder: wgpu::CommandEncoder,
    started: Instant,
    clock: Clock,
    stage: usize,
    /// The stage of each timed pass, and its time by the wall clock.
    timed: Vec<(usize, f64)>,
    query_sets: Vec<wgpu::QuerySet>,
    substep: u32,
    /// The substep whose offset is bound in the open pass.
    bound_substep: Option<u32>,
    pub dispatches: u64,
}

impl<'a> Recorder<'a> {
    pub fn new(workshop: &'a Workshop, clock: Clock) -> Self {
        Self {
            workshop,
            pass: None,
            encoder: workshop.gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor::default()),
            started: Instant::now(),
            clock,
            stage: 0,
            timed: Vec::new(),
            query_sets: Vec::new(),
            substep: 0,
            bound_substep: None,
            dispatches: 0,
        }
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

    /// Dispatches at least `threads` threads.
    pub fn run(&mut self, kernel: &Kernel, buffers: &[&Buffer], threads: u32) {
        self.run_groups(kernel, buffers, threads.div_ceil(GROUP_SIZE));
    }

    /// Dispatches at least `groups` workgroups, folded into two axes if one cannot hold them.
    pub fn run_groups(&mut self, kernel: &Kernel, buffers: &[&Buffer], groups: u32) {
        if groups == 0 {
            return;
        }
        let mut pass = self.pass.take().unwrap_or_else(|| self.begin_pass());
        pass.set_pipeline(&kernel.pipeline);
        if self.bound_substep.replace(self.substep) != Some(self.substep) {
            pass.set_bind_group(0, &self.workshop.shared, &[self.substep * TICK_BYTES]);
        }
        pass.set_bind_group(1, &self.workshop.bind_group(kernel, buffers), &[]);
        let rows = groups.div_ceil(self.workshop.most_groups);
        pass.dispatch_workgroups(groups.div_ceil(rows), rows, 1);
        self.pass = Some(pass);
        self.dispatches += 1;
    }

    /// The encoder, for copies and clears between passes.
    pub fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        self.end_pass();
        &mut self.encoder
    }

    fn begin_pass(&mut self) -> wgpu::ComputePass<'static> {
        let index = (self.timed.len() % PASSES_PER_SET) as u32;
        if self.clock == Clock::Timestamps && index == 0 {
            let set = wgpu::QuerySetDescriptor {
                label: None,
                ty: wgpu::QueryType::Timestamp,
                count: 2 * PASSES_PER_SET as u32,
            };
            self.query_sets.push(self.workshop.gpu.device.create_query_set(&set));
        }
        if self.clock != Clock::Off {
            self.timed.push((self.stage, 0.0));
        }
        let timestamp_writes = self.query_sets.last().map(|query_set| wgpu::ComputePassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: Some(2 * index),
            end_of_pass_write_index: Some(2 * index + 1),
        });
        self.bound_substep = None;
        self.encoder
            .begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes })
            .forget_lifetime()
    }

    fn end_pass(&mut self) {
        if self.pass.take().is_some() && self.clock == Clock::Wall {
            let gpu = &self.workshop.gpu;
            let fresh = gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor::default());
            let commands = std::mem::replace(&mut self.encoder, fresh).finish();
            let start = Instant::now();
            // A fault stays on the device, and `submit` reports it.
            drop(gpu.wait(Some(gpu.queue.submit([commands]))));
            self.timed.last_mut().into_iter().for_each(|(_, seconds)| *seconds = start.elapsed().as_secs_f64());
        }
    }

    /// Submits the work. With a clock, it also waits, and adds each stage's time to `seconds`.
    pub fn submit(self, seconds: &mut [f64]) -> Result<wgpu::SubmissionIndex> {
        self.submit_encoded(seconds).map(|(submission, _)| submission)
    }

    /// Also returns the time that encoding took. That leaves out the submission, in which a driver may wait.
    pub fn submit_encoded(mut self, seconds: &mut [f64]) -> Result<(wgpu::SubmissionIndex, Duration)> {
        self.end_pass();
        let gpu = &self.workshop.gpu;
        let mut resolved = Vec::new();
        for (set, passes) in self.query_sets.iter().zip(self.timed.chunks(PASSES_PER_SET)) {
            let (size, usage) =
                (16 * passes.len() as u64, wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC);
            let buffer = gpu.device.create_buffer(&wgpu::BufferDescriptor {
                label: None,
                size,
                usage,
                mapped_at_creation: false,
            });
            self.encoder.resolve_query_set(set, 0..2 * passes.len() as u32, &buffer, 0);
            resolved.push(buffer);
        }
        let (commands, encoding) = (self.encoder.finish(), self.started.elapsed());
        let submission = gpu.queue.submit([commands]);
        let tick = f64::from(gpu.queue.get_timestamp_period()) * 1e-9;
        for (buffer, passes) in resolved.iter().zip(self.timed.chunks_mut(PASSES_PER_SET)) {
            for ([start, end], (_, seconds)) in
                self.workshop.read::<[u64; 2]>(buffer, passes.len())?.into_iter().zip(passes)
            {
                if start == 0 || end < start {
                    return Err(gpu.error("a timestamp read zero or ran backwards, so this run's times are void"));
                }
                *seconds = (end - start) as f64 * tick;
            }
        }
        self.timed.iter().for_each(|&(stage, time)| seconds[stage] += time);
        gpu.check().map(|()| (submission, encoding))
    }
}
