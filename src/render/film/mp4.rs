//! An MP4 of H.264, encoded by ffmpeg.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use glam::UVec2;
use tempfile::NamedTempFile;

use super::ImageWriter;
use crate::common::output::{OutputFile, TEMPORARY_PREFIX};
use crate::world::things::Colour;
use crate::{Error, Result};

const HOW_TO_GET_IT: &str = "install it (`sudo apt install ffmpeg`, `brew install ffmpeg` or `winget install ffmpeg`; see \
                             https://ffmpeg.org/download.html), or write a .gif or numbered PNGs, which need nothing";

/// Whether the size allows 4:2:0 chroma, which has one sample per 2×2 pixels.
pub(super) fn is_even(size: UVec2) -> bool {
    size % 2 == UVec2::ZERO
}

/// The ffmpeg command, shielded from the terminal's Ctrl-C so that Carom can catch that and finish the film.
fn ffmpeg() -> Command {
    let mut command = Command::new("ffmpeg");
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    #[cfg(windows)]
    {
        // Windows sends Ctrl-C and Ctrl-Break to every process on a console, so give ffmpeg its own hidden one.
        const CREATE_NO_WINDOW: u32 = 0x0800_0000;
        std::os::windows::process::CommandExt::creation_flags(&mut command, CREATE_NO_WINDOW);
    }
    command
}

pub(super) struct Mp4 {
    ffmpeg: Encoder,
    file: OutputFile,
    /// ffmpeg needs a file that it can seek in.
    film: NamedTempFile,
    stderr: File,
}

/// Stops ffmpeg if the film is abandoned.
struct Encoder(Child);

impl Drop for Encoder {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

impl Mp4 {
    pub fn new(path: &Path, size: UVec2, rate: f64) -> Result<Self> {
        let file = OutputFile::create(path)?;
        let missing = |why: &str| Error::Input(format!("an MP4 needs ffmpeg, {why}; {HOW_TO_GET_IT}"));
        let encoders = ffmpeg().args(["-hide_banner", "-encoders"]).output();
        let encoders = encoders.map_err(|error| missing(&format!("which would not start: {error}")))?;
        if !String::from_utf8_lossy(&encoders.stdout).contains("libx264") {
            return Err(missing("built with libx264, and this one is not"));
        }
        let start = || {
            let (film, stderr) =
                (NamedTempFile::with_prefix_in(TEMPORARY_PREFIX, file.folder())?, tempfile::tempfile()?);
            let colour = if is_even(size) { "yuv420p" } else { "yuv444p" };
            // The colour tags go on the frames: newer ffmpeg lets those override the encoder's options.
            let arguments = format!(
                "-loglevel error -f rawvideo -pixel_format rgb24 -video_size {}x{} -framerate {rate} -i pipe:0 \
                 -vf scale=out_color_matrix=bt709:out_range=tv:flags=accurate_rnd,format={colour},\
                 setparams=colorspace=bt709:color_primaries=bt709:color_trc=bt709:range=tv \
                 -c:v libx264 -crf 17 -movflags +faststart -f mp4 -y",
                size.x, size.y
            );
            let mut ffmpeg = ffmpeg();
            ffmpeg.args(arguments.split(' ')).arg(film.path()).stdin(Stdio::piped()).stdout(Stdio::null());
            io::Result::Ok((Encoder(ffmpeg.stderr(stderr.try_clone()?).spawn()?), film, stderr))
        };
        let (ffmpeg, film, stderr) = start().map_err(|error| file.error(error))?;
        Ok(Self { ffmpeg, file, film, stderr })
    }

    /// Closes ffmpeg's input and waits for it.
    fn wait(&mut self) -> io::Result<()> {
        let (status, mut message) = (self.ffmpeg.0.wait()?, String::new());
        self.stderr.rewind()?;
        self.stderr.read_to_string(&mut message)?;
        if status.success() {
            Ok(())
        } else {
            Err(io::Error::other(format!("ffmpeg failed ({status}): {}", message.trim())))
        }
    }
}

impl ImageWriter for Mp4 {
    fn add(&mut self, pixels: &[Colour]) -> Result<()> {
        if self.ffmpeg.0.stdin.as_mut().is_some_and(|input| input.write_all(pixels.as_flattened()).is_ok()) {
            return Ok(());
        }
        let cause = self.wait().err().unwrap_or_else(|| io::Error::other("ffmpeg ended early"));
        Err(self.file.error(cause))
    }

    fn finish(mut self: Box<Self>) -> Result<()> {
        let copied = self.wait().and_then(|()| io::copy(&mut self.film.reopen()?, &mut self.file));
        copied.map_err(|error| self.file.error(error))?;
        self.file.commit()
    }
}
