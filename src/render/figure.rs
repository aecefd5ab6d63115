//! A shape at a pose, and the look of each kind of obstacle.

use std::sync::Arc;

use glam::DVec2;

use super::palette::mix;
use crate::geometry::{Pose, Shape};
use crate::layout::draw::Finish;
use crate::world::motion::Motion;
use crate::world::things::{Colour, Emitter, Obstacle, Role, Sprite};

const GROUND: Colour = [15, 18, 27];
const FIXED: Colour = [101, 108, 124];
const MACHINE: Colour = [150, 162, 186];
const BELT: Colour = [74, 84, 104];
const BODY: Colour = [206, 152, 94];
const GATE: Colour = [70, 205, 170];
const SENSOR: Colour = [96, 180, 235];
const SINK: Colour = [230, 88, 96];
const EMITTER: Colour = [110, 215, 120];
/// How much of its colour a zone's inside has, and has while a game lights it.
const ZONE_STRENGTH: f64 = 0.16;
const LIT_STRENGTH: f64 = 0.55;

/// Arrows that say what a figure does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Sign {
    None,
    /// Its surface runs clockwise at this speed, in m/s.
    Belt(f64),
    /// Things pass from the left of its chains to their right.
    Gate,
    /// Things leave it this way.
    Spout(DVec2),
    /// It is hinged at its pivot.
    Pin,
    /// It is a disc, whose turning would not show without one.
    Spoke,
}

/// The picture that a figure is drawn as.
#[derive(Clone, Debug)]
pub(crate) struct Outfit {
    pub png: Arc<[u8]>,
    pub sprite: Sprite,
    /// The angle that it is drawn at, if that is not the pose's.
    pub heading: Option<f64>,
}

#[derive(Clone, Debug)]
pub(crate) struct Figure {
    pub shape: Arc<Shape>,
    /// The point of the shape that the pose places.
    pub pivot: DVec2,
    pub pose: Pose,
    pub present: bool,
    /// A zone blocks nothing, so it is faint, outlined, and drawn under the solids.
    pub zone: bool,
    pub colour: Colour,
    pub lit: bool,
    pub finish: Finish,
    pub sign: Sign,
    pub outfit: Option<Outfit>,
}

impl Figure {
    /// `colour` is the one that the scene, a material or a rule has given it.
    pub fn of_obstacle(obstacle: &Obstacle, pose: Pose, present: bool, colour: Option<Colour>) -> Self {
        let belt = if obstacle.conveyor == 0.0 { Sign::None } else { Sign::Belt(obstacle.conveyor) };
        let (usual, finish, sign) = match obstacle.role {
            Role::Solid if obstacle.body.is_some() => (BODY, Finish::Rimmed, sign_of_body(obstacle)),
            Role::Solid if obstacle.motion.as_ref().is_some_and(Motion::is_scripted) => {
                (MACHINE, Finish::Striped, belt)
            }
            Role::Solid => (if belt == Sign::None { FIXED } else { BELT }, Finish::Plain, belt),
            Role::OneWay => (GATE, Finish::Plain, Sign::Gate),
            Role::Sensor => (SENSOR, Finish::Dotted, Sign::None),
            Role::Sink => (SINK, Finish::Hatched, Sign::None),
        };
        let (shape, pivot, zone) = (obstacle.shape.clone(), obstacle.pivot, !obstacle.blocks());
        Self {
            shape,
            pivot,
            pose,
            present,
            zone,
            colour: colour.unwrap_or(usual),
            lit: false,
            finish,
            sign,
            outfit: None,
        }
    }

    /// `shape` is the emitter's region.
    pub fn of_emitter(emitter: &Emitter, shape: Arc<Shape>) -> Self {
        let [low, high] = shape.corners();
        let pivot = low.midpoint(high);
        let pose = Pose { position: pivot.into(), angle: 0.0 };
        let sign = emitter.velocity.try_normalize().map_or(Sign::None, Sign::Spout);
        Self {
            shape,
            pivot,
            pose,
            present: true,
            zone: true,
            colour: EMITTER,
            lit: false,
            finish: Finish::Plain,
            sign,
            outfit: None,
        }
    }

    /// The colours of its inside and of its outline, if it has one.
    pub fn colours(&self) -> (Colour, Option<Colour>) {
        if self.zone {
            (
                mix(GROUND, self.colour, if self.lit { LIT_STRENGTH } else { ZONE_STRENGTH }),
                Some(mix(GROUND, self.colour, 0.75)),
            )
        } else {
            (self.colour, None)
        }
    }

    pub fn is_body(&self) -> bool {
        self.finish == Finish::Rimmed
    }

    /// Whether it is made of the same triangles.
    pub fn is_shaped_like(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.shape, &other.shape) && self.pivot == other.pivot && self.zone == other.zone
    }
}

fn sign_of_body(obstacle: &Obstacle) -> Sign {
    match (&obstacle.body, &obstacle.shape.parts[..]) {
        (Some(body), _) if body.hinge.is_some() => Sign::Pin,
        (Some(body), [part]) if part.points.len() == 1 && !body.lock_rotation && body.sprite.is_none() => Sign::Spoke,
        _ => Sign::None,
    }
}
