// Draws a picture in a turned box.

#import draw/view

// sRGB values, multiplied by their alpha so that filtering takes no colour from what is transparent.
@group(1) @binding(0) var picture: texture_2d<f32>;
@group(1) @binding(1) var filtering: sampler;

struct Corner {
    @builtin(position) pixel: vec4f,
    @location(0) share: vec2f,
}

// In pixels: the picture's top left corner, and its sides that run right and down from there.
@vertex
fn place(
    @builtin(vertex_index) vertex: u32,
    @location(0) top_left: vec2f,
    @location(1) right: vec2f,
    @location(2) down: vec2f,
) -> Corner {
    let share = vec2f(vec2(vertex & 1u, vertex >> 1u));
    return Corner(device_from_pixel(top_left + share.x * right + share.y * down), share);
}

@fragment
fn wear(corner: Corner) -> @location(0) vec4f {
    let texel = textureSample(picture, filtering, corner.share);
    return vec4(linear_from_srgb(texel.rgb / max(texel.a, 1e-4)), 1.0) * texel.a;
}
