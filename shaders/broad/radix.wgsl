// One pass of a stable radix sort, on one byte of the keys: count each tile's digits, then after a scan, scatter.
// No workgroup waits for another, and none needs subgroups. Twin of `src/broad/radix.rs`.

#import common/prelude
#import layout/broad

@group(1) @binding(0) var<uniform> stage: RadixPass;
// Each a key and a value.
@group(1) @binding(1) var<storage, read> items: array<vec2u>;
@group(1) @binding(2) var<storage, read_write> moved: array<vec2u>;
// A zero, then the count of digit 0 in each tile, of digit 1, and so on. The scan makes each the start of the next.
@group(1) @binding(3) var<storage, read_write> counts: array<u32>;

const WORDS: u32 = GROUP_SIZE / 32u;

// For each digit: its count, or where its next item goes.
var<workgroup> tallies: array<atomic<u32>, DIGITS>;
// For each digit, a bit for every lane that has it in this round.
var<workgroup> holders: array<atomic<u32>, DIGITS * WORDS>;

fn tile_count() -> u32 { return (stage.length + RADIX_TILE - 1u) / RADIX_TILE; }
fn digit_of(item: vec2u) -> u32 { return (item.x >> stage.shift) % DIGITS; }

// A sort that may not run still has to reach its barriers, so it sees no items.
fn live_length() -> u32 { return select(0u, stage.length, may_rebuild()); }

@compute @workgroup_size(GROUP_SIZE)
fn count_digits(thread: Thread) {
    let tile = group_index(thread);
    for (var digit = thread.lane; digit < DIGITS; digit += GROUP_SIZE) {
        atomicStore(&tallies[digit], 0u);
    }
    workgroupBarrier();
    let end = min((tile + 1u) * RADIX_TILE, live_length());
    for (var at = tile * RADIX_TILE + thread.lane; at < end; at += GROUP_SIZE) {
        atomicAdd(&tallies[digit_of(items[at])], 1u);
    }
    workgroupBarrier();
    for (var digit = thread.lane; digit < DIGITS && tile < tile_count(); digit += GROUP_SIZE) {
        counts[1u + digit * tile_count() + tile] = atomicLoad(&tallies[digit]);
    }
}

// In each round every lane takes one item, and ranks it by counting the lanes before it that hold the same digit.
@compute @workgroup_size(GROUP_SIZE)
fn scatter_digits(thread: Thread) {
    let tile = group_index(thread);
    let length = live_length();
    for (var digit = thread.lane; digit < DIGITS && tile < tile_count(); digit += GROUP_SIZE) {
        atomicStore(&tallies[digit], counts[digit * tile_count() + tile]);
    }
    for (var word = thread.lane; word < DIGITS * WORDS; word += GROUP_SIZE) {
        atomicStore(&holders[word], 0u);
    }
    let own_word = thread.lane / 32u;
    let own_bit = 1u << (thread.lane % 32u);
    for (var lap = 0u; lap < RADIX_ROUNDS; lap++) {
        let at = tile * RADIX_TILE + lap * GROUP_SIZE + thread.lane;
        let item = items[min(at, stage.length - 1u)];
        let digit = digit_of(item);
        workgroupBarrier();
        if at < length {
            atomicOr(&holders[digit * WORDS + own_word], own_bit);
        }
        workgroupBarrier();
        if at < length {
            var place = atomicLoad(&tallies[digit]);
            for (var word = 0u; word <= own_word; word++) {
                let before = select(0xffffffffu, own_bit - 1u, word == own_word);
                place += countOneBits(atomicLoad(&holders[digit * WORDS + word]) & before);
            }
            moved[place] = item;
        }
        workgroupBarrier();
        if at < length {
            atomicAdd(&tallies[digit], 1u);
            atomicStore(&holders[digit * WORDS + own_word], 0u);
        }
    }
}
