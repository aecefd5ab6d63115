// The first stage of the `bvh` build: keys each bound by the Morton code of its centre, so that sorting brings nearby
// bounds together. Empty slots sort last.
//
// Reads `bounds`. Writes `items`, each a key and a bound's index. Twin of `src/backend/broad/bvh.rs`.

#import common/prelude

@group(1) @binding(0) var<storage, read> bounds: array<Bound>;
@group(1) @binding(1) var<storage, read_write> items: array<vec2u>;

// Interleaves two numbers of 16 bits.
fn morton(point: vec2u) -> u32 {
    var bits = (point | (point << vec2u(8u))) & vec2u(0x00ff00ffu);
    bits = (bits | (bits << vec2u(4u))) & vec2u(0x0f0f0f0fu);
    bits = (bits | (bits << vec2u(2u))) & vec2u(0x33333333u);
    bits = (bits | (bits << vec2u(1u))) & vec2u(0x55555555u);
    return bits.x | (bits.y << 1u);
}

@compute @workgroup_size(GROUP_SIZE)
fn make_keys(thread: Thread) {
    let index = thread_index(thread);
    if index < params.count && may_rebuild() {
        let bound = bounds[index];
        items[index] = vec2u(select(morton(vec2u(bound.centre) >> vec2u(15u)), 0xffffffffu, bound.reach < 0.0), index);
    }
}
