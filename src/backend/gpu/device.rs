//! Finding adapters, opening a device, and noticing when it fails.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use super::library::Library;
use super::pipeline_cache::PipelineCache;
use super::shared::Lease;
#[cfg(target_arch = "wasm32")]
use crate::common::host;
use crate::common::wait::wait_for;
use crate::{Error, Result};

/// An instance over every API that wgpu was built with. `WGPU_BACKEND` and wgpu's other variables apply.
pub(crate) fn instance() -> wgpu::Instance {
    wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env())
}

/// The adapters that can run compute shaders, best first. `WGPU_ADAPTER_NAME` keeps those whose name contains it.
#[cfg(not(target_arch = "wasm32"))]
pub(crate) fn adapters(instance: &wgpu::Instance) -> Vec<wgpu::Adapter> {
    let wanted = std::env::var("WGPU_ADAPTER_NAME").unwrap_or_default().to_lowercase();
    let mut adapters = wait_for(instance.enumerate_adapters(wgpu::Backends::all()));
    adapters.retain(|adapter| {
        adapter.get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::COMPUTE_SHADERS)
            && adapter.get_info().name.to_lowercase().contains(&wanted)
    });
    adapters.sort_by_key(|adapter| {
        let info = adapter.get_info();
        (is_software(&info), info.backend == wgpu::Backend::Gl, info.device_type != wgpu::DeviceType::DiscreteGpu)
    });
    adapters
}

/// The first of [`adapters`].
#[cfg(not(target_arch = "wasm32"))]
pub(crate) fn best_adapter() -> Option<wgpu::Adapter> {
    adapters(&instance()).into_iter().next()
}

/// The browser's fastest adapter, if it has one that Carom can use.
#[cfg(target_arch = "wasm32")]
pub(crate) fn best_adapter() -> Option<wgpu::Adapter> {
    // wgpu would panic over an instance in a browser with no WebGPU.
    host::get()?.adapter()?;
    let power_preference = wgpu::PowerPreference::HighPerformance;
    wait_for(instance().request_adapter(&wgpu::RequestAdapterOptions { power_preference, ..Default::default() })).ok()
}

/// Whether the adapter only imitates a GPU, on the CPU.
pub(crate) fn is_software(info: &wgpu::AdapterInfo) -> bool {
    // wgpu does not know these two for what they are.
    info.device_type == wgpu::DeviceType::Cpu
        || ["softpipe", "Basic Render"].iter().any(|name| info.name.contains(name))
}

/// The adapter's name and API. It says so if the adapter is software, so that no figure passes for a GPU's.
pub(crate) fn describe(info: &wgpu::AdapterInfo) -> String {
    let software = if is_software(info) { ", software adapter" } else { "" };
    // Browsers leave empty the one name that wgpu reads.
    #[cfg(target_arch = "wasm32")]
    if let Some(name) = host::get().and_then(host::Host::adapter) {
        return format!("{name} [WebGPU{software}]");
    }
    format!("{} [{:?}{software}]", info.name, info.backend)
}

/// The driver's name and version.
pub(crate) fn driver(info: &wgpu::AdapterInfo) -> String {
    format!("{} {}", info.driver, info.driver_info).trim().into()
}

/// The error for a machine with no usable adapter.
pub(crate) fn no_adapter() -> Error {
    let message = if cfg!(target_arch = "wasm32") {
        "this browser offers no WebGPU adapter that Carom can use; the CPU back end needs none"
    } else {
        "no graphics adapter was found; install your card's driver, or a software one (mesa-vulkan-drivers on Debian \
         and Ubuntu)"
    };
    Error::Device(message.into())
}

fn explain(error: &wgpu::Error) -> String {
    match error {
        wgpu::Error::OutOfMemory { .. } => "it ran out of memory; use fewer particles, or the CPU back end".into(),
        _ => error.to_string(),
    }
}

/// Running totals of how often the host has waited for a device, and of the bytes that have passed either way.
#[derive(Debug, Default)]
pub(crate) struct Transfers {
    pub waits: AtomicU64,
    pub bytes: AtomicU64,
}

/// An open device. Clones share it.
#[derive(Clone, Debug)]
pub(crate) struct Gpu {
    pub info: wgpu::AdapterInfo,
    pub device: wgpu::Device,
    /// Submit through [`submit`](Self::submit).
    pub queue: wgpu::Queue,
    pub cache: Option<Arc<PipelineCache>>,
    pub library: Arc<Library>,
    pub transfers: Arc<Transfers>,
    /// Submissions share this lock, and configuring a surface takes it alone.
    queue_lock: Arc<RwLock<()>>,
    /// The first thing that went wrong. wgpu would panic, or carry on and return zeros.
    fault: Arc<OnceLock<String>>,
    /// Set if other simulations may be using the device too.
    lease: Option<Arc<Lease>>,
    /// Whether it is another program's, whose handlers of errors must stay in place and hear nothing of ours.
    pub is_borrowed: bool,
    /// Whether odd frames use the lean gather kernel however small the scene, so that `conform` checks both ways.
    pub alternates_kernels: bool,
    /// Text to replace in every kernel, for tests that need a wrong one.
    #[cfg(test)]
    pub sabotage: Option<(&'static str, &'static str)>,
}

impl Gpu {
    /// Opens the best adapter, a software one if there is nothing else.
    pub fn best() -> Result<Self> {
        Self::open(&best_adapter().ok_or_else(no_adapter)?)
    }

    /// Opens the first of some adapters that will, for drawing. `warn` hears of each that is passed over.
    pub fn first_to_open(adapters: &[wgpu::Adapter], mut warn: impl FnMut(String)) -> Result<(Self, &wgpu::Adapter)> {
        let (last, others) = adapters.split_last().ok_or_else(no_adapter)?;
        for adapter in others {
            match Self::open(adapter) {
                Ok(gpu) => return Ok((gpu, adapter)),
                Err(error) => warn(format!("{error}; trying the next adapter")),
            }
        }
        Ok((Self::open(last)?, last))
    }

    /// Opens a device with WebGPU's default limits, apart from the adapter's own buffer and texture sizes.
    pub fn open(adapter: &wgpu::Adapter) -> Result<Self> {
        let (info, offered) = (adapter.get_info(), adapter.limits());
        // No buffer may be larger than the host can address, which is 2 GiB in a browser.
        let required_limits = wgpu::Limits {
            max_buffer_size: offered.max_buffer_size.min(isize::MAX as u64 & !0xff),
            max_storage_buffer_binding_size: offered.max_storage_buffer_binding_size,
            max_texture_dimension_2d: offered.max_texture_dimension_2d,
            ..wgpu::Limits::default().or_worse_values_from(&offered)
        };
        let required_features = adapter.features() & (wgpu::Features::TIMESTAMP_QUERY | wgpu::Features::PIPELINE_CACHE);
        let request = wgpu::DeviceDescriptor { required_limits, required_features, ..Default::default() };
        let (device, queue) = wait_for(adapter.request_device(&request))
            .map_err(|error| Error::Device(format!("{} would not open: {error}", describe(&info))))?;

        let fault = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (fault.clone(), fault.clone());
        device.on_uncaptured_error(Arc::new(move |error| drop(on_error.set(explain(&error)))));
        device.set_device_lost_callback(move |_, why| drop(on_loss.set(format!("the device was lost. {why}"))));
        let cache = PipelineCache::open(&device).map(Arc::new);
        Ok(Self { fault, cache, is_borrowed: false, ..Self::borrow(&device, &queue) })
    }

    /// Shares a device that another program has opened. All work on it must be [`guarded`](Self::guarded).
    pub fn borrow(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        Self {
            info: device.adapter_info(),
            device: device.clone(),
            queue: queue.clone(),
            cache: None,
            library: Arc::default(),
            transfers: Arc::default(),
            queue_lock: Arc::default(),
            fault: Arc::default(),
            lease: None,
            is_borrowed: true,
            alternates_kernels: false,
            #[cfg(test)]
            sabotage: None,
        }
    }

    /// A clone with its own count of transfers, whose errors in [`guarded`](Self::guarded) work end only the lease.
    pub(super) fn under(&self, lease: Arc<Lease>) -> Self {
        Self { lease: Some(lease), transfers: Arc::default(), ..self.clone() }
    }

    /// The same device, for a simulation whose failure to start must not harm this one's.
    pub fn for_another(&self) -> Self {
        self.lease.as_ref().map_or_else(|| self.clone(), |lease| lease.another())
    }

    /// On a borrowed or leased device, fails for good if `work` causes any error on this thread. The loss of a borrowed
    /// one shows when a buffer will not map.
    pub fn guarded<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        match &self.lease {
            Some(lease) => self.in_error_scopes(work, |cause| self.error(lease.fault.get_or_init(|| cause))),
            None if self.is_borrowed => self.in_error_scopes(work, |cause| self.fail(cause)),
            None => work(),
        }
    }

    /// Fails if `work` causes any error on this thread, and leaves the device fit for other work.
    pub fn catching<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.in_error_scopes(work, |cause| self.error(cause))
    }

    fn in_error_scopes<T>(&self, work: impl FnOnce() -> Result<T>, report: impl FnOnce(String) -> Error) -> Result<T> {
        // Running out of memory makes later calls invalid, so it is the first cause and the first scope to be closed.
        let filters = [wgpu::ErrorFilter::Validation, wgpu::ErrorFilter::Internal, wgpu::ErrorFilter::OutOfMemory];
        let scopes = filters.map(|filter| self.device.push_error_scope(filter));
        let result = catch_unwind(AssertUnwindSafe(work));
        // wgpu would panic again if the scopes were dropped in the wrong order.
        let errors: Vec<_> = scopes.into_iter().rev().filter_map(|scope| wait_for(scope.pop())).collect();
        if let Some(error) = errors.first() {
            // It may have left an invalid kernel there.
            self.library.clear();
            return Err(report(explain(error)));
        }
        // An error from `work` says more than the fault behind it.
        if !matches!(result, Ok(Err(_))) {
            self.check()?;
        }
        result.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }

    /// Runs `work`. Some of wgpu's calls panic on a lost device, and this reports the loss in place of that panic.
    pub fn unless_lost<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
            self.check()?;
            std::panic::resume_unwind(panic)
        })
    }

    /// A buffer of zeros that can be copied to.
    pub fn buffer(&self, label: &str, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let (label, usage) = (Some(label), usage | wgpu::BufferUsages::COPY_DST);
        self.device.create_buffer(&wgpu::BufferDescriptor { label, size, usage, mapped_at_creation: false })
    }

    /// Queues a write, which lands before the next submission starts. The offset is in bytes.
    pub fn write<T: bytemuck::Pod>(&self, buffer: &wgpu::Buffer, offset: u64, items: &[T]) {
        self.transfers.bytes.fetch_add(size_of_val(items) as u64, Ordering::Relaxed);
        self.queue.write_buffer(buffer, offset, bytemuck::cast_slice(items));
    }

    pub fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor::default())
    }

    pub fn submit(&self, commands: impl IntoIterator<Item = wgpu::CommandBuffer>) -> wgpu::SubmissionIndex {
        let _shared = self.queue_lock.read().unwrap_or_else(PoisonError::into_inner);
        self.queue.submit(commands)
    }

    /// Configures a surface. wgpu waits for the queue to empty first, and fails if another thread submits meanwhile.
    pub fn configure(&self, surface: &wgpu::Surface, config: &wgpu::SurfaceConfiguration) {
        let _alone = self.queue_lock.write().unwrap_or_else(PoisonError::into_inner);
        surface.configure(&self.device, config);
    }

    /// A clone whose transfers are counted apart from those of other tests.
    #[cfg(test)]
    pub fn counting_afresh(&self) -> Self {
        Self { transfers: Arc::default(), ..self.clone() }
    }

    /// Whether the two are clones. wgpu's own comparison can take devices of two instances for one.
    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.fault, &other.fault)
    }

    /// Fails if the device has reported any error or has been lost.
    pub fn check(&self) -> Result<()> {
        let fault = self.fault.get().or_else(|| self.lease.as_ref()?.fault.get());
        fault.map_or(Ok(()), |fault| Err(self.error(fault)))
    }

    /// An error that names this device.
    pub fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error::Device(format!("{}: {cause}", describe(&self.info)))
    }

    /// Marks the device as failed, for everything that shares it, and returns the first cause.
    pub fn fail(&self, cause: impl Into<String>) -> Error {
        self.error(self.fault.get_or_init(|| cause.into()))
    }

    /// Waits for a submission, or for all of them, and runs the callbacks of finished mappings.
    pub fn wait(&self, submission_index: Option<wgpu::SubmissionIndex>) -> Result<()> {
        self.transfers.waits.fetch_add(1, Ordering::Relaxed);
        #[cfg(target_arch = "wasm32")]
        {
            let (sender, done) = std::sync::mpsc::channel();
            self.queue.on_submitted_work_done(move || super::readback::signal(&sender, ()));
            crate::common::wait::wait_until(|| done.try_recv().ok());
        }
        self.poll(wgpu::PollType::Wait { submission_index, timeout: None })
    }

    pub fn poll(&self, how: wgpu::PollType) -> Result<()> {
        self.check()?;
        // wgpu panics if the driver reports a lost device while it polls.
        let polled = catch_unwind(AssertUnwindSafe(|| self.device.poll(how)));
        self.check()?;
        polled.map_err(|_| self.fail("the device was lost"))?.map(drop).map_err(|error| self.error(error))
    }
}
