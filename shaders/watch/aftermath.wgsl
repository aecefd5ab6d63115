// What follows the third pass: obstacles take the kinds that rules gave them, and a nearly full buffer of records
// holds up the later substeps. Twin of `change_solids` in `src/cpu/mod.rs`.

@group(1) @binding(0) var<storage, read_write> scenery: array<u32>;

// Where rules change one obstacle in several ways at once, the highest kind wins.
@compute @workgroup_size(GROUP_SIZE)
fn change_solids(thread: Thread) {
    let solid = thread_index(thread);
    if solid >= scenery[SOLID_COUNT] {
        return;
    }
    let word = scenery[CHANGES_WORD] + 2u * solid;
    let coming = atomicExchange(&control.tally[ledger_place(word + 1u)], 0u);
    if coming != 0u && kind_of_solid(solid) != GONE {
        post(word, i32(coming - 1u) - i32(kind_of_solid(solid)));
        scenery[scenery[AT_KINDS] + solid] = coming - 1u;
    }
}

@compute @workgroup_size(1)
fn check_records() {
    if may_step() && atomicLoad(&control.records) > plan.most_records {
        atomicStore(&control.valid_until, now() + 1u);
        atomicStore(&control.failed, 1u);
    }
}
