//! What the title of a column, or the name of an array, means.

use super::Row;
use crate::common::bounds::Bounds;
use crate::formats::spelling;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Column {
    X,
    Y,
    Vx,
    Vy,
    Spin,
    Radius,
    Diameter,
    Mass,
    Material,
    Id,
    Frame,
    /// Unwrapped positions, which are written and not read.
    Xu,
    Yu,
}

/// Each column, its SI unit, and its names as [`split_title`] gives them, the usual one first.
const KNOWN: [(Column, &str, &[&str]); 13] = [
    (Column::X, "m", &["x", "posx", "positionx"]),
    (Column::Y, "m", &["y", "posy", "positiony"]),
    (Column::Vx, "m/s", &["vx", "velx", "velocityx"]),
    (Column::Vy, "m/s", &["vy", "vely", "velocityy"]),
    (Column::Spin, "rad/s", &["spin", "omega", "omegaz", "spins"]),
    (Column::Radius, "m", &["radius", "r", "radii"]),
    (Column::Diameter, "m", &["diameter", "diameters"]),
    (Column::Mass, "kg", &["mass", "masses"]),
    (Column::Material, "", &["material"]),
    (Column::Id, "", &["id"]),
    (Column::Frame, "", &["frame"]),
    (Column::Xu, "m", &["xu"]),
    (Column::Yu, "m", &["yu"]),
];

impl Column {
    pub fn is_required(self) -> bool {
        matches!(self, Self::X | Self::Y | Self::Radius | Self::Diameter)
    }

    /// Stores a number in this column's field of `row`. The error is a phrase to follow "row N, column X".
    pub fn set(self, row: &mut Row, value: f64) -> Result<(), String> {
        match self {
            Self::X => row.position[0] = Bounds::ANY.check(value)?,
            Self::Y => row.position[1] = Bounds::ANY.check(value)?,
            Self::Vx => row.velocity[0] = Bounds::ANY.check(value)?,
            Self::Vy => row.velocity[1] = Bounds::ANY.check(value)?,
            Self::Spin => row.spin = Bounds::ANY.check(value)?,
            Self::Radius => row.radius = Bounds::POSITIVE.check(value)?,
            Self::Diameter => row.radius = Bounds::POSITIVE.check(value)? / 2.0,
            Self::Mass => row.mass = Some(Bounds::POSITIVE.check(value)?),
            Self::Material | Self::Id | Self::Frame | Self::Xu | Self::Yu => {}
        }
        Ok(())
    }

    /// Whether the column is known only so that it gets no warning.
    pub fn is_passed_over(self) -> bool {
        matches!(self, Self::Id | Self::Xu | Self::Yu)
    }

    pub fn titled(title: &str) -> Option<Self> {
        let (name, _) = split_title(title);
        KNOWN.iter().find(|(_, _, names)| names.contains(&name.as_str())).map(|&(column, ..)| column)
    }
}

/// Splits `V_x (m/s)` into `vx` and `m/s`.
fn split_title(title: &str) -> (String, &str) {
    let (name, unit) = title.split_once(['(', '[']).unwrap_or((title, ""));
    let name = name.chars().filter(|c| c.is_alphanumeric()).collect::<String>().to_lowercase();
    (name, unit.trim_end_matches([')', ']', '"']).trim())
}

/// Each column's title, and its meaning if it has one.
#[derive(Debug)]
pub(super) struct Columns(pub Vec<(String, Option<Column>)>);

impl Columns {
    pub fn titled<'a>(titles: impl Iterator<Item = &'a str>) -> Self {
        Self(titles.map(|title| (title.to_owned(), Column::titled(title))).collect())
    }

    /// The warning about the columns that are not read, apart from an untitled index.
    pub fn warning(&self) -> Option<String> {
        let unread = self.0.iter().filter(|(title, column)| column.is_none() && !title.is_empty());
        crate::formats::import::ignored(&unread.map(|(title, _)| title.as_str()).collect::<Vec<_>>())
    }

    /// Whether a row only gives the columns' SI units, as Origin and data loggers write below the header.
    pub fn are_units<'a>(&self, cells: impl Iterator<Item = &'a str>) -> bool {
        let units = self.0.iter().map(|(_, column)| KNOWN.iter().find(|known| Some(known.0) == *column));
        let pairs =
            units.zip(cells).filter_map(|(known, cell)| Some((known?.1, cell.trim_matches(['(', ')', '[', ']']))));
        let pairs: Vec<_> = pairs.filter(|(unit, _)| !unit.is_empty()).collect();
        !pairs.is_empty() && pairs.iter().all(|(unit, cell)| unit == cell)
    }

    /// Ranks candidate headers: first by having every required column, then by their share of known columns.
    pub fn rank(&self) -> (bool, usize) {
        let known = self.0.iter().filter(|(_, column)| column.is_some()).count();
        (self.missing().is_none(), 1000 * known * known / self.0.len().max(1))
    }

    fn has(&self, wanted: Column) -> bool {
        self.0.iter().any(|&(_, column)| column == Some(wanted))
    }

    pub fn missing(&self) -> Option<&'static str> {
        let has_size = self.has(Column::Radius) || self.has(Column::Diameter);
        let needs = [("x", self.has(Column::X)), ("y", self.has(Column::Y)), ("radius", has_size)];
        needs.into_iter().find(|&(_, present)| !present).map(|(name, _)| name)
    }

    pub fn check(&self) -> Result<(), String> {
        for (index, (title, column)) in self.0.iter().enumerate() {
            let (name, unit) = split_title(title);
            let Some(&(_, si_unit, _)) = KNOWN.iter().find(|known| Some(known.0) == *column) else {
                if let Some(meant) = self.meant_by(&name) {
                    return Err(format!("column `{title}` is unknown; did you mean `{meant}`? If not, rename it"));
                }
                continue;
            };
            if let Some((duplicate, _)) = self.0[..index].iter().find(|(_, earlier)| earlier == column) {
                return Err(format!("columns `{duplicate}` and `{title}` give the same thing; keep one"));
            }
            if !unit.is_empty() && !si_unit.is_empty() && !unit.eq_ignore_ascii_case(si_unit) {
                return Err(format!("column `{title}` must be in {si_unit}; convert it"));
            }
        }
        if self.has(Column::Radius) && self.has(Column::Diameter) {
            return Err("there are columns for both radius and diameter; keep one".into());
        }
        self.missing().map_or(Ok(()), |name| Err(format!("column `{name}` is missing; a table needs x, y and radius")))
    }

    /// The absent column that an unknown name is probably a misspelling of.
    fn meant_by(&self, name: &str) -> Option<&'static str> {
        let absent = KNOWN
            .iter()
            .filter(|&&(column, ..)| !column.is_passed_over() && column != Column::Frame && !self.has(column));
        let absent = absent.flat_map(|(.., names)| names.iter().copied());
        // Any letter is one typo from `x`, and `fx` from `vx`, so short names need all their letters. A z is no typo.
        let plausible =
            absent.filter(|known| known.len() > 2 || (known.len() == 2 && known.chars().all(|c| name.contains(c))));
        spelling::nearest(name, &plausible.collect::<Vec<_>>()).filter(|_| !name.ends_with('z'))
    }
}
