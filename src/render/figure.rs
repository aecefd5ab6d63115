//! Figures: obstacles and emitters as they are drawn, each a shape with a pose and a style.

use std::sync::Arc;

use glam::DVec2;

use super::palette::mix;
use crate::geometry::{Pose, Shape};
use crate::layout::draw::Pattern;
use crate::world::motion::Motion;
use crate::world::things::{Colour, Emitter, Obstacle, Role, Sprite};

pub(super) const GROUND: Colour = [15, 18, 27];
const FIXED: Colour = [101, 108, 124];
const MACHINE: Colour = [150, 162, 186];
const BELT: Colour = [74, 84, 104];
const BODY: Colour = [206, 152, 94];
const GATE: Colour = [70, 205, 170];
const SENSOR: Colour = [96, 180, 235];
const SINK: Colour = [230, 88, 96];
const EMITTER: Colour = [110, 215, 120];
/// The opacity of a passable figure's fill: normally, and while a game highlights it.
const FILL_OPACITY: f64 = 0.16;
const LIT_OPACITY: f64 = 0.55;

/// A symbol drawn over a figure to show what it does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Marker {
    None,
    /// A conveyor whose surface runs clockwise at this speed, in m/s.
    Belt(f64),
    /// A one-way obstacle, passable from the left of its chains to their right.
    Gate,
    /// An emitter whose particles leave in this direction.
    Outflow(DVec2),
    /// A body hinged at its pivot.
    Hinge,
    /// A radial line that shows a round body's rotation.
    Spoke,
}

/// The image that replaces a figure's fill.
#[derive(Clone, Debug)]
pub(crate) struct SpriteInstance {
    pub png: Arc<[u8]>,
    pub placement: Sprite,
    /// The angle to draw at instead of the pose's, in rad.
    pub heading: Option<f64>,
}

#[derive(Clone, Debug)]
pub(crate) struct Figure {
    pub shape: Arc<Shape>,
    /// The point of the shape that the pose places.
    pub pivot: DVec2,
    pub pose: Pose,
    pub present: bool,
    /// True for a sensor, sink or emitter. It blocks nothing, so it is faint, outlined, and drawn under solid figures.
    pub passable: bool,
    pub colour: Colour,
    pub lit: bool,
    pub pattern: Pattern,
    pub marker: Marker,
    pub sprite: Option<SpriteInstance>,
}

impl Figure {
    /// `colour` comes from the scene, a material or a rule, and overrides the role's default.
    pub fn of_obstacle(obstacle: &Obstacle, pose: Pose, present: bool, colour: Option<Colour>) -> Self {
        let belt = if obstacle.conveyor == 0.0 { Marker::None } else { Marker::Belt(obstacle.conveyor) };
        let (usual, pattern, marker) = match obstacle.role {
            Role::Solid if obstacle.body.is_some() => (BODY, Pattern::Rimmed, body_marker(obstacle)),
            Role::Solid if obstacle.motion.as_ref().is_some_and(Motion::is_scripted) => {
                (MACHINE, Pattern::Striped, belt)
            }
            Role::Solid => (if belt == Marker::None { FIXED } else { BELT }, Pattern::Plain, belt),
            Role::OneWay => (GATE, Pattern::Plain, Marker::Gate),
            Role::Sensor => (SENSOR, Pattern::Dotted, Marker::None),
            Role::Sink => (SINK, Pattern::Hatched, Marker::None),
        };
        let (shape, pivot, passable) = (obstacle.shape.clone(), obstacle.pivot, !obstacle.blocks());
        Self {
            shape,
            pivot,
            pose,
            present,
            passable,
            colour: colour.unwrap_or(usual),
            lit: false,
            pattern,
            marker,
            sprite: None,
        }
    }

    /// `shape` is the emitter's region.
    pub fn of_emitter(emitter: &Emitter, shape: Arc<Shape>) -> Self {
        let [low, high] = shape.corners();
        let pivot = low.midpoint(high);
        let pose = Pose { position: pivot.into(), angle: 0.0 };
        let marker = emitter.velocity.try_normalize().map_or(Marker::None, Marker::Outflow);
        Self {
            shape,
            pivot,
            pose,
            present: true,
            passable: true,
            colour: EMITTER,
            lit: false,
            pattern: Pattern::Plain,
            marker,
            sprite: None,
        }
    }

    /// The fill colour, and the outline colour if there is an outline.
    pub fn colours(&self) -> (Colour, Option<Colour>) {
        if self.passable {
            (
                mix(GROUND, self.colour, if self.lit { LIT_OPACITY } else { FILL_OPACITY }),
                Some(mix(GROUND, self.colour, 0.75)),
            )
        } else {
            (self.colour, None)
        }
    }

    /// The bounding radius about the pivot, in m.
    pub fn reach(&self) -> f64 {
        let [low, high] = self.shape.corners().map(|corner| (corner - self.pivot).abs());
        low.max(high).length()
    }

    pub fn is_body(&self) -> bool {
        self.pattern == Pattern::Rimmed
    }

    /// Whether both figures have the same mesh.
    pub fn has_same_mesh(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.shape, &other.shape) && self.pivot == other.pivot && self.passable == other.passable
    }
}

fn body_marker(obstacle: &Obstacle) -> Marker {
    match (&obstacle.body, &obstacle.shape.parts[..]) {
        (Some(body), _) if body.hinge.is_some() => Marker::Hinge,
        (Some(body), [part]) if part.points.len() == 1 && !body.lock_rotation && body.sprite.is_none() => Marker::Spoke,
        _ => Marker::None,
    }
}
