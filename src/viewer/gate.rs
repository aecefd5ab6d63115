//! Keeps the simulation off the device's queue while the surface is configured, which fails if work arrives meanwhile.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// A lock that two threads take in turn. With a plain mutex, a busy simulation would take it back for ever.
#[derive(Clone, Default)]
pub(super) struct Gate(Arc<Locks>);

#[derive(Default)]
struct Locks {
    next_in_line: Mutex<()>,
    inside: Mutex<()>,
}

impl Gate {
    pub fn enter(&self) -> MutexGuard<'_, ()> {
        let _next_in_line = self.0.next_in_line.lock().unwrap_or_else(PoisonError::into_inner);
        self.0.inside.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
