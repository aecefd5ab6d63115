//! Carom's WebAssembly module. `lib/engine.ts` makes each call through the one export, [`serve`], so that the browser
//! can suspend it while a GPU works. Arguments and results are JSON, and bytes go beside them.

#![cfg(target_arch = "wasm32")]

mod host;
mod particles;
mod simulation;
#[cfg(feature = "site")]
mod site;
mod values;

use std::cell::RefCell;
use std::collections::HashMap;

use carom::{Error, Result};
use serde::Deserialize;
use serde_json::{Value, json};

use self::values::Arguments;

/// Something that JavaScript holds by a number.
trait Object {
    fn call(&mut self, method: &str, arguments: &Arguments) -> Result<Value>;
}

#[derive(Deserialize)]
struct Request {
    /// The number of the object to call or to make.
    target: u32,
    method: String,
    arguments: Arguments,
}

thread_local! {
    static OBJECTS: RefCell<HashMap<u32, Box<dyn Object>>> = RefCell::default();
}

/// Answers the request that the host holds. It must not be called again until it has returned.
#[unsafe(no_mangle)]
pub extern "C" fn serve() {
    host::install();
    let request = serde_json::from_str(&host::request()).map_err(|error| Error::Input(error.to_string()));
    match request.and_then(answer) {
        Ok(value) => host::reply(&value.to_string()),
        Err(error) => {
            let kind = match error {
                Error::Device(_) => "device",
                Error::Damaged { .. } | Error::Newer { .. } => "checkpoint",
                _ => "input",
            };
            host::refuse(kind, &error.to_string());
        }
    }
}

fn answer(Request { target, method, arguments }: Request) -> Result<Value> {
    let made: Box<dyn Object> = match method.as_str() {
        "newSimulation" => Box::new(simulation::Running::new(&arguments)?),
        #[cfg(feature = "site")]
        "newPlayground" | "newConformance" | "newTrial" => site::make(&method, &arguments)?,
        #[cfg(feature = "site")]
        "menus" => return carom::browser::menus(),
        #[cfg(feature = "site")]
        "layouts" => return Ok(carom::browser::layouts()),
        "scenes" => return Ok(json!(carom::Scene::built_in_names())),
        "free" => return Ok(OBJECTS.with_borrow_mut(|objects| objects.remove(&target)).is_some().into()),
        _ => {
            return OBJECTS.with_borrow_mut(|objects| match objects.get_mut(&target) {
                Some(object) => object.call(&method, &arguments),
                None => Err(Error::Input("this simulation has been freed".into())),
            });
        }
    };
    OBJECTS.with_borrow_mut(|objects| objects.insert(target, made));
    Ok(Value::Null)
}

fn no_method(method: &str) -> Error {
    Error::Input(format!("there is no method `{method}`"))
}
