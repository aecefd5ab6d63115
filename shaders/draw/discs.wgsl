// Draws each particle as one instanced quad. Reads its `Disc`, its id, and its slot's value and angle as vertex
// attributes, and adds (colour × coverage, coverage) to a float texture, which `compose.wgsl` normalises.
//
// A disc's coverage sums to its true area wherever its centre falls, so small discs do not shimmer as they move.
// Additive blending is independent of order, so reordering the particles causes no flicker.

#import draw/particles
#import draw/seams
#import draw/view
#import layout/draw
#import layout/particle

// Radii in pixels. A disc is a blurred point below the first, a circle above the second, and a blend between.
const POINT_RADIUS = 0.5;
const OUTLINE_RADIUS = 1.0;
// In pixels. A smoothstep this wide has almost no response at the pixel grid's own frequency.
const EDGE_WIDTH = 1.55;
const POINT_REACH = 1.5;

// A swimmer's pointer fades in between these radii, in pixels.
const POINTER_RADII = vec2(2.0, 3.5);

struct Footprint {
    @builtin(position) pixel: vec4f,
    @location(0) @interpolate(flat, either) centre: vec2f,
    @location(1) @interpolate(flat, either) radius: f32,
    @location(2) @interpolate(flat, either) colour: vec3f,
    // xy: the unit heading, with y up. z: the angle turned in `view.spin_time`, in rad. w: 1 for a swimmer.
    @location(3) @interpolate(flat, either) motion: vec4f,
}

// Vertices 4k to 4k + 3 draw periodic image k. Bit 0 of k shifts it across the nearer boundary in x, and bit 1 in y.
@vertex
fn place(
    @builtin(vertex_index) vertex: u32,
    @location(0) position: vec2i,
    @location(1) velocity: vec2f,
    @location(2) rim: f32,
    @location(3) size: f32,
    @location(4) status: u32,
    @location(5) id: u32,
    @location(6) value: u32,
    @location(7) turned: i32,
) -> Footprint {
    let across_seam = (vec2(vertex) & vec2(4u, 8u)) != vec2(0u);
    let steps = steps_from_anchor(position, across_seam) - lag(position, velocity, id);
    let centre = pixel_at(steps - image_lag(position) * f32(across_seam.y));
    let radius = size * view.pixels_per_length;
    let reach = max(radius + 0.5 * EDGE_WIDTH, POINT_REACH);

    // Clamping clips the quad to the world. The quad has no area if it is off screen or its slot is empty.
    let far_side = (vec2(vertex) & vec2(1u, 2u)) != vec2(0u);
    let corner = centre + select(vec2(-reach), vec2(reach), far_side) * f32(size > 0.0);
    let angle = f32(turned) * (PI * 0x1p-31f) - rim / size * view.lag_time;
    let colour = linear_from_srgb(colour_of(velocity, status, id, value, angle)) * view.brightness;
    var heading = select(vec2(0.0), normalize(velocity), length(velocity) > 0.005 * view.top_speed);
    if view.has_angles != 0u {
        heading = vec2(cos(angle), sin(angle));
    }
    // A swimmer has no heading until its first substep.
    let motion = vec4(heading, clamp(rim / size * view.spin_time, -5.0, 5.0), f32(turned != 0 && swims(status)));
    return Footprint(device_from_pixel(clamp(corner, view.box_low, view.box_high)), centre, radius, colour, motion);
}

fn swims(status: u32) -> bool {
    let kind = status & KIND_MASK;
    return ((view.swimmers[kind / 128u][kind / 32u % 4u] >> (kind % 32u)) & 1u) != 0u;
}

@fragment
fn cover(disc: Footprint) -> @location(0) vec4f {
    let offset = disc.pixel.xy - disc.centre;
    let depth = disc.radius - length(offset);
    let as_point = PI * disc.radius * disc.radius * spline(offset.x) * spline(offset.y);
    let area = mix(as_point, outline(depth, disc.radius), smoothstep(POINT_RADIUS, OUTLINE_RADIUS, disc.radius));
    var colour = disc.colour * rim_shade(depth, disc.radius);
    if view.spin_time > 0.0 {
        let mark = motion_mark(offset * vec2(1.0, -1.0), disc);
        colour = mix(colour, vec3(1.0), mark * smoothstep(2.0, 4.0, disc.radius));
    } else if disc.motion.w > 0.0 {
        let mark = pointer(offset * vec2(1.0, -1.0), disc);
        colour *= 1.0 - 0.93 * mark * smoothstep(POINTER_RADII.x, POINTER_RADII.y, disc.radius);
    }
    return vec4(colour, 1.0) * area;
}

// The coverage of a swimmer's pointer: a triangle with its tip towards the heading.
fn pointer(offset: vec2f, disc: Footprint) -> f32 {
    let ahead = dot(offset, disc.motion.xy);
    let aside = abs(offset.x * disc.motion.y - offset.y * disc.motion.x);
    return saturate(min(ahead + 0.25 * disc.radius, 0.31 * (0.9 * disc.radius - ahead) - 0.95 * aside) + 0.5);
}

// The spin overlay's coverage: a needle along the heading, and an arc that starts opposite it and tapers with the spin.
fn motion_mark(offset: vec2f, disc: Footprint) -> f32 {
    let half_width = max(0.07 * disc.radius, 0.5);
    let needle = half_width - from_segment(offset, vec2(0.0), disc.motion.xy * 0.85 * disc.radius).x;
    let start = select(vec2(0.0, 1.0), -disc.motion.xy, any(disc.motion.xy != vec2(0.0)));
    let angle = atan2(start.x * offset.y - start.y * offset.x, dot(start, offset)) * sign(disc.motion.z);
    let swept = select(angle, angle + 2.0 * PI, angle <= 0.0);
    let left = saturate(1.0 - swept / max(abs(disc.motion.z), 1e-6));
    let arc = saturate((0.14 * disc.radius + 0.8) * left - abs(length(offset) - 0.66 * disc.radius));
    return max(saturate(needle + 0.5), arc);
}

// The quadratic B-spline. Its values at whole pixels sum to 1 at any shift.
fn spline(offset: f32) -> f32 {
    let tail = max(POINT_REACH - abs(offset), 0.0);
    return select(0.5 * tail * tail, 0.75 - offset * offset, abs(offset) < 0.5);
}

// Coverage at `depth` pixels inside the circle. A soft edge adds π·width²/20 of area, so it is inset to compensate.
fn outline(depth: f32, radius: f32) -> f32 {
    let inset = min(EDGE_WIDTH * EDGE_WIDTH / (40.0 * radius), 0.2);
    return smoothstep(-0.5 * EDGE_WIDTH, 0.5 * EDGE_WIDTH, depth - inset);
}

// A darker rim separates large touching discs of one colour.
fn rim_shade(depth: f32, radius: f32) -> f32 {
    let inside = saturate(depth - min(0.1 * radius + 0.3, 4.0) + 0.5);
    return 1.0 - 0.4 * smoothstep(3.0, 8.0, radius) * (1.0 - inside);
}
