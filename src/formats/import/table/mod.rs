//! Reads a table of particles as people, spreadsheets, NumPy and pandas save one.

mod header;
mod numbers;

use csv::StringRecord;

use self::header::Header;
use self::numbers::Numbers;
use super::columns::Column;
use super::materials::Materials;
use super::{Fault, Import, Row};
use crate::world::limits::MAX_PARTICLES;

pub(super) fn parse(text: &str, materials: &mut Materials) -> Result<Import, Fault> {
    let text = text.trim_start_matches('\u{feff}');
    let header = Header::find(text)?;
    let mut reader = RowReader { header: &header, materials, numbers: Numbers::new(header.delimiter), frame: None };
    Ok(Import { rows: reader.read_all(text)?, warnings: Vec::from_iter(header.columns.warning()), ..Import::default() })
}

/// A CSV reader that takes every line as a record, of any length.
fn records(text: &str, delimiter: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes())
}

/// The trimmed cells of a record. Where spaces separate cells, any run of white space is one separator.
fn cells(record: &StringRecord, delimiter: u8) -> impl Iterator<Item = &str> {
    let spaced = delimiter == b' ';
    let cells = record.iter().flat_map(move |cell| cell.split(move |c: char| spaced && c.is_whitespace()));
    cells.map(str::trim).filter(move |cell| !spaced || !cell.is_empty())
}

/// The number of line ends of any kind in `text`.
fn line_ends(text: &str) -> usize {
    let bytes = text.as_bytes();
    (0..bytes.len()).filter(|&i| bytes[i] == b'\n' || (bytes[i] == b'\r' && bytes.get(i + 1) != Some(&b'\n'))).count()
}

/// Whether `text` starts with a comment. A spreadsheet's `#DIV/0!` or `#N/A` is a bad cell, and must not hide its row.
fn is_comment(text: &str) -> bool {
    text.trim_start_matches(' ').strip_prefix('#').is_some_and(|rest| !rest.starts_with(char::is_uppercase))
}

struct RowReader<'a> {
    header: &'a Header,
    materials: &'a mut Materials,
    numbers: Numbers,
    /// The first value seen in a `frame` column.
    frame: Option<String>,
}

impl RowReader<'_> {
    fn read_all(&mut self, text: &str) -> Result<Vec<Row>, String> {
        let body = &text[self.header.end..];
        let mut reader = records(body, self.header.delimiter);
        let (mut record, mut rows) = (StringRecord::new(), Vec::new());
        let (mut line, mut counted) = (self.header.line, 0);
        while reader.read_record(&mut record).map_err(|error| error.to_string())? {
            // The reader's own count of lines leaves out the blank ones before a record.
            let from = record.position().map_or(counted, |position| position.byte() as usize);
            let start = body.len() - body[from..].trim_start_matches(['\r', '\n']).len();
            line += line_ends(&body[counted..start]);
            counted = start;
            let is_blank = cells(&record, self.header.delimiter).all(str::is_empty);
            let is_units = rows.is_empty() && self.header.columns.are_units(cells(&record, self.header.delimiter));
            if is_blank || is_units || is_comment(&body[start..]) {
                continue;
            }
            if rows.len() == MAX_PARTICLES {
                return Err(format!("row {line}: a scene holds at most {MAX_PARTICLES} particles"));
            }
            rows.push(self.read_row(&record, line)?);
        }
        self.numbers.finish()?;
        Ok(rows)
    }

    fn read_row(&mut self, record: &StringRecord, line: usize) -> Result<Row, String> {
        let header = self.header;
        if cells(record, header.delimiter).skip(header.columns.0.len()).any(|cell| !cell.is_empty()) {
            let (found, wanted) = (cells(record, header.delimiter).count(), header.columns.0.len());
            return Err(format!("row {line} has {found} cells, and the header in row {} has {wanted}", header.line));
        }
        let mut cells = cells(record, header.delimiter).peekable();
        if cells.peek().is_some_and(|label| label.get(..5).is_some_and(|start| start.eq_ignore_ascii_case("total"))) {
            return Err(format!("row {line} is a total, not a particle; remove it"));
        }
        let mut row = Row { line, ..Row::default() };
        for (title, column) in &header.columns.0 {
            let (cell, Some(column)) = (cells.next(), column) else { continue };
            cell.ok_or_else(|| "is missing: the row ends early".into())
                .and_then(|cell| self.read_cell(*column, cell, &mut row))
                .map_err(|fault| format!("row {line}, column `{title}` {fault}"))?;
        }
        Ok(row)
    }

    fn read_cell(&mut self, column: Column, cell: &str, row: &mut Row) -> Result<(), String> {
        if cell.is_empty() {
            return if column.is_required() { Err("is empty".into()) } else { Ok(()) };
        }
        match column {
            Column::Material => row.material = Some(self.materials.named(cell)?),
            Column::Frame if self.frame.get_or_insert_with(|| cell.into()) != cell => {
                return Err("begins a second frame; keep the rows of one frame to import a trajectory".into());
            }
            _ if column == Column::Frame || column.is_passed_over() => {}
            _ => column.set(row, self.numbers.parse(cell, row.line)?)?,
        }
        Ok(())
    }
}
