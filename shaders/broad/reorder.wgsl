// Gathers the bounds into key order after a radix sort, so that `sweep` and `bvh` read them contiguously.
//
// Reads `bounds` and `items`, each a key and a bound's index. Writes `sorted`, in which `id` holds that index.

#import common/prelude

@group(1) @binding(0) var<storage, read> bounds: array<Bound>;
@group(1) @binding(1) var<storage, read> items: array<vec2u>;
@group(1) @binding(2) var<storage, read_write> sorted: array<Bound>;

@compute @workgroup_size(GROUP_SIZE)
fn reorder(thread: Thread) {
    let at = thread_index(thread);
    if at < params.count && may_rebuild() {
        let bound = bounds[items[at].y];
        sorted[at] = Bound(bound.centre, bound.reach, items[at].y);
    }
}
