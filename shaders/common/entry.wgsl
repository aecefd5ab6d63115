// One item of a neighbour list, in the array `entries`: the neighbour, then what the contact remembers. A scene with
// no friction stores only the spring. `src/world/state.rs` describes each field.

// In the word of the neighbour: the contact is watched, and has begun and not ended.
const ACTIVE: u32 = 0x80000000u;

fn entry_word(entry: u32) -> u32 { return entry * select(2u, 4u, FRICTION); }

fn neighbour_at(entry: u32) -> u32 { return entries[entry_word(entry)] & select(0xffffffffu, ~ACTIVE, WATCH); }

fn history_at(entry: u32) -> ContactHistory {
    let at = entry_word(entry);
    var history = ContactHistory(bitcast<f32>(entries[at + 1u]), 0.0, 0.0);
    if FRICTION {
        history.slip = bitcast<f32>(entries[at + 2u]);
        history.roll = bitcast<f32>(entries[at + 3u]);
    }
    return history;
}
