//! Splits a row into cells. A CSV library takes a quote that is never closed to run to the end of the file, and cannot
//! tell which cells were quoted, so this is done here.

const LINE_ENDS: [char; 2] = ['\r', '\n'];

/// A cell, trimmed and without its quotes. Escapes stay as they are, since no number or name has any.
#[derive(Clone, Copy)]
pub(super) struct Cell<'a> {
    pub text: &'a str,
    pub is_quoted: bool,
}

impl Cell<'_> {
    /// Whether the cell opens a quote that nothing closes.
    pub fn has_stray_quote(&self) -> bool {
        !self.is_quoted && self.text.starts_with('"') && !self.text.matches('"').count().is_multiple_of(2)
    }
}

/// The cells of the first row of some text. A row ends at the first line end that is not inside quotes.
pub(super) struct Cells<'a> {
    /// What has not been split. After the last cell, it starts at the row's line end.
    pub rest: &'a str,
    /// A space stands for any run of white space.
    delimiter: char,
    pub is_done: bool,
}

impl<'a> Cells<'a> {
    pub fn new(text: &'a str, delimiter: char) -> Self {
        Self { rest: text, delimiter, is_done: false }
    }

    fn ends_cell(&self, c: char) -> bool {
        c == self.delimiter || LINE_ENDS.contains(&c) || (self.delimiter == ' ' && c.is_whitespace())
    }

    fn skip_padding(&self, text: &'a str) -> &'a str {
        text.trim_start_matches(|c: char| c.is_whitespace() && !self.ends_cell(c))
    }

    /// The content of a quoted cell and the text after it, if `text` starts with one.
    fn quoted(&self, text: &'a str) -> Option<(&'a str, &'a str)> {
        let inside = text.strip_prefix('"')?;
        let mut from = 0;
        loop {
            let at = from + inside[from..].find('"')?;
            let after = self.skip_padding(&inside[at + 1..]);
            let is_last = after.chars().next().is_none_or(|c| self.ends_cell(c));
            // R writes `\"` for a quote inside a cell, where others write `""`.
            if inside[..at].ends_with('\\') && (self.delimiter == ' ' || !is_last) {
                from = at + 1;
            } else if inside[at + 1..].starts_with('"') {
                from = at + 2;
            } else {
                return is_last.then_some((&inside[..at], after));
            }
        }
    }
}

impl<'a> Iterator for Cells<'a> {
    type Item = Cell<'a>;

    fn next(&mut self) -> Option<Cell<'a>> {
        if self.delimiter == ' ' {
            self.rest = self.rest.trim_start_matches(|c: char| c.is_whitespace() && !LINE_ENDS.contains(&c));
            self.is_done = self.rest.is_empty() || self.rest.starts_with(LINE_ENDS);
        }
        if self.is_done {
            return None;
        }
        let start = self.skip_padding(self.rest);
        let quoted = self.quoted(start);
        let (text, after) =
            quoted.unwrap_or_else(|| start.split_at(start.find(|c| self.ends_cell(c)).unwrap_or(start.len())));
        self.rest = after.strip_prefix(self.delimiter).unwrap_or(after);
        self.is_done = self.rest.len() == after.len();
        Some(Cell { text: text.trim(), is_quoted: quoted.is_some() })
    }
}

/// The first line of `text`, and what follows its line end.
pub(super) fn split_line(text: &str) -> (&str, &str) {
    let (line, rest) = text.split_at(text.find(LINE_ENDS).unwrap_or(text.len()));
    (line, rest.strip_prefix("\r\n").or_else(|| rest.get(1..)).unwrap_or(rest))
}

/// The lines of `text`, whatever their line ends.
pub(super) fn lines(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let (line, rest) = Some(text).filter(|text| !text.is_empty()).map(split_line)?;
        text = rest;
        Some(line)
    })
}
