// Builds a binary radix tree over the bounds in Morton order (a linear BVH). `make_nodes` finds each node's range and
// split from the keys alone. Passing boxes up the tree within one dispatch would need stronger atomics than WGSL has.
// So `fill_tier`, one dispatch per tier, first builds a pyramid in which each box covers FAN boxes of the tier below.
//
// Reads `items` (sorted Morton codes with bound indices) and `sorted`. Writes `pyramid` and `nodes`. Twin of
// `src/backend/broad/bvh.rs`.

#import broad/boxes
#import common/prelude
#import layout/broad

@group(1) @binding(0) var<uniform> tier: Tier;
@group(1) @binding(1) var<storage, read> items: array<vec2u>;
@group(1) @binding(2) var<storage, read> sorted: array<Bound>;
@group(1) @binding(3) var<storage, read_write> pyramid: array<Aabb>;
@group(1) @binding(4) var<storage, read_write> nodes: array<BvhNode>;

// The union of boxes `first..end` of the tier at offset `start` in `pyramid`. The lowest tier is the bounds themselves.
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

// The box round a half-open range of `sorted`. Each tier gives the ends that fill no whole box of the tier above.
fn box_of(range: vec2u) -> Aabb {
    var aabb = EMPTY;
    var positions = range;
    var start = 0u;
    for (var length = params.count; positions.x < positions.y; length /= FAN) {
        let is_lowest = length == params.count;
        let whole = vec2u(positions.x + FAN - 1u, positions.y) / FAN;
        let middle = select(positions.yy, whole * FAN, whole.x < whole.y);
        aabb = join(aabb, box_on(is_lowest, start, positions.x, middle.x));
        aabb = join(aabb, box_on(is_lowest, start, middle.y, positions.y));
        start += select(length, 0u, is_lowest);
        positions = whole;
    }
    return aabb;
}

// One plus the length of the prefix that `key` shares with the key at `own + offset`; zero if that is out of range.
// Equal keys are extended by their positions.
fn shared_bits(own: u32, key: u32, offset: i32) -> u32 {
    let other = own + u32(offset);
    if other >= params.count {
        return 0u;
    }
    let differing = key ^ items[other].x;
    return select(1u + countLeadingZeros(differing), 33u + countLeadingZeros(own ^ other), differing == 0u);
}

// The greatest distance in `direction` (±1) at which `shared_bits` exceeds `bits`, by bisection. It must be less than
// `limit`, a power of two.
fn farthest(own: u32, key: u32, direction: i32, bits: u32, limit: i32) -> i32 {
    var far = 0;
    for (var stride = limit >> 1u; stride > 0; stride >>= 1u) {
        far += select(0, stride, shared_bits(own, key, (far + stride) * direction) > bits);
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
    // The node's range extends from `own` towards the neighbour whose key shares the longer prefix.
    let direction = select(-1, 1, shared_bits(own, key, 1) > shared_bits(own, key, -1));
    let outside = shared_bits(own, key, -direction);
    var limit = 2;
    while shared_bits(own, key, limit * direction) > outside {
        limit *= 2;
    }
    let end = farthest(own, key, direction, outside, limit) * direction;
    let split = farthest(own, key, direction, shared_bits(own, key, end), limit) * direction + min(direction, 0);
    let last = own + u32(max(end, 0));
    nodes[own] = BvhNode(box_of(vec2u(own + u32(min(end, 0)), last + 1u)), own + u32(split), last);
}
