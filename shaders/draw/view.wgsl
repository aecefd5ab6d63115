// What both drawing stages share. Twin of `src/render/view.rs`. Pixels count from the top left corner, y down.

const PALETTE_SIZE = 8u;

struct View {
    // sRGB: the stops of the speed scale, or one colour for each material.
    palette: array<vec4f, PALETTE_SIZE>,
    // The world's low and high corners in whole pixels, clamped to just outside the target.
    box_low: vec2f,
    box_high: vec2f,
    // The lattice point of the world that is nearest to the middle of the target, and where it is drawn.
    anchor: vec2i,
    anchor_pixel: vec2f,
    // The world's size in lattice steps.
    period: vec2i,
    target_size: vec2f,
    // Left, right, bottom, top: 0 open, 1 wall, 2 periodic.
    edges: vec4u,
    pixels_per_step: f32,
    pixels_per_length: f32,
    // The speed at the top of the scale, in the solver's units.
    top_speed: f32,
    by_material: u32,
    // Whether the target stores what is written as it is, so that the shader must apply the sRGB curve.
    encode_srgb: u32,
}

@group(0) @binding(0) var<uniform> view: View;

fn linear_from_srgb(colour: vec3f) -> vec3f {
    return select(pow((colour + 0.055) / 1.055, vec3(2.4)), colour / 12.92, colour <= vec3(0.04045));
}

fn srgb_from_linear(colour: vec3f) -> vec3f {
    return select(1.055 * pow(colour, vec3(1.0 / 2.4)) - 0.055, colour * 12.92, colour <= vec3(0.0031308));
}
