// Removes expired particles and spawns new ones as a frame begins. The host proposes places, and each emitter fills the
// first of its proposals that no particle overlaps, until it has made as many as are due. Twin of
// `src/backend/cpu/spawns.rs`.
//
// Reads the proposals, spawn orders and expiry ids in `arena`. Writes `discs`, `bounds`, event records, and the
// emitters' counts and the next id in `arena`. The order is `expire_and_block`, a scan of `free`, `spawn`,
// `count_spawns`.

#import colliders/nearby
#import common/prelude
#import events/record
#import layout/arena
#import layout/arena_writes
#import layout/events
#import solve/surface

@group(1) @binding(0) var<uniform> surfaces: array<Surface, MAX_MATERIALS>;
@group(1) @binding(1) var<storage, read_write> discs: array<Disc>;
@group(1) @binding(2) var<storage, read_write> bounds: array<Bound>;
@group(1) @binding(3) var<storage, read_write> arena: array<u32>;
@group(1) @binding(4) var<storage, read_write> notes: array<u32>;
// For each proposal, 1 unless a particle overlaps it. The scan turns these flags into inclusive prefix sums.
@group(1) @binding(5) var<storage, read_write> free: array<atomic<u32>>;

var<private> me: Disc;

fn found(index: u32) {
    let proposal = proposal_at(index);
    let room = proposal_room_at(index).radius;
    let overlaps = square2(separation(me.position, proposal.position)) <= square(add(me.radius, room));
    if overlaps && !filters_out(kind_of(me), kind_of(proposal)) && !either_senses(me, proposal) {
        atomicStore(&free[index], 0u);
    }
}

fn has_expired(kind: u32, id: u32) -> bool {
    // An id is in a range if it has passed an odd number of their starts and ends.
    var passed = 0u;
    for (var end = expired_range_count(); passed < end;) {
        let middle = (passed + end) / 2u;
        if expired_range_at(middle) <= id {
            passed = middle + 1u;
        } else {
            end = middle;
        }
    }
    return passed % 2u == 1u || (kind < expiry_count() && id < expiry_at(kind));
}

// One thread per slot removes an expired particle, or blocks the proposals that a live one overlaps. Vacant slots are
// listed in `notes`, which is unused until gather. Their order varies from run to run, and no result depends on it.
@compute @workgroup_size(GROUP_SIZE)
fn expire_and_block(thread: Thread) {
    let slot = thread_index(thread);
    if slot >= params.count || !may_rebuild() {
        return;
    }
    choose_shard(thread);
    me = discs[slot];
    if is_gone(me) {
        if bounds[slot].reach == VACANT && atomicLoad(&control.vacant) < proposal_count() {
            notes[atomicAdd(&control.vacant, 1u)] = slot;
        }
    } else if has_expired(kind_of(me), bounds[slot].id) {
        discs[slot].radius = 0.0;
        count(COUNTER_REMOVED, 1u);
        record_leaving(EXPIRED, bounds[slot].id, me);
    } else if proposal_count() != 0u {
        search(proposal_grid_at(0u), FIXED, me.position, mul(1.01, me.radius));
        check_loops();
    }
}

fn free_before(proposal: u32) -> u32 {
    if proposal == 0u {
        return 0u;
    }
    return atomicLoad(&free[proposal - 1u]);
}

// The half-open range of an emitter's proposals.
fn proposals_of(emitter: u32) -> vec2u {
    return vec2u(select(spawn_order_at(emitter - 1u).end, 0u, emitter == 0u), spawn_order_at(emitter).end);
}

fn spawns_of(emitter: u32) -> u32 {
    let owed = spawn_order_at(emitter).due - emitted_at(emitter);
    return min(owed, free_before(proposals_of(emitter).y) - free_before(proposals_of(emitter).x));
}

// One thread per proposal. Ids follow the order of the proposals, so they do not depend on thread timing.
@compute @workgroup_size(GROUP_SIZE)
fn spawn(thread: Thread) {
    let index = thread_index(thread);
    if index >= proposal_count() || !may_rebuild() || free_before(index + 1u) == free_before(index) {
        return;
    }
    var emitter = 0u;
    var earlier = 0u;
    for (; proposals_of(emitter).y <= index; emitter++) {
        earlier += spawns_of(emitter);
    }
    let rank = free_before(index) - free_before(proposals_of(emitter).x);
    if rank < spawns_of(emitter) {
        let slot = notes[earlier + rank];
        discs[slot] = proposal_at(index);
        bounds[slot] = Bound(discs[slot].position, 0.0, next_id_at(0u) + earlier + rank);
        for (var index = slot; index < column_count(); index += params.count) {
            set_column(index, 0u);
        }
    }
}

// Advances the counts in a dispatch of its own, because every thread of `spawn` reads the old values.
@compute @workgroup_size(1)
fn count_spawns() {
    if !may_rebuild() {
        return;
    }
    for (var emitter = 0u; emitter < emitted_count(); emitter++) {
        let spawns = spawns_of(emitter);
        set_emitted(emitter, emitted_at(emitter) + spawns);
        set_next_id(0u, next_id_at(0u) + spawns);
        accumulate(accumulator_layout_at(0u).spawns + emitter, i32(spawns));
    }
    atomicStore(&control.vacant, 0u);
}
