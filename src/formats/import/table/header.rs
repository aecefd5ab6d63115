//! Finds a table's header, its delimiter, and what each column means.

use super::cells::{Cells, split_line};
use crate::formats::import::columns::Columns;

const DELIMITERS: [char; 5] = [',', ';', '\t', '|', ' '];
/// Titles, notes and blank lines may come before the header, up to this many.
const MAX_LINES_BEFORE: usize = 400;

pub(super) struct Header<'a> {
    pub delimiter: char,
    pub columns: Columns,
    /// Whether every title is in quotes, as R writes them.
    pub is_quoted: bool,
    /// Counts from 1.
    pub line: usize,
    /// The text below the header.
    pub body: &'a str,
}

impl<'a> Header<'a> {
    /// Takes the first line that names all the required columns. Failing that, it takes the best attempt.
    pub fn find(mut text: &'a str) -> Result<Self, String> {
        let mut best = None::<Self>;
        for number in 1..=MAX_LINES_BEFORE {
            let (line, body) = split_line(text);
            for header in DELIMITERS.map(|delimiter| Self::read(line, delimiter, number, body)) {
                if header.columns.rank() > best.as_ref().map_or((false, 0), |best| best.columns.rank()) {
                    best = Some(header);
                }
            }
            // A note such as "x y radius in metres" may come before the header, so only numbers end the search.
            let has_numbers = line.split(DELIMITERS).any(|cell| cell.parse::<f64>().is_ok());
            if body.is_empty() || (has_numbers && best.as_ref().is_some_and(|best| best.columns.missing().is_none())) {
                break;
            }
            text = body;
        }
        best.ok_or_else(|| {
            "no header was found; the table needs a row that names columns x, y and radius, as NumPy writes with \
             savetxt(…, header=\"x y radius\")"
                .into()
        })
    }

    fn read(text: &str, delimiter: char, line: usize, body: &'a str) -> Self {
        // NumPy writes its header as a comment.
        let text = text.trim_start_matches(' ');
        let text = text.strip_prefix('#').map_or(text, |titles| titles.trim_start_matches(['#', ' ', '\t']));
        let cells: Vec<_> = Cells::new(text, delimiter).collect();
        let columns = Columns::titled(cells.iter().map(|cell| cell.text));
        Self { delimiter, columns, is_quoted: cells.iter().all(|cell| cell.is_quoted), line, body }
    }
}
