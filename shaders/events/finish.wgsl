// Two kernels that follow event detection.
//
// `change_colliders` reads the changes that rules requested from the accumulators, and writes the colliders' new kinds
// to `arena`. It is a separate pass so that all of event detection sees the old kinds. Twin of `change_colliders` in
// `src/backend/cpu/passes.rs`.
//
// `check_records` stalls later substeps, through `control`, if the buffer of event records is nearly full.

#import common/prelude
#import layout/arena
#import layout/arena_writes
#import layout/colliders

@group(1) @binding(0) var<storage, read_write> arena: array<u32>;

// Each collider has two accumulators: the net change of its kind, for the host, and the requested kind plus 1. The
// latter's high half is its claim.
@compute @workgroup_size(GROUP_SIZE)
fn change_colliders(thread: Thread) {
    let collider = thread_index(thread);
    if collider >= collider_count() {
        return;
    }
    let word = accumulator_layout_at(0u).changes + 2u * collider;
    let requested = atomicExchange(&control.stats[accumulator_word(word + 1u)], 0u);
    atomicStore(&control.stats[accumulator_word(word + 1u) + 1u], 0u);
    if requested != 0u && collider_kind_at(collider) != GONE {
        accumulate(word, i32(requested - 1u) - i32(collider_kind_at(collider)));
        set_collider_kind(collider, requested - 1u);
    }
}

@compute @workgroup_size(1)
fn check_records() {
    if may_step() && atomicLoad(&control.records) > plan.max_records {
        control.valid_until = now() + 1u;
        control.failed = 1u;
    }
}
