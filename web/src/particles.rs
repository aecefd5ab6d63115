//! Particles as JavaScript gives and reads them.

use std::time::Duration;

use carom::{Error, Particle, Result, Simulation, Traits};
use js_sys::{Float64Array, Uint32Array};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::host;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct NewParticle {
    position: [f64; 2],
    radius: f64,
    velocity: Option<[f64; 2]>,
    spin: Option<f64>,
    mass: Option<f64>,
    material: Option<String>,
    layers: Option<Vec<u32>>,
    collides_with: Option<Vec<u32>>,
    colour: Option<[u8; 3]>,
    lifetime: Option<f64>,
    pinned: Option<bool>,
    sensor: Option<bool>,
}

/// What is left out stays as it is.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ParticleChange {
    id: u64,
    position: Option<[f64; 2]>,
    velocity: Option<[f64; 2]>,
    spin: Option<f64>,
    radius: Option<f64>,
    mass: Option<f64>,
    material: Option<String>,
}

fn material_named(simulation: &Simulation, name: &str) -> Result<usize> {
    let names = simulation.material_names();
    let unknown = || Error::Input(format!("there is no material `{name}`; this world has {}", names.join(", ")));
    names.iter().position(|&known| known == name).ok_or_else(unknown)
}

pub fn add(simulation: &mut Simulation, new: Vec<NewParticle>) -> Result<Vec<u64>> {
    let convert = |new: NewParticle| {
        let mut particle = Particle::new(new.position, new.radius);
        particle.velocity = new.velocity.unwrap_or_default();
        (particle.spin, particle.mass) = (new.spin.unwrap_or_default(), new.mass.unwrap_or_default());
        particle.material = new.material.map_or(Ok(0), |name| material_named(simulation, &name))?;
        let lifetime = new.lifetime.map(Duration::try_from_secs_f64).transpose();
        let mut traits = Traits::default().pinned(new.pinned == Some(true)).sensor(new.sensor == Some(true));
        traits = new.layers.into_iter().fold(traits, Traits::layers);
        traits = new.collides_with.into_iter().fold(traits, Traits::collides_with);
        traits = new.colour.into_iter().fold(traits, Traits::colour);
        let lifetime = lifetime.map_err(|error| Error::Input(format!("lifetime: {error}")))?;
        Ok((particle, lifetime.into_iter().fold(traits, Traits::lifetime)))
    };
    let particles = new.into_iter().map(convert).collect::<Result<Vec<_>>>()?;
    Ok(simulation.add_each(&particles)?.collect())
}

pub fn change(simulation: &mut Simulation, changes: Vec<ParticleChange>) -> Result<()> {
    let now = simulation.particles_with(&Vec::from_iter(changes.iter().map(|change| change.id)))?;
    let apply = |(change, now): (ParticleChange, Option<Particle>)| {
        let mut it = now.ok_or_else(|| Error::Input(format!("there is no particle {}", change.id)))?;
        (it.position, it.velocity) = (change.position.unwrap_or(it.position), change.velocity.unwrap_or(it.velocity));
        (it.spin, it.radius) = (change.spin.unwrap_or(it.spin), change.radius.unwrap_or(it.radius));
        it.mass = change.mass.unwrap_or(it.mass);
        it.material = change.material.map_or(Ok(it.material), |name| material_named(simulation, &name))?;
        Ok(it)
    };
    let particles = changes.into_iter().zip(now).map(apply).collect::<Result<Vec<_>>>()?;
    simulation.set_particles(&particles)
}

/// Null stands for one that is not in the world.
pub fn list(simulation: &Simulation, particles: impl IntoIterator<Item = Option<Particle>>) -> Value {
    let names = simulation.material_names();
    let object = |Particle { id, position, velocity, spin, radius, mass, material, .. }| {
        json!({
            "id": id, "position": position, "velocity": velocity, "spin": spin, "radius": radius, "mass": mass,
            "material": names[material],
        })
    };
    particles.into_iter().map(|particle| particle.map_or(Value::Null, object)).collect()
}

/// Attaches every particle, as a typed array for each column.
pub fn attach_columns(simulation: &mut Simulation) -> Result<()> {
    let particles = simulation.particles()?;
    let ids: Vec<_> = particles.iter().map(|particle| particle.id as u32).collect();
    host::attach("id", &Uint32Array::from(&ids[..]));
    let column = |name, value: fn(&Particle) -> f64| {
        host::attach(name, &Float64Array::from(&Vec::from_iter(particles.iter().map(value))[..]));
    };
    column("x", |it| it.position[0]);
    column("y", |it| it.position[1]);
    column("vx", |it| it.velocity[0]);
    column("vy", |it| it.velocity[1]);
    column("spin", |it| it.spin);
    column("radius", |it| it.radius);
    column("mass", |it| it.mass);
    Ok(())
}
