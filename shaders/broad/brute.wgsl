// The `brute` broad phase: tests every pair. Each workgroup loads one tile of bounds into workgroup memory, and each
// thread tests its own bound against the tile's later ones. A dispatch covers only a batch of the tiles, so that
// neither a loop nor a dispatch runs long.
//
// Reads `bounds` and `batch`. Appends to `pairs`. Twin of `src/backend/broad/brute.rs`.

#import broad/pairs
#import common/prelude
#import layout/broad

@group(1) @binding(0) var<storage, read_write> pairs: array<vec2u>;
@group(1) @binding(1) var<storage, read> bounds: array<Bound>;
@group(1) @binding(2) var<uniform> batch: BruteBatch;

var<workgroup> tile: array<Bound, BRUTE_TILE>;

@compute @workgroup_size(GROUP_SIZE)
fn query(thread: Thread) {
    let column = group_index(thread) / batch.rows;
    let first = (batch.first_tile + column) * BRUTE_TILE;
    let own = (group_index(thread) % batch.rows) * GROUP_SIZE + thread.lane;
    let end = select(0u, min(first + BRUTE_TILE, params.count), column < batch.tiles && may_rebuild());
    for (var at = first + thread.lane; at < end && own - thread.lane < end; at += GROUP_SIZE) {
        tile[at - first] = bounds[at];
    }
    // Its barrier also serves the tile.
    begin_search(thread);
    var tested = 0u;
    if own < end && bounds[own].reach >= 0.0 {
        let me = bounds[own];
        let start = max(first, own + 1u);
        for (var at = start; at < end; at++) {
            let other = tile[at - first];
            if overlap(me, other) && other.reach >= 0.0 {
                emit(own, at);
            }
        }
        tested = end - start;
    }
    end_search(thread, tested);
}
