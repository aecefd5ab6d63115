//! What the module in `web/` needs besides the public API. It may change in any release.

mod broad;
mod conform;

pub use self::broad::{BroadPhaseTrial, layouts};
pub use self::conform::Conformance;
pub use crate::common::files::{set_files, take_written};
pub use crate::common::host::{Host, install};
pub use crate::formats::import::read_every_format;
pub use crate::render::easel::{PageRenderer, Picture};
pub use crate::viewer::page::{Change, Opening, Playground, menus};
