// A particle and its bound. Twin of `src/world/disc.rs`, which describes each field.

struct Disc {
    position: vec2i,
    velocity: vec2f,
    rim: f32,
    radius: f32,
    mass: f32,
    status: u32,
}

struct Bound {
    centre: vec2i,
    reach: f32,
    id: u32,
}

// What a contact carries from one substep to the next.
struct ContactHistory {
    spring: f32,
    slip: f32,
    roll: f32,
}

const KIND_MASK: u32 = 0x3ffu;
const IN_CATCH_UP: u32 = 0x80000000u;
const CATCH_UP_PARTS: f32 = 8192.0;
const MAX_CATCH_UP: u32 = 0x7fffu;
const UNCROWDED: u32 = 0x40c00000u >> 21u;
// A neighbour is a slot, or PRIMITIVE plus the number of a feature, or WALL plus a side.
const PRIMITIVE: u32 = 0x08000000u;
const WALL: u32 = 0x0ffffff0u;
// Every id is less, so a feature or a wall with these bits set sorts after every particle.
const PAST_IDS: u32 = 0x70000000u;
// Bounds overlap if they would when this much larger.
const PAIR_SLACK: f32 = 1.0001;

fn is_gone(disc: Disc) -> bool { return disc.radius == 0.0; }
fn kind_of(disc: Disc) -> u32 { return disc.status & KIND_MASK; }
fn crowding_of(disc: Disc) -> u32 { return (disc.status >> 10u) & 0x3fu; }

fn load_of(disc: Disc) -> f32 {
    return bitcast<f32>(select(disc.status & 0x7fff0000u, 0u, disc.status >= IN_CATCH_UP));
}

fn with_load(disc: Disc, crowd: f32, load: f32) -> u32 {
    let rounded_up = (bitcast<u32>(max(mul(0.999, crowd), 6.0)) + 0x1fffffu) >> 21u;
    let fresh = min(rounded_up - UNCROWDED, 0x3fu);
    let before = crowding_of(disc);
    let crowding = select(fresh, before, fresh < before && fresh + 2u >= before && crowd > 4.0);
    return kind_of(disc) | (crowding << 10u) | (bitcast<u32>(load) & 0x7fff0000u);
}

fn with_catch_up(status: u32, parts: u32) -> u32 { return (status & 0xffffu) | (parts << 16u) | IN_CATCH_UP; }

// How long a particle's next substep lasts: `h`, and any time that it is owed.
fn span_of(disc: Disc) -> f32 {
    if disc.status < IN_CATCH_UP {
        return params.h;
    }
    return mul(params.h, add(1.0, mul(real(i32((disc.status >> 16u) & MAX_CATCH_UP)), 1.0 / CATCH_UP_PARTS)));
}

// How far from its centre a particle can touch anything, in lattice steps, if it coasts for `time`.
fn reach_of(disc: Disc, time: f32) -> f32 {
    return mul(add(disc.radius, mul(rough_length(disc.velocity), time)), params.inv_step);
}

// The distance from a particle's rim to a wall, negative when they overlap.
fn wall_gap(disc: Disc, side: u32) -> f32 {
    let steps = select(params.size - disc.position, disc.position, (side & 1u) == 0u);
    return sub(mul(real(select(steps.y, steps.x, side < 2u)), params.step), disc.radius);
}
