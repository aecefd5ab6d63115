// Binds a frame's constants (`Params` in `src/layout/params.rs`), and measures offsets between lattice positions.

@group(0) @binding(0) var<uniform> params: Params;

// `to − start` in lattice steps, or the way round a periodic axis if that is shorter.
fn shortest_offset(start: vec2i, to: vec2i) -> vec2i {
    let offset = to - start;
    if !PERIODIC {
        return offset;
    }
    let longer = abs(offset) > (params.size >> vec2u(1u));
    return offset - select(vec2i(0), params.size * sign(offset), longer) * vec2i(params.periodic);
}

// The shortest offset, as a length.
fn separation(start: vec2i, to: vec2i) -> vec2f {
    return scale(to_vec2f(shortest_offset(start, to)), params.step);
}
