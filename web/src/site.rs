//! The methods that the site's workers call.

use carom::Result;
use carom::browser::{self, BroadPhaseTrial, Conformance, Playground};
use js_sys::{Array, Uint8Array};
use serde_json::Value;

use crate::values::{self, Arguments};
use crate::{Object, host, no_method};

pub fn make(method: &str, arguments: &Arguments) -> Result<Box<dyn Object>> {
    let backend = || values::backend(&arguments.get::<String>("backend")?);
    Ok(match method {
        "newPlayground" => {
            browser::read_every_format();
            host::receive_files();
            Box::new(Playground::open(arguments.get("opening")?, backend()?)?)
        }
        "newTrial" => {
            Box::new(BroadPhaseTrial::new(&arguments.get::<String>("layout")?, arguments.get("count")?, backend()?)?)
        }
        _ => Box::new(Conformance::new()?),
    })
}

impl Object for Playground {
    fn call(&mut self, method: &str, arguments: &Arguments) -> Result<Value> {
        Ok(match method {
            "advance" => {
                let (changes, size) = (arguments.get("changes")?, arguments.get("size")?);
                let advanced = self.advance(changes, size, arguments.get("pixelsPerPoint")?);
                let file = |(name, bytes): (String, Vec<u8>)| Array::of2(&name.into(), &Uint8Array::from(&bytes[..]));
                host::attach("files", &browser::take_written().into_iter().map(file).collect::<Array>());
                advanced?.into()
            }
            "draw" => {
                self.draw()?.into_iter().for_each(host::attach_picture);
                self.feedback()
            }
            "report" => self.report(),
            _ => return Err(no_method(method)),
        })
    }
}

impl Object for Conformance {
    fn call(&mut self, method: &str, arguments: &Arguments) -> Result<Value> {
        match method {
            "plan" => self.plan(),
            "check" => self.check(&arguments.get::<String>("name")?),
            _ => Err(no_method(method)),
        }
    }
}

impl Object for BroadPhaseTrial {
    fn call(&mut self, method: &str, arguments: &Arguments) -> Result<Value> {
        match method {
            "describe" => Ok(self.describe()),
            "measure" => self.measure(values::broad_phase(&arguments.get::<String>("strategy")?)?),
            _ => Err(no_method(method)),
        }
    }
}
