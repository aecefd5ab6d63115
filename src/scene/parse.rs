//! From TOML text to a tree of [`Node`]s.

use std::fmt::Display;
use std::ops::Range;
use std::rc::Rc;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::file;
use super::node::{Node, Value};
use super::place::{Place, Source};
use crate::common::sort::SortRarely;
use crate::formats::spelling;
use crate::{Error, Result};

/// The deepest nesting of tables and lists. Only unions of unions go past 8.
pub(super) const MAX_DEPTH: usize = 32;

/// The path of the child `key` of the node at `path`. Every node stores its whole path, so a long key is truncated.
pub(super) fn child_path(path: &str, key: impl Display) -> String {
    if path.is_empty() { format!("{key:.64}") } else { format!("{path}.{key:.64}") }
}

impl Node {
    /// Parses a document that messages call `label`.
    pub fn parse(label: &str, text: &str) -> Result<Self> {
        file::check_size(text.len() as u64).map_err(|fault| Error::Input(format!("{label}: {fault}")))?;
        let source = Rc::new(Source { label: label.into(), text: text.into() });
        let place = |span| Place::Text(source.clone(), span);
        let table = DeTable::parse(text).map_err(|error| place(error.span().unwrap_or(0..0)).error(error.message()))?;
        Self::convert(String::new(), 0..0, DeValue::Table(table.into_inner()), 0, &place)
    }

    /// Builds the tree of a parsed value that lies `depth` deep, with `place` saying where each span lies.
    pub fn convert(
        path: String,
        span: Range<usize>,
        value: DeValue,
        depth: usize,
        place: &impl Fn(Range<usize>) -> Place,
    ) -> Result<Self> {
        check_depth(depth, &place(span.clone()))?;
        let value = match value {
            DeValue::Integer(integer) => i128::from_str_radix(integer.as_str(), integer.radix())
                .map_or(Value::Float(f64::INFINITY), Value::Integer),
            DeValue::Float(float) => Value::Float(float.as_str().parse().unwrap_or(f64::NAN)),
            DeValue::Boolean(flag) => Value::Flag(flag),
            DeValue::String(text) => Value::Text(text.into()),
            DeValue::Datetime(_) => Value::Date,
            DeValue::Array(items) => {
                let convert = |(index, item): (usize, Spanned<DeValue>)| {
                    Self::convert(child_path(&path, index), item.span(), item.into_inner(), depth + 1, place)
                };
                Value::List(items.into_iter().enumerate().map(convert).collect::<Result<_>>()?)
            }
            DeValue::Table(table) => {
                let mut entries: Vec<_> = table.into_iter().collect();
                entries.sort_rarely_by_key(|(key, _)| key.span().start);
                let entries = entries.into_iter().map(|(key, item)| {
                    let span = key.span().start..item.span().end.max(key.span().end);
                    let node =
                        Self::convert(child_path(&path, key.get_ref()), span, item.into_inner(), depth + 1, place);
                    Ok((spelling::composed(key.get_ref()).into(), node?))
                });
                Value::Table(entries.collect::<Result<_>>()?)
            }
        };
        Ok(Self { path, place: place(span), value })
    }
}

pub(super) fn check_depth(depth: usize, place: &Place) -> Result<()> {
    if depth > MAX_DEPTH {
        return Err(place.error(format!("tables and lists are nested more than {MAX_DEPTH} deep, which is the limit")));
    }
    Ok(())
}
