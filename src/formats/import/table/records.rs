//! The rows below a table's header, without blank lines and comments.

use super::cells::{self, Cell, Cells, split_line};
use super::header::Header;
use super::numbers;

pub(super) struct Records<'a> {
    header: &'a Header<'a>,
    rest: &'a str,
    lines_read: usize,
    /// The present row, and the line that it starts in.
    pub cells: Vec<Cell<'a>>,
    pub line: usize,
    /// The first line with a quote that was taken as plain text.
    stray_quote: Option<usize>,
}

impl<'a> Records<'a> {
    pub fn below(header: &'a Header<'a>) -> Self {
        Self { header, rest: header.body, lines_read: header.line, cells: Vec::new(), line: 0, stray_quote: None }
    }

    /// Moves to the next row, and tells whether there was one.
    pub fn advance(&mut self) -> bool {
        while !self.rest.is_empty() {
            let (start, line) = (self.rest, self.lines_read + 1);
            let (text, rest) = split_line(start);
            (self.rest, self.line, self.lines_read) = (rest, line, line);
            if is_comment(text) {
                continue;
            }
            self.cells.clear();
            self.cells.extend(Cells::new(text, self.header.delimiter));
            if self.cells.iter().any(Cell::has_stray_quote) && !self.join_lines(start) {
                self.stray_quote.get_or_insert(line);
            }
            if self.cells.iter().any(|cell| !cell.text.is_empty()) {
                return true;
            }
        }
        false
    }

    /// Reads the row at `start` again, letting a quoted cell span lines, unless that would swallow a particle.
    fn join_lines(&mut self, start: &'a str) -> bool {
        let mut splitter = Cells::new(start, self.header.delimiter);
        // There is room for a row's name and a trailing delimiter.
        let joined: Vec<_> = splitter.by_ref().take(self.header.columns.0.len() + 3).collect();
        let text = &start[..start.len() - splitter.rest.len()];
        let (count, mut particles) =
            (cells::lines(text).count(), cells::lines(text).filter(|line| self.is_particle(line)));
        if !splitter.is_done || count < 2 || particles.nth(1).is_some() {
            return false;
        }
        (self.cells, self.rest, self.lines_read) = (joined, split_line(splitter.rest).1, self.line + count - 1);
        true
    }

    /// Whether a line on its own would give a particle. One with a quote may be part of a row, so it must be full.
    pub fn is_particle(&self, line: &str) -> bool {
        let (columns, cells) = (&self.header.columns.0, Cells::new(line, self.header.delimiter).collect::<Vec<_>>());
        let is_number = |index: usize| cells.get(index).is_some_and(|cell| numbers::value(cell.text).is_some());
        let mut required =
            (0..columns.len()).filter(|&index| columns[index].1.is_some_and(|column| column.is_required()));
        let has_name = cells.len() > columns.len() && required.clone().all(|index| is_number(index + 1));
        (has_name || required.all(is_number)) && (cells.len() >= columns.len() || !line.contains('"'))
    }

    pub fn warning(&self) -> Option<String> {
        self.stray_quote.map(|line| format!("row {line} opens a quote and does not close it; it is read as plain text"))
    }
}

/// Whether a line is a comment. A spreadsheet's `#DIV/0!` or `#N/A` is a bad cell, and must not hide its row.
fn is_comment(line: &str) -> bool {
    let Some(rest) = line.trim_start_matches(' ').strip_prefix('#') else { return false };
    let word = rest.split([',', ';', '\t', '|', ' ']).next().unwrap_or_default();
    !word.starts_with(char::is_uppercase) || word.contains(char::is_lowercase)
}
