//! Between JSON and Carom's types.

use carom::{Backend, BroadPhase, Error, Keys, Party, QueryFilter, Result, Setting, Shape, Simulation};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

/// A curve in a query's shape is flattened to within this share of the world's shorter side.
const TOLERANCE: f64 = 1e-4;

/// A call's arguments, by name.
#[derive(Deserialize)]
pub struct Arguments(Value);

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Filter {
    layers: Option<Vec<u32>>,
    particles: Option<bool>,
    obstacles: Option<bool>,
    walls: bool,
}

fn mistake(name: &str, message: impl std::fmt::Display) -> Error {
    Error::Input(format!("{name}: {message}"))
}

impl Arguments {
    /// One that is left out is read as null.
    pub fn get<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        T::deserialize(&self.0[name]).map_err(|error| mistake(name, error))
    }

    pub fn keys(&self, name: &str) -> Result<Keys> {
        keys(name, &self.0[name])
    }

    pub fn shape(&self, simulation: &Simulation) -> Result<Shape> {
        let [width, height] = simulation.size();
        Shape::from_keys(self.keys("shape")?, TOLERANCE * width.min(height))
    }

    pub fn filter(&self) -> Result<QueryFilter> {
        let Filter { layers, particles, obstacles, walls } = self.get("filter")?;
        let mut filter = layers.into_iter().fold(QueryFilter::default(), QueryFilter::layers);
        filter = if particles == Some(false) { filter.without_particles() } else { filter };
        filter = if obstacles == Some(false) { filter.without_obstacles() } else { filter };
        Ok(if walls { filter.with_walls() } else { filter })
    }
}

pub fn keys(name: &str, value: &Value) -> Result<Keys> {
    let table = value.as_object().ok_or_else(|| mistake(name, "expected an object"))?;
    table.iter().try_fold(Keys::new(), |keys, (key, value)| Ok(keys.set(key, setting(key, value)?)))
}

pub fn setting(name: &str, value: &Value) -> Result<Setting> {
    Ok(match value {
        Value::Null => return Err(mistake(name, "a key cannot be null; leave it out")),
        Value::Bool(flag) => (*flag).into(),
        // JavaScript has one kind of number, and any key takes a whole one.
        Value::Number(number) => match (number.as_u64(), number.as_i64().and_then(|it| i32::try_from(it).ok())) {
            (Some(whole), _) => whole.into(),
            (_, Some(negative)) => negative.into(),
            _ => number.as_f64().unwrap_or(f64::NAN).into(),
        },
        Value::String(text) => text.as_str().into(),
        Value::Array(items) => items.iter().map(|item| setting(name, item)).collect::<Result<Vec<_>>>()?.into(),
        Value::Object(_) => keys(name, value)?.into(),
    })
}

pub fn backend(name: &str) -> Result<Backend> {
    match name {
        "auto" => Ok(Backend::Auto),
        "gpu" => Ok(Backend::Gpu),
        "cpu" => Ok(Backend::Cpu),
        _ => Err(mistake("backend", format_args!("`{name}` is not auto, gpu or cpu"))),
    }
}

pub fn broad_phase(name: &str) -> Result<BroadPhase> {
    let all = || [BroadPhase::Auto].into_iter().chain(BroadPhase::ALL.iter().copied());
    all().find(|strategy| strategy.name() == name).ok_or_else(|| {
        mistake(
            "broadPhase",
            format_args!("`{name}` is not one of {}", Vec::from_iter(all().map(BroadPhase::name)).join(", ")),
        )
    })
}

pub fn party(simulation: &Simulation, party: Party) -> Value {
    match party {
        Party::Particle(id) => json!({ "particle": id }),
        Party::Obstacle(number) => json!({ "obstacle": number, "name": simulation.label(party) }),
        Party::Wall(side) => json!({ "wall": side.name() }),
        _ => json!({ "fixed": true }),
    }
}
