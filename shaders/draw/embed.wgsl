// Lets another program's shaders read Carom's particles, in SI units, straight from the solver's buffers. Writes
// nothing. Use `CaromParticle` and the two functions; the rest may change.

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

#import layout/embed

@group(0) @binding(0) var<uniform> carom_scales: CaromScales;
@group(0) @binding(1) var<storage> carom_discs: array<CaromDisc>;
@group(0) @binding(2) var<storage> carom_bounds: array<CaromBound>;
@group(0) @binding(3) var<storage> carom_valid_until: u32;

fn carom_particle(slot: u32) -> CaromParticle {
    if slot >= carom_scales.slots || carom_discs[slot].radius == 0.0 {
        return CaromParticle();
    }
    let disc = carom_discs[slot];
    let radius = disc.radius * carom_scales.length;
    let kind = disc.status & CAROM_KIND_MASK;
    return CaromParticle(
        carom_scales.origin + vec2f(disc.position) * carom_scales.lattice,
        disc.velocity * carom_scales.speed,
        disc.rim * carom_scales.speed / radius,
        radius,
        disc.mass * carom_scales.mass,
        carom_scales.materials[kind / 4u][kind % 4u],
        carom_bounds[slot].id,
    );
}

// False while the GPU is stalled until the host grows a buffer. The particles are then those of an earlier substep.
fn carom_is_current() -> bool {
    return carom_valid_until >= carom_scales.next_tick;
}
