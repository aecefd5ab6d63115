// Searches too long for one thread, which would hold up a whole dispatch. A second dispatch gives each a workgroup.
// The strategy provides `search_together`, and its own buffers follow these two.

#import broad/pairs
#import common/prelude

@group(1) @binding(0) var<storage, read_write> pairs: array<vec2u>;
// The places of the bounds whose searches were put off.
@group(1) @binding(1) var<storage, read_write> wide: array<u32>;

// The candidates that this thread has tested.
var<private> tested: u32;

fn defer(at: u32) { wide[atomicAdd(&control.oversize, 1u)] = at; }

@compute @workgroup_size(GROUP_SIZE)
fn query_wide(thread: Thread) {
    let wide_count = select(0u, atomicLoad(&control.oversize), may_rebuild());
    if group_index(thread) >= wide_count {
        return;
    }
    for (var item = group_index(thread); item < wide_count; item += thread.groups.x * thread.groups.y) {
        search_together(wide[item], thread.lane);
    }
    end_search(thread, tested);
}
