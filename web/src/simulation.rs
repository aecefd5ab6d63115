//! The methods of `lib/simulation.ts`.

use carom::browser::PageRenderer;
use carom::{
    Column, Error, Event, EventFilter, EventKind, Options, Overrides, Pose, Result, RigidBody, Scene, Simulation,
};
use js_sys::Uint8Array;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::values::{self, Arguments, party};
use crate::{Object, host, particles};

pub struct Running {
    scene: Scene,
    simulation: Simulation,
    /// Made for the first picture.
    renderer: Option<PageRenderer>,
    has_events: bool,
    has_measurements: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
struct Settings {
    count: Option<usize>,
    set: Map<String, Value>,
    backend: Option<String>,
    broad_phase: Option<String>,
    events: Option<Events>,
    measure: bool,
    angles: bool,
    stresses: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
struct Events {
    layers: Option<Vec<u32>>,
    least_speed: f64,
    least_impulse: f64,
}

impl Settings {
    fn overrides(&self) -> Result<Overrides> {
        let overrides = self.count.into_iter().fold(Overrides::default(), Overrides::count);
        self.set.iter().try_fold(overrides, |all, (key, value)| Ok(all.set_to(key, values::setting(key, value)?)))
    }

    fn options(self) -> Result<Options> {
        let options = Options::default().measure(self.measure).angles(self.angles).stresses(self.stresses);
        let options = options.backend(values::backend(self.backend.as_deref().unwrap_or("auto"))?);
        let options = options.broad_phase(values::broad_phase(self.broad_phase.as_deref().unwrap_or("auto"))?);
        let filter = |Events { layers, least_speed, least_impulse }| {
            let filter = EventFilter::default().least_speed(least_speed).least_impulse(least_impulse);
            layers.into_iter().fold(filter, EventFilter::layers)
        };
        Ok(self.events.map(filter).into_iter().fold(options, Options::events))
    }
}

impl Running {
    /// The scene is a built-in name or one of the request's files, or else a table of keys.
    pub fn new(arguments: &Arguments) -> Result<Self> {
        host::receive_files();
        let settings: Settings = arguments.get("options")?;
        let scene = match arguments.get::<Option<String>>("path")? {
            Some(path) => Scene::load_with(path, &settings.overrides()?)?,
            None => Scene::from_keys_with(arguments.keys("scene")?, &settings.overrides()?)?,
        };
        let (has_events, has_measurements) = (settings.events.is_some(), settings.measure);
        let simulation = Simulation::new(&scene, settings.options()?)?;
        Ok(Self { scene, simulation, renderer: None, has_events, has_measurements })
    }

    fn describe(&self) -> Value {
        let simulation = &self.simulation;
        let warnings = self.scene.warnings().iter().map(String::as_str).chain(simulation.fallback());
        json!({
            "backend": if simulation.backend() == carom::Backend::Gpu { "gpu" } else { "cpu" },
            "adapter": simulation.adapter(),
            "origin": simulation.origin(),
            "size": simulation.size(),
            "frameRate": simulation.frame_rate(),
            "warnings": Vec::from_iter(warnings),
            "frame": simulation.frame(),
        })
    }

    fn draw(&mut self, arguments: &Arguments) -> Result<Value> {
        let renderer = self.renderer.take().map_or_else(|| PageRenderer::new(&mut self.simulation), Ok)?;
        let (size, view) = (arguments.get("size")?, arguments.keys("view")?);
        let (picture, top_left, scale) = self.renderer.insert(renderer).draw(&mut self.simulation, size, view)?;
        host::attach_picture(picture);
        Ok(json!({ "topLeft": top_left, "scale": scale }))
    }
}

impl Object for Running {
    fn call(&mut self, method: &str, arguments: &Arguments) -> Result<Value> {
        let simulation = &mut self.simulation;
        Ok(match method {
            "describe" => self.describe(),
            "draw" => self.draw(arguments)?,
            "step" => {
                (0..arguments.get::<u32>("frames")?).try_for_each(|_| simulation.step())?;
                simulation.frame().into()
            }
            "restart" => {
                simulation.restart(&self.scene)?;
                self.renderer = None;
                simulation.frame().into()
            }
            "checkpoint" => {
                host::attach("bytes", &Uint8Array::from(&simulation.snapshot()?.to_bytes()?[..]));
                Value::Null
            }
            "takeEvents" if !self.has_events => return Err(Error::Input("events need the option `events`".into())),
            "takeMeasurements" if !self.has_measurements => {
                return Err(Error::Input("measurements need the option `measure`".into()));
            }
            _ => return read(simulation, method, arguments),
        })
    }
}

fn read(simulation: &mut Simulation, method: &str, arguments: &Arguments) -> Result<Value> {
    Ok(match method {
        "hash" => simulation.hash()?.into(),
        "count" => simulation.count()?.into(),
        "columns" => particles::attach_columns(simulation)?.into(),
        "particles" => {
            let found = simulation.particles()?;
            particles::list(simulation, found.into_iter().map(Some))
        }
        "particlesWith" => {
            let found = simulation.particles_with(&arguments.get::<Vec<_>>("ids")?)?;
            particles::list(simulation, found)
        }
        "obstaclesNamed" => simulation.obstacles_named(&arguments.get::<String>("name")?).into(),
        "obstacle" => {
            let number = arguments.get("obstacle")?;
            let (shape, pose) = (simulation.obstacle_shape(number)?, simulation.obstacle_pose(number)?);
            json!({
                "pose": pose.map(|pose| json!({ "position": pose.position, "angle": pose.angle })),
                "bounds": shape.bounds(),
                "colour": simulation.obstacle_colour(number),
            })
        }
        "bodies" => simulation.bodies()?.into_iter().map(body).collect(),
        "counters" => simulation.counters()?.into_iter().collect(),
        "takeEvents" => {
            simulation.finish()?;
            simulation.take_events().into_iter().map(|it| event(simulation, it)).collect()
        }
        "takeMeasurements" => {
            simulation.finish()?;
            let rows = simulation.take_measurements();
            let column = |(name, column)| match column {
                Column::Real(values) => (name, json!(values)),
                Column::Whole(values) => (name, json!(values)),
            };
            simulation.tabulate(&rows).into_iter().map(column).collect()
        }
        "faults" => {
            simulation.finish()?;
            simulation.faults().into_iter().map(|it| json!({ "kind": it.kind, "message": it.message })).collect()
        }
        _ => return query(simulation, method, arguments),
    })
}

fn query(simulation: &mut Simulation, method: &str, arguments: &Arguments) -> Result<Value> {
    Ok(match method {
        "particlesIn" => {
            let found = simulation.particles_in(&arguments.shape(simulation)?, arguments.filter()?)?;
            particles::list(simulation, found.into_iter().map(Some))
        }
        "queryPoint" => {
            let found = simulation.query_point(arguments.get("point")?, arguments.filter()?)?;
            found.into_iter().map(|it| party(simulation, it)).collect()
        }
        "queryRegion" => {
            let found = simulation.query_region(&arguments.shape(simulation)?, arguments.filter()?)?;
            found.into_iter().map(|it| party(simulation, it)).collect()
        }
        "castRays" => {
            let (rays, radius) = (arguments.get::<Vec<_>>("rays")?, arguments.get("radius")?);
            let hits = simulation.cast_circles(&rays, radius, arguments.filter()?)?;
            let hit = |it: carom::RayHit| json!({ "party": party(simulation, it.party), "distance": it.distance, "point": it.point, "normal": it.normal });
            hits.into_iter().map(|it| it.map_or(Value::Null, hit)).collect()
        }
        "nearest" => {
            let (points, within) = (arguments.get::<Vec<_>>("points")?, arguments.get("within")?);
            let found = simulation.nearest(&points, within, arguments.filter()?)?;
            let near = |it: carom::Nearest| json!({ "party": party(simulation, it.party), "distance": it.distance, "point": it.point });
            found.into_iter().map(|it| it.map_or(Value::Null, near)).collect()
        }
        _ => return edit(simulation, method, arguments),
    })
}

fn edit(simulation: &mut Simulation, method: &str, arguments: &Arguments) -> Result<Value> {
    let obstacle = || arguments.get::<usize>("obstacle");
    Ok(match method {
        "addParticles" => particles::add(simulation, arguments.get("particles")?)?.into(),
        "setParticles" => particles::change(simulation, arguments.get("particles")?)?.into(),
        "removeParticles" => simulation.remove_particles(&arguments.get::<Vec<_>>("ids")?)?.into(),
        "pushParticles" => simulation.push_particles(&arguments.get::<Vec<_>>("impulses")?)?.into(),
        "setGravity" => simulation.set_gravity(arguments.get("gravity")?)?.into(),
        "setFields" => {
            let sections: Vec<Value> = arguments.get("fields")?;
            let sections = sections.iter().map(|section| values::keys("fields", section));
            simulation.set_fields(sections.collect::<Result<Vec<_>>>()?)?.into()
        }
        "add" => {
            host::receive_files();
            simulation.add(arguments.keys("sections")?)?.collect()
        }
        "driveObstacle" => {
            simulation.drive_obstacle(obstacle()?, arguments.get("velocity")?, arguments.get("spin")?)?.into()
        }
        "moveObstacle" => simulation
            .move_obstacle(obstacle()?, Pose::new(arguments.get("position")?, arguments.get("angle")?))?
            .into(),
        "removeObstacle" => simulation.remove_obstacle(obstacle()?)?.into(),
        "carve" => simulation.carve(obstacle()?, &arguments.shape(simulation)?)?.into(),
        "pushBody" => {
            let body = body_numbered(simulation, obstacle()?)?;
            let point = arguments.get::<Option<_>>("point")?.unwrap_or(body.position);
            simulation.push_body(body.id(), arguments.get("impulse")?, point)?.into()
        }
        "releaseBody" => {
            let body = body_numbered(simulation, obstacle()?)?;
            simulation.release_body(body.obstacle);
            Value::Null
        }
        _ => return Err(crate::no_method(method)),
    })
}

fn body_numbered(simulation: &mut Simulation, obstacle: usize) -> Result<RigidBody> {
    let body = simulation.bodies()?.into_iter().find(|body| body.obstacle == obstacle);
    body.ok_or_else(|| Error::Input(format!("obstacle {obstacle} is not a body that is in the world")))
}

fn body(RigidBody { obstacle, position, angle, velocity, spin, mass, .. }: RigidBody) -> Value {
    json!({ "obstacle": obstacle, "position": position, "angle": angle, "velocity": velocity, "spin": spin, "mass": mass })
}

fn event(simulation: &Simulation, Event { time, kind, a, b, point, normal, speed, impulse, .. }: Event) -> Value {
    let kind = match kind {
        EventKind::Begin => "begin",
        EventKind::End => "end",
        _ => "break",
    };
    json!({
        "time": time, "kind": kind, "a": party(simulation, a), "b": party(simulation, b), "point": point,
        "normal": normal, "speed": speed, "impulse": impulse,
    })
}
