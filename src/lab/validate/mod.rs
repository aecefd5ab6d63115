//! Experiments that hold the simulator to known physics. Each runs a scene at default settings.

mod flows;
mod gas;
mod grains;
pub(crate) mod report;

use serde::Serialize;

use super::plot::{Plot, Series, Style};
use crate::{Measurement, Result, Scene, Simulation};

/// One experiment, which may test several laws.
pub(crate) struct Experiment {
    /// What `carom validate NAME` selects it by.
    pub name: &'static str,
    /// The set-up and the theory, for the report.
    pub method: &'static str,
    pub run: fn(&Laboratory) -> Result<Results>,
}

pub(crate) const EXPERIMENTS: &[Experiment] = &[
    gas::EQUATION_OF_STATE,
    gas::MAXWELL,
    gas::EQUIPARTITION,
    gas::BAROMETRIC,
    gas::HAFF,
    grains::PILE,
    grains::SLOPE,
    grains::OBLIQUE_IMPACT,
    flows::BEVERLOO,
    flows::GALTON,
];

pub(crate) struct Results {
    pub findings: Vec<Finding>,
    pub plots: Vec<Plot>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Finding {
    pub law: String,
    pub measured: f64,
    pub expected: f64,
    /// The greatest difference that passes.
    pub limit: f64,
    pub passed: bool,
}

impl Finding {
    fn new(law: impl Into<String>, measured: f64, expected: f64, limit: f64) -> Self {
        Self { law: law.into(), measured, expected, limit, passed: (measured - expected).abs() <= limit }
    }

    fn relative(law: impl Into<String>, measured: f64, expected: f64, fraction: f64) -> Self {
        Self::new(law, measured, expected, fraction * expected.abs())
    }
}

/// Starts scenes on the chosen back end, with measurements on.
pub(crate) struct Laboratory<'a> {
    pub start: &'a dyn Fn(&Scene) -> Result<Simulation>,
}

impl Laboratory<'_> {
    fn start(&self, toml: &str) -> Result<Simulation> {
        (self.start)(&Scene::from_toml(toml)?)
    }
}

/// Steps on, and returns the measurements of just those frames.
fn run_for(simulation: &mut Simulation, frames: usize) -> Result<Vec<Measurement>> {
    simulation.take_measurements();
    (0..frames).try_for_each(|_| simulation.step())?;
    simulation.finish()?;
    Ok(simulation.take_measurements())
}

fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (count, sum) = values.into_iter().fold((0.0, 0.0), |(count, sum), value| (count + 1.0, sum + value));
    sum / count
}

/// A plot of theory as a line and the simulation as points.
fn comparison(title: &str, [x_label, y_label]: [&str; 2], theory: Vec<(f64, f64)>, simulated: Vec<(f64, f64)>) -> Plot {
    let series = vec![
        Series { label: "theory".into(), points: theory, style: Style::Line },
        Series { label: "Carom".into(), points: simulated, style: Style::Points },
    ];
    Plot { title: title.into(), x_label: x_label.into(), y_label: y_label.into(), log_x: false, log_y: false, series }
}

/// A function sampled evenly from 0 to `end`.
fn curve(end: f64, function: impl Fn(f64) -> f64) -> Vec<(f64, f64)> {
    (0..=120).map(|step| end * f64::from(step) / 120.0).map(|x| (x, function(x))).collect()
}
