//! Draws particles into any texture, for the window and for files alike.

mod camera;
mod canvas;
pub(crate) mod colouring;
mod pipelines;
#[cfg(test)]
mod tests;
mod view;

use encase::ShaderType;
use glam::{DVec2, UVec2};

pub(crate) use camera::Camera;
pub(crate) use canvas::Canvas;
pub(crate) use colouring::{ColourScale, Colouring};
use view::View;

use crate::gpu::device::Gpu;
use crate::simulation::Picture;
use crate::world::units::Units;
use crate::world::{Edge, World};

/// The part of a picture that never changes: the world's box, and the units of its discs.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stage {
    units: Units,
    size: DVec2,
    edges: [Edge; 4],
}

impl Stage {
    pub fn new(world: &World, units: Units) -> Self {
        Self { units, size: world.size, edges: world.edges }
    }

    /// Bit 0 is set if the world is periodic in x, and bit 1 if in y.
    fn seams(&self) -> u32 {
        u32::from(self.edges[0] == Edge::Periodic) | u32::from(self.edges[2] == Edge::Periodic) << 1
    }
}

/// How one picture is taken.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shot {
    pub camera: Camera,
    pub colouring: Colouring,
}

/// Draws one world into textures of one format and any size.
pub(crate) struct Renderer {
    gpu: Gpu,
    stage: Stage,
    view: wgpu::Buffer,
    discs: Step,
    compose: Step,
    /// The size of the last target, with the texture that discs are summed in and its binding for `compose`.
    sums: Option<(UVec2, wgpu::TextureView, wgpu::BindGroup)>,
    /// The copy of particles that live on the host.
    upload: Option<wgpu::Buffer>,
    /// The particles to draw, and how many there are.
    instances: Option<(wgpu::Buffer, u32)>,
}

/// A pipeline with its binding of the view.
struct Step {
    pipeline: wgpu::RenderPipeline,
    view: wgpu::BindGroup,
}

impl Renderer {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat, stage: Stage) -> Self {
        let device = &gpu.device;
        let view = buffer(device, "view", View::min_size().get(), wgpu::BufferUsages::UNIFORM);
        let step = |pipeline| Step { view: bind(device, &pipeline, 0, view.as_entire_binding()), pipeline };
        let (discs, compose) = (step(pipelines::discs(device)), step(pipelines::compose(device, format)));
        Self { gpu: gpu.clone(), stage, view, discs, compose, sums: None, upload: None, instances: None }
    }

    /// Sets the particles that later draws show. Those on the device are drawn from where they are.
    pub fn show(&mut self, picture: Picture) {
        self.instances = match picture {
            Picture::Device { count: 0, .. } | Picture::Host([]) => None,
            Picture::Device { buffer, count } => Some((buffer.clone(), count)),
            Picture::Host(discs) => {
                let size = size_of_val(discs) as u64;
                self.upload.take_if(|upload| upload.size() < size);
                let create = || buffer(&self.gpu.device, "discs to draw", size, wgpu::BufferUsages::VERTEX);
                let upload = self.upload.get_or_insert_with(create);
                self.gpu.queue.write_buffer(upload, 0, bytemuck::cast_slice(discs));
                Some((upload.clone(), discs.len() as u32))
            }
        };
    }

    /// Encodes a picture that covers `target`. Submit it before the next call, which overwrites the view.
    pub fn draw(&mut self, encoder: &mut wgpu::CommandEncoder, target: &wgpu::Texture, shot: &Shot) {
        let size = UVec2::new(target.width(), target.height());
        self.gpu.queue.write_buffer(&self.view, 0, &View::new(&self.stage, shot, size, target.format()).bytes());
        self.sums.take_if(|(last_size, ..)| *last_size != size);
        let (_, sums, sums_binding) = self.sums.get_or_insert_with(|| {
            let usage = wgpu::TextureUsages::TEXTURE_BINDING;
            let sums = texture(&self.gpu.device, size, pipelines::SUMS_FORMAT, usage).create_view(&Default::default());
            let binding = bind(&self.gpu.device, &self.compose.pipeline, 1, wgpu::BindingResource::TextureView(&sums));
            (size, sums, binding)
        });

        let mut pass = self.discs.begin(encoder, sums);
        if let Some((buffer, count)) = &self.instances {
            pass.set_vertex_buffer(0, buffer.slice(..));
            for image in (0..4).filter(|image| image & !self.stage.seams() == 0) {
                pass.draw(4 * image..4 * image + 4, 0..*count);
            }
        }
        drop(pass);

        let mut pass = self.compose.begin(encoder, &target.create_view(&Default::default()));
        pass.set_bind_group(1, &*sums_binding, &[]);
        pass.draw(0..3, 0..1);
    }
}

impl Step {
    fn begin<'a>(&self, encoder: &'a mut wgpu::CommandEncoder, target: &wgpu::TextureView) -> wgpu::RenderPass<'a> {
        let mut pass = begin_pass(encoder, target, wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT));
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.view, &[]);
        pass
    }
}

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

/// A buffer that can be copied to.
fn buffer(device: &wgpu::Device, label: &str, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
    let usage = usage | wgpu::BufferUsages::COPY_DST;
    device.create_buffer(&wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: false })
}

/// A texture that can be drawn into.
fn texture(
    device: &wgpu::Device,
    size: UVec2,
    format: wgpu::TextureFormat,
    usage: wgpu::TextureUsages,
) -> wgpu::Texture {
    device.create_texture(&wgpu::TextureDescriptor {
        label: Some("picture"),
        size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: usage | wgpu::TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
    })
}

/// Binds a group that holds one resource.
fn bind(
    device: &wgpu::Device,
    pipeline: &wgpu::RenderPipeline,
    group: u32,
    resource: wgpu::BindingResource,
) -> wgpu::BindGroup {
    device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(group),
        entries: &[wgpu::BindGroupEntry { binding: 0, resource }],
    })
}
