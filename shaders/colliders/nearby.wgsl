// Searches a collider grid in the arena for the primitives near a point, in the collider's own frame. The importing
// kernel declares the callback `found(item)`, which gets each primitive's index. Twin of `src/backend/cpu/nearby.rs`.

#import colliders/lattice
#import common/angle
#import common/prelude
#import layout/arena
#import layout/colliders

// The pose of static colliders.
const FIXED = KinematicPose(vec2i(0), vec2f(1.0, 0.0), vec2f(0.0), 0.0, 0.0);

// Visits each primitive within `min_reach` of a lattice point, once.
fn search(grid: GridHeader, pose: KinematicPose, position: vec2i, min_reach: f32) {
    let from_pivot = -offset_to(position, pose.pivot);
    let reach = add(min_reach, grid.cells.slack);
    let span = vec2f(max(sub(reach, grid.cells.padding), 0.0));
    for (var image = 0u; image < image_count(); image++) {
        let point = image_of(pose, from_pivot, image);
        let least = in_cells(grid, sub2(point, span));
        let greatest = in_cells(grid, add2(point, span));
        if any(greatest < vec2f(0.0)) || any(least >= to_vec2f(grid.cells.extent)) {
            continue;
        }
        let low = vec2i(max(least, vec2f(0.0)));
        let size = vec2i(min(greatest, to_vec2f(grid.cells.extent - 1))) - low + 1;
        let every = grid.starts + u32(grid.cells.extent.x * grid.cells.extent.y);
        // If the search covers more cells than there are primitives, read the extra cell that lists them all.
        let whole = u32(size.x * size.y) >= arena[every + 1u] - arena[every];
        let cells = select(size, vec2i(1), whole);
        for (var row = low.y; row < low.y + cells.y; row++) {
            for (var column = low.x; column < low.x + cells.x; column++) {
                let cell = select(grid.starts + u32(row * grid.cells.extent.x + column), every, whole);
                let end = arena[cell + 1u];
                for (var at = arena[cell]; at < end; at++) {
                    let item = arena[grid.items + at];
                    let primitive = load_primitive(grid.primitives + PRIMITIVE_WORDS * item);
                    let near = within_reach(primitive, point, reach);
                    // Visit each primitive once: in the cell closest to its nearest point, and for the first image.
                    let home = vec2i(min(max(in_cells(grid, near.xy), to_vec2f(low)), to_vec2f(low + size - 1)));
                    var taken = near.z != 0.0 && (whole || all(home == vec2i(column, row)));
                    for (var earlier = 0u; taken && earlier < image; earlier++) {
                        taken = within_reach(primitive, image_of(pose, from_pivot, earlier), reach).z == 0.0;
                    }
                    if taken {
                        found(item);
                    }
                }
            }
        }
    }
}

fn image_of(pose: KinematicPose, from_pivot: vec2f, image: u32) -> vec2f {
    if !PERIODIC {
        return rotate_back(pose.turn, from_pivot);
    }
    return rotate_back(pose.turn, add2(from_pivot, image_shift(image)));
}

fn in_cells(grid: GridHeader, point: vec2f) -> vec2f { return scale(sub2(point, grid.cells.low), grid.cells.inv_cell); }

// xy is a point of the primitive near `point`. z is 1 if the primitive is within `reach`, or else 0.
fn within_reach(primitive: Primitive, point: vec2f, reach: f32) -> vec3f {
    let middle = coarse_length(primitive.middle);
    let offset = sub2(point, middle);
    var core = min(max(offset, -primitive.second), primitive.second);
    if primitive.form != SENSOR_BOX {
        let along = min(max(dot2(offset, primitive.first), -primitive.half_length), primitive.half_length);
        core = scale(primitive.first, along);
    }
    let way = sub2(offset, core);
    let near = add2(middle, add2(core, min(max(way, vec2f(-primitive.radius)), vec2f(primitive.radius))));
    return vec3f(near, select(0.0, 1.0, square2(way) <= square(add(reach, primitive.radius))));
}
