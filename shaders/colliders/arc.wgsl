// Edges that are chords of a circular arc. To a particle, such an edge is the arc's tangent at the point of interest,
// so that the tests for straight edges serve. `Placed.second` holds the curvature and the sagitta.
//
// Here x runs along the chord and y towards its left, from the middle of the arc. A circle of curvature κ is then
// κ·(x² + y²) − 2y = 0, which holds its precision however large the circle is. Twin of `src/backend/cpu/arc.rs`.

#import common/prelude
#import layout/colliders

// Whether this edge is an arc to a particle of this radius.
fn is_arc(placed: Placed, radius: f32) -> bool {
    return ARCS && placed.second.x != 0.0 && placed.form < VERTEX && abs(placed.second.y) <= mul(MAX_SAGITTA, radius);
}

fn in_arc_axes(arc: Placed, vector: vec2f) -> vec2f {
    return flush_tiny2(vec2f(dot2(vector, arc.first), dot2(vector, perp(arc.first))));
}

// The particle's centre in the arc's axes, after the move `travel`.
fn centre_after(arc: Placed, travel: vec2f) -> vec2f {
    return add2(in_arc_axes(arc, sub2(travel, arc.offset)), vec2f(0.0, arc.second.y));
}

// For an arc, the straight edge that touches it nearest to where `travel` takes the particle. It spans that place if
// the arc does. Any other primitive is returned as it is.
fn tangent(placed: Placed, radius: f32, travel: vec2f) -> Placed {
    var edge = placed;
    #ifdef ARCS
    if is_arc(placed, radius) {
        let curvature = placed.second.x;
        let at = centre_after(placed, travel);
        // The way from the particle to the circle's centre, in radii of the circle.
        let inward = vec2f(flush_tiny(mul(curvature, at.x)), sub(1.0, mul(curvature, at.y)));
        let squared = max(square2(inward), TINY_SQUARE);
        let inverse = inverse_sqrt(squared);
        let ahead = mul(sub(mul(curvature, square2(at)), mul(2.0, at.y)), reciprocal(add(mul(squared, inverse), 1.0)));
        let turn = scale(inward, inverse);
        edge.second = vec2f(0.0);
        // Over 60° round the circle, the particle is some other edge's concern.
        if turn.y >= 0.5 {
            edge.first = flush_tiny2(add2(scale(placed.first, turn.y), scale(perp(placed.first), turn.x)));
            let way = sub2(scale(perp(edge.first), ahead), scale(edge.first, mul(at.x, inverse)));
            edge.offset = flush_tiny2(add2(travel, way));
        }
    }
    #endif
    return edge;
}

// The part of the straight move `path` after which the particle meets the arc's circle, or else is nearest to it.
fn approach_to_arc(arc: Placed, radius: f32, path: vec2f) -> vec2f {
    let curvature = arc.second.x;
    let radii = add(radius, arc.radius);
    let at = centre_after(arc, vec2f(0.0));
    let way = in_arc_axes(arc, path);
    // Contact is at a root of a·s² + 2b·s + c.
    let a = flush_tiny(mul(curvature, square2(way)));
    let b = flush_tiny(sub(mul(curvature, dot2(at, way)), way.y));
    let c = flush_tiny(sub(mul(curvature, sub(square2(at), square(radii))), mul(2.0, add(at.y, radii))));
    let discriminant = sub(square(b), mul(a, c));
    var ratio = vec2f(-b, a);
    if discriminant > TINY_SQUARE {
        ratio = vec2f(c, sub(mul(discriminant, inverse_sqrt(discriminant)), b));
    }
    var share = 0.0;
    if c > 0.0 && ratio.y > TINY {
        share = mul(ratio.x, reciprocal(ratio.y));
    }
    return scale(path, flush_tiny(min(max(share, 0.0), 1.0)));
}

// A normal that was found in the frame of a spinning arc, as it points after a short `time`. Left unturned, it would
// let a smooth drum drag a particle along.
fn turned(arc: Placed, normal: vec2f, time: f32) -> vec2f {
    return flush_tiny2(add2(normal, scale(perp(normal), flush_tiny(mul(arc.spin, time)))));
}

// A particle that slides inside an arc runs into it a little in every substep. That is no impact, up to this speed.
fn grazing_speed(arc: Placed, radius: f32, velocity: vec2f, dt: f32) -> f32 {
    // The centre's path is tighter than the arc, by the radii.
    let tightening = reciprocal(max(add(1.0, mul(arc.second.x, add(radius, arc.radius))), 0.1));
    let centripetal = mul(flush_tiny(mul(-arc.second.x, tightening)), flush_tiny(square2(velocity)));
    return min(mul(mul(3.0, centripetal), dt), mul(mul(MAX_GRAZE, radius), reciprocal(dt)));
}
