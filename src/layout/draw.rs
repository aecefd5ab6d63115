//! What the renderer shares with its shaders. Pixels count from the top left corner, y down.

use bytemuck::{Pod, Zeroable};
use encase::ShaderType;
use glam::{IVec2, UVec4, Vec2, Vec4};

use super::wgsl::shared;

shared! {
    pub(crate) const PALETTE_SIZE: usize = 8;
    /// Threads in a workgroup of `shaders/draw/index.wgsl`.
    pub(crate) const INDEX_GROUP: u32 = 256;

    /// The uniform of every drawing stage.
    #[derive(ShaderType)]
    pub(crate) struct View {
        /// The stops of the speed scale, in sRGB.
        pub palette: [Vec4; PALETTE_SIZE],
        /// The world's low and high corners in whole pixels, clamped to just outside the target.
        pub box_low: Vec2,
        pub box_high: Vec2,
        /// The lattice point of the world that is nearest to the middle of the target, and where it is drawn.
        pub anchor: IVec2,
        pub anchor_pixel: Vec2,
        /// The world's size, in lattice steps and in pixels.
        pub period: IVec2,
        pub period_pixels: Vec2,
        pub target_size: Vec2,
        /// Left, right, bottom, top: each an [`EdgeStyle`].
        pub edges: UVec4,
        pub pixels_per_step: f32,
        pub pixels_per_length: f32,
        /// The speed at the top of the scale, in the solver's units.
        pub top_speed: f32,
        /// How `tints` is indexed, and how many it holds.
        pub tint_by: u32,
        pub tint_count: u32,
        /// The number of ids in one band of colour, for particles that have no tint; with none, they are grey.
        pub band: f32,
        pub brightness: f32,
        /// How far back to draw particles: as a share of the way to where they were, and in lattice steps at unit speed.
        pub lag_share: f32,
        pub lag_steps: f32,
        /// The time whose turn the spin overlay shows, in the solver's units; zero for no overlay.
        pub spin_time: f32,
        pub has_figures: u32,
        /// Whether the target stores what is written as it is, so that the shader must apply the sRGB curve.
        pub encode_srgb: u32,
    }

    /// How a side of the world is drawn.
    pub(crate) enum EdgeStyle {
        Open,
        Wall,
        Periodic,
    }

    /// What picks a particle's colour: its speed, or an index into the table of tints.
    pub(crate) enum TintBy {
        Speed,
        Kind,
        Slot,
        Id,
    }

    /// An obstacle, a sensor or an emitter, as placed on the screen.
    #[derive(Clone, Copy, Default, Pod, Zeroable)]
    #[repr(C)]
    pub(crate) struct PlacedFigure {
        /// Where the pivot is drawn, and the image of a metre along the shape's own x axis, with y up.
        pub centre: Vec2,
        pub axis: Vec2,
        /// sRGB. With no alpha, the figure or its halo is not drawn.
        pub colour: [u8; 4],
        pub halo: [u8; 4],
        pub finish: u32,
        /// The period of its pattern, in m.
        pub pitch: f32,
    }

    /// The pattern on a figure.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) enum Finish {
        Plain,
        /// Shows that it moves.
        Striped,
        Hatched,
        Dotted,
        /// A dark rim tells a body from those that it touches.
        Rimmed,
    }
}
