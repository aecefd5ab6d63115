//! The columns of a frame of extended XYZ, which its `Properties` lists as `name:type:width`.

use std::ops::Range;

use super::comment;
use crate::formats::import::columns::Column;
use crate::formats::import::lines::{number, whole};
use crate::formats::import::materials::Materials;
use crate::formats::import::packing::Atom;

/// ASE rounds to eight decimals.
const ROUNDING: f64 = 1e-8;

/// In the order that they are read: a momentum needs the mass, and is checked against the velocity.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Meaning {
    Id,
    Position,
    Velocity,
    Spin,
    Radius,
    Diameter,
    Mass,
    Momentum,
    Species,
    Material,
}

pub(super) struct Property<'a> {
    pub name: &'a str,
    meaning: Meaning,
    cells: Range<usize>,
}

pub(super) struct Properties<'a> {
    pub known: Vec<Property<'a>>,
    pub unread: Vec<&'a str>,
    /// The number of cells in a row.
    pub width: usize,
    material_names: Vec<&'a str>,
}

fn meaning(name: &str, width: usize) -> Option<Meaning> {
    Some(match (name.to_lowercase().as_str(), width) {
        ("id", 1) => Meaning::Id,
        ("pos" | "positions", 2 | 3) => Meaning::Position,
        ("velo" | "vel" | "velocity" | "velocities", 2 | 3) => Meaning::Velocity,
        ("momenta", 2 | 3) => Meaning::Momentum,
        ("spin", 1) => Meaning::Spin,
        ("radius" | "radii", 1) => Meaning::Radius,
        ("diameter" | "diameters", 1) => Meaning::Diameter,
        ("mass" | "masses", 1) => Meaning::Mass,
        ("species", 1) => Meaning::Species,
        ("material", 1) => Meaning::Material,
        _ => return None,
    })
}

impl<'a> Properties<'a> {
    /// The error is a phrase to follow "row N".
    pub fn of(line: &'a str) -> Result<Self, String> {
        const NEEDS: &str = "extended XYZ needs the likes of Properties=species:S:1:pos:R:3:radius:R:1";
        let list = comment::value(line, "Properties").ok_or_else(|| format!("names no columns; {NEEDS}"))?;
        let material_names = comment::value(line, "material_names").unwrap_or_default().split_whitespace().collect();
        let mut all = Self { known: Vec::new(), unread: Vec::new(), width: 0, material_names };
        for fields in list.split(':').collect::<Vec<_>>().chunks(3) {
            let (name, width) = (fields[0], fields.get(2).and_then(|width| width.parse::<u16>().ok()));
            let width = usize::from(width.ok_or_else(|| format!("gives `{name}` no width; {NEEDS}"))?);
            match meaning(name, width) {
                Some(meaning) => all.known.push(Property { name, meaning, cells: all.width..all.width + width }),
                None if name == "unwrapped" => {}
                None => all.unread.push(name),
            }
            all.width += width;
        }
        all.known.sort_by_key(|property| property.meaning);
        if !all.has(Meaning::Position) || all.has(Meaning::Radius) == all.has(Meaning::Diameter) {
            return Err(format!("must list `pos`, and one of `radius` and `diameter`; {NEEDS}"));
        }
        Ok(all)
    }

    fn has(&self, meaning: Meaning) -> bool {
        self.known.iter().any(|property| property.meaning == meaning)
    }

    /// Stores one property of a row in `atom`. The error is a phrase to follow "row N, column X".
    pub fn read(
        &self,
        property: &Property,
        row: &[&str],
        atom: &mut Atom,
        materials: &mut Materials,
    ) -> Result<(), String> {
        let words = &row[property.cells.clone()];
        let mut set = |column: fn(usize) -> Column| {
            words.iter().enumerate().try_for_each(|(axis, word)| column(axis).set(atom, number(word)?))
        };
        match property.meaning {
            Meaning::Position => set(Column::Position)?,
            Meaning::Velocity => set(Column::Velocity)?,
            Meaning::Spin => set(|_| Column::Spin)?,
            Meaning::Radius => set(|_| Column::Radius)?,
            Meaning::Diameter => set(|_| Column::Diameter)?,
            Meaning::Mass => match (atom.mass, number(words[0])?) {
                (Some(first), second) => check_agreement(first, second, ROUNDING, "the other column of masses")?,
                (None, mass) => Column::Mass.set(atom, mass)?,
            },
            Meaning::Momentum => {
                words.iter().enumerate().try_for_each(|(axis, word)| self.set_momentum(atom, axis, number(word)?))?;
            }
            Meaning::Id => atom.id = whole(words[0])?,
            // X is ASE's name for no element.
            Meaning::Species if words[0] == "X" || self.has(Meaning::Material) => {}
            Meaning::Species => atom.material = materials.of_type_or_label(words[0])?,
            Meaning::Material => {
                atom.material = match words[0].parse::<u32>() {
                    Ok(index) if self.material_names.is_empty() => materials.of_type(u64::from(index) + 1)?,
                    Ok(index) => {
                        let past_the_end = || format!("holds {index}, which is no index into `material_names`");
                        Some(materials.named(self.material_names.get(index as usize).ok_or_else(past_the_end)?)?)
                    }
                    Err(_) => Some(materials.named(words[0])?),
                };
            }
        }
        Ok(())
    }

    fn set_momentum(&self, atom: &mut Atom, axis: usize, momentum: f64) -> Result<(), String> {
        let velocity = atom.velocity[axis];
        match (atom.mass, self.has(Meaning::Velocity)) {
            (Some(mass), true) => {
                check_agreement(mass * velocity, momentum, ROUNDING * (1.0 + mass + velocity.abs()), "mass × velocity")
            }
            (Some(mass), false) => Column::Velocity(axis).set(atom, momentum / mass),
            (None, false) if momentum != 0.0 => {
                Err("needs a column `masses`, which ASE writes after `set_masses`".into())
            }
            (None, _) => Ok(()),
        }
    }
}

/// Carom writes mass and motion twice, for OVITO and for ASE. Either program may change its own copy alone.
fn check_agreement(first: f64, second: f64, rounding: f64, other: &str) -> Result<(), String> {
    if (first - second).abs() > rounding + 1e-6 * first.abs() {
        return Err(format!("holds {second}, and {other} gives {first}; remove the column that is out of date"));
    }
    Ok(())
}
