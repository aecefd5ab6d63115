//! The built-in arrangements of particles. Their smallest radius is 1 m.

use std::f64::consts::PI;

use glam::DVec2;

use crate::math::random::Random;
use crate::world::World;
use crate::{Backend, Options, Particle, Result, Scene, Simulation};

pub(crate) struct BuiltIn {
    pub name: &'static str,
    pub description: &'static str,
    /// Makes it with this many particles.
    pub world: fn(u32) -> Result<World>,
}

pub(crate) const LAYOUTS: &[BuiltIn] = &[
    BuiltIn {
        name: "dilute-gas",
        description: "Equal discs cover 5% of a square",
        world: |count| mixture(&[(count, 1.0)], 0.05, "wall"),
    },
    BuiltIn {
        name: "dense-gas",
        description: "Equal discs cover 38% of a periodic square",
        world: |count| mixture(&[(count, 1.0)], DENSE_FRACTION, "periodic"),
    },
    BuiltIn { name: "settled-pile", description: "Grains rest in the lower half of a box", world: settled_pile },
    BuiltIn {
        name: "clusters",
        description: "Sixteen dense clumps in a square that is 2% covered",
        world: |count| clumps(count, 4, (f64::from(count) * PI / 0.02).sqrt()),
    },
    BuiltIn {
        name: "blobs",
        description: "Nine dense blobs in a world a million radii wide",
        world: |count| clumps(count, 3, WIDEST),
    },
    BuiltIn {
        name: "ratio-10",
        description: "One disc in 20 is 10 times as wide as the rest",
        world: |count| two_sizes(count, 20, 10.0),
    },
    BuiltIn {
        name: "ratio-100",
        description: "One disc in 1,000 is 100 times as wide as the rest",
        world: |count| two_sizes(count, 1000, 100.0),
    },
    BuiltIn {
        name: "power-law",
        description: "Radii from 1 to 128, with the same area in each doubling",
        world: power_law,
    },
    BuiltIn { name: "strip", description: "A dense gas in an upright strip, eight discs wide", world: strip },
];

/// Fewer particles could not form these layouts.
pub(crate) const MIN_COUNT: u32 = 100;
/// The area fraction of a dense region: near the most that a fill places at random.
const DENSE_FRACTION: f64 = 0.38;
/// About the widest world that the lattice allows these particles, in m.
const WIDEST: f64 = 1e6;

fn filled(size: [f64; 2], edges: &str, fills: impl Iterator<Item = String>) -> Result<World> {
    let fills: String = fills.map(|fill| format!("[[fill]]\n{fill}\n")).collect();
    let text = format!("[world]\nsize = {size:?}\nedges = {edges:?}\ngravity = [0, 0]\n{fills}");
    Ok(Scene::from_toml(&text)?.world().clone())
}

/// A square of randomly placed discs at an area `fraction`. `kinds` holds (count, radius), largest first.
fn mixture(kinds: &[(u32, f64)], fraction: f64, edges: &str) -> Result<World> {
    let area: f64 = kinds.iter().map(|&(count, radius)| f64::from(count) * PI * radius * radius).sum();
    let fills = kinds.iter().map(|(count, radius)| format!("count = {count}\nradius = {radius:?}"));
    filled([(area / fraction).sqrt(); 2], edges, fills)
}

fn two_sizes(count: u32, one_in: u32, ratio: f64) -> Result<World> {
    let large = count.div_ceil(one_in);
    mixture(&[(large, ratio), (count - large, 1.0)], DENSE_FRACTION, "wall")
}

/// In steps of a quarter of a doubling. The number of discs larger than a radius falls as its square.
fn power_law(count: u32) -> Result<World> {
    let at_least =
        |step: i32| if step > 28 { 0 } else { (f64::from(count) * libm::exp2(-0.5 * f64::from(step))) as u32 };
    let kinds = (0..=28).rev().map(|step| (at_least(step) - at_least(step + 1), libm::exp2(0.25 * f64::from(step))));
    mixture(&kinds.filter(|&(count, _)| count > 0).collect::<Vec<_>>(), DENSE_FRACTION, "wall")
}

/// Round clumps, each somewhere in its own square of a grid of `across` by `across`.
fn clumps(count: u32, across: u32, side: f64) -> Result<World> {
    let (clumps, pitch) = (across * across, side / f64::from(across));
    let fill = |index: u32| {
        let share = count / clumps + u32::from(index < count % clumps);
        let radius = (f64::from(share) / DENSE_FRACTION).sqrt() + 1.0;
        let square = DVec2::new(f64::from(index % across), f64::from(index / across));
        let DVec2 { x, y } = square * pitch + radius + Random::new(1).in_square(index.into()) * (pitch - 2.0 * radius);
        format!("count = {share}\nradius = 1\nregion = {{ circle = {:?} }}", [x, y, radius])
    };
    filled([side; 2], "wall", (0..clumps).map(fill))
}

/// The strip is 16 m wide, or wider if it would otherwise be too long for the lattice.
fn strip(count: u32) -> Result<World> {
    let area = f64::from(count) * PI / DENSE_FRACTION;
    let width = (area / WIDEST).max(16.0);
    filled([width, area / width], "wall", std::iter::once(format!("count = {count}\nradius = 1")))
}

/// Settling a million grains would take minutes. So the solver settles a few, and a block cut from those is repeated.
fn settled_pile(count: u32) -> Result<World> {
    const BLOCK: DVec2 = DVec2::new(64.0, 48.0);
    let scene = Scene::from_toml(
        "world = { size = [64, 100], gravity = [0, -200], edges = { left = 'periodic', right = 'periodic' } }
         materials.default.restitution = 0
         fill = [{ count = 900, radius = [1, 1.25] }]",
    )?;
    let mut simulation = Simulation::new(&scene, Options::default().backend(Backend::Cpu))?;
    (0..90).try_for_each(|_| simulation.step())?;
    let mut block = simulation.particles()?;
    block.retain(|grain| grain.position[1] < BLOCK.y);
    block.sort_by(|a, b| a.position[1].total_cmp(&b.position[1]));

    let blocks = (count as usize).div_ceil(block.len());
    let columns = blocks.isqrt();
    let copy = |id: usize| {
        // A row of blocks fills from the floor up, so that the pile's top is level.
        let (column, layer) = (id % columns, id / columns);
        let (grain, row) = (block[layer % block.len()], layer / block.len());
        let position = DVec2::from(grain.position) + BLOCK * DVec2::new(column as f64, row as f64);
        Particle { id: id as u64, position: position.into(), ..grain }
    };
    let size = BLOCK * DVec2::new(columns as f64, 2.0 * blocks.div_ceil(columns) as f64);
    Ok(World { particles: (0..count as usize).map(copy).collect(), ..World::new(size) })
}
