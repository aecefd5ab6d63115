//! `[[body]]` sections.

use glam::DVec2;

use super::node::{Node, Value};
use super::shape::{self, Shapes};
use super::{settings, traits};
use crate::Result;
use crate::common::bounds::Bounds;
use crate::world::motion::Motion;
use crate::world::things::{Body, Filter, Hinge, Obstacle, Sprite};
use crate::world::{World, picture};

const OBSTACLE_KEYS: [&str; 8] = ["name", "parts", "shape", "material", "layers", "collides_with", "colour", "repeat"];
const OWN_KEYS: [&str; 6] = ["mass", "velocity", "spin", "lock_rotation", "hinge", "sprite"];

pub(super) fn read(section: &Node, world: &mut World, shapes: &mut Shapes) -> Result<Obstacle> {
    section.allow_keys(&[&OBSTACLE_KEYS[..], &OWN_KEYS].concat())?;
    let (_, parts) = section.one_of(&["parts", "shape"])?;
    let shape = shapes.region(parts)?;
    let moments = shape.moments();
    let material = settings::material_of(section, world)?;
    let mass = section.number_or("mass", Bounds::POSITIVE, world.materials[material].density * moments.area)?;
    if moments.area <= 0.0 || Bounds::POSITIVE.check(mass).is_err() {
        return Err(parts.error(format!("has an area of {:e} m², which no body can have", moments.area)));
    }
    let body = Body {
        mass,
        velocity: section.vector_or("velocity", DVec2::ZERO)?,
        spin: section.angle_or("spin", 0.0)?,
        lock_rotation: section.flag_or("lock_rotation", false)?,
        hinge: section.optional("hinge", hinge)?,
        sprite: section.optional("sprite", |node| sprite(node, shape.corners(), world, shapes))?,
    };
    check_freedoms(section, &body)?;
    Ok(Obstacle {
        name: section.optional("name", |node| traits::intern(node, &mut world.names))?,
        material: Some(material),
        filter: traits::filter(section, Filter::default())?,
        colour: section.optional("colour", traits::colour)?,
        pivot: section.optional("hinge", |hinge| hinge.require("at")?.vector())?.unwrap_or(moments.centroid),
        motion: Some(Motion::default()),
        body: Some(body),
        ..Obstacle::new(shape)
    })
}

/// Refuses a motion that the body's hinge or lock rules out.
fn check_freedoms(section: &Node, body: &Body) -> Result<()> {
    let (key, fault) = match body {
        Body { lock_rotation: true, hinge: Some(_), .. } => {
            ("hinge", "would never turn, with `lock_rotation`; what cannot move is an [[obstacle]]")
        }
        Body { lock_rotation: true, .. } if body.spin != 0.0 => ("spin", "must be 0, with `lock_rotation`"),
        Body { hinge: Some(_), .. } if body.velocity != DVec2::ZERO => {
            ("velocity", "must be [0, 0] on a `hinge`; set the body swinging with `spin`")
        }
        _ => return Ok(()),
    };
    Err(section.require(key)?.error(fault))
}

fn hinge(node: &Node) -> Result<Hinge> {
    node.allow_keys(&["at", "stops", "motor", "torque"])?;
    Ok(Hinge {
        stops: node.optional("stops", stops)?,
        motor: node.optional("motor", Node::angle)?,
        torque: node.optional("torque", |node| node.number(Bounds::POSITIVE))?,
    })
}

fn stops(node: &Node) -> Result<[f64; 2]> {
    let [least, greatest] = node.items("[least, greatest]")? else { return Err(node.expected("[least, greatest]")) };
    let stops = [least.angle()?, greatest.angle()?];
    if stops[0] > 0.0 || stops[1] < 0.0 {
        return Err(node.error("must be the least and the greatest turn from the start, and so include 0"));
    }
    Ok(stops)
}

/// With no `fit`, the picture fills the body's own box, which has these `corners`.
fn sprite(node: &Node, corners: [DVec2; 2], world: &mut World, shapes: &Shapes) -> Result<Sprite> {
    let file = match node.value {
        Value::Text(_) => node,
        Value::Table(_) => node.allow_keys(&["png", "fit", "rotate", "heading"]).and_then(|()| node.require("png"))?,
        _ => return Err(node.expected("the name of a PNG file, or { png, fit, rotate, heading }")),
    };
    let (name, png) = (file.text()?, shapes.load(file)?);
    let picture = world.pictures.iter().position(|known| **known == png).unwrap_or(world.pictures.len());
    if picture == world.pictures.len() {
        picture::check_sprite(&png).map_err(|fault| file.error(format!("is {name}, which {fault}")))?;
        world.pictures.push(png.into());
    }
    Ok(Sprite {
        picture,
        corners: node.optional("fit", shape::corners)?.unwrap_or(corners),
        angle: node.angle_or("rotate", 0.0)?,
        follows_heading: node.flag_or("heading", false)?,
    })
}
