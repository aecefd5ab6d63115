// A frame's constants. `src/world/params.rs` describes each field.

struct PackedField {
    region: vec4f,
    vector: vec2f,
    strength: f32,
    softening_squared: f32,
    kind: u32,
    region_kind: u32,
}

struct Params {
    zero: u32,
    count: u32,
    frame: u32,
    substeps: u32,
    size: vec2i,
    periodic: vec2u,
    walls: u32,
    open: u32,
    step: f32,
    inv_step: f32,
    h: f32,
    inv_h: f32,
    gravity: vec2f,
    wall_reach: f32,
    rest_speed: f32,
    relax: f32,
    rescale: f32,
    parting: f32,
    longest_travel: f32,
    notable_speed: f32,
    still_speed: f32,
    wall_material: u32,
    field_count: u32,
    measure: u32,
    filtered: u32,
    bounces: u32,
    watched: u32,
    event_layers: u32,
    release_gap: f32,
    impulse_parts: f32,
    machine_travel: f32,
    fields: array<PackedField, 16>,
}

@group(0) @binding(0) var<uniform> params: Params;

// What the scene uses. The code for the rest is compiled out.
override PERIODIC: bool;
override FIELDS: bool;
override FRICTION: bool;
override MEASURE: bool;
override COLLIDERS: bool;
override MACHINES: bool;
override BODIES: bool;
override FILTERS: bool;
override WATCH: bool;

// `to − start`, or the way round a periodic axis if that is shorter.
fn shortest_offset(start: vec2i, to: vec2i) -> vec2i {
    let offset = to - start;
    if !PERIODIC {
        return offset;
    }
    let longer = abs(offset) > (params.size >> vec2u(1u));
    return offset - select(vec2i(0), params.size * sign(offset), longer) * vec2i(params.periodic);
}

fn separation(start: vec2i, to: vec2i) -> vec2f {
    return scale(real2(shortest_offset(start, to)), params.step);
}
