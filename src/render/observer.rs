//! Captures render states from a simulation, with the colours and overlays that a `Look` asks for.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DVec2, UVec4};

use super::colourer::Colourer;
use super::contact_list::ContactList;
use super::figure::{Figure, SpriteInstance};
use super::joints::JointFigure;
use super::link_table::LinkWatch;
use super::measured::{self, Measured};
use super::palette::{Legend, Tint};
use super::pool::{Buffers, Pool};
use super::pressures::{Gauge, Pressures, pressure_unit};
use super::render_state::Discs;
use super::scale::Scale;
use super::software::{HostLines, HostPressures};
use super::{HostParticles, RenderState, Tints, WorldSpace, overlay_data};
use crate::backend::gpu::GpuBackend;
use crate::backend::gpu::device::Gpu;
use crate::geometry::Shape;
use crate::layout::columns::{ANGLE, VIRIAL};
use crate::layout::draw::KIND_VECTORS;
use crate::simulation::Focus;
use crate::world::look::{Colouring, Look, Overlay};
use crate::world::things::{Colour, Obstacle};
use crate::{Error, Result, Simulation};

/// A body that moves less than this fraction of its length in a frame keeps its last heading.
const MIN_TRAVEL: f64 = 1e-3;

pub(crate) struct Observer {
    pub look: Look,
    /// Obstacles to draw in other colours than their own.
    pub lights: Vec<(usize, Colour)>,
    /// By obstacle index, the last direction of travel, in rad, of each body whose sprite follows its heading.
    headings: HashMap<usize, f64>,
    /// The device that draws. With none, the host does.
    gpu: Option<Gpu>,
    colourer: Colourer,
    /// The emitters' regions.
    regions: Vec<Arc<Shape>>,
    pool: Pool,
    /// Made when a colouring first needs them.
    pressures: Option<Pressures>,
    host_pressures: HostPressures,
    /// Whether the solver has summed the virials of a frame since it was last restored.
    has_virials: bool,
    contact_list: ContactList,
    links: LinkWatch,
    sample: Arc<HostParticles>,
    /// The last frame that was followed.
    frame: u64,
}

impl Observer {
    /// It reads every particle, once.
    pub fn new<'a>(gpu: impl Into<Option<&'a Gpu>>, simulation: &mut Simulation, look: Look) -> Result<Self> {
        simulation.finish()?;
        let all = HostParticles::all(simulation, false)?;
        let mut observer = Self {
            look,
            lights: Vec::new(),
            headings: HashMap::new(),
            gpu: gpu.into().cloned(),
            colourer: Colourer::new(simulation, &all),
            regions: Vec::new(),
            pool: Pool::default(),
            pressures: None,
            host_pressures: HostPressures::default(),
            has_virials: false,
            contact_list: ContactList::default(),
            links: LinkWatch::default(),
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

    /// Call this after every frame, or else [`follow_lightly`](Self::follow_lightly): scales and pressures follow the
    /// run, whether or not it is drawn.
    pub fn follow(&mut self, simulation: &mut Simulation) -> Result<()> {
        self.follow_lightly(simulation)?;
        if let Some((gpu, gauge)) = self.gpu.clone().zip(self.gauge())
            && !self.pressures.as_ref().is_some_and(|pressures| pressures.has_seen(simulation, gauge))
        {
            let is_on_host = self.on_device(simulation).is_none();
            let host = is_on_host.then(|| HostParticles::all(simulation, gauge != Gauge::Load)).transpose()?;
            self.buffers(&gpu, simulation, host.as_ref())?;
        }
        Ok(())
    }

    /// For a frame whose render state is about to be captured, which then does the part that needs every particle.
    pub fn follow_lightly(&mut self, simulation: &mut Simulation) -> Result<()> {
        // A queued frame's statistics arrive late, which would colour the two back ends' pictures differently.
        simulation.finish()?;
        let frames = simulation.frame().saturating_sub(std::mem::replace(&mut self.frame, simulation.frame()));
        self.colourer.follow(simulation, frames);
        self.links.follow(simulation, frames);
        self.has_virials =
            simulation.has_column(VIRIAL[0]) && (self.has_virials || frames > 0 && simulation.substeps() > 0);
        if self.colourer.shown(&self.look) == Some(Colouring::Angle) && !simulation.has_column(ANGLE) {
            return Err(Error::Input("colouring by angle needs a simulation with `Options::angles`".into()));
        }
        if self.gauge().is_none() {
            self.forget_pressures();
        }
        self.follow_headings(simulation)
    }

    /// A warning for people to read, if the latest render state leaves something out.
    pub fn warning(&self) -> Option<String> {
        let lacks_cells = self.gpu.is_none() && self.look.shows(Overlay::Cells);
        lacks_cells.then(|| "only a GPU draws the `cells` overlay".into()).or(self.contact_list.warning())
    }

    /// The pressure or stress that the colouring needs of each particle, if any.
    fn gauge(&self) -> Option<Gauge> {
        match self.colourer.shown(&self.look)? {
            Colouring::Pressure | Colouring::Colliding => {
                Some(if self.has_virials { Gauge::MeanStress } else { Gauge::Load })
            }
            Colouring::Stress => self.has_virials.then_some(Gauge::ShearStress),
            _ => None,
        }
    }

    /// What it has the host work out.
    fn measured(&self) -> Option<Measured> {
        match self.colourer.shown(&self.look)? {
            Colouring::Contacts => Some(Measured::Contacts),
            Colouring::Psi6 => Some(Measured::Order),
            Colouring::Stress => (!self.has_virials).then_some(Measured::ShearStress),
            _ => None,
        }
    }

    /// The simulation's back end, if it is on the device that draws and the colouring leaves the particles there.
    fn on_device<'a>(&self, simulation: &'a Simulation) -> Option<&'a GpuBackend> {
        let gpu = self.gpu.as_ref()?;
        simulation.gpu().filter(|backend| backend.context.gpu.is(gpu) && self.measured().is_none())
    }

    fn wants_virials(&self) -> bool {
        self.gauge().is_some_and(|gauge| gauge != Gauge::Load)
    }

    /// Every particle, with the values that the colouring needs. `host` has them unless they are on the device.
    fn buffers(&mut self, gpu: &Gpu, simulation: &Simulation, host: Option<&HostParticles>) -> Result<Buffers> {
        let buffers = match self.on_device(simulation) {
            Some(backend) => self.pool.copy(backend, simulation.slots(), self.wants_virials()),
            None => self.pool.upload(gpu, host.unwrap_or(&HostParticles::default())),
        };
        if let Some(gauge) = self.gauge() {
            let pressures = self.pressures.take().map_or_else(|| Pressures::new(gpu), Ok)?;
            self.pressures.insert(pressures).fill(simulation, &buffers, gauge)?;
        }
        Ok(Buffers { virials: None, ..buffers })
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
        self.has_virials = false;
        self.forget_pressures();
    }

    fn forget_pressures(&mut self) {
        self.pressures.iter_mut().for_each(Pressures::forget);
        self.host_pressures = HostPressures::default();
    }

    /// Waits for the frames under way, follows them, and captures the state for a picture with no pointer on it.
    pub fn capture(&mut self, simulation: &mut Simulation) -> Result<Arc<RenderState>> {
        let focus = Focus { samples: true, ..Focus::default() };
        simulation.finish_with(&focus)?;
        self.follow_lightly(simulation)?;
        self.render_state(simulation, &focus)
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
            HostParticles::new(discs, bounds)
        } else if let Some(measured) = self.measured() {
            measured.of(simulation)?
        } else {
            let mut all = simulation.finish().and_then(|()| HostParticles::all(simulation, self.wants_virials()))?;
            if let Some(gauge) = self.gauge().filter(|_| self.gpu.is_none()) {
                all.measured = self.host_pressures.measure(simulation, &all, gauge);
            }
            all
        });
        if simulation.takes_sample(focus) {
            self.sample = in_focus.sample(simulation).into();
            self.colourer.see(simulation, &self.sample);
        }
        self.follow_headings(simulation)?;
        let host = (!is_on_device).then_some(&*in_focus);
        let discs = match self.gpu.clone().filter(|_| is_on_device || self.gauge().is_some()) {
            Some(gpu) => Discs::Device(self.buffers(&gpu, simulation, host)?),
            None => Discs::Host(in_focus.clone()),
        };
        let (mut boxes, mut contacts, mut links, mut host_lines) = (None, None, None, HostLines::default());
        if let (Some(gpu), pool) = (&self.gpu, &mut self.pool) {
            boxes = self.look.shows(Overlay::Cells).then(|| overlay_data::boxes(gpu, pool, simulation, host));
            contacts = shows_contacts.then(|| self.contact_list.make(gpu, pool, simulation, host)).transpose()?;
            links = self.links.table(gpu, pool, simulation, host, &self.look)?;
        } else {
            host_lines = HostLines::of(simulation, &self.look, shows_contacts)?;
        }
        let top_stress = match self.measured() {
            Some(Measured::ShearStress) => {
                Scale::new(0.0, measured::typical(&in_focus.measured) * pressure_unit(simulation)).top
            }
            _ => self.pressures.as_ref().map_or(self.host_pressures.top(), |pressures| pressures.scale.top),
        };
        let (tints, legend) = self.colourer.tints(&self.look, simulation, top_stress);
        Ok(Arc::new(RenderState {
            space: WorldSpace::of(simulation),
            time: simulation.time(),
            sample: self.sample.clone(),
            colouring: self.colourer.colouring(&self.look),
            top_speed: match (&tints, &legend) {
                (Tints::Speed, Legend::Ramp { top, .. }) => *top,
                _ => self.colourer.speeds.top,
            },
            swimmers: swimmers(simulation),
            top_force: if self.look.shows(Overlay::Forces) { self.mean_load(simulation) } else { 1.0 },
            figures: self.figures(simulation),
            obstacles: simulation.world().obstacles.len(),
            joints: JointFigure::all(simulation, &self.look),
            overlays: self.look.overlays.clone(),
            discs,
            in_focus,
            tints,
            legend,
            links,
            host_lines,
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

/// A bit for each kind that swims.
fn swimmers(simulation: &Simulation) -> [UVec4; KIND_VECTORS] {
    let mut bits = [UVec4::ZERO; KIND_VECTORS];
    for (index, _) in simulation.kinds().iter().enumerate().filter(|(_, kind)| kind.traits.propulsion.is_some()) {
        bits[index / 128][index / 32 % 4] |= 1 << (index % 32);
    }
    bits
}
