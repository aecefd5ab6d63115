// Pairs each bound with the features of obstacles that it can reach. Twin of `find_features` in `src/cpu/lists.rs`.

@group(1) @binding(0) var<storage, read> discs: array<Disc>;
@group(1) @binding(1) var<storage, read> bounds: array<Bound>;
@group(1) @binding(2) var<storage, read_write> pairs: array<vec2u>;
@group(1) @binding(3) var<storage, read> scenery: array<u32>;

var<private> seeker: u32;

fn found(item: u32) { emit(seeker, FEATURE + item); }

@compute @workgroup_size(GROUP_SIZE)
fn pair_with_features(thread: Thread) {
    seeker = thread_index(thread);
    if seeker >= params.count || !may_rebuild() || bounds[seeker].reach < 0.0 {
        return;
    }
    let bound = bounds[seeker];
    let reach = add(mul(add(mul(1.002, bound.reach), params.wall_reach), params.step), mul(0.75, discs[seeker].radius));
    for (var index = 0u; index < scenery[COVER_COUNT]; index++) {
        var stance = FIXED;
        var room = reach;
        if MACHINES && index > 0u {
            stance = stance_of(index - 1u);
            room = add(reach, plan.machine_room);
        }
        search(cover_at(scenery[AT_COVERS] + COVER_WORDS * index), stance, bound.centre, room);
    }
    check_loops();
}
