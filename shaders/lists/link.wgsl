// Fills the new neighbour lists in order of id, and carries each contact's history over from the old lists. A thread
// writes one pair into both particles' lists, so the work of sorting a long list is spread over many threads.
//
// Reads `pairs`, `origins`, the old lists (`old_starts`, `entries`) and the unsorted new lists (`starts`, `ids`).
// Writes `new_entries`.

#import common/entry
#import common/prelude
#import lists/starts

@group(1) @binding(0) var<storage, read> pairs: array<vec2u>;
// Each slot's old slot and its id.
@group(1) @binding(1) var<storage, read> origins: array<vec2u>;
@group(1) @binding(2) var<storage, read> old_starts: array<u32>;
// The old lists' entries, under the name that `common/entry` reads.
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
        write_entry(pair.y, origin.x, pair.x, origins[pair.x]);
    }
    write_entry(pair.x, origins[pair.x].x, pair.y, origin);
    if control_longest() != 0u {
        check_loops();
    }
}

// Writes `neighbour` into the list of `slot`, at the rank of its id. `origin` is the neighbour's old slot and id; for a
// primitive or a wall, its number and sort key.
fn write_entry(slot: u32, old_slot: u32, neighbour: u32, origin: vec2u) {
    var position = starts[start_index(slot)];
    let end = starts[start_index(slot) + 1u];
    for (var other = position; other < end; other++) {
        position += u32(ids[other] < origin.y);
    }
    var history = ContactHistory();
    var active_bit = 0u;
    let old_end = old_starts[start_index(old_slot) + 1u];
    for (var old = old_starts[start_index(old_slot)]; old < old_end; old++) {
        if neighbour_at(old) == origin.x {
            history = history_at(old);
            active_bit = entries[entry_word(old)] & ACTIVE;
            break;
        }
    }
    let at = entry_word(position);
    new_entries[at] = neighbour | select(0u, active_bit, EVENTS);
    new_entries[at + ENTRY_SPRING] = bitcast<u32>(history.spring);
    new_entries[at + ENTRY_REST_OVERLAP] = bitcast<u32>(history.rest_overlap);
    if FRICTION {
        new_entries[at + ENTRY_SLIP] = bitcast<u32>(history.slip);
        new_entries[at + ENTRY_ROLL] = bitcast<u32>(history.roll);
    }
}
