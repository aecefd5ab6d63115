//! Results go to stdout; progress and warnings go to stderr. Unlike `println!`, none of this panics on a closed pipe.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::sync::{LazyLock, Mutex, PoisonError};

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};

use crate::backend::gpu::compile::{self, Progress};
use crate::{Error, Result};

/// Shared, because the bar for compiling kernels may appear while another bar is showing.
static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// Lets `write` write to a buffered stdout.
pub(crate) fn with_stdout(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut stdout = BufWriter::new(io::stdout().lock());
    write(&mut stdout).and_then(|()| stdout.flush()).map_err(|source| Error::File { path: "stdout".into(), source })
}

/// Writes a line to stdout.
pub(crate) fn print(line: impl Display) -> Result<()> {
    with_stdout(|stdout| writeln!(stdout, "{line}"))
}

/// Writes a line to stderr. If that fails there is nowhere left to say so.
pub(crate) fn note(line: impl Display) {
    let _ = writeln!(io::stderr(), "{line}");
}

pub(crate) fn warn(message: impl Display) {
    note(format_args!("warning: {message}"));
}

/// A bar over `length` of `what` ("frames"). It shows only if stderr is a terminal, and clears itself when dropped.
pub(crate) fn progress_bar(length: u64, what: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {human_pos}/{human_len} {prefix}, {eta} left {msg}")
        .expect("the template is valid");
    BARS.add(ProgressBar::new(length).with_style(style).with_prefix(what).with_finish(ProgressFinish::AndClear))
}

/// From now on, shows a bar whenever kernels are being compiled.
pub(crate) fn show_compiling() {
    let bar = Mutex::new(None);
    compile::watch(move |Progress { done, total }| {
        let mut bar = bar.lock().unwrap_or_else(PoisonError::into_inner);
        bar.get_or_insert_with(|| progress_bar(total as u64, "kernels compiled")).set_position(done as u64);
        bar.take_if(|_| done == total);
    });
}
