//! Finds a table's header, its delimiter, and what each column means.

use super::{cells, line_ends, records};
use crate::formats::import::columns::Columns;

const DELIMITERS: [u8; 5] = *b",;\t| ";
/// Titles, notes and blank lines may come before the header, up to this many.
const MAX_LINES_BEFORE: usize = 200;

#[derive(Debug)]
pub(super) struct Header {
    pub delimiter: u8,
    pub columns: Columns,
    /// Counts from 1.
    pub line: usize,
    /// The offset in the text of the header's line end.
    pub end: usize,
}

impl Header {
    /// Takes the first line that names all the required columns. Failing that, the error is about the best attempt.
    pub fn find(text: &str) -> Result<Self, String> {
        let (mut best, mut start) = (None::<Self>, 0);
        for line in text.split(['\r', '\n']).take(2 * MAX_LINES_BEFORE) {
            let end = start + line.len();
            let number = line_ends(&text[..start]) + 1;
            let readings = DELIMITERS.map(|delimiter| Self::read(line, delimiter, number, end));
            for header in readings {
                if header.columns.rank() > best.as_ref().map_or((false, 0), |best| best.columns.rank()) {
                    best = Some(header);
                }
            }
            // A note such as "x y radius in metres" may come before the header, so only numbers end the search.
            let has_numbers = line.split(|c| DELIMITERS.map(char::from).contains(&c)).any(|c| c.parse::<f64>().is_ok());
            if has_numbers && best.as_ref().is_some_and(|header| header.columns.missing().is_none()) {
                break;
            }
            start = end + 1;
        }
        let header = best.ok_or(
            "no header was found; the table needs a row that names columns x, y and radius, as NumPy writes with \
             savetxt(…, header=\"x y radius\")",
        )?;
        header.columns.check().map_err(|fault| format!("row {}: {fault}", header.line))?;
        Ok(header)
    }

    fn read(text: &str, delimiter: u8, line: usize, end: usize) -> Self {
        // NumPy writes its header as a comment.
        let record = records(text.trim_start_matches(['#', ' ']), delimiter).records().flatten().next();
        let record = record.unwrap_or_default();
        let columns = Columns::titled(cells(&record, delimiter));
        Self { delimiter, columns, line, end }
    }
}
