// Finds particles by id, with a thread for each slot. Reads `ids`, which rise, and writes the item of each that is found.
// Twin of `src/backend/cpu/editor.rs`.

#import edit/batch

alias Item = Located;

@group(1) @binding(4) var<storage, read> ids: array<u32>;

@compute @workgroup_size(GROUP_SIZE)
fn find_by_id(thread: Thread) {
    let slot = thread_index(thread);
    if slot >= params.count || is_gone(discs[slot]) {
        return;
    }
    let id = bounds[slot].id;
    var first = 0u;
    for (var left = batch.asked; left > 1u; left -= left / 2u) {
        first += select(0u, left / 2u, ids[first + left / 2u] <= id);
    }
    if ids[first] == id {
        batch.items[first] = located(slot);
    }
}
