//! `--unwrap`.

use crate::common::{Folder, assert_mentions, assert_near};

pub fn periodic(rest: &str) -> Folder {
    let folder = Folder::new();
    folder.write("scene.toml", format!("world = {{ size = [2, 3], edges = 'periodic', gravity = [0, 0] }}\n{rest}"));
    folder
}

#[test]
fn a_flight_is_followed_over_many_periods() {
    // The last goes round the world four times in a frame.
    for (backend, speed, pull) in [("cpu", 3.0, 0.0), ("gpu", 3.0, 0.0), ("cpu", 0.0, -200.0), ("cpu", -500.0, 9.0)] {
        let folder = periodic(&format!("particle = [{{ position = [1, 1], velocity = [{speed}, 0], radius = 0.1 }}]"));
        let options = format!("--backend {backend} --set world.gravity=[0,{pull}]");
        folder.carom(&format!("run scene.toml --frames 120 --every 60 --unwrap --out path.csv {options}"));
        for (time, row) in [0.0, 1.0, 2.0].into_iter().zip(folder.table("path.csv")) {
            assert_near(row.number("xu"), 1.0 + speed * time, 0.05);
            assert_near(row.number("yu"), 1.0 + 0.5 * pull * time * time, 0.05);
            assert!((0.0..2.0).contains(&row.number("x")) && (0.0..3.0).contains(&row.number("y")));
        }
    }
}

#[test]
fn the_centre_of_a_colliding_gas_moves_steadily() {
    let folder = periodic(
        "materials.default.restitution = 1
         fill = [{ count = 60, radius = 0.1, velocity = [4, -1], velocity_spread = 2 }]",
    );
    folder.carom("run scene.toml --frames 300 --every 300 --unwrap --out path.csv --backend cpu");
    let rows = folder.table("path.csv");
    let mean = |frame: usize, column| rows[60 * frame..][..60].iter().map(|row| row.number(column)).sum::<f64>() / 60.0;
    // One crossing missed would move the centre by a thirtieth of a metre.
    assert_near(mean(1, "xu") - mean(0, "xu"), 5.0 * mean(0, "vx"), 0.003);
    assert_near(mean(1, "yu") - mean(0, "yu"), 5.0 * mean(0, "vy"), 0.003);
}

#[test]
fn a_path_that_cannot_be_told_is_refused() {
    let folder =
        periodic("materials.default.restitution = 1\nfill = [{ count = 20, radius = 0.1, velocity_spread = 200 }]");
    let message = folder.refusal("run scene.toml --frames 10 --unwrap --out last.csv --backend cpu");
    assert_mentions(&message, &["cannot be unwrapped", "world.frame_rate"]);
    folder.carom("run scene.toml --frames 10 --unwrap --out last.csv --backend cpu --set world.frame_rate=6000");
}
