// One item of a neighbour list, in the array `entries`: the neighbour, then what the contact remembers. A scene with
// no friction stores only the spring. `src/world/state.rs` describes each field.

// In the word of the neighbour: the contact is watched, and has begun and not ended.
const ACTIVE: u32 = 0x80000000u;

fn entry_word(entry: u32) -> u32 { return entry * select(2u, 4u, GRIP); }

fn neighbour_at(entry: u32) -> u32 { return entries[entry_word(entry)] & select(0xffffffffu, ~ACTIVE, WATCH); }

fn memory_at(entry: u32) -> Memory {
    let at = entry_word(entry);
    var memory = Memory(bitcast<f32>(entries[at + 1u]), 0.0, 0.0);
    if GRIP {
        memory.slip = bitcast<f32>(entries[at + 2u]);
        memory.roll = bitcast<f32>(entries[at + 3u]);
    }
    return memory;
}
