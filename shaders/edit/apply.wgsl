// Applies edits. The batch has `asked` particles to overwrite, and then `room` to insert. Twin of
// `src/backend/cpu/editor.rs`.

#import edit/batch

// One thread for each particle to overwrite.
@compute @workgroup_size(GROUP_SIZE)
fn overwrite(thread: Thread) {
    let index = thread_index(thread);
    if index < batch.asked {
        discs[batch.items[index].slot] = batch.items[index].disc;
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
        discs[slot] = item.disc;
        bounds[slot] = Bound(item.disc.position, 0.0, item.id);
    }
}
