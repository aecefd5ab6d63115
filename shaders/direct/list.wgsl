// The last stage of a direct rebuild. Each thread counts its particle's neighbours, the workgroup reserves room for all
// its lists at once, and each thread searches again to fill its own, in order of id and with the old contact histories.
//
// Reads `cell_starts`, `bounds`, `origins` and the old lists (`old_starts`, `entries`). Writes `starts`, `new_entries`.

#define WRITES_FLAGS
#import broad/group_scan
#import broad/locate
#import broad/overlap
#import broad/stencil
#import common/entry
#import common/prelude
#import direct/cells
#import layout/broad
#import lists/reach
#import lists/starts

@group(1) @binding(0) var<storage, read> cell_starts: array<u32>;
@group(1) @binding(1) var<storage, read> bounds: array<Bound>;
// Each slot's old slot and its id.
@group(1) @binding(2) var<storage, read> origins: array<vec2u>;
@group(1) @binding(3) var<storage, read> old_starts: array<u32>;
// The old lists' entries, under the name that `common/entry` reads.
@group(1) @binding(4) var<storage, read> entries: array<u32>;
@group(1) @binding(5) var<storage, read_write> starts: array<u32>;
@group(1) @binding(6) var<storage, read_write> new_entries: array<u32>;

// One thread's work grows as the square of its list, so it declines more candidates than this, or a longer old list.
const MAX_CANDIDATES: u32 = 128u;
// While a list is being sorted, this word of an entry holds the neighbour's id.
const ENTRY_ID: u32 = ENTRY_SPRING;

// The widest reach of all, or a negative number if no rebuild may run.
var<workgroup> widest_reach: f32;
var<workgroup> first_entry: u32;

var<private> tested: u32;
// The entries found so far. The first search only counts them.
var<private> list: vec2u;
var<private> is_filling: bool;

@compute @workgroup_size(GROUP_SIZE)
fn list_neighbours(thread: Thread) {
    if thread.lane == 0u {
        widest_reach = select(-1.0, max(bitcast<f32>(atomicLoad(&control.widest)), plan.ordinary_reach), may_rebuild());
    }
    let widest = workgroupUniformLoad(&widest_reach);
    if widest < 0.0 {
        return;
    }
    let slot = thread_index(thread);
    if widest > mul(MAX_WIDENING, plan.ordinary_reach) {
        if slot == 0u {
            decline(UNSUITED);
        }
        return;
    }

    var visit = Visit(Bound(vec2i(0), VACANT, 0u), plan.grid, 0u);
    if slot < params.count {
        visit.me = bounds[slot];
    }
    let is_present = visit.me.reach != VACANT;
    let walls = walls_in(visit.me);
    var window = Window();
    if is_present {
        window = window_for(visit, widest);
        search_window(visit, window, 0u, 1u);
    }
    let length = list.y + countOneBits(walls);
    let first = reserve(thread, length, countOneBits(walls));
    if slot >= params.count {
        return;
    }
    starts[start_index(slot)] = first;
    if is_last_of_group(slot) {
        starts[start_index(slot) + 1u] = first + length;
    }
    let old_index = start_index(origins[slot].x);
    let old_list = vec2u(old_starts[old_index], old_starts[old_index + 1u]);
    if max(tested, old_list.y - old_list.x) > MAX_CANDIDATES {
        decline(UNSUITED);
    } else if length != 0u && first + length <= 2u * plan.pair_capacity {
        tested = 0u;
        list = vec2u(first);
        is_filling = true;
        search_window(visit, window, 0u, 1u);
        for (var left = walls; left != 0u; left &= left - 1u) {
            new_entries[entry_word(list.y)] = WALL + firstTrailingBit(left);
            list.y++;
        }
        carry_histories(old_list);
    }
}

// Stops every later dispatch. This one's other threads go on, so that the host learns how much room the lists need.
fn decline(reason: u32) {
    atomicOr(&control.declined, reason);
    atomicStore(&control.valid_until, now());
}

// The first entry of the thread's list. A wall takes room for two entries, as any pair does, because the host sizes
// other buffers by the number of pairs.
fn reserve(thread: Thread, length: u32, walls: u32) -> u32 {
    // Neither of the workgroup's two totals passes 16 bits, so one scan serves both.
    let own = length | (walls << 16u);
    let before = sum_before(thread.lane, own);
    if thread.lane == GROUP_SIZE - 1u {
        let room = ((before + own) & 0xffffu) + ((before + own) >> 16u);
        first_entry = atomicAdd(&control.listed_entries, room);
        if first_entry + room > 2u * plan.pair_capacity {
            decline(OUT_OF_ROOM);
        }
    }
    return workgroupUniformLoad(&first_entry) + (before & 0xffffu);
}

// The callback of `search_window`.
fn test_segment(visit: Visit, segment: RowSegment) {
    let cells = segment.columns + cell_index(vec2u(0u, segment.row));
    // Adjacent cells are one run of slots, as far as the end of their block.
    for (var cell = cells.x; cell < cells.y; cell = (cell / SCAN_BLOCK + 1u) * SCAN_BLOCK) {
        let end = cell_starts[cell_start_index(min(cells.y - 1u, cell | (SCAN_BLOCK - 1u))) + 1u];
        for (var slot = cell_starts[cell_start_index(cell)]; slot < end && tested <= MAX_CANDIDATES; slot++) {
            let other = bounds[slot];
            tested++;
            if overlap(visit.me, other) && other.id != visit.me.id {
                if is_filling {
                    insert(slot, other.id);
                }
                list.y++;
            }
        }
    }
}

// One step of an insertion sort by id.
fn insert(neighbour: u32, id: u32) {
    var entry = list.y;
    for (; entry > list.x && new_entries[entry_word(entry - 1u) + ENTRY_ID] > id; entry--) {
        new_entries[entry_word(entry)] = new_entries[entry_word(entry - 1u)];
        new_entries[entry_word(entry) + ENTRY_ID] = new_entries[entry_word(entry - 1u) + ENTRY_ID];
    }
    new_entries[entry_word(entry)] = neighbour;
    new_entries[entry_word(entry) + ENTRY_ID] = id;
}

// Clears the new list's histories, and copies in those of the old list. In a gas there are hardly any.
fn carry_histories(old_list: vec2u) {
    let words = entry_word(1u);
    for (var entry = list.x; entry < list.y; entry++) {
        for (var word = 1u; word < words; word++) {
            new_entries[entry_word(entry) + word] = 0u;
        }
    }
    // Both lists are in order of id, so each search starts after the last match.
    var unmatched = list.x;
    for (var old = old_list.x; old < old_list.y; old++) {
        let active_bit = select(0u, entries[entry_word(old)] & ACTIVE, EVENTS);
        if active_bit == 0u && history_at(old).spring == 0.0 {
            continue;
        }
        var entry = unmatched;
        while entry < list.y && old_neighbour(new_entries[entry_word(entry)]) != neighbour_at(old) {
            entry++;
        }
        if entry < list.y {
            new_entries[entry_word(entry)] |= active_bit;
            for (var word = 1u; word < words; word++) {
                new_entries[entry_word(entry) + word] = entries[entry_word(old) + word];
            }
            unmatched = entry + 1u;
        }
    }
}

// What the old lists call a neighbour.
fn old_neighbour(neighbour: u32) -> u32 {
    if neighbour >= WALL {
        return neighbour;
    }
    return origins[neighbour].x;
}
