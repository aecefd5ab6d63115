//! Captures render states from a simulation, with the colours and overlays that a `Look` asks for.

use std::collections::HashMap;
use std::sync::Arc;

use glam::DVec2;

use super::colourer::Colourer;
use super::figure::{Figure, SpriteInstance};
use super::host_particles::{Discs, HostParticles, Pool};
use super::palette::{Legend, Tint};
use super::{ContactSide, RenderState, Tints, WorldSpace, cells};
use crate::backend::gpu::device::Gpu;
use crate::geometry::Shape;
use crate::simulation::OnDevice;
use crate::world::look::{Look, Overlay};
use crate::world::things::{Colour, Obstacle};
use crate::{Party, Result, Simulation};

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
    host_particles: Arc<HostParticles>,
}

impl Observer {
    pub fn new(gpu: &Gpu, simulation: &mut Simulation, look: Look) -> Result<Self> {
        let host_particles = Arc::new(fetch(simulation)?);
        let colourer = Colourer::new(simulation, &host_particles);
        Ok(Self {
            look,
            lights: Vec::new(),
            headings: HashMap::new(),
            gpu: gpu.clone(),
            colourer,
            regions: Vec::new(),
            pool: Pool::default(),
            host_particles,
        })
    }

    /// Gives each id a colour, in place of the look's colouring.
    pub fn paint(&mut self, tints: Option<Arc<[Tint]>>) {
        self.colourer.paint = tints;
    }

    /// Call this after every frame: scales and pressures follow the run, whether or not it is drawn.
    pub fn follow(&mut self, simulation: &mut Simulation) -> Result<()> {
        // A queued frame's statistics arrive late, which would colour the two back ends' pictures differently.
        simulation.finish()?;
        let host_particles = self.colourer.needs_particles(&self.look).then(|| fetch(simulation)).transpose()?;
        self.colourer.follow(simulation, host_particles.as_ref());
        self.follow_headings(simulation)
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
        self.colourer.forget();
    }

    /// Captures the current state. Its `host_particles` may be stale unless `wants_particles` is set.
    pub fn render_state(&mut self, simulation: &mut Simulation, wants_particles: bool) -> Result<Arc<RenderState>> {
        let has_line_overlay = self.look.overlays.iter().any(|&overlay| overlay != Overlay::Spin);
        simulation.finish()?;
        self.follow_headings(simulation)?;
        let discs = match simulation.slots_on_device() {
            Some(OnDevice { gpu, discs, bounds, count })
                if gpu.is(&self.gpu)
                    && !(wants_particles || has_line_overlay || self.colourer.needs_particles(&self.look)) =>
            {
                Discs::Device(self.pool.copy(gpu, discs, bounds, count))
            }
            _ => {
                self.host_particles = Arc::new(fetch(simulation)?);
                Discs::Host(self.host_particles.clone())
            }
        };
        let (space, frame_input) = (WorldSpace::new(simulation.world(), simulation.units()), simulation.frame_input());
        let boxes = || {
            cells::boxes(
                simulation.broad_phase(),
                &frame_input.plan.domain(&frame_input.params),
                &self.host_particles,
                &space,
            )
        };
        let boxes = if self.look.shows(Overlay::Cells) { boxes() } else { Vec::new() };
        let needs_contacts = self.look.shows(Overlay::Normals) || self.look.shows(Overlay::Forces);
        let contacts = if needs_contacts { contacts(simulation, &self.host_particles, &space)? } else { Vec::new() };
        let (tints, legend) = self.colourer.tints(&self.look, simulation, &self.host_particles);
        Ok(Arc::new(RenderState {
            time: simulation.time(),
            host_particles: self.host_particles.clone(),
            colouring: self.colourer.colouring(&self.look),
            top_speed: match (&tints, &legend) {
                (Tints::Speed, Legend::Ramp { top, .. }) => *top,
                _ => self.colourer.speeds.top,
            },
            figures: self.figures(simulation),
            obstacles: simulation.world().obstacles.len(),
            overlays: self.look.overlays.clone(),
            space,
            discs,
            tints,
            legend,
            contacts,
            boxes,
        }))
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

/// Reads the particles back to the host. No frame may be queued.
fn fetch(simulation: &Simulation) -> Result<HostParticles> {
    simulation.read_slots().map(|(discs, bounds)| HostParticles { discs: discs.into(), bounds: bounds.into() })
}

fn contacts(
    simulation: &mut Simulation,
    host_particles: &HostParticles,
    space: &WorldSpace,
) -> Result<Vec<ContactSide>> {
    let centres: HashMap<u64, _> =
        host_particles.iter().map(|(id, disc)| (id.into(), space.point(disc.position))).collect();
    let mut contacts = Vec::new();
    for contact in simulation.contact_forces()? {
        let force = DVec2::from(contact.force).length();
        for party in [contact.a, contact.b] {
            if let Party::Particle(id) = party
                && let Some(&centre) = centres.get(&id)
            {
                contacts.push(ContactSide { centre, point: space.image_near(contact.point.into(), centre), force });
            }
        }
    }
    Ok(contacts)
}
