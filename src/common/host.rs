//! What Carom needs from the page that it runs in. Without a host it has only the CPU back end.

use std::sync::OnceLock;

static HOST: OnceLock<&'static dyn Host> = OnceLock::new();

/// The JavaScript side of the WebAssembly module.
pub trait Host: Sync {
    /// The name of the browser's WebGPU adapter. None if there is none, or if calls cannot be suspended.
    fn adapter(&self) -> Option<String>;

    /// Hands the thread back to the browser's event loop, and returns after the next [`wake`](Self::wake).
    fn suspend(&self);

    /// Resumes the suspended call, if there is one.
    fn wake(&self);

    /// Compiles the pipelines that `create` makes, off the threads that draw the page. It calls `create` twice: to learn
    /// what they are, and then to hand them over.
    ///
    /// # Errors
    /// The browser's reason for refusing one.
    fn compile(&self, create: &mut dyn FnMut()) -> Result<(), String>;

    /// How much memory the module may take, in bytes.
    fn memory(&self) -> u64;
}

/// Sets the host, unless there is one.
pub fn install(host: &'static dyn Host) {
    HOST.get_or_init(|| host);
}

pub(crate) fn get() -> Option<&'static dyn Host> {
    HOST.get().copied()
}
