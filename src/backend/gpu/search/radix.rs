//! A stable radix sort of keys with values, and bounds put in order by it. See `shaders/broad/radix.wgsl`.

use wgpu::Buffer;

use super::{constant, per_bound};
use crate::Result;
use crate::backend::broad::{Bound, Domain};
use crate::backend::gpu::context::{ComputeContext, Kernel};
use crate::backend::gpu::recorder::Recorder;
use crate::backend::gpu::scan::Scan;
use crate::layout::broad::{DIGITS, RADIX_TILE, RadixPass};

pub(crate) struct GpuRadixSort {
    kernels: [Kernel; 2],
    /// The uniform of each pass.
    passes: Vec<Buffer>,
    /// Each pass moves the items from one buffer to the other.
    ping_pong: [Buffer; 2],
    counts: Buffer,
    scan: Scan,
    tiles: u32,
}

impl GpuRadixSort {
    /// A sort of `length` items by the low `key_bytes` bytes of their keys.
    pub fn new(context: &ComputeContext, length: u32, key_bytes: u32) -> Result<Self> {
        let (tiles, items) = (length.div_ceil(RADIX_TILE), || context.storage("sort keys", 8 * u64::from(length)));
        Ok(Self {
            kernels: context.kernels("broad/radix", ["count_digits", "scatter_digits"])?,
            passes: (0..key_bytes)
                .map(|byte| constant(context, "sort pass", RadixPass { length, shift: 8 * byte }))
                .collect(),
            ping_pong: [items()?, items()?],
            counts: context.storage("digit counts", 4 * u64::from(DIGITS as u32 * tiles + 1))?,
            scan: Scan::new(context, DIGITS as u32 * tiles)?,
            tiles,
        })
    }

    /// Where the items go before a sort.
    pub fn input(&self) -> &Buffer {
        &self.ping_pong[0]
    }

    /// Where the items are after a sort.
    pub fn output(&self) -> &Buffer {
        &self.ping_pong[self.passes.len() % 2]
    }

    /// Free for other uses between sorts.
    pub fn spare(&self) -> &Buffer {
        &self.ping_pong[1 - self.passes.len() % 2]
    }

    pub fn run(&self, recorder: &mut Recorder) {
        let [count, scatter] = &self.kernels;
        for (number, pass) in self.passes.iter().enumerate() {
            let buffers = [pass, &self.ping_pong[number % 2], &self.ping_pong[1 - number % 2], &self.counts];
            recorder.run_groups(count, &buffers, self.tiles);
            self.scan.run(recorder, &self.counts, DIGITS as u32 * self.tiles);
            recorder.run_groups(scatter, &buffers, self.tiles);
        }
    }
}

/// Bounds in the order of their keys.
pub(super) struct Ordered {
    pub sort: GpuRadixSort,
    reorder: Kernel,
    pub sorted: Buffer,
}

impl Ordered {
    pub fn new(context: &ComputeContext, domain: &Domain, key_bytes: u32) -> Result<Self> {
        let ([reorder], sort) =
            (context.kernels("broad/reorder", ["reorder"])?, GpuRadixSort::new(context, domain.count, key_bytes)?);
        Ok(Self { sort, reorder, sorted: per_bound::<Bound>(context, domain, "sorted bounds")? })
    }

    /// The sort's input must hold each bound's key and index.
    pub fn run(&self, recorder: &mut Recorder, domain: &Domain, bounds: &Buffer) {
        self.sort.run(recorder);
        recorder.run(&self.reorder, &[bounds, self.sort.output(), &self.sorted], domain.count);
    }

    pub fn bytes(&self) -> u64 {
        2 * self.sort.input().size() + self.sort.counts.size() + self.sorted.size()
    }
}
