// Finds when a particle enters a sensor or a sink. The outline is cut into horizontal bands, so that a sweep reads only
// the segments at its height. A winding number tells whether the sweep starts inside. Twin of
// `src/backend/cpu/sensor.rs`.

#import colliders/lattice
#import colliders/primitive
#import common/angle
#import common/prelude
#import layout/arena
#import layout/colliders
#import solve/sweep

const ALREADY_INSIDE = Hit(0.0, vec2f(0.0));

// Sweeps a circle from `here` to `there`, both offsets from the particle's starting position, and returns its first
// overlap with a sensor. If it starts overlapping, the time and the normal are zero.
fn enter(sensor: Placed, here: vec2f, there: vec2f, radius: f32) -> Hit {
    let collider = collider_at(sensor.collider);
    let travel = rotate_back(sensor.first, sub2(there, here));
    var earliest = MISS;
    for (var image = 0u; image < image_count(); image++) {
        let start = rotate_back(sensor.first, add2(sub2(here, sensor.offset), image_shift(image)));
        let low = sub2(min(start, add2(start, travel)), vec2f(radius));
        let high = add2(max(start, add2(start, travel)), vec2f(radius));
        if any(low > sensor.second) || any(high < -sensor.second) {
            continue;
        }
        let start_band = band_at(collider, start.y);
        var winding = 0;
        for (var band = band_at(collider, low.y); band <= band_at(collider, high.y); band++) {
            let end = band_start_at(collider.first_band + band + 1u);
            for (var index = band_start_at(collider.first_band + band); index < end; index++) {
                let edge = segment_at(index);
                if band == start_band && edge.closed != 0u {
                    winding += crossings(edge.start, edge.end, start);
                }
                let hit = sweep_segment(edge.start, edge.end, start, travel, add(radius, edge.radius));
                if hit.time < earliest.time {
                    earliest = hit;
                }
            }
        }
        if winding != 0 {
            return ALREADY_INSIDE;
        }
    }
    return Hit(earliest.time, rotate(sensor.first, earliest.normal));
}

fn band_at(collider: Collider, height: f32) -> u32 {
    let band = add(mul(height, collider.inv_band), mul(0.5, to_f32(i32(collider.bands))));
    return u32(min(max(band, 0.0), to_f32(i32(collider.bands - 1u))));
}

// A segment's contribution to the winding number of a point.
fn crossings(start: vec2f, end: vec2f, point: vec2f) -> i32 {
    let from_below = start.y <= point.y;
    let on_left = cross2(sub2(end, start), sub2(point, start)) > 0.0;
    return select(0, select(-1, 1, on_left), from_below != (end.y <= point.y) && on_left == from_below);
}

// Sweeps a circle at `point` by `travel` against a segment: first its side, then its two ends.
fn sweep_segment(start: vec2f, end: vec2f, point: vec2f, travel: vec2f, radii: f32) -> Hit {
    let edge = sub2(end, start);
    let apart = sub2(start, point);
    let inverse = inverse_sqrt(max(square2(edge), TINY_SQUARE));
    let direction = scale(edge, inverse);
    let extent = mul(square2(edge), inverse);
    let along = -dot2(apart, direction);
    if square2(add2(apart, scale(direction, min(max(along, 0.0), extent)))) <= square(radii) {
        return ALREADY_INSIDE;
    }
    let normal = select(perp(direction), -perp(direction), dot2(apart, perp(direction)) < 0.0);
    let gap = sub(dot2(apart, normal), radii);
    let closing = dot2(travel, normal);
    if gap > TINY_SQUARE && gap <= closing {
        let time = min(mul(gap, reciprocal(closing)), 1.0);
        let place_along = add(along, mul(dot2(travel, direction), time));
        if place_along >= 0.0 && place_along <= extent {
            return Hit(time, normal);
        }
    }
    let first = sweep_pair(apart, -travel, radii, 0.0, true);
    let second = sweep_pair(add2(apart, edge), -travel, radii, 0.0, true);
    if second.time < first.time {
        return second;
    }
    return first;
}
