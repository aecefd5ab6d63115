// What happens as a frame begins: particles whose time is up leave, and emitters make those that they owe, wherever
// the host has proposed a place that no particle is in. Twin of `src/cpu/turnover.rs`.

@group(1) @binding(0) var<uniform> surfaces: array<Surface, 1024>;
@group(1) @binding(1) var<storage, read_write> discs: array<Disc>;
@group(1) @binding(2) var<storage, read_write> bounds: array<Bound>;
@group(1) @binding(3) var<storage, read_write> arena: array<u32>;
@group(1) @binding(4) var<storage, read_write> notes: array<u32>;
// For each proposal, 1 while no particle is in its place. A scan then makes that the count of such so far.
@group(1) @binding(5) var<storage, read_write> free: array<atomic<u32>>;

var<private> me: Disc;

fn proposal_at(index: u32) -> Disc {
    let at = arena[AT_PROPOSALS] + 8u * index;
    return Disc(point_at(at), vector_at(at + 2u), float_at(at + 4u), float_at(at + 5u), float_at(at + 6u), arena[at + 7u]);
}

fn found(index: u32) {
    let newborn = proposal_at(index);
    let room = primitive_at(grid_at(arena[AT_PLACE_GRID]).primitives + PRIMITIVE_WORDS * index).radius;
    let overlaps = square2(separation(me.position, newborn.position)) <= square(add(me.radius, room));
    if overlaps && !filters_out(kind_of(me), kind_of(newborn)) {
        atomicStore(&free[index], 0u);
    }
}

// Also lists vacant slots, where the choices go later. Their order varies from run to run, and nothing depends on it.
@compute @workgroup_size(GROUP_SIZE)
fn expire_and_block(thread: Thread) {
    let slot = thread_index(thread);
    if slot >= params.count || !may_rebuild() {
        return;
    }
    choose_shard(thread);
    me = discs[slot];
    if is_gone(me) {
        if bounds[slot].reach < 0.0 && atomicLoad(&control.vacant) < arena[PROPOSAL_COUNT] {
            notes[atomicAdd(&control.vacant, 1u)] = slot;
        }
    } else if kind_of(me) < arena[EXPIRY_COUNT] && bounds[slot].id < arena[arena[AT_EXPIRY] + kind_of(me)] {
        discs[slot].radius = 0.0;
        count(REMOVED, 1u);
        record_leaving(EXPIRED, bounds[slot].id, me);
    } else if arena[PROPOSAL_COUNT] != 0u {
        search(grid_at(arena[AT_PLACE_GRID]), FIXED, me.position, mul(1.01, me.radius));
        check_loops();
    }
}

fn free_before(proposal: u32) -> u32 {
    if proposal == 0u {
        return 0u;
    }
    return atomicLoad(&free[proposal - 1u]);
}

// An emitter's first proposal and the one after its last.
fn proposals_of(emitter: u32) -> vec2u {
    let at = arena[AT_ORDERS] + 2u * emitter;
    return vec2u(select(arena[at - 2u], 0u, emitter == 0u), arena[at]);
}

fn spawns_of(emitter: u32) -> u32 {
    let owed = arena[arena[AT_ORDERS] + 2u * emitter + 1u] - arena[arena[AT_EMITTED] + emitter];
    return min(owed, free_before(proposals_of(emitter).y) - free_before(proposals_of(emitter).x));
}

@compute @workgroup_size(GROUP_SIZE)
fn spawn(thread: Thread) {
    let index = thread_index(thread);
    if index >= arena[PROPOSAL_COUNT] || !may_rebuild() || free_before(index + 1u) == free_before(index) {
        return;
    }
    var emitter = 0u;
    var elders = 0u;
    for (; proposals_of(emitter).y <= index; emitter++) {
        elders += spawns_of(emitter);
    }
    let rank = free_before(index) - free_before(proposals_of(emitter).x);
    if rank < spawns_of(emitter) {
        let slot = notes[elders + rank];
        discs[slot] = proposal_at(index);
        bounds[slot] = Bound(discs[slot].position, 0.0, arena[NEXT_ID] + elders + rank);
    }
}

@compute @workgroup_size(1)
fn count_spawns() {
    if !may_rebuild() {
        return;
    }
    for (var emitter = 0u; emitter < arena[EMITTER_COUNT]; emitter++) {
        let spawns = spawns_of(emitter);
        arena[arena[AT_EMITTED] + emitter] += spawns;
        arena[NEXT_ID] += spawns;
        accumulate(arena[SPAWNS_WORD] + emitter, i32(spawns));
    }
    atomicStore(&control.vacant, 0u);
}
