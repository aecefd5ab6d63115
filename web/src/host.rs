//! The calls into `lib/host.ts`.

use std::sync::Once;

use carom::browser::{self, Host, Picture};
use js_sys::{Array, Uint8Array};
use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "../host.js")]
extern "C" {
    pub fn request() -> String;
    #[wasm_bindgen(js_name = requestFiles)]
    fn request_files() -> Array;
    pub fn reply(json: &str);
    pub fn attach(name: &str, value: &JsValue);
    pub fn refuse(kind: &str, message: &str);
    fn panicked(message: &str);
    fn wake();
    fn adapter() -> Option<String>;
    #[wasm_bindgen(js_name = memoryBudget)]
    fn memory_budget() -> f64;
    #[wasm_bindgen(js_name = compileInBackground)]
    fn compile_in_background(create: &mut dyn FnMut());
    #[wasm_bindgen(js_name = isCompiling)]
    fn is_compiling() -> bool;
    #[wasm_bindgen(js_name = handOverPipelines)]
    fn hand_over_pipelines(create: &mut dyn FnMut()) -> Option<String>;
}

// Imported bare, because a browser cannot suspend across the JavaScript that wasm-bindgen would wrap round it.
#[link(wasm_import_module = "../host.js")]
unsafe extern "C" {
    safe fn suspend();
}

struct Page;

impl Host for Page {
    fn adapter(&self) -> Option<String> {
        adapter()
    }

    fn suspend(&self) {
        suspend();
    }

    fn wake(&self) {
        wake();
    }

    fn compile(&self, create: &mut dyn FnMut()) -> Result<(), String> {
        compile_in_background(&mut || create());
        while is_compiling() {
            suspend();
        }
        hand_over_pipelines(&mut || create()).map_or(Ok(()), Err)
    }

    fn memory(&self) -> u64 {
        memory_budget() as u64
    }
}

pub fn install() {
    static INSTALLED: Once = Once::new();
    INSTALLED.call_once(|| {
        browser::install(&Page);
        std::panic::set_hook(Box::new(|panic| panicked(&panic.to_string())));
    });
}

/// Makes the request's files the ones that Carom can read.
pub fn receive_files() {
    let file = |entry: JsValue| {
        let entry = Array::from(&entry);
        (entry.get(0).as_string().unwrap_or_default(), entry.get(1).unchecked_into::<Uint8Array>().to_vec())
    };
    browser::set_files(request_files().into_iter().map(file));
}

pub fn attach_picture(picture: Picture) {
    match picture {
        Picture::OnCanvas(canvas) => attach("picture", canvas),
        // JavaScript reads the pixels where they lie, before its next call.
        Picture::InMemory(pixels) => attach("picture", &pixels.as_ptr().addr().into()),
    }
}
