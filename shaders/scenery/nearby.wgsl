// Finding the features near a point. The kernel declares `found(item)`. Twin of `src/cpu/nearby.rs`.

const FIXED = Stance(vec2i(0), vec2f(1.0, 0.0), vec2f(0.0), 0.0, 0.0);
const COVER_WORDS: u32 = 10u;

struct Cover {
    low: vec2f,
    extent: vec2i,
    per_cell: f32,
    slack: f32,
    padding: f32,
    // Places in `scenery`.
    starts: u32,
    items: u32,
    features: u32,
}

fn cover_at(at: u32) -> Cover {
    let places = vec3u(scenery[at + 7u], scenery[at + 8u], scenery[at + 9u]);
    let sizes = vec3f(float_at(at + 4u), vector_at(at + 5u));
    return Cover(vector_at(at), point_at(at + 2u), sizes.x, sizes.y, sizes.z, places.x, places.y, places.z);
}

// Visits each feature of a grid that is within reach of a lattice point, once.
fn search(cover: Cover, stance: Stance, position: vec2i, least_reach: f32) {
    let from_pivot = -way_to(position, stance.pivot);
    let reach = add(least_reach, cover.slack);
    let span = vec2f(max(sub(reach, cover.padding), 0.0));
    for (var image = 0u; image < image_count(); image++) {
        let point = image_of(stance, from_pivot, image);
        let least = in_cells(cover, sub2(point, span));
        let greatest = in_cells(cover, add2(point, span));
        if any(greatest < vec2f(0.0)) || any(least >= real2(cover.extent)) {
            continue;
        }
        let low = vec2i(max(least, vec2f(0.0)));
        let size = vec2i(min(greatest, real2(cover.extent - 1))) - low + 1;
        let every = cover.starts + u32(cover.extent.x * cover.extent.y);
        // With more cells than features, it is quicker to read the list of them all.
        let whole = u32(size.x * size.y) >= scenery[every + 1u] - scenery[every];
        let cells = select(size, vec2i(1), whole);
        for (var row = low.y; row < low.y + cells.y; row++) {
            for (var column = low.x; column < low.x + cells.x; column++) {
                let cell = select(cover.starts + u32(row * cover.extent.x + column), every, whole);
                let end = scenery[cell + 1u];
                for (var at = scenery[cell]; at < end; at++) {
                    let item = scenery[cover.items + at];
                    let feature = feature_at(cover.features + FEATURE_WORDS * item);
                    let near = within_reach(feature, point, reach);
                    // A feature that crosses several cells is taken in the one nearest to its nearest point.
                    let home = vec2i(min(max(in_cells(cover, near.xy), real2(low)), real2(low + size - 1)));
                    var taken = near.z != 0.0 && (whole || all(home == vec2i(column, row)));
                    for (var earlier = 0u; taken && earlier < image; earlier++) {
                        taken = within_reach(feature, image_of(stance, from_pivot, earlier), reach).z == 0.0;
                    }
                    if taken {
                        found(item);
                    }
                }
            }
        }
    }
}

fn image_of(stance: Stance, from_pivot: vec2f, image: u32) -> vec2f {
    if !PERIODIC {
        return turned_back(stance.turn, from_pivot);
    }
    return turned_back(stance.turn, add2(from_pivot, image_shift(image)));
}

fn in_cells(cover: Cover, point: vec2f) -> vec2f { return scale(sub2(point, cover.low), cover.per_cell); }

// A point of the feature, and then 1 if that is within reach.
fn within_reach(feature: Feature, point: vec2f, reach: f32) -> vec3f {
    let middle = coarse_length(feature.middle);
    let offset = sub2(point, middle);
    var core = min(max(offset, -feature.second), feature.second);
    if feature.form != ZONE {
        core = scale(feature.first, min(max(dot2(offset, feature.first), -feature.half_length), feature.half_length));
    }
    let way = sub2(offset, core);
    let near = add2(middle, add2(core, min(max(way, vec2f(-feature.radius)), vec2f(feature.radius))));
    return vec3f(near, select(0.0, 1.0, square2(way) <= square(add(reach, feature.radius))));
}
