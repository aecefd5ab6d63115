// Which dispatches may run. The host encodes whole frames ahead. When a particle leaves its bound or a buffer fills,
// every later dispatch does nothing, until the host has mended it and resumed from the same state.
// Twin of `src/gpu/control.rs`.

struct Tick {
    substep: u32,
}

@group(0) @binding(1) var<uniform> plan: Plan;
@group(0) @binding(2) var<uniform> tick: Tick;
@group(0) @binding(3) var<storage, read_write> control: Control;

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
