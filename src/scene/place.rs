//! Where a value came from, and errors that point there.

use std::fmt::Display;
use std::ops::Range;
use std::rc::Rc;

use crate::Error;

/// A longer line is shown only around the mistake.
const MAX_CHARACTERS_SHOWN: usize = 120;

/// The text of a scene, and what messages call it.
#[derive(Debug)]
pub(super) struct Source {
    pub label: String,
    pub text: String,
}

#[derive(Clone, Debug)]
pub(super) enum Place {
    /// A range of bytes in a scene.
    Text(Rc<Source>, Range<usize>),
    /// The argument of a `--set`.
    Override(Rc<str>),
    /// The label, for messages, of a scene that was built in code.
    Code(Rc<str>),
}

impl Place {
    pub fn error(&self, message: impl Display) -> Error {
        Error::Input(match self {
            Self::Text(source, span) => source.annotate(span, message),
            Self::Override(argument) => format!("--set {argument}: {message}"),
            Self::Code(label) => format!("{label}: {message}"),
        })
    }
}

impl Source {
    /// `label:line:column: message`, then the line with `span` underlined.
    fn annotate(&self, span: &Range<usize>, message: impl Display) -> String {
        let (before, after) = self.text.split_at(self.text.floor_char_boundary(span.start));
        let number = before.matches('\n').count() + 1;
        let before = before.rsplit('\n').next().unwrap_or_default();
        let after = after.lines().next().unwrap_or_default();
        let column = before.chars().count() + 1;

        let hidden = column.saturating_sub(MAX_CHARACTERS_SHOWN / 2);
        let shown = before.chars().chain(after.chars()).skip(hidden).take(MAX_CHARACTERS_SHOWN);
        let shown: String = shown.map(|c| if c.is_control() { ' ' } else { c }).collect();
        let indent = " ".repeat(column - 1 - hidden);
        let width = after.char_indices().take_while(|&(offset, _)| offset < span.len()).count();
        let marks = "^".repeat(width.clamp(1, MAX_CHARACTERS_SHOWN / 2));
        format!("{}:{number}:{column}: {message}\n{number:>5} | {shown}\n{:>5} | {indent}{marks}", self.label, "")
    }
}
