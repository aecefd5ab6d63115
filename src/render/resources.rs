//! Making buffers, textures, bind groups and passes.

use bytemuck::Pod;
use glam::UVec2;
use wgpu::{BufferUsages, TextureUsages};

use crate::backend::gpu::device::Gpu;

/// Begins a render pass with one colour target.
pub(crate) fn begin_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    view: &wgpu::TextureView,
    load: wgpu::LoadOp<wgpu::Color>,
) -> wgpu::RenderPass<'a> {
    let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
    let target = wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops };
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments: &[Some(target)], ..Default::default() })
}

/// A buffer that can be copied to. It is at least 32 bytes, because a binding must hold one element of any type.
pub(super) fn buffer(device: &wgpu::Device, label: &str, size: u64, usage: BufferUsages) -> wgpu::Buffer {
    let (size, usage) = (size.max(32), usage | BufferUsages::COPY_DST);
    device.create_buffer(&wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: false })
}

/// A growable array on the device, usable as a storage or vertex buffer.
pub(super) struct GpuVec {
    pub buffer: wgpu::Buffer,
    pub count: u32,
}

impl GpuVec {
    const USAGE: BufferUsages = BufferUsages::STORAGE.union(BufferUsages::VERTEX);

    pub fn new(gpu: &Gpu) -> Self {
        Self { buffer: buffer(&gpu.device, "list to draw", 0, Self::USAGE), count: 0 }
    }

    pub fn set<T: Pod>(&mut self, gpu: &Gpu, items: &[T]) {
        let size = size_of_val(items) as u64;
        if self.buffer.size() < size {
            let roomy = (size + size / 4).next_multiple_of(32).min(max_bound_bytes(gpu)).max(size);
            self.buffer = buffer(&gpu.device, "list to draw", roomy, Self::USAGE);
        }
        gpu.queue.write_buffer(&self.buffer, 0, bytemuck::cast_slice(items));
        self.count = items.len() as u32;
    }
}

/// The size of the largest buffer that a shader can read.
pub(super) fn max_bound_bytes(gpu: &Gpu) -> u64 {
    let limits = gpu.device.limits();
    limits.max_storage_buffer_binding_size.min(limits.max_buffer_size) & !31
}

/// A texture that can be drawn into.
pub(super) fn texture(
    device: &wgpu::Device,
    size: UVec2,
    format: wgpu::TextureFormat,
    usage: TextureUsages,
) -> wgpu::Texture {
    device.create_texture(&wgpu::TextureDescriptor {
        label: Some("picture"),
        size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: usage | TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
    })
}

/// Binds resources in the order of their bindings.
pub(super) fn bind<'a>(
    device: &wgpu::Device,
    layout: &wgpu::BindGroupLayout,
    resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
) -> wgpu::BindGroup {
    let entries: Vec<_> =
        (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
}
