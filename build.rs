//! For WebAssembly, copies the shaders without their comments and indentation, which would be a thirtieth of the
//! download. Every line keeps its number.

use std::path::Path;
use std::{env, fs, io};

fn copy_bare(from: &Path, to: &Path) -> io::Result<()> {
    if from.is_file() {
        let text = fs::read_to_string(from)?;
        let code = text.lines().map(|line| line.split_once("//").map_or(line, |(code, _)| code).trim());
        return fs::write(to, code.flat_map(|line| [line, "\n"]).collect::<String>());
    }
    fs::create_dir_all(to)?;
    fs::read_dir(from)?.try_for_each(|entry| entry.and_then(|it| copy_bare(&it.path(), &to.join(it.file_name()))))
}

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=shaders");
    match (env::var("CARGO_CFG_TARGET_ARCH").as_deref(), env::var_os("OUT_DIR")) {
        (Ok("wasm32"), Some(folder)) => copy_bare("shaders".as_ref(), &Path::new(&folder).join("shaders")),
        _ => Ok(()),
    }
}
