//! Reads text that a program wrote, such as LAMMPS's and XYZ files, a line at a time.

use std::io::{BufRead, Read};
use std::str::FromStr;

use super::Fault;
use crate::common::bounds::Bounds;

/// Far longer than any line of these formats.
const LONGEST_LINE: u64 = 1 << 16;

/// The lines of a file, one at a time, so that a long trajectory need not fit in memory.
pub(super) struct Lines<R> {
    reader: R,
    /// The current line, with its line ending.
    pub text: String,
    /// The current line's number, from 1.
    pub number: usize,
    /// Whether the last line must end in a newline, as it does in a file that a program wrote.
    is_strict: bool,
}

impl<R: BufRead> Lines<R> {
    pub fn new(reader: R, is_strict: bool) -> Self {
        Self { reader, text: String::new(), number: 0, is_strict }
    }

    /// Moves to the next line that is not blank, and tells whether there was one.
    pub fn advance(&mut self) -> Result<bool, Fault> {
        loop {
            self.text.clear();
            self.number += 1;
            let length = self.reader.by_ref().take(LONGEST_LINE).read_line(&mut self.text).map_err(Fault::System)?;
            if length as u64 == LONGEST_LINE {
                return Err(self.fault(format!("is over {LONGEST_LINE} bytes long")));
            }
            // LAMMPS ends every line. One that was cut short, by a kill or a full disk, may hold half a number.
            if !self.text.ends_with('\n') && !self.text.trim().is_empty() && self.is_strict {
                return Err(self.fault("has no end, so the file was cut short; remove its last frame"));
            }
            if length == 0 || !self.text.trim().is_empty() {
                return Ok(length > 0);
            }
        }
    }

    /// Moves to the next line, which must hold `what`.
    pub fn require(&mut self, what: &str) -> Result<(), Fault> {
        if self.advance()? { Ok(()) } else { Err(format!("ends in row {}, before {what}", self.number - 1).into()) }
    }

    /// The words of the present line, up to any comment.
    pub fn words(&self) -> Vec<&str> {
        self.text.split('#').next().unwrap_or_default().split_whitespace().collect()
    }

    /// An error that reads "row N", then `rest`.
    pub fn fault(&self, rest: impl std::fmt::Display) -> Fault {
        format!("row {} {rest}", self.number).into()
    }

    /// Names the cell in what went wrong with it.
    pub fn cell<T>(&self, title: &str, result: Result<T, String>) -> Result<T, Fault> {
        result.map_err(|fault| format!("row {}, column `{title}` {fault}", self.number).into())
    }
}

pub(super) fn whole(word: &str) -> Result<u64, String> {
    parse(word, "a whole number")
}

pub(super) fn number(word: &str) -> Result<f64, String> {
    Bounds::ANY.check(parse(word, "a number")?)
}

fn parse<T: FromStr>(word: &str, kind: &str) -> Result<T, String> {
    word.parse().map_err(|_| format!("holds `{word}`, which is not {kind}"))
}
