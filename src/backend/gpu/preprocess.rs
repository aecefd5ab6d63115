//! The shader preprocessor: `#import`, `#define`, `#ifdef`, `#else` and `#endif`, each on a line of its own.

use std::collections::HashSet;

#[cfg(not(target_arch = "wasm32"))]
use wgpu::naga;
#[cfg(not(target_arch = "wasm32"))]
use wgpu::naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};

/// A whole module, and where each of its lines came from.
#[derive(Clone, Debug, Default)]
pub(crate) struct Source {
    pub text: String,
    /// A file's name and a line number, as `file:line`.
    origins: Vec<String>,
}

impl Source {
    /// Joins a file to all that it imports, each once. `read` gives a file's text, and `flags` has every name that
    /// `#ifdef` may test. A `#define` in any file turns one of those on for the whole module.
    pub fn assemble(
        root: &str,
        flags: &[(String, bool)],
        read: impl Fn(&str) -> Option<String>,
    ) -> Result<Self, String> {
        let (mut source, mut seen, mut defined) = (Self::default(), HashSet::new(), flags.to_vec());
        // WGSL's declarations may come in any order, so imports are simply appended.
        let mut wanted = vec![(root.to_owned(), String::from("the caller"))];
        while let Some((file, importer)) = wanted.pop() {
            if !seen.insert(file.clone()) {
                continue;
            }
            let text = read(&file).ok_or_else(|| format!("{importer}: there is no shader `{file}`"))?;
            // For each open `#ifdef`, whether its present branch is kept.
            let mut branches: Vec<bool> = Vec::new();
            for (number, line) in (1..).zip(text.lines()) {
                let (origin, is_kept) = (format!("{file}.wgsl:{number}"), !branches.contains(&false));
                let unopened = || format!("{origin}: there is no `#ifdef` to go with this");
                match line.split_whitespace().collect::<Vec<_>>()[..] {
                    ["#import", name] => wanted.extend(is_kept.then(|| (name.into(), origin))),
                    [directive @ ("#ifdef" | "#define"), name] => {
                        let flag = flags.iter().position(|(known, _)| known == name);
                        let flag = flag.ok_or_else(|| format!("{origin}: there is no feature `{name}`"))?;
                        if directive == "#ifdef" {
                            branches.push(flags[flag].1);
                        } else {
                            defined[flag].1 |= is_kept;
                        }
                    }
                    ["#else"] => *branches.last_mut().ok_or_else(unopened)? ^= true,
                    ["#endif"] => drop(branches.pop().ok_or_else(unopened)?),
                    [word, ..] if word.starts_with('#') => return Err(format!("{origin}: this is no directive")),
                    _ if is_kept => {
                        source.text.extend([line, "\n"]);
                        source.origins.push(origin);
                    }
                    _ => {}
                }
            }
            if !branches.is_empty() {
                return Err(format!("{file}.wgsl: an `#ifdef` has no `#endif`"));
            }
        }
        if defined == flags { Ok(source) } else { Self::assemble(root, &defined, read) }
    }

    /// Source that needs no assembling.
    pub fn plain(file: &str, text: &str) -> Self {
        Self { text: text.into(), origins: (1..=text.lines().count()).map(|line| format!("{file}:{line}")).collect() }
    }

    pub fn followed_by(mut self, mut other: Self) -> Self {
        if !self.text.ends_with('\n') {
            self.text.push('\n');
        }
        self.text += &other.text;
        self.origins.append(&mut other.origins);
        self
    }
}

#[cfg(not(target_arch = "wasm32"))]
impl Source {
    /// Parses and validates the module. An error names the file and the line of each place that it concerns.
    pub fn parse(&self) -> Result<(naga::Module, ModuleInfo), String> {
        let module = naga::front::wgsl::parse_str(&self.text)
            .map_err(|error| self.explain(error.message(), error.labels().map(|(span, _)| span)))?;
        let info =
            Validator::new(ValidationFlags::all(), Capabilities::default()).validate(&module).map_err(|error| {
                let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source());
                self.explain(
                    &causes.map(ToString::to_string).collect::<Vec<_>>().join(": "),
                    error.spans().map(|it| it.0),
                )
            })?;
        Ok((module, info))
    }

    fn explain(&self, message: &str, spans: impl Iterator<Item = naga::Span>) -> String {
        let lines = spans.filter(naga::Span::is_defined).map(|span| span.location(&self.text).line_number as usize - 1);
        let places = lines.filter_map(|line| Some((self.origins.get(line)?, self.text.lines().nth(line)?.trim())));
        places.fold(message.into(), |text, (origin, code)| format!("{text}\n  {origin}: {code}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assemble(main: &str, other: &str) -> Result<Source, String> {
        let flags = [("ON".into(), true), ("OFF".into(), false)];
        let files = [("main", main), ("other", other)];
        Source::assemble("main", &flags, |name| files.iter().find(|file| file.0 == name).map(|file| file.1.into()))
    }

    #[test]
    fn branches_nest_and_a_file_is_imported_once() {
        let main = "#import other\n#ifdef OFF\n#import absent\n#ifdef ON\na\n#else\nb\n#endif\n#else\nc\n#endif\n#import other";
        assert_eq!(assemble(main, "#import main\n  #ifdef ON\nd\n  #endif").unwrap().text, "c\nd\n");
    }

    #[test]
    fn a_definition_also_reaches_the_files_before_it() {
        let main = "#import other\n#ifdef OFF\na\n#else\nb\n#endif";
        assert_eq!(assemble(main, "#define OFF").unwrap().text, "a\n");
        assert_eq!(assemble(main, "#ifdef OFF\n#define OFF\n#endif").unwrap().text, "b\n");
    }

    #[test]
    fn an_error_names_its_file_and_line() {
        for (other, wanted) in [
            ("\n#import absent", "other.wgsl:2: there is no shader `absent`"),
            ("#ifdef TYPO", "other.wgsl:1: there is no feature `TYPO`"),
            ("#ifdef OFF\n#else // note", "other.wgsl:2: this is no directive"),
            ("#endif", "other.wgsl:1: there is no `#ifdef`"),
            ("#ifdef ON", "other.wgsl: an `#ifdef` has no `#endif`"),
            ("#ifdef OFF\n\n#endif\nconst B = C;", "other.wgsl:4: const B = C;"),
            ("var<uniform> unbound: f32;", "other.wgsl:1: var<uniform>"),
            ("\n\nconst A = 2;", "main.wgsl:2: const A = 1;"),
        ] {
            let error = assemble("#import other\nconst A = 1;", other).and_then(|source| source.parse()).unwrap_err();
            assert!(error.contains(wanted), "{error}");
        }
    }
}
