//! Puts a module's functions in order of their names. Like ones then lie within gzip's window of each other, which takes
//! 3% off the download. The names are then dropped.

use std::collections::HashMap;
use std::convert::Infallible;

use wasm_encoder::reencode::{Error, Reencode};
use wasm_encoder::{CodeSection, FunctionSection, Module};
use wasmparser::{
    CodeSectionReader, CustomSectionReader, FunctionSectionReader, KnownCustom, Name, Parser, Payload, TypeRef,
};

#[derive(Default)]
struct Order {
    /// The old place of each body, in the new order.
    sources: Vec<usize>,
    /// The new index of each function. The imported ones come first, and stay.
    indices: Vec<u32>,
}

pub fn sort_functions(bytes: &[u8]) -> Result<Vec<u8>, Error> {
    let (mut imported, mut bodies, mut names) = (0, Vec::new(), HashMap::new());
    for payload in Parser::new(0).parse_all(bytes) {
        match payload? {
            Payload::ImportSection(imports) => {
                imported = imports.into_imports().flatten().filter(|it| matches!(it.ty, TypeRef::Func(_))).count();
            }
            Payload::CodeSectionEntry(body) => bodies.push(body.as_bytes()),
            Payload::CustomSection(section) => {
                let KnownCustom::Name(section) = section.as_known() else { continue };
                for map in
                    section.flatten().filter_map(|it| if let Name::Function(map) = it { Some(map) } else { None })
                {
                    names.extend(map.into_iter().flatten().map(|it| (it.index as usize, it.name)));
                }
            }
            _ => {}
        }
    }
    let mut order =
        Order { sources: (0..bodies.len()).collect(), indices: (0..).take(imported + bodies.len()).collect() };
    order.sources.sort_by_key(|&old| (names.get(&(imported + old)), bodies[old]));
    for (new, &old) in order.sources.iter().enumerate() {
        order.indices[imported + old] = (imported + new) as u32;
    }
    let mut module = Module::new();
    order.parse_core_module(&mut module, Parser::new(0), bytes)?;
    Ok(module.finish())
}

impl Reencode for Order {
    type Error = Infallible;

    fn function_index(&mut self, old: u32) -> Result<u32, Error> {
        Ok(self.indices[old as usize])
    }

    fn parse_function_section(&mut self, new: &mut FunctionSection, old: FunctionSectionReader) -> Result<(), Error> {
        let types = old.into_iter().collect::<Result<Vec<_>, _>>()?;
        self.sources.iter().for_each(|&old| _ = new.function(types[old]));
        Ok(())
    }

    fn parse_code_section(&mut self, new: &mut CodeSection, old: CodeSectionReader) -> Result<(), Error> {
        let bodies = old.into_iter().collect::<Result<Vec<_>, _>>()?;
        self.sources.clone().into_iter().try_for_each(|old| self.parse_function_body(new, bodies[old].clone()))
    }

    fn parse_custom_section(&mut self, _: &mut Module, _: CustomSectionReader) -> Result<(), Error> {
        Ok(())
    }
}
