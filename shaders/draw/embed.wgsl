// Carom's particles, for another program's shaders. Use `CaromParticle` and the two functions; the rest may change.

// In SI units. The radius is 0 if the slot is empty or past the last.
struct CaromParticle {
    position: vec2f,
    velocity: vec2f,
    spin: f32,
    radius: f32,
    mass: f32,
    material: u32,
    id: u32,
}

struct CaromScales {
    origin: vec2f,
    lattice: f32,
    length: f32,
    speed: f32,
    mass: f32,
    slots: u32,
    next_tick: u32,
    // Of each kind.
    materials: array<vec4u, 256>,
}

struct CaromDisc {
    position: vec2i,
    velocity: vec2f,
    rim: f32,
    radius: f32,
    mass: f32,
    status: u32,
}

@group(0) @binding(0) var<uniform> carom_scales: CaromScales;
@group(0) @binding(1) var<storage> carom_discs: array<CaromDisc>;
// The last word of each is the id.
@group(0) @binding(2) var<storage> carom_bounds: array<vec4u>;
@group(0) @binding(3) var<storage> carom_valid_until: u32;

fn carom_particle(slot: u32) -> CaromParticle {
    if slot >= carom_scales.slots || carom_discs[slot].radius == 0.0 {
        return CaromParticle();
    }
    let disc = carom_discs[slot];
    let radius = disc.radius * carom_scales.length;
    let kind = disc.status & 0x3ffu;
    return CaromParticle(
        carom_scales.origin + vec2f(disc.position) * carom_scales.lattice,
        disc.velocity * carom_scales.speed,
        disc.rim * carom_scales.speed / radius,
        radius,
        disc.mass * carom_scales.mass,
        carom_scales.materials[kind / 4u][kind % 4u],
        carom_bounds[slot].w,
    );
}

// False while the device waits for the host to make room, and the particles are those of an earlier substep.
fn carom_is_current() -> bool {
    return carom_valid_until >= carom_scales.next_tick;
}
