//! Rescaling a scene to another number of particles. Distances change; radii, speeds and area fractions do not.

use glam::{DVec2, DVec3};

use super::fill::Fill;
use crate::geometry::Shape;
use crate::world::limits::MAX_PARTICLES;
use crate::world::motion::Motion;
use crate::world::things::Body;
use crate::world::{FieldKind, Region, World};
use crate::{Error, Result};

/// Shares out among the fills what `count` leaves after the `listed` particles. Returns the factor for distances.
pub(super) fn share_count(count: usize, listed: usize, fills: &mut [Fill]) -> Result<f64> {
    let refuse = |why: String| Err(Error::Input(format!("--count {count}: {why}")));
    let before: u64 = fills.iter().map(|fill| fill.count as u64).sum();
    if count > MAX_PARTICLES {
        return refuse(format!("a scene holds at most {MAX_PARTICLES} particles"));
    } else if before == 0 && count != listed {
        let why =
            if listed == 0 { "it starts empty".into() } else { format!("it lists its {listed} particles one by one") };
        return refuse(format!("this scene has no [[fill]] to rescale; {why}"));
    } else if count < listed {
        return refuse(format!("this scene has {listed} particles outside its fills, so that is the least count"));
    }
    // Rounding the running total makes the shares add up exactly.
    let after = count - listed;
    let (mut running, mut given) = (0, 0);
    for fill in fills {
        running += fill.count as u128;
        let due = (running * after as u128).div_ceil(before.max(1).into()) as usize;
        (fill.count, given) = (due - given, due);
    }
    Ok(if after == 0 { 1.0 } else { (after as f64 / before as f64).sqrt() })
}

/// Multiplies every coordinate and distance in the world and its fills by `factor`.
pub(super) fn stretch(world: &mut World, fills: &mut [Fill], factor: f64) {
    if factor == 1.0 {
        return;
    }
    world.origin *= factor;
    world.size *= factor;
    for particle in &mut world.particles {
        particle.position = particle.position.map(|coordinate| coordinate * factor);
    }
    for field in &mut world.fields {
        // Orbital speed goes as √(strength / distance) about an attractor, and as √strength in a vortex.
        if let FieldKind::Attractor { strength, .. } = &mut field.kind {
            *strength *= factor;
        }
        if let FieldKind::Attractor { centre, softening, .. } | FieldKind::Vortex { centre, softening, .. } =
            &mut field.kind
        {
            (*centre, *softening) = (*centre * factor, *softening * factor);
        }
    }
    for region in world.fields.iter_mut().flat_map(|field| &mut field.region) {
        *region = match *region {
            Region::Rect { low, high } => Region::Rect { low: low * factor, high: high * factor },
            Region::Circle { centre, radius } => Region::Circle { centre: centre * factor, radius: radius * factor },
        };
    }

    // Machines and emitters keep their accelerations where there is gravity to match, and otherwise their speeds.
    let slowing = if world.gravity == DVec2::ZERO { factor } else { factor.sqrt() };
    let stretched = |shape: &Shape| shape.scaled(factor, [0.0; 2]);
    for obstacle in &mut world.obstacles {
        obstacle.shape = stretched(&obstacle.shape).into();
        obstacle.pivot *= factor;
        obstacle.conveyor *= factor / slowing;
        obstacle.motion.iter_mut().for_each(|motion| stretch_motion(motion, factor, slowing));
        obstacle.body.iter_mut().for_each(|body| stretch_body(body, factor, slowing));
    }
    for emitter in &mut world.emitters {
        emitter.region = stretched(&emitter.region);
        emitter.rate *= factor * factor / slowing;
        emitter.count = emitter.count.map(|count| (count as f64 * factor * factor).round() as u64);
        (emitter.start, emitter.stop) = (emitter.start * slowing, emitter.stop.map(|stop| stop * slowing));
        emitter.velocity *= factor / slowing;
        emitter.velocity_spread *= factor / slowing;
    }
    world.rules.iter_mut().for_each(|rule| rule.kick *= factor / slowing);
    let traits = world.traits.iter_mut().map(|run| &mut run.1);
    let traits = traits.chain(world.emitters.iter_mut().map(|emitter| &mut emitter.traits));
    for traits in traits.chain(fills.iter_mut().map(|fill| &mut fill.traits)) {
        traits.lifetime = traits.lifetime.map(|lifetime| lifetime * slowing);
    }
    fills.iter_mut().for_each(|fill| fill.region = fill.region.as_ref().map(stretched));
}

/// Multiplies distances by `factor` and times by `slowing`. The density stays.
fn stretch_body(body: &mut Body, factor: f64, slowing: f64) {
    let (area, speed) = (factor * factor, factor / slowing);
    (body.mass, body.velocity, body.spin) = (body.mass * area, body.velocity * speed, body.spin / slowing);
    if let Some(hinge) = &mut body.hinge {
        hinge.motor = hinge.motor.map(|spin| spin / slowing);
        hinge.torque = hinge.torque.map(|torque| torque * area * speed * speed);
    }
    body.sprite.iter_mut().for_each(|sprite| sprite.corners = sprite.corners.map(|corner| corner * factor));
}

/// Multiplies distances by `factor` and times by `slowing`.
fn stretch_motion(motion: &mut Motion, factor: f64, slowing: f64) {
    let factors = DVec3::new(factor, factor, 1.0);
    motion.velocity *= factors / slowing;
    if let Some(wave) = &mut motion.oscillation {
        (wave.amplitude, wave.frequency) = (wave.amplitude * factors, wave.frequency / slowing);
    }
    for key in motion.keyframes.iter_mut().flat_map(|keyframes| &mut keyframes.keys) {
        *key = (key.0 * slowing, key.1 * factors);
    }
    for stop in motion.stops.iter_mut().flatten() {
        *stop = DVec3::select(stop.abs().cmpeq(DVec3::MAX), *stop, *stop * factors);
    }
}
