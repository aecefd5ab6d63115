//! The brushes that act on particles.

use std::f64::consts::TAU;

use glam::DVec2;

use super::{Grab, Run};
use crate::math::hash_u32;
use crate::render::RenderState;
use crate::viewer::outlines::{Outline, clearance};
use crate::world::{Field, FieldKind, Region};
use crate::{Particle, Result};

/// Besides overcoming gravity, a brush accelerates a particle across its radius in about this many frames.
const FRAMES_ACROSS: f64 = 10.0;
/// The fraction of its area that the pour brush tries to fill in a frame, and the most particles that it tries.
const POUR_FRACTION: f64 = 0.06;
const MAX_POURED: f64 = 400.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::viewer) enum Brush {
    Push,
    Pull,
    Pour,
    Erase,
}

/// The fields of a brush that pushes or pulls.
pub(super) fn fields(run: &Run, kind: Brush, centre: DVec2, radius: f64) -> Vec<Field> {
    let crossing = FRAMES_ACROSS / run.simulation.world().frame_rate;
    let peak = 5.0 * DVec2::from(run.simulation.gravity()).length() + 2.0 * radius / (crossing * crossing);
    // An attractor peaks at 0.385 · strength / softening².
    let (softening, region) = (0.7 * radius, Some(Region::Circle { centre, radius }));
    let strength = peak * softening * softening / 0.385;
    let attractor = |strength| Field { kind: FieldKind::Attractor { centre, strength, softening }, region };
    // Without drag, what is pulled in would fly out on the other side.
    let drag = Field { kind: FieldKind::Wind { velocity: DVec2::ZERO, rate: 0.5 / crossing }, region };
    if kind == Brush::Pull { vec![attractor(strength), drag] } else { vec![attractor(-strength)] }
}

/// Removes the particles, and the walls that the user drew, along a brush's trail.
pub(super) fn erase(run: &mut Run, render_state: &RenderState, outlines: &[Outline], trail: &[Grab]) -> Result<()> {
    let dab =
        |grab: &Grab| if let Grab::Brush(Brush::Erase, centre, radius) = *grab { Some((centre, radius)) } else { None };
    let dabs: Vec<_> = trail.iter().filter_map(dab).collect();
    let is_under = |point: DVec2| {
        let strokes = dabs.iter().zip(dabs.iter().skip(1).chain(dabs.last()));
        strokes.into_iter().any(|(&(from, radius), &(to, _))| {
            let (offset, (direction, length)) =
                (render_state.space.shortest(point - from), (to - from).normalize_and_length());
            offset.distance(direction * offset.dot(direction).clamp(0.0, length)) < radius
        })
    };
    let under =
        render_state.host_particles.iter().filter(|(_, disc)| is_under(render_state.space.point(disc.position)));
    let ids: Vec<u64> = under.map(|(id, _)| id.into()).collect();
    if !ids.is_empty() {
        run.edit(move |simulation| simulation.remove_particles(&ids).map(drop))?;
    }
    let first_drawn = run.scene.world().obstacles.len();
    for wall in outlines.iter().filter(|outline| outline.index >= first_drawn) {
        if dabs.iter().any(|&(centre, radius)| wall.distance(centre, radius) < radius) {
            let index = wall.index;
            run.edit_obstacle(index, move |simulation| simulation.remove_obstacle(index))?;
        }
    }
    Ok(())
}

/// Adds particles at rest, modelled on the scene's own, wherever there is room in a circle.
pub(super) fn pour(
    run: &mut Run,
    render_state: &RenderState,
    outlines: &[Outline],
    centre: DVec2,
    radius: f64,
) -> Result<()> {
    let (space, (templates, traits)) = (&render_state.space, templates(run, render_state));
    let circles = render_state.host_particles.iter().map(|(_, disc)| (space.point(disc.position), space.radius(disc)));
    let reach = radius + templates.iter().map(|particle| particle.radius).fold(0.0, f64::max);
    let mut taken: Vec<_> =
        circles.filter(|&(place, size)| space.shortest(place - centre).length() < reach + size).collect();
    let solids: Vec<_> =
        outlines.iter().filter(|o| !o.figure.passable && o.distance(centre, reach) < reach).copied().collect();

    let mut seed = hash_u32(run.simulation.frame() as u32) ^ taken.len() as u32;
    let mut random = || {
        seed = hash_u32(seed.wrapping_add(1));
        f64::from(seed) / f64::from(u32::MAX)
    };
    let mut spawned = Vec::new();
    for template in templates
        .iter()
        .cycle()
        .take((POUR_FRACTION * (radius / templates[0].radius).powi(2)).clamp(1.0, MAX_POURED) as usize)
    {
        let place = centre + DVec2::from_angle(TAU * random()) * radius * random().sqrt();
        let clear = |&(other, size): &(DVec2, f64)| space.shortest(place - other).length() > template.radius + size;
        if space.holds(place) && clearance(space, &solids, place, reach) >= template.radius && taken.iter().all(clear) {
            taken.push((place, template.radius));
            spawned.push(Particle { position: place.into(), velocity: [0.0; 2], spin: 0.0, ..*template });
        }
    }
    if spawned.is_empty() {
        Ok(())
    } else {
        run.edit(move |simulation| simulation.add_particles(&spawned, traits).map(drop))
    }
}

/// Particles for the pour brush to copy, and their traits: a sample with the median particle's kind and under 1.5 times
/// its radius. An empty world gives one, from an emitter, the scene's first particle or the world's size.
fn templates(run: &Run, render_state: &RenderState) -> (Vec<Particle>, crate::Traits) {
    let (simulation, world) = (&run.simulation, run.simulation.world());
    let stride = (render_state.host_particles.discs.len() / 64).max(1);
    let mut sample: Vec<_> =
        render_state.host_particles.iter().skip(simulation.frame() as usize % stride).step_by(stride).collect();
    sample.sort_by(|a, b| a.1.radius.total_cmp(&b.1.radius));
    if let Some(&(_, median)) = sample.get(sample.len().saturating_sub(1) / 2) {
        sample.retain(|(_, disc)| disc.kind() == median.kind() && disc.radius < 1.5 * median.radius);
        sample.sort_by_key(|(id, _)| hash_u32(*id ^ simulation.frame() as u32));
        let templates = sample.into_iter().map(|(id, disc)| simulation.particle(disc, id)).collect();
        return (templates, simulation.kinds()[median.kind()].traits);
    }
    let first = run.scene.world().particles.first().map(|p| (p.radius, p.material, Default::default()));
    let emitted = world.emitters.first().map(|emitter| (emitter.radius[1], emitter.material, emitter.traits));
    let (radius, material, traits) =
        emitted.or(first).unwrap_or((world.size.max_element() / 200.0, 0, Default::default()));
    (vec![Particle { material, ..Particle::new([0.0; 2], radius) }], traits)
}
