//! Running one strategy on frozen bounds, on either back end.

use std::cell::OnceCell;
use std::rc::Rc;

use web_time::Instant;
use wgpu::Buffer;

use crate::Result;
use crate::backend::broad::{self, Bound, BroadPhase, CpuSearch, Domain, Found};
use crate::backend::gpu::context::ComputeContext;
use crate::backend::gpu::control::CONTROL_BYTES;
use crate::backend::gpu::device::Gpu;
use crate::backend::gpu::recorder::{Clock, Recorder};
use crate::backend::gpu::search::GpuSearch;
use crate::common::parallel::*;
use crate::layout::control::{Control, Plan};
use crate::layout::features::Features;
use crate::layout::params::Params;
use crate::layout::stats::{Counter, FrameStats};
use crate::world::limits::check_pairs;

/// A fixed set of bounds, so that every strategy searches the same ones.
#[derive(Clone, Debug)]
pub(crate) struct Frozen {
    pub domain: Domain,
    pub bounds: Vec<Bound>,
}

/// The timings and the candidate count of one build and query.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Run {
    /// To build, and to query.
    pub seconds: [f64; 2],
    /// Candidate pairs tested. Zero on a GPU unless `count_tests` is on.
    pub tested: u64,
}

pub(crate) trait Runner {
    fn run(&mut self) -> Result<Run>;

    /// Runs some more times, and waits only for the last.
    #[cfg(target_arch = "wasm32")]
    fn repeat(&mut self, runs: u32) -> Result<()> {
        (0..runs).try_for_each(|_| self.run().map(drop))
    }

    /// The pairs of the last run, as the strategy reported them.
    fn pairs(&self) -> Result<Vec<[u32; 2]>>;

    /// The memory of the strategy's structure, without the bounds and the pairs.
    fn bytes(&self) -> u64;
}

type MakeCpuSearch = dyn Fn() -> Box<dyn CpuSearch>;
type MakeGpuSearch = dyn Fn(&ComputeContext, &Domain) -> Result<Box<dyn GpuSearch>>;

/// A named strategy, with a constructor for each back end that it supports.
pub(crate) struct Entrant {
    pub name: String,
    pub on_cpu: Option<Box<MakeCpuSearch>>,
    pub on_gpu: Option<Box<MakeGpuSearch>>,
}

impl Entrant {
    pub fn of(strategy: BroadPhase) -> Self {
        Self {
            name: strategy.name().into(),
            on_cpu: Some(Box::new(move || strategy.on_cpu())),
            on_gpu: Some(Box::new(move |context, domain| strategy.on_gpu(context, domain, None))),
        }
    }
}

/// A back end to benchmark on, with its compiled kernels.
pub(crate) struct Rig {
    pub gpu: Option<Gpu>,
    pub clock: Clock,
    /// By whether the world is periodic, and whether candidates are counted.
    contexts: [[OnceCell<Rc<ComputeContext>>; 2]; 2],
}

impl Rig {
    /// With no device, the CPU.
    pub fn new(gpu: Option<Gpu>) -> Result<Self> {
        let best_clock = |gpu: &Gpu| Clock::best(&ComputeContext::new(gpu.clone(), Features::default()));
        let clock = gpu.as_ref().map_or(Ok(Clock::Wall), best_clock)?;
        Ok(Self { gpu, clock, contexts: Default::default() })
    }

    pub fn backend(&self) -> &'static str {
        if self.gpu.is_some() { "gpu" } else { "cpu" }
    }

    pub fn can_run(&self, entrant: &Entrant) -> bool {
        if self.gpu.is_some() { entrant.on_gpu.is_some() } else { entrant.on_cpu.is_some() }
    }

    /// The CPU always counts candidates. A device does so only if asked, because it costs atomics.
    ///
    /// # Panics
    /// Unless it [can run](Self::can_run) the entrant.
    pub fn runner(&self, entrant: &Entrant, frozen: &Rc<Frozen>, count_tests: bool) -> Result<Box<dyn Runner>> {
        let Some(gpu) = &self.gpu else {
            let search = entrant.on_cpu.as_ref().expect("it has a CPU side")();
            return Ok(Box::new(CpuRunner { frozen: frozen.clone(), search, found: Vec::new() }));
        };
        let periodic = frozen.domain.periodic.max_element() != 0;
        let make =
            || Rc::new(ComputeContext::new(gpu.clone(), Features { periodic, count_tests, ..Features::default() }));
        let context = self.contexts[usize::from(periodic)][usize::from(count_tests)].get_or_init(make);
        let search = entrant.on_gpu.as_ref().expect("it has a GPU side")(context, &frozen.domain)?;
        Ok(Box::new(GpuRunner::new(context.clone(), self.clock, search, frozen)?))
    }
}

struct CpuRunner {
    frozen: Rc<Frozen>,
    search: Box<dyn CpuSearch>,
    found: Vec<Found>,
}

impl Runner for CpuRunner {
    fn run(&mut self) -> Result<Run> {
        let (Frozen { domain, bounds }, search, found) = (&*self.frozen, &mut *self.search, &mut self.found);
        // Run inside the thread pool, as a simulation does, so that each parallel step need not wake the pool.
        let seconds = scope(|_| {
            let start = Instant::now();
            search.build(domain, bounds);
            let built = Instant::now();
            broad::query_all(search, domain, bounds, found);
            [built - start, built.elapsed()].map(|time| time.as_secs_f64())
        });
        check_pairs(self.found.iter().map(|found| found.pairs.len() as u64).sum(), domain.count)?;
        Ok(Run { seconds, tested: self.found.iter().map(|found| found.tested).sum() })
    }

    fn pairs(&self) -> Result<Vec<[u32; 2]>> {
        Ok(self.found.iter().flat_map(|found| &found.pairs).copied().collect())
    }

    fn bytes(&self) -> u64 {
        self.search.bytes() as u64
    }
}

pub(super) struct GpuRunner {
    context: Rc<ComputeContext>,
    clock: Clock,
    search: Box<dyn GpuSearch>,
    pub domain: Domain,
    pub bounds: Buffer,
    pairs: Buffer,
    found: u32,
}

impl GpuRunner {
    pub fn new(context: Rc<ComputeContext>, clock: Clock, search: Box<dyn GpuSearch>, frozen: &Frozen) -> Result<Self> {
        let bounds = context.storage("bounds", size_of_val(&frozen.bounds[..]) as u64)?;
        context.write(&bounds, &frozen.bounds);
        context.compile_kernels()?;
        // A first guess, which grows if it is short.
        let pairs = context.storage("pairs", bounds.size().saturating_mul(2).min(context.max_bytes()))?;
        Ok(Self { context, clock, search, domain: frozen.domain, bounds, pairs, found: 0 })
    }

    /// Builds and queries once, starting from a control block.
    pub fn submit(&self, control: Control) -> Result<(Control, Run)> {
        let (context, Domain { size, periodic, count, .. }) = (&*self.context, self.domain);
        let plan = Plan::for_search(&self.domain, (self.pairs.size() / 8).min(u32::MAX.into()) as u32);
        context.set_frame(&Params { count, size, periodic, ..Params::default() }, &plan);
        context.write(&context.control, &[0u8; CONTROL_BYTES as usize]);
        context.write(&context.control, &[control]);

        let (mut recorder, mut seconds) = (Recorder::new(context, self.clock), [0.0; 2]);
        recorder.stage(0);
        self.search.build(&mut recorder, &self.domain, &self.bounds);
        recorder.stage(1);
        self.search.query(&mut recorder, &self.domain, &self.bounds, &self.pairs);
        recorder.submit(&mut seconds)?;

        let mut stats = FrameStats::default();
        let control = Control::parse(&context.read(&context.control, CONTROL_BYTES as usize)?, &mut stats);
        Ok((control, Run { seconds, tested: stats.get(Counter::Tested) }))
    }
}

impl Runner for GpuRunner {
    fn run(&mut self) -> Result<Run> {
        loop {
            let (control, run) = self.submit(Control::default())?;
            control.check_loops(&self.context.gpu)?;
            check_pairs(control.pairs.into(), self.domain.count)?;
            self.found = control.pairs;
            if 8 * u64::from(control.pairs) <= self.pairs.size() {
                return Ok(run);
            }
            self.pairs = self.context.storage("pairs", 8 * u64::from(control.pairs))?;
        }
    }

    #[cfg(target_arch = "wasm32")]
    fn repeat(&mut self, runs: u32) -> Result<()> {
        let mut recorder = Recorder::new(&self.context, Clock::Off);
        for _ in 0..runs {
            recorder.encoder().clear_buffer(&self.context.control, 0, Some(size_of::<Control>() as u64));
            self.search.build(&mut recorder, &self.domain, &self.bounds);
            self.search.query(&mut recorder, &self.domain, &self.bounds, &self.pairs);
        }
        recorder.submit(&mut [])?;
        let found = self.context.read::<Control>(&self.context.control, 1)?[0].pairs;
        if found == self.found { Ok(()) } else { Err(self.context.gpu.dropped_work()) }
    }

    fn pairs(&self) -> Result<Vec<[u32; 2]>> {
        self.context.read(&self.pairs, self.found as usize)
    }

    fn bytes(&self) -> u64 {
        self.search.bytes()
    }
}

impl Drop for GpuRunner {
    fn drop(&mut self) {
        self.context.forget_bind_groups();
    }
}
