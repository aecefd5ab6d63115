//! A rigid body as it now is, written as a `[[body]]`.

use glam::DVec2;
use toml::Value;

use super::{Keys, table, unless_zero};
use crate::RigidBody;
use crate::geometry::Pose;
use crate::world::things::{Body, Sprite};

/// The keys that only bodies have. `pivot` is the body's initial pivot, and `pictures` the sprites' file names.
pub(super) fn body_keys(body: &Body, state: &RigidBody, pivot: DVec2, pose: Pose, pictures: &[String]) -> Keys {
    let hinge = body.hinge.map(|hinge| {
        let stops =
            hinge.stops.map(|[least, greatest]| [(least - pose.angle).min(0.0), (greatest - pose.angle).max(0.0)]);
        table(keys! { "at": pose.position, "stops": stops, "motor": hinge.motor, "torque": hinge.torque })
    });
    let sprite = body.sprite.map(|Sprite { picture, corners: [low, high], angle, follows_heading }| {
        let turned = Pose { angle: if follows_heading { 0.0 } else { pose.angle }, ..pose };
        let (middle, half) = (turned.place(pivot, low.midpoint(high)), (high - low) / 2.0);
        table(keys! {
            "png": &pictures[picture],
            "fit": [middle.x - half.x, middle.y - half.y, middle.x + half.x, middle.y + half.y],
            "rotate": unless_zero(angle + turned.angle), "heading": follows_heading.then_some(true),
        })
    });
    keys! {
        "mass": body.mass, "velocity": hinge.is_none().then_some(state.velocity), "spin": unless_zero(state.spin),
        "lock_rotation": body.lock_rotation.then_some(true), "hinge": hinge, "sprite": sprite,
    }
}
