//! The window under Weston's headless back end, seen through the log of what it asks of the compositor.

use std::fs::File;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::desktop::{Process, eventually};
use crate::faulty::FaultyGpu;
use crate::{TWO_DISCS, carom, finish, without_display};

/// Starts Weston, and makes a command that opens [`TWO_DISCS`] under it.
fn under_weston(folder: &Path) -> (Process, Command) {
    let mut weston = Command::new("weston");
    weston.args(["--backend=headless-backend.so", "--scale=2", "--socket=test", "--no-config"]);
    without_display(&mut weston).env("XDG_RUNTIME_DIR", folder).stderr(Stdio::null());
    let weston = Process(weston.spawn().expect("these tests need weston"));
    eventually("Weston", || folder.join("test").exists(), |&ready| ready);
    let mut command = carom(&["view", TWO_DISCS, "--size", "640x400"]);
    without_display(&mut command).env("XDG_RUNTIME_DIR", folder).env("WAYLAND_DISPLAY", "test");
    command.env("WAYLAND_DEBUG", "client");
    (weston, command)
}

#[test]
fn pictures_go_on_after_the_device_is_lost() {
    let (folder, gpu) = (tempfile::tempdir().unwrap(), FaultyGpu::new());
    let ((_weston, mut command), log) = (under_weston(folder.path()), folder.path().join("log"));
    let _carom =
        Process(gpu.host(&mut command).args(["--backend", "cpu"]).stderr(File::create(&log).unwrap()).spawn().unwrap());
    let pictures_after = |mark: &str| {
        let log = std::fs::read_to_string(&log).unwrap();
        log.split_once(mark).map_or(0, |(_, rest)| rest.matches(".frame(new id").count())
    };
    eventually("pictures", || pictures_after("two-discs"), |&count| count > 10);
    gpu.begin("lose");
    eventually("more pictures", || pictures_after("going on from frame"), |&count| count > 10);
    assert!(!std::fs::read_to_string(&log).unwrap().contains("panicked"));
}

#[test]
fn on_a_scaled_display_the_window_has_its_title_and_its_size_in_pixels() {
    let folder = tempfile::tempdir().unwrap();
    let (_weston, mut command) = under_weston(folder.path());
    let (report, log) = finish(command.args(["--frames", "240"]));
    assert_eq!((&report["window"], &report["frames"]), (&true.into(), &240.into()));

    let has = |call: &str, arguments: &str| log.lines().any(|line| line.contains(call) && line.contains(arguments));
    assert!(has("set_title", "Carom - two-discs") && has("set_app_id", "carom") && has("set_buffer_scale", "(2)"));
    assert!(has("create_buffer", ", 640, 400,") && !has("create_buffer", ", 1280, 800,"));
    // Weston leaves the title bar to the client. One that can draw text is 35 points high, and the bare one 24.
    assert!(has("set_window_geometry", "(0, -35, 320, 235)"));
}
