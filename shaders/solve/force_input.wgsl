// What a program's own force is told of a particle, in SI units. This is public: see `Options::wgsl_force`.

struct ForceInput {
    position: vec2f,
    velocity: vec2f,
    spin: f32,
    radius: f32,
    mass: f32,
    layers: u32,
    time: f32,
    values: array<vec4f, 4>,
}
