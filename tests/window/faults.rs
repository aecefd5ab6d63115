//! The window on a GPU that misbehaves, and on its first run.

use crate::desktop::{Viewer, eventually};
use crate::faulty::FaultyGpu;
use crate::{carom, finish};

const SCENE: [&str; 5] = ["gas", "--count", "200", "--frames", "150"];

/// Opens [`SCENE`] and steps it to frame 3.
fn open(gpu: &FaultyGpu, backend: &str) -> Viewer {
    let mut command = carom(&["view", "--paused", "--size", "640x400", "--backend", backend]);
    let viewer = Viewer::open(gpu.host(command.args(SCENE)));
    viewer.press("n n n");
    viewer.title_with("paused at frame 3");
    viewer
}

/// Loses the device, on the picture that a key asks for.
fn lose(gpu: &FaultyGpu, viewer: &Viewer) {
    gpu.begin("lose");
    eventually("the loss", || (viewer.press("f"), gpu.is_on("lose")).1, |pending| !pending);
}

fn runs_to_the_right_end(viewer: Viewer, backend: &str) {
    viewer.press("space");
    let (report, (headless, _)) = (viewer.report(), finish(carom(&["run", "--backend", "cpu"]).args(SCENE)));
    assert_eq!((&report["frames"], &report["hash"]), (&150.into(), &headless["hash"]));
    assert_eq!((&report["backend"], &report["window"]), (&backend.into(), &true.into()));
}

#[test]
fn a_lost_device_goes_on_from_the_last_snapshot() {
    let gpu = FaultyGpu::new();
    let viewer = open(&gpu, "gpu");
    lose(&gpu, &viewer);
    viewer.title_with("GPU - 200 particles - paused at frame 0");
    viewer.pixels("the warning", [255, 110, 110], |count| count > 10);
    runs_to_the_right_end(viewer, "gpu");
}

#[test]
fn auto_leaves_a_gpu_that_is_lost_twice() {
    let gpu = FaultyGpu::new();
    let viewer = open(&gpu, "auto");
    lose(&gpu, &viewer);
    viewer.title_with("GPU - 200 particles - paused at frame 0");
    lose(&gpu, &viewer);
    viewer.title_with("CPU - 200 particles - paused at frame 0");
    runs_to_the_right_end(viewer, "cpu");
}

#[test]
fn kernels_that_do_not_compile_leave_the_window_drawing_and_the_cpu_simulating() {
    let gpu = FaultyGpu::new();
    gpu.begin("compile");
    let viewer = open(&gpu, "auto");
    viewer.pixels("the warning", [255, 110, 110], |count| count > 10);
    runs_to_the_right_end(viewer, "cpu");
}

#[test]
fn the_first_run_fits_the_machine_and_one_click_gives_the_full_count() {
    // No machine runs 100,000 in real time at this frame rate.
    let mut command = carom(&["--paused", "--size", "800x600", "--set", "world.frame_rate=2000"]);
    let viewer = Viewer::open(&mut command);
    assert!(!viewer.title_with("dam-break").contains("100,000"));
    let click = || viewer.desktop.xdotool(&format!("mousemove 380 92 click 1 getwindowname {}", viewer.id));
    eventually("the full count", click, |title| title.contains("100,000 particles"));
    viewer.press("q");
    assert_eq!(viewer.report()["count"], 100_000);
}
