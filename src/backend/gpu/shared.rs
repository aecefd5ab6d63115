//! The device that the simulations of one process share, so that many small ones keep a GPU busy and compile once.

use std::ffi::OsString;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use super::device::{self, Gpu};
use crate::Result;

/// It stays open between simulations, for its kernels' sake, and the system frees it at exit.
pub(crate) static DEVICE: SharedDevice = SharedDevice::new();

/// Opens the best adapter once, and again only if that device fails.
#[derive(Debug)]
pub(crate) struct SharedDevice(Mutex<Option<Opened>>);

#[derive(Debug)]
struct Opened {
    gpu: Gpu,
    process: u32,
    /// The variables that chose the adapter.
    environment: Vec<(OsString, OsString)>,
}

/// One simulation's use of the shared device.
#[derive(Debug)]
pub(super) struct Lease {
    owner: &'static SharedDevice,
    gpu: Gpu,
    process: u32,
    /// The first error in its own work, such as a buffer that did not fit. The other simulations go on.
    pub fault: OnceLock<String>,
}

impl SharedDevice {
    pub const fn new() -> Self {
        Self(Mutex::new(None))
    }

    /// The best adapter's device, if there is one and the caller `wants` it. Its transfers are counted apart.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn lease(&'static self, wants: impl Fn(&wgpu::AdapterInfo) -> bool) -> Result<Option<Gpu>> {
        let environment: Vec<_> =
            std::env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"WGPU_")).collect();
        let mut opened = self.lock();
        // This comes before any opening: Direct3D hands out the same lost device until it has been dropped.
        opened.take_if(|old| old.environment != environment || (wants(&old.gpu.info) && !responds(&old.gpu)));
        if opened.is_none() {
            let Some(gpu) = open_best(&wants)? else { return Ok(None) };
            // OpenGL has one context, and wgpu panics if a thread waits more than a second or so for it.
            if gpu.info.backend == wgpu::Backend::Gl {
                return Ok(Some(gpu));
            }
            *opened = Some(Opened { gpu, process: std::process::id(), environment });
        }
        Ok(opened.as_ref().filter(|opened| wants(&opened.gpu.info)).map(|opened| self.lease_of(&opened.gpu)))
    }

    /// A page takes no lease, whose error scopes would each cost it a round trip to the browser's GPU process. So one
    /// simulation's error fails them all.
    #[cfg(target_arch = "wasm32")]
    pub fn lease(&'static self, wants: impl Fn(&wgpu::AdapterInfo) -> bool) -> Result<Option<Gpu>> {
        let mut opened = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        opened.take_if(|old| !responds(&old.gpu)).inspect(|old| old.gpu.device.destroy());
        if opened.is_none() {
            *opened = open_best(&wants)?.map(|gpu| Opened { gpu, process: 0, environment: Vec::new() });
        }
        Ok(opened.as_ref().map(|opened| opened.gpu.clone()).filter(|gpu| wants(&gpu.info)))
    }

    fn lease_of(&'static self, gpu: &Gpu) -> Gpu {
        let lease = Lease { owner: self, gpu: gpu.clone(), process: std::process::id(), fault: OnceLock::new() };
        gpu.under(Arc::new(lease))
    }

    fn lock(&self) -> MutexGuard<'_, Option<Opened>> {
        let mut opened = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        // A fork has none of the driver's threads, so it can neither use its parent's device nor close it.
        std::mem::forget(opened.take_if(|opened| opened.process != std::process::id()));
        opened
    }
}

fn open_best(wants: impl Fn(&wgpu::AdapterInfo) -> bool) -> Result<Option<Gpu>> {
    device::best_adapter().filter(|adapter| wants(&adapter.get_info())).as_ref().map(Gpu::open).transpose()
}

/// Whether a device still does work. One that was lost while idle has yet to say so.
fn responds(gpu: &Gpu) -> bool {
    gpu.check().and_then(|()| gpu.catching(|| gpu.submit_and_confirm(gpu.encoder()))).is_ok()
}

impl Lease {
    /// The same device, for another simulation.
    pub fn another(&self) -> Gpu {
        self.owner.lease_of(&self.gpu)
    }
}

impl Drop for Lease {
    /// Waits for the queued work, as closing a device would. That frees its buffers, and a driver that is still at work
    /// when the process exits may crash.
    fn drop(&mut self) {
        let gpu = &self.gpu;
        let drain = || gpu.check().and_then(|()| gpu.catching(|| gpu.wait(Some(gpu.submit([])))));
        if self.process == std::process::id() && drain().is_err() {
            self.owner.lock().take_if(|opened| opened.gpu.is(gpu));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Backend, Error, Options, Scene, Simulation};

    fn gas(seed: u32) -> Scene {
        let world = format!("world = {{ size = [3, 3], gravity = [0, 0], seed = {seed} }}");
        Scene::from_toml(&format!("{world}\nfill = [{{ count = 200, radius = 0.05, velocity_spread = 1 }}]")).unwrap()
    }

    fn lease(device: &'static SharedDevice) -> Gpu {
        device.lease(|_| true).unwrap().unwrap()
    }

    fn start(seed: u32, gpu: Option<Gpu>) -> Simulation {
        Simulation::start(|| crate::Snapshot::of(&gas(seed)), Options::default().backend(Backend::Gpu), Ok(gpu))
            .unwrap()
    }

    fn hash_after_steps(simulation: &mut Simulation) -> Result<String> {
        (0..8).try_for_each(|_| simulation.step())?;
        simulation.hash()
    }

    #[test]
    fn threads_share_one_device_compile_each_kernel_once_and_match_the_cpu() {
        static DEVICE: SharedDevice = SharedDevice::new();
        let run = |seed, gpu| hash_after_steps(&mut start(seed, gpu)).unwrap();
        let hashes = std::thread::scope(|scope| {
            [1, 2, 3, 4].map(|seed| scope.spawn(move || run(seed, Some(lease(&DEVICE))))).map(|it| it.join().unwrap())
        });
        assert_eq!(hashes, [1, 2, 3, 4].map(|seed| run(seed, None)));

        let (alone, compiled) = (Gpu::best().unwrap(), || lease(&DEVICE).library.compilations());
        run(1, Some(alone.clone()));
        assert!(compiled() > 0 && compiled() == alone.library.compilations());
        // Every simulation has ended, and the next still finds their kernels.
        assert_eq!(run(5, Some(lease(&DEVICE))), run(5, None));
        assert_eq!(compiled(), alone.library.compilations());
    }

    #[test]
    fn new_simulations_share_a_device_and_count_their_own_costs() {
        let [mut busy, idle] =
            [1, 2].map(|seed| Simulation::new(&gas(seed), Options::default().backend(Backend::Gpu)).unwrap());
        assert!(busy.gpu().unwrap().context.gpu.is(&idle.gpu().unwrap().context.gpu));
        let before = [busy.costs().bytes, idle.costs().bytes];
        hash_after_steps(&mut busy).unwrap();
        assert!(busy.costs().bytes > before[0] && idle.costs().bytes == before[1]);
    }

    #[test]
    fn an_error_ends_one_simulation_and_a_lost_device_is_not_handed_out_again() {
        static DEVICE: SharedDevice = SharedDevice::new();
        let (first, second) = (lease(&DEVICE), lease(&DEVICE));
        let (mut failed, mut sound) = (start(1, Some(first.clone())), start(1, Some(second.clone())));
        first.guarded(|| Ok(first.buffer("too large", u64::MAX - 3, wgpu::BufferUsages::STORAGE))).unwrap_err();
        assert!(matches!(hash_after_steps(&mut failed), Err(Error::Device(_))));
        assert_eq!(hash_after_steps(&mut sound).unwrap(), hash_after_steps(&mut start(1, None)).unwrap());
        assert!(lease(&DEVICE).is(&second));

        // Nothing polls it before the next lease.
        second.device.destroy();
        let new = lease(&DEVICE);
        assert!(!new.is(&second) && responds(&new));
        assert!(matches!(hash_after_steps(&mut sound), Err(Error::Device(_))));
        drop((failed, sound, first, second));
        assert!(lease(&DEVICE).is(&new));
    }

    #[test]
    #[cfg_attr(target_vendor = "apple", ignore = "Metal does not report its allocations")]
    fn a_simulation_that_ends_leaves_no_work_and_no_buffers_on_the_device() {
        static DEVICE: SharedDevice = SharedDevice::new();
        let device = lease(&DEVICE).device.clone();
        let buffers = || device.generate_allocator_report().expect("Vulkan or Direct3D").allocations.len();
        let idle = buffers();
        let mut simulation = start(1, Some(lease(&DEVICE)));
        simulation.step().unwrap();
        assert!(buffers() > idle);
        drop(simulation);
        assert_eq!(buffers(), idle);
    }
}
