//! From the names or numbers in a file to a scene's materials.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::formats::spelling;
use crate::layout::params::MAX_MATERIALS;
use crate::world::limits::is_plain_name;

pub(super) struct Materials {
    names: Vec<String>,
    indices: HashMap<String, usize>,
    /// Whether an unknown name adds a material. It does when no scene defines the materials.
    is_open: bool,
    /// With no scene, the material that stands for each numbered type, from type 1.
    numbered: Vec<usize>,
    /// LAMMPS types that the scene has no material for.
    spare_types: BTreeSet<u64>,
    /// Labels that name no material, and what each is read as.
    spare_labels: BTreeMap<String, Option<usize>>,
}

impl Materials {
    pub fn new(known: &[&str]) -> Self {
        let names: Vec<String> =
            if known.is_empty() { &["default"] } else { known }.iter().map(|&n| n.into()).collect();
        let indices = names.iter().cloned().zip(0..).collect();
        let (spare_types, spare_labels) = Default::default();
        Self { names, indices, is_open: known.is_empty(), numbered: vec![0], spare_types, spare_labels }
    }

    /// The index of the material `name`. The error is a phrase to follow "row N, column X".
    pub fn named(&mut self, name: &str) -> Result<usize, String> {
        let name = &*spelling::composed(name);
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
        let place = number as usize - 1;
        while self.is_open && self.numbered.len() <= place {
            let index = self.named(&format!("type{}", self.numbered.len() + 1))?;
            self.numbered.push(index);
        }
        let index = if self.is_open { self.numbered[place] } else { place };
        if index >= self.names.len() {
            self.spare_types.insert(number);
        }
        Ok(Some(index).filter(|index| (1..self.names.len()).contains(index)))
    }

    /// The material that a type's label names. If it names none, the type's `number` decides.
    pub fn of_label(&mut self, label: &str, number: Option<u64>) -> Result<Option<usize>, String> {
        let label = spelling::composed(label);
        if self.indices.contains_key(&*label) || (self.is_open && is_plain_name(&label)) {
            return self.named(&label).map(Some);
        } else if let Some(&index) = self.spare_labels.get(&*label) {
            return Ok(index);
        } else if self.spare_labels.len() == MAX_MATERIALS {
            return Err(format!("names one type too many: a scene holds at most {MAX_MATERIALS} materials"));
        }
        let index = number.map_or(Ok(None), |number| self.of_type(number))?;
        self.spare_labels.insert(label.into(), index);
        Ok(index)
    }

    pub fn of_type_or_label(&mut self, word: &str) -> Result<Option<usize>, String> {
        match word.parse() {
            Ok(number) => self.of_type(number),
            Err(_) if word.parse::<f64>().is_ok() => Err(format!("holds `{word}`, which is no type's number or label")),
            Err(_) => self.of_label(word, None),
        }
    }

    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let types: Vec<_> = self.spare_types.iter().map(u64::to_string).collect();
        let reading = |(label, index): (&String, &Option<usize>)| match *index {
            Some(index) => format!("`{label}` as `{}`", self.names[index]),
            None => format!("`{label}` as the default"),
        };
        let labels: Vec<_> = self.spare_labels.iter().map(reading).collect();
        let (types, labels) = (types.join(", "), labels.join(", "));
        let types = (!types.is_empty()).then(|| format!("the scene has no material for type {types}; read as type 1"));
        let labels = (!labels.is_empty()).then(|| format!("some types have no material of their name; read {labels}"));
        types.into_iter().chain(labels)
    }

    pub fn into_names(self) -> Vec<String> {
        self.names
    }
}
