//! The two render pipelines: discs into a texture of sums, and that texture onto the target.

use std::mem::offset_of;

use wgpu::VertexFormat::{Float32, Float32x2, Sint32x2, Uint32};

use crate::world::disc::Disc;

/// Eight bits would round away the share of a pixel that a very small disc covers.
pub(super) const SUMS_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba16Float;

const DISCS: &str =
    concat!(include_str!("../../shaders/draw/discs.wgsl"), include_str!("../../shaders/draw/view.wgsl"));
const COMPOSE: &str =
    concat!(include_str!("../../shaders/draw/compose.wgsl"), include_str!("../../shaders/draw/view.wgsl"));

/// Reads the simulation's own buffer as one [`Disc`] for each instance.
pub(super) fn discs(device: &wgpu::Device) -> wgpu::RenderPipeline {
    let attribute =
        |shader_location, format, offset| wgpu::VertexAttribute { shader_location, format, offset: offset as u64 };
    let instances = wgpu::VertexBufferLayout {
        array_stride: size_of::<Disc>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &[
            attribute(0, Sint32x2, offset_of!(Disc, position)),
            attribute(1, Float32x2, offset_of!(Disc, velocity)),
            attribute(2, Float32, offset_of!(Disc, radius)),
            attribute(3, Uint32, offset_of!(Disc, status)),
        ],
    };
    let one = wgpu::BlendFactor::One;
    let add = wgpu::BlendComponent { src_factor: one, dst_factor: one, operation: wgpu::BlendOperation::Add };
    let target =
        wgpu::ColorTargetState { blend: Some(wgpu::BlendState { color: add, alpha: add }), ..SUMS_FORMAT.into() };
    pipeline(device, "draw discs", DISCS, &[Some(instances)], target)
}

pub(super) fn compose(device: &wgpu::Device, format: wgpu::TextureFormat) -> wgpu::RenderPipeline {
    pipeline(device, "compose", COMPOSE, &[], format.into())
}

fn pipeline(
    device: &wgpu::Device,
    label: &str,
    source: &str,
    buffers: &[Option<wgpu::VertexBufferLayout>],
    target: wgpu::ColorTargetState,
) -> wgpu::RenderPipeline {
    let label = Some(label);
    let module = &device
        .create_shader_module(wgpu::ShaderModuleDescriptor { label, source: wgpu::ShaderSource::Wgsl(source.into()) });
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label,
        layout: None,
        vertex: wgpu::VertexState { module, entry_point: None, compilation_options: Default::default(), buffers },
        primitive: wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::TriangleStrip, ..Default::default() },
        depth_stencil: None,
        multisample: Default::default(),
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(target)],
        }),
        multiview_mask: None,
        cache: None,
    })
}
