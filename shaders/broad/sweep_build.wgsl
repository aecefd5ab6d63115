// The first stages of the `sweep` build. `choose_axis`, on one workgroup, picks the axis along which fewer pairs of a
// random sample overlap. `make_keys` keys each bound by the start of its interval, for the radix sort.
//
// Reads `bounds`. Writes `sweep_axis`, and `items`, each a key and a bound's index. Twin of
// `src/backend/broad/sweep.rs`.

#import broad/interval
#import broad/locate
#import common/prelude
#import layout/broad

@group(1) @binding(0) var<storage, read> bounds: array<Bound>;
@group(1) @binding(1) var<storage, read_write> items: array<vec2u>;
@group(1) @binding(2) var<storage, read_write> sweep_axis: u32;

// Each is a centre (xy), a half width (z), and 0 for an empty slot or else 1 (w).
var<workgroup> samples: array<vec4u, AXIS_SAMPLES>;
// How many more pairs of samples overlap along x than along y.
var<workgroup> excess: atomic<i32>;

@compute @workgroup_size(GROUP_SIZE)
fn choose_axis(thread: Thread) {
    atomicStore(&excess, 0);
    for (var draw = thread.lane; draw < AXIS_SAMPLES; draw += GROUP_SIZE) {
        let bound = bounds[hash_u32(draw + 1u) % max(params.count, 1u)];
        samples[draw] = vec4u(vec2u(bound.centre), half_width(max(bound.reach, 0.0)), u32(bound.reach >= 0.0));
    }
    workgroupBarrier();
    var overlaps = vec2u(0u);
    for (var draw = thread.lane; draw < AXIS_SAMPLES; draw += GROUP_SIZE) {
        let me = samples[draw];
        for (var earlier = 0u; earlier < draw; earlier++) {
            let other = samples[earlier];
            let apart = max(me.xy, other.xy) - min(me.xy, other.xy);
            overlaps += vec2u(apart <= vec2u(me.z + other.z)) * (me.w & other.w);
        }
    }
    atomicAdd(&excess, i32(overlaps.x) - i32(overlaps.y));
    workgroupBarrier();
    if thread.lane == 0u {
        sweep_axis = u32(atomicLoad(&excess) > 0);
    }
}

@compute @workgroup_size(GROUP_SIZE)
fn make_keys(thread: Thread) {
    let index = thread_index(thread);
    if index < params.count && may_rebuild() {
        let bound = bounds[index];
        items[index] = vec2u(select(key_at(interval(sweep_axis, bound).x), ABSENT, bound.reach < 0.0), index);
    }
}
