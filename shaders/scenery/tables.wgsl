// Reading the tables of obstacles and rules from the array `arena`, which starts with the place of each.
// Twin of `src/gpu/scenery.rs`; `src/scenery/` describes each field.

const AT_COLLIDERS: u32 = 0u;
const AT_GRIDS: u32 = 1u;
const GRID_COUNT: u32 = 2u;
const AT_BANDS: u32 = 3u;
const AT_SEGMENTS: u32 = 4u;
const AT_RULES: u32 = 5u;
const RULE_COUNT: u32 = 6u;
const AT_FATES: u32 = 7u;
const AT_KINDS: u32 = 8u;
const COLLIDER_COUNT: u32 = 9u;
const AT_EMITTED: u32 = 10u;
const EMITTER_COUNT: u32 = 11u;
const NEXT_ID: u32 = 12u;
const COUNTERS_WORD: u32 = 13u;
const SPAWNS_WORD: u32 = 14u;
const CHANGES_WORD: u32 = 15u;
const MACHINE_COUNT: u32 = 16u;
const AT_STRIPES: u32 = 17u;
const BODY_COUNT: u32 = 18u;
const BODIES_WORD: u32 = 19u;
const AT_BUILDS: u32 = 20u;
const AT_PARTS: u32 = 21u;
const AT_VERTICES: u32 = 22u;
const AT_STATES: u32 = 23u;
const AT_BODY_BOUNDS: u32 = 24u;
const AT_BODY_CONTACTS: u32 = 25u;
const AT_NEW_BODY_CONTACTS: u32 = 26u;
// These change with each frame.
const AT_POSES: u32 = 27u;
const AT_DRAG_TARGETS: u32 = 28u;
const DRAG_TARGET_COUNT: u32 = 29u;
const AT_EXPIRY: u32 = 30u;
const EXPIRY_COUNT: u32 = 31u;
const AT_ORDERS: u32 = 32u;
const AT_PROPOSALS: u32 = 33u;
const PROPOSAL_COUNT: u32 = 34u;
const AT_PLACE_GRID: u32 = 35u;
const AT_PRIMITIVES: u32 = 36u;

const NONE: u32 = 0xffffffffu;
const FAR: f32 = 0x1.fffffep127f;
const GONE: u32 = 1024u;
const COARSE_SHIFT: u32 = 4u;
const EDGE: u32 = 0u;
const TWO_SIDED_EDGE: u32 = 1u;
const VERTEX: u32 = 2u;
const SENSOR_BOX: u32 = 3u;
const PRIMITIVE_WORDS: u32 = 11u;

struct Primitive {
    middle: vec2i,
    first: vec2f,
    second: vec2f,
    half_length: f32,
    radius: f32,
    form: u32,
    collider: u32,
    mover: u32,
}

struct Collider {
    pivot: vec2i,
    name: u32,
    conveyor: f32,
    is_sink: bool,
    first_band: u32,
    bands: u32,
    inv_band: f32,
    body: u32,
}

struct KinematicPose {
    pivot: vec2i,
    turn: vec2f,
    velocity: vec2f,
    spin: f32,
    arm: f32,
}

fn float_at(at: u32) -> f32 { return bitcast<f32>(arena[at]); }
fn vector_at(at: u32) -> vec2f { return vec2f(float_at(at), float_at(at + 1u)); }
fn point_at(at: u32) -> vec2i { return bitcast<vec2i>(vec2u(arena[at], arena[at + 1u])); }

fn primitive_at(at: u32) -> Primitive {
    let shape = vec2f(float_at(at + 6u), float_at(at + 7u));
    return Primitive(
        point_at(at), vector_at(at + 2u), vector_at(at + 4u), shape.x, shape.y,
        arena[at + 8u], arena[at + 9u], arena[at + 10u],
    );
}

// `neighbour` is a list's name for a feature.
fn primitive_of(neighbour: u32) -> Primitive { return primitive_at(AT_PRIMITIVES + PRIMITIVE_WORDS * (neighbour - PRIMITIVE)); }

fn collider_at(index: u32) -> Collider {
    let at = arena[AT_COLLIDERS] + 9u * index;
    return Collider(
        point_at(at), arena[at + 2u], float_at(at + 3u), arena[at + 4u] != 0u,
        arena[at + 5u], arena[at + 6u], float_at(at + 7u), arena[at + 8u],
    );
}

fn kind_of_collider(index: u32) -> u32 { return arena[arena[AT_KINDS] + index]; }

// The shortest way from a lattice point to a coarse one, as a length.
fn way_to(start: vec2i, to: vec2i) -> vec2f {
    let below_coarse = vec2i((1i << COARSE_SHIFT) - 1);
    var coarse = to - (start >> vec2u(COARSE_SHIFT));
    var fine = start & below_coarse;
    if PERIODIC {
        let longer = abs(coarse) > (params.size >> vec2u(COARSE_SHIFT + 1u));
        let laps = select(vec2i(0), sign(coarse), longer) * vec2i(params.periodic);
        fine += laps * (params.size & below_coarse);
        coarse -= laps * (params.size >> vec2u(COARSE_SHIFT));
    }
    return scale(sub2(scale(real2(coarse), f32(1u << COARSE_SHIFT)), real2(fine)), params.step);
}

fn coarse_length(offset: vec2i) -> vec2f { return scale(real2(offset), mul(params.step, f32(1u << COARSE_SHIFT))); }

// The length of each periodic axis, and zero for another.
fn periods() -> vec2f { return scale(real2(params.size * vec2i(params.periodic)), params.step); }

// The images of a point. The first is the point itself.
fn image_count() -> u32 { return select(1u, (2u * params.periodic.x + 1u) * (2u * params.periodic.y + 1u), PERIODIC); }

fn image_shift(image: u32) -> vec2f {
    let columns = 2u * params.periodic.x + 1u;
    let ways = vec2u(image % columns, image / columns);
    return select(select(vec2f(0.0), periods(), ways == vec2u(1u)), -periods(), ways == vec2u(2u));
}

fn rotate(turn: vec2f, v: vec2f) -> vec2f { return flush_tiny2(add2(scale(v, turn.x), scale(perp(v), turn.y))); }
fn rotate_back(turn: vec2f, v: vec2f) -> vec2f { return rotate(vec2f(turn.x, -turn.y), v); }
