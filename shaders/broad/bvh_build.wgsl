// Builds the tree over the sorted bounds. Boxes come from a pyramid, a dispatch to a tier, because passing them up the
// tree within one dispatch would need stronger atomics than WGSL has. Twin of `src/broad/bvh.rs`.

#import broad/boxes
#import common/prelude
#import layout/broad

@group(1) @binding(0) var<uniform> tier: Tier;
@group(1) @binding(1) var<storage, read> items: array<vec2u>;
@group(1) @binding(2) var<storage, read> sorted: array<Bound>;
@group(1) @binding(3) var<storage, read_write> pyramid: array<Aabb>;
@group(1) @binding(4) var<storage, read_write> nodes: array<BvhNode>;

// The box of some places on the tier that starts at `start`, or on tier 0.
fn box_on(is_lowest: bool, start: u32, first: u32, end: u32) -> Aabb {
    var aabb = EMPTY;
    for (var at = first; at < end; at++) {
        if is_lowest {
            aabb = join(aabb, box_around(sorted[at]));
        } else {
            aabb = join(aabb, pyramid[start + at]);
        }
    }
    return aabb;
}

@compute @workgroup_size(GROUP_SIZE)
fn fill_tier(thread: Thread) {
    let at = thread_index(thread);
    if at < tier.length && may_rebuild() {
        pyramid[tier.start + at] = box_on(tier.number == 1u, tier.start_below, at * FAN, (at + 1u) * FAN);
    }
}

// The box of some places: their ragged ends on each tier, and the rest from the tier above.
fn box_of(range: vec2u) -> Aabb {
    var aabb = EMPTY;
    var places = range;
    var start = 0u;
    for (var length = params.count; places.x < places.y; length /= FAN) {
        let is_lowest = length == params.count;
        let whole = vec2u(places.x + FAN - 1u, places.y) / FAN;
        let middle = select(places.yy, whole * FAN, whole.x < whole.y);
        aabb = join(aabb, box_on(is_lowest, start, places.x, middle.x));
        aabb = join(aabb, box_on(is_lowest, start, middle.y, places.y));
        start += select(length, 0u, is_lowest);
        places = whole;
    }
    return aabb;
}

// The bits that a place's key shares with that of another, plus one; zero out of range. Places break ties.
fn shared_bits(own: u32, key: u32, offset: i32) -> u32 {
    let other = own + u32(offset);
    if other >= params.count {
        return 0u;
    }
    let differing = key ^ items[other].x;
    return select(1u + countLeadingZeros(differing), 33u + countLeadingZeros(own ^ other), differing == 0u);
}

// How far one way the keys share more than `bits`, if that is under `limit`, a power of two.
fn farthest(own: u32, key: u32, way: i32, bits: u32, limit: i32) -> i32 {
    var far = 0;
    for (var stride = limit >> 1u; stride > 0; stride >>= 1u) {
        far += select(0, stride, shared_bits(own, key, (far + stride) * way) > bits);
    }
    return far;
}

@compute @workgroup_size(GROUP_SIZE)
fn make_nodes(thread: Thread) {
    let own = thread_index(thread);
    if own >= params.count || !may_rebuild() {
        return;
    }
    let key = items[own].x;
    let way = select(-1, 1, shared_bits(own, key, 1) > shared_bits(own, key, -1));
    let outside = shared_bits(own, key, -way);
    var limit = 2;
    while shared_bits(own, key, limit * way) > outside {
        limit *= 2;
    }
    let end = farthest(own, key, way, outside, limit) * way;
    let split = farthest(own, key, way, shared_bits(own, key, end), limit) * way + min(way, 0);
    let last = own + u32(max(end, 0));
    nodes[own] = BvhNode(box_of(vec2u(own + u32(min(end, 0)), last + 1u)), own + u32(split), last);
}
