//! Inclusive prefix sums on the device. See `shaders/broad/scan.wgsl`.

use wgpu::Buffer;

use super::context::{ComputeContext, Kernel};
use super::recorder::Recorder;
use crate::Result;
use crate::layout::broad::SCAN_BLOCK;

/// The length is a uniform, so a `Scan` serves one length in each submission. Use [`Scan::another`] for a second.
#[derive(Clone, Debug)]
pub(crate) struct Scan {
    kernels: [Kernel; 3],
    length: Buffer,
    blocks: Buffer,
}

impl Scan {
    pub fn new(context: &ComputeContext, max_length: u32) -> Result<Self> {
        Self::with(context.kernels("broad/scan", ["sum_blocks", "scan_blocks", "scan_values"])?, context, max_length)
    }

    /// A second scan, without compiling the kernels again.
    pub fn another(&self, context: &ComputeContext, max_length: u32) -> Result<Self> {
        Self::with(self.kernels.clone(), context, max_length)
    }

    fn with(kernels: [Kernel; 3], context: &ComputeContext, max_length: u32) -> Result<Self> {
        let blocks = context.storage("block sums", 4 * u64::from(max_length.div_ceil(SCAN_BLOCK)))?;
        Ok(Self { kernels, length: context.uniform("scan length", 4), blocks })
    }

    pub fn run(&self, recorder: &mut Recorder, values: &Buffer, length: u32) {
        recorder.context.write(&self.length, &[length]);
        let [sum_blocks, scan_blocks, scan_values] = &self.kernels;
        let (buffers, blocks) = ([&self.length, values, &self.blocks], length.div_ceil(SCAN_BLOCK));
        if blocks > 1 {
            recorder.run_groups(sum_blocks, &buffers, blocks);
            recorder.run_groups(scan_blocks, &buffers, 1);
        }
        recorder.run_groups(scan_values, &buffers, blocks);
    }
}
