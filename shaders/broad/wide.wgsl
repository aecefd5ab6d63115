// The two kernels of a query. One thread with a long search would stall a whole dispatch, so it calls `defer`, and a
// second dispatch, `query_wide`, gives each deferred search a workgroup. It reads `deferred` and appends to `pairs`.
//
// The importer provides `search_alone(at)`, one thread's search, and `search_together(at, lane)`, its share of a
// deferred one. It binds its own buffers from binding 2.

#import broad/pairs
#import common/prelude

@group(1) @binding(0) var<storage, read_write> pairs: array<vec2u>;
// The position of each bound whose search was deferred. `control.oversize` counts them.
@group(1) @binding(1) var<storage, read_write> deferred: array<u32>;

var<workgroup> deferred_count: u32;
// The candidates that this thread has tested.
var<private> tested: u32;

fn defer(at: u32) { deferred[atomicAdd(&control.oversize, 1u)] = at; }

@compute @workgroup_size(GROUP_SIZE)
fn query(thread: Thread) {
    begin_search(thread);
    if thread_index(thread) < params.count && may_rebuild() {
        search_alone(thread_index(thread));
    }
    end_search(thread, tested);
}

@compute @workgroup_size(GROUP_SIZE)
fn query_wide(thread: Thread) {
    // A browser takes all of `thread` to differ between threads, so a return before a barrier may not depend on it.
    if thread.lane == 0u {
        let oversize = atomicLoad(&control.oversize);
        deferred_count = select(0u, oversize, group_index(thread) < oversize && may_rebuild());
    }
    let end = workgroupUniformLoad(&deferred_count);
    if end == 0u {
        return;
    }
    begin_search(thread);
    for (var item = group_index(thread); item < end; item += thread.groups.x * thread.groups.y) {
        search_together(deferred[item], thread.lane);
    }
    end_search(thread, tested);
}
