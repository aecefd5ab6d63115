// What follows the third pass: obstacles take the kinds that rules gave them, and a nearly full buffer of records
// holds up the later substeps. Twin of `change_colliders` in `src/cpu/mod.rs`.

#import common/prelude
#import layout/arena
#import layout/arena_writes
#import layout/colliders

@group(1) @binding(0) var<storage, read_write> arena: array<u32>;

// Where rules change one obstacle in several ways at once, the highest kind wins.
@compute @workgroup_size(GROUP_SIZE)
fn change_colliders(thread: Thread) {
    let collider = thread_index(thread);
    if collider >= collider_count() {
        return;
    }
    let word = accumulator_layout_at(0u).changes + 2u * collider;
    let coming = atomicExchange(&control.stats[accumulator_word(word + 1u)], 0u);
    if coming != 0u && collider_kind_at(collider) != GONE {
        accumulate(word, i32(coming - 1u) - i32(collider_kind_at(collider)));
        set_collider_kind(collider, coming - 1u);
    }
}

@compute @workgroup_size(1)
fn check_records() {
    if may_step() && atomicLoad(&control.records) > plan.max_records {
        atomicStore(&control.valid_until, now() + 1u);
        atomicStore(&control.failed, 1u);
    }
}
