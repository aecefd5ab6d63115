//! The spelling of names, and suggestions for misspelt ones.

use std::borrow::Cow;

/// A name with each accent joined to its letter (NFC). Text from macOS often has them apart, and looks the same.
pub(crate) fn composed(name: &str) -> Cow<'_, str> {
    if name.is_ascii() {
        return name.into();
    }
    // A browser has the tables already.
    #[cfg(target_arch = "wasm32")]
    return String::from(js_sys::JsString::from(name).normalize("NFC")).into();
    #[cfg(not(target_arch = "wasm32"))]
    unicode_normalization::UnicodeNormalization::nfc(name).collect()
}

/// The known name nearest to `word`, if it is close enough for a typo: one edit for every four letters.
pub(crate) fn nearest<'a>(word: &str, known: &[&'a str]) -> Option<&'a str> {
    let word = word.to_lowercase();
    let distances = known.iter().map(|&name| (strsim::osa_distance(&word, &name.to_lowercase()), name));
    let near = distances.filter(|&(distance, name)| distance <= name.len().div_ceil(4));
    near.min_by_key(|&(distance, _)| distance).map(|(_, name)| name)
}

/// What to say after naming an unknown `word`: the nearest known name, or else all of them.
pub(crate) fn hint(word: &str, known: &[&str]) -> String {
    match nearest(word, known) {
        Some(name) => format!("did you mean `{name}`?"),
        None => format!("expected one of: {}", known.join(", ")),
    }
}
