//! Watches a simulation, and makes the sights that a look asks for.

use std::sync::Arc;

use glam::DVec2;

use super::blows::Blows;
use super::crowd::{Crowd, Discs, Pool};
use super::figure::Figure;
use super::palette::{self, COLLIDING, FREE, Legend, MATERIAL_PALETTE, SPEED_PALETTE, Tint, opaque};
use super::scale::Scale;
use super::{Link, Sight, Stage, Tints, cells};
use crate::geometry::{Pose, Shape};
use crate::gpu::device::Gpu;
use crate::scene::view::{Colouring, Look, Overlay};
use crate::simulation::Picture;
use crate::world::World;
use crate::{Result, Simulation};

/// Particles born after the start run through their colours once in this many seconds.
const BAND_TIME: f64 = 4.0;
/// Or in this many, if no emitter sets the pace.
const LEAST_BAND: f64 = 200.0;

pub(crate) struct Observer {
    pub look: Look,
    /// A colour for each id, in place of the look's colouring.
    pub paint: Option<Arc<[Tint]>>,
    gpu: Gpu,
    world: World,
    speeds: Scale,
    /// While the colouring needs them.
    blows: Option<(Blows, Scale)>,
    /// The colour of each id's starting place.
    starts: Arc<[Tint]>,
    /// The emitters' regions.
    regions: Vec<Arc<Shape>>,
    pool: Pool,
    crowd: Arc<Crowd>,
}

impl Observer {
    /// `gpu` is the device that draws, which a simulation on a GPU must share.
    pub fn new(gpu: &Gpu, simulation: &mut Simulation, world: &World, look: Look) -> Result<Self> {
        let mut observer = Self {
            look,
            paint: None,
            gpu: gpu.clone(),
            world: world.clone(),
            speeds: Scale::new(1.0, 0.0),
            blows: None,
            starts: Arc::default(),
            regions: Vec::new(),
            pool: Pool::default(),
            crowd: Arc::default(),
        };
        observer.copy(simulation, true)?;
        let stage = Stage::new(world, simulation.units());
        let falling_speed = (2.0 * world.gravity.abs().dot(world.size)).sqrt();
        let floor = f64::max(0.1 * falling_speed, 1e-3 * stage.units.length * world.frame_rate);
        observer.speeds = Scale::new(floor, simulation.typical_speed());
        observer.starts = starting_places(&observer.crowd);
        Ok(observer)
    }

    pub fn colouring(&self, simulation: &Simulation) -> Colouring {
        let _ = simulation;
        self.look.colouring_in(&self.world)
    }

    /// Call this after every frame: scales and pressures follow the run, whether or not it is drawn.
    pub fn follow(&mut self, simulation: &mut Simulation) -> Result<()> {
        // A queued frame's speeds come late, which would colour the two back ends' pictures differently.
        simulation.finish()?;
        self.speeds.follow(simulation.typical_speed(), 1.0 / self.world.frame_rate);
        if self.needs_blows(simulation) {
            self.copy(simulation, true)?;
            self.follow_blows(simulation);
        } else {
            self.blows = None;
        }
        Ok(())
    }

    /// Call this when the simulation has jumped to another moment.
    pub fn forget(&mut self) {
        self.blows = None;
    }

    /// The simulation as it is. With `fetch`, the sight's crowd is sure to be of this moment too.
    pub fn sight(&mut self, simulation: &mut Simulation, fetch: bool) -> Result<Arc<Sight>> {
        let lined = self.look.overlays.iter().any(|&overlay| overlay != Overlay::Spin);
        let discs = self.copy(simulation, fetch || lined || self.needs_blows(simulation))?;
        let stage = Stage::new(&self.world, simulation.units());
        let (tints, legend) = self.tints(simulation);
        let linked = self.look.shows(Overlay::Normals) || self.look.shows(Overlay::Forces);
        let links = if linked { links(simulation, &self.crowd, &stage)? } else { Vec::new() };
        let orders = simulation.orders();
        let boxes = || cells::boxes(simulation.broad_phase(), &orders.plan.domain(&orders.params), &self.crowd, &stage);
        Ok(Arc::new(Sight {
            boxes: if self.look.shows(Overlay::Cells) { boxes() } else { Vec::new() },
            stage,
            time: simulation.time(),
            discs,
            crowd: self.crowd.clone(),
            top_speed: match (&tints, &legend) {
                (Tints::Speed, Legend::Ramp { top, .. }) => *top,
                _ => self.speeds.top,
            },
            tints,
            legend,
            figures: self.figures(simulation),
            overlays: self.look.overlays.clone(),
            links,
        }))
    }

    fn copy(&mut self, simulation: &mut Simulation, fetch: bool) -> Result<Discs> {
        simulation.finish()?;
        match simulation.picture() {
            Picture::Host { discs, bounds } => {
                self.crowd = Arc::new(Crowd { discs: discs.into(), bounds: bounds.into() });
                Ok(Discs::Host(self.crowd.clone()))
            }
            Picture::Device { discs, bounds, count } => {
                let buffers = self.pool.copy(&self.gpu, discs, bounds, count);
                if fetch {
                    self.crowd = Arc::new(buffers.read(&self.gpu)?);
                }
                Ok(Discs::Device(buffers))
            }
        }
    }

    fn needs_blows(&self, simulation: &Simulation) -> bool {
        self.paint.is_none() && matches!(self.colouring(simulation), Colouring::Pressure | Colouring::Colliding)
    }

    fn follow_blows(&mut self, simulation: &Simulation) {
        let (units, frame_time) = (simulation.units(), 1.0 / self.world.frame_rate);
        let (mut blows, scale) =
            self.blows.take().map_or((Blows::default(), None), |(blows, scale)| (blows, Some(scale)));
        blows.follow(&self.crowd, &simulation.orders().params, (frame_time / units.time) as f32);
        let typical = f64::from(blows.typical_pressure()) * pressure_unit(simulation);
        let mut scale = scale.unwrap_or(Scale::new(1e-9 * pressure_unit(simulation), typical));
        scale.follow(typical, frame_time);
        self.blows = Some((blows, scale));
    }

    fn tints(&mut self, simulation: &Simulation) -> (Tints, Legend) {
        if let Some(tints) = self.paint.clone() {
            return (Tints::ById { tints, band: None }, Legend::Swatches(Vec::new()));
        }
        if self.needs_blows(simulation) && self.blows.is_none() {
            self.follow_blows(simulation);
        }
        let ramp = |palette, top, unit| Legend::Ramp { palette, top, unit };
        let swatch = |(name, colour): (&str, _)| (name.to_owned(), colour);
        let world = &self.world;
        match (self.colouring(simulation), &self.blows) {
            (Colouring::Material, _) => {
                let colours = material_colours(world);
                let names = world.materials.iter().map(|material| material.name.as_str());
                let legend = Legend::Swatches(names.zip(colours.iter().copied()).map(swatch).collect());
                (Tints::ByKind(colours.into_iter().map(opaque).collect()), legend)
            }
            (Colouring::Start, _) => {
                let rate: f64 = world.emitters.iter().map(|emitter| emitter.rate).sum();
                (
                    Tints::ById { tints: self.starts.clone(), band: Some(LEAST_BAND.max(BAND_TIME * rate)) },
                    Legend::Places,
                )
            }
            (Colouring::Pressure, Some((blows, scale))) => {
                let (colours, top) = (palette::pressure_palette(), self.look.top.unwrap_or(scale.top));
                let per_top = pressure_unit(simulation) / top;
                let tints =
                    blows.by_slot.iter().map(|blow| palette::along(&colours, f64::from(blow.pressure) * per_top));
                (Tints::BySlot(tints.map(opaque).collect()), ramp(colours, top, "N/m"))
            }
            (Colouring::Colliding, Some((blows, _))) => {
                let tints = blows.by_slot.iter().map(|blow| opaque(if blow.colliding { COLLIDING } else { FREE }));
                let legend = Legend::Swatches([("colliding", COLLIDING), ("free", FREE)].map(swatch).into());
                (Tints::BySlot(tints.collect()), legend)
            }
            _ => (Tints::Speed, ramp(SPEED_PALETTE, self.look.top.unwrap_or(self.speeds.top), "m/s")),
        }
    }

    fn figures(&mut self, simulation: &Simulation) -> Vec<Figure> {
        let world = &self.world;
        if !self.regions.iter().map(|region| &**region).eq(world.emitters.iter().map(|emitter| &emitter.region)) {
            self.regions = world.emitters.iter().map(|emitter| emitter.region.clone().into()).collect();
        }
        let obstacles = world.obstacles.iter().map(|obstacle| {
            let moved = obstacle.motion.as_ref().map_or_else(Default::default, |motion| motion.at(simulation.time()));
            let pose = Pose { position: (obstacle.pivot + moved.truncate()).into(), angle: moved.z };
            let colour = obstacle.colour.or(obstacle.material.and_then(|material| world.materials[material].colour));
            Figure::of_obstacle(obstacle, pose, true, colour)
        });
        let emitters = world.emitters.iter().zip(&self.regions);
        obstacles.chain(emitters.map(|(emitter, region)| Figure::of_emitter(emitter, region.clone()))).collect()
    }
}

/// N/m in the solver's unit of pressure.
fn pressure_unit(simulation: &Simulation) -> f64 {
    let units = simulation.units();
    units.mass / (units.time * units.time)
}

fn material_colours(world: &World) -> Vec<[u8; 3]> {
    let usual = MATERIAL_PALETTE.iter().cycle();
    world.materials.iter().zip(usual).map(|(material, usual)| material.colour.unwrap_or(*usual)).collect()
}

/// A colour for each id, from its place in the box round all the particles.
fn starting_places(crowd: &Crowd) -> Arc<[Tint]> {
    let places = crowd.iter().map(|(id, disc)| (id as usize, disc.position.as_dvec2()));
    let (count, low, high) = places.clone().fold((0, DVec2::MAX, DVec2::MIN), |(count, low, high), (id, place)| {
        (count.max(id + 1), low.min(place), high.max(place))
    });
    let mut tints = vec![Tint::default(); count];
    places.for_each(|(id, place)| tints[id] = opaque(palette::by_place((place - low) / (high - low).max(DVec2::ONE))));
    tints.into()
}

fn links(_: &mut Simulation, _: &Crowd, _: &Stage) -> Result<Vec<Link>> {
    Ok(Vec::new())
}
