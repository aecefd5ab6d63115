//! Reads a LAMMPS data file of `atom_style sphere`.

use std::io::BufRead;

use glam::DVec2;

use super::columns::Column;
use super::lammps::{self, Atom, Lines, number, whole};
use super::materials::Materials;
use super::{Cell, Fault, Import, Row, check_count};
use crate::common::bounds::Bounds;
use crate::formats::sphere_volume;

pub(super) fn begins(text: &str) -> bool {
    let has = |last: &str| text.lines().take(100).any(|line| line.split_whitespace().any(|word| word == last));
    has("atoms") && (has("xlo") || has("avec"))
}

pub(super) fn read(file: impl BufRead, materials: &mut Materials) -> Result<Import, Fault> {
    let mut lines = Lines::new(file, false);
    lines.require("its title")?;
    // The first line is a title, whatever it holds, and it may be blank.
    let title = if lines.number == 1 { std::mem::take(&mut lines.text) } else { String::new() };
    let after =
        |key: &str| title.split_once(key).map_or(vec![], |(_, rest)| rest.split([' ', ',', '\r', '\n']).collect());
    // The format has no place for the boundary, so Carom's writer puts it in the title.
    let periodic = [0, 1].map(|axis| after("boundary ").get(axis) == Some(&"p"));
    let mut warnings = Vec::from_iter(after("units = ").first().and_then(|units| lammps::units_warning(units)));

    let (count, cell) = read_header(&mut lines, periodic)?;
    let mut atoms = None;
    while !lines.text.is_empty() {
        match (&lines.words()[..], &mut atoms) {
            (["Atoms"], None) => atoms = Some(read_atoms(&mut lines, count, materials)?),
            (["Velocities"], Some(atoms)) => read_velocities(&mut lines, atoms)?,
            (["Masses"], _) => return Err(lines.fault(format!("gives masses by type; {SPHERES_ONLY}"))),
            (["Atoms" | "Velocities"], _) => return Err(lines.fault("is out of order: Atoms comes once, and first")),
            (words, _) if is_section(words) => {
                warnings.push(format!("ignored section: {}", words.join(" ")));
                while lines.advance()? && !is_section(&lines.words()) {}
                continue;
            }
            ([], _) => {}
            _ => return Err(lines.fault(format!("should name a section; are there more than {count} atoms?"))),
        }
        lines.advance()?;
    }
    let atoms = atoms.or_else(|| (count == 0).then(Vec::new)).ok_or("there is no Atoms section")?;
    let mut rows: Vec<_> = atoms.into_iter().map(|atom| atom.row).collect();
    rows.iter_mut().for_each(|row| cell.wrap(&mut row.position));
    Ok(Import { rows, cell: Some(cell), warnings, materials: Vec::new() })
}

const SPHERES_ONLY: &str = "only `atom_style sphere` has the diameters that are needed";

fn is_section(words: &[&str]) -> bool {
    words.first().is_some_and(|word| word.starts_with(char::is_uppercase))
}

/// Reads from the present line up to the first section, and gives the count of atoms and the box.
fn read_header(lines: &mut Lines<impl BufRead>, periodic: [bool; 2]) -> Result<(usize, Cell), Fault> {
    // LAMMPS's defaults.
    let (mut count, mut low, mut size) = (0, DVec2::splat(-0.5), DVec2::ONE);
    while !is_section(&lines.words()) {
        let value = |word| number(word).map_err(|fault| lines.fault(fault));
        match lines.words()[..] {
            [atoms, "atoms"] => count = check_count(whole(atoms).map_err(|fault| lines.fault(fault))?)?,
            [from, to, "xlo", "xhi"] => (low.x, size.x) = (value(from)?, value(to)? - value(from)?),
            [from, to, "ylo", "yhi"] => (low.y, size.y) = (value(from)?, value(to)? - value(from)?),
            [xy, _, _, "xy", "xz", "yz"] if value(xy)? == 0.0 => {}
            // OVITO writes even a rectangle as three edges and an origin.
            [x, y, _, "avec"] if value(y)? == 0.0 => size.x = value(x)?,
            [x, y, _, "bvec"] if value(x)? == 0.0 => size.y = value(y)?,
            [x, y, _, "abc", "origin"] => low = DVec2::new(value(x)?, value(y)?),
            [.., "yz" | "avec" | "bvec"] => return Err(lines.fault(lammps::TILTED)),
            [] | [_, _, "zlo", "zhi"] | [_, _, _, "cvec"] => {}
            [first, _, ..] if whole(first).is_ok() && !lines.text.contains("lo ") => {}
            _ => return Err(lines.fault("is no line of a data file's header")),
        }
        if !lines.advance()? {
            break;
        }
    }
    Ok((count, Cell::new(low, size, periodic)?))
}

fn read_atoms(lines: &mut Lines<impl BufRead>, count: usize, materials: &mut Materials) -> Result<Vec<Atom>, Fault> {
    let style = lines.text.split_once('#').and_then(|(_, comment)| comment.split_whitespace().next());
    // `granular` is LIGGGHTS's name for the same columns.
    if let Some(style) = style.filter(|style| !["sphere", "sphere/kk", "granular"].contains(style)) {
        return Err(lines.fault(format!("has atoms of style `{style}`; {SPHERES_ONLY}")));
    }
    let mut atoms = Vec::new();
    for index in 1..=count {
        next_row(lines, "all its atoms")?;
        let ([id, kind, diameter, density, x, y, z] | [id, kind, diameter, density, x, y, z, _, _, _]) =
            lines.words()[..]
        else {
            return Err(lines.fault(format!("should hold atom {index} of {count}: id type diameter density x y z")));
        };
        let mut row = Row { line: lines.number, ..Row::default() };
        for (title, column, word) in
            [("diameter", Column::Diameter, diameter), ("x", Column::X, x), ("y", Column::Y, y)]
        {
            lines.cell(title, number(word).and_then(|value| column.set(&mut row, value)))?;
        }
        let density = lines.cell("density", number(density).and_then(|value| Bounds::POSITIVE.check(value)))?;
        let mass = Bounds::POSITIVE.check(density * sphere_volume(row.radius));
        row.mass = Some(lines.cell("density", mass.map_err(|fault| format!("gives a mass that {fault}")))?);
        row.material = lines.cell("type", whole(kind).and_then(|kind| materials.of_type(kind)))?;
        atoms.push(Atom { id: lines.cell("id", whole(id))?, z: lines.cell("z", number(z))?, row });
    }
    lammps::sort(&mut atoms)?;
    Ok(atoms)
}

fn read_velocities(lines: &mut Lines<impl BufRead>, atoms: &mut [Atom]) -> Result<(), Fault> {
    let mut is_given = vec![false; atoms.len()];
    for _ in 0..atoms.len() {
        next_row(lines, "all its velocities")?;
        let [id, vx, vy, _, _, _, wz] = lines.words()[..] else {
            return Err(lines.fault("should hold a velocity: id vx vy vz wx wy wz"));
        };
        let id = lines.cell("id", whole(id))?;
        let index = atoms.binary_search_by_key(&id, |atom| atom.id).ok().filter(|&index| !is_given[index]);
        let index = index.ok_or_else(|| lines.fault(format!("has the id {id}, which is unknown or repeated")))?;
        is_given[index] = true;
        for (title, column, word) in [("vx", Column::Vx, vx), ("vy", Column::Vy, vy), ("wz", Column::Spin, wz)] {
            lines.cell(title, number(word).and_then(|value| column.set(&mut atoms[index].row, value)))?;
        }
    }
    Ok(())
}

/// Moves to the next line that is more than a comment.
fn next_row(lines: &mut Lines<impl BufRead>, what: &str) -> Result<(), Fault> {
    lines.require(what)?;
    while lines.text.trim_start().starts_with('#') {
        lines.require(what)?;
    }
    Ok(())
}
