//! Lets a run end in good order when it is asked to stop.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use signal_hook::consts::{SIGINT, SIGTERM};

/// How Windows reports a process that Ctrl-C ended.
#[cfg(windows)]
const STATUS_CONTROL_C_EXIT: i32 = 0xc000_013a_u32.cast_signed();

/// While this exists, Ctrl-C, SIGTERM and SIGHUP only set a flag. A second signal does not force an exit, because
/// `timeout` and other tools send theirs twice.
pub(super) struct Interrupt(Arc<AtomicUsize>);

impl Interrupt {
    pub fn catch() -> Self {
        let caught = Arc::new(AtomicUsize::new(0));
        for signal in [SIGINT, SIGTERM].into_iter().chain(hangup()) {
            signal_hook::flag::register_usize(signal, caught.clone(), signal as usize).expect("these can be caught");
        }
        Self(caught)
    }

    pub fn has_come(&self) -> bool {
        self.0.load(Ordering::Relaxed) != 0
    }

    /// Re-raises any signal that was caught: a shell stops a loop of runs only if the process dies by the signal.
    pub fn pass_on(self) {
        if self.has_come() {
            // On Windows the C runtime's default handler exits with 3, which is our status for a failed device.
            #[cfg(windows)]
            std::process::exit(STATUS_CONTROL_C_EXIT);
            #[cfg(not(windows))]
            drop(signal_hook::low_level::emulate_default_handler(self.0.load(Ordering::Relaxed) as i32));
        }
    }
}

/// SIGHUP, which comes when the terminal closes; none if it is ignored, so that a run under `nohup` goes on.
#[cfg(unix)]
fn hangup() -> Option<i32> {
    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only writes the present one there.
    let action = unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &mut action);
        action
    };
    (action.sa_sigaction != libc::SIG_IGN).then_some(libc::SIGHUP)
}

#[cfg(not(unix))]
fn hangup() -> Option<i32> {
    None
}
