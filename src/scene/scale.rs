//! Rescaling a scene to another number of particles. Distances change; radii, speeds and area fractions do not.

use super::fill::Fill;
use crate::world::limits::MOST_PARTICLES;
use crate::world::{FieldKind, Region, World};
use crate::{Error, Result};

/// Shares out among the fills what `count` leaves after the `listed` particles. Returns the factor for distances.
pub(super) fn share_count(count: usize, listed: usize, fills: &mut [Fill]) -> Result<f64> {
    let refuse = |why: String| Err(Error::Input(format!("--count {count}: {why}")));
    let before: u64 = fills.iter().map(|fill| fill.count as u64).sum();
    if count > MOST_PARTICLES {
        return refuse(format!("a scene holds at most {MOST_PARTICLES} particles"));
    } else if before == 0 && count != listed {
        return refuse(format!("this scene has no [[fill]] to rescale; it lists its {listed} particles one by one"));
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
    let field_regions = world.fields.iter_mut().map(|field| &mut field.region);
    for region in field_regions.chain(fills.iter_mut().map(|fill| &mut fill.region)).flatten() {
        *region = match *region {
            Region::Rect { low, high } => Region::Rect { low: low * factor, high: high * factor },
            Region::Circle { centre, radius } => Region::Circle { centre: centre * factor, radius: radius * factor },
        };
    }
}
