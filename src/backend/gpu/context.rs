//! Makes buffers and kernels, and holds the bindings that every kernel shares.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::{Arc, Mutex};

use bytemuck::Pod;
use encase::ShaderType;
use encase::internal::WriteInto;
use wgpu::{Buffer, BufferBindingType, BufferUsages};

pub(crate) use super::compile::Kernel;
use super::compile::{self, Recipe};
use super::control::CONTROL_BYTES;
use super::declarations::Declarations;
use super::device::Gpu;
use super::library::KernelSet;
use super::preprocess::Source;
use super::readback::STAMP_BYTES;
use super::recorder::MAX_WORK;
use super::shaders;
use crate::Result;
use crate::layout::control::{Control, Plan};
use crate::layout::features::Features;
use crate::layout::params::Params;
use crate::world::limits::MAX_SUBSTEPS;

/// The stride of the buffer of substep numbers: WebGPU's default alignment of a dynamic offset.
pub(crate) const TICK_BYTES: u32 = 256;

type BindGroups = HashMap<(wgpu::BindGroupLayout, Vec<Buffer>), wgpu::BindGroup>;

pub(crate) struct ComputeContext {
    pub gpu: Gpu,
    pub features: Features,
    /// A program's own WGSL force, if the features have one.
    force: Arc<str>,
    /// The most workgroups along one axis of a dispatch.
    pub max_groups: u32,
    /// The most work in one submission. Tests lower it from [`MAX_WORK`].
    pub max_work: u64,
    pub control: Buffer,
    params: Buffer,
    plan: Buffer,
    shared_layout: wgpu::BindGroupLayout,
    /// Group 0. Its one dynamic offset picks the substep.
    pub shared: wgpu::BindGroup,
    bind_groups: Mutex<BindGroups>,
    /// Other contexts on the device add to these too.
    compiled: KernelSet,
}

fn layout_entry(binding: u32, ty: BufferBindingType, has_dynamic_offset: bool) -> wgpu::BindGroupLayoutEntry {
    let ty = wgpu::BindingType::Buffer { ty, has_dynamic_offset, min_binding_size: None };
    wgpu::BindGroupLayoutEntry { binding, visibility: wgpu::ShaderStages::COMPUTE, ty, count: None }
}

impl ComputeContext {
    pub fn new(gpu: Gpu, features: Features) -> Self {
        Self::for_scene(gpu, features, Arc::default(), 0)
    }

    /// A context whose control block ends in this many 64-bit accumulators.
    pub fn for_scene(gpu: Gpu, features: Features, force: Arc<str>, accumulator_count: u32) -> Self {
        let entries = [
            layout_entry(0, BufferBindingType::Uniform, false),
            layout_entry(1, BufferBindingType::Uniform, false),
            layout_entry(2, BufferBindingType::Uniform, true),
            layout_entry(3, BufferBindingType::Storage { read_only: false }, false),
        ];
        // Layouts with equal entries are compatible, so this one suits the kernels of other contexts.
        let shared_layout =
            gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries });
        let params = gpu.buffer("params", Params::min_size().get(), BufferUsages::UNIFORM);
        let plan = gpu.buffer("plan", Plan::min_size().get(), BufferUsages::UNIFORM);
        let control = gpu.buffer(
            "control",
            CONTROL_BYTES + 8 * u64::from(accumulator_count),
            BufferUsages::STORAGE | BufferUsages::COPY_SRC,
        );
        // Buffer writes all land before a submission starts, so each substep reads its number at its own offset.
        let numbers: Vec<u32> = (0..=MAX_SUBSTEPS).flat_map(|substep| [substep; TICK_BYTES as usize / 4]).collect();
        let ticks = gpu.buffer("ticks", size_of_val(&numbers[..]) as u64, BufferUsages::UNIFORM);
        gpu.write(&ticks, 0, &numbers);

        let tick = wgpu::BufferBinding { buffer: &ticks, offset: 0, size: wgpu::BufferSize::new(16) };
        let resources = [
            params.as_entire_binding(),
            plan.as_entire_binding(),
            wgpu::BindingResource::Buffer(tick),
            control.as_entire_binding(),
        ];
        let shared = bind(&gpu, &shared_layout, resources);
        let max_groups = gpu.device.limits().max_compute_workgroups_per_dimension;
        let compiled = gpu.library.set(features, &force);
        #[cfg(test)]
        let compiled = if gpu.sabotage.is_some() { KernelSet::default() } else { compiled };
        Self {
            gpu,
            features,
            force,
            max_groups,
            max_work: MAX_WORK,
            control,
            params,
            plan,
            shared_layout,
            shared,
            bind_groups: Mutex::default(),
            compiled,
        }
    }

    /// A new context on the same device, which keeps this one's kernels if the features match.
    pub fn renewed(&self, features: Features, accumulator_count: u32) -> Self {
        // Keep fields on: such kernels also run a world with none, and the viewer's brush adds and removes a field.
        let (fields, grid_fields) =
            (features.fields || self.features.fields, features.grid_fields || self.features.grid_fields);
        let features = Features { fields, grid_fields, ..features };
        let renewed = Self::for_scene(self.gpu.clone(), features, self.force.clone(), accumulator_count);
        if features == self.features { Self { compiled: self.compiled.clone(), ..renewed } } else { renewed }
    }

    /// Sets what the next submission's kernels read.
    pub fn set_frame(&self, params: &Params, plan: &Plan) {
        self.write_uniform(&self.params, params);
        self.write_uniform(&self.plan, plan);
    }

    /// Clears the control block's head, so a rebuild may run at `tick`.
    pub fn resume_at(&self, tick: u32) {
        self.write(&self.control, &[Control { valid_until: tick, ..Control::default() }]);
    }

    /// The largest storage buffer that a kernel can bind.
    pub fn max_bytes(&self) -> u64 {
        let limits = self.gpu.device.limits();
        limits.max_storage_buffer_binding_size.min(limits.max_buffer_size)
    }

    /// A storage buffer of zeros.
    pub fn storage(&self, label: &str, bytes: u64) -> Result<Buffer> {
        let most = self.max_bytes();
        if bytes > most {
            let (mebibytes, percent) = (|bytes: u64| bytes.div_ceil(1 << 20), 100 * most / bytes);
            return Err(self.gpu.error(format!(
                "the {label} need a buffer of {} MiB, and the adapter allows {} MiB; about {percent}% of the particles \
                 would fit, or use the CPU back end",
                mebibytes(bytes),
                mebibytes(most)
            )));
        }
        // An empty binding is an error, and a binding must hold one item of any array.
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::VERTEX;
        let buffer = self.gpu.buffer(label, bytes.max(64), usage);
        self.gpu.check().map(|()| buffer)
    }

    /// A larger storage buffer that starts with another's contents, as they are after all the work submitted so far.
    pub fn regrown(&self, label: &str, old: &Buffer, bytes: u64) -> Result<Buffer> {
        let grown = self.storage(label, bytes.max(old.size()))?;
        let mut encoder = self.gpu.encoder();
        encoder.copy_buffer_to_buffer(old, 0, &grown, 0, old.size());
        self.forget_bind_groups();
        self.gpu.submit_and_confirm(encoder).map(|()| grown)
    }

    /// A new storage buffer, which an encoder fills from another.
    pub fn copied(&self, encoder: &mut wgpu::CommandEncoder, label: &str, old: &Buffer) -> Result<Buffer> {
        self.storage(label, old.size()).inspect(|copy| encoder.copy_buffer_to_buffer(old, 0, copy, 0, old.size()))
    }

    pub fn uniform(&self, label: &str, bytes: u64) -> Buffer {
        self.gpu.buffer(label, bytes.max(16), BufferUsages::UNIFORM)
    }

    /// A buffer that the host can map.
    pub fn staging(&self, bytes: u64) -> Buffer {
        self.gpu.buffer("staging", bytes, BufferUsages::MAP_READ)
    }

    pub fn write<T: Pod>(&self, buffer: &Buffer, items: &[T]) {
        self.gpu.write(buffer, 0, items);
    }

    pub fn write_uniform<T: ShaderType + WriteInto>(&self, buffer: &Buffer, value: &T) {
        self.write(buffer, &uniform_bytes(value));
    }

    /// Waits for all queued work, and copies the first `count` items of a buffer to the host.
    pub fn read<T: Pod>(&self, buffer: &Buffer, count: usize) -> Result<Vec<T>> {
        self.read_from(buffer, 0, count)
    }

    /// Like [`read`](Self::read), from an offset in bytes.
    pub fn read_from<T: Pod>(&self, buffer: &Buffer, offset: u64, count: usize) -> Result<Vec<T>> {
        let bytes = (count * size_of::<T>()) as u64;
        if bytes == 0 {
            return Ok(Vec::new());
        }
        self.gpu.guarded(|| {
            let staging = self.staging(bytes + STAMP_BYTES);
            let mut encoder = self.gpu.encoder();
            encoder.copy_buffer_to_buffer(buffer, offset, &staging, 0, bytes);
            self.gpu.read_back(encoder, &staging, bytemuck::pod_collect_to_vec)
        })
    }

    /// Kernels for some entry points of a module, cached. They share one layout, which is read from the source.
    pub fn kernels<const N: usize>(&self, module: &'static str, entry_points: [&str; N]) -> Result<[Kernel; N]> {
        let mut compiled = self.compiled.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        let kernels = match compiled.entry((module, entry_points.join(" "))) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let source = shaders::source_with_force(module, self.features, &self.force);
                new.insert(self.build(module, &source, entry_points, !self.features.wgsl_force)?.into())
            }
        };
        Ok(std::array::from_fn(|index| kernels[index].clone()))
    }

    /// Compiles source that is not Carom's own.
    pub fn compile<const N: usize>(&self, name: &str, source: &str, entry_points: [&str; N]) -> Result<[Kernel; N]> {
        let kernels = self.build(name, &Source::plain(name, source), entry_points, false)?;
        compile::batch(&self.gpu, kernels.to_vec()).map(|()| kernels)
    }

    /// Compiles, in parallel, every kernel that has been asked for and is not yet ready.
    pub fn compile_kernels(&self) -> Result<()> {
        let compiled = self.compiled.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        let kernels = compiled.values().flatten().cloned().collect();
        // While it waits for the batch, a thread of rayon's may take up a job that starts another simulation.
        drop(compiled);
        compile::batch(&self.gpu, kernels)
    }

    fn build<const N: usize>(
        &self,
        name: &str,
        source: &Source,
        entry_points: [&str; N],
        trusted: bool,
    ) -> Result<[Kernel; N]> {
        #[cfg(test)]
        let source = &self
            .gpu
            .sabotage
            .map_or(source.clone(), |(right, wrong)| Source::plain(name, &source.text.replace(right, wrong)));
        let (device, label) = (&self.gpu.device, Some(name));
        let declared = Declarations::of(source).map_err(|error| self.gpu.error(error))?;
        let entries: Vec<_> = declared.buffers.iter().map(|&(binding, ty)| layout_entry(binding, ty, false)).collect();
        let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries: &entries });
        let bind_group_layouts = &[Some(&self.shared_layout), Some(&layout)];
        let pipeline_layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label,
            bind_group_layouts,
            immediate_size: 0,
        });
        let descriptor =
            wgpu::ShaderModuleDescriptor { label, source: wgpu::ShaderSource::Wgsl(source.text.as_str().into()) };
        // wgpu would add a 64-bit counter to every loop, which costs a tenth of a frame on lavapipe.
        let checks =
            wgpu::ShaderRuntimeChecks { force_loop_bounding: !trusted, ..wgpu::ShaderRuntimeChecks::checked() };
        // Safety: every loop in Carom's own shaders ends, and all other checks stay on.
        let module = unsafe { device.create_shader_module_trusted(descriptor, checks) };

        let kernels = entry_points.map(|entry_point| {
            let recipe = Recipe {
                module: module.clone(),
                layout: pipeline_layout.clone(),
                entry_point: entry_point.into(),
                constants: declared.constants(self.features),
                source_bytes: source.text.len(),
            };
            Kernel::new(recipe, layout.clone())
        });
        self.gpu.check().map(|()| kernels)
    }

    /// A kernel's bind group 1 for these buffers, cached.
    pub fn bind_group(&self, kernel: &Kernel, buffers: &[&Buffer]) -> wgpu::BindGroup {
        let key = (kernel.layout.clone(), buffers.iter().copied().cloned().collect());
        let make = || bind(&self.gpu, &kernel.layout, buffers.iter().map(|buffer| buffer.as_entire_binding()));
        self.cached_bind_groups().entry(key).or_insert_with(make).clone()
    }

    /// Call this after replacing a buffer: the bind groups would keep the old one alive.
    pub fn forget_bind_groups(&self) {
        self.cached_bind_groups().clear();
    }

    /// Forgets only those that bind one buffer.
    pub fn forget_bind_groups_of(&self, buffer: &Buffer) {
        self.cached_bind_groups().retain(|(_, buffers), _| !buffers.contains(buffer));
    }

    fn cached_bind_groups(&self) -> std::sync::MutexGuard<'_, BindGroups> {
        self.bind_groups.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
    }
}

pub(crate) fn bind<'a>(
    gpu: &Gpu,
    layout: &wgpu::BindGroupLayout,
    resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
) -> wgpu::BindGroup {
    let entries: Vec<_> =
        (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
    gpu.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
}

pub(crate) fn uniform_bytes<T: ShaderType + WriteInto>(value: &T) -> Vec<u8> {
    let mut bytes = encase::UniformBuffer::new(Vec::new());
    bytes.write(value).expect("a vector grows to fit");
    bytes.into_inner()
}
