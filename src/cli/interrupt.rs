//! Lets a run end in good order when it is asked to stop.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use signal_hook::consts::{SIGINT, SIGTERM};

/// While one exists, Ctrl-C and SIGTERM only leave a mark. A second signal does no more than the first, since
/// `timeout` and others send theirs twice.
pub(super) struct Interrupt(Arc<AtomicUsize>);

impl Interrupt {
    pub fn catch() -> Self {
        let mark = Arc::new(AtomicUsize::new(0));
        for signal in [SIGINT, SIGTERM] {
            signal_hook::flag::register_usize(signal, mark.clone(), signal as usize).expect("these can be caught");
        }
        Self(mark)
    }

    pub fn has_come(&self) -> bool {
        self.0.load(Ordering::Relaxed) != 0
    }

    /// Lets any signal that came end the process. Only that, and no exit status, stops a shell's loop of runs.
    pub fn pass_on(self) {
        if self.has_come() {
            drop(signal_hook::low_level::emulate_default_handler(self.0.load(Ordering::Relaxed) as i32));
        }
    }
}
