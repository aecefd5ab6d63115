//! The two scenes. Carom places the particles, and every engine starts from its frame 0.

use std::f64::consts::PI;

use carom::Particle;
use clap::ValueEnum;

/// Simulated time per frame, in s.
pub const FRAME_TIME: f32 = 1.0 / 60.0;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Kind {
    /// 100,000 elastic discs at area fraction 0.3, for 120 frames
    Gas,
    /// 10,000 inelastic discs settling 200 deep, for 600 frames
    Pile,
}

/// Frictionless discs in a walled box whose lower left corner is the origin.
pub struct Scene {
    pub name: &'static str,
    pub frames: u32,
    /// Width and height, in m.
    pub size: [f64; 2],
    /// Downwards, in m/s².
    pub gravity: f64,
    pub restitution: f64,
    pub carom: carom::Scene,
    /// The particles at frame 0.
    pub particles: Vec<Particle>,
}

/// A wall as a solid box, in m.
pub struct Wall {
    pub centre: [f32; 2],
    pub half_size: [f32; 2],
}

impl Scene {
    pub fn new(kind: Kind) -> carom::Result<Self> {
        let (name, frames, size, gravity, restitution, discs) = match kind {
            Kind::Gas => {
                let (count, radius, area_fraction) = (100_000, 0.05, 0.3);
                let side = radius * (f64::from(count) * PI / area_fraction).sqrt();
                let fill = format!("[[fill]]\ncount = {count}\nradius = {radius}\nmass = 1\nvelocity_spread = 0.5\n");
                ("gas", 120, [side, side], 0.0, 1.0, fill)
            }
            Kind::Pile => ("pile", 600, [5.0, 35.0], 9.81, 0.0, jittered_lattice(50, 200)),
        };
        let carom = carom::Scene::from_toml(&format!(
            "[world]\nsize = {size:?}\ngravity = [0, -{gravity:?}]\nsleep = false\n\
             [materials.default]\nrestitution = {restitution}\nfriction = 0\n{discs}"
        ))?;
        let particles = crate::engine::carom::start(&carom)?.particles()?;
        Ok(Self { name, frames, size, gravity, restitution, carom, particles })
    }

    /// The four walls, 1 m thick so that no disc can step over one.
    pub fn walls(&self) -> [Wall; 4] {
        let [width, height] = self.size.map(|side| side as f32);
        let level = |y| Wall { centre: [width / 2.0, y], half_size: [width / 2.0 + 1.0, 0.5] };
        let upright = |x| Wall { centre: [x, height / 2.0], half_size: [0.5, height / 2.0 + 1.0] };
        [level(-0.5), level(height + 0.5), upright(-0.5), upright(width + 0.5)]
    }
}

/// TOML for discs of radius 0.04 to 0.05 m, each shifted sideways within its cell of a 0.1 m lattice.
fn jittered_lattice(columns: u32, rows: u32) -> String {
    // Knuth's 64-bit linear congruential generator: the same pile on every platform, with no dependency.
    let mut state = 1_u64;
    let mut uniform = |low: f64, high: f64| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        low + (high - low) * (state >> 11) as f64 / (1_u64 << 53) as f64
    };
    (0..columns * rows)
        .map(|index| {
            let radius = uniform(0.04, 0.05);
            let x = 0.1 * f64::from(index % columns) + 0.05 + (0.05 - radius) * uniform(-1.0, 1.0);
            let y = 0.1 * f64::from(index / columns) + 0.05;
            format!("[[particle]]\nposition = [{x}, {y}]\nradius = {radius}\nmass = 1\n")
        })
        .collect()
}
