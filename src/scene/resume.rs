//! A checkpoint as a scene, with what `--set` may change in it.

use std::path::Path;
use std::sync::Arc;

use super::node::Node;
use super::{Overrides, Scene, settings};
use crate::world::World;
use crate::world::look::Look;
use crate::{Error, Particle, Result, Snapshot};

const WORLD_KEYS: [&str; 7] = ["gravity", "gravity_spin", "wall_material", "substeps", "max_overlap", "sleep", "seed"];
const MATERIAL_KEYS: [&str; 4] = ["restitution", "friction", "rolling_friction", "colour"];

/// Applies a changed world to a snapshot.
pub(crate) type EditWorld = fn(Snapshot, World) -> Result<Snapshot>;

pub(super) fn load(name: &str, path: &Path, overrides: &Overrides, edit: EditWorld) -> Result<Scene> {
    if overrides.count.is_some() {
        return Err(Error::Input(format!("{}: --count rescales fills, and a checkpoint has none", path.display())));
    }
    let mut changes = Node::parse(name, "")?;
    overrides.apply(&mut changes)?;
    allow(&changes, &["world", "materials", "view"])?;
    let mut snapshot = Snapshot::load(path)?;
    if changes.get("world").or(changes.get("materials")).is_some() {
        let world = changed_world(&snapshot, &changes)?;
        snapshot = edit(snapshot, world)?;
    }
    (snapshot.run.name, snapshot.run.look) = (name.into(), Look::read(&changes)?.over(&snapshot.run.look));
    let (world, look, first_frame) = (world_of(&snapshot), snapshot.run.look.clone(), snapshot.frame());
    Ok(Scene { name: name.into(), world, look, warnings: Vec::new(), first_frame, resumed: Some(Arc::new(snapshot)) })
}

fn allow(node: &Node, keys: &[&str]) -> Result<()> {
    let Some((_, fixed)) = node.entries()?.iter().find(|(key, _)| !keys.contains(&key.as_str())) else { return Ok(()) };
    Err(fixed.error(format!(
        "cannot be set in a checkpoint, where these can: {}. To change more, write the particles with --out, and \
         [[import]] them in a scene",
        keys.join(", ")
    )))
}

fn changed_world(snapshot: &Snapshot, changes: &Node) -> Result<World> {
    let mut world = World { gravity: snapshot.gravity(), ..snapshot.run.world.without_particles() };
    if let Some(node) = changes.get("world") {
        allow(node, &WORLD_KEYS)?;
        settings::read_running(node, &mut world)?;
        world.wall_material =
            node.optional("wall_material", |node| settings::material_index(node, &world))?.or(world.wall_material);
    }
    for (name, node) in changes.optional("materials", Node::entries)?.unwrap_or_default() {
        let names = settings::material_names(&world);
        let unknown = || {
            node.error(format!("is no material of the checkpoint; {}", crate::formats::spelling::hint(name, &names)))
        };
        let index = names.iter().position(|known| known == name).ok_or_else(unknown)?;
        allow(node, &MATERIAL_KEYS)?;
        world.materials[index] = settings::material(name, node, &world.materials[index])?;
    }

    Ok(world)
}

/// The checkpoint's current world and particles, for code that inspects a scene without running it.
fn world_of(snapshot: &Snapshot) -> World {
    let Snapshot { run, state, .. } = snapshot;
    let mut world = World { gravity: snapshot.gravity(), ..run.world.without_particles() };
    for (index, (disc, bound)) in state.discs.iter().zip(&state.bounds).enumerate() {
        let kind = run.kinds.0[disc.kind()];
        let particle = run.units.particle(bound.id as usize, disc);
        world.particles.push(Particle { material: kind.material.unwrap_or(0), ..particle });
        if world.traits_of(index) != kind.traits {
            world.traits.push((index, kind.traits));
        }
    }
    world
}
