// Reads a field that is sampled from a grid, in `arena`. Twin of `src/world/field.rs`.

#import common/prelude
#import layout/arena

fn blend(a: vec2f, b: vec2f, share: f32) -> vec2f { return flush_tiny2(add2(a, scale(sub2(b, a), share))); }

// Bilinear interpolation, at a position within the field's rectangle.
fn sample_grid(field: PackedField, position: vec2f) -> vec2f {
    let offset = sub2(position, field.region.xy);
    let in_cells = vec2f(mul(offset.x, field.vector.x), mul(offset.y, field.vector.y));
    let cell = min(vec2i(in_cells), vec2i(vec2u(field.columns, field.rows)) - 2);
    let share = flush_tiny2(sub2(in_cells, to_vec2f(cell)));
    let low = field.first + u32(cell.y) * field.columns + u32(cell.x);
    let high = low + field.columns;
    let below = blend(field_sample_at(low), field_sample_at(low + 1u), share.x);
    return blend(below, blend(field_sample_at(high), field_sample_at(high + 1u), share.x), share.y);
}
