//! A running world, written as a scene that starts where it now is.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3};
use toml::Value;

use crate::geometry::{Part, Shape};
use crate::render::mesh::{outlines_with_holes, triangles};
use crate::scene::view::Look;
use crate::world::motion::Motion;
use crate::world::things::{Colour, Filter, Obstacle, Role, RuleSide, Subject, Traits};
use crate::world::{Field, FieldKind, Region, SIDE_NAMES, World};
use crate::{Particle, Simulation};

/// Keys in order. One with no value is left out.
type Keys = Vec<(&'static str, Option<Value>)>;

macro_rules! keys {
    ($($key:literal: $value:expr),* $(,)?) => { vec![$(($key, Value::try_from($value).ok())),*] };
}

/// Particles that share their traits: a few to list, or the name of a table of them.
pub(super) enum Batch {
    Listed(Vec<Particle>),
    Table(String),
}

pub(super) fn text(simulation: &Simulation, fields: &[Field], look: &Look, batches: &[(Traits, Batch)]) -> String {
    let (world, time, mut text) = (simulation.world(), simulation.time(), "format = 1\n".to_owned());
    let mut section = |heading: &str, keys: Keys| {
        let lines = keys.into_iter().filter_map(|(key, value)| Some(format!("{key} = {}\n", value?)));
        text.extend([format!("\n{heading}\n")].into_iter().chain(lines));
    };
    let material = |index: usize| &world.materials[index].name;
    let edges = world.edges.map(|edge| Some(["wall", "periodic", "open"][edge as usize].into()));
    section(
        "[world]",
        keys! {
            "size": world.size, "origin": world.origin, "gravity": simulation.gravity(), "gravity_spin": unless_zero(world.gravity_spin),
            "edges": table(SIDE_NAMES.into_iter().zip(edges).collect()), "wall_material": world.wall_material.map(material),
            "frame_rate": world.frame_rate, "substeps": world.substeps, "max_overlap": world.max_overlap, "sleep": world.sleep,
            "seed": world.seed,
        },
    );
    let overlays: Vec<_> = look.overlays.iter().map(|overlay| overlay.name()).collect();
    section(
        "[view]",
        keys! {
            "colour": look.colouring.map(|it| it.name()), "top": look.top, "overlays": overlays, "centre": look.centre, "zoom": look.zoom,
        },
    );
    for it in &world.materials {
        section(
            &format!("[materials.{}]", Value::from(it.name.as_str())),
            keys! {
                "restitution": it.restitution, "friction": it.friction, "rolling_friction": it.rolling_friction,
                "density": it.density, "colour": it.colour.map(hex),
            },
        );
    }
    for (traits, batch) in batches {
        match batch {
            Batch::Table(file) => section("[[import]]", [keys! { "file": file }, traits_keys(traits)].concat()),
            Batch::Listed(particles) => particles.iter().for_each(|it| {
                let keys = keys! {
                    "position": it.position, "velocity": it.velocity, "spin": unless_zero(it.spin), "radius": it.radius,
                    "mass": it.mass, "material": material(it.material),
                };
                section("[[particle]]", [keys, traits_keys(traits)].concat());
            }),
        }
    }
    fields.iter().for_each(|field| section("[[field]]", field_keys(field)));

    let mut named = vec![false; world.names.len()];
    for (obstacle, state) in world.obstacles.iter().zip(simulation.obstacle_states()).filter(|(_, state)| state.present)
    {
        let shape = obstacle.shape.mapped(1.0, |point| state.pose.place(obstacle.pivot, point));
        let (pivot, material, colour) = (state.pose.position.into(), state.material, state.colour);
        let now = Obstacle { shape: shape.into(), pivot, material, colour, ..obstacle.clone() };
        obstacle.name.iter().for_each(|&name| named[name] = true);
        section(if now.role == Role::Sink { "[[sink]]" } else { "[[obstacle]]" }, obstacle_keys(&now, world, time));
    }
    for it in &world.emitters {
        let (start, stop) = ((it.start - time).max(0.0), it.stop.map(|stop| (stop - time).max(0.0)));
        let made = (it.rate * (time - it.start)) as u64;
        let keys = keys! {
            "region": shape(&it.region), "rate": it.rate, "start": unless_zero(start), "stop": stop,
            "count": it.count.map(|count| count.saturating_sub(made)), "radius": it.radius, "material": material(it.material),
            "mass": it.mass, "velocity": it.velocity, "velocity_spread": it.velocity_spread,
        };
        section("[[emitter]]", [keys, traits_keys(&it.traits)].concat());
    }
    for rule in world
        .rules
        .iter()
        .filter(|rule| !matches!(rule.sides[1].subject, Subject::Obstacle(Some(name)) if !named[name]))
    {
        section(
            "[[rule]]",
            keys! {
                "a": side(&rule.sides[0], world), "b": side(&rule.sides[1], world), "kick": rule.kick,
                "counter": rule.counter.map(|(index, _)| &world.counters[index]), "add": rule.counter.map(|(_, amount)| amount),
            },
        );
    }
    text
}

fn table(keys: Keys) -> Value {
    Value::Table(keys.into_iter().filter_map(|(key, value)| Some((key.into(), value?))).collect())
}

fn unless_zero(value: f64) -> Option<f64> {
    (value != 0.0).then_some(value)
}

fn hex([red, green, blue]: Colour) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

fn layers(bits: u16) -> Vec<u32> {
    (0..u16::BITS).filter(|layer| bits >> layer & 1 == 1).collect()
}

fn filter_keys(filter: Filter, usual: Filter) -> Keys {
    let unusual = |bits, usual| (bits != usual).then(|| layers(bits));
    keys! { "layers": unusual(filter.layers, usual.layers), "collides_with": unusual(filter.collides_with, usual.collides_with) }
}

fn traits_keys(traits: &Traits) -> Keys {
    [
        filter_keys(traits.filter, Filter::default()),
        keys! { "colour": traits.colour.map(hex), "lifetime": traits.lifetime },
    ]
    .concat()
}

fn field_keys(field: &Field) -> Keys {
    let source = |centre: DVec2, strength: f64, softening: f64| {
        table(keys! { "centre": centre, "strength": strength, "softening": softening })
    };
    let kind = match field.kind {
        FieldKind::Attractor { centre, strength, softening } => {
            keys! { "attractor": source(centre, strength, softening) }
        }
        FieldKind::Vortex { centre, strength, softening } => keys! { "vortex": source(centre, strength, softening) },
        FieldKind::Wind { velocity, rate } => keys! { "wind": table(keys! { "velocity": velocity, "rate": rate }) },
    };
    let region = field.region.map(|region| match region {
        Region::Rect { low, high } => table(keys! { "rect": [low.x, low.y, high.x, high.y] }),
        Region::Circle { centre, radius } => table(keys! { "circle": centre.extend(radius) }),
    });
    [kind, keys! { "region": region }].concat()
}

fn obstacle_keys(it: &Obstacle, world: &World, time: f64) -> Keys {
    let usual = Filter { layers: if it.blocks() { 1 } else { u16::MAX }, ..Filter::default() };
    let keys = keys! {
        "name": it.name.map(|name| &world.names[name]), "shape": (it.role != Role::Sink).then(|| shape(&it.shape)),
        "region": (it.role == Role::Sink).then(|| shape(&it.shape)), "pivot": it.pivot, "colour": it.colour.map(hex),
        "material": it.material.map(|index| &world.materials[index].name), "conveyor": unless_zero(it.conveyor),
        "sensor": (it.role == Role::Sensor).then_some(true), "one_way": (it.role == Role::OneWay).then_some(true),
    };
    [
        keys,
        filter_keys(it.filter, usual),
        it.motion.as_ref().filter(|it| it.is_scripted()).map_or_else(Vec::new, |it| motion_keys(it, time)),
    ]
    .concat()
}

/// The motion from `time` on.
fn motion_keys(motion: &Motion, time: f64) -> Keys {
    let oscillation = motion.oscillation.map(|wave| {
        let (amplitude, phase) = (wave.amplitude, wave.phase + TAU * (wave.frequency * time).fract());
        table(keys! { "amplitude": amplitude.truncate(), "angle": amplitude.z, "frequency": wave.frequency, "phase": phase })
    });
    let stops = motion.stops.map(|stops| {
        let range =
            |axis: usize| (stops[1][axis] < f64::MAX).then(|| stops.map(|stop| stop[axis] - motion.at(time)[axis]));
        table(keys! { "x": range(0), "y": range(1), "angle": range(2) })
    });
    let mut keys = keys! { "velocity": motion.velocity.truncate(), "spin": motion.velocity.z, "oscillate": oscillation, "stops": stops };
    if let Some(frames) = &motion.keyframes {
        let (alone, period) =
            (Motion { keyframes: Some(frames.clone()), ..Motion::default() }, frames.keys[frames.keys.len() - 1].0);
        let from_now = |key: f64| if frames.repeat { (key - time).rem_euclid(period) } else { key - time };
        let mut times: Vec<_> = frames.keys[1..]
            .iter()
            .map(|key| from_now(key.0))
            .filter(|&at| at > 1e-9 * period && at < (1.0 - 1e-9) * period)
            .collect();
        times.sort_by(f64::total_cmp);
        times.push(period);
        let key = |at: f64| {
            let moved: DVec3 = alone.at(time + at) - alone.at(time);
            table(keys! { "time": at, "offset": moved.truncate(), "angle": moved.z })
        };
        keys.extend(keys! { "keyframes": times.into_iter().map(key).collect::<Vec<_>>(), "loop": frames.repeat, "smooth": frames.smooth });
    }
    keys
}

fn side(side: &RuleSide, world: &World) -> Value {
    let material = |index: usize| &world.materials[index].name;
    let subject = match side.subject {
        Subject::Particle => Vec::new(),
        Subject::Obstacle(Some(name)) => keys! { "obstacle": &world.names[name] },
        Subject::Obstacle(None) => keys! { "obstacle": true },
        Subject::Wall(sides) if sides.is_power_of_two() => keys! { "wall": SIDE_NAMES[sides.ilog2() as usize] },
        Subject::Wall(_) => keys! { "wall": true },
    };
    let rest = keys! {
        "material": side.material.map(material), "layers": side.layers.map(layers), "remove": side.remove.then_some(true),
        "set_material": side.new_material.map(material), "set_colour": side.new_colour.map(hex),
    };
    table([subject, rest].concat())
}

/// One shape, or a list whose union it is.
fn shape(shape: &Shape) -> Value {
    let mut pieces = Vec::new();
    for rings in outlines_with_holes(&shape.parts) {
        let points: Vec<Vec<_>> = rings.iter().map(|ring| ring.points.iter().map(DVec2::to_array).collect()).collect();
        let holes: Vec<_> = points[1..].iter().map(Vec::as_slice).collect();
        // Tiles that meet at a corner make an outline that touches itself, which a scene may not give as a polygon.
        if Shape::polygon_with_holes(&points[0], &holes).is_ok() {
            pieces.push(table(keys! { "polygon": &points[0], "holes": (!holes.is_empty()).then_some(holes) }));
        } else {
            pieces.extend(triangles(&rings).chunks(3).map(|corners| table(keys! { "polygon": corners })));
        }
    }
    pieces.extend(shape.parts.iter().filter(|part| !part.closed || part.radius > 0.0).map(
        |Part { points, closed, radius }| {
            let path: Vec<_> = points.iter().chain(points.first().filter(|_| *closed)).collect();
            table(match path[..] {
                [centre] => keys! { "circle": centre.extend(*radius) },
                _ => keys! { "chain": path, "thickness": unless_zero(2.0 * radius) },
            })
        },
    ));
    if pieces.len() == 1 { pieces.remove(0) } else { Value::Array(pieces) }
}
