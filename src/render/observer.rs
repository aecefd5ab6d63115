//! Captures render states from a simulation, with the colours and overlays that a `Look` asks for.

use std::collections::HashMap;
use std::sync::Arc;

use glam::DVec2;

use super::colourer::Colourer;
use super::figure::{Figure, SpriteInstance};
use super::palette::{Legend, Tint};
use super::pool::{Buffers, Pool};
use super::pressures::Pressures;
use super::render_state::Discs;
use super::{HostParticles, RenderState, Tints, WorldSpace, overlay_data};
use crate::backend::gpu::GpuBackend;
use crate::backend::gpu::device::Gpu;
use crate::geometry::Shape;
use crate::simulation::Focus;
use crate::world::look::{Look, Overlay};
use crate::world::things::{Colour, Obstacle};
use crate::{Result, Simulation};

/// A body that moves less than this fraction of its length in a frame keeps its last heading.
const MIN_TRAVEL: f64 = 1e-3;

pub(crate) struct Observer {
    pub look: Look,
    /// Obstacles to draw in other colours than their own.
    pub lights: Vec<(usize, Colour)>,
    /// By obstacle index, the last direction of travel, in rad, of each body whose sprite follows its heading.
    headings: HashMap<usize, f64>,
    /// The device that draws.
    gpu: Gpu,
    colourer: Colourer,
    /// The emitters' regions.
    regions: Vec<Arc<Shape>>,
    pool: Pool,
    /// Made when a colouring first needs them.
    pressures: Option<Pressures>,
    sample: Arc<HostParticles>,
    /// The last frame that was followed.
    frame: u64,
}

impl Observer {
    /// It reads every particle, once.
    pub fn new(gpu: &Gpu, simulation: &mut Simulation, look: Look) -> Result<Self> {
        simulation.finish()?;
        let all = HostParticles::all(simulation)?;
        let mut observer = Self {
            look,
            lights: Vec::new(),
            headings: HashMap::new(),
            gpu: gpu.clone(),
            colourer: Colourer::new(simulation, &all),
            regions: Vec::new(),
            pool: Pool::default(),
            pressures: None,
            sample: all.sample(simulation).into(),
            frame: simulation.frame(),
        };
        // This refuses a look that the device cannot draw.
        observer.follow(simulation).map(|()| observer)
    }

    /// Gives each id a colour, in place of the look's colouring.
    pub fn paint(&mut self, tints: Option<Arc<[Tint]>>) {
        self.colourer.paint = tints;
    }

    /// Call this after every frame: scales and pressures follow the run, whether or not it is drawn.
    pub fn follow(&mut self, simulation: &mut Simulation) -> Result<()> {
        // A queued frame's statistics arrive late, which would colour the two back ends' pictures differently.
        simulation.finish()?;
        self.colourer.follow(simulation, simulation.frame().saturating_sub(self.frame));
        self.frame = simulation.frame();
        if !self.colourer.needs_pressures(&self.look) {
            self.forget();
        } else if !self.pressures.as_ref().is_some_and(|pressures| pressures.has_seen(simulation)) {
            let host = self.on_device(simulation).is_none().then(|| HostParticles::all(simulation)).transpose()?;
            self.buffers(simulation, host.as_ref())?;
        }
        self.follow_headings(simulation)
    }

    /// The simulation's back end, if it is on the device that draws.
    fn on_device<'a>(&self, simulation: &'a Simulation) -> Option<&'a GpuBackend> {
        simulation.gpu().filter(|backend| backend.context.gpu.is(&self.gpu))
    }

    /// Every particle, with the values that the colouring needs. `host` has them unless they are on the device.
    fn buffers(&mut self, simulation: &Simulation, host: Option<&HostParticles>) -> Result<Buffers> {
        let buffers = match self.on_device(simulation) {
            Some(backend) => self.pool.copy(backend, simulation.slots()),
            None => self.pool.upload(&self.gpu, host.unwrap_or(&HostParticles::default())),
        };
        if self.colourer.needs_pressures(&self.look) {
            let pressures = self.pressures.take().map_or_else(|| Pressures::new(&self.gpu), Ok)?;
            self.pressures.insert(pressures).fill(simulation, &buffers)?;
        }
        Ok(buffers)
    }

    fn follow_headings(&mut self, simulation: &mut Simulation) -> Result<()> {
        let shows_heading =
            |it: &Obstacle| it.body.as_ref().and_then(|body| body.sprite).is_some_and(|it| it.follows_heading);
        if simulation.world().pictures.is_empty() {
            return Ok(());
        }
        let (bodies, world) = (simulation.bodies()?, simulation.world());
        for body in bodies {
            let (obstacle, velocity) = (&world.obstacles[body.obstacle], DVec2::from(body.velocity));
            if shows_heading(obstacle) && velocity.length() > MIN_TRAVEL * 2.0 * obstacle.arm() * world.frame_rate {
                self.headings.insert(body.obstacle, velocity.to_angle());
            }
        }
        Ok(())
    }

    /// Call this when the simulation has jumped to another moment.
    pub fn forget(&mut self) {
        self.pressures.iter_mut().for_each(Pressures::forget);
    }

    /// Captures the current state. Of a simulation on the device that draws, only the particles in focus come to the
    /// host.
    pub fn render_state(&mut self, simulation: &mut Simulation, focus: &Focus) -> Result<Arc<RenderState>> {
        let shows_contacts = self.look.shows(Overlay::Normals) || self.look.shows(Overlay::Forces);
        let is_on_device = self.on_device(simulation).is_some();
        if shows_contacts || self.look.shows(Overlay::Cells) {
            simulation.finish_with(focus)?;
            simulation.refresh_lists()?;
        }
        let in_focus = Arc::new(if is_on_device {
            let (discs, bounds) = simulation.particles_in_focus(focus)?;
            HostParticles { discs, bounds, colours: Vec::new() }
        } else {
            simulation.finish().and_then(|()| HostParticles::all(simulation))?
        });
        if simulation.takes_sample(focus) {
            self.sample = in_focus.sample(simulation).into();
            self.colourer.see(simulation, &self.sample);
        }
        self.follow_headings(simulation)?;
        let host = (!is_on_device).then_some(&*in_focus);
        let discs = if is_on_device || self.colourer.needs_pressures(&self.look) {
            Discs::Device(self.buffers(simulation, host)?)
        } else {
            Discs::Host(in_focus.clone())
        };
        let (gpu, pool) = (&self.gpu, &mut self.pool);
        let boxes = self.look.shows(Overlay::Cells).then(|| overlay_data::boxes(gpu, pool, simulation, host));
        let contacts = shows_contacts.then(|| overlay_data::contacts(gpu, pool, simulation, host)).transpose()?;
        let (tints, legend) = self.colourer.tints(&self.look, simulation, self.pressures.as_ref());
        Ok(Arc::new(RenderState {
            space: WorldSpace::new(simulation.world(), simulation.units()),
            time: simulation.time(),
            sample: self.sample.clone(),
            colouring: self.colourer.colouring(&self.look),
            top_speed: match (&tints, &legend) {
                (Tints::Speed, Legend::Ramp { top, .. }) => *top,
                _ => self.colourer.speeds.top,
            },
            top_force: self.mean_load(simulation),
            figures: self.figures(simulation),
            obstacles: simulation.world().obstacles.len(),
            overlays: self.look.overlays.clone(),
            discs,
            in_focus,
            tints,
            legend,
            contacts,
            boxes,
        }))
    }

    /// The sum of the contact forces on a loaded particle, averaged over the sample, in the solver's units. That is
    /// about four times the mean force of a contact.
    fn mean_load(&self, simulation: &Simulation) -> f32 {
        let loads = self.sample.iter().map(|(_, disc)| disc.load() * disc.mass).filter(|&load| load > 0.0);
        let mean = loads.clone().sum::<f32>() / loads.count().max(1) as f32;
        (mean * simulation.frame_input().params.inv_h).max(1e-20)
    }

    fn figures(&mut self, simulation: &Simulation) -> Vec<Figure> {
        let world = simulation.world();
        if !self.regions.iter().map(|region| &**region).eq(world.emitters.iter().map(|emitter| &emitter.region)) {
            self.regions = world.emitters.iter().map(|emitter| emitter.region.clone().into()).collect();
        }
        let obstacles =
            world.obstacles.iter().zip(simulation.obstacle_states()).enumerate().map(|(index, (obstacle, state))| {
                let colour = state.colour.or(state.material.and_then(|material| world.materials[material].colour));
                let sprite = obstacle.body.as_ref().and_then(|body| body.sprite).map(|sprite| SpriteInstance {
                    png: world.pictures[sprite.picture].clone(),
                    heading: sprite.follows_heading.then(|| self.headings.get(&index).copied().unwrap_or(0.0)),
                    placement: sprite,
                });
                Figure { sprite, ..Figure::of_obstacle(obstacle, state.pose, state.present, colour) }
            });
        let emitters = world.emitters.iter().zip(&self.regions);
        let mut figures: Vec<_> = obstacles.collect();
        for &(index, colour) in &self.lights {
            figures.get_mut(index).into_iter().for_each(|figure| (figure.colour, figure.lit) = (colour, true));
        }
        figures.extend(emitters.map(|(emitter, region)| Figure::of_emitter(emitter, region.clone())));
        figures
    }
}
