// Draws each particle as one quad, and adds the light and the area that it gives to each pixel.
//
// A disc's footprint sums to its true area wherever its centre falls, so small ones do not shimmer as they move.
// Adding needs no order, so neither does reordering the particles make them flicker.

const PI = 3.14159265;
const MATERIAL_MASK = 0x3ffu;
// Radii in pixels: below the first a disc is a blurred point, above the second an outline, and between them a blend.
const POINT_RADIUS = 0.5;
const OUTLINE_RADIUS = 1.0;
// In pixels. A smoothstep this wide has almost no response at the pixel grid's own frequency.
const EDGE_WIDTH = 1.55;
const POINT_REACH = 1.5;

struct Footprint {
    @builtin(position) pixel: vec4f,
    @location(0) @interpolate(flat, either) centre: vec2f,
    @location(1) @interpolate(flat, either) radius: f32,
    @location(2) @interpolate(flat, either) colour: vec3f,
}

// Vertices 4k to 4k + 3 draw image k, which lies across the nearer seam in x if bit 0 is set, and in y if bit 1 is.
@vertex
fn place(
    @builtin(vertex_index) vertex: u32,
    @location(0) position: vec2i,
    @location(1) velocity: vec2f,
    @location(2) size: f32,
    @location(3) status: u32,
) -> Footprint {
    let across_seam = (vec2(vertex) & vec2(4u, 8u)) != vec2(0u);
    let centre = view.anchor_pixel + steps_from_anchor(position, across_seam) * vec2(1.0, -1.0) * view.pixels_per_step;
    let radius = size * view.pixels_per_length;
    let reach = max(radius + 0.5 * EDGE_WIDTH, POINT_REACH);

    // Clamping clips the quad to the world, and leaves it no area if it is out of sight or the particle is gone.
    let far_side = (vec2(vertex) & vec2(1u, 2u)) != vec2(0u);
    let corner = centre + select(vec2(-reach), vec2(reach), far_side) * f32(size > 0.0);
    let clipped = clamp(corner, view.box_low, view.box_high);
    let device = (clipped / view.target_size * 2.0 - 1.0) * vec2(1.0, -1.0);
    return Footprint(vec4(device, 0.0, 1.0), centre, radius, colour_of(velocity, status));
}

// Integers are subtracted before they become floats, which keeps a close view steady far from the origin.
fn steps_from_anchor(position: vec2i, across_seam: vec2<bool>) -> vec2f {
    // An image's offset can overflow, so it comes in two parts. They have one sign, so nothing cancels.
    let beyond_high_side = vec2f(position) + vec2f(view.period - view.anchor);
    let beyond_low_side = vec2f(position - view.period) - vec2f(view.anchor);
    let image = select(beyond_low_side, beyond_high_side, position < view.period / 2);
    return select(vec2f(position - view.anchor), image, across_seam);
}

fn colour_of(velocity: vec2f, status: u32) -> vec3f {
    if view.by_material != 0u {
        return linear_from_srgb(view.palette[(status & MATERIAL_MASK) % PALETTE_SIZE].rgb);
    }
    let along = min(length(velocity) / view.top_speed, 1.0) * f32(PALETTE_SIZE - 1u);
    let stop = min(u32(along), PALETTE_SIZE - 2u);
    return linear_from_srgb(mix(view.palette[stop].rgb, view.palette[stop + 1u].rgb, along - f32(stop)));
}

@fragment
fn cover(disc: Footprint) -> @location(0) vec4f {
    let offset = disc.pixel.xy - disc.centre;
    let depth = disc.radius - length(offset);
    let as_point = PI * disc.radius * disc.radius * spline(offset.x) * spline(offset.y);
    let area = mix(as_point, outline(depth, disc.radius), smoothstep(POINT_RADIUS, OUTLINE_RADIUS, disc.radius));
    return vec4(disc.colour * rim_shade(depth, disc.radius), 1.0) * area;
}

// The quadratic B-spline. Its values at whole pixels sum to 1 at any shift.
fn spline(offset: f32) -> f32 {
    let tail = max(POINT_REACH - abs(offset), 0.0);
    return select(0.5 * tail * tail, 0.75 - offset * offset, abs(offset) < 0.5);
}

// The coverage at a depth inside the circle. Softening an edge adds π·width²/20 of area, so the edge is moved in.
fn outline(depth: f32, radius: f32) -> f32 {
    let inset = min(EDGE_WIDTH * EDGE_WIDTH / (40.0 * radius), 0.2);
    return smoothstep(-0.5 * EDGE_WIDTH, 0.5 * EDGE_WIDTH, depth - inset);
}

// A darker rim tells apart large discs of one colour that touch.
fn rim_shade(depth: f32, radius: f32) -> f32 {
    let inside = saturate(depth - min(0.1 * radius + 0.3, 4.0) + 0.5);
    return 1.0 - 0.4 * smoothstep(3.0, 8.0, radius) * (1.0 - inside);
}
