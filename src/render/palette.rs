//! Colour maps, and the legend that they are read against.

use glam::{DVec2, DVec3};

use crate::layout::draw::{SQUEEZED, STRETCHED, UNSTRAINED};
use crate::world::things::Colour;

/// sRGB colours.
pub(crate) type Palette = [Colour; 8];

/// From rest to the top speed. Lightness (Oklab) rises in equal steps from 0.53, which is clear on the dark ground.
pub(crate) const SPEED_PALETTE: Palette = [
    [37, 103, 204],
    [123, 101, 224],
    [192, 99, 207],
    [245, 106, 165],
    [255, 146, 124],
    [254, 182, 116],
    [255, 213, 119],
    [252, 242, 162],
];

/// Used in turn. Neighbours differ in both hue and lightness.
pub(crate) const MATERIAL_PALETTE: Palette = [
    [226, 208, 170],
    [58, 140, 240],
    [255, 150, 60],
    [60, 200, 170],
    [232, 84, 130],
    [250, 226, 96],
    [150, 112, 235],
    [160, 220, 250],
];

/// For 0 to 7 contacts, or more. Those too few to hold a disc are dim, and four, which just hold a smooth one, are pale.
pub(crate) const CONTACTS_PALETTE: Palette = [
    [62, 70, 96],
    [72, 84, 176],
    [58, 132, 226],
    [110, 196, 232],
    [232, 228, 208],
    [252, 184, 84],
    [236, 102, 66],
    [204, 56, 140],
];

/// From disorder to a crystal, on whose blue the defects stand out.
pub(crate) const ORDER_PALETTE: Palette = [
    [255, 240, 170],
    [255, 208, 112],
    [255, 164, 84],
    [244, 116, 92],
    [208, 90, 140],
    [146, 94, 188],
    [78, 112, 208],
    [44, 142, 208],
];

/// Once round, anticlockwise from the x axis. Hue (Oklab) turns in equal steps, at one lightness and chroma.
pub(crate) const ANGLE_PALETTE: Palette = [
    [244, 135, 127],
    [225, 154, 61],
    [168, 180, 70],
    [77, 197, 141],
    [11, 194, 211],
    [99, 176, 252],
    [177, 152, 247],
    [227, 135, 197],
];

/// A colour with its alpha, as the shaders read it.
pub(crate) type Tint = [u8; 4];

/// The `start` colouring's corners: lower left, lower right, upper left, upper right. Hue varies with x, and lightness
/// with y.
const CORNERS: [Colour; 4] = [[40, 90, 225], [228, 50, 110], [90, 240, 215], [255, 226, 80]];

pub(crate) const COLLIDING: Colour = [255, 190, 80];
pub(crate) const FREE: Colour = [62, 88, 140];

/// What the colours mean.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Legend {
    /// From zero to `top`.
    Ramp {
        palette: Palette,
        top: f64,
        unit: &'static str,
    },
    /// The colours of [`CONTACTS_PALETTE`].
    Counts,
    /// The colours of [`ANGLE_PALETTE`].
    Angles,
    Swatches(Vec<(String, Colour)>),
    /// The colours of [`by_place`].
    Places,
}

/// Viridis, without the end that would vanish on the dark ground.
pub(crate) fn pressure_palette() -> Palette {
    std::array::from_fn(|stop| colorous::VIRIDIS.eval_continuous(0.16 + 0.12 * stop as f64).into_array())
}

/// Inferno, likewise.
pub(crate) fn stress_palette() -> Palette {
    std::array::from_fn(|stop| colorous::INFERNO.eval_continuous(0.21 + 0.11 * stop as f64).into_array())
}

/// Of a link that is squeezed, bears nothing and is stretched.
pub(crate) const STRAIN_COLOURS: [Colour; 3] = [unpacked(SQUEEZED), unpacked(UNSTRAINED), unpacked(STRETCHED)];

const fn unpacked(colour: u32) -> Colour {
    let [red, green, blue, _] = colour.to_le_bytes();
    [red, green, blue]
}

/// The colour of a place in the unit square.
pub(crate) fn by_place(place: DVec2) -> Colour {
    mix(mix(CORNERS[0], CORNERS[1], place.x), mix(CORNERS[2], CORNERS[3], place.x), place.y)
}

/// The colour a fraction of the way along a palette.
pub(super) fn along(palette: &Palette, fraction: f64) -> Colour {
    let place = fraction.clamp(0.0, 1.0) * (palette.len() - 1) as f64;
    let stop = (place as usize).min(palette.len() - 2);
    mix(palette[stop], palette[stop + 1], place - stop as f64)
}

pub(crate) fn mix(from: Colour, to: Colour, fraction: f64) -> Colour {
    let [from, to] = [from, to].map(|colour| DVec3::from(colour.map(f64::from)));
    from.lerp(to, fraction).round().as_u8vec3().into()
}

pub(crate) fn opaque([red, green, blue]: Colour) -> Tint {
    [red, green, blue, u8::MAX]
}
