//! What the panel and its keys do: back ends, rewinding, reloading and saving.

use std::fs;

use crate::hands::{YARD, Yard};
use crate::{carom, finish};

const GAS: &str = "world = { size = [4, 3], gravity = [0, -1] }
materials.default.restitution = 0.9
fill = [{ count = 150, radius = 0.06, velocity_spread = 2 }]
";
const ALARM: [u8; 3] = [255, 110, 110];

#[test]
fn switching_checking_and_rewinding_leave_a_run_on_its_own_hash() {
    let yard = Yard::open(GAS, "1", &["--size", "640x400", "--backend", "cpu", "--paused", "--frames", "90"]);
    let viewer = &yard.viewer;
    viewer.press("n");
    viewer.title_with("CPU - 150 particles - paused at frame 1");
    viewer.press("b n");
    viewer.title_with("GPU - 150 particles - paused at frame 2");
    viewer.press("k n");
    viewer.title_with("CPU and GPU agree - paused at frame 3");
    viewer.pixels("a green light", [80, 220, 120], |count| count > 30);
    viewer.press("k BackSpace");
    viewer.title_with("GPU - 150 particles - paused at frame 0");
    viewer.press("n n");
    viewer.title_with("paused at frame 2");
    viewer.press("b space");

    let (headless, _) = finish(carom(&["run", "yard.toml", "--frames", "90"]).current_dir(&yard.folder));
    let windowed = yard.viewer.report();
    assert_eq!((&windowed["hash"], &windowed["backend"]), (&headless["hash"], &"cpu".into()));
}

#[test]
fn a_broken_save_shows_its_error_while_the_old_scene_runs_and_a_mended_one_is_loaded() {
    let yard = Yard::open(YARD, "1", &["--size", "640x400", "--backend", "cpu"]);
    let (viewer, path) = (&yard.viewer, yard.folder.path().join("yard.toml"));
    viewer.title_with("1 particle - running");
    fs::write(&path, YARD.replace("radius", "radiuss")).unwrap();
    viewer.title_with("error - CPU - 1 particle - running");
    viewer.pixels("the error", ALARM, |count| count > 0);
    let frame = viewer.pause();
    viewer.press("n");
    viewer.title_with(&format!("error - CPU - 1 particle - paused at frame {}", frame + 1));

    fs::write(&path, GAS).unwrap();
    viewer.title_with("yard - CPU - 150 particles - paused at frame 0");
    viewer.pixels("the error to go", ALARM, |count| count == 0);
}

#[test]
fn a_saved_picture_and_log_are_those_of_the_commands() {
    let yard = Yard::open(GAS, "1", &["--size", "640x400", "--backend", "cpu", "--paused"]);
    yard.viewer.press("n n");
    yard.viewer.title_with("paused at frame 2");
    yard.viewer.press("h");
    yard.viewer.pixels("the bars to go", [20, 23, 33], |count| count < 100);
    yard.viewer.press("s shift+s");
    let (picture, log) = (fs::read(yard.saved("yard-2.png")).unwrap(), fs::read(yard.saved("yard-2-log.csv")).unwrap());

    let command = |arguments: &str| finish(carom(&arguments.split(' ').collect::<Vec<_>>()).current_dir(&yard.folder));
    command("render yard.toml --frames 2 --size 640x400 --backend cpu --out expected.png");
    command("run yard.toml --frames 2 --log expected.csv");
    assert!(picture == fs::read(yard.saved("expected.png")).unwrap(), "the picture is not that of `render`");
    assert_eq!(String::from_utf8(log).unwrap(), fs::read_to_string(yard.saved("expected.csv")).unwrap());
}

#[test]
fn the_panel_takes_a_count_heats_the_gas_and_sets_gravity() {
    let yard = Yard::open(
        &GAS.replace("-1]", "0]").replace("0.9", "1"),
        "1",
        &["--size", "800x600", "--backend", "cpu", "--paused"],
    );
    let (viewer, hovered) = (&yard.viewer, [58, 65, 88]);
    let point_at = |place: &str| {
        viewer.desktop.xdotool("mousemove 700 300");
        viewer.pixels("no control under the pointer", hovered, |count| count < 100);
        viewer.desktop.xdotool(&format!("mousemove {place}"));
        viewer.pixels("a control under the pointer", hovered, |count| count > 200);
    };
    point_at("226 101");
    viewer.desktop.xdotool("click 1");
    viewer.pixels("the number to be edited", hovered, |count| count < 100);
    viewer.press("6 0 Return");
    viewer.title_with("60 particles");
    point_at("147 251");
    viewer.desktop.xdotool("click 1");
    // Only a layout takes in the click, and the one that shows the pointer gone comes after it.
    point_at("100 251");
    viewer.press("n");
    viewer.title_with("paused at frame 1");
    viewer.desktop.xdotool("mousemove 140 151 click 1");
    point_at("147 251");
    viewer.press("n");
    viewer.title_with("paused at frame 2");
    viewer.press("shift+s");
    let log = fs::read_to_string(yard.saved("-log.csv")).unwrap();
    let column = |index| log.lines().skip(1).map(move |row| row.split(',').nth(index).unwrap().parse::<f64>().unwrap());
    let [kinetic, potential] = [4, 5].map(|index| column(index).collect::<Vec<_>>());
    assert!((kinetic[1] / kinetic[0] - 1.25).abs() < 1e-4, "{kinetic:?}");
    assert!(potential[1] == 0.0 && potential[2] > 0.0, "{potential:?}");
}
