// Draws figures (obstacles and emitters) into the figure texture, from meshes in local coordinates and a `PlacedFigure`
// each. Three pipelines run in turn: halos (outlines), the triangles that fill closed shapes, and an antialiased
// capsule on each edge. The capsules round the shape, draw chains and circles, and hide the triangles' jagged sides.

#import draw/view
#import layout/draw

// The brightness of a rigid body's rim, as a fraction of its colour.
const RIM_SHADE = 0.22;
// In pixels.
const RIM_WIDTH = 1.2;
const HALO_WIDTH = 1.5;
const HALO_DASH = 10.0;
// The least radius of a chain, and of a closed outline's edge, which must reach the first pixel outside the triangles.
const CHAIN_RADIUS = 1.0;
const OUTLINE_RADIUS = 0.5;

@group(1) @binding(0) var<storage> figures: array<PlacedFigure>;

struct Fragment {
    @builtin(position) pixel: vec4f,
    // The position in the shape's local coordinates, in pattern periods.
    @location(0) local: vec2f,
    @location(1) @interpolate(flat, either) colour: vec3f,
    @location(2) @interpolate(flat, either) pattern: u32,
    // `ends`: an edge's endpoints. `sizes`: its radius, the arc length before it, and the pattern's period. In pixels.
    @location(3) @interpolate(flat, either) ends: vec4f,
    @location(4) @interpolate(flat, either) sizes: vec3f,
}

// The pixel of a local point. `image` indexes the 3×3 grid of periodic images, in which 4 is the figure itself.
fn pixel_of(figure: PlacedFigure, point: vec2f, image: u32) -> vec2f {
    let turned = vec2(figure.axis.x * point.x - figure.axis.y * point.y, dot(figure.axis.yx, point));
    let shift = vec2f(vec2(image % 3u, image / 3u)) - 1.0;
    return figure.centre + (turned + shift * view.period_pixels) * vec2(1.0, -1.0);
}

fn project(figure: PlacedFigure, point: vec2f, image: u32, colour: u32, ends: vec4f, sizes: vec2f) -> Fragment {
    let rgba = unpack4x8unorm(colour);
    let device = select(vec4(0.0, 0.0, 0.0, 1.0), device_from_pixel(pixel_of(figure, point, image)), rgba.a > 0.0);
    let pitch = figure.pitch * length(figure.axis);
    return Fragment(device, point / figure.pitch, linear_from_srgb(rgba.rgb), figure.pattern, ends, vec3(sizes, pitch));
}

@vertex
fn place_fill(@builtin(instance_index) image: u32, @location(0) point: vec2f, @location(1) index: u32) -> Fragment {
    return project(figures[index], point, image, figures[index].colour, vec4(0.0), vec2(0.0));
}

struct Edge {
    // Vertices 4k to 4k + 3 draw periodic image k.
    @builtin(vertex_index) vertex: u32,
    @location(0) ends: vec4f,
    // The radius and the outline's arc length before this edge, in m, and 1 if the outline is closed.
    @location(1) sizes: vec3f,
    @location(2) figure: u32,
}

fn capsule(edge: Edge, colour: u32, grown: f32) -> Fragment {
    let figure = figures[edge.figure];
    let scale = length(figure.axis);
    let image = edge.vertex / 4u;
    let radius = max(edge.sizes.x * scale, mix(CHAIN_RADIUS, OUTLINE_RADIUS, edge.sizes.z)) + grown;
    let corner = corner_around(edge.ends.xy * scale, edge.ends.zw * scale, radius + 1.0, edge.vertex) / scale;
    let ends = vec4(pixel_of(figure, edge.ends.xy, image), pixel_of(figure, edge.ends.zw, image));
    return project(figure, corner, image, colour, ends, vec2(radius, edge.sizes.y * scale));
}

@vertex
fn place_edge(edge: Edge) -> Fragment {
    let figure = figures[edge.figure];
    if figure.pattern != PATTERN_RIMMED {
        return capsule(edge, figure.colour, 0.0);
    }
    // A sharp edge is drawn as the rim, and a thin chain has no rim. Other edges shrink to expose `place_halo`'s rim.
    let closed = edge.sizes.z > 0.0;
    if edge.sizes.x * length(figure.axis) < select(2.0, 0.8, closed) * RIM_WIDTH {
        return shaded(capsule(edge, figure.colour, 0.15), select(1.0, RIM_SHADE, closed));
    }
    return capsule(edge, figure.colour, -RIM_WIDTH);
}

@vertex
fn place_halo(edge: Edge) -> Fragment {
    let figure = figures[edge.figure];
    if figure.pattern == PATTERN_RIMMED && figure.halo == 0u {
        return shaded(capsule(edge, figure.colour, 0.0), RIM_SHADE);
    }
    return capsule(edge, figure.halo, HALO_WIDTH + select(0.0, 0.5 * RIM_WIDTH, figure.pattern == PATTERN_RIMMED));
}

fn shaded(frag: Fragment, factor: f32) -> Fragment {
    var darker = frag;
    darker.colour *= factor;
    return darker;
}

// The patterned colour. The pattern is fixed in local coordinates, so it shows how the shape moves.
fn surface(frag: Fragment) -> vec3f {
    let pitch = frag.sizes.z;
    let from_line = abs(fract(frag.local.x + frag.local.y) - 0.5) * pitch * 0.707;
    switch frag.pattern {
        case PATTERN_STRIPED: { return frag.colour * (1.0 - 0.28 * saturate(from_line - 0.177 * pitch + 0.5)); }
        case PATTERN_HATCHED: { return frag.colour * (1.0 + 3.0 * saturate(1.1 - from_line)); }
        case PATTERN_DOTTED: {
            return frag.colour * (1.0 + 4.0 * saturate(1.4 - length(fract(frag.local) - 0.5) * pitch));
        }
        default: { return frag.colour; }
    }
}

@fragment
fn fill(frag: Fragment) -> @location(0) vec4f {
    return vec4(surface(frag), 1.0);
}

@fragment
fn edge(frag: Fragment) -> @location(0) vec4f {
    let apart = from_segment(frag.pixel.xy, frag.ends.xy, frag.ends.zw).x;
    return vec4(surface(frag), 1.0) * saturate(frag.sizes.x - apart + 0.5);
}

// A sensor (the dotted pattern) blocks nothing, so its halo is dashed.
@fragment
fn halo(frag: Fragment) -> @location(0) vec4f {
    let nearest = from_segment(frag.pixel.xy, frag.ends.xy, frag.ends.zw);
    let outward = frag.pixel.xy - frag.ends.xy;
    let around = atan2(outward.y, outward.x) * frag.sizes.x;
    let along = select(frag.sizes.y + nearest.y, around, all(frag.ends.xy == frag.ends.zw));
    let dash = saturate((abs(fract(along / HALO_DASH) - 0.5) - 0.2) * HALO_DASH + 0.5);
    let coverage = saturate(frag.sizes.x - nearest.x + 0.5);
    return vec4(frag.colour, 1.0) * coverage * select(1.0, dash, frag.pattern == PATTERN_DOTTED);
}
