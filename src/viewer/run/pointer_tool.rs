//! What the user is holding, turned into edits frame by frame. A thing is given a velocity and the solver moves it,
//! so it cannot pass through a wall.

use glam::DVec2;

use super::Run;
use super::brush::{self, Brush};
use super::carry::{Carried, Nudge};
use super::drag::{self, Dragged};
use crate::Result;
use crate::render::RenderState;
use crate::viewer::outlines::{Outline, Outlines, free_run};

/// The share of the way to the pointer that a held particle goes in a frame.
const EAGERNESS: f64 = 0.4;
/// It never crosses the world in fewer frames than this.
const MIN_FRAMES_ACROSS: f64 = 16.0;

/// In m.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::viewer) enum Grab {
    /// Its id, and where its centre is wanted.
    Particle(u32, DVec2),
    /// Its centre and radius.
    Brush(Brush, DVec2, f64),
}

#[derive(Default)]
pub(super) struct PointerTool {
    /// The grip, after the earlier ones that no frame has seen yet.
    trail: Vec<Grab>,
    held: bool,
    /// Whether the grip has changed since it last acted.
    moved: bool,
    carried: Option<Carried>,
    dragged: Option<Dragged>,
    outlines: Outlines,
}

impl PointerTool {
    pub fn hold(&mut self, grab: Grab) {
        self.trail.push(grab);
        (self.held, self.moved) = (true, true);
    }

    pub fn carry(&mut self, index: usize, nudge: Nudge, held: bool) {
        self.carried.take_if(|carried| carried.index != index);
        self.carried.get_or_insert(Carried::new(index)).send(nudge, held);
    }

    pub fn drag(&mut self, index: usize, nudge: Nudge, held: bool) {
        self.dragged.take_if(|dragged| dragged.index != index);
        self.dragged.get_or_insert(Dragged::new(index)).send(nudge, held);
    }

    /// A grip that has yet to act still does so once, so that a quick click is not lost.
    pub fn let_go(&mut self) {
        self.held = false;
        self.trail.retain(|_| self.moved);
        self.carried.iter_mut().for_each(|carried| carried.held = false);
        self.dragged.iter_mut().for_each(Dragged::let_go);
    }

    pub fn is_busy(&self) -> bool {
        !self.trail.is_empty() || self.carried.is_some()
    }

    /// Whether it has work that needs no frame.
    pub fn has_grab(&self) -> bool {
        !self.trail.is_empty() || self.is_sliding()
    }

    /// Whether an obstacle is on its way, and was not held up last time.
    pub fn is_sliding(&self) -> bool {
        self.carried.as_ref().is_some_and(|carried| carried.moving)
    }

    /// `render_state` shows the simulation as it is. If no frame is `coming`, only what needs no time is done.
    pub fn act(&mut self, run: &mut Run, render_state: &RenderState, coming: bool) -> Result<()> {
        let trail = std::mem::take(&mut self.trail);
        self.trail.extend(trail.last().filter(|_| self.held));
        self.moved = false;
        let mut fields = run.fields.clone();
        match trail.last() {
            Some(&Grab::Particle(id, goal)) if coming => steer(run, render_state, id, goal)?,
            Some(&Grab::Particle(id, goal)) => slide(run, render_state, &self.outlines.of(render_state), id, goal)?,
            Some(Grab::Brush(Brush::Erase, ..)) => {
                brush::erase(run, render_state, &self.outlines.of(render_state), &trail)?
            }
            Some(&Grab::Brush(Brush::Pour, centre, radius)) => {
                brush::pour(run, render_state, &self.outlines.of(render_state), centre, radius)?;
            }
            Some(&Grab::Brush(kind, centre, radius)) => fields.extend(brush::fields(run, kind, centre, radius)),
            _ => {}
        }
        if coming && fields != run.simulation.world().fields && !(run.is_replaying() && trail.is_empty()) {
            run.edit(move |simulation| simulation.set_fields(&fields))?;
        }
        if let Some(mut carried) = self.carried.take()
            && carried.advance(run, render_state, &self.outlines.of(render_state), coming)?
        {
            self.carried = Some(carried);
        }
        if coming && (self.dragged.is_some() || !run.is_replaying()) {
            let pulls = self.dragged.as_mut().map_or(Ok(false), |dragged| dragged.advance(run, render_state))?;
            self.dragged.take_if(|_| !pulls);
            drag::release_others(run, self.dragged.as_ref().map(|dragged| dragged.index))?;
        }
        Ok(())
    }
}

/// The velocity that this leaves is what a particle is thrown with.
fn steer(run: &mut Run, render_state: &RenderState, id: u32, goal: DVec2) -> Result<()> {
    let Some((_, disc)) = render_state.host_particles.iter().find(|&(other, _)| other == id) else { return Ok(()) };
    let (stage, place) = (&render_state.stage, render_state.stage.point(disc.position));
    let farthest = stage.size.min_element() / MIN_FRAMES_ACROSS;
    let travel = (EAGERNESS * stage.shortest(goal - place)).clamp_length_max(farthest);
    let fall = 0.5 * DVec2::from(run.simulation.gravity()) * stage.frame_time;
    let mut particle = run.simulation.particle(disc, id);
    (particle.velocity, particle.spin) = ((travel / stage.frame_time - fall).into(), 0.0);
    run.edit(move |simulation| simulation.set_particles(&[particle]))
}

/// While time stands still, a particle goes straight towards the pointer as far as the walls allow, if there is room.
fn slide(run: &mut Run, render_state: &RenderState, outlines: &[Outline], id: u32, goal: DVec2) -> Result<()> {
    let Some((_, disc)) = render_state.host_particles.iter().find(|&(other, _)| other == id) else { return Ok(()) };
    let (stage, mut particle) = (&render_state.stage, run.simulation.particle(disc, id));
    let (from, radius) = (DVec2::from(particle.position), particle.radius);
    let (way, length) = stage.shortest(goal - from).normalize_and_length();
    let solids: Vec<_> = outlines.iter().filter(|outline| !outline.figure.zone).copied().collect();
    let to = from + way * free_run(stage, &solids, from, way, 0.97 * radius, length, 0.02 * radius);
    let to = stage.image_near(to, stage.middle());
    let mut others = render_state.host_particles.iter().filter(|&(other, _)| other != id);
    let taken =
        others.any(|(_, disc)| stage.shortest(stage.point(disc.position) - to).length() < radius + stage.radius(disc));
    if taken || !stage.holds(to) || to.distance(from) < 1e-3 * radius {
        return Ok(());
    }
    particle.position = to.into();
    run.edit(move |simulation| simulation.set_particles(&[particle]))
}
