//! Gathers a scene's particles into its world, and traces a broken limit back to the line that broke it.

use std::f64::consts::PI;
use std::path::{Path, PathBuf};

use glam::DVec2;

use super::fill::Fill;
use super::node::Node;
use super::random::Random;
use super::{scale, settings};
use crate::formats::bounds::Bounds;
use crate::formats::import;
use crate::world::limits::{self, MOST_PARTICLES, Violation};
use crate::world::{Particle, World};
use crate::{Error, Result};

/// Scaled down to this many particles or fewer, a region may lose so much to its edges that it needs more room.
const FEW_PARTICLES: usize = 1000;

/// What made a run of particles.
#[derive(Clone)]
enum Maker<'a> {
    /// A `[[particle]]` or a `[[fill]]`.
    Section(&'a Node),
    /// A table, and the line of each of its particles.
    Table(PathBuf, Vec<usize>),
}

#[derive(Clone)]
struct Builder<'a> {
    root: &'a Node,
    world: World,
    /// The id of each maker's first particle, in order.
    makers: Vec<(usize, Maker<'a>)>,
    fills: Vec<Fill<'a>>,
    warnings: Vec<String>,
}

/// The world of the scene `root`, rescaled to `count` particles if that is given, and any warnings.
pub(super) fn world(root: &Node, folder: &Path, count: Option<usize>) -> Result<(World, Vec<String>)> {
    let world = settings::empty_world(root)?;
    let fills = root.sections("fill")?.iter().map(|node| Fill::read(node, &world)).collect::<Result<_>>()?;
    let mut builder = Builder { root, world, makers: Vec::new(), fills, warnings: Vec::new() };
    root.sections("particle")?.iter().try_for_each(|node| builder.add_particle(node))?;
    root.sections("import")?.iter().try_for_each(|node| builder.add_import(node, folder))?;

    let Some(count) = count else { return builder.finish(1.0) };
    let mut factor = scale::share_count(count, builder.world.particles.len(), &mut builder.fills)?;
    while count <= FEW_PARTICLES && factor < 1.0 {
        match builder.clone().finish(factor) {
            Ok(built) => return Ok(built),
            Err(_) => factor = (factor * 1.1).min(1.0),
        }
    }
    builder.finish(factor)
}

/// The mass of a disc of this material, in kg.
pub(super) fn mass_of(world: &World, material: usize, radius: f64) -> f64 {
    world.materials[material].density * PI * radius * radius
}

/// The error for a violation by what the table `node` describes. It points at the key, if the table has it.
pub(super) fn blame(node: &Node, violation: &Violation) -> Error {
    node.get(violation.key).unwrap_or(node).place.error(format!("in `{}`, {}", node.path, violation.message))
}

impl<'a> Builder<'a> {
    fn add_particle(&mut self, node: &'a Node) -> Result<()> {
        node.allow_keys(&["position", "velocity", "spin", "radius", "mass", "material"])?;
        let id = self.world.particles.len();
        let position = node.require("position")?.vector()?.into();
        let radius = node.require("radius")?.number(Bounds::POSITIVE)?;
        let material = settings::material_of(node, &self.world)?;
        let mass = node.number_or("mass", Bounds::POSITIVE, mass_of(&self.world, material, radius))?;
        let velocity = node.vector_or("velocity", DVec2::ZERO)?.into();
        let spin = node.number_or("spin", Bounds::ANY, 0.0)?;
        self.makers.push((id, Maker::Section(node)));
        self.world.particles.push(Particle { id: id as u64, position, velocity, spin, radius, mass, material });
        Ok(())
    }

    fn add_import(&mut self, node: &Node, folder: &Path) -> Result<()> {
        node.allow_keys(&["file", "material"])?;
        let (file, fallback) = (node.require("file")?, settings::material_of(node, &self.world)?);
        let path = folder.join(file.text()?);
        let table = import::read(&path, &settings::material_names(&self.world)).map_err(|error| match error {
            Error::File { .. } => file.error(format!("cannot be read: {error}")),
            error => error,
        })?;
        self.warnings.extend(table.warnings);
        let first = self.world.particles.len();
        check_total(node, first + table.rows.len())?;
        for (id, row) in (first as u64..).zip(&table.rows) {
            let import::Row { position, velocity, spin, radius, .. } = *row;
            let material = row.material.unwrap_or(fallback);
            let mass = row.mass.unwrap_or_else(|| mass_of(&self.world, material, radius));
            self.world.particles.push(Particle { id, position, velocity, spin, radius, mass, material });
        }
        self.makers.push((first, Maker::Table(path, table.rows.iter().map(|row| row.line).collect())));
        Ok(())
    }

    /// Stretches the scene by `factor`, places its fills and checks the whole.
    fn finish(mut self, factor: f64) -> Result<(World, Vec<String>)> {
        scale::stretch(&mut self.world, &mut self.fills, factor);
        let mut total = self.world.particles.len();
        for fill in &self.fills {
            total += fill.count;
            check_total(fill.node, total)?;
        }
        // Fills rely on what is already there being within the limits.
        self.check()?;
        let random = Random::new(settings::seed(self.root)?);
        for (index, fill) in self.fills.iter().enumerate() {
            self.makers.push((self.world.particles.len(), Maker::Section(fill.node)));
            fill.place(&mut self.world, random.branch(index as u64))?;
        }
        self.check()?;
        Ok((self.world, self.warnings))
    }

    fn check(&self) -> Result<()> {
        let Err(violation) = limits::check(&self.world) else { return Ok(()) };
        let made = violation.particle.and_then(|id| {
            let (first, maker) = self.makers.iter().rfind(|&&(first, _)| first <= id)?;
            Some((maker, id - first))
        });
        Err(match made {
            None if violation.key == "field" => self.root.require("field")?.place.error(violation.message),
            None => blame(self.root.require("world")?, &violation),
            Some((Maker::Section(node), _)) => blame(node, &violation),
            Some((Maker::Table(path, lines), index)) => {
                Error::Input(format!("{}: row {}: {}", path.display(), lines[index], violation.message))
            }
        })
    }
}

fn check_total(node: &Node, total: usize) -> Result<()> {
    if total > MOST_PARTICLES {
        return Err(node.error(format!("brings the scene to {total} particles, and it holds at most {MOST_PARTICLES}")));
    }
    Ok(())
}
