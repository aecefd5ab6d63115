//! Copies of the particles, on the host or on the device, that stay as they are while the simulation moves on.

use std::sync::Arc;

use wgpu::BufferUsages;

use super::resources::buffer;
use crate::backend::gpu::device::Gpu;
use crate::layout::particle::{Bound, Disc};

/// Particles on the host, slot by slot. Some slots are empty.
#[derive(Debug, Default)]
pub(crate) struct HostParticles {
    pub discs: Vec<Disc>,
    pub bounds: Vec<Bound>,
}

impl HostParticles {
    /// Each particle, with its id.
    pub fn iter(&self) -> impl Iterator<Item = (u32, &Disc)> + Clone {
        self.bounds.iter().map(|bound| bound.id).zip(&self.discs).filter(|(_, disc)| !disc.is_gone())
    }
}

/// Particles on the device, slot by slot.
pub(crate) struct Buffers {
    pub discs: wgpu::Buffer,
    pub bounds: wgpu::Buffer,
    pub count: u32,
}

#[derive(Clone)]
pub(crate) enum Discs {
    Host(Arc<HostParticles>),
    Device(Arc<Buffers>),
}

/// A pool of particle buffers. Each is reused once the pool holds the only reference to it.
#[derive(Default)]
pub(super) struct Pool(Vec<Arc<Buffers>>);

impl Pool {
    pub fn upload(&mut self, gpu: &Gpu, host_particles: &HostParticles) -> Arc<Buffers> {
        let buffers = self.lend(gpu, host_particles.discs.len() as u32);
        gpu.queue.write_buffer(&buffers.discs, 0, bytemuck::cast_slice(&host_particles.discs));
        gpu.queue.write_buffer(&buffers.bounds, 0, bytemuck::cast_slice(&host_particles.bounds));
        buffers
    }

    pub fn copy(&mut self, gpu: &Gpu, discs: &wgpu::Buffer, bounds: &wgpu::Buffer, count: u32) -> Arc<Buffers> {
        let buffers = self.lend(gpu, count);
        let mut encoder = gpu.encoder();
        encoder.copy_buffer_to_buffer(discs, 0, &buffers.discs, 0, bytes::<Disc>(count));
        encoder.copy_buffer_to_buffer(bounds, 0, &buffers.bounds, 0, bytes::<Bound>(count));
        gpu.submit([encoder.finish()]);
        buffers
    }

    fn lend(&mut self, gpu: &Gpu, count: u32) -> Arc<Buffers> {
        self.0.retain(|buffers| buffers.count == count);
        self.0.iter().find(|buffers| Arc::strong_count(buffers) == 1).cloned().unwrap_or_else(|| {
            let usage = BufferUsages::VERTEX | BufferUsages::STORAGE;
            let [discs, bounds] = [bytes::<Disc>(count), bytes::<Bound>(count)]
                .map(|size| buffer(&gpu.device, "particles to draw", size, usage));
            self.0.push_mut(Arc::new(Buffers { discs, bounds, count })).clone()
        })
    }
}

fn bytes<T>(count: u32) -> u64 {
    u64::from(count) * size_of::<T>() as u64
}
