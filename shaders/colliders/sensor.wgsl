// When a particle enters a sensor or a sink. Twin of `src/cpu/zone.rs`.

#import colliders/lattice
#import colliders/primitive
#import common/angle
#import common/prelude
#import layout/arena
#import layout/colliders
#import solve/sweep

const ALREADY = Hit(0.0, vec2f(0.0));

// When a circle first overlaps a zone, as it goes in a line between two offsets from the particle's start.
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
        let level = band_at(collider, start.y);
        var winding = 0;
        for (var band = band_at(collider, low.y); band <= band_at(collider, high.y); band++) {
            let end = band_start_at(collider.first_band + band + 1u);
            for (var index = band_start_at(collider.first_band + band); index < end; index++) {
                let edge = segment_at(index);
                if band == level && edge.closed != 0u {
                    winding += crossings(edge.start, edge.end, start);
                }
                let hit = sweep_segment(edge.start, edge.end, start, travel, add(radius, edge.radius));
                if hit.time < earliest.time {
                    earliest = hit;
                }
            }
        }
        if winding != 0 {
            return ALREADY;
        }
    }
    return Hit(earliest.time, rotate(sensor.first, earliest.normal));
}

fn band_at(collider: Collider, height: f32) -> u32 {
    let band = add(mul(height, collider.inv_band), mul(0.5, real(i32(collider.bands))));
    return u32(min(max(band, 0.0), real(i32(collider.bands - 1u))));
}

// What a segment adds to the winding round a point.
fn crossings(start: vec2f, end: vec2f, point: vec2f) -> i32 {
    let from_below = start.y <= point.y;
    let on_left = cross2(sub2(end, start), sub2(point, start)) > 0.0;
    return select(0, select(-1, 1, on_left), from_below != (end.y <= point.y) && on_left == from_below);
}

fn sweep_segment(start: vec2f, end: vec2f, point: vec2f, travel: vec2f, touch: f32) -> Hit {
    let edge = sub2(end, start);
    let apart = sub2(start, point);
    let inverse = inverse_sqrt(max(square2(edge), TINY_SQUARE));
    let direction = scale(edge, inverse);
    let extent = mul(square2(edge), inverse);
    let along = -dot2(apart, direction);
    if square2(add2(apart, scale(direction, min(max(along, 0.0), extent)))) <= square(touch) {
        return ALREADY;
    }
    let normal = select(perp(direction), -perp(direction), dot2(apart, perp(direction)) < 0.0);
    let gap = sub(dot2(apart, normal), touch);
    let closing = dot2(travel, normal);
    if gap > TINY_SQUARE && gap <= closing {
        let time = min(mul(gap, reciprocal(closing)), 1.0);
        let place_along = add(along, mul(dot2(travel, direction), time));
        if place_along >= 0.0 && place_along <= extent {
            return Hit(time, normal);
        }
    }
    let first = sweep_pair(apart, -travel, touch, 0.0, true);
    let second = sweep_pair(add2(apart, edge), -travel, touch, 0.0, true);
    if second.time < first.time {
        return second;
    }
    return first;
}
