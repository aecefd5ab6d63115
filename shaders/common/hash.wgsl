// Mixes the bits of a number. Twin of `hash_u32` in `src/math/`.

fn hash_u32(seed: u32) -> u32 {
    var x = (seed ^ (seed >> 16u)) * 0x9e3779b1u;
    x = (x ^ (x >> 15u)) * 0x85ebca77u;
    return x ^ (x >> 16u);
}
