//! What is shown round the pointer: its icon, the brush's outline, a wall, a link or a cut being drawn, and labels.

use glam::DVec2;
use serde::Serialize;

use super::{Gesture, Target, Tool, UiState};
use crate::LinkKind;
use crate::render::figure::Figure;
use crate::render::palette::Tint;
use crate::viewer::run::Tie;
use crate::viewer::significant::significant;

const FOLLOWS_LATER: &str = "It follows once time runs";
const WALL: Tint = [228, 232, 242, 255];
const KNIFE: Tint = [255, 90, 90, 255];
const TWINE: Tint = [255, 208, 92, 255];
/// A particle with a larger radius, in points, has its label at the pointer.
const LARGE_RADIUS: f64 = 80.0;

/// Places and lengths are in points, from the top left corner.
#[derive(Debug, Default, Serialize)]
pub(in crate::viewer) struct Feedback {
    pub marks: Vec<Mark>,
    pub labels: Vec<Label>,
    /// None while the pointer is off the world.
    pub cursor: Option<Cursor>,
}

#[derive(Debug, Serialize)]
#[serde(tag = "shape", rename_all = "lowercase")]
pub(in crate::viewer) enum Mark {
    Line { points: Vec<DVec2>, width: f64, colour: Tint, dashed: bool },
    Ring { centre: DVec2, radius: f64, colour: Tint },
    Dot { centre: DVec2, radius: f64, colour: Tint },
}

#[derive(Debug, Serialize)]
pub(in crate::viewer) struct Label {
    /// Tells it from the other labels.
    pub key: &'static str,
    pub beside: DVec2,
    pub heading: String,
    pub lines: Vec<String>,
}

/// Named as in CSS.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub(in crate::viewer) enum Cursor {
    Default,
    Move,
    Grab,
    Grabbing,
    Crosshair,
}

impl UiState {
    pub fn feedback(&mut self) -> Feedback {
        let (mut feedback, hovered) = (Feedback { marks: self.gesture_marks(), ..Feedback::default() }, self.hovered());
        let followed = self.follower.map(|follower| follower.id).filter(|_| self.shows_bars);
        for id in followed.into_iter().chain(hovered.and_then(Target::particle).filter(|&id| Some(id) != followed)) {
            self.single_out(&mut feedback, id, followed == Some(id));
        }
        let Some(pointer) = self.pointer() else { return feedback };
        let mut label = |key, heading: &str, hint: &str| {
            feedback.labels.push(Label { key, beside: pointer, heading: heading.into(), lines: vec![hint.into()] });
        };
        if self.status.holds_linked && self.gesture.is_some() && self.controls.paused && self.shows_bars {
            label("linked", "linked particle", FOLLOWS_LATER);
        }
        if let Some(Target::Obstacle(index)) = hovered.filter(|_| self.shows_bars && self.tool == Tool::Grab) {
            let world = self.status.scene.world();
            let name = world.obstacles.get(index).and_then(|obstacle| obstacle.name).map(|name| &world.names[name][..]);
            let is_body = self.render_state.figures.get(index).is_some_and(Figure::is_body);
            let hint = match (&self.gesture, self.controls.paused) {
                (None, _) if is_body => Some("Drag or throw it; Shift turns it"),
                (Some(_), true) if is_body => Some(FOLLOWS_LATER),
                (None, _) => Some("Drag it; Shift turns it and Ctrl scales it"),
                (Some(_), paused) => paused.then_some("While paused, it stops at particles"),
            };
            let kind = if is_body { "body" } else { "obstacle" };
            hint.into_iter().for_each(|hint| label("obstacle", name.unwrap_or(kind), hint));
        }
        if self.tool.has_radius() || matches!(self.gesture, Some(Gesture::Brush(_))) {
            let colour = [255, 255, 255, if self.gesture.is_some() { 220 } else { 110 }];
            feedback.marks.push(Mark::Ring { centre: pointer, radius: self.brush_radius, colour });
        }
        feedback.cursor = Some(match (self.tool, &self.gesture) {
            (_, Some(Gesture::Pan)) => Cursor::Move,
            (Tool::Grab, Some(_)) => Cursor::Grabbing,
            (Tool::Grab, None) if hovered.is_some() => Cursor::Grab,
            (Tool::Grab, None) => Cursor::Default,
            _ => Cursor::Crosshair,
        });
        feedback
    }

    fn pointer(&self) -> Option<DVec2> {
        self.cursor.map(|pixel| pixel / self.pixels_per_point)
    }

    fn on_screen(&self, point: DVec2) -> DVec2 {
        self.navigation.camera().pixel_of(point) / self.pixels_per_point
    }

    /// A game's lines, and what the gesture under way would make.
    fn gesture_marks(&mut self) -> Vec<Mark> {
        let tie = if let Some(Gesture::Tie { from, start }) = self.gesture { self.tie(from, start) } else { None };
        let line = |points: &[DVec2], width, colour| Mark::Line {
            points: points.iter().map(|&point| self.on_screen(point)).collect(),
            width,
            colour,
            dashed: false,
        };
        let sketched = self.status.sketch.lines.iter();
        let mut marks: Vec<_> =
            sketched.map(|&(ends, [r, g, b])| line(&ends.map(Into::into), 2.0, [r, g, b, 255])).collect();
        match (&self.gesture, self.pointer()) {
            (Some(Gesture::Wall(points)), _) => marks.push(line(points, 4.0, WALL)),
            (&Some(Gesture::Cut(start)), Some(pointer)) => {
                marks.push(Mark::Line {
                    points: vec![pointer, self.on_screen(start)],
                    width: 2.0,
                    colour: KNIFE,
                    dashed: true,
                });
            }
            _ => {}
        }
        let (knots, width) = match tie {
            Some(Tie::Between(knots, kind)) => (knots, if kind == LinkKind::Rod { 4.0 } else { 2.0 }),
            Some(Tie::Pin(knot)) => ([knot; 2], 0.0),
            None => return marks,
        };
        if let [Some(a), Some(b)] = knots.map(|knot| self.place_of(knot)) {
            // Across a periodic seam, a link takes the shorter way.
            let way = self.render_state.space.shortest(b - a);
            for (end, way) in [(a, way), (b, -way)] {
                marks.push(line(&[end, end + way], width, TWINE));
                marks.push(Mark::Dot { centre: self.on_screen(end), radius: 4.0, colour: TWINE });
            }
        }
        marks
    }

    /// Rings a particle, and gives its facts.
    fn single_out(&mut self, feedback: &mut Feedback, id: u32, is_followed: bool) {
        let Some(disc) = self.disc(id) else { return };
        let (space, centre) = (self.render_state.space, self.on_screen(self.drawn_at(&disc)));
        let radius = space.radius(&disc) / self.metres(1.0) + 3.0;
        feedback.marks.push(Mark::Ring { centre, radius, colour: [255; 4] });
        if self.gesture.is_none() && self.shows_bars && (self.tool == Tool::Grab || is_followed) {
            feedback.labels.push(Label {
                key: if is_followed { "followed" } else { "hovered" },
                beside: if radius < LARGE_RADIUS { centre + radius } else { self.pointer().unwrap_or(centre) },
                heading: format!("particle {id}"),
                lines: vec![
                    format!("speed {} m/s", significant(space.velocity(&disc).length(), 3)),
                    format!("mass {} kg", significant(f64::from(disc.mass) * space.units.mass, 3)),
                    format!("contacts {}", self.contacts(id, &disc)),
                    if is_followed { "Escape stops following" } else { "L follows it" }.into(),
                ],
            });
        }
    }
}
