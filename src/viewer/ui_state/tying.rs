//! What a drag of the Tie or the Cut tool comes to.

use glam::DVec2;

use super::{Target, UiState};
use crate::LinkKind;
use crate::viewer::run::{Command, Knot, Tie};

/// In points: a drag that is shorter than this is a click, and a cut reaches this far for a pin or a joint.
const CLICK: f64 = 4.0;
const CUT_REACH: f64 = 7.0;

impl UiState {
    /// The particle or the body that is under a pixel, or else the fixed point there.
    pub(super) fn knot_at(&mut self, pixel: DVec2) -> Knot {
        let point = self.navigation.camera().point_at(pixel);
        match self.pick(pixel) {
            Some(Target::Particle(id)) => Knot::Particle(id),
            Some(Target::Obstacle(index)) if self.render_state.figures[index].is_body() => {
                let pose = self.render_state.figures[index].pose;
                let point = self.render_state.space.image_near(point, pose.position.into());
                Knot::Body(index, pose.unplace(DVec2::ZERO, point))
            }
            _ => Knot::Point(point),
        }
    }

    /// Where a knot is drawn. None if its particle or its body has gone.
    pub fn place_of(&self, knot: Knot) -> Option<DVec2> {
        match knot {
            Knot::Particle(id) => self.disc(id).map(|disc| self.drawn_at(&disc)),
            Knot::Body(index, arm) => {
                self.render_state.figures.get(index).filter(|it| it.present).map(|it| it.pose.place(DVec2::ZERO, arm))
            }
            Knot::Point(point) => Some(point),
        }
    }

    /// What letting go now would tie.
    pub fn tie(&mut self, from: Knot, start: DVec2) -> Option<Tie> {
        let Some(end) = self.dragged_from(start) else {
            return (!matches!(from, Knot::Point(_))).then_some(Tie::Pin(from));
        };
        let to = match (from, self.knot_at(self.cursor?)) {
            (Knot::Particle(a), Knot::Particle(b)) if a == b => Knot::Point(end),
            (Knot::Body(a, _), Knot::Body(b, _)) if a == b => Knot::Point(end),
            (_, to) => to,
        };
        Some(Tie::Between([from, to], if self.modifiers.shift { LinkKind::Rod } else { LinkKind::String }))
    }

    pub(super) fn cut(&mut self, start: DVec2) {
        self.send(Command::Cut([start, self.dragged_from(start).unwrap_or(start)], self.metres(CUT_REACH)));
    }

    /// Where the pointer is, in m, unless that is still at `start`.
    fn dragged_from(&self, start: DVec2) -> Option<DVec2> {
        Some(self.navigation.camera().point_at(self.cursor?)).filter(|end| end.distance(start) >= self.metres(CLICK))
    }
}
