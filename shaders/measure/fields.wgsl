// Adds each particle to the sums of the cell that holds its centre, with a thread for each slot. The sums are integers,
// so the order of adding cannot matter. `src/layout/fields.rs` lays them out. Twin of `src/backend/fields.rs`.

#import common/prelude
#import layout/arena
#import layout/colliders
#import layout/columns
#import layout/fields

@group(1) @binding(0) var<uniform> field_grid: FieldGrid;
@group(1) @binding(1) var<storage, read> discs: array<Disc>;
@group(1) @binding(2) var<storage, read> arena: array<u32>;
@group(1) @binding(3) var<storage, read_write> sums: array<atomic<u32>>;

// Adds a float to one sum of a cell, without its bits that are below the sum's lowest.
fn add_term(sum: u32, cell: u32, value: f32) {
    let bits = bitcast<u32>(value);
    let exponent = i32((bits >> 23u) & 0xffu) - 127;
    if exponent >= i32(FIELD_TERM_BITS) {
        atomicStore(&sums[arrayLength(&sums) - 1u], 1u);
        return;
    }
    if exponent < -i32(FIELD_FRACTION_BITS) {
        return;
    }
    let shift = exponent - 23 + i32(FIELD_FRACTION_BITS);
    let mantissa = ((bits & 0x7fffffu) | 0x800000u) >> u32(max(-shift, 0));
    let lowest = u32(max(shift, 0));
    let first = (sum * field_grid.cells.x * field_grid.cells.y * field_grid.copies + cell) * FIELD_WORDS;
    // The mantissa straddles two words. Past those, only a carry or a borrow goes on.
    var amount = mantissa << (lowest % 32u);
    var next = (mantissa >> 1u) >> (31u - lowest % 32u);
    for (var word = lowest / 32u; word < FIELD_WORDS && (amount | next) != 0u; word++) {
        if bits >> 31u == 0u {
            amount = next + u32(atomicAdd(&sums[first + word], amount) > ~amount);
        } else {
            amount = next + u32(atomicSub(&sums[first + word], amount) < amount);
        }
        next = 0u;
    }
}

@compute @workgroup_size(GROUP_SIZE)
fn sample_fields(thread: Thread) {
    let slot = thread_index(thread);
    if slot >= params.count || is_gone(discs[slot]) {
        return;
    }
    let me = discs[slot];
    let cells = field_grid.cells;
    let steps = to_vec2f(max(me.position, vec2i(0)));
    let place = min(vec2f(mul(steps.x, field_grid.per_step.x), mul(steps.y, field_grid.per_step.y)), to_vec2f(vec2i(cells)));
    let home = min(vec2u(place), cells - 1u);
    let within = sub2(sub2(place, to_vec2f(vec2i(home))), vec2f(0.5));
    let cell = (slot % field_grid.copies * cells.y + home.y) * cells.x + home.x;

    var factors = array(1.0, within.x, within.y, me.velocity.x, me.velocity.y);
    var sum = 0u;
    for (var row = 0u; row < FIELD_FACTORS; row++) {
        for (var column = 0u; column <= row; column++) {
            add_term(sum, cell, mul(mul(me.mass, factors[row]), factors[column]));
            sum++;
        }
    }
    add_term(FIELD_COUNT, cell, 1.0);
    add_term(FIELD_AREA, cell, square(me.radius));
    for (var part = 0u; part < 3u && column_start_at(COLUMN_VIRIAL) != NONE; part++) {
        add_term(FIELD_VIRIAL + part, cell, bitcast<f32>(column_at(column_start_at(COLUMN_VIRIAL + part) + slot)));
    }
}
