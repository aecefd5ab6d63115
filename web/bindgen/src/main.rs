//! `carom-bindgen MODULE FOLDER` writes the module to the folder, with the JavaScript that loads it.

mod order;

use std::error::Error;
use std::fs;
use std::path::Path;

fn main() -> Result<(), Box<dyn Error>> {
    let [_, module, folder] = &std::env::args_os().collect::<Vec<_>>()[..] else {
        return Err("usage: carom-bindgen MODULE FOLDER".into());
    };
    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    bindgen.input_path(module).out_name("carom").web(true)?.typescript(true).omit_default_module_path(false);
    bindgen.generate(folder)?;
    let written = Path::new(folder).join("carom_bg.wasm");
    Ok(fs::write(&written, order::sort_functions(&fs::read(&written)?)?)?)
}
