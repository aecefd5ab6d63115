// Copies out the particles that may touch any of a few places, with a thread for each slot. The host then tests those
// exactly, so no answer depends on which others are copied too.

#import edit/batch

@group(1) @binding(3) var<storage, read> places: array<Place>;

@compute @workgroup_size(GROUP_SIZE)
fn select_in_places(thread: Thread) {
    let slot = thread_index(thread);
    if slot >= params.count || is_gone(discs[slot]) {
        return;
    }
    let me = discs[slot];
    let radius = vec2f(mul(me.radius, params.inv_step));
    var is_near = false;
    for (var index = 0u; index < batch.asked && !is_near; index++) {
        let place = places[index];
        let offset = sub2(to_vec2f(me.position), place.centre);
        let turned = vec2f(dot2(offset, place.axis), dot2(offset, perp(place.axis)));
        is_near = all(abs(turned) <= add2(place.half, radius));
    }
    if is_near {
        let rank = atomicAdd(&batch.taken, 1u);
        if rank < batch.room {
            batch.items[rank] = Located(me, bounds[slot].id, slot);
        }
    }
}
