//! Edges that are chords of a circular arc. To a particle, such an edge is the arc's tangent at the point of interest,
//! so that the tests for straight edges serve. Twin of `shaders/colliders/arc.wgsl`.
//!
//! Here x runs along the chord and y towards its left, from the middle of the arc. A circle of curvature κ is then
//! `κ·(x² + y²) − 2y = 0`, which holds its precision however large the circle is.

use glam::Vec2;

use super::primitive::Placed;
use crate::layout::colliders::VERTEX;
use crate::layout::solver::{MAX_GRAZE, MAX_SAGITTA};
use crate::math::{TINY, TINY_SQUARE, flush_tiny, flush_tiny2, inverse_sqrt, larger, reciprocal, smaller};

impl Placed {
    /// Whether this edge is an arc to a particle of this radius.
    #[inline]
    pub fn is_arc(&self, radius: f32) -> bool {
        self.second.x != 0.0 && self.form < VERTEX && self.second.y.abs() <= MAX_SAGITTA * radius
    }

    /// How far the surface that such a particle meets may lie from the chord.
    #[inline]
    pub fn bulge(&self, radius: f32) -> f32 {
        if self.is_arc(radius) { self.second.y.abs() } else { 0.0 }
    }

    fn in_arc_axes(&self, vector: Vec2) -> Vec2 {
        flush_tiny2(Vec2::new(vector.dot(self.first), vector.dot(self.first.perp())))
    }

    /// The particle's centre in the arc's axes, after the move `travel`.
    fn centre_after(&self, travel: Vec2) -> Vec2 {
        self.in_arc_axes(travel - self.offset) + Vec2::new(0.0, self.second.y)
    }

    /// For an arc, the straight edge that touches it nearest to where `travel` takes the particle. It spans that place
    /// if the arc does. Any other primitive is returned as it is.
    #[inline]
    pub fn tangent(&self, radius: f32, travel: Vec2) -> Self {
        if self.is_arc(radius) { self.tangent_of_arc(travel) } else { *self }
    }

    #[inline(never)]
    fn tangent_of_arc(&self, travel: Vec2) -> Self {
        let (curvature, at) = (self.second.x, self.centre_after(travel));
        // The way from the particle to the circle's centre, in radii of the circle.
        let inward = Vec2::new(flush_tiny(curvature * at.x), 1.0 - curvature * at.y);
        let squared = larger(inward.length_squared(), TINY_SQUARE);
        let inverse = inverse_sqrt(squared);
        let ahead = (curvature * at.length_squared() - 2.0 * at.y) * reciprocal(squared * inverse + 1.0);
        // Over 60° round the circle, the particle is some other edge's concern.
        if inward.y * inverse < 0.5 {
            return Self { second: Vec2::ZERO, ..*self };
        }
        let first = flush_tiny2(self.first * (inward.y * inverse) + self.first.perp() * (inward.x * inverse));
        let offset = travel + (first.perp() * ahead - first * (at.x * inverse));
        Self { offset: flush_tiny2(offset), first, second: Vec2::ZERO, ..*self }
    }

    /// The part of the straight move `path` after which the particle meets the arc's circle, or else is nearest to it.
    pub fn approach_to_arc(&self, radius: f32, path: Vec2) -> Vec2 {
        let (curvature, radii) = (self.second.x, radius + self.radius);
        let (at, way) = (self.centre_after(Vec2::ZERO), self.in_arc_axes(path));
        // Contact is at a root of a·s² + 2b·s + c.
        let a = flush_tiny(curvature * way.length_squared());
        let b = flush_tiny(curvature * at.dot(way) - way.y);
        let c = flush_tiny(curvature * (at.length_squared() - radii * radii) - 2.0 * (at.y + radii));
        let discriminant = b * b - a * c;
        let (above, below) = match discriminant > TINY_SQUARE {
            true => (c, discriminant * inverse_sqrt(discriminant) - b),
            false => (-b, a),
        };
        let share = if c > 0.0 && below > TINY { above * reciprocal(below) } else { 0.0 };
        path * flush_tiny(smaller(larger(share, 0.0), 1.0))
    }

    /// A normal that was found in the frame of a spinning arc, as it points after a short `time`. Left unturned, it
    /// would let a smooth drum drag a particle along.
    pub fn turned(&self, normal: Vec2, time: f32) -> Vec2 {
        flush_tiny2(normal + normal.perp() * flush_tiny(self.spin * time))
    }

    /// A particle that slides inside an arc runs into it a little in every substep. That is no impact, up to this
    /// speed.
    pub fn grazing_speed(&self, radius: f32, velocity: Vec2, dt: f32) -> f32 {
        // The centre's path is tighter than the arc, by the radii.
        let tightening = reciprocal(larger(1.0 + self.second.x * (radius + self.radius), 0.1));
        let centripetal = flush_tiny(-self.second.x * tightening) * flush_tiny(velocity.length_squared());
        smaller(3.0 * centripetal * dt, MAX_GRAZE * radius * reciprocal(dt))
    }
}
