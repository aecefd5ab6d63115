//! Reads the last frame of a LAMMPS text dump, as `dump custom` writes it.

use std::io::BufRead;

use glam::DVec2;

use super::columns::Column;
use super::lammps::{self, Atom, Lines, number, whole};
use super::materials::Materials;
use super::{Cell, Fault, Import, Row, check_count};

pub(super) fn begins(text: &str) -> bool {
    text.trim_start_matches('\u{feff}').trim_start().starts_with("ITEM:")
}

pub(super) fn read(file: impl BufRead, materials: &mut Materials) -> Result<Import, Fault> {
    let mut lines = Lines::new(file, true);
    let (mut import, mut frames) = (Import::default(), 0);
    let (mut count, mut cell, mut step, mut units) = (None, None, String::new(), String::from("si"));
    while lines.advance()? {
        let Some(item) = lines.text.trim_start_matches('\u{feff}').trim().strip_prefix("ITEM:") else {
            return Err(lines.fault("should start with `ITEM:`; are there more atoms than NUMBER OF ATOMS says?"));
        };
        let item = item.to_owned();
        match item.split_whitespace().collect::<Vec<_>>()[..] {
            ["TIMESTEP"] => step = value(&mut lines)?,
            ["UNITS"] => units = value(&mut lines)?,
            ["TIME"] => drop(value(&mut lines)?),
            ["NUMBER", "OF", "ATOMS"] => {
                let text = value(&mut lines)?;
                count = Some(check_count(whole(&text).map_err(|fault| lines.fault(fault))?)?);
            }
            ["BOX", "BOUNDS", ref flags @ ..] => cell = Some(read_box(&mut lines, flags)?),
            ["ATOMS", ref titles @ ..] => {
                let (count, cell) =
                    count.take().zip(cell).ok_or_else(|| lines.fault("comes before a count and a box"))?;
                import = read_atoms(&mut lines, titles, count, cell, materials)?;
                frames += 1;
            }
            _ => return Err(lines.fault(format!("holds `ITEM:{item}`, which is no part of a dump of atoms"))),
        }
        let is_frame_whole = item.trim_start().starts_with("ATOMS");
        if !is_frame_whole {
            import.cell = None;
        }
    }
    if import.cell.is_none() {
        return Err(format!("ends in row {}, before the atoms of a frame", lines.number - 1).into());
    }
    import.warnings.extend(lammps::units_warning(&units));
    import.warnings.extend((frames > 1).then(|| format!("of {frames} frames the last is read, at timestep {step}")));
    Ok(import)
}

fn value(lines: &mut Lines<impl BufRead>) -> Result<String, Fault> {
    lines.require("the value of its last item")?;
    Ok(lines.text.trim().into())
}

fn read_box(lines: &mut Lines<impl BufRead>, flags: &[&str]) -> Result<Cell, Fault> {
    // OVITO writes even a rectangle as three edges, each with one coordinate of the origin.
    let (edges, tilts) = (flags.strip_prefix(&["abc", "origin"]), flags.strip_prefix(&["xy", "xz", "yz"]));
    let flags = edges.or(tilts).unwrap_or(flags);
    let mut bounds = [[0.0; 2]; 3];
    for (axis, bound) in bounds.iter_mut().enumerate() {
        lines.require("the bounds of the box")?;
        let numbers: Result<Vec<_>, _> = lines.words().into_iter().map(number).collect();
        *bound = match (axis, &numbers.map_err(|fault| lines.fault(fault))?[..]) {
            (_, &[low, high] | &[low, high, 0.0]) => [low, high],
            (0, &[size, 0.0, 0.0, low]) | (1, &[0.0, size, 0.0, low]) | (2, &[0.0, 0.0, size, low]) => {
                [low, low + size]
            }
            (_, [_, _, _] | [_, _, _, _]) => return Err(lines.fault(lammps::TILTED)),
            _ => return Err(lines.fault("should hold two bounds of the box")),
        };
    }
    let [low, high] = [0, 1].map(|end| DVec2::new(bounds[0][end], bounds[1][end]));
    Ok(Cell::new(low, high - low, [0, 1].map(|axis| flags.get(axis) == Some(&"pp")))?)
}

#[derive(Clone, Copy)]
enum Meaning {
    Id,
    Type,
    Z,
    Plain(Column),
    /// A position along an axis, as a fraction of the box.
    Scaled(Column, usize),
}

/// What each title means. Of several that give the same thing, the one that is listed first here is read.
fn meanings(titles: &[&str]) -> Result<Vec<Option<Meaning>>, String> {
    use Column::{Diameter, Mass, Radius, Spin, Vx, Vy, X, Y};
    use Meaning::{Plain, Scaled};
    let (x, xs, y, ys) = (Plain(X), Scaled(X, 0), Plain(Y), Scaled(Y, 1));
    let required: [&[_]; 3] = [
        &[("x", x), ("xu", x), ("xs", xs), ("xsu", xs)],
        &[("y", y), ("yu", y), ("ys", ys), ("ysu", ys)],
        &[("radius", Plain(Radius)), ("diameter", Plain(Diameter))],
    ];
    let optional: [&[_]; 7] = [
        &[("id", Meaning::Id)],
        &[("type", Meaning::Type)],
        &["z", "zu", "zs", "zsu"].map(|title| (title, Meaning::Z)),
        &[("vx", Plain(Vx))],
        &[("vy", Plain(Vy))],
        &[("omegaz", Plain(Spin)), ("AngularVelocityZ", Plain(Spin))],
        &[("mass", Plain(Mass))],
    ];
    let mut meanings = vec![None; titles.len()];
    for (index, choices) in required.iter().chain(&optional).enumerate() {
        let place = |&(name, meaning): &(&str, Meaning)| Some((titles.iter().position(|&t| t == name)?, meaning));
        match choices.iter().find_map(place) {
            Some((column, meaning)) => meanings[column] = Some(meaning),
            None if index < required.len() => {
                return Err(format!("has no column `{}`; list x, y and radius in a `dump custom`", choices[0].0));
            }
            None => {}
        }
    }
    Ok(meanings)
}

/// These repeat what is read, or are zero in a plane, so leaving them out needs no warning.
const REDUNDANT: [&str; 18] = [
    "xu", "yu", "zu", "xs", "ys", "zs", "xsu", "ysu", "zsu", "ix", "iy", "iz", "vz", "omegax", "omegay", "diameter",
    "proc", "procp1",
];

fn read_atoms(
    lines: &mut Lines<impl BufRead>,
    titles: &[&str],
    count: usize,
    cell: Cell,
    materials: &mut Materials,
) -> Result<Import, Fault> {
    let meanings = meanings(titles).map_err(|fault| lines.fault(fault))?;
    let mut atoms = Vec::new();
    for index in 0..count {
        lines.require("all the atoms of its last frame")?;
        let words = lines.words();
        if words.len() != titles.len() {
            let (found, wanted) = (words.len(), titles.len());
            return Err(lines.fault(format!("has {found} cells, and atom {} of {count} needs {wanted}", index + 1)));
        }
        let mut atom = Atom { id: index as u64, z: 0.0, row: Row { line: lines.number, ..Row::default() } };
        for ((word, title), meaning) in words.into_iter().zip(titles).zip(&meanings) {
            let row = &mut atom.row;
            let read = match *meaning {
                None => Ok(()),
                Some(Meaning::Id) => whole(word).map(|id| atom.id = id),
                Some(Meaning::Type) => whole(word).and_then(|t| materials.of_type(t)).map(|index| row.material = index),
                Some(Meaning::Z) => number(word).map(|z| atom.z = z),
                Some(Meaning::Plain(column)) => number(word).and_then(|value| column.set(row, value)),
                Some(Meaning::Scaled(column, axis)) => {
                    number(word).and_then(|share| column.set(row, cell.origin[axis] + share * cell.size[axis]))
                }
            };
            lines.cell(title, read)?;
        }
        // LAMMPS wraps positions only when it rebuilds its lists.
        cell.wrap(&mut atom.row.position);
        atoms.push(atom);
    }
    lammps::sort(&mut atoms)?;
    let unread =
        titles.iter().zip(&meanings).filter(|(title, meaning)| meaning.is_none() && !REDUNDANT.contains(title));
    let warnings =
        Vec::from_iter(crate::formats::import::ignored(&unread.map(|(&title, _)| title).collect::<Vec<_>>()));
    Ok(Import { rows: atoms.into_iter().map(|atom| atom.row).collect(), cell: Some(cell), warnings, materials: vec![] })
}
