//! The page template of the HTML reports.

use maud::{DOCTYPE, Markup, PreEscaped, html};

/// A page that needs no other file. It shows `title` as its heading.
///
/// The style sheet knows tables, a `figures` grid of `<figure>`s, and the classes `pass`, `fail`, `note`, `warning`
/// and `text` (a cell that is not a number).
pub(crate) fn page(title: &str, body: Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body { main { h1 { (title) } (body) } }
        }
    };
    page.into_string()
}
