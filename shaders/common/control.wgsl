// Which dispatches may run. The host encodes whole frames ahead. When a particle leaves its bound or a buffer fills,
// every later dispatch does nothing, until the host has mended it and resumed from the same state.
// Twin of `src/gpu/control.rs`.

struct Grid {
    cell: vec2u,
    extent: vec2u,
}

// How lists are built in this submission.
struct Plan {
    grid: Grid,
    // Ticks number the substeps and censuses of a run. This is the frame's first.
    first_tick: u32,
    skin: f32,
    horizon: f32,
    ordinary_reach: f32,
    pair_capacity: u32,
    max_pairs: u32,
    // A longer list stops the rebuild, so that the host can give fast particles less room.
    longest_allowed: u32,
    machine_room: f32,
    max_records: u32,
    // The frame's own random number. See `stamp.wgsl`.
    stamp: u32,
}

struct Control {
    // The first tick that the lists do not cover.
    valid_until: atomic<u32>,
    // Nonzero once a rebuild has failed, or the records need taking.
    failed: atomic<u32>,
    // Nonzero if the driver ended a loop early.
    cut_short: atomic<u32>,
    // Every thread reads the words above. This keeps them off the cache line that a rebuild keeps adding to.
    gap: array<u32, 29>,
    // These three count within one rebuild.
    pairs: atomic<u32>,
    longest: atomic<u32>,
    oversize: atomic<u32>,
    // Of the last rebuild that succeeded.
    listed_pairs: atomic<u32>,
    listed_longest: atomic<u32>,
    // The vacant slots found for a frame's births, and the records of its events.
    vacant: atomic<u32>,
    records: atomic<u32>,
    // The sum of the frame's stamps, one from each pass that ran.
    stamps: atomic<u32>,
    // 64-bit words, low half first: the shards, and then the ledger.
    stats: array<atomic<u32>>,
}

struct Tick {
    substep: u32,
}

@group(0) @binding(1) var<uniform> plan: Plan;
@group(0) @binding(2) var<uniform> tick: Tick;
@group(0) @binding(3) var<storage, read_write> control: Control;

const GROUP_SIZE: u32 = 128u;

struct Thread {
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
}

// A dispatch has at most 65,535 workgroups along an axis, so large ones are folded into two.
fn group_index(thread: Thread) -> u32 { return thread.group.y * thread.groups.x + thread.group.x; }
fn thread_index(thread: Thread) -> u32 { return group_index(thread) * GROUP_SIZE + thread.lane; }

fn now() -> u32 { return plan.first_tick + tick.substep; }

fn may_step() -> bool { return now() < atomicLoad(&control.valid_until); }

// A rebuild that comes just in time mends an escape without the host.
fn may_rebuild() -> bool { return now() <= atomicLoad(&control.valid_until) && atomicLoad(&control.failed) == 0u; }

// Mesa's software driver ends every loop after a thread's 65,535th iteration, in silence. Call this after long loops:
// if it cannot count to two, they may have been cut short.
fn check_loops() {
    var laps = 0u;
    for (var lap = params.zero; lap < 2u; lap += 1u + params.zero) {
        laps = laps * 2u + 1u;
    }
    if laps != 3u {
        atomicStore(&control.cut_short, 1u);
    }
}

fn pairs_fit() -> bool { return atomicLoad(&control.pairs) <= plan.pair_capacity; }
fn lists_are_short() -> bool { return atomicLoad(&control.longest) <= plan.longest_allowed; }

// Whether a thread that serves one pair has work to do.
fn is_pair(index: u32) -> bool { return index < atomicLoad(&control.pairs) && pairs_fit() && may_rebuild(); }
