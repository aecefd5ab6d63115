//! Rigid bodies against closed forms.

use carom::RigidBody;

use super::*;

pub(super) fn body(name: &str, parts: &[&str], more: &str) -> String {
    let parts: Vec<_> = parts.iter().map(|part| format!("{{ {part} }}")).collect();
    format!("[[body]]\nname = '{name}'\nparts = [{}]\n{more}\n", parts.join(", "))
}

pub(super) fn bodies_after(toml: &str, frames: u32) -> (Vec<RigidBody>, Run) {
    let mut simulation = start(toml, Backend::Cpu);
    let run = go_on(&mut simulation, frames);
    (simulation.bodies().unwrap(), run)
}

pub(super) fn rough(world: &str, friction: f64, rest: &str) -> String {
    format!("world = {{ {world} }}\nmaterials.default = {{ restitution = 0, friction = {friction} }}\n{rest}")
}

#[test]
fn a_particle_turns_a_dumbbell() {
    let rest = discs([[4.5, 5.2, 0.1, 1.0, 0.0]])
        + &body("bell", &["circle = [5, 5.2, 0.1]", "circle = [5, 4.8, 0.1]"], "mass = 2");
    let (bodies, run) = bodies_after(&weightless("size = [10, 10],", "restitution = 1,", &rest), 30);
    near(run.particles[0].velocity[0], -1.0 / 35.0, 1e-4);
    near(bodies[0].velocity[0], 18.0 / 35.0, 1e-4);
    near(bodies[0].spin, -16.0 / 7.0, 1e-3);
    near(bodies[0].position[0], 5.0 + 0.2 * 18.0 / 35.0, 1e-4);
    near(run.last().kinetic_energy, 0.5, 1e-5);
}

#[test]
fn squares_that_meet_face_on_swap_velocities() {
    let rest = body("a", &["rect = [3, 4, 4, 5]"], "velocity = [1, 0]") + &body("b", &["rect = [4.5, 4, 5.5, 5]"], "");
    let (bodies, _) = bodies_after(&weightless("size = [10, 10],", "restitution = 1,", &rest), 60);
    [bodies[0].velocity[0], bodies[0].spin, bodies[1].velocity[0] - 1.0, bodies[1].spin]
        .into_iter()
        .for_each(|error| near(error, 0.0, 1e-4));
    near(bodies[1].position[0], 5.5, 1e-4);
}

#[test]
fn a_gas_of_bodies_and_grains_keeps_its_momentum_and_nearly_its_energy() {
    let rest = "fill = [{ count = 200, radius = 0.04, velocity_spread = 1 }]\n".to_string()
        + &body(
            "box",
            &["rect = [0.2, 0.2, 0.5, 0.4]"],
            "velocity = [1, 0.3]\nrepeat = { count = [4, 2], step = [1, 2] }",
        )
        + &body(
            "ell",
            &["polygon = [[0.2, 1.2], [0.7, 1.2], [0.7, 1.3], [0.3, 1.3], [0.3, 1.7], [0.2, 1.7]]"],
            "spin = 3\nrepeat = { count = [4, 1], step = [1, 0] }",
        );
    let (bodies, run) = bodies_after(&weightless("size = [4, 4], edges = 'periodic',", "restitution = 1,", &rest), 300);
    (0..2).for_each(|axis| near(run.last().momentum[axis], run.log[0].momentum[axis], 1e-4));
    near(run.last().kinetic_energy / run.log[0].kinetic_energy, 0.99, 0.0101);
    assert!(bodies.len() == 12 && bodies.iter().all(|body| (0.0..4.0).contains(&body.position[0])));
}

#[test]
fn a_box_holds_on_a_slope_or_slides_as_coulomb_says() {
    let (sin, cos) = 20_f64.to_radians().sin_cos();
    let scene = |friction| {
        rough(
            &format!("size = [20, 3], sleep = false, gravity = {:?}", [G * sin, -G * cos]),
            friction,
            &body("box", &["rect = [2, 0, 3, 0.5]"], ""),
        )
    };
    let [early, late] = [120, 3600].map(|frames| bodies_after(&scene(0.5), frames).0[0].position[0]);
    near(early, 2.5, 0.01);
    near(late, early, 1e-4);
    let [early, late] = [60, 120].map(|frames| bodies_after(&scene(0.2), frames).0[0].velocity[0]);
    near(late - early, G * (sin - 0.2 * cos), 1e-3);
}

#[test]
fn a_tower_and_a_pyramid_stand_and_fall_asleep() {
    let tower = body("box", &["rect = [1, 0, 2, 0.5]"], "repeat = { count = [1, 10], step = [0, 0.5] }");
    let row = |level: u32| {
        let (x, y) = (3.0 + 0.26 * f64::from(level), 0.5 * f64::from(level));
        body(
            "brick",
            &[&format!("rect = [{x}, {y}, {}, {}]", x + 0.5, y + 0.5)],
            &format!("repeat = {{ count = [{}, 1], step = [0.52, 0] }}", 8 - level),
        )
    };
    let scene = rough("size = [10, 10]", 0.6, &(tower + &(0..8).map(row).collect::<String>()));
    let ((before, _), (after, run)) = (bodies_after(&scene, 0), bodies_after(&scene, 900));
    for (before, after) in before.iter().zip(&after) {
        near(after.position[0], before.position[0], 0.005);
        near(after.position[1], before.position[1], 0.03);
    }
    near(run.last().wall_forces[2][1], -G * before.iter().map(|body| body.mass).sum::<f64>(), 0.1);
    assert_eq!(run.last().substeps, 0);
}

#[test]
fn a_box_and_a_wheel_do_not_catch_on_tiles() {
    let tiles = "obstacle = [{ shape.rect = [0, 0, 0.3, 1], repeat = { count = [60, 1], step = [0.3, 0] } }]\n";
    for (part, speed) in
        [("rect = [1, 1, 1.5, 1.4]", 4.0), ("rect = [1, 1, 1.5, 1.4]", 0.2), ("circle = [1, 1.2, 0.2]", 4.0)]
    {
        let (bodies, _) = bodies_after(
            &rough(
                "size = [18, 3]",
                0.0,
                &(tiles.to_string() + &body("it", &[part], &format!("velocity = [{speed}, 0]"))),
            ),
            200,
        );
        near(bodies[0].velocity[0], speed, 0.01 * speed);
        near(bodies[0].position[1], 1.2, 0.005);
    }
}

#[test]
fn a_fast_body_passes_through_no_thin_wall() {
    for (substeps, part, spin) in [
        ("1", "rect = [1, 2, 1.2, 2.2]", 0),
        ("'auto'", "rect = [1, 2, 1.3, 2.05]", 50),
        ("2", "circle = [1, 2, 0.05]", 9),
    ] {
        let rest = "obstacle = [{ shape.chain = [[0.5, 0.5], [5, 0.7], [4.5, 3.5], [0.5, 3.3], [0.5, 0.5]] }]\n"
            .to_string()
            + &body("bolt", &[part], &format!("velocity = [300, 40]\nspin = {spin}"));
        let (bodies, run) = bodies_after(
            &weightless(
                &format!("size = [6, 4], edges = 'open', substeps = {substeps},"),
                "restitution = 0.95,",
                &rest,
            ),
            120,
        );
        assert_eq!(bodies.len(), 1, "{part}");
        below(run.peak_energy(), 1.001 * energy(&run.log[0]));
    }
}

#[test]
fn a_locked_box_never_turns() {
    let rest = "obstacle = [{ shape.circle = [2, 1, 0.2] }]\n".to_string()
        + &body("box", &["rect = [2.1, 2, 3, 2.5]"], "lock_rotation = true");
    let (bodies, _) = bodies_after(&rough("size = [6, 4]", 0.0, &rest), 120);
    assert!(bodies[0].angle == 0.0 && bodies[0].position[0] > 2.6);
}

#[test]
fn a_pendulum_keeps_its_period_and_a_stop_holds() {
    let rod = |hinge: &str| {
        rough(
            "size = [4, 4]",
            0.0,
            &body("rod", &["rect = [1.95, 2, 2.05, 3]"], &format!("spin = 0.1\nhinge = {{ at = [2, 3], {hinge} }}")),
        )
    };
    let frequency = (G * 0.5 / (1.0 / 3.0 + 0.01 / 12.0)).sqrt();
    near(bodies_after(&rod(""), 300).0[0].angle, 0.1 / frequency * (5.0 * frequency).sin(), 5e-4);
    near(bodies_after(&rod("motor = 3, stops = [0, 1]"), 60).0[0].angle, 1.0, 1e-5);
    near(bodies_after(&rod("motor = 30"), 60).0[0].angle, 30.0, 0.3);
    // A weak motor gives only its torque.
    near(bodies_after(&rod("motor = 0.5, torque = 0.24525"), 1).0[0].spin, 0.1 + 0.24525 / 0.033_417 / 60.0, 0.003);
}

#[test]
fn grains_carry_a_plank_and_the_floor_carries_all() {
    let rest = "fill = [{ count = 300, radius = [0.04, 0.05], mass = 1, region.rect = [0, 0, 3, 1.3] }]\n".to_string()
        + &body("plank", &["rect = [1, 1.5, 2, 1.7]"], "mass = 10");
    let (bodies, run) = bodies_after(&rough("size = [3, 4]", 0.5, &rest), 400);
    near(bodies[0].position[1], 0.9, 0.12);
    below(bodies[0].velocity[1].abs(), 1e-3);
    near(run.last().wall_forces.iter().map(|force| force[1]).sum(), -310.0 * G, 5.0);
}

#[test]
fn a_light_body_rises_through_shaken_grains_and_a_dense_one_does_not() {
    let [light, dense] = [0.2, 8.0].map(|density| {
        let scene = format!(
            "world.size = [1.2, 3]\nmaterials = {{ default = {{ restitution = 0.6 }}, other = {{ density = {density} }} }}
             fill = [{{ count = 600, radius = [0.018, 0.022], region.rect = [0, 0.1, 1.2, 1.5] }}]
             obstacle = [{{ shape.rect = [0, -0.2, 1.2, 0.1], oscillate = {{ amplitude = [0, 0.02], frequency = 8 }} }}]\n{}",
            body("it", &["rect = [0.5, 0.65, 0.7, 0.85]"], "material = 'other'")
        );
        bodies_after(&scene, 600).0[0].position[1]
    });
    assert!(light > 0.85 && dense < 0.5, "{light} and {dense}");
}

#[test]
fn hits_on_one_surface_are_one_impact() {
    let tiles = "obstacle = [{ shape.rect = [0, 0, 1, 1], repeat = { count = [4, 1], step = [1, 0] } }]\n";
    let arch = "polygon = [[1.2, 2], [1.3, 2], [1.3, 2.3], [1.7, 2.3], [1.7, 2], [1.8, 2], [1.8, 2.4], [1.2, 2.4]]";
    for part in ["rect = [0.85, 2, 1.35, 2.3]", "circle = [1.01, 2.2, 0.2]", arch] {
        let rest = tiles.to_string() + &body("it", &[part], "velocity = [0, -4]");
        let [it] = bodies_after(&weightless("size = [4, 4],", "restitution = 1,", &rest), 25).0[..] else { panic!() };
        [it.velocity[0], it.velocity[1] - 4.0, it.spin].into_iter().for_each(|error| near(error, 0.0, 2e-3));
    }
}

#[test]
fn a_heavy_body_drives_no_light_one_through_the_ground() {
    let rest = "obstacle = [{ shape.rect = [0, 1, 4, 1.5] }]\n".to_string()
        + &body("plank", &["rect = [1, 1.5, 2, 1.52]"], "")
        + &body("box", &["rect = [1.2, 2.5, 1.8, 3.1]"], "");
    let (bodies, _) = bodies_after(&rough("size = [4, 4]", 0.3, &rest), 900);
    near(bodies[0].position[1], 1.51, 0.002);
    near(bodies[1].position[1], 1.82, 0.003);
}

#[test]
fn a_stop_or_a_motor_makes_a_light_flipper_rigid() {
    for hinge in ["stops = [0, 1]", "motor = 0"] {
        let flipper =
            body("flipper", &["rect = [1, 1, 2, 1.1]"], &format!("mass = 0.01\nhinge = {{ at = [1, 1.05], {hinge} }}"));
        let rest = discs([[1.8, 1.5, 0.05, 0.0, -2.0]])
            + &flipper
            + &body("ball", &["circle = [1.5, 2, 0.05]"], "mass = 1\nvelocity = [0, -2]");
        let (bodies, run) = bodies_after(&weightless("size = [4, 4],", "restitution = 0.8,", &rest), 40);
        [run.particles[0].velocity[1], bodies[1].velocity[1]].into_iter().for_each(|speed| near(speed, 1.6, 1e-3));
    }
}
