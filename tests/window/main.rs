//! Drives the real window under Xvfb, and looks at what it shows.

#![cfg(all(feature = "viewer", target_os = "linux"))]

mod desktop;
mod faults;
#[path = "../common/faulty.rs"]
mod faulty;
mod hands;
mod panel;
mod screenshot;
mod wayland;

use std::process::{Command, Output};

use desktop::{Desktop, Viewer};
use glam::DVec2;
use screenshot::Circle;
use serde_json::Value;

/// A small disc runs to and fro along the top at 0.2 m a frame, and a large one rests in the middle.
const TWO_DISCS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/window/two-discs.toml");
const LARGE_RADIUS: f64 = 0.6;

fn carom(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_carom"));
    command.args(arguments).arg("--json");
    command
}

fn without_display(command: &mut Command) -> &mut Command {
    command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET")
}

fn without_adapter(command: &mut Command) -> &mut Command {
    command.env("WGPU_ADAPTER_NAME", "no adapter has this name")
}

/// The report and the messages of a run that succeeds.
fn finish(command: &mut Command) -> (Value, String) {
    let Output { status, stdout, stderr } = command.output().unwrap();
    let stderr = String::from_utf8(stderr).unwrap();
    assert!(status.success(), "{stderr}");
    (serde_json::from_slice(&stdout).unwrap(), stderr)
}

/// Opens [`TWO_DISCS`], paused and with no overlay, and finds the two circles.
fn open_two_discs(backend: &str, more: &[&str]) -> (Viewer, Vec<Circle>) {
    let viewer =
        Viewer::open(carom(&["view", TWO_DISCS, "--paused", "--size", "640x400", "--backend", backend]).args(more));
    viewer.title_with("2 particles - paused at frame 0");
    // With the overlay gone, the world's 6 m fill 95% of the height.
    let large = Circle { centre: DVec2::new(320.0, 200.0), radius: LARGE_RADIUS * 380.0 / 6.0 };
    viewer.circles("a world between the overlay's bars", |seen| seen.len() == 2 && seen[1].radius < large.radius - 3.0);
    viewer.press("h");
    let circles = viewer.circles("a world that fills the window", |seen| seen.len() == 2 && seen[1].is_near(&large));
    (viewer, circles)
}

/// Waits for the circles to be those given, after `change`.
#[track_caller]
fn expect(viewer: &Viewer, what: &str, circles: &[Circle], change: impl Fn(Circle) -> Circle) -> Vec<Circle> {
    let expected: Vec<_> = circles.iter().copied().map(change).collect();
    let matches =
        |seen: &[Circle]| seen.len() == expected.len() && seen.iter().zip(&expected).all(|(a, b)| a.is_near(b));
    viewer.circles(&format!("{what}: {expected:?}"), matches);
    expected
}

fn circles_move_pause_step_and_reset(backend: &str) {
    let (viewer, start) = open_two_discs(backend, &[]);
    viewer.press("n n");
    viewer.title_with("paused at frame 2");
    let travel = DVec2::new(0.4 * 380.0 / 6.0, 0.0);
    expect(&viewer, "two steps", &[Circle { centre: start[0].centre + travel, ..start[0] }, start[1]], |same| same);

    viewer.press("space");
    viewer.title_with("running");
    let mut last = start[0].centre + travel;
    for _ in 0..3 {
        let moved = |seen: &[Circle]| seen.len() == 2 && seen[0].centre.distance(last) > 20.0;
        last = viewer.circles("the small disc to move", moved)[0].centre;
        assert!((last.y - start[0].centre.y).abs() < 1.0);
    }

    let frame = viewer.pause();
    viewer.press("n");
    viewer.title_with(&format!("paused at frame {}", frame + 1));

    viewer.press("r");
    viewer.title_with("paused at frame 0");
    expect(&viewer, "the start", &start, |same| same);
    viewer.press("q");
    let report = viewer.report();
    assert_eq!((&report["frames"], &report["backend"]), (&0.into(), &backend.into()));
}

#[test]
fn circles_move_pause_step_and_reset_on_the_cpu() {
    circles_move_pause_step_and_reset("cpu");
}

#[test]
fn circles_move_pause_step_and_reset_on_the_gpu() {
    circles_move_pause_step_and_reset("gpu");
}

#[test]
fn the_view_pans_zooms_about_the_cursor_and_fits() {
    let (viewer, start) = open_two_discs("cpu", &[]);
    viewer.desktop.xdotool("mousemove 300 150 mousedown 1 mousemove 320 160 mousemove 350 190 mouseup 1");
    let shift = DVec2::new(50.0, 40.0);
    let panned = expect(&viewer, "a pan", &start, |circle| Circle { centre: circle.centre + shift, ..circle });

    viewer.desktop.xdotool("mousemove 250 140 click 4");
    let zoom = |title: &str| title.rsplit(' ').next().unwrap().trim_end_matches('%').parse::<f64>().unwrap() / 100.0;
    // X11 reports a notch as a press and a release, and either may count.
    let cursor = DVec2::new(250.0, 140.0);
    viewer.circles("a zoom about the cursor", |seen| {
        let factor = zoom(&viewer.title_with("zoom"));
        let zoomed =
            |old: &Circle| Circle { centre: cursor + (old.centre - cursor) * factor, radius: old.radius * factor };
        factor > 1.2 && seen.len() == 2 && seen.iter().zip(&panned).all(|(new, old)| new.is_near(&zoomed(old)))
    });

    viewer.press("f");
    expect(&viewer, "the whole world", &start, |same| same);
}

#[test]
fn the_arrow_keys_turn_gravity() {
    let (viewer, start) = open_two_discs("cpu", &["--set", "world.gravity=[0.0, -4.0]"]);
    viewer.press("Right Right Right Right Right Right space");
    let fell_right = |seen: &[Circle]| seen.len() == 2 && seen[1].centre.x > start[1].centre.x + 30.0;
    let large = viewer.circles("the large disc to fall to the right", fell_right)[1];
    assert!((large.centre.y - start[1].centre.y).abs() < 1.0, "{large:?}");
}

#[test]
fn resizing_and_hiding_the_window_leave_the_gpu_running() {
    let (viewer, _) = open_two_discs("gpu", &[]);
    let (desktop, id) = (&viewer.desktop, &viewer.id);
    viewer.press("space");
    for size in ["1 1", "333 211", "800 3", "2 600", "500 500"] {
        desktop.xdotool(&format!("windowsize --sync {id} {size}"));
    }
    desktop.xdotool(&format!("windowunmap --sync {id} windowsize {id} 780 580 windowmap --sync {id}"));
    desktop.xdotool(&format!("windowfocus --sync {id}"));

    let large = Circle { centre: DVec2::new(390.0, 290.0), radius: LARGE_RADIUS * 0.95 * 580.0 / 6.0 };
    let small = viewer.circles("a refitted world", |seen| seen.len() == 2 && seen[1].is_near(&large))[0];
    viewer.circles("motion", |seen| seen.len() == 2 && seen[0].centre.distance(small.centre) > 20.0);
    viewer.press("Escape");
    assert!(viewer.report()["frames"].as_u64().unwrap() > 0);
}

#[test]
fn a_run_in_the_window_ends_on_the_hash_of_a_run_without() {
    let scene = ["dam-break", "--count", "300", "--frames", "20"];
    let viewer = Viewer::open(carom(&["view", "--paused", "--size", "640x400", "--backend", "gpu"]).args(scene));
    viewer.press("n");
    viewer.title_with("paused at frame 1");
    viewer.press("plus space");
    let windowed = viewer.report();
    assert_eq!(windowed["window"], true);
    assert_eq!((&windowed["frames"], &windowed["backend"]), (&20.into(), &"gpu".into()));
    for backend in ["gpu", "cpu"] {
        let (headless, _) = finish(carom(&["run", "--backend", backend]).args(scene));
        assert_eq!((&windowed["hash"], &windowed["count"]), (&headless["hash"], &headless["count"]), "{backend}");
    }
}

#[test]
fn with_no_display_it_says_so_and_runs_for_a_while() {
    let (report, messages) = finish(without_display(&mut carom(&[TWO_DISCS])));
    assert!(messages.contains("there is no display"), "{messages}");
    assert!(report["frames"].as_u64().unwrap() > 0);
    assert_eq!((&report["count"], &report["window"]), (&2.into(), &false.into()));
}

#[test]
fn with_no_adapter_it_runs_on_the_cpu_unless_the_gpu_was_asked_for() {
    let desktop = Desktop::start();
    let (report, messages) = finish(without_adapter(desktop.host(&mut carom(&["view", TWO_DISCS, "--frames", "5"]))));
    assert!(messages.contains("no graphics adapter"), "{messages}");
    assert_eq!((&report["frames"], &report["backend"]), (&5.into(), &"cpu".into()));

    let refused = without_adapter(desktop.host(&mut carom(&["view", TWO_DISCS, "--backend", "gpu"]))).output().unwrap();
    assert_eq!((refused.status.code(), refused.stdout.len()), (Some(3), 0));
}

#[test]
fn a_mistyped_command_is_not_taken_for_a_scene() {
    let output = without_display(&mut carom(&["rendr", "gas"])).output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(2) && message.contains("'render'"), "{message}");
}
