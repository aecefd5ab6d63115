// Places in a uniform grid. Twin of `Grid` in `src/broad/cells.rs`.

#import common/prelude

// The column and row of a lattice point. The last of each takes the remainder.
fn locate(grid: Grid, point: vec2i) -> vec2u { return min(vec2u(point) / grid.cell, grid.extent - 1u); }

// Half the side of a square around a bound. Along each axis, the centres of two bounds that overlap are no farther
// apart than the sum of theirs, which fits a u32.
fn half_width(reach: f32) -> u32 {
    return min(u32(min(mul(PAIR_SLACK * PAIR_SLACK, reach), 0x1p31f)) + 1u, 0x7fffffffu);
}

// The cells along one axis that come within `most` of `point`, each once, as two ranges: those on this side of a
// periodic seam, then those past it.
fn span(grid: Grid, axis: u32, point: vec2i, most: u32) -> vec4u {
    let size = u32(params.size[axis]);
    let centre = u32(point[axis]);
    let far = min(most, size);
    let cell = grid.cell[axis];
    let last = grid.extent[axis] - 1u;
    let near = vec2u(min((centre - min(centre, far)) / cell, last), min((centre + far) / cell, last) + 1u);
    if PERIODIC && params.periodic[axis] != 0u {
        if far > centre {
            return vec4u(near, max(min((size + centre - far) / cell, last), near.y), last + 1u);
        }
        if centre + far >= size {
            return vec4u(near, 0u, min((centre + far - size) / cell + 1u, near.x));
        }
    }
    return vec4u(near, 0u, 0u);
}
