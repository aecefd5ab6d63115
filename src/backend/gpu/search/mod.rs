//! The broad phases on the device: their buffers and dispatches. The kernels are in `shaders/broad/`.

mod brute;
mod bvh;
mod cells;
mod hashed;
mod linked;
pub(crate) mod radix;
mod sweep;

use wgpu::Buffer;

pub(crate) use self::cells::GpuCells;
use super::context::{ComputeContext, Kernel};
use super::recorder::Recorder;
use crate::Result;
use crate::backend::broad::{BroadPhase, Domain};

/// A broad phase on the device, for a fixed number of bounds. Its kernels report pairs with `emit`, from
/// `shaders/broad/pairs.wgsl`, and change nothing but their own buffers when `may_rebuild` is false.
pub(crate) trait GpuSearch: Send + Sync {
    fn build(&self, recorder: &mut Recorder, domain: &Domain, bounds: &Buffer);

    fn query(&self, recorder: &mut Recorder, domain: &Domain, bounds: &Buffer, pairs: &Buffer);

    /// The structure's memory, without the bounds and the pairs.
    fn bytes(&self) -> u64;

    /// A tree's nodes, for drawing.
    fn nodes(&self) -> Option<&Buffer> {
        None
    }
}

impl BroadPhase {
    /// `Grid` reuses the buffers of `spare`, if given. With no scene to pick from, `Auto` is `Grid`.
    pub(crate) fn on_gpu(
        self,
        context: &ComputeContext,
        domain: &Domain,
        spare: Option<&GpuCells>,
    ) -> Result<Box<dyn GpuSearch>> {
        Ok(match self {
            Self::Auto | Self::Grid => Box::new(cells::GpuGrid::new(context, domain, spare)?),
            Self::Linked => Box::new(linked::GpuLinked::new(context, domain)?),
            Self::Hash => Box::new(hashed::GpuHash::new(context, domain)?),
            Self::Levels => Box::new(hashed::GpuLevels::new(context, domain)?),
            Self::Sweep => Box::new(sweep::GpuSweep::new(context, domain)?),
            Self::Bvh => Box::new(bvh::GpuBvh::new(context, domain)?),
            Self::Brute => Box::new(brute::GpuBrute::new(context, domain)?),
        })
    }
}

/// About how many candidates a search tests for each bound.
const CANDIDATES: u64 = 16;

/// A query: one thread for each bound, then one workgroup for each deferred search. See `shaders/broad/wide.wgsl`.
struct Query {
    kernels: [Kernel; 2],
    deferred: Buffer,
}

impl Query {
    fn new(context: &ComputeContext, domain: &Domain, module: &'static str) -> Result<Self> {
        let kernels = context.kernels(module, ["query", "query_wide"])?;
        Ok(Self { kernels, deferred: per_bound::<u32>(context, domain, "wide bounds")? })
    }

    fn run(&self, recorder: &mut Recorder, domain: &Domain, pairs: &Buffer, structure: &[&Buffer]) {
        let ([query, query_wide], buffers) = (&self.kernels, [&[pairs, &self.deferred], structure].concat());
        recorder.expect_visits(CANDIDATES * u64::from(domain.count));
        recorder.run(query, &buffers, domain.count);
        // The number of deferred searches is unknown here, so each workgroup loops over its share of them.
        recorder.run_groups(query_wide, &buffers, domain.count.div_ceil(256));
    }

    fn bytes(&self) -> u64 {
        self.deferred.size()
    }
}

/// A buffer with a `T` for each bound.
fn per_bound<T>(context: &ComputeContext, domain: &Domain, label: &str) -> Result<Buffer> {
    context.storage(label, size_of::<T>() as u64 * u64::from(domain.count))
}

/// A uniform that never changes. Dispatches of one submission that need different values each need their own.
fn constant(context: &ComputeContext, label: &str, value: impl bytemuck::Pod) -> Buffer {
    let buffer = context.uniform(label, size_of_val(&value) as u64);
    context.write(&buffer, &[value]);
    buffer
}
