//! Numbers in a table, with a decimal point or a decimal comma but never a guess between them.

/// The number in a cell, if a comma is taken as a decimal mark.
pub(super) fn value(cell: &str) -> Option<f64> {
    cell.parse().or_else(|_| cell.replace(',', ".").replace('−', "-").trim_matches('"').parse()).ok()
}

/// Parses the numbers of one table, remembering which decimal mark it has used.
pub(super) struct Numbers {
    /// The first row with a decimal point.
    point_row: Option<usize>,
    /// The first row with a comma in a number, and that number.
    first_comma: Option<(usize, String)>,
    /// Whether something has shown that commas are decimal marks, and do not group thousands.
    comma_is_decimal: bool,
}

impl Numbers {
    pub fn new(delimiter: char) -> Self {
        // Spreadsheets separate cells by semicolons in locales that use a decimal comma.
        Self { point_row: None, first_comma: None, comma_is_decimal: delimiter == ';' }
    }

    /// The error is a phrase to follow "row N, column X".
    pub fn parse(&mut self, cell: &str, row: usize) -> Result<f64, String> {
        let value = value(cell).ok_or_else(|| format!("holds `{cell}`, which is not a number"))?;
        if cell.contains('.') {
            self.point_row.get_or_insert(row);
        } else if let Some((whole, fraction)) = cell.split_once(',') {
            self.first_comma.get_or_insert_with(|| (row, cell.into()));
            self.comma_is_decimal |= fraction.len() != 3 || whole.trim_start_matches(['-', '−', '+']).starts_with('0');
        }
        match (self.point_row, &self.first_comma) {
            (Some(point), Some((comma, _))) => Err(format!(
                "holds `{cell}`, but numbers have a point in row {point} and a comma in row {comma}; use one decimal \
                 mark, and no thousands separator"
            )),
            _ => Ok(value),
        }
    }

    /// Fails if every comma in the table could as well group thousands.
    pub fn finish(&self) -> Result<(), String> {
        match &self.first_comma {
            Some((row, cell)) if !self.comma_is_decimal => Err(format!(
                "row {row}: the comma in `{cell}` could mark decimals or thousands; use a decimal point, and no \
                 thousands separator"
            )),
            _ => Ok(()),
        }
    }
}
