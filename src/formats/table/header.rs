//! Finds a table's header, its delimiter, and what each column means.

use super::{cells, line_ends, records};
use crate::formats::spelling;

const DELIMITERS: [u8; 5] = *b",;\t| ";
/// Titles, notes and blank lines may come before the header, up to this many.
const MOST_LINES_BEFORE: usize = 200;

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
}

/// Each column, its SI unit, and its names as [`split_title`] gives them, the usual one first.
const KNOWN: [(Column, &str, &[&str]); 11] = [
    (Column::X, "m", &["x", "posx", "positionx"]),
    (Column::Y, "m", &["y", "posy", "positiony"]),
    (Column::Vx, "m/s", &["vx", "velx", "velocityx"]),
    (Column::Vy, "m/s", &["vy", "vely", "velocityy"]),
    (Column::Spin, "rad/s", &["spin", "omega"]),
    (Column::Radius, "m", &["radius", "r"]),
    (Column::Diameter, "m", &["diameter"]),
    (Column::Mass, "kg", &["mass"]),
    (Column::Material, "", &["material"]),
    (Column::Id, "", &["id"]),
    (Column::Frame, "", &["frame"]),
];

impl Column {
    pub fn is_required(self) -> bool {
        matches!(self, Self::X | Self::Y | Self::Radius | Self::Diameter)
    }

    fn titled(title: &str) -> Option<Self> {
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

#[derive(Debug)]
pub(super) struct Header {
    pub delimiter: u8,
    /// Each column's title, and its meaning if it has one.
    pub columns: Vec<(String, Option<Column>)>,
    /// Counts from 1.
    pub line: usize,
    /// The offset in the text of the header's line end.
    pub end: usize,
}

impl Header {
    /// Takes the first line that names all the required columns. Failing that, the error is about the best attempt.
    pub fn find(text: &str) -> Result<Self, String> {
        let (mut best, mut start) = (None::<Self>, 0);
        for line in text.split(['\r', '\n']).take(2 * MOST_LINES_BEFORE) {
            let end = start + line.len();
            let number = line_ends(&text[..start]) + 1;
            let readings = DELIMITERS.map(|delimiter| Self::read(line, delimiter, number, end));
            for header in readings {
                if header.rank() > best.as_ref().map_or((false, 0), Self::rank) {
                    best = Some(header);
                }
            }
            // A note such as "x y radius in metres" may come before the header, so only numbers end the search.
            let has_numbers = line.split(|c| DELIMITERS.map(char::from).contains(&c)).any(|c| c.parse::<f64>().is_ok());
            if has_numbers && best.as_ref().is_some_and(|header| header.missing().is_none()) {
                break;
            }
            start = end + 1;
        }
        let header = best.ok_or("no header was found; the table needs a row that names columns x, y and radius")?;
        header.check().map_err(|fault| format!("row {}: {fault}", header.line))?;
        Ok(header)
    }

    /// The titles of the columns that are not read, apart from an untitled index.
    pub fn ignored(&self) -> Vec<String> {
        let ignored = self.columns.iter().filter(|(title, column)| column.is_none() && !title.is_empty());
        ignored.map(|(title, _)| title.clone()).collect()
    }

    fn read(text: &str, delimiter: u8, line: usize, end: usize) -> Self {
        // NumPy writes its header as a comment.
        let record = records(text.trim_start_matches(['#', ' ']), delimiter).records().flatten().next();
        let record = record.unwrap_or_default();
        let columns = cells(&record, delimiter).map(|title| (title.to_owned(), Column::titled(title))).collect();
        Self { delimiter, columns, line, end }
    }

    /// Orders candidates: a complete one first, then by its share of known columns.
    fn rank(&self) -> (bool, usize) {
        let known = self.columns.iter().filter(|(_, column)| column.is_some()).count();
        (self.missing().is_none(), 1000 * known * known / self.columns.len().max(1))
    }

    fn has(&self, wanted: Column) -> bool {
        self.columns.iter().any(|&(_, column)| column == Some(wanted))
    }

    fn missing(&self) -> Option<&'static str> {
        let has_size = self.has(Column::Radius) || self.has(Column::Diameter);
        let needs = [("x", self.has(Column::X)), ("y", self.has(Column::Y)), ("radius", has_size)];
        needs.into_iter().find(|&(_, present)| !present).map(|(name, _)| name)
    }

    fn check(&self) -> Result<(), String> {
        for (index, (title, column)) in self.columns.iter().enumerate() {
            let (name, unit) = split_title(title);
            let Some(&(_, si_unit, _)) = KNOWN.iter().find(|known| Some(known.0) == *column) else {
                if let Some(meant) = self.meant_by(&name) {
                    return Err(format!("column `{title}` is unknown; did you mean `{meant}`? If not, rename it"));
                }
                continue;
            };
            if let Some((twin, _)) = self.columns[..index].iter().find(|(_, earlier)| earlier == column) {
                return Err(format!("columns `{twin}` and `{title}` give the same thing; keep one"));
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
        let absent =
            KNOWN.iter().filter(|&&(column, ..)| !matches!(column, Column::Id | Column::Frame) && !self.has(column));
        let absent = absent.flat_map(|(.., names)| names.iter().copied());
        // Any letter is one slip from `x`, and `fx` from `vx`: a short name must keep all its letters. z is no slip.
        let plausible =
            absent.filter(|known| known.len() > 2 || (known.len() == 2 && known.chars().all(|c| name.contains(c))));
        spelling::nearest(name, &plausible.collect::<Vec<_>>()).filter(|_| !name.ends_with('z'))
    }
}
