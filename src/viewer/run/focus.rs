//! Chooses the particles that the window needs on the host for a frame.

use std::time::Duration;

use web_time::Instant;

use super::pointer_tool::PointerTool;
use super::{Run, Watch};
use crate::geometry::tree::{Corners, widened};
use crate::layout::particle::Disc;
use crate::render::RenderState;
use crate::simulation::Focus;
use crate::viewer::outlines::Outlines;
use crate::world::look::Overlay;

/// The pointer moves before the next picture, so the focus reaches this many radii round it.
const POINTER_RADII: f64 = 32.0;
/// The plots and the legend get a new sample this often.
const SAMPLE_EVERY: Duration = Duration::from_millis(250);

pub(super) struct Watcher {
    pub watch: Watch,
    /// The box round the pointer in the latest focus.
    pub pointer_box: Option<Corners>,
    sampled: Instant,
    outlines: Outlines,
}

impl Watcher {
    pub fn new(watch: Watch) -> Self {
        Self { watch, pointer_box: None, sampled: Instant::now(), outlines: Outlines::default() }
    }

    /// For the `last` render state's frame, or the next.
    pub fn focus(&mut self, run: &Run, pointer_tool: &PointerTool, last: Option<&RenderState>) -> Focus {
        let (Watch { pointer, followed, selected, tied }, radius) = (self.watch, run.simulation.ordinary_radius());
        let mut boxes = pointer_tool.boxes();
        // A tool that reads particles has the traffic to itself. The forces' scale comes from the sample.
        let is_idle = boxes.is_empty();
        let samples = is_idle && (self.sampled.elapsed() > SAMPLE_EVERY || run.observer.look.shows(Overlay::Forces));
        if samples {
            self.sampled = Instant::now();
        }
        self.pointer_box = pointer.map(|(point, reach)| widened([point; 2], reach.max(POINTER_RADII * radius)));
        boxes.extend(self.pointer_box);
        if let Some(last @ RenderState { space, .. }) = last.filter(|_| run.simulation.gpu().is_some()) {
            // A label counts a particle's contacts, and a large one has some outside the pointer's box.
            let is_large_and_hovered = |disc: &Disc| {
                let gap = |point| space.shortest(space.point(disc.position) - point).length() - space.radius(disc);
                space.radius(disc) > 4.0 * radius && pointer.is_some_and(|(point, reach)| gap(point) < reach)
            };
            for (_, disc) in
                last.in_focus.iter().filter(|&(id, disc)| Some(id) == followed || is_large_and_hovered(disc))
            {
                let travel = space.velocity(disc).length() * space.frame_time;
                boxes.push(widened([space.point(disc.position); 2], space.radius(disc) + travel + 4.0 * radius));
            }
            if selected.is_some() && is_idle {
                let outline = self.outlines.of(last).into_iter().find(|outline| Some(outline.index) == selected);
                boxes.extend(outline.iter().flat_map(|outline| outline.squares(radius)));
            }
        }
        Focus { boxes, ids: [pointer_tool.held_particle().or(tied), followed], samples }
    }
}
