//! What the pointer does with each tool.

use glam::DVec2;

use super::{Input, Target, UiState, keys};
use crate::layout::particle::Disc;
use crate::render::figure::Marker;
use crate::viewer::run::{Brush, Command, Grab, Knot, PoseDelta};

/// In points: the thickness of a drawn wall, and the length of its edges.
const WALL_THICKNESS: f64 = 5.0;
const WALL_STEP: f64 = 8.0;
/// Grabbing a particle whose radius is under this many points uses the pull brush instead.
const MIN_RADIUS_TO_HOLD: f64 = 1.5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::viewer) enum Tool {
    Grab,
    Brush(Brush),
    Wall,
    Drop,
    Tie,
    Cut,
}

impl Tool {
    /// Each tool with its name and tooltip, in the order of the number keys: 1 to 9, and then 0.
    pub const ALL: [(Self, &str, &str); 10] = [
        (Self::Grab, "Grab", "Throw a particle or a body, or drag an obstacle"),
        (Self::Brush(Brush::Push), "Push", "Blow particles away"),
        (Self::Brush(Brush::Pull), "Pull", "Gather particles, and carry them"),
        (Self::Brush(Brush::Pour), "Pour", "Add particles"),
        (Self::Brush(Brush::Erase), "Erase", "Remove particles, drawn walls and dropped boxes"),
        (Self::Wall, "Wall", "Draw a wall; with Shift, a straight one"),
        (Self::Brush(Brush::Dig), "Dig", "Cut into fixed obstacles that have sharp corners"),
        (Self::Drop, "Box", "Drop a box"),
        (Self::Tie, "Tie", "Drag a string between two things; with Shift, a rod. A click pins one"),
        (Self::Cut, "Cut", "Drag across links and joints to cut them"),
    ];

    /// Each tool's digit, in the same order.
    pub fn keys() -> impl Iterator<Item = usize> {
        (1..=9).chain([0])
    }

    /// Whether it works on the one thing that is under the pointer.
    pub fn picks(self) -> bool {
        matches!(self, Self::Grab | Self::Tie)
    }

    pub fn has_radius(self) -> bool {
        matches!(self, Self::Brush(_) | Self::Drop)
    }
}

/// A drag that is under way. Points are in m.
#[derive(Clone, Debug)]
pub(in crate::viewer) enum Gesture {
    Pan,
    /// `offset` is from the pointer to the particle's centre.
    Particle {
        id: u32,
        offset: DVec2,
    },
    /// `pivot` is the drag target of the obstacle's pivot.
    Obstacle {
        index: usize,
        pivot: DVec2,
    },
    Brush(Brush),
    Wall(Vec<DVec2>),
    /// The body has been dropped, and the button is still down.
    Dropped,
    /// `start` is where the button went down.
    Tie {
        from: Knot,
        start: DVec2,
    },
    /// The start of the stroke.
    Cut(DVec2),
}

impl UiState {
    /// `taken` means that the input is for a control that lies over the world.
    pub fn on_input(&mut self, input: Input, taken: bool) {
        match input {
            Input::Modifiers(modifiers) => self.modifiers = modifiers,
            Input::Key { name, repeats } if !taken => {
                keys::action(&name, repeats, self.modifiers).into_iter().for_each(|action| self.act(action));
            }
            Input::Move(pixel) => match self.cursor.replace(pixel) {
                Some(last) if self.gesture.is_some() && last != pixel => self.drag(last, pixel),
                _ if taken && self.gesture.is_none() => self.cursor = None,
                _ => {}
            },
            Input::Leave if self.gesture.is_none() => self.cursor = None,
            Input::Press { uses_tool } => {
                if let Some(pixel) = self.cursor.filter(|_| !taken && self.gesture.is_none()) {
                    self.gesture = Some(if uses_tool { self.press(pixel) } else { Gesture::Pan });
                    self.drag(pixel, pixel);
                }
            }
            Input::Release => self.release(),
            Input::Zoom(factor) if !taken => self.zoom(factor),
            _ => {}
        }
    }

    fn zoom(&mut self, factor: f64) {
        if factor != 1.0 {
            self.navigation.zoom(factor, self.cursor.unwrap_or(self.navigation.middle()));
        }
    }

    fn press(&mut self, pixel: DVec2) -> Gesture {
        let (point, space) = (self.navigation.camera().point_at(pixel), self.render_state.space);
        self.selected = None;
        match self.tool {
            Tool::Brush(brush) => return Gesture::Brush(brush),
            Tool::Wall => return Gesture::Wall(vec![point]),
            Tool::Drop => {
                self.send(Command::AddBody(point, self.metres(self.brush_radius)));
                return Gesture::Dropped;
            }
            Tool::Tie => return Gesture::Tie { from: self.knot_at(pixel), start: point },
            Tool::Cut => return Gesture::Cut(point),
            Tool::Grab => {}
        }
        let (target, least) = (self.pick(pixel), self.metres(MIN_RADIUS_TO_HOLD));
        let is_tiny = |disc: &Disc| space.radius(disc) < least;
        // A quick pointer outruns the few pixels that are in focus among tiny particles.
        let [low, high] = self.status.in_focus;
        let is_unseen = space.holds(point) && !(point.cmpge(low) & point.cmple(high)).all();
        match (target, target.and_then(Target::particle).and_then(|id| self.disc(id))) {
            (Some(Target::Obstacle(index)), _) => {
                self.selected = Some(index);
                Gesture::Obstacle {
                    index,
                    pivot: space.image_near(self.render_state.figures[index].pose.position.into(), point),
                }
            }
            (_, Some(disc)) if is_tiny(&disc) => Gesture::Brush(Brush::Pull),
            (None, _) if is_unseen && self.render_state.sample.discs.first().is_some_and(is_tiny) => {
                Gesture::Brush(Brush::Pull)
            }
            (Some(Target::Particle(id)), Some(disc)) => {
                // A camera that followed it would run away from the pointer.
                self.follower.take_if(|follower| follower.id == id);
                Gesture::Particle { id, offset: space.shortest(self.drawn_at(&disc) - point) }
            }
            _ => Gesture::Pan,
        }
    }

    fn drag(&mut self, from: DVec2, to: DVec2) {
        let camera = self.navigation.camera();
        let (last, point) = (camera.point_at(from), camera.point_at(to));
        let (radius, step) = (self.metres(self.brush_radius), self.metres(WALL_STEP));
        match &mut self.gesture {
            Some(Gesture::Pan) if from != to => {
                self.follower = None;
                self.navigation.pan(to - from);
            }
            &mut Some(Gesture::Particle { id, offset }) => self.send(Command::Hold(Grab::Particle(id, point + offset))),
            &mut Some(Gesture::Brush(brush)) => self.send(Command::Hold(Grab::Brush(brush, point, radius))),
            Some(Gesture::Obstacle { index, pivot }) if from != to || self.render_state.figures[*index].is_body() => {
                let (index, arms, mut delta) = (*index, [last - *pivot, point - *pivot], PoseDelta::default());
                // Close to the pivot, a tiny move would be a large rotation.
                let steady = arms.iter().all(|arm| arm.length() > 0.5 * step);
                let is_hinged = self.render_state.figures[index].marker == Marker::Hinge;
                match (self.modifiers.shift || is_hinged, self.modifiers.control) {
                    (false, false) => (delta.shift, *pivot) = (point - last, *pivot + point - last),
                    (turning, scaling) => {
                        delta.turn = if turning && steady { arms[0].angle_to(arms[1]) } else { 0.0 };
                        delta.growth = if scaling && steady { (arms[1].length() / arms[0].length()).ln() } else { 0.0 };
                    }
                }
                self.send(Command::Carry(index, delta, true));
            }
            Some(Gesture::Wall(points)) => {
                // The last point follows the pointer until it is far enough from the one before.
                if self.modifiers.shift {
                    points.truncate(1);
                } else if matches!(points[..], [.., before, last] if before.distance(last) < step) {
                    points.pop();
                }
                points.push(point);
            }
            _ => {}
        }
    }

    fn release(&mut self) {
        match self.gesture.take() {
            None | Some(Gesture::Pan | Gesture::Dropped) => {}
            Some(Gesture::Wall(points)) if points.iter().all(|&point| point == points[0]) => {}
            Some(Gesture::Wall(points)) => self.send(Command::AddWall(points, self.metres(WALL_THICKNESS))),
            Some(Gesture::Tie { from, start }) => {
                self.tie(from, start).into_iter().for_each(|tie| self.send(Command::Tie(tie)))
            }
            Some(Gesture::Cut(start)) => self.cut(start),
            Some(_) => self.send(Command::Release),
        }
    }
}
