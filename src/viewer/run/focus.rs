//! Chooses the particles that the window needs on the host for a frame.

use super::pointer_tool::PointerTool;
use super::{Run, Watch};
use crate::geometry::tree::widened;
use crate::render::RenderState;
use crate::simulation::Focus;
use crate::viewer::outlines::Outlines;
use crate::world::look::Overlay;

/// The pointer moves before the next picture, so the focus reaches this many radii round it.
const POINTER_RADII: f64 = 32.0;
/// The plots and the legend get a new sample once in this many frames.
const SAMPLE_EVERY: u64 = 15;

pub(super) struct Watcher {
    pub watch: Watch,
    outlines: Outlines,
}

impl Watcher {
    pub fn new(watch: Watch) -> Self {
        Self { watch, outlines: Outlines::default() }
    }

    /// For a `frame` that is at most one after the `last` render state's.
    pub fn focus(&mut self, run: &Run, pointer_tool: &PointerTool, last: Option<&RenderState>, frame: u64) -> Focus {
        let (Watch { pointer, followed, selected }, radius) = (self.watch, run.simulation.ordinary_radius());
        let mut boxes = pointer_tool.boxes();
        // A tool that reads particles has the traffic to itself. The forces' scale comes from the sample.
        let is_idle = boxes.is_empty();
        let samples = is_idle && (frame.is_multiple_of(SAMPLE_EVERY) || run.observer.look.shows(Overlay::Forces));
        boxes.extend(pointer.map(|(point, reach)| widened([point; 2], reach.max(POINTER_RADII * radius))));
        if let Some(last @ RenderState { space, .. }) = last.filter(|_| run.simulation.gpu().is_some()) {
            if let Some((_, disc)) = last.in_focus.iter().find(|&(id, _)| Some(id) == followed) {
                let travel = space.velocity(disc).length() * space.frame_time;
                boxes.push(widened([space.point(disc.position); 2], space.radius(disc) + travel + 4.0 * radius));
            }
            if selected.is_some() && is_idle {
                let outline = self.outlines.of(last).into_iter().find(|outline| Some(outline.index) == selected);
                boxes.extend(outline.iter().flat_map(|outline| outline.squares(radius)));
            }
        }
        Focus { boxes, ids: [pointer_tool.held_particle(), followed], samples }
    }
}
