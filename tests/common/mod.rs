//! Drives the `carom` binary from outside, in a scratch folder.

// Each test file is a crate of its own, and uses only some of this.
#![allow(dead_code)]

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Command;

/// A scratch folder, which is the working directory of every command run through it.
pub struct Folder(tempfile::TempDir);

/// What a command printed.
#[derive(Debug)]
pub struct Printed {
    pub stdout: String,
    pub stderr: String,
}

/// A row of a CSV file, by column.
#[derive(Clone, Debug, PartialEq)]
pub struct Row(pub BTreeMap<String, String>);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// The names of the files in the folder, sorted.
    pub fn list(&self) -> Vec<String> {
        let entries = std::fs::read_dir(&self.0).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    pub fn table(&self, name: &str) -> Vec<Row> {
        csv::Reader::from_path(self.path(name)).unwrap().deserialize().map(|row| Row(row.unwrap())).collect()
    }

    /// `carom` with these arguments, which are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_carom"));
        command.args(arguments.split_whitespace()).current_dir(&self.0);
        command
    }

    /// Runs a command that must succeed.
    #[track_caller]
    pub fn carom(&self, arguments: &str) -> Printed {
        expect_status(&mut self.command(arguments), 0)
    }

    /// Runs a command with `--json`, and parses what it prints.
    #[track_caller]
    pub fn json(&self, arguments: &str) -> serde_json::Value {
        serde_json::from_str(&self.carom(&format!("{arguments} --json")).stdout).unwrap()
    }

    /// Runs a command that must be refused as bad input, and returns its message.
    #[track_caller]
    pub fn refusal(&self, arguments: &str) -> String {
        expect_status(&mut self.command(arguments), 2).stderr
    }
}

impl Row {
    #[track_caller]
    pub fn number(&self, column: &str) -> f64 {
        self.0[column].parse().unwrap()
    }
}

#[track_caller]
pub fn expect_status(command: &mut Command, status: i32) -> Printed {
    let output = command.output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert_eq!(output.status.code(), Some(status), "{command:?} printed:\n{stdout}{stderr}");
    Printed { stdout, stderr }
}

#[track_caller]
pub fn assert_mentions(message: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(message.contains(phrase), "`{phrase}` is not in:\n{message}");
    }
}

#[track_caller]
pub fn assert_near(got: f64, wanted: f64, within: f64) {
    assert!((got - wanted).abs() <= within, "{got} is not {wanted} ± {within}");
}
