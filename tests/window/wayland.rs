//! The window under Weston's headless back end, seen through the log of what it asks of the compositor.

use std::process::{Command, Stdio};

use crate::desktop::{Process, eventually};
use crate::{TWO_DISCS, carom, finish, without_display};

#[test]
fn on_a_scaled_display_the_window_has_its_title_and_its_size_in_pixels() {
    let folder = tempfile::tempdir().unwrap();
    let mut weston = Command::new("weston");
    weston.args(["--backend=headless-backend.so", "--use-pixman", "--scale=2", "--socket=test", "--no-config"]);
    without_display(&mut weston).env("XDG_RUNTIME_DIR", folder.path()).stderr(Stdio::null());
    let _weston = Process(weston.spawn().expect("this test needs weston"));
    eventually("Weston", || folder.path().join("test").exists(), |&ready| ready);

    let mut command = carom(&["view", TWO_DISCS, "--size", "640x400", "--frames", "240"]);
    without_display(&mut command).env("XDG_RUNTIME_DIR", folder.path()).env("WAYLAND_DISPLAY", "test");
    let (report, log) = finish(command.env("WAYLAND_DEBUG", "client"));
    assert_eq!((&report["window"], &report["frames"]), (&true.into(), &240.into()));

    let has = |call: &str, arguments: &str| log.lines().any(|line| line.contains(call) && line.contains(arguments));
    assert!(has("set_title", "Carom - two-discs") && has("set_app_id", "carom") && has("set_buffer_scale", "(2)"));
    assert!(has("create_buffer", ", 640, 400,") && !has("create_buffer", ", 1280, 800,"));
    // Weston leaves the title bar to the client. One that can draw text is 35 points high, and the bare one 24.
    assert!(has("set_window_geometry", "(0, -35, 320, 235)"));
}
