//! Compiling kernels: side by side, once each, and with their progress reported.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::device::Gpu;
use crate::common::parallel::*;
use crate::{Error, Result};

type Watcher = Box<dyn Fn(Progress) + Send>;

static WATCHERS: Mutex<Vec<Watcher>> = Mutex::new(Vec::new());

/// How far a batch of kernels has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Progress {
    pub done: usize,
    pub total: usize,
}

/// From now on, calls `watcher` as any batch in this process begins, and as each of its kernels is done.
pub(crate) fn watch(watcher: impl Fn(Progress) + Send + 'static) {
    WATCHERS.lock().unwrap_or_else(PoisonError::into_inner).push(Box::new(watcher));
}

/// A compute entry point, which is compiled with its batch or else on first use. Clones share the pipeline.
#[derive(Clone, Debug)]
pub(crate) struct Kernel {
    recipe: Arc<Recipe>,
    pipeline: Arc<OnceLock<wgpu::ComputePipeline>>,
    /// The layout of group 1, which holds the kernel's own buffers in the order of their bindings.
    pub layout: wgpu::BindGroupLayout,
}

/// What a pipeline is made from.
#[derive(Debug)]
pub(super) struct Recipe {
    pub module: wgpu::ShaderModule,
    pub layout: wgpu::PipelineLayout,
    pub entry_point: String,
    /// The values of the module's `override` constants.
    pub constants: Vec<(String, f64)>,
    /// The length of the module's source, as a guess at how long it takes to compile.
    pub source_bytes: usize,
}

impl Kernel {
    pub(super) fn new(recipe: Recipe, layout: wgpu::BindGroupLayout) -> Self {
        Self { recipe: recipe.into(), pipeline: Arc::default(), layout }
    }

    pub fn pipeline(&self, gpu: &Gpu) -> &wgpu::ComputePipeline {
        self.pipeline.get_or_init(|| self.create(gpu))
    }

    fn create(&self, gpu: &Gpu) -> wgpu::ComputePipeline {
        let Recipe { module, layout, entry_point, constants, .. } = &*self.recipe;
        #[cfg(test)]
        gpu.library.compilations.fetch_add(1, Ordering::Relaxed);
        let constants = &constants.iter().map(|(name, value)| (&name[..], *value)).collect::<Vec<_>>();
        gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(entry_point),
            layout: Some(layout),
            module,
            entry_point: Some(entry_point),
            // Each kernel writes its workgroup memory before it reads it.
            compilation_options: wgpu::PipelineCompilationOptions {
                constants,
                zero_initialize_workgroup_memory: false,
            },
            cache: gpu.cache.as_deref().map(|cache| &cache.pipelines),
        })
    }
}

/// Compiles kernels on every core. A kernel that the driver rejects is an error, and on Vulkan also loses the device.
#[cfg(not(target_arch = "wasm32"))]
pub(super) fn batch(gpu: &Gpu, mut kernels: Vec<Kernel>) -> Result<()> {
    kernels.retain(|kernel| kernel.pipeline.get().is_none());
    if kernels.is_empty() {
        return Ok(());
    }
    // The longest go first, so that no core is left with one at the end.
    kernels.sort_by_key(|kernel| std::cmp::Reverse(kernel.recipe.source_bytes));
    let (done, total) = (AtomicUsize::new(0), kernels.len());
    let report = |more: usize| {
        let watchers = WATCHERS.lock().unwrap_or_else(PoisonError::into_inner);
        let done = done.fetch_add(more, Ordering::Relaxed) + more;
        watchers.iter().for_each(|watcher| watcher(Progress { done, total }));
    };
    let compile = |kernel: &Kernel| {
        let named = |error| Error::Device(format!("{error}, while compiling `{}`", kernel.recipe.entry_point));
        gpu.catching(|| Ok(kernel.pipeline(gpu))).map(|_| report(1)).map_err(named)
    };
    report(0);
    // OpenGL has one context, and wgpu panics if a thread waits more than a second or so for it.
    let compiled = if gpu.info.backend == wgpu::Backend::Gl {
        kernels.iter().try_for_each(compile)
    } else {
        kernels.iter().par_bridge().try_for_each(compile)
    };
    // Watchers take their bars down once all are done.
    compiled.inspect_err(|_| report(total - done.load(Ordering::Relaxed)))?;
    gpu.cache.iter().for_each(|cache| cache.save());
    Ok(())
}

/// Has the browser compile kernels, on threads of its own.
#[cfg(target_arch = "wasm32")]
pub(super) fn batch(gpu: &Gpu, mut kernels: Vec<Kernel>) -> Result<()> {
    kernels.retain(|kernel| kernel.pipeline.get().is_none());
    let Some(host) = crate::common::host::get().filter(|_| !kernels.is_empty()) else { return Ok(()) };
    let mut pipelines = Vec::new();
    host.compile(&mut || pipelines = kernels.iter().map(|kernel| kernel.create(gpu)).collect())
        .map_err(|reason| gpu.error(reason))?;
    kernels.iter().zip(pipelines).for_each(|(kernel, pipeline)| drop(kernel.pipeline.set(pipeline)));
    Ok(())
}
