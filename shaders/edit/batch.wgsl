// What the kernels of edits and queries bind. They run between frames, and `src/backend/gpu/editor.rs` drives them. The
// importer declares the type `Item`.

#import common/prelude
#import layout/arena_writes
#import layout/colliders
#import layout/columns
#import layout/edits

struct Batch {
    taken: atomic<u32>, // How many threads have claimed an item. It may pass `room`.
    room: u32, // How many items may be claimed.
    asked: u32, // How many ids, places or overwrites there are.
    sample_below: u32, // These two are as in `Selection`, with NONE for no id.
    ids: vec2u,
    items: array<Item>,
}

@group(1) @binding(0) var<storage, read_write> discs: array<Disc>;
@group(1) @binding(1) var<storage, read_write> bounds: array<Bound>;
@group(1) @binding(2) var<storage, read_write> batch: Batch;
@group(1) @binding(3) var<storage, read_write> arena: array<u32>;

// Zero in a run that lacks the column.
fn carried(column: u32, slot: u32) -> u32 {
    if column_start_at(column) == NONE {
        return 0u;
    }
    return column_at(column_start_at(column) + slot);
}

fn set_carried(column: u32, slot: u32, value: u32) {
    if column_start_at(column) != NONE {
        set_column(column_start_at(column) + slot, value);
    }
}

fn located(slot: u32) -> Located {
    return Located(discs[slot], bounds[slot].id, slot, vec2u(carried(COLUMN_COLOUR, slot), carried(COLUMN_USER, slot)));
}
