// Draws bodies' sprites into the figure texture: one rotated, textured quad per instance.

#import draw/view

// sRGB with premultiplied alpha, so that filtering takes no colour from transparent texels.
@group(1) @binding(0) var picture: texture_2d<f32>;
@group(1) @binding(1) var filtering: sampler;

struct Fragment {
    @builtin(position) pixel: vec4f,
    @location(0) uv: vec2f,
}

// The instance attributes, in pixels: the sprite's top left corner, and the sides that run right and down from it.
@vertex
fn place(
    @builtin(vertex_index) vertex: u32,
    @location(0) top_left: vec2f,
    @location(1) right: vec2f,
    @location(2) down: vec2f,
) -> Fragment {
    let uv = vec2f(vec2(vertex & 1u, vertex >> 1u));
    return Fragment(device_from_pixel(top_left + uv.x * right + uv.y * down), uv);
}

@fragment
fn wear(frag: Fragment) -> @location(0) vec4f {
    let texel = textureSample(picture, filtering, frag.uv);
    return vec4(linear_from_srgb(texel.rgb / max(texel.a, 1e-4)), 1.0) * texel.a;
}
