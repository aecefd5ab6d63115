// Pairs each bound with the walls that it reaches. Reads `bounds`, and appends to `pairs`.

#import broad/pairs
#import common/prelude
#import lists/reach

@group(1) @binding(0) var<storage, read> bounds: array<Bound>;
@group(1) @binding(1) var<storage, read_write> pairs: array<vec2u>;

@compute @workgroup_size(GROUP_SIZE)
fn pair_with_walls(thread: Thread) {
    let slot = thread_index(thread);
    begin_search(thread);
    if slot < params.count && may_rebuild() {
        for (var left = walls_in(bounds[slot]); left != 0u; left &= left - 1u) {
            emit(slot, WALL + firstTrailingBit(left));
        }
    }
    end_search(thread, 0u);
}
