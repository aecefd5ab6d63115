//! Draws a world into any texture, for the window and for files alike.
//!
//! An [`Observer`] makes a [`RenderState`] of a simulation, and a [`Renderer`] draws that as a [`Shot`] asks.

mod camera;
mod canvas;
mod cells;
mod colourer;
pub(crate) mod figure;
mod figures;
pub(crate) mod film;
mod follower;
mod host_particles;
pub(crate) mod mesh;
mod observer;
mod overlays;
mod painting;
pub(crate) mod palette;
mod pen;
mod pipelines;
mod pressures;
mod render_state;
pub(crate) mod resources;
mod scale;
mod signs;
mod sprites;
#[cfg(test)]
mod tests;
mod view;

use std::sync::Arc;

use encase::ShaderType;
use glam::{DVec2, UVec2};
use wgpu::BindingResource::TextureView;

pub(crate) use self::camera::Camera;
pub(crate) use self::canvas::Canvas;
use self::figures::Figures;
pub(crate) use self::follower::Follower;
pub(crate) use self::host_particles::HostParticles;
use self::host_particles::{Buffers, Discs, Pool};
pub(crate) use self::observer::Observer;
pub(crate) use self::painting::Painting;
use self::pen::Pen;
use self::pipelines::{Maker, Step};
use self::render_state::{Link, Tints};
pub(crate) use self::render_state::{RenderState, Stage};
use self::resources::{List, begin_pass, bind, buffer, max_bound_bytes, texture};
use self::sprites::Sprites;
use crate::backend::gpu::device::Gpu;
use crate::geometry::Pose;
use crate::layout::draw::{INDEX_GROUP, View};
use crate::world::look::Overlay;
use crate::world::things::Colour;

const MAX_GROUPS: u32 = 65_535;

/// How one picture is taken.
#[derive(Clone, Debug)]
pub(crate) struct Shot {
    pub camera: Camera,
    /// How long before the sight's own time to draw it, in s, on the way from the sight before. At most a frame.
    pub lag: f64,
    /// The figures to outline, by index.
    pub halos: Vec<(usize, Colour)>,
}

impl Shot {
    pub fn new(camera: Camera) -> Self {
        Self { camera, lag: 0.0, halos: Vec::new() }
    }
}

/// A sight, with its particles on the device.
struct Shown {
    render_state: Arc<RenderState>,
    buffers: Arc<Buffers>,
}

/// Draws into textures of one format and any size. The steps that a picture may not need are compiled on first use.
pub(crate) struct Renderer {
    gpu: Gpu,
    maker: Maker,
    discs: Step,
    compose: Step,
    figures: Option<Figures>,
    sprites: Option<Sprites>,
    strokes: Option<(Step, List)>,
    index: Option<wgpu::ComputePipeline>,
    /// The size of the last target, with the textures that discs are summed in and that figures are drawn in.
    layers: Option<(UVec2, [wgpu::TextureView; 2])>,
    pool: Pool,
    tints: List,
    now: Option<Shown>,
    before: Option<Shown>,
    /// The slot of each id in `before`, and whether it is up to date.
    slots: (wgpu::Buffer, bool),
}

impl Renderer {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let view = buffer(&gpu.device, "view", View::min_size().get(), wgpu::BufferUsages::UNIFORM);
        let maker = Maker { device: gpu.device.clone(), view };
        Self {
            gpu: gpu.clone(),
            discs: maker.discs(),
            compose: maker.compose(format),
            maker,
            figures: None,
            sprites: None,
            strokes: None,
            index: None,
            layers: None,
            pool: Pool::default(),
            tints: List::new(gpu),
            now: None,
            before: None,
            slots: (List::new(gpu).buffer, false),
        }
    }

    /// Sets what later draws show.
    pub fn show(&mut self, render_state: Arc<RenderState>) {
        let (gpu, last) = (&self.gpu, self.now.take());
        let loaded = last.as_ref().and_then(|last| last.render_state.tints.colours());
        if let Some(tints) =
            render_state.tints.colours().filter(|tints| loaded.is_none_or(|old| !Arc::ptr_eq(old, tints)))
        {
            self.tints.set(gpu, &tints[..tints.len().min(max_bound_bytes(gpu) as usize / 4)]);
        }
        if !render_state.figures.is_empty() {
            self.figures.get_or_insert_with(|| Figures::new(gpu, &self.maker)).set(gpu, &render_state.figures);
        }
        // A second sight of one moment still comes from the same moment before.
        if last.as_ref().is_none_or(|last| {
            last.render_state.time != render_state.time || last.render_state.stage != render_state.stage
        }) {
            self.before = last.filter(|last| {
                last.render_state.time < render_state.time && last.render_state.stage == render_state.stage
            });
            self.slots.1 = false;
        }
        let buffers = match &render_state.discs {
            Discs::Host(host_particles) => self.pool.upload(gpu, host_particles),
            Discs::Device(buffers) => buffers.clone(),
        };
        self.now = Some(Shown { render_state, buffers });
    }

    pub fn render_state(&self) -> Option<&Arc<RenderState>> {
        self.now.as_ref().map(|now| &now.render_state)
    }

    /// Encodes a picture that covers `target`. Submit it before the next call, which overwrites the view.
    pub fn draw(&mut self, encoder: &mut wgpu::CommandEncoder, target: &wgpu::Texture, shot: &Shot) {
        let (size, clear) = (UVec2::new(target.width(), target.height()), wgpu::LoadOp::Clear(Default::default()));
        let old = if shot.lag > 0.0 { self.index_before(encoder) } else { None };
        let (gpu, Some(Shown { render_state, buffers })) = (&self.gpu, &self.now) else { return };
        let before = self.before.as_ref().map(|before| &*before.render_state);
        let share = before.map_or(0.0, |before| (shot.lag / (render_state.time - before.time)).min(1.0));
        let mut view = View::new(render_state, shot, size, target.format());
        view.lag_share = if old.is_some() { share as f32 } else { 0.0 };
        gpu.queue.write_buffer(&self.maker.view, 0, &view.bytes());

        self.layers.take_if(|(last_size, _)| *last_size != size);
        let (_, [sums, figure_layer]) = self.layers.get_or_insert_with(|| {
            let layer = |format| texture(&gpu.device, size, format, wgpu::TextureUsages::TEXTURE_BINDING);
            let layers = [pipelines::SUMS_FORMAT, pipelines::FIGURES_FORMAT].map(layer);
            (size, layers.map(|layer| layer.create_view(&Default::default())))
        });
        let posed = || {
            render_state
                .figures
                .iter()
                .enumerate()
                .map(|(index, figure)| (figure, pose_at(render_state, before, index, share)))
        };
        if let Some(figures) = self.figures.as_mut().filter(|_| !render_state.figures.is_empty()) {
            let mut pass = begin_pass(encoder, figure_layer, clear);
            figures.draw(gpu, &mut pass, posed(), &render_state.stage, shot);
            if render_state.figures.iter().any(|figure| figure.outfit.is_some()) {
                let sprites = self.sprites.get_or_insert_with(|| Sprites::new(gpu, &self.maker));
                sprites.draw(gpu, &mut pass, posed(), &render_state.stage, &shot.camera);
            }
        }

        let mut pass = begin_pass(encoder, sums, clear);
        let slots = &self.slots.0;
        let [old_bounds, old_discs] = old.as_ref().map_or([slots; 2], |old| [&old.bounds, &old.discs]);
        self.discs
            .select(&mut pass, &[&self.tints.buffer, old_bounds, old_discs, slots].map(|b| b.as_entire_binding()));
        pass.set_vertex_buffer(0, buffers.discs.slice(..));
        pass.set_vertex_buffer(1, buffers.bounds.slice(..));
        for image in (0..4).filter(|image| image & !render_state.stage.periodic().bitmask() == 0) {
            pass.draw(4 * image..4 * image + 4, 0..buffers.count);
        }
        drop(pass);

        let mut pass = begin_pass(encoder, &target.create_view(&Default::default()), clear);
        self.compose.select(&mut pass, &[TextureView(sums), TextureView(figure_layer)]);
        pass.draw(0..3, 0..1);

        let mut pen = Pen { camera: shot.camera, size: size.as_dvec2(), strokes: Vec::new() };
        let (time, normals) = (render_state.time - shot.lag, render_state.overlays.contains(&Overlay::Normals));
        posed().for_each(|(figure, pose)| signs::draw(&mut pen, figure, pose, &render_state.stage, time, normals));
        overlays::draw(&mut pen, render_state, shot.lag);
        if !pen.strokes.is_empty() {
            let (step, list) =
                self.strokes.get_or_insert_with(|| (self.maker.strokes(target.format()), List::new(gpu)));
            list.set(gpu, &pen.strokes);
            step.select(&mut pass, &[]);
            pass.set_vertex_buffer(0, list.buffer.slice(..));
            pass.draw(0..4, 0..list.count);
        }
    }

    /// Brings `slots` up to date, and returns the particles that it indexes; none if a shader could not read them.
    fn index_before(&mut self, encoder: &mut wgpu::CommandEncoder) -> Option<Arc<Buffers>> {
        let (device, old) = (&self.gpu.device, self.before.as_ref()?.buffers.clone());
        let groups = old.count.div_ceil(INDEX_GROUP);
        if old.discs.size() > max_bound_bytes(&self.gpu) || groups > MAX_GROUPS || groups == 0 {
            return None;
        }
        let (slots, indexed) = &mut self.slots;
        if !std::mem::replace(indexed, true) {
            let size = 8 * u64::from(old.count.next_power_of_two());
            if slots.size() < size {
                *slots = buffer(device, "slots by id", size, wgpu::BufferUsages::STORAGE);
            }
            let pipeline = self.index.get_or_insert_with(|| self.maker.index());
            let resources = [&old.bounds, &old.discs, slots].map(wgpu::Buffer::as_entire_binding);
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &bind(device, &pipeline.get_bind_group_layout(0), resources), &[]);
            pass.dispatch_workgroups(groups, 1, 1);
        }
        Some(old)
    }
}

/// A figure's pose a share of the way back to the sight before.
fn pose_at(render_state: &RenderState, before: Option<&RenderState>, index: usize, share: f64) -> Pose {
    let (figure, old) = (&render_state.figures[index], before.and_then(|before| before.figures.get(index)));
    let Some(old) = old.filter(|old| old.pivot == figure.pivot) else { return figure.pose };
    let (now, then) = (DVec2::from(figure.pose.position), DVec2::from(old.pose.position));
    let angle = figure.pose.angle + (old.pose.angle - figure.pose.angle) * share;
    Pose { position: now.lerp(render_state.stage.image_near(then, now), share).into(), angle }
}
