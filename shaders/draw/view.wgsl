// What the drawing stages share. Twin of `src/render/view.rs`. Pixels count from the top left corner, y down.

const PALETTE_SIZE = 8u;

struct View {
    // The stops of the speed scale, in sRGB.
    palette: array<vec4f, PALETTE_SIZE>,
    // The world's low and high corners in whole pixels, clamped to just outside the target.
    box_low: vec2f,
    box_high: vec2f,
    // The lattice point of the world that is nearest to the middle of the target, and where it is drawn.
    anchor: vec2i,
    anchor_pixel: vec2f,
    // The world's size, in lattice steps and in pixels.
    period: vec2i,
    period_pixels: vec2f,
    target_size: vec2f,
    // Left, right, bottom, top: 0 open, 1 wall, 2 periodic.
    edges: vec4u,
    pixels_per_step: f32,
    pixels_per_length: f32,
    // The speed at the top of the scale, in the solver's units.
    top_speed: f32,
    // How `tints` is indexed, and how many it holds.
    tint_by: u32,
    tint_count: u32,
    // The number of ids in one band of colour, for particles that have no tint; with none, they are grey.
    band: f32,
    brightness: f32,
    // How far back to draw particles: as a share of the way to where they were, and in lattice steps at unit speed.
    lag_share: f32,
    lag_steps: f32,
    // The time whose turn the spin overlay shows, in the solver's units; zero for no overlay.
    spin_time: f32,
    has_scenery: u32,
    // Whether the target stores what is written as it is, so that the shader must apply the sRGB curve.
    encode_srgb: u32,
}

@group(0) @binding(0) var<uniform> view: View;

const WALL = 1u;
const PERIODIC = 2u;
// In linear light.
const GROUND = vec3(0.0048, 0.0060, 0.0110);

fn linear_from_srgb(colour: vec3f) -> vec3f {
    return select(pow((colour + 0.055) / 1.055, vec3(2.4)), colour / 12.92, colour <= vec3(0.04045));
}

fn srgb_from_linear(colour: vec3f) -> vec3f {
    return select(1.055 * pow(colour, vec3(1.0 / 2.4)) - 0.055, colour * 12.92, colour <= vec3(0.0031308));
}

fn device_from_pixel(pixel: vec2f) -> vec4f {
    return vec4((pixel / view.target_size * 2.0 - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
}

// Corner 0 to 3 of a strip that holds everything within `reach` of a segment.
fn corner_around(a: vec2f, b: vec2f, reach: f32, corner: u32) -> vec2f {
    let along = select(vec2(1.0, 0.0), normalize(b - a), distance(a, b) > 1e-3) * reach;
    let end = select(a - along, b + along, (corner & 1u) != 0u);
    return end + vec2(-along.y, along.x) * select(-1.0, 1.0, (corner & 2u) != 0u);
}

// The distance from a point to a segment, and how far along the segment the nearest point lies.
fn from_segment(point: vec2f, a: vec2f, b: vec2f) -> vec2f {
    let span = max(distance(a, b), 1e-6);
    let along = clamp(dot(point - a, b - a) / span, 0.0, span);
    return vec2(distance(point, mix(a, b, along / span)), along);
}
