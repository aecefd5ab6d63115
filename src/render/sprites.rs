//! Drawing rigid bodies' sprites.

use std::collections::HashMap;
use std::io::Cursor;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, UVec2, UVec4, Vec2};
use wgpu::util::DeviceExt;

use super::camera::flip;
use super::figure::Figure;
use super::pipelines::{Pipeline, PipelineBuilder};
use super::resources::GpuVec;
use super::{Camera, WorldSpace};
use crate::backend::gpu::device::Gpu;
use crate::geometry::Pose;
use crate::world::picture;

/// In pixels: the top left corner, and the sides that run right and down from it. Read by `shaders/draw/sprites.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Quad(pub [Vec2; 3]);

pub(super) struct Sprites {
    pipeline: Pipeline,
    sampler: wgpu::Sampler,
    /// Keyed by the address of the PNG's bytes. Holding the `Arc` stops that address from being reused.
    textures: HashMap<usize, (Arc<[u8]>, wgpu::TextureView)>,
    quads: GpuVec,
}

impl Sprites {
    pub fn new(gpu: &Gpu, builder: &PipelineBuilder) -> Self {
        let sampler = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            ..Default::default()
        });
        Self { pipeline: builder.sprites(), sampler, textures: HashMap::new(), quads: GpuVec::new(gpu) }
    }

    pub fn draw<'a>(
        &mut self,
        gpu: &Gpu,
        pass: &mut wgpu::RenderPass,
        posed: impl Iterator<Item = (&'a Figure, Pose)>,
        space: &WorldSpace,
        camera: &Camera,
    ) {
        self.textures.retain(|_, (png, _)| Arc::strong_count(png) > 1);
        let (mut quads, mut keys) = (Vec::<Quad>::new(), Vec::new());
        for (figure, pose) in posed.filter(|(figure, _)| figure.present) {
            let Some(sprite) = &figure.sprite else { continue };
            let key = sprite.png.as_ptr().addr();
            self.textures.entry(key).or_insert_with(|| (sprite.png.clone(), upload(gpu, &sprite.png)));
            quads.extend(quads_of(figure, pose, space, camera));
            keys.resize(quads.len(), key);
        }
        self.quads.set(gpu, &quads);
        let mut first = 0;
        for run in keys.chunk_by(|a, b| a == b) {
            let texture = wgpu::BindingResource::TextureView(&self.textures[&run[0]].1);
            self.pipeline.select(pass, &[texture, wgpu::BindingResource::Sampler(&self.sampler)]);
            pass.set_vertex_buffer(0, self.quads.buffer.slice(..));
            pass.draw(0..4, first..first + run.len() as u32);
            first += run.len() as u32;
        }
    }
}

/// Where each periodic image of a figure's sprite goes.
pub(super) fn quads_of(figure: &Figure, pose: Pose, space: &WorldSpace, camera: &Camera) -> Vec<Quad> {
    let Some(sprite) = &figure.sprite else { return Vec::new() };
    let ([low, high], angle) = (sprite.placement.corners, sprite.heading.unwrap_or(pose.angle));
    let middle = DVec2::from(pose.position) + DVec2::from_angle(angle).rotate(low.midpoint(high) - figure.pivot);
    let (direction, size) = (DVec2::from_angle(angle + sprite.placement.angle), high - low);
    let [right, down] = [direction * size.x, -direction.perp() * size.y].map(|side| flip(side) * camera.scale);
    let quad = |image| Quad([camera.pixel_of(image) - (right + down) / 2.0, right, down].map(|it| it.as_vec2()));
    images(space, middle, size.length() / 2.0).map(quad).collect()
}

/// The periodic images of a point that come within `reach` of the world.
pub(super) fn images(space: &WorldSpace, point: DVec2, reach: f64) -> impl Iterator<Item = DVec2> {
    let shifts = (0..9).map(|image| DVec2::new(f64::from(image % 3 - 1), f64::from(image / 3 - 1)));
    let shifts = shifts.filter(|shift| (shift.cmpeq(DVec2::ZERO) | space.periodic()).all());
    let images = shifts.map(move |shift| space.image_near(point, space.middle()) + shift * space.size);
    images.filter(move |&image| ((image - space.middle()).abs() - space.size / 2.0).max_element() < reach)
}

/// A size, and its pixels with premultiplied alpha.
pub(super) type Level = (UVec2, Vec<[u8; 4]>);

/// A PNG's full mipmap chain, so that it stays smooth when zoomed out.
pub(super) fn mipmaps(png: &[u8]) -> Vec<Level> {
    let (full, pixels) = picture::decode(Cursor::new(png)).expect("a world's pictures are checked as it is loaded");
    let weigh = |[red, green, blue, alpha]: [u8; 4]| {
        [red, green, blue, u8::MAX].map(|level| ((u32::from(level) * u32::from(alpha) + 127) / 255) as u8)
    };
    let mut levels = vec![(full, Vec::from_iter(pixels.into_iter().map(weigh)))];
    while let Some((size, pixels)) = levels.last().filter(|(size, _)| size.max_element() > 1) {
        levels.push(halved(*size, pixels));
    }
    levels
}

fn upload(gpu: &Gpu, png: &[u8]) -> wgpu::TextureView {
    let levels = mipmaps(png);
    let full = levels[0].0;
    let descriptor = wgpu::TextureDescriptor {
        label: Some("sprite"),
        size: wgpu::Extent3d { width: full.x, height: full.y, depth_or_array_layers: 1 },
        mip_level_count: levels.len() as u32,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8Unorm,
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    };
    let bytes: Vec<_> = levels.into_iter().flat_map(|(_, pixels)| pixels.into_flattened()).collect();
    gpu.device
        .create_texture_with_data(&gpu.queue, &descriptor, Default::default(), &bytes)
        .create_view(&Default::default())
}

fn halved(size: UVec2, pixels: &[[u8; 4]]) -> Level {
    let half = (size / 2).max(UVec2::ONE);
    let mean = |index: u32| {
        let place = UVec2::new(index % half.x, index / half.x);
        let (low, high) = (place * size / half, (place + 1) * size / half);
        let covered = (low.y..high.y).flat_map(|y| (low.x..high.x).map(move |x| pixels[(y * size.x + x) as usize]));
        let (sum, count) =
            (covered.map(|pixel| UVec4::from(pixel.map(u32::from))).sum::<UVec4>(), (high - low).element_product());
        ((sum + count / 2) / count).as_u8vec4().into()
    };
    (half, (0..half.element_product()).map(mean).collect())
}
