// The narrow phase for two rounded convex hulls: a separating-axis test, and then clipping of the facing edges to a
// manifold of up to two points. Twin of `src/backend/cpu/body/hull.rs`.

#import body/contact_cache
#import body/state
#import common/angle
#import common/prelude
#import layout/arena
#import layout/bodies

// A convex part of a body, an edge or a circle, placed relative to the pivot of the searching body.
struct Hull {
    first_vertex: u32,
    vertices: u32,
    offset: vec2f,
    // A unit complex number.
    turn: vec2f,
    // Scales the vertices, so that one unit segment serves for every edge.
    stretch: f32,
    radius: f32,
    // For a one-sided edge, the direction into its collider, in which it never pushes a body. Otherwise zero.
    back: vec2f,
}

struct Manifold {
    // If false, the pair is ignored and the other fields are zero.
    is_near: bool,
    // From the first hull towards the second.
    normal: vec2f,
    // The greatest along any axis; negative if the hulls overlap.
    separation: f32,
    // How many points there are; then the points, midway between the surfaces, and the gap at each.
    points: u32,
    first: vec2f,
    second: vec2f,
    gaps: vec2f,
    // The reduced radius if either hull is a circle, and otherwise zero: only circles roll.
    rolling_radius: f32,
}

// The indices of a body's parts: the first, and the one after the last.
fn parts_of(body: Body) -> vec2u {
    let constants = body_constants_at(body.index);
    return vec2u(constants.first_part, constants.first_part + constants.parts);
}

fn hull_of(part: u32, offset: vec2f, turn: vec2f) -> Hull {
    let convex = part_at(part);
    return Hull(convex.first_vertex, convex.vertices, offset, turn, 1.0, convex.radius, vec2f(0.0));
}

fn own_normal(hull: Hull, index: u32) -> vec2f { return hull_vertex_at(hull.first_vertex + index).normal; }

fn vertex_of(hull: Hull, index: u32) -> vec2f {
    return add2(hull.offset, rotate(hull.turn, scale(hull_vertex_at(hull.first_vertex + index).point, hull.stretch)));
}

struct Extreme {
    index: u32,
    reach: f32,
}

// The vertex that lies farthest along an axis, and how far the hull reaches that way, radius included.
fn extreme(hull: Hull, axis: vec2f) -> Extreme {
    let own_axis = rotate_back(hull.turn, axis);
    var best = Extreme(0u, -FAR);
    for (var index = 0u; index < hull.vertices; index++) {
        let height = dot2(hull_vertex_at(hull.first_vertex + index).point, own_axis);
        if height > best.reach {
            best = Extreme(index, height);
        }
    }
    return Extreme(best.index, add(dot2(hull.offset, axis), add(mul(best.reach, hull.stretch), hull.radius)));
}

// The edge that best faces along `axis`, starting at the farthest vertex. Each end is given as (across `normal`, along
// `normal`).
fn facing_edge(hull: Hull, axis: vec2f, normal: vec2f) -> vec4f {
    let index = extreme(hull, axis).index;
    let own_axis = rotate_back(hull.turn, axis);
    let before = (index + hull.vertices - 1u) % hull.vertices;
    let onward = dot2(own_normal(hull, index), own_axis) >= dot2(own_normal(hull, before), own_axis);
    let start = vertex_of(hull, index);
    let end = vertex_of(hull, select(before, (index + 1u) % hull.vertices, onward));
    return vec4f(dot2(start, perp(normal)), dot2(start, normal), dot2(end, perp(normal)), dot2(end, normal));
}

// An edge's height along the normal, at a coordinate across the normal.
fn height_at(edge: vec4f, across: f32, slop: f32) -> f32 {
    let width = abs(sub(edge.z, edge.x));
    if width <= slop {
        return edge.y;
    }
    return add(edge.y, mul(sub(edge.w, edge.y), min(mul(abs(sub(across, edge.x)), reciprocal(fence(width))), 1.0)));
}

// The direction from `a` to `b` between their nearest vertices, or zero: the axis that separates rounded vertices.
fn between_vertices(a: Hull, b: Hull) -> vec2f {
    var best = vec2f(0.0);
    var least = FAR;
    for (var pair = 0u; pair < a.vertices * b.vertices; pair++) {
        let way = sub2(vertex_of(b, pair % b.vertices), vertex_of(a, pair / b.vertices));
        if square2(way) < least {
            best = way;
            least = square2(way);
        }
    }
    if least > TINY_SQUARE {
        return flush_tiny2(scale(best, inverse_sqrt(least)));
    }
    return vec2f(0.0, select(0.0, 1.0, a.vertices + b.vertices == 2u));
}

// The manifold of two hulls, unless they are more than `margin` apart. Separations under `slop` count as zero.
//
// A body sinks a little into what it rests on, and would catch on the side of the next tile. So an axis is favoured
// over all others if it is the normal of an old contact and `b` is not much deeper along it than that contact was, or
// if the hulls barely overlap along it and `drift`, the relative motion of `b` in the substep, does not close them.
// With no favoured axis, a hull that is level with a resting contact is ignored, unless an old contact has its `key`.
fn manifold_of(a: Hull, b: Hull, key: u32, drift: vec2f, margin: f32, slop: f32) -> Manifold {
    var best = Manifold();
    best.separation = -FAR;
    var score = -FAR;
    var favoured = false;
    let first = select(0u, a.vertices, a.vertices > 1u);
    let second = first + select(0u, b.vertices, b.vertices > 1u);
    for (var index = 0u; index < second + u32(add(a.radius, b.radius) > 0.0); index++) {
        var axis: vec2f;
        if index < first {
            axis = rotate(a.turn, own_normal(a, index));
        } else if index < second {
            axis = -rotate(b.turn, own_normal(b, index - first));
        } else {
            axis = between_vertices(a, b);
            if all(axis == vec2f(0.0)) {
                continue;
            }
        }
        let apart = sub(-extreme(b, -axis).reach, extreme(a, axis).reach);
        if apart > margin {
            return Manifold();
        }
        best.separation = max(best.separation, apart);
        if dot2(axis, b.back) < -0.05 {
            continue;
        }
        var is_favoured = index < second && apart >= -slop && dot2(drift, axis) >= mul(-0.1, slop);
        for (var old = 0u; index < second && old < old_count; old++) {
            let contact = body_contact_at(old_body_contacts, old);
            let deepest = -add(mul(2.0, contact.depth), slop);
            is_favoured |= dot2(contact.normal, axis) >= SAME_AXIS && apart >= deepest;
        }
        if (is_favoured && !favoured) || (is_favoured == favoured && apart > score) {
            best.normal = axis;
            score = apart;
            favoured = is_favoured;
        }
    }

    var is_under = false;
    var is_known = false;
    for (var index = 0u; !favoured && index < old_count; index++) {
        let old = body_contact_at(old_body_contacts, index);
        let apart = sub(-extreme(b, -old.normal).reach, extreme(a, old.normal).reach);
        is_under |= any(old.springs != vec2f(0.0)) && apart >= -add(mul(2.0, old.depth), slop);
        is_known |= old.key == key;
    }
    if is_under && !is_known {
        return Manifold();
    }
    best.normal = flush_tiny2(best.normal);
    let normal = best.normal;
    // Clip the two facing edges to the range that they share across the normal. Its ends are the contact points.
    let near = facing_edge(a, normal, normal);
    let far = facing_edge(b, -normal, normal);
    let low = max(min(near.x, near.z), min(far.x, far.z));
    let high = min(max(near.x, near.z), max(far.x, far.z));
    best.is_near = true;
    best.points = u32(low <= add(high, slop)) + u32(low < sub(high, slop));
    for (var index = 0u; index < best.points; index++) {
        let across = select(low, high, index == 1u);
        let surface = add(height_at(near, across, slop), a.radius);
        let gap = sub(sub(height_at(far, across, slop), b.radius), surface);
        let point = flush_tiny2(add2(scale(perp(normal), across), scale(normal, add(surface, mul(0.5, gap)))));
        best.gaps = select(vec2f(gap, 0.0), vec2f(best.gaps.x, gap), index == 1u);
        best.first = select(point, best.first, index == 1u);
        best.second = select(best.second, point, index == 1u);
    }
    let radii = select(vec2f(0.0), vec2f(a.radius, b.radius), vec2u(a.vertices, b.vertices) == vec2u(1u));
    best.rolling_radius = add(radii.x, radii.y);
    if min(radii.x, radii.y) > 0.0 {
        best.rolling_radius = mul(mul(radii.x, radii.y), reciprocal(best.rolling_radius));
    }
    return best;
}
