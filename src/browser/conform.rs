//! `carom conform` for a page, which asks for one check at a time.

use serde_json::{Value, json};

use crate::backend::gpu::device::{self, is_software};
use crate::lab::conform;
use crate::lab::conform::difference::TOLERANCE;
use crate::lab::conform::report::Check;
use crate::{Backend, BroadPhase, Error, Result, Scene};

const ARITHMETIC: &str = "arithmetic";

/// The conformance scenes, each with its frames.
#[derive(Debug)]
pub struct Conformance(Vec<(Scene, u64)>);

impl Conformance {
    /// Loads the scenes.
    pub fn new() -> Result<Self> {
        conform::cases().map(Self)
    }

    /// The adapter, and the names of the checks.
    pub fn plan(&self) -> Result<Value> {
        let gpu = Backend::Gpu.open()?.ok_or_else(device::no_adapter)?;
        Ok(json!({
            "version": env!("CARGO_PKG_VERSION"),
            "adapter": device::describe(&gpu.info),
            "software": is_software(&gpu.info),
            "tolerance": TOLERANCE,
            "checks": Vec::from_iter([ARITHMETIC].into_iter().chain(self.0.iter().map(|(scene, _)| scene.name()))),
        }))
    }

    /// The check as `carom conform --json` gives it, with `passed`, and its `finding` in words. If an earlier check has
    /// lost the device, it opens another.
    pub fn check(&self, name: &str) -> Result<Value> {
        let gpu = Backend::Gpu.open()?.ok_or_else(device::no_adapter)?;
        let check = match self.0.iter().find(|(scene, _)| scene.name() == name) {
            Some((scene, frames)) => Check::of_scene(&gpu, scene, *frames, BroadPhase::Auto)?,
            None if name == ARITHMETIC => Check::of_arithmetic(&gpu)?,
            None => return Err(Error::Input(format!("there is no check `{name}`"))),
        };
        let mut value = json!(check);
        (value["passed"], value["finding"]) = (check.verdict.passed().into(), check.verdict.to_string().into());
        Ok(value)
    }
}
