// What the kernels of edits and queries bind. They run between frames, and `src/backend/gpu/editor.rs` drives them.

#import common/prelude
#import layout/edits

struct Batch {
    taken: atomic<u32>, // How many threads have claimed an item. It may pass `room`.
    room: u32, // How many items may be claimed.
    asked: u32, // How many ids, places or overwrites there are.
    items: array<Located>,
}

@group(1) @binding(0) var<storage, read_write> discs: array<Disc>;
@group(1) @binding(1) var<storage, read_write> bounds: array<Bound>;
@group(1) @binding(2) var<storage, read_write> batch: Batch;
