// Decides whether a dispatch may run. The host encodes whole frames ahead. When a particle leaves its bound or a buffer
// fills, every later dispatch does nothing, until the host has planned a rebuild or grown the buffer, and resumed from
// the same state. `src/layout/control.rs` declares `Plan`, which the host writes, and `Control`, which it reads back.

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

// The current tick: the substeps and reduce passes since the last load or stall.
fn now() -> u32 { return plan.first_tick + tick.substep; }

// Whether the neighbour lists are valid for this tick.
fn may_step() -> bool { return now() < control_valid_until(); }

// A rebuild may also run at the first tick that the lists do not cover: it renews them with no help from the host.
fn may_rebuild() -> bool { return now() <= control_valid_until() && control_failed() == 0u; }

// Mesa's software driver silently ends every loop after a thread's 65,535th iteration. Call this after long loops: if a
// loop of two iterations cannot finish, earlier loops may have been cut short, and the host is told.
fn check_loops() {
    var bits = 0u;
    for (var iteration = params.zero; iteration < 2u; iteration += 1u + params.zero) {
        bits = bits * 2u + 1u;
    }
    if bits != 3u {
        atomicStore(&control.cut_short, 1u);
    }
}

fn pairs_fit() -> bool { return control_pairs() <= plan.pair_capacity; }
fn lists_are_short() -> bool { return control_longest() <= plan.longest_allowed; }

// Whether a thread that serves one pair has work to do.
fn is_pair(index: u32) -> bool { return index < control_pairs() && pairs_fit() && may_rebuild(); }
