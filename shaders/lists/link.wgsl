// Writes each pair into both its lists, in order of id, with the memory that the contact had in the old lists.
// A thread serves one pair, so that sorting a long list is shared out. Twin of `src/cpu/lists.rs`.

#import common/entry
#import common/prelude

@group(1) @binding(0) var<storage, read> pairs: array<vec2u>;
// Each slot's old slot and its id.
@group(1) @binding(1) var<storage, read> origins: array<vec2u>;
@group(1) @binding(2) var<storage, read> old_starts: array<u32>;
// The old ones.
@group(1) @binding(3) var<storage, read> entries: array<u32>;
@group(1) @binding(4) var<storage, read> starts: array<u32>;
@group(1) @binding(5) var<storage, read> ids: array<u32>;
@group(1) @binding(6) var<storage, read_write> new_entries: array<u32>;

@compute @workgroup_size(GROUP_SIZE)
fn link(thread: Thread) {
    let index = thread_index(thread);
    if !is_pair(index) || !lists_are_short() {
        return;
    }
    let pair = pairs[index];
    var origin = vec2u(pair.y, pair.y | PAST_IDS);
    if pair.y < PRIMITIVE {
        origin = origins[pair.y];
        list(pair.y, origin.x, pair.x, origins[pair.x]);
    }
    list(pair.x, origins[pair.x].x, pair.y, origin);
    if atomicLoad(&control.longest) != 0u {
        check_loops();
    }
}

fn list(slot: u32, old_slot: u32, neighbour: u32, origin: vec2u) {
    var place = starts[slot];
    let end = starts[slot + 1u];
    for (var other = place; other < end; other++) {
        place += u32(ids[other] < origin.y);
    }
    var history = ContactHistory();
    var flag = 0u;
    let old_end = old_starts[old_slot + 1u];
    for (var old = old_starts[old_slot]; old < old_end; old++) {
        if neighbour_at(old) == origin.x {
            history = history_at(old);
            flag = entries[entry_word(old)] & ACTIVE;
            break;
        }
    }
    let at = entry_word(place);
    new_entries[at] = neighbour | select(0u, flag, EVENTS);
    new_entries[at + ENTRY_SPRING] = bitcast<u32>(history.spring);
    if FRICTION {
        new_entries[at + ENTRY_SLIP] = bitcast<u32>(history.slip);
        new_entries[at + ENTRY_ROLL] = bitcast<u32>(history.roll);
    }
}
