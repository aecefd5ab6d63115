//! From the names or numbers in a file to a scene's materials.

use std::collections::{BTreeSet, HashMap};

use crate::formats::spelling;
use crate::layout::params::MAX_MATERIALS;
use crate::world::limits::is_plain_name;

pub(super) struct Materials {
    names: Vec<String>,
    indices: HashMap<String, usize>,
    /// Whether an unknown name adds a material. It does when no scene defines the materials.
    is_open: bool,
    /// LAMMPS types that the scene has no material for.
    spare_types: BTreeSet<u64>,
}

impl Materials {
    pub fn new(known: &[&str]) -> Self {
        let names: Vec<String> =
            if known.is_empty() { &["default"] } else { known }.iter().map(|&n| n.into()).collect();
        let indices = names.iter().cloned().zip(0..).collect();
        Self { names, indices, is_open: known.is_empty(), spare_types: BTreeSet::new() }
    }

    /// The index of the material `name`. The error is a phrase to follow "row N, column X".
    pub fn named(&mut self, name: &str) -> Result<usize, String> {
        if let Some(&index) = self.indices.get(name) {
            return Ok(index);
        }
        if !self.is_open {
            let known: Vec<_> = self.names.iter().map(String::as_str).collect();
            return Err(format!("names an unknown material `{name}`; {}", spelling::hint(name, &known)));
        }
        if !is_plain_name(name) {
            return Err(format!(
                "holds `{name}`; a material starts with a letter, and has letters, digits, `_` and `-`"
            ));
        }
        if self.names.len() == MAX_MATERIALS {
            return Err(format!("names one material too many: a scene holds at most {MAX_MATERIALS}"));
        }
        self.indices.insert(name.into(), self.names.len());
        self.names.push(name.into());
        Ok(self.names.len() - 1)
    }

    /// LAMMPS's type `t` is the scene's material `t − 1`. Type 1 and types past the last material give `None`.
    pub fn of_type(&mut self, number: u64) -> Result<Option<usize>, String> {
        if !(1..=MAX_MATERIALS as u64).contains(&number) {
            return Err(format!("must be from 1 to {MAX_MATERIALS}, not {number}"));
        }
        while self.is_open && self.names.len() < number as usize {
            self.names.push(format!("type{}", self.names.len() + 1));
        }
        if number as usize > self.names.len() {
            self.spare_types.insert(number);
            return Ok(None);
        }
        Ok(Some(number as usize - 1).filter(|&index| index > 0))
    }

    pub fn warning(&self) -> Option<String> {
        let types: Vec<_> = self.spare_types.iter().map(u64::to_string).collect();
        (!types.is_empty()).then(|| format!("the scene has no material for type {}; read as type 1", types.join(", ")))
    }

    pub fn into_names(self) -> Vec<String> {
        self.names
    }
}
