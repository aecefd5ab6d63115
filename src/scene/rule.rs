//! `[[rule]]` sections.

use std::collections::BTreeSet;

use super::node::{Node, Value};
use super::{settings, traits};
use crate::Result;
use crate::common::bounds::Bounds;
use crate::world::limits::MAX_RULES;
use crate::world::things::{Rule, RuleSide, Subject};
use crate::world::{Edge, SIDE_NAMES, World};

const SUBJECTS: [&str; 3] = ["obstacle", "body", "wall"];
const CHANGES: [&str; 3] = ["remove", "set_material", "set_colour"];
/// The most that one contact may add to a counter.
const MAX_AMOUNT: f64 = 1e6;

/// Adds the rules, and their counters, to a world that has its obstacles.
pub(super) fn read_all(root: &Node, world: &mut World) -> Result<()> {
    for section in root.sections_up_to("rule", MAX_RULES)? {
        let rule = read(section, world)?;
        world.rules.push(rule);
    }
    Ok(())
}

fn read(section: &Node, world: &mut World) -> Result<Rule> {
    section.allow_keys(&["a", "b", "kick", "counter", "add"])?;
    if let Some(subject) = section.get("a").and_then(|a| a.get("obstacle").or(a.get("wall"))) {
        return Err(subject.error("belongs in `b`: `a` is always a particle or a body"));
    }
    if let Some(any @ Node { value: Value::Flag(true), .. }) = section.get("b").and_then(|b| b.get("body")) {
        return Err(any.error(
            "must be a name in `b`; put `body = true` in `a`, or use `obstacle = true`, which includes bodies",
        ));
    }
    let side = |key, subjects| section.optional(key, |node| side(node, subjects, world)).map(Option::unwrap_or_default);
    let sides = [side("a", &["body"])?, side("b", &SUBJECTS)?];
    let counter = section.optional("counter", |node| traits::intern(node, &mut world.counters))?;
    let amount = |node: &Node| match node.number(Bounds(-MAX_AMOUNT, MAX_AMOUNT))? {
        _ if counter.is_none() => Err(node.error("needs a `counter` to add to")),
        amount if amount.fract() != 0.0 => Err(node.expected("a whole number")),
        amount => Ok(amount as i32),
    };
    let amount = section.optional("add", amount)?.unwrap_or(1);
    let acts = |node: &Node, keys: &[&str]| keys.iter().any(|key| node.get(key).is_some());
    if !acts(section, &["kick", "counter"]) && !section.entries()?.iter().any(|(_, side)| acts(side, &CHANGES)) {
        let message =
            "does nothing; give it `kick` or `counter`, or give a side `remove`, `set_material` or `set_colour`";
        return Err(section.error(message));
    }
    let kick = section.number_or("kick", Bounds::NOT_NEGATIVE, 0.0)?;
    Ok(Rule { sides, kick, counter: counter.map(|index| (index, amount)) })
}

fn side(node: &Node, subjects: &[&str], world: &World) -> Result<RuleSide> {
    node.allow_keys(&[subjects, &["material", "layers"], &CHANGES].concat())?;
    let subject = match SUBJECTS.map(|key| node.get(key)) {
        [Some(_), _, Some(_)] => return Err(node.error("cannot be both an `obstacle` and a `wall`")),
        [Some(_), Some(_), _] | [_, Some(_), Some(_)] => {
            return Err(node.error("cannot be both a `body` and an `obstacle` or a `wall`"));
        }
        [_, Some(body), _] => Subject::Obstacle(body_name(body, world)?),
        [Some(obstacle), ..] => {
            let names: Vec<_> = world.names.iter().map(String::as_str).collect();
            Subject::Obstacle(one_or_any(obstacle, "obstacle", &names)?)
        }
        [.., Some(wall)] => {
            if let Some(key) = [&CHANGES[..], &["layers"]].concat().iter().find_map(|key| node.get(key)) {
                return Err(key.error("does not apply to a wall"));
            }
            let sides = one_or_any(wall, "wall", &SIDE_NAMES)?.map_or(0b1111, |side| 1 << side);
            if !(0..4).any(|side| sides >> side & 1 == 1 && world.edges[side] == Edge::Wall) {
                return Err(wall.error("matches nothing: `world.edges` has no wall there"));
            }
            Subject::Wall(sides)
        }
        _ => Subject::Particle,
    };
    let material = |key| node.optional(key, |node| settings::material_index(node, world));
    Ok(RuleSide {
        subject,
        material: material("material")?,
        layers: node.optional("layers", traits::layers)?,
        remove: node.flag_or("remove", false)?,
        new_material: material("set_material")?,
        new_colour: node.optional("set_colour", traits::colour)?,
    })
}

/// The index in `world.names` of the body that `node` names, or `None` for `true` (any body).
fn body_name(node: &Node, world: &World) -> Result<Option<usize>> {
    let bodies = world.obstacles.iter().filter(|obstacle| obstacle.body.is_some());
    let indices = Vec::from_iter(bodies.filter_map(|body| body.name).collect::<BTreeSet<_>>());
    let names: Vec<_> = indices.iter().map(|&index| world.names[index].as_str()).collect();
    Ok(one_or_any(node, "body", &names)?.map(|choice| indices[choice]))
}

/// The index of a name, or none for `true`.
fn one_or_any(node: &Node, kind: &str, names: &[&str]) -> Result<Option<usize>> {
    match &node.value {
        Value::Flag(true) => Ok(None),
        Value::Text(name) if names.is_empty() => Err(node.error(format!("is `{name}`, but no {kind} has a `name`"))),
        Value::Text(_) => node.choice(kind, names).map(Some),
        _ => Err(node.expected(&format!("a name in quotes, or true for any {kind}"))),
    }
}
