//! The names that R's `write.table` puts before each row, and gives no title.

use super::cells::Cell;
use super::header::Header;
use super::numbers;

/// A row with one cell too many may as well end in an untitled column, so its first cell must look like a name.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum RowNames {
    Absent,
    /// Text, where the row's numbers are not.
    Text,
    /// The rows' numbers, from this one: 1 in R, and 0 in pandas.
    CountFrom(usize),
}

impl RowNames {
    /// Judges by a table's first row.
    pub fn of(header: &Header, cells: &[Cell]) -> Self {
        let [name, rest @ ..] = cells else { return Self::Absent };
        if rest.len() != header.columns.0.len() {
            return Self::Absent;
        }
        let is_only_quoted = name.is_quoted && !name.text.contains(',') && rest.iter().any(|cell| !cell.is_quoted);
        let wants_number = header.columns.0[0].1.is_some_and(|column| column.is_required());
        let has_trailing_delimiter = rest.last().is_some_and(|cell| cell.text.is_empty() && !cell.is_quoted);
        let is_from_r = is_only_quoted && header.is_quoted;
        match name.text {
            text if is_from_r && (!has_trailing_delimiter || text.parse::<u64>().is_ok()) => Self::Text,
            _ if has_trailing_delimiter => Self::Absent,
            "0" => Self::CountFrom(0),
            "1" => Self::CountFrom(1),
            text if wants_number && numbers::value(text).is_none() => Self::Text,
            _ => Self::Absent,
        }
    }

    /// The cells of the row at `index` without its name, or `None` if it lacks the name that it should have.
    pub fn strip<'a>(self, index: usize, cells: &'a [Cell<'a>]) -> Option<&'a [Cell<'a>]> {
        match self {
            Self::Absent => Some(cells),
            Self::CountFrom(first) if cells.first()?.text.parse() != Ok(first + index) => None,
            _ => cells.get(1..),
        }
    }

    pub fn warning(self) -> Option<String> {
        matches!(self, Self::CountFrom(_))
            .then(|| "each row has one cell more than the header, and the first is read as its number".into())
    }
}
