//! Draws a world into any texture, for the window, for files and for other programs alike.
//!
//! An [`Observer`] captures a [`RenderState`] from a simulation, and a [`Rasteriser`] draws it with some [`DrawParams`].
//! The public [`Renderer`] joins the two.

mod camera;
mod canvas;
mod colourer;
mod contact_list;
#[cfg(all(feature = "browser", target_arch = "wasm32"))]
pub(crate) mod easel;
pub(crate) mod figure;
mod figures;
#[cfg(feature = "cli")]
pub(crate) mod film;
mod follower;
mod host_particles;
mod joints;
mod lines;
mod link_table;
mod links;
mod markers;
mod measured;
pub(crate) mod mesh;
mod needs;
mod observer;
mod offscreen;
mod overlay_data;
mod overlays;
mod painting;
pub(crate) mod palette;
mod pipelines;
mod pool;
mod pressures;
mod rasteriser;
mod render_state;
mod renderer;
pub(crate) mod resources;
mod scale;
// Only a page draws with it, but it is tested here too.
#[cfg_attr(not(target_arch = "wasm32"), allow(dead_code))]
mod software;
mod sprites;
#[cfg(test)]
mod tests;
mod view;

pub(crate) use self::camera::Camera;
pub(crate) use self::canvas::Canvas;
pub(crate) use self::follower::Follower;
pub(crate) use self::host_particles::HostParticles;
pub(crate) use self::observer::Observer;
pub use self::offscreen::OffscreenRenderer;
pub(crate) use self::painting::Painting;
pub(crate) use self::rasteriser::{DrawParams, Rasteriser};
use self::render_state::Tints;
pub(crate) use self::render_state::{RenderState, WorldSpace};
pub use self::renderer::Renderer;
