// Carries contacts with colliders over an edit that numbers the primitives afresh. `find_touches` copies out the entries
// that have state, and the host renumbers them. `forget_primitives` then voids every entry for a primitive, and
// `restore_touches` writes the `asked` that last back in their places. A rebuild follows, which looks them up there.
// Twin of `src/backend/cpu/touches.rs`.

#import common/entry
#import edit/batch
#import lists/starts

alias Item = Touch;

@group(1) @binding(4) var<storage, read> starts: array<u32>;
@group(1) @binding(5) var<storage, read_write> entries: array<u32>;

// No primitive has this number.
const VOID = WALL - 1u;

fn list_of(slot: u32) -> vec2u {
    if slot >= params.count {
        return vec2u(0u);
    }
    return vec2u(starts[start_index(slot)], starts[start_index(slot) + 1u]);
}

fn is_primitive(entry: u32) -> bool { return neighbour_at(entry) >= PRIMITIVE && neighbour_at(entry) < WALL; }

@compute @workgroup_size(GROUP_SIZE)
fn find_touches(thread: Thread) {
    let slot = thread_index(thread);
    let list = list_of(slot);
    for (var entry = list.x; entry < list.y; entry++) {
        let state = vec2u(u32(history_at(entry).spring != 0.0), entries[entry_word(entry)] / ACTIVE);
        if is_primitive(entry) && any(state != vec2u(0u)) && !is_gone(discs[slot]) {
            let rank = atomicAdd(&batch.taken, 1u);
            if rank < batch.room {
                batch.items[rank] = Touch(discs[slot], bounds[slot].id, slot, entry, neighbour_at(entry), state.x, state.y);
            }
        }
    }
}

@compute @workgroup_size(GROUP_SIZE)
fn forget_primitives(thread: Thread) {
    let list = list_of(thread_index(thread));
    for (var entry = list.x; entry < list.y; entry++) {
        if is_primitive(entry) {
            entries[entry_word(entry)] = VOID;
        }
    }
}

// One thread for each item.
@compute @workgroup_size(GROUP_SIZE)
fn restore_touches(thread: Thread) {
    if thread_index(thread) >= batch.asked {
        return;
    }
    let touch = batch.items[thread_index(thread)];
    entries[entry_word(touch.entry)] = touch.neighbour | (touch.is_active * ACTIVE);
    if touch.has_history == 0u {
        for (var word = entry_word(touch.entry) + 1u; word < entry_word(touch.entry + 1u); word++) {
            entries[word] = 0u;
        }
    }
}
