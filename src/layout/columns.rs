//! Columns: optional data, one word for each particle, stored only if a scene uses it.
//!
//! A value stays with its particle through sorts, edits and checkpoints, and starts at zero. A scene that has
//! any column also has a map from id to slot. Only tests declare one.

use std::collections::BTreeMap;

use super::wgsl::constant;

/// Every column's name, which checkpoints store. For a column `name`, shaders get the constant
/// `COLUMN_NAME` to pass to `common/columns.wgsl`, and can test `#ifdef HAS_NAME`.
pub(crate) const COLUMNS: &[&str] = &[
    #[cfg(test)]
    "tag",
];

/// The values of the columns in use, by name and then by slot. A float is kept as its bits.
pub(crate) type Columns = BTreeMap<&'static str, Vec<u32>>;

pub(super) fn wgsl() -> String {
    COLUMNS
        .iter()
        .enumerate()
        .map(|(index, name)| constant(&format!("COLUMN_{}", name.to_uppercase()), index))
        .collect()
}
