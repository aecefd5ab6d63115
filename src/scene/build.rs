//! Gathers a scene's particles into its world, and traces a broken limit back to the line that broke it.

use std::f64::consts::PI;
use std::ops::Range;
use std::path::{Path, PathBuf};

use glam::DVec2;

use super::fill::{self, Amount, Fill};
use super::links::{self, Batch, Beadwork, Glue, Site};
use super::node::{Node, Value};
use super::shape::Shapes;
use super::{emitter, obstacle, placement, rule, scale, settings, traits};
use crate::common::bounds::Bounds;
use crate::common::memory;
use crate::common::sort::SortRarely;
use crate::formats::import;
use crate::world::limits::{self, MAX_PARTICLES, Violation};
use crate::world::things::Traits;
use crate::world::{Particle, World};
use crate::{Error, Pose, Result};

/// A scene scaled down to this many particles or fewer is enlarged until they fit: small regions pack badly at edges.
const FEW_PARTICLES: usize = 1000;
/// Just under the least memory that a run takes: 216 bytes a particle on the CPU, with no contacts. In a
/// browser, running out loses every simulation of the page, so there it allows for contacts, pictures and snapshots too.
const BYTES_PER_PARTICLE: u64 = if cfg!(target_arch = "wasm32") { 1600 } else { 200 };

/// The source of a range of consecutive particles, for error messages.
#[derive(Clone)]
enum Source<'a> {
    /// A `[[particle]]`, a `[[fill]]`, or a section of beads.
    Section(&'a Node),
    /// A table, and the line of each of its particles.
    Table(PathBuf, Vec<usize>),
}

/// The links of an import.
#[derive(Clone)]
struct Imported<'a> {
    ids: Range<usize>,
    /// Those that its file has.
    own: Option<Batch<'a>>,
    glue: Option<Glue<'a>>,
}

#[derive(Clone)]
struct Builder<'a> {
    root: &'a Node,
    folder: &'a Path,
    /// The count that the scene is rescaled to, if it has beads. Its fills' shares must wait for those.
    count: Option<usize>,
    /// That of the smallest particle, in the scene's own lengths.
    min_radius: f64,
    imports: Vec<Imported<'a>>,
    world: World,
    /// The id of each source's first particle, in order.
    sources: Vec<(usize, Source<'a>)>,
    /// The section that made each obstacle.
    obstacle_sections: Vec<&'a Node>,
    fills: Vec<Fill<'a>>,
    warnings: Vec<String>,
}

/// The world of the scene `root`, rescaled to `count` particles if that is given, and any warnings.
pub(super) fn world(root: &Node, folder: &Path, count: Option<usize>) -> Result<(World, Vec<String>)> {
    let world = settings::empty_world(root)?;
    let mut fills: Vec<_> =
        root.sections("fill")?.iter().map(|node| Fill::read(node, &world)).collect::<Result<_>>()?;
    // Lines and then solids go first, so that the other fills keep clear of them.
    fills.sort_rarely_by_key(|fill| (!fill.is_line, fill.amount != Amount::Solid));
    let mut builder = Builder {
        root,
        folder,
        count: count.filter(|_| links::has_beads(root)),
        min_radius: f64::INFINITY,
        imports: Vec::new(),
        world,
        sources: Vec::new(),
        obstacle_sections: Vec::new(),
        fills,
        warnings: Vec::new(),
    };
    root.sections("particle")?.iter().try_for_each(|node| builder.add_particle(node))?;
    root.sections("import")?.iter().try_for_each(|node| builder.add_import(node, folder))?;

    let is_counted = builder.count.is_none() && builder.fills.iter().all(|fill| fill.amount == Amount::Count);
    let beads = if is_counted { [0; 3] } else { builder.count_fills(folder)? };
    let listed = builder.world.particles.len();
    let mut factor = match builder.count {
        Some(count) => scale::factor_with_beads(count, listed, beads, &builder.fills),
        None => count.map_or(Ok(1.0), |count| scale::share_count(count, listed, &mut builder.fills))?,
    };
    builder.add_shapes(folder, factor)?;
    rule::read_all(root, &mut builder.world)?;
    super::joint::read_all(root, &mut builder.world, &[])?;

    let keeps_fraction =
        builder.fills.iter().any(|fill| matches!(fill.amount, Amount::AreaFraction(_) | Amount::Solid));
    while count.is_some_and(|count| count <= FEW_PARTICLES) && factor < 1.0 && !keeps_fraction {
        match builder.clone().finish(factor, false) {
            Ok(built) => return Ok(built),
            Err(_) => factor = (factor * 1.1).min(1.0),
        }
    }
    builder.finish(factor, true)
}

/// The mass of a disc of this material, in kg.
pub(super) fn mass_of(world: &World, material: usize, radius: f64) -> f64 {
    world.materials[material].density * PI * radius * radius
}

/// Gives these traits to the particles that are added next.
pub(super) fn begin_run(world: &mut World, traits: Traits) {
    let first = world.particles.len();
    world.traits.pop_if(|run| run.0 == first);
    if world.traits_of(first) != traits {
        world.traits.push((first, traits));
    }
}

/// An error for a limit that the table `node` breaks. It points at the offending key, if the table has it.
pub(super) fn blame(node: &Node, violation: &Violation) -> Error {
    node.get(violation.key).unwrap_or(node).place.error(format!("in `{}`, {}", node.path, violation.message))
}

impl<'a> Builder<'a> {
    fn add_particle(&mut self, node: &'a Node) -> Result<()> {
        node.allow_keys(&[&["position", "velocity", "spin", "radius", "mass"], &traits::KEYS[..]].concat())?;
        begin_run(&mut self.world, traits::read(node)?);
        let id = self.world.particles.len();
        let position = node.require("position")?.vector()?.into();
        let radius = node.require("radius")?.number(Bounds::POSITIVE)?;
        let material = settings::material_of(node, &self.world)?;
        let mass = node.number_or("mass", Bounds::POSITIVE, mass_of(&self.world, material, radius))?;
        let velocity = node.vector_or("velocity", DVec2::ZERO)?.into();
        let spin = node.angle_or("spin", 0.0)?;
        self.sources.push((id, Source::Section(node)));
        self.world.particles.push(Particle { id: id as u64, position, velocity, spin, radius, mass, material });
        Ok(())
    }

    fn add_import(&mut self, node: &'a Node, folder: &Path) -> Result<()> {
        node.allow_keys(&[&["file", "bond", "links"], &traits::KEYS[..]].concat())?;
        begin_run(&mut self.world, traits::read(node)?);
        let (file, fallback) = (node.require("file")?, settings::material_of(node, &self.world)?);
        let names = settings::material_names(&self.world);
        let read;
        let (path, table) = if let Value::Import(path, table) = &file.value {
            (path.clone(), table)
        } else {
            let path = folder.join(file.text()?);
            read = import::read(&path, &names).map_err(|error| match error {
                Error::File { .. } => file.error(format!("cannot be read: {error}")),
                error => error,
            })?;
            (path, &read)
        };
        let index_of = |name: &String| {
            let lost = || file.error(format!("has particles of `{name}`, which is not among the materials"));
            names.iter().position(|known| known == name).ok_or_else(lost)
        };
        let materials: Vec<_> = table.materials.iter().map(index_of).collect::<Result<_>>()?;
        self.warnings.extend_from_slice(&table.warnings);
        table.check_tilt(&path, &self.world)?;
        let first = self.world.particles.len();
        check_total(node, first + table.rows.len())?;
        check_memory(node, first + table.rows.len())?;
        let World { origin, size, .. } = self.world;
        let cell = import::Cell { origin, size, periodic: [0, 1].map(|axis| self.world.is_periodic(axis)) };
        self.warnings.extend(wrapping_warning(&path, table, cell));
        for (id, row) in (first as u64..).zip(&table.rows) {
            let (import::Row { velocity, spin, radius, .. }, position) = (*row, cell.wrap(row.position));
            let material = row.material.map_or(fallback, |index| materials[index]);
            let mass = row.mass.unwrap_or_else(|| mass_of(&self.world, material, radius));
            self.world.particles.push(Particle { id, position, velocity, spin, radius, mass, material });
        }
        let own = links::of_import(node, (path.clone(), &table.bonds), first, &mut self.warnings)?;
        self.imports.push(Imported { ids: first..self.world.particles.len(), own, glue: Glue::read(node)? });
        self.sources.push((first, Source::Table(path, table.rows.iter().map(|row| row.line).collect())));
        Ok(())
    }

    /// Counts the discs of each fill, in a copy of the scene at its own scale. Returns its beads' [growth](Beadwork).
    fn count_fills(&mut self, folder: &Path) -> Result<[usize; 3]> {
        let mut copy = self.clone();
        copy.add_shapes(folder, 1.0)?;
        obstacle::roughen_all(&mut copy.world, &copy.obstacle_sections)?;
        let beadwork = copy.add_beads(1.0)?;
        copy.check()?;
        fill::count_all(&mut copy.fills, &mut copy.world, &beadwork.insides)?;
        self.fills = copy.fills;
        Ok(beadwork.growth)
    }

    /// Reads everything that has a shape, with curves fine enough for the scene to be stretched by `factor`.
    fn add_shapes(&mut self, folder: &Path, factor: f64) -> Result<()> {
        let radii = self.world.particles.iter().map(|particle| particle.radius);
        let radii = radii.chain(self.fills.iter().map(|fill| fill.sizes.range()[0]));
        let radii = radii.chain([links::min_radius(self.root, self.world.size.min_element())]);
        self.min_radius = radii.fold(emitter::min_radius(self.root), f64::min) / factor.max(1.0);
        let mut shapes = Shapes { folder, min_radius: self.min_radius, warnings: Vec::new() };
        self.obstacle_sections = obstacle::read_all(self.root, &mut self.world, &mut shapes)?;
        self.world.emitters = emitter::read_all(self.root, &self.world, &mut shapes)?;
        self.fills.iter_mut().try_for_each(|fill| fill.read_shape(&mut shapes))?;
        self.warnings.append(&mut shapes.warnings);
        Ok(())
    }

    /// Calls `read` with the world as it is so far, which has been stretched by `factor`.
    fn on_site<T>(&mut self, factor: f64, read: impl FnOnce(&Site, &mut Shapes) -> Result<T>) -> Result<T> {
        let world = &self.world;
        let particle = &|id: u64| world.particles.get(id as usize).copied();
        let body = &|index: usize| {
            world.obstacles.get(index).filter(|it| it.body.is_some()).map(|it| Pose::new(it.pivot.into(), 0.0))
        };
        let mut shapes = Shapes { folder: self.folder, min_radius: self.min_radius, warnings: Vec::new() };
        let result = read(&Site { world, factor, first_id: world.particles.len() as u64, particle, body }, &mut shapes);
        self.warnings.append(&mut shapes.warnings);
        result
    }

    /// Adds the beads of the ropes, sheets and blobs, and returns the rest of those.
    fn add_beads(&mut self, factor: f64) -> Result<Beadwork<'a>> {
        let root = self.root;
        let mut beadwork = self.on_site(factor, |site, shapes| Beadwork::read(root, site, shapes))?;
        self.sources.extend(beadwork.sections.iter().map(|&(first, section)| (first, Source::Section(section))));
        for (bead, traits) in std::mem::take(&mut beadwork.beads) {
            begin_run(&mut self.world, traits);
            self.world.particles.push(bead);
        }
        Ok(beadwork)
    }

    /// Adds every link, in the order of their ids. The world has all its particles, of which the fills' are the last.
    /// The first `listed` are those that the scene lists or imports.
    fn add_links(&mut self, listed: usize, of_beads: Vec<Batch<'a>>, factor: f64) -> Result<()> {
        let (root, folder) = (self.root, self.folder);
        let mut batches = self.on_site(factor, |site, _| links::read_all(root, site, folder))?;
        if self.count.is_some() && factor != 1.0 {
            batches.iter().try_for_each(|batch| batch.check_ids_stay(listed))?;
        }
        let mut shapes = Shapes { folder, min_radius: self.min_radius, warnings: Vec::new() };
        for Imported { ids, own, glue } in &self.imports {
            batches.extend(own.clone().map(|own| own.stretched(factor)));
            if let Some(glue) = glue {
                batches.push(glue.bond(&self.world, (ids.clone(), factor), own.as_ref(), &mut self.warnings)?);
                glue.anchor(&mut self.world, ids.clone(), &mut shapes, factor)?;
            }
        }
        batches.extend(of_beads);
        let mut first = self.world.particles.len() - self.fills.iter().map(|fill| fill.count).sum::<usize>();
        for fill in &self.fills {
            let ids = first..first + fill.count;
            first = ids.end;
            if let Some(glue) = fill.glue.filter(|_| fill.count > 0) {
                batches.push(glue.bond(&self.world, (ids.clone(), 1.0), None, &mut self.warnings)?);
                glue.anchor(&mut self.world, ids, &mut shapes, factor)?;
            }
        }
        self.warnings.append(&mut shapes.warnings);
        self.world.with_places(|set, places| links::add_all(&batches, set, places))
    }

    /// Stretches the scene by `factor`, places its fills and checks the whole.
    fn finish(mut self, factor: f64, may_relax: bool) -> Result<(World, Vec<String>)> {
        scale::stretch(&mut self.world, &mut self.fills, factor);
        obstacle::roughen_all(&mut self.world, &self.obstacle_sections)?;
        let (listed, beadwork) = (self.world.particles.len(), self.add_beads(factor)?);
        let mut total = self.world.particles.len();
        self.count.map(|count| scale::share_count(count, total, &mut self.fills)).transpose()?;
        for fill in &self.fills {
            total += fill.count;
            check_total(fill.node, total)?;
        }
        if let Some(largest) = self.fills.iter().max_by_key(|fill| fill.count) {
            check_memory(largest.node, total)?;
        }
        // Fills rely on what is already there being within the limits.
        self.check()?;
        placement::check_crowding(&self.world, total).map_err(|violation| self.trace(violation))?;
        placement::check_outside_obstacles(&self.world, &self.obstacle_sections)
            .map_err(|violation| self.trace(violation))?;
        let mut first = self.world.particles.len();
        for fill in &self.fills {
            self.sources.push((first, Source::Section(fill.node)));
            first += fill.count;
        }
        self.warnings.extend(fill::place_all(&self.fills, &mut self.world, &beadwork.insides, may_relax)?);
        self.add_links(listed, beadwork.batches, factor)?;
        self.check()?;
        Ok((self.world, self.warnings))
    }

    fn check(&self) -> Result<()> {
        limits::check(&self.world).map_err(|violation| self.trace(violation))
    }

    /// The `stiffness` key of the stiffest material.
    fn greatest_stiffness(&self) -> Option<&Node> {
        let stiffest = self.world.stiffest()?;
        let mut materials = self.world.materials.iter().filter(|material| material.elasticity == Some(stiffest));
        materials.find_map(|material| self.root.get("materials")?.get(&material.name)?.get("stiffness"))
    }

    /// The error that points at what broke a limit.
    fn trace(&self, violation: Violation) -> Error {
        let Violation { particle: index, key, ref message } = violation;
        if ["field", "obstacle", "body", "joint", "emitter", "rule"].contains(&key) {
            let section = index.and_then(|index| match key {
                "obstacle" | "body" => self.obstacle_sections.get(index).copied(),
                _ => self.root.sections(key).ok()?.get(index),
            });
            return match section {
                Some(section) => obstacle::named(section, blame(section, &violation)),
                None => self.root.get(key).unwrap_or(self.root).place.error(message),
            };
        }
        if let Some(node) = self.greatest_stiffness().filter(|_| key == "materials") {
            return node.place.error(message);
        }
        let made = index.and_then(|id| {
            let (first, source) = self.sources.iter().rfind(|&&(first, _)| first <= id)?;
            Some((source, id - first))
        });
        match made {
            None => blame(self.root.get("world").unwrap_or(self.root), &violation),
            Some((Source::Section(node), _)) => blame(node, &violation),
            Some((Source::Table(path, lines), index)) => {
                Error::Input(format!("{}: row {}: {message}", path.display(), lines[index]))
            }
        }
    }
}

/// Wrapping particles into a periodic `world` may hide a wrong unit, unless the file's own box is that size.
fn wrapping_warning(path: &Path, table: &import::Import, world: import::Cell) -> Option<String> {
    if table.cell.is_some_and(|own| own.size.abs_diff_eq(world.size, 1e-6 * world.size.min_element())) {
        return None;
    }
    let row = table.rows.iter().find(|row| world.wrap(row.position) != row.position)?;
    Some(format!(
        "{}: positions past the periodic sides are wrapped into the world, as in row {}",
        path.display(),
        row.line
    ))
}

pub(super) fn check_total(node: &Node, total: usize) -> Result<()> {
    if total > MAX_PARTICLES {
        return Err(node.error(format!("brings the scene to {total} particles, and it holds at most {MAX_PARTICLES}")));
    }
    Ok(())
}

pub(super) fn check_memory(node: &Node, total: usize) -> Result<()> {
    let needed = total as u64 * BYTES_PER_PARTICLE;
    let room = memory::room_for(needed);
    if room < needed {
        let [needed_gb, room_gb] = [needed, room].map(|bytes| bytes as f64 / 1e9);
        return Err(node.error(format!(
            "brings the scene to {total} particles, which need {needed_gb:.2} GB of memory or more; this process can \
             have {room_gb:.2} GB, in which at most {} would fit",
            room / BYTES_PER_PARTICLE
        )));
    }
    Ok(())
}
