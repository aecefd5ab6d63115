//! Keeping track of one particle, for a camera to follow.

use glam::DVec2;

use super::RenderState;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Follower {
    pub id: u32,
    /// When and where it was last seen, and the velocity that it is drawn coming with.
    last: Option<(f64, DVec2, DVec2)>,
}

impl Follower {
    pub fn new(id: u32) -> Self {
        Self { id, last: None }
    }

    pub fn has_seen(&self) -> bool {
        self.last.is_some()
    }

    /// Looks for the particle in the next sight. If it has gone, its place stays where it was.
    pub fn see(&mut self, render_state: &RenderState) {
        let Some((_, disc)) = render_state.host_particles.iter().find(|&(id, _)| id == self.id) else {
            self.last = self.last.map(|(time, place, _)| (time, place, DVec2::ZERO));
            return;
        };
        let (stage, place) = (&render_state.stage, render_state.stage.point(disc.position));
        let velocity = match self.last {
            Some((time, _, velocity)) if time == render_state.time => velocity,
            Some((time, old, _)) if time < render_state.time => {
                stage.shortest(place - old) / (render_state.time - time)
            }
            _ => stage.velocity(disc),
        };
        self.last = Some((render_state.time, place, velocity));
    }

    /// Where it is drawn, `lag` seconds before the last sight.
    pub fn place(&self, lag: f64) -> Option<DVec2> {
        self.last.map(|(_, place, velocity)| place - velocity * lag)
    }
}
