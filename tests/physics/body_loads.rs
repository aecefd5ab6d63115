//! Rigid bodies that must keep their energy, bear loads and have any number of contacts.

use super::bodies::{bodies_after, body, rough};
use super::*;

#[test]
fn a_pendulum_keeps_its_energy_for_a_minute() {
    for degrees in [5.0, 20.0, 90.0, 170.0] {
        let (sin, cos) = f64::to_radians(degrees).sin_cos();
        let rod = body(
            "rod",
            &[&format!("capsule = [2, 2, {}, {}, 0.05]", 2.0 + sin, 2.0 - cos)],
            "mass = 1\nhinge.at = [2, 2]",
        );
        let log = on_cpu(&rough("size = [4, 4]", 0.0, &rod), 3600).log;
        let drift = log.iter().map(|frame| (energy(frame) - energy(&log[0])).abs()).fold(0.0, f64::max);
        below(drift / (0.5 * G * (1.0 - cos)), 0.005);
    }
}

#[test]
fn elastic_boxes_keep_their_energy() {
    let one = |index: i32| {
        let (x, y, (sin, cos)) =
            (0.15 + 0.5 * f64::from(index / 4), 0.15 + 0.5 * f64::from(index % 4), f64::from(index).sin_cos());
        body(
            "box",
            &[&format!("rect = {:?}", [x, y, x + 0.2, y + 0.2])],
            &format!("velocity = {:?}", [2.0 * cos, 2.0 * sin]),
        )
    };
    let run = on_cpu(&weightless("size = [2, 2],", "restitution = 1,", &(0..16).map(one).collect::<String>()), 600);
    near(run.last().kinetic_energy / run.log[0].kinetic_energy, 1.0, 0.002);
}

#[test]
fn a_wheel_stops_where_a_particle_does() {
    let world =
        "world.size = [8, 3]\nmaterials.default = { restitution = 0, friction = 0.8, rolling_friction = 0.1 }\n";
    let wheel = |height: f64| {
        body("wheel", &[&format!("circle = [1, {height}, 0.2]")], "mass = 1\nvelocity = [2, 0]\nspin = -10")
    };
    let sledge = body("sledge", &["rect = [0, 0, 8, 0.5]"], "mass = 5");
    let stop = 1.0 + 4.0 / (2.0 * 0.1 * G * 2.0 / 3.0);
    near(bodies_after(&(world.to_string() + &wheel(0.2)), 300).0[0].position[0], stop, 0.03);
    near(bodies_after(&(world.to_string() + &wheel(0.7) + &sledge), 300).0[0].position[0], stop, 0.03);
    let grain = "particle = [{ position = [1, 0.7], radius = 0.2, mass = 1, velocity = [2, 0], spin = -10 }]\n";
    near(on_cpu(&(world.to_string() + grain + &sledge), 300).particles[0].position[0], stop, 0.03);
}

#[test]
fn grains_push_no_plank_through_a_shelf() {
    let shelf = "obstacle = [{ shape.chain = [[0, 1], [1, 1]] }]\n";
    let plank = body("plank", &["rect = [0.02, 1, 0.98, 1.05]"], "mass = 0.03");
    let disc = "particle = [{ position = [0.5, 1.35], radius = 0.3, mass = 5 }]\n";
    let pile = "fill = [{ count = 150, radius = [0.04, 0.05], mass = 0.1, region.rect = [0, 1.06, 1, 3] }]\n";
    for load in [disc, pile] {
        let mut simulation = start(&format!("world.size = [1, 4]\n{shelf}{load}{plank}"), Backend::Cpu);
        go_on(&mut simulation, 180);
        near(simulation.bodies().unwrap()[0].position[1], 1.025, 0.005);
        assert_eq!(simulation.crushed(), 0);
        // With far too few substeps it sinks in, stays on its own side, and says so.
        let mut simulation =
            start(&format!("world = {{ size = [1, 4], substeps = 4 }}\n{shelf}{load}{plank}"), Backend::Cpu);
        go_on(&mut simulation, 180);
        assert!(simulation.bodies().unwrap()[0].position[1] > 0.99 && simulation.crushed() > 0);
    }
}

#[test]
fn overlapped_bodies_part_gently() {
    let boxes = body("box", &["rect = [1, 0, 1.5, 0.5]"], "repeat = { count = [5, 5], step = [0.1, 0.1] }");
    let run = on_cpu(&weightless("size = [4, 4],", "", &boxes), 200);
    below(run.peak_energy(), 0.01);
    let run = on_cpu(&format!("world.size = [4, 4]\n{boxes}"), 200);
    below(run.log.iter().map(|frame| frame.kinetic_energy).fold(0.0, f64::max), 45.0);
}

#[test]
fn a_tower_of_thirty_stands() {
    let square = |level: i32| {
        let (x, y) = (2.0 + 0.002 * f64::from(level).sin(), 0.5 * f64::from(level));
        body("box", &[&format!("rect = {:?}", [x, y, x + 0.5, y + 0.5])], "")
    };
    let (bodies, _) = bodies_after(&rough("size = [5, 16]", 0.6, &(0..30).map(square).collect::<String>()), 900);
    near(bodies[29].position[0], 2.25, 0.02);
    near(bodies[29].position[1], 14.75, 0.03);
}

#[test]
fn a_body_has_any_number_of_contacts() {
    // The plank lands flat on 60 pegs, and meets the wall later.
    let pegs = "obstacle = [{ name = 'peg', shape.circle = [0.05, 0.5, 0.02], repeat = { count = [60, 1], step = [0.05, 0] } }]
        rule = [{ a.body = true, b.obstacle = 'peg', counter = 'pegs' }]\n";
    let plank = body("plank", &["rect = [0.02, 0.6, 3.03, 0.8]"], "mass = 1\nvelocity = [0, -1]");
    let (bodies, run) =
        bodies_after(&weightless("size = [4, 2],", "restitution = 1,", &(pegs.to_string() + &plank)), 20);
    [bodies[0].velocity[1] - 1.0, bodies[0].spin].into_iter().for_each(|error| near(error, 0.0, 1e-3));
    assert_eq!(run.last().counters, [60]);

    // Static friction at every peg holds it on a slope.
    let scene = rough(
        "size = [4, 2], gravity = [4, -9]",
        0.5,
        &(pegs.to_string() + &plank.replace("0.6,", "0.52,").replace("-1]", "0]")),
    );
    let [early, late] = [120, 600].map(|frames| bodies_after(&scene, frames).0[0].position[0]);
    near(late, early, 1e-4);
}
