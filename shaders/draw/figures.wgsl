// Draws shapes at their poses. Triangles fill each closed outline, and a capsule with a soft edge lies along each of
// its edges: that rounds it, draws chains and circles, and hides the triangles' jagged sides.

#import draw/view
#import layout/draw

// The share of a body's light that its rim has.
const RIM_SHADE = 0.22;
// In pixels.
const RIM_WIDTH = 1.2;
const HALO_WIDTH = 1.5;
const HALO_DASH = 10.0;
// The least radius of a chain, and of a closed outline's edge, which must reach the first pixel outside the triangles.
const CHAIN_RADIUS = 1.0;
const OUTLINE_RADIUS = 0.5;

@group(1) @binding(0) var<storage> figures: array<PlacedFigure>;

struct Piece {
    @builtin(position) pixel: vec4f,
    // The point in the shape's own coordinates, in periods of its pattern.
    @location(0) own: vec2f,
    @location(1) @interpolate(flat, either) colour: vec3f,
    @location(2) @interpolate(flat, either) finish: u32,
    // An edge's ends; then its radius, the length of the outline before it, and the pattern's period, all in pixels.
    @location(3) @interpolate(flat, either) ends: vec4f,
    @location(4) @interpolate(flat, either) sizes: vec3f,
}

// Image 4 is the figure itself, and the eight round it lie across the periodic seams.
fn pixel_of(figure: PlacedFigure, point: vec2f, image: u32) -> vec2f {
    let turned = vec2(figure.axis.x * point.x - figure.axis.y * point.y, dot(figure.axis.yx, point));
    return figure.centre + (turned + (vec2f(vec2(image % 3u, image / 3u)) - 1.0) * view.period_pixels) * vec2(1.0, -1.0);
}

fn piece(figure: PlacedFigure, point: vec2f, image: u32, colour: u32, ends: vec4f, sizes: vec2f) -> Piece {
    let rgba = unpack4x8unorm(colour);
    let device = select(vec4(0.0, 0.0, 0.0, 1.0), device_from_pixel(pixel_of(figure, point, image)), rgba.a > 0.0);
    let pitch = figure.pitch * length(figure.axis);
    return Piece(device, point / figure.pitch, linear_from_srgb(rgba.rgb), figure.finish, ends, vec3(sizes, pitch));
}

@vertex
fn place_fill(@builtin(instance_index) image: u32, @location(0) point: vec2f, @location(1) index: u32) -> Piece {
    return piece(figures[index], point, image, figures[index].colour, vec4(0.0), vec2(0.0));
}

struct Edge {
    // Vertices 4k to 4k + 3 draw image k.
    @builtin(vertex_index) vertex: u32,
    @location(0) ends: vec4f,
    // The radius, the length of the outline before this edge, and whether the outline is closed.
    @location(1) sizes: vec3f,
    @location(2) figure: u32,
}

fn capsule(edge: Edge, colour: u32, grown: f32) -> Piece {
    let figure = figures[edge.figure];
    let scale = length(figure.axis);
    let image = edge.vertex / 4u;
    let radius = max(edge.sizes.x * scale, mix(CHAIN_RADIUS, OUTLINE_RADIUS, edge.sizes.z)) + grown;
    let corner = corner_around(edge.ends.xy * scale, edge.ends.zw * scale, radius + 1.0, edge.vertex) / scale;
    let ends = vec4(pixel_of(figure, edge.ends.xy, image), pixel_of(figure, edge.ends.zw, image));
    return piece(figure, corner, image, colour, ends, vec2(radius, edge.sizes.y * scale));
}

@vertex
fn place_edge(edge: Edge) -> Piece {
    let figure = figures[edge.figure];
    if figure.finish != FINISH_RIMMED {
        return capsule(edge, figure.colour, 0.0);
    }
    // A sharp edge is the rim itself, and a thin line has none. The rest lie within the rim that `place_halo` has drawn.
    let closed = edge.sizes.z > 0.0;
    if edge.sizes.x * length(figure.axis) < select(2.0, 0.8, closed) * RIM_WIDTH {
        return shaded(capsule(edge, figure.colour, 0.15), select(1.0, RIM_SHADE, closed));
    }
    return capsule(edge, figure.colour, -RIM_WIDTH);
}

@vertex
fn place_halo(edge: Edge) -> Piece {
    let figure = figures[edge.figure];
    if figure.finish == FINISH_RIMMED && figure.halo == 0u {
        return shaded(capsule(edge, figure.colour, 0.0), RIM_SHADE);
    }
    return capsule(edge, figure.halo, HALO_WIDTH + select(0.0, 0.5 * RIM_WIDTH, figure.finish == FINISH_RIMMED));
}

fn shaded(piece: Piece, share: f32) -> Piece {
    var darker = piece;
    darker.colour *= share;
    return darker;
}

// The pattern belongs to the shape, so it shows how the shape moves.
fn surface(piece: Piece) -> vec3f {
    let pitch = piece.sizes.z;
    let from_line = abs(fract(piece.own.x + piece.own.y) - 0.5) * pitch * 0.707;
    switch piece.finish {
        case FINISH_STRIPED: { return piece.colour * (1.0 - 0.28 * saturate(from_line - 0.177 * pitch + 0.5)); }
        case FINISH_HATCHED: { return piece.colour * (1.0 + 3.0 * saturate(1.1 - from_line)); }
        case FINISH_DOTTED: { return piece.colour * (1.0 + 4.0 * saturate(1.4 - length(fract(piece.own) - 0.5) * pitch)); }
        default: { return piece.colour; }
    }
}

@fragment
fn fill(piece: Piece) -> @location(0) vec4f {
    return vec4(surface(piece), 1.0);
}

@fragment
fn edge(piece: Piece) -> @location(0) vec4f {
    let apart = from_segment(piece.pixel.xy, piece.ends.xy, piece.ends.zw).x;
    return vec4(surface(piece), 1.0) * saturate(piece.sizes.x - apart + 0.5);
}

// The halo of a dotted figure, which blocks nothing, is dashed.
@fragment
fn halo(piece: Piece) -> @location(0) vec4f {
    let nearest = from_segment(piece.pixel.xy, piece.ends.xy, piece.ends.zw);
    let outward = piece.pixel.xy - piece.ends.xy;
    let around = atan2(outward.y, outward.x) * piece.sizes.x;
    let along = select(piece.sizes.y + nearest.y, around, all(piece.ends.xy == piece.ends.zw));
    let dash = saturate((abs(fract(along / HALO_DASH) - 0.5) - 0.2) * HALO_DASH + 0.5);
    return vec4(piece.colour, 1.0) * saturate(piece.sizes.x - nearest.x + 0.5) * select(1.0, dash, piece.finish == FINISH_DOTTED);
}
