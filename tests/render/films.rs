//! Films, as ffmpeg reads them.

use std::process::Command;

use serde_json::Value;

use crate::{Folder, is_bright, patch};

impl Folder {
    fn run(&self, program: &str, arguments: &str) -> Vec<u8> {
        let output = Command::new(program).args(arguments.split(' ')).current_dir(&self.0).output();
        let output = output.expect("these tests need ffmpeg");
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        output.stdout
    }

    fn probe(&self, name: &str) -> Value {
        let report = self.run("ffprobe", &format!("-v error -count_frames -show_streams -of json {name}"));
        serde_json::from_slice::<Value>(&report).unwrap()["streams"][0].take()
    }

    /// The RGB bytes of every picture in a film.
    fn decode(&self, name: &str) -> Vec<u8> {
        self.run("ffmpeg", &format!("-v error -i {name} -fps_mode passthrough -f rawvideo -pix_fmt rgb24 -"))
    }
}

#[test]
fn a_film_has_the_size_the_frames_the_length_and_the_pictures_asked_for() {
    let folder = Folder::new();
    for (name, [width, height], more, pictures, seconds) in [
        ("even.mp4", [160, 90], "", 12, 0.2),
        ("odd.MP4", [161, 91], " --every 4 --fps 2", 3, 1.5),
        ("film.gif", [161, 90], " --every 2", 6, 0.2),
    ] {
        let shoot = format!("render scene.toml --frames 12 --size {width}x{height}");
        assert_eq!(folder.report(&format!("{shoot} --out {name}{more}"))["pictures"], pictures);
        let stream = folder.probe(name);
        assert_eq!([&stream["width"], &stream["height"]], [width, height], "{name}");
        assert_eq!(stream["nb_read_frames"], pictures.to_string(), "{name}");
        assert!((stream["duration"].as_str().unwrap().parse::<f64>().unwrap() - seconds).abs() < 0.005, "{stream}");

        folder.report(&format!("{shoot} --out last.png"));
        let (still, film) = (folder.picture("last.png").2, folder.decode(name));
        let errors = still.iter().zip(&film[film.len() - still.len()..]).map(|(a, b)| f64::from(a.abs_diff(*b)));
        let error = errors.sum::<f64>() / still.len() as f64;
        assert!(
            error < if name.ends_with("gif") { 0.3 } else { 2.0 },
            "{name} ends {error} levels from the last frame"
        );
    }
    let stream = folder.probe("even.mp4");
    assert_eq!([&stream["codec_name"], &stream["pix_fmt"], &stream["color_range"]], ["h264", "yuv420p", "tv"]);
    assert_eq!(["color_space", "color_primaries", "color_transfer"].map(|tag| &stream[tag]), ["bt709"; 3]);
}

#[test]
fn slow_motion_moves_evenly_through_numbered_pictures() {
    let folder = Folder::new();
    folder.report("render scene.toml --skip 5 --frames 2 --slow 4 --size 420x400 --backend gpu --out f%02d.png");
    for picture in 1..=8 {
        // The world is 400 pixels wide, and the disc goes 0.1 m a frame.
        let x = 10.0 + 50.0 * (1.5 + 0.025 * f64::from(picture));
        let (centre, _) = patch(&folder.picture(&format!("f{picture:02}.png")), is_bright);
        assert!((centre.x - x).abs() < 0.2, "picture {picture} has it at {centre}, not {x}");
    }
    assert_eq!(std::fs::read_dir(&folder.0).unwrap().count(), 9);
}

#[test]
fn with_no_ffmpeg_it_says_how_to_get_it_before_simulating() {
    let folder = Folder::new();
    let output =
        folder.carom("render scene.toml --frames 1000000000000 --out a.mp4").env("PATH", folder.0.path()).output();
    folder.expect_refusal(output.unwrap(), 2, "apt install ffmpeg");
}

#[test]
fn a_painted_pour_lands_as_the_picture() {
    let folder = Folder::new();
    folder.write(
        "pour.toml",
        "world.size = [2, 2]
         materials.default.restitution = 0.1
         emitter = [{ region = { rect = [0.1, 1.6, 1.9, 1.9] }, rate = 250, count = 270, radius = [0.04, 0.05], velocity_spread = 1 }]",
    );
    // Red, green and blue quarters, and a white one, twice as wide as high like the pile.
    let quarters = [[255, 0, 0], [0, 255, 0], [0, 0, 255], [255, 255, 255]];
    let pixels: Vec<u8> = (0..200).flat_map(|index| quarters[index % 20 / 10 + index / 100 * 2]).collect();
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 20, 10);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header().unwrap().write_image_data(&pixels).unwrap();
    folder.write("flag.png", bytes);

    folder.report("render pour.toml --frames 150 --size 200x200 --paint flag.png --out end.png");
    let end = folder.picture("end.png");
    for (colour, place) in quarters.into_iter().zip([(52.0, 122.0), (148.0, 122.0), (52.0, 170.0), (148.0, 170.0)]) {
        let (centre, area) = patch(&end, |pixel| pixel == colour);
        assert!(area > 800 && centre.distance(place.into()) < 10.0, "{area} pixels of {colour:?} about {centre}");
    }
}
