// Finds a particle's last `PressureSample` by its id. `old_table` starts with the histogram of pressures. The rest of it
// is a hash table with linear probing, at most half full, in which each word is zero or one more than a sample's index.

#import common/prelude
#import layout/draw

@group(1) @binding(0) var<storage, read> discs: array<Disc>;
@group(1) @binding(1) var<storage, read> bounds: array<Bound>;
@group(1) @binding(2) var<storage, read> old_samples: array<PressureSample>;
@group(1) @binding(3) var<storage, read> old_table: array<u32>;

// The word of a table of `words` that a probe has reached. wgpu may pad the buffer, so the size is rounded down.
fn probed(probe: u32, words: u32) -> u32 {
    return PRESSURE_BINS + (probe & ((1u << firstLeadingBit(words - PRESSURE_BINS)) - 1u));
}

// One more than the sample's index, or zero if the id has none.
fn find_sample(id: u32) -> u32 {
    var probe = hash_u32(id);
    var found = old_table[probed(probe, arrayLength(&old_table))];
    while found != 0u && old_samples[found - 1u].id != id {
        probe++;
        found = old_table[probed(probe, arrayLength(&old_table))];
    }
    return found;
}
