// Where the neighbour lists start. The lists of one workgroup's slots are contiguous, but workgroups may reserve their
// room in any order. So `starts` has one more word after each workgroup's, for the end of its last list.

#import common/prelude

// A slot's entries run from the word of `starts` at this index up to the next word.
fn start_index(slot: u32) -> u32 { return slot + slot / GROUP_SIZE; }

fn is_last_of_group(slot: u32) -> bool { return slot % GROUP_SIZE == GROUP_SIZE - 1u || slot == params.count - 1u; }
