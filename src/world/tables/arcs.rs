//! Recognises the edges of an outline that are chords of a circular arc.

use glam::DVec2;

use crate::geometry::Part;

/// The sine of the sharpest turn between two chords: a regular polygon with under 63 sides stays a polygon.
const MAX_TURN: f64 = 0.1;
/// Fewer could be a flat stretch between two ramps.
const MIN_CHORDS: isize = 5;
/// How much the length and the curvature may differ from one chord to the next. A drawing's circles are only nearly
/// round.
const MAX_UNEVENNESS: f64 = 0.1;

/// The curvature of the circle through three points, positive if they turn left; none at a corner or between unlike
/// chords.
fn curvature([a, b, c]: [DVec2; 3]) -> Option<f64> {
    let (before, after) = ((b - a).try_normalize()?, (c - b).try_normalize()?);
    let sine = before.perp_dot(after);
    let is_even = (a.distance(b) - b.distance(c)).abs() <= 2.0 * MAX_UNEVENNESS * a.distance(b);
    (is_even && sine.abs() <= MAX_TURN && before.dot(after) > 0.0).then(|| 2.0 * sine / a.distance(c))
}

/// The curvature and the sagitta of the edge from point `start`, in 1/m and m. They are zero unless it is one of
/// [`MIN_CHORDS`] edges in a row that lie on a circle.
pub(super) fn bend_of(part: &Part, start: usize) -> DVec2 {
    let count = part.points.len();
    let point = |offset: isize| {
        let index = start as isize + offset;
        part.points.get(if part.closed { index.rem_euclid(count as isize) } else { index } as usize).copied()
    };
    let mean_curvature = |first: isize| {
        let points: Vec<DVec2> = (first..=first + MIN_CHORDS).map(point).collect::<Option<_>>()?;
        let curvatures: Vec<f64> =
            points.windows(3).map(|three| curvature([three[0], three[1], three[2]])).collect::<Option<_>>()?;
        let is_even = curvatures.windows(2).all(|two| (two[0] - two[1]).abs() < MAX_UNEVENNESS * two[0].abs());
        // The curvatures at this edge's own ends, of which the run's first and last edge have one.
        let own = &curvatures[(-first as usize).saturating_sub(1)..curvatures.len().min(-first as usize + 1)];
        is_even.then(|| own.iter().sum::<f64>() / own.len() as f64)
    };
    let Some(curvature) = [-2, -1, -3, 0, -4].into_iter().find_map(mean_curvature) else { return DVec2::ZERO };
    let half_chord = 0.5 * part.points[start].distance(part.points[(start + 1) % count]);
    let cosine = (1.0 - (curvature * half_chord) * (curvature * half_chord)).sqrt();
    let sagitta = curvature * half_chord * half_chord / (1.0 + cosine);
    // Rounding gives the points of a straight line some curvature.
    if sagitta.abs() > 1e-7 * half_chord { DVec2::new(curvature, sagitta) } else { DVec2::ZERO }
}
