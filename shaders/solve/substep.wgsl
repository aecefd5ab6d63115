// What both passes of a substep share. `src/cpu/gather.rs` describes choices and candidates.

struct Surface {
    restitution: f32,
    // The frictions are square roots, so that a product is the geometric mean.
    friction: f32,
    rolling: f32,
    padding: f32,
}

struct Candidate {
    normal: vec2f,
    held: vec2f,
    shift: vec2f,
    held_twist: f32,
    time: f32,
}

@group(1) @binding(0) var<uniform> surfaces: array<Surface, 1024>;
// As they were when the substep began.
@group(1) @binding(1) var<storage, read> discs: array<Disc>;
@group(1) @binding(2) var<storage, read_write> next: array<Disc>;
@group(1) @binding(3) var<storage, read> bounds: array<Bound>;
@group(1) @binding(4) var<storage, read> starts: array<u32>;
@group(1) @binding(5) var<storage, read_write> entries: array<u32>;
@group(1) @binding(6) var<storage, read_write> choices: array<u32>;
@group(1) @binding(7) var<storage, read_write> candidates: array<Candidate>;

const PARTNER: u32 = 0x0fffffffu;
const NOBODY: u32 = PARTNER;
const LEADER: u32 = WALL + 4u;
const HUB: u32 = 0x80000000u;
const LONE: u32 = 0x40000000u;
const JAMMED: u32 = 0x20000000u;
const URGENT: u32 = 0x10000000u;
const NO_MATERIAL: u32 = 0xffffffffu;
// A thread that walks a longer list checks that the driver let it finish.
const LIST_TO_CHECK: u32 = 256u;

fn surface_between(material: u32, other_material: u32) -> Surface {
    let a = surfaces[material];
    let b = surfaces[other_material];
    return Surface(min(a.restitution, b.restitution), mul(a.friction, b.friction), mul(a.rolling, b.rolling), 0.0);
}

fn is_elastic(surface: Surface) -> bool { return surface.restitution >= 1.0 && surface.friction == 0.0; }

fn wall_surface(disc: Disc) -> Surface {
    let own = material_of(disc);
    return surface_between(own, select(params.wall_material, own, params.wall_material == NO_MATERIAL));
}

// Records that a wall gave a particle an impulse.
fn count_wall_impulse(side: u32, impulse: vec2f) {
    if MEASURE {
        add_to_sum(WALL_IMPULSE + 2u * side, -impulse.x);
        add_to_sum(WALL_IMPULSE + 2u * side + 1u, -impulse.y);
    }
}
