//! `bvh`. See `shaders/broad/bvh.wgsl`.

use wgpu::Buffer;

use super::radix::Ordered;
use super::{GpuSearch, Query, constant, per_bound};
use crate::Result;
use crate::backend::broad::Domain;
use crate::backend::gpu::context::{ComputeContext, Kernel};
use crate::backend::gpu::recorder::Recorder;
use crate::layout::broad::{Aabb, BvhNode, FAN, Tier};

pub(super) struct GpuBvh {
    make_keys: [Kernel; 1],
    kernels: [Kernel; 2],
    ordered: Ordered,
    /// The uniform and the length of each stored tier of the pyramid. There is at least one tier.
    tiers: Vec<(Buffer, u32)>,
    pyramid: Buffer,
    nodes: Buffer,
    query: Query,
}

impl GpuBvh {
    pub fn new(context: &ComputeContext, domain: &Domain) -> Result<Self> {
        let (mut tiers, mut start, mut start_below) = (Vec::new(), 0, 0);
        for number in 1..=domain.count.max(FAN).ilog(FAN) {
            let length = domain.count / FAN.pow(number);
            tiers.push((constant(context, "tier", Tier { start, length, start_below, number }), length));
            (start, start_below) = (start + length, start);
        }
        Ok(Self {
            make_keys: context.kernels("broad/bvh_keys", ["make_keys"])?,
            kernels: context.kernels("broad/bvh_build", ["fill_tier", "make_nodes"])?,
            ordered: Ordered::new(context, domain, 4)?,
            tiers,
            pyramid: context.storage("boxes", size_of::<Aabb>() as u64 * u64::from(start))?,
            nodes: per_bound::<BvhNode>(context, domain, "tree's nodes")?,
            query: Query::new(context, domain, "broad/bvh")?,
        })
    }
}

impl GpuSearch for GpuBvh {
    fn build(&self, recorder: &mut Recorder, domain: &Domain, bounds: &Buffer) {
        let (Ordered { sort, sorted, .. }, [fill_tier, make_nodes]) = (&self.ordered, &self.kernels);
        recorder.run(&self.make_keys[0], &[bounds, sort.input()], domain.count);
        self.ordered.run(recorder, domain, bounds);
        let buffers = |tier| [tier, sort.output(), sorted, &self.pyramid, &self.nodes];
        for (tier, length) in &self.tiers {
            recorder.run(fill_tier, &buffers(tier), *length);
        }
        recorder.run(make_nodes, &buffers(&self.tiers[0].0), domain.count);
    }

    fn query(&self, recorder: &mut Recorder, domain: &Domain, _: &Buffer, pairs: &Buffer) {
        self.query.run(recorder, domain, pairs, &[&self.ordered.sorted, &self.nodes, self.ordered.sort.spare()]);
    }

    fn nodes(&self) -> Option<&Buffer> {
        Some(&self.nodes)
    }

    fn bytes(&self) -> u64 {
        self.ordered.bytes() + self.pyramid.size() + self.nodes.size() + self.query.bytes()
    }
}
