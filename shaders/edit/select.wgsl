// Copies out the particles that may touch any of some places, with a thread for each slot. The host then tests those
// exactly, so no answer depends on which others are copied too.
//
// Slots are sorted by cell, so a workgroup's particles lie close together. Its threads first share out the places and
// test them against the box round all its particles, and each particle is then tested against the few that are left.

#import edit/batch

alias Item = Located;

@group(1) @binding(4) var<storage, read> places: array<Place>;

// The box round the workgroup's centres, as its low corner and then minus its high one, and minus its greatest radius.
var<workgroup> least: array<atomic<i32>, 5>;
// A bit for each place that reaches the box.
var<workgroup> reaching: array<atomic<u32>, MAX_PLACES / 32u>;

// Whether a place comes within `half` of a point along each axis of the world. It errs towards yes.
fn reaches(place: Place, point: vec2f, half: vec2f) -> bool {
    let offset = sub2(point, place.centre);
    let turned = vec2f(dot2(offset, place.axis), dot2(offset, perp(place.axis)));
    let slopes = abs(place.axis);
    return all(abs(turned) <= add2(place.half, vec2f(dot2(half, slopes), dot2(half, slopes.yx))));
}

fn group_corner(first: u32) -> vec2f { return to_vec2f(vec2i(atomicLoad(&least[first]), atomicLoad(&least[first + 1u]))); }

@compute @workgroup_size(GROUP_SIZE)
fn select_in_places(thread: Thread) {
    let slot = thread_index(thread);
    let me = discs[min(slot, params.count - 1u)];
    let is_present = slot < params.count && !is_gone(me);
    let radius = mul(me.radius, params.inv_step);
    let words = (batch.asked + 31u) / 32u;
    if thread.lane < 5u {
        atomicStore(&least[thread.lane], 0x7fffffff);
    }
    for (var word = thread.lane; word < words; word += GROUP_SIZE) {
        atomicStore(&reaching[word], 0u);
    }
    workgroupBarrier();
    if is_present {
        atomicMin(&least[0], me.position.x);
        atomicMin(&least[1], me.position.y);
        atomicMin(&least[2], -me.position.x);
        atomicMin(&least[3], -me.position.y);
        atomicMin(&least[4], -1 - i32(radius));
    }
    workgroupBarrier();
    let middle = scale(sub2(group_corner(0u), group_corner(2u)), 0.5);
    let half = add2(sub2(middle, group_corner(0u)), vec2f(to_f32(-atomicLoad(&least[4]))));
    for (var index = thread.lane; index < batch.asked; index += GROUP_SIZE) {
        if reaches(places[index], middle, half) {
            atomicOr(&reaching[index / 32u], 1u << (index % 32u));
        }
    }
    workgroupBarrier();
    if !is_present {
        return;
    }

    let id = bounds[slot].id;
    var is_wanted = any(batch.ids == vec2u(id)) || hash_u32(id) < batch.sample_below;
    for (var word = 0u; word < words && !is_wanted; word++) {
        for (var left = atomicLoad(&reaching[word]); left != 0u && !is_wanted; left &= left - 1u) {
            is_wanted = reaches(places[32u * word + firstTrailingBit(left)], to_vec2f(me.position), vec2f(radius));
        }
    }
    if is_wanted {
        let rank = atomicAdd(&batch.taken, 1u);
        if rank < batch.room {
            batch.items[rank] = located(slot);
        }
    }
}

// A selection that rides with a frame cannot be made again once the frame has run. So if it lacked room, this stalls the
// frame before it starts.
@compute @workgroup_size(1)
fn check_room() {
    if may_rebuild() && atomicLoad(&batch.taken) > batch.room {
        control.valid_until = now();
        control.failed = 1u;
    }
}
