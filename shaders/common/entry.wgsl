// One item of a neighbour list, in the array `entries`: the neighbour, then what the contact remembers. A scene with
// no friction stores only the spring. `src/world/state.rs` describes each field.

#import common/prelude

fn entry_word(entry: u32) -> u32 { return entry * select(FRICTIONLESS_ENTRY_WORDS, ENTRY_WORDS, FRICTION); }

fn neighbour_at(entry: u32) -> u32 { return entries[entry_word(entry)] & select(0xffffffffu, ~ACTIVE, EVENTS); }

fn history_at(entry: u32) -> ContactHistory {
    let at = entry_word(entry);
    var history = ContactHistory(bitcast<f32>(entries[at + ENTRY_SPRING]), 0.0, 0.0);
    if FRICTION {
        history.slip = bitcast<f32>(entries[at + ENTRY_SLIP]);
        history.roll = bitcast<f32>(entries[at + ENTRY_ROLL]);
    }
    return history;
}
