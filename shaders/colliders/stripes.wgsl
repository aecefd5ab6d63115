// Finds the primitives near a point, on static and moving colliders. Each column and each row of the world (a stripe)
// has a bit set of the moving colliders near it, and those in both a column's and a row's set have their grids
// searched. The importing kernel declares `found_body(index, reach)`, which says whether to search that body's
// primitives. `src/backend/cpu/movers.rs` finds the same primitives with a block grid.

#import body/state
#import colliders/nearby
#import common/prelude
#import layout/arena
#import layout/colliders

const LAST_STRIPE = STRIPES - 1u;

fn mover_count() -> u32 { return grid_count() - 1u; }
fn set_words() -> u32 { return (mover_count() + 31u) / 32u; }

// How far a moving collider may travel before the lists must be rebuilt.
fn margin_of(mover: u32) -> f32 {
    if BODIES && mover >= machine_count() {
        return body_bound_at(mover - machine_count()).room;
    }
    return plan.machine_room;
}

// The stripes within `reach` (a length) of `spot` (lattice steps): the first column and row, then how many more follow.
fn stripe_span(spot: vec2f, reach: f32) -> vec4i {
    let inv_step = scale(vec2f(reciprocal(to_f32(params.size.x)), reciprocal(to_f32(params.size.y))), f32(STRIPES));
    let middle = vec2f(mul(spot.x, inv_step.x), mul(spot.y, inv_step.y));
    let half_span = add2(scale(inv_step, add(mul(reach, params.inv_step), 64.0)), vec2f(0.001));
    var low = vec2i(floor(min(max(sub2(middle, half_span), vec2f(-1e4)), vec2f(1e4))));
    var high = vec2i(floor(min(max(add2(middle, half_span), vec2f(-1e4)), vec2f(1e4))));
    let wraps = params.periodic != vec2u(0u);
    high = select(clamp(high, vec2i(0), vec2i(i32(LAST_STRIPE))), min(high, low + i32(LAST_STRIPE)), wraps);
    low = select(clamp(low, vec2i(0), vec2i(i32(LAST_STRIPE))), low, wraps);
    return vec4i(low, high - low);
}

// One word of the union of the bit sets of stripes `first` to `first + more`. Axis 0 is columns, and 1 is rows.
fn union_of(axis: u32, first: i32, more: i32, word: u32) -> u32 {
    var bits = 0u;
    for (var stripe = first; stripe <= first + more; stripe++) {
        bits |= stripe_at((axis * STRIPES + (u32(stripe) & LAST_STRIPE)) * set_words() + word);
    }
    return bits;
}

// Searches the static grid, then each nearby moving collider's. One call site of `search` keeps the kernel small.
fn search_around(position: vec2i, reach: f32) {
    let span = stripe_span(to_vec2f(position), reach);
    var grid = 0u;
    var word = 0u;
    var movers = 0u;
    loop {
        var pose = FIXED;
        var room = reach;
        var wanted = true;
        if MOVING_COLLIDERS && grid != 0u {
            pose = pose_of(grid - 1u);
            room = add(reach, margin_of(grid - 1u));
            wanted = !BODIES || grid <= machine_count() || found_body(grid - 1u - machine_count(), room);
        }
        if wanted {
            search(grid_at(grid), pose, position, room);
        }
        for (; MOVING_COLLIDERS && movers == 0u && word < set_words(); word++) {
            movers = union_of(0u, span.x, span.z, word);
            if movers != 0u {
                movers &= union_of(1u, span.y, span.w, word);
            }
        }
        if movers == 0u {
            break;
        }
        grid = 32u * (word - 1u) + firstTrailingBit(movers) + 1u;
        movers &= movers - 1u;
    }
    check_loops();
}
