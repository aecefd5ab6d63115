// The boxes and nodes of `bvh`. Twin of `src/broad/bvh.rs`, which describes the tree.

#import broad/locate
#import common/prelude
#import layout/broad

const EMPTY: Aabb = Aabb(vec2i(0x40000000), vec2i(-0x40000000));

// The margin covers the bits that the centres, the reaches and the period lose.
fn box_around(bound: Bound) -> Aabb {
    if bound.reach < 0.0 {
        return EMPTY;
    }
    let centre = bound.centre >> vec2u(BOX_SHIFT);
    let radius = i32(half_width(bound.reach) >> BOX_SHIFT) + 2;
    return Aabb(centre - radius, centre + radius);
}

fn join(a: Aabb, b: Aabb) -> Aabb { return Aabb(min(a.low, b.low), max(a.high, b.high)); }

fn touches(a: Aabb, b: Aabb) -> bool {
    // Along each axis, they touch if one is shifted by anything from `least` to `most`.
    let least = b.low - a.high;
    let most = b.high - a.low;
    var gap = max(least, -most);
    if PERIODIC {
        let period = (params.size >> vec2u(BOX_SHIFT)) * vec2i(params.periodic);
        gap = min(gap, min(max(least - period, period - most), max(least + period, -period - most)));
    }
    return max(gap.x, gap.y) <= 0;
}
