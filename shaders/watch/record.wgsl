// Writing what the host makes events of, after the choices and candidates in the array `notes`.
// `src/cpu/watch.rs` describes each field.

const BEGAN: u32 = 1u;
const ENDED: u32 = 2u;
const LEFT: u32 = 4u;
const EXPIRED: u32 = 8u;
const RECORD_WORDS: u32 = 11u;

// There is always room: the host leaves enough for a whole substep past the point at which later substeps wait.
fn record(flags: u32, id: u32, other: u32, point: vec2f, normal: vec2f, impact: vec3f) {
    let index = atomicAdd(&control.records, 1u);
    let at = 9u * params.count + RECORD_WORDS * index;
    let words = array(
        flags, tick.substep, id, other, bitcast<u32>(point.x), bitcast<u32>(point.y), bitcast<u32>(normal.x),
        bitcast<u32>(normal.y), bitcast<u32>(impact.x), bitcast<u32>(impact.y), bitcast<u32>(impact.z),
    );
    for (var word = 0u; word < RECORD_WORDS; word++) {
        notes[at + word] = words[word];
    }
}

fn record_leaving(flags: u32, id: u32, disc: Disc) {
    if params.event_layers != 0u {
        record(flags, id, 0u, scale(real2(disc.position), params.step), vec2f(0.0), vec3f(0.0));
    }
}
