//! A private X server, and the window under test on it.

use std::fmt::Debug;
use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;

use crate::screenshot::{self, Circle};

/// Only a failing test waits this long, so it allows for a very busy machine.
const PATIENCE: Duration = Duration::from_secs(120);

/// The variable that sets the display's scale.
pub const SCALE: &str = "WINIT_X11_SCALE_FACTOR";

/// Looks until what it sees is good, and returns that.
#[track_caller]
pub fn eventually<T: Debug>(what: &str, mut look: impl FnMut() -> T, good: impl Fn(&T) -> bool) -> T {
    let began = Instant::now();
    loop {
        let seen = look();
        if good(&seen) {
            return seen;
        }
        assert!(began.elapsed() < PATIENCE, "gave up waiting for {what}; last saw {seen:?}");
        std::thread::sleep(Duration::from_millis(40));
    }
}

/// A child that does not outlive its test.
pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// Xvfb, with no window manager, so a window opens in the top left corner.
pub struct Desktop {
    _server: Process,
    display: String,
    /// Holds the server's frame buffer.
    folder: TempDir,
}

impl Desktop {
    pub fn start() -> Self {
        let folder = TempDir::new().unwrap();
        let mut xvfb = Command::new("Xvfb");
        xvfb.args(["-displayfd", "1", "-screen", "0", "800x600x24", "-nolisten", "tcp", "-noreset", "-nocursor"]);
        xvfb.arg("-fbdir").arg(folder.path()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut server = Process(xvfb.spawn().expect("these tests need Xvfb"));
        let mut number = String::new();
        BufReader::new(server.0.stdout.take().unwrap()).read_line(&mut number).unwrap();
        assert!(!number.trim().is_empty(), "Xvfb did not start");
        Self { _server: server, display: format!(":{}", number.trim()), folder }
    }

    /// Makes a command use this desktop and no other.
    pub fn host<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        if command.get_envs().all(|(name, _)| name != SCALE) {
            command.env(SCALE, "1");
        }
        crate::without_display(command).env("DISPLAY", &self.display)
    }

    /// Runs xdotool, whose arguments are separated by spaces, and returns what it prints.
    pub fn xdotool(&self, arguments: &str) -> String {
        let output = self.host(Command::new("xdotool").args(arguments.split(' '))).output();
        String::from_utf8_lossy(&output.expect("these tests need xdotool").stdout).trim().to_owned()
    }
}

/// A running `carom view` that has the keyboard.
pub struct Viewer {
    process: Process,
    pub id: String,
    pub desktop: Desktop,
}

impl Viewer {
    pub fn open(command: &mut Command) -> Self {
        let desktop = Desktop::start();
        let mut process = Process(desktop.host(command).stdout(Stdio::piped()).spawn().unwrap());
        let find = || {
            assert_eq!(process.0.try_wait().unwrap(), None, "carom ended without opening a window");
            desktop.xdotool("search --onlyvisible --name ^Carom.-")
        };
        let id = eventually("the window", find, |id| !id.is_empty());
        desktop.xdotool(&format!("windowfocus --sync {id}"));
        Self { process, id, desktop }
    }

    pub fn press(&self, keys: &str) {
        self.desktop.xdotool(&format!("key {keys}"));
    }

    #[track_caller]
    pub fn title_with(&self, text: &str) -> String {
        let title = || self.desktop.xdotool(&format!("getwindowname {}", self.id));
        eventually(&format!("a title with {text:?}"), title, |title| title.contains(text))
    }

    /// Waits until the circles on the screen, smallest first, are `good`.
    #[track_caller]
    pub fn circles(&self, what: &str, good: impl Fn(&[Circle]) -> bool) -> Vec<Circle> {
        eventually(what, || screenshot::circles(&self.screen()), |circles| good(circles))
    }

    /// Waits until the number of pixels of just this colour is `good`.
    #[track_caller]
    pub fn pixels(&self, what: &str, [red, green, blue]: [u8; 3], good: impl Fn(usize) -> bool) {
        let count = || screenshot::pixels(&self.screen()).1.filter(|pixel| pixel[..3] == [blue, green, red]).count();
        eventually(what, count, |&count| good(count));
    }

    fn screen(&self) -> Vec<u8> {
        std::fs::read(self.desktop.folder.path().join("Xvfb_screen0")).unwrap()
    }

    /// Pauses, and returns the frame.
    pub fn pause(&self) -> u64 {
        self.press("space");
        let title = self.title_with("paused at frame");
        title.split("frame ").nth(1).unwrap().split(' ').next().unwrap().parse().unwrap()
    }

    /// Waits for a clean exit, and returns the JSON that was printed.
    pub fn report(mut self) -> serde_json::Value {
        let status = eventually("the exit", || self.process.0.try_wait().unwrap(), Option::is_some);
        assert_eq!(status.unwrap().code(), Some(0));
        let mut text = String::new();
        self.process.0.stdout.take().unwrap().read_to_string(&mut text).unwrap();
        serde_json::from_str(&text).unwrap()
    }
}
