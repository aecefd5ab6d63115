//! What the runner has to say.

use super::fit::Offer;

/// Something to tell the user.
#[derive(Clone, Debug)]
pub(super) enum Notice {
    Done(String),
    /// Shown until dismissed, or until a `Done` replaces it.
    Error(String),
    /// The run goes on, in a way that was not asked for. Shown until dismissed.
    Warning(String),
    Offer(Offer),
}
