//! The one place where Carom waits for a future. A native thread blocks. A browser's may not, so there the call is
//! suspended, and the page runs on until the device has answered.

#[cfg(not(target_arch = "wasm32"))]
pub(crate) use pollster::block_on as wait_for;

#[cfg(target_arch = "wasm32")]
pub(crate) use self::in_browser::{wait_for, wait_until, wake};

/// Call this from a device's callback, once its result can be seen. A native thread needs no waking, as it runs the
/// callbacks itself.
#[cfg(not(target_arch = "wasm32"))]
pub(crate) fn wake() {}

#[cfg(target_arch = "wasm32")]
mod in_browser {
    use std::pin::pin;
    use std::sync::Arc;
    use std::task::{Context, Poll, Wake, Waker};

    use crate::common::host;

    struct WakeHost;

    impl Wake for WakeHost {
        fn wake(self: Arc<Self>) {
            wake();
        }
    }

    pub(crate) fn wake() {
        host::get().inspect(|host| host.wake());
    }

    /// Tries `take` now, and again after each [`wake`].
    pub(crate) fn wait_until<T>(mut take: impl FnMut() -> Option<T>) -> T {
        loop {
            if let Some(value) = take() {
                return value;
            }
            host::get().expect("in a browser, only a host can wait for a GPU").suspend();
        }
    }

    pub(crate) fn wait_for<T>(future: impl Future<Output = T>) -> T {
        let (mut future, waker) = (pin!(future), Waker::from(Arc::new(WakeHost)));
        wait_until(|| match future.as_mut().poll(&mut Context::from_waker(&waker)) {
            Poll::Ready(value) => Some(value),
            Poll::Pending => None,
        })
    }
}
