// A counting sort of bounds by bucket: clear, count, prefix sum (`broad/scan`), scatter. Empty slots go in one extra
// bucket at the end. The order within a bucket varies from run to run, and no result depends on it.
//
// The importer provides `bucket_count()` and `bucket_of(bound)`, from `broad/dense` or `broad/table`. Reads `bounds`.
// Writes `sorted`, and each bucket's first position there to `starts`. Twin of `src/backend/broad/cells.rs`.

#import common/prelude

@group(1) @binding(0) var<storage, read> bounds: array<Bound>;
@group(1) @binding(1) var<storage, read_write> starts: array<atomic<u32>>;
// Here `id` holds the bound's index in `bounds`.
@group(1) @binding(2) var<storage, read_write> sorted: array<Bound>;

fn key_of(bound: Bound) -> u32 { return select(bucket_of(bound), bucket_count(), bound.reach < 0.0); }

@compute @workgroup_size(GROUP_SIZE)
fn clear_cells(thread: Thread) {
    let cell = thread_index(thread);
    if cell <= bucket_count() {
        atomicStore(&starts[cell], 0u);
    }
}

@compute @workgroup_size(GROUP_SIZE)
fn count_cells(thread: Thread) {
    let index = thread_index(thread);
    if index < params.count && may_rebuild() {
        atomicAdd(&starts[key_of(bounds[index])], 1u);
    }
}

// The prefix sum leaves each bucket's end in `starts`. Filling the bucket backwards turns that into its start.
@compute @workgroup_size(GROUP_SIZE)
fn scatter_cells(thread: Thread) {
    let index = thread_index(thread);
    if index < params.count && may_rebuild() {
        let bound = bounds[index];
        sorted[atomicSub(&starts[key_of(bound)], 1u) - 1u] = Bound(bound.centre, bound.reach, index);
    }
}
