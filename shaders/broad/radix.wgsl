// One pass of a stable radix sort, on one byte of the keys. Each workgroup takes a tile of items: `count_digits` makes
// its histogram, `broad/scan` turns the histograms into offsets, and `scatter_digits` moves the items. No workgroup
// waits for another, and none needs subgroups.
//
// Reads `items`. Writes `counts` and `moved`. Twin of `src/backend/broad/radix.rs`.

#import common/prelude
#import layout/broad

@group(1) @binding(0) var<uniform> stage: RadixPass;
// Each a key and a value.
@group(1) @binding(1) var<storage, read> items: array<vec2u>;
@group(1) @binding(2) var<storage, read_write> moved: array<vec2u>;
// A zero, then each tile's count of digit 0, of digit 1, and so on. The zero makes the inclusive scan an exclusive one.
@group(1) @binding(3) var<storage, read_write> counts: array<u32>;

const WORDS: u32 = GROUP_SIZE / 32u;

// For each digit: its count, or while scattering the position of its next item.
var<workgroup> counters: array<atomic<u32>, DIGITS>;
// For each digit, a bit for every lane whose item has that digit in this round.
var<workgroup> lane_masks: array<atomic<u32>, DIGITS * WORDS>;

fn tile_count() -> u32 { return (stage.length + RADIX_TILE - 1u) / RADIX_TILE; }
fn digit_of(item: vec2u) -> u32 { return (item.x >> stage.shift) % DIGITS; }

// A skipped rebuild must still reach the barriers, so it sorts zero items.
fn live_length() -> u32 { return select(0u, stage.length, may_rebuild()); }

@compute @workgroup_size(GROUP_SIZE)
fn count_digits(thread: Thread) {
    let tile = group_index(thread);
    for (var digit = thread.lane; digit < DIGITS; digit += GROUP_SIZE) {
        atomicStore(&counters[digit], 0u);
    }
    workgroupBarrier();
    let end = min((tile + 1u) * RADIX_TILE, live_length());
    for (var at = tile * RADIX_TILE + thread.lane; at < end; at += GROUP_SIZE) {
        atomicAdd(&counters[digit_of(items[at])], 1u);
    }
    workgroupBarrier();
    for (var digit = thread.lane; digit < DIGITS && tile < tile_count(); digit += GROUP_SIZE) {
        counts[1u + digit * tile_count() + tile] = atomicLoad(&counters[digit]);
    }
}

// In each round every lane takes one item, and ranks it by counting the lanes before it that hold the same digit.
@compute @workgroup_size(GROUP_SIZE)
fn scatter_digits(thread: Thread) {
    let tile = group_index(thread);
    let length = live_length();
    for (var digit = thread.lane; digit < DIGITS && tile < tile_count(); digit += GROUP_SIZE) {
        atomicStore(&counters[digit], counts[digit * tile_count() + tile]);
    }
    for (var word = thread.lane; word < DIGITS * WORDS; word += GROUP_SIZE) {
        atomicStore(&lane_masks[word], 0u);
    }
    let own_word = thread.lane / 32u;
    let own_bit = 1u << (thread.lane % 32u);
    for (var round_index = 0u; round_index < RADIX_ROUNDS; round_index++) {
        let at = tile * RADIX_TILE + round_index * GROUP_SIZE + thread.lane;
        let item = items[min(at, stage.length - 1u)];
        let digit = digit_of(item);
        workgroupBarrier();
        if at < length {
            atomicOr(&lane_masks[digit * WORDS + own_word], own_bit);
        }
        workgroupBarrier();
        if at < length {
            var position = atomicLoad(&counters[digit]);
            for (var word = 0u; word <= own_word; word++) {
                let before = select(0xffffffffu, own_bit - 1u, word == own_word);
                position += countOneBits(atomicLoad(&lane_masks[digit * WORDS + word]) & before);
            }
            moved[position] = item;
        }
        workgroupBarrier();
        if at < length {
            atomicAdd(&counters[digit], 1u);
            atomicStore(&lane_masks[digit * WORDS + own_word], 0u);
        }
    }
}
