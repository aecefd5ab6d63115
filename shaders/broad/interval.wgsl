// What `sweep` sorts by. Twin of `interval` in `src/broad/sweep.rs`.

#import broad/locate
#import common/prelude
#import layout/broad

// Sorts after every key of a bound that is present.
const ABSENT: u32 = 0xffffffu;

fn is_periodic(axis: u32) -> bool { return PERIODIC && params.periodic[axis] != 0u; }

// The start and end of a bound along an axis. On a periodic axis it starts in the world and may end past it.
fn interval(axis: u32, bound: Bound) -> vec2u {
    let size = u32(params.size[axis]);
    let centre = u32(bound.centre[axis]);
    let radius = min(half_width(bound.reach), size);
    if !is_periodic(axis) {
        return vec2u(centre - min(centre, radius), min(centre + radius, size));
    }
    let start = centre - radius + select(0u, size, centre < radius);
    return vec2u(start, start + min(2u * radius, size));
}

fn key_at(place: u32) -> u32 { return min(place >> KEY_SHIFT, ABSENT - 1u); }
