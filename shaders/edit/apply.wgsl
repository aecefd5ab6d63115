// Applies edits. The batch has `asked` particles to overwrite, and then `room` to insert. Twin of
// `src/backend/cpu/editor.rs`.

#import edit/batch

alias Item = Located;

fn put(slot: u32, item: Located) {
    discs[slot] = item.disc;
    set_carried(COLUMN_COLOUR, slot, item.own.x);
    set_carried(COLUMN_USER, slot, item.own.y);
}

// One thread for each particle to overwrite.
@compute @workgroup_size(GROUP_SIZE)
fn overwrite(thread: Thread) {
    let index = thread_index(thread);
    if index < batch.asked {
        put(batch.items[index].slot, batch.items[index]);
    }
}

// One thread for each slot. Which vacant slots are taken varies from run to run, and no result depends on it.
@compute @workgroup_size(GROUP_SIZE)
fn insert(thread: Thread) {
    let slot = thread_index(thread);
    if slot >= params.count || bounds[slot].reach != VACANT || atomicLoad(&batch.taken) >= batch.room {
        return;
    }
    let rank = atomicAdd(&batch.taken, 1u);
    if rank < batch.room {
        let item = batch.items[batch.asked + rank];
        put(slot, item);
        bounds[slot] = Bound(item.disc.position, 0.0, item.id);
    }
}
