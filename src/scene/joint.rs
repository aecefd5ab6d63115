//! `[[joint]]` sections.

use std::collections::{BTreeMap, HashSet};

use glam::DVec2;

use super::node::Node;
use super::obstacle::{self, Lattice};
use crate::Result;
use crate::common::bounds::Bounds;
use crate::common::sort::SortRarely;
use crate::formats::spelling;
use crate::geometry::{Indexed, Pose, turn};
use crate::world::World;
use crate::world::joints::{JointDefinition, JointKind, Suspension};
use crate::world::limits::{self, MAX_JOINTS};

const SHARED_KEYS: [&str; 8] = ["kind", "a", "b", "at", "name", "strength", "bending_strength", "repeat"];
/// By default a wheel that bears all of `a` sinks by this share of its reach.
const DEFAULT_SAG: f64 = 0.2;
/// The default damping over √(stiffness · the mass of `a`): half of critical on two wheels.
const DEFAULT_DAMPING: f64 = 0.7;

fn keys_of(kind: JointKind) -> &'static [&'static str] {
    match kind {
        JointKind::Hinge => &["stops", "motor", "torque"],
        JointKind::Slider => &["axis", "stops", "motor", "force", "stiffness", "damping", "rest"],
        JointKind::Weld => &[],
        JointKind::Wheel => &["axis", "stops", "motor", "torque", "stiffness", "damping", "rest"],
    }
}

/// Adds the joints to a world. `poses` are those of the obstacles that have been running, with none for one that has
/// been removed. The others are where they were placed.
pub(super) fn read_all(root: &Node, world: &mut World, poses: &[Option<Pose>]) -> Result<()> {
    let sections = root.sections("joint")?;
    if sections.is_empty() {
        return Ok(());
    }
    let (bodies, mut joints, mut sources) = (Bodies::of(world, poses), Vec::new(), Vec::new());
    for section in sections {
        let lattice = section.optional("repeat", Lattice::read)?.unwrap_or(Lattice::SINGLE);
        let mut pairs = HashSet::new();
        for offset in lattice.offsets() {
            if world.joints.len() + joints.len() == MAX_JOINTS {
                return Err(section.error(format!("brings the world past the {MAX_JOINTS} joints that it holds")));
            }
            let joint = read(section, offset, &bodies).map_err(|error| obstacle::named(section, error))?;
            if !pairs.insert(joint.bodies) {
                let [a, b] = joint.bodies;
                let message = format!("joins bodies {a} and {b} twice; is its count too high, or its step wrong?");
                return Err(section.require("repeat")?.error(message));
            }
            joints.push(joint);
            sources.push(section);
        }
    }
    let first = world.joints.len();
    world.joints.extend(joints);
    match limits::joint_fault(world) {
        Some((index, fault)) if index >= first => Err(sources[index - first].error(fault)),
        Some((index, fault)) => {
            Err(sections[0].error(format!("takes a share of a body, so that joint {index} {fault}")))
        }
        None => Ok(()),
    }
}

/// `offset` moves a copy of a repeated joint.
fn read(section: &Node, offset: DVec2, bodies: &Bodies) -> Result<JointDefinition> {
    section.entries()?;
    let kind =
        JointKind::ALL[section.require("kind")?.choice("kind of joint", &JointKind::ALL.map(JointKind::name))?];
    section.allow_keys(&[&SHARED_KEYS[..], keys_of(kind)].concat())?;
    let needs_point = kind == JointKind::Hinge || section.get("repeat").is_some();
    let at = if needs_point { Some(section.require("at")?.vector()?) } else { section.optional("at", Node::vector)? };
    let at = at.map(|at| at + offset);
    let [(a, pose_a), (b, pose_b)] = bodies.pair(section, at)?;
    let (world, at) = (bodies.world, at.unwrap_or(pose_b.position.into()));
    let anchor = |pose: Pose| turn(-pose.angle).rotate(world.shortest_way(pose.position.into(), at));
    let axis = match kind {
        JointKind::Slider => direction(section.require("axis")?)?,
        _ => section.optional("axis", direction)?.unwrap_or(DVec2::Y),
    };
    let amount = |node: &Node, is_length: bool| if is_length { node.number(Bounds::ANY) } else { node.angle() };
    let positive = |key: &str| section.optional(key, |node| node.number(Bounds::POSITIVE));
    Ok(JointDefinition {
        name: section.optional("name", name)?,
        kind,
        bodies: [a, b],
        anchors: [anchor(pose_a), anchor(pose_b)],
        axis: turn(-pose_a.angle).rotate(axis),
        angle: pose_b.angle - pose_a.angle,
        stops: section.optional("stops", |node| stops(node, |stop| amount(stop, kind.slides())))?,
        motor: section.optional("motor", |node| amount(node, !kind.turns()))?,
        max_drive: positive("torque")?.or(positive("force")?),
        spring: spring(section, kind, world, [a, b])?,
        strength: positive("strength")?,
        bending_strength: positive("bending_strength")?,
        is_cut: false,
    })
}

fn name(node: &Node) -> Result<String> {
    let mut names = Vec::new();
    super::traits::intern(node, &mut names).map(|index| names.swap_remove(index))
}

fn direction(node: &Node) -> Result<DVec2> {
    node.vector()?.try_normalize().ok_or_else(|| node.error("must point some way, and not be [0, 0]"))
}

fn stops(node: &Node, read: impl Fn(&Node) -> Result<f64>) -> Result<[f64; 2]> {
    let [least, greatest] = node.items("[least, greatest]")? else { return Err(node.expected("[least, greatest]")) };
    let stops = [read(least)?, read(greatest)?];
    if stops[0] > 0.0 || stops[1] < 0.0 {
        return Err(node.error("must be the least and the greatest move from the start, and so include 0"));
    }
    Ok(stops)
}

fn spring(section: &Node, kind: JointKind, world: &World, [a, b]: [usize; 2]) -> Result<Option<Suspension>> {
    let mass = world.obstacles[a].body.as_ref().map_or(0.0, |body| body.mass);
    let by_weight = mass * world.gravity.length() / (DEFAULT_SAG * world.obstacles[b].arm());
    let stiffness = match (section.get("stiffness"), section.get("damping").or(section.get("rest"))) {
        (Some(node), _) => node.number(Bounds::POSITIVE)?,
        _ if kind == JointKind::Wheel => Bounds::POSITIVE
            .check(by_weight)
            .map_err(|_| section.error("needs `stiffness`, as there is no weight to choose one by"))?,
        (None, Some(node)) => return Err(node.error("belongs to a spring, and so needs `stiffness`")),
        (None, None) => return Ok(None),
    };
    let damping = if kind == JointKind::Wheel { DEFAULT_DAMPING * (stiffness * mass).sqrt() } else { 0.0 };
    let damping = section.number_or("damping", Bounds::NOT_NEGATIVE, damping)?;
    Ok(Some(Suspension { stiffness, damping, rest: section.number_or("rest", Bounds::ANY, 0.0)? }))
}

/// A body's obstacle number, and where it is.
type Found = (usize, Pose);

/// The bodies that a joint may name.
struct Bodies<'a> {
    world: &'a World,
    /// By name, and each also by its label, such as `obstacle.3`.
    named: BTreeMap<String, Vec<Found>>,
    /// Of each obstacle that is a body, its shape and its reach from the pivot.
    shapes: BTreeMap<usize, (Indexed, f64)>,
}

impl<'a> Bodies<'a> {
    fn of(world: &'a World, poses: &[Option<Pose>]) -> Self {
        let (mut named, mut shapes) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::new());
        for (index, obstacle) in world.obstacles.iter().enumerate().filter(|(_, it)| it.body.is_some()) {
            let placed = Some(Pose::new(obstacle.pivot.into(), 0.0));
            let Some(pose) = poses.get(index).copied().unwrap_or(placed) else { continue };
            shapes.insert(index, (Indexed::new(&obstacle.shape), obstacle.arm()));
            let names = obstacle.name.map(|name| world.names[name].clone()).into_iter();
            for name in names.chain([format!("obstacle.{index}")]) {
                named.entry(name).or_default().push((index, pose));
            }
        }
        Self { world, named, shapes }
    }

    /// Of several bodies that share a name, a joint takes the nearest.
    fn pair(&self, section: &Node, at: Option<DVec2>) -> Result<[Found; 2]> {
        let (node_a, node_b) = (section.require("a")?, section.require("b")?);
        let (all_a, all_b) = (self.all(node_a, at.is_some())?, self.all(node_b, at.is_some())?);
        let nearest = |all: &[Found], but: Option<usize>| {
            self.nearest(all.iter().copied().filter(|it| Some(it.0) != but), at.unwrap_or_default())
        };
        let only_b = (all_b.len() == 1).then(|| all_b[0].0);
        let pair = nearest(all_a, only_b).and_then(|a| Some([a, nearest(all_b, Some(a.0))?]));
        let mut pair = pair.ok_or_else(|| node_b.error("is the same body as `a`; a joint needs two"))?;
        if all_a == all_b {
            pair.sort_rarely_by_key(|it| it.0);
        }
        Ok(pair)
    }

    /// By the distance to its shape. Of those that the point is on or in, it is the one whose pivot is nearest.
    fn nearest(&self, bodies: impl Iterator<Item = Found>, at: DVec2) -> Option<Found> {
        let (farthest, mut best) = (self.world.size.length(), None::<([f64; 2], Found)>);
        for (index, pose) in bodies {
            let ((shape, reach), pivot) = (&self.shapes[&index], DVec2::from(pose.position));
            let way = self.world.shortest_way(pivot, at);
            if best.is_some_and(|([gap, _], _)| way.length() - reach > gap) {
                continue;
            }
            let gap = shape.signed_distance(pose.unplace(self.world.obstacles[index].pivot, pivot + way), farthest);
            let distances = [gap.max(1e-9 * farthest), way.length()];
            if best.is_none_or(|(least, _)| distances < least) {
                best = Some((distances, (index, pose)));
            }
        }
        best.map(|(_, found)| found)
    }

    fn all(&self, node: &Node, has_point: bool) -> Result<&[Found]> {
        let name = &*spelling::composed(node.text().map_err(|_| node.expected("the name of a body, in quotes"))?);
        match self.named.get(name) {
            Some(all) if all.len() > 1 && !has_point => {
                Err(node.error(format!("names {} bodies; give `at`, and the nearest is taken", all.len())))
            }
            Some(all) => Ok(all),
            None => Err(node.error(self.absence(name))),
        }
    }

    /// Why no body has a name.
    fn absence(&self, name: &str) -> String {
        let World { obstacles, names, .. } = self.world;
        let by_name = obstacles.iter().find(|it| it.name.is_some_and(|known| names[known] == name));
        match by_name.or_else(|| obstacles.get(name.strip_prefix("obstacle.")?.parse::<usize>().ok()?)) {
            Some(it) if it.body.is_some() => format!("is `{name}`, a body that has been removed"),
            Some(_) => format!("is `{name}`, which is not a [[body]]; a body's own `hinge` pins it to the world"),
            None => {
                let known: Vec<_> = self.named.keys().map(String::as_str).filter(|it| !it.contains('.')).collect();
                let hint = if known.is_empty() { "no body has a `name`".into() } else { spelling::hint(name, &known) };
                format!("names an unknown body `{name}`; {hint}")
            }
        }
    }
}

/// Multiplies distances by `factor` and times by `time_scale`, for bodies that keep their density.
pub(super) fn stretch(joint: &mut JointDefinition, factor: f64, time_scale: f64) {
    let stiffness = factor * factor / (time_scale * time_scale);
    let (force, torque) = (stiffness * factor, stiffness * factor * factor);
    let (travel, drive) = if joint.kind.turns() { (1.0, torque) } else { (factor, force) };
    joint.anchors = joint.anchors.map(|anchor| anchor * factor);
    if joint.kind.slides() {
        joint.stops = joint.stops.map(|stops| stops.map(|stop| stop * factor));
    }
    joint.motor = joint.motor.map(|speed| speed * travel / time_scale);
    joint.max_drive = joint.max_drive.map(|most| most * drive);
    joint.strength = joint.strength.map(|most| most * force);
    joint.bending_strength = joint.bending_strength.map(|most| most * torque);
    joint.spring = joint.spring.map(|it| Suspension {
        stiffness: it.stiffness * stiffness,
        damping: it.damping * stiffness * time_scale,
        rest: it.rest * factor,
    });
}
