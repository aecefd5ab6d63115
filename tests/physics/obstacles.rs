//! Fixed obstacles: no leaks, no phantom hits, no seams.

use std::f64::consts::TAU;

use super::*;

fn obstacle(shape: &str) -> String {
    format!("[[obstacle]]\nshape = {{ {shape} }}\n")
}

#[test]
fn a_bullet_rebounds_from_a_thin_wall_on_time() {
    for shape in ["rect = [15, 0, 15.01, 2]", "chain = [[15, 0], [15, 2]]", "circle = [15.001, 1, 0.001]"] {
        for substeps in ["\"auto\"", "1"] {
            let world = format!("size = [20, 2], substeps = {substeps},");
            let scene =
                weightless(&world, "restitution = 1,", &(discs([[10.0, 1.0, 0.01, 600.0, 0.0]]) + &obstacle(shape)));
            let ball = on_cpu(&scene, 1).particles[0];
            near(ball.velocity[0], -600.0, 0.01);
            near(ball.position[0], 9.98, 0.005);
        }
    }
}

#[test]
fn a_near_miss_stays_a_miss() {
    for (speed, shape) in
        [(5.0, "rect = [1, 1, 1.2, 1.2]"), (90.0, "chain = [[1, 1], [2, 1]]"), (90.0, "circle = [1.1, 1, 0.1]")]
    {
        let scene = weightless(
            "size = [3, 2], substeps = 1,",
            "",
            &(discs([[0.9899, 1.8, 0.01, 0.0, -speed]]) + &obstacle(shape)),
        );
        assert_eq!(on_cpu(&scene, (75.0 / speed).ceil() as u32).particles[0].velocity, [0.0, -speed]);
    }
}

#[test]
fn a_corner_deflects_as_geometry_says() {
    // Half a radius off, the normal is at 30°, so the path turns by 120°.
    let rest = discs([[1.0, 1.05, 0.1, 2.0, 0.0]]) + &obstacle("rect = [2, 0, 3, 1]");
    let ball = on_both(&weightless("size = [4, 4],", "restitution = 1,", &rest), 40).particles[0];
    near(ball.velocity[0], -1.0, 1e-4);
    near(ball.velocity[1], 3_f64.sqrt(), 1e-4);
}

#[test]
fn seams_are_not_felt() {
    let tile = |turn: f64, at: f64, length: f64| {
        let corners = [(at, 0.0), (at + length, 0.0), (at + length, -0.5), (at, -0.5)];
        let points =
            corners.map(|(x, y)| [1.0 + x * turn.cos() - y * turn.sin(), 1.0 + x * turn.sin() + y * turn.cos()]);
        obstacle(&format!("polygon = {points:?}"))
    };
    // Flush tiles, tiles that overlap, and tiles on a slope with gravity turned to match.
    for (turn, length, friction) in [(0.0, 0.3, 0.0), (0.0, 0.45, 0.0), (0.3_f64, 0.3, 0.0), (0.0, 0.3, 0.5)] {
        let (sin, cos) = turn.sin_cos();
        let scene = |floor: String| {
            let ball = discs([[1.0 + 0.2 * cos - 0.1 * sin, 1.0 + 0.2 * sin + 0.1 * cos, 0.1, 4.0 * cos, 4.0 * sin]]);
            let world = format!("world = {{ size = [14, 6], substeps = 8, gravity = {:?} }}", [G * sin, -G * cos]);
            format!("{world}\nmaterials.default = {{ restitution = 0, friction = {friction} }}\n{ball}{floor}")
        };
        let tiled = on_cpu(&scene((0..40).map(|index| tile(turn, 0.3 * f64::from(index), length)).collect()), 150);
        let whole = on_cpu(&scene(tile(turn, 0.0, 12.0)), 150);
        // Rounding decides how the disc first sinks in, so that is left out.
        for (tiled, whole) in tiled.log.iter().zip(&whole.log).skip(15) {
            (0..2).for_each(|axis| near(tiled.momentum[axis], whole.momentum[axis], 5e-4));
        }
    }
}

#[test]
fn a_pile_rests_in_a_notch_which_bears_its_weight() {
    let scene = "world.size = [3, 4]\nmaterials.default = { restitution = 0.3, friction = 0.3 }
        fill = [{ count = 120, radius = [0.04, 0.05], mass = 1, region = { rect = [1.05, 1.2, 1.95, 3] } }]
        [[obstacle]]\nname = 'cup'\npivot = [0, 0]
        shape.polygon = [[0.5, 0.5], [2.5, 0.5], [2.5, 3], [2, 3], [2, 1.2], [1.4, 0.7], [1, 1.2], [1, 3], [0.5, 3]]";
    let run = on_cpu(scene, 420);
    let cup = &run.last().obstacles[0];
    near(cup.force[1], -120.0 * G, 1.0);
    near(cup.force[0], 0.0, 1.0);
    near(cup.torque, -G * run.particles.iter().map(|grain| grain.position[0]).sum::<f64>(), 2.0);
    below(run.rms_speed(), 0.002);
    below(run.peak_energy(), energy(&run.log[0]) * 1.0001);
}

#[test]
fn no_bullet_leaves_a_star_of_thin_walls() {
    for seed in 1..=12_u32 {
        let count = 5 + seed;
        let corner = |index: u32| {
            let (radius, angle) =
                (if index.is_multiple_of(2) { 2.4 } else { 0.9 }, TAU * f64::from(index % count) / f64::from(count));
            [2.5 + radius * angle.cos(), 2.5 + radius * angle.sin()]
        };
        let points: Vec<_> = (0..count).chain([0]).map(corner).collect();
        let scene = format!(
            "world = {{ size = [5, 5], seed = {seed}, substeps = {}, edges = 'open' }}
             materials.default = {{ restitution = {}, friction = {} }}
             fill = [{{ count = 40, radius = [0.01, 0.04], velocity_spread = {}, region.circle = [2.5, 2.5, 0.5] }}]\n{}",
            [1, 3, 16][seed as usize % 3],
            [1.0, 0.6][seed as usize % 2],
            [0.0, 0.0, 0.0, 0.4][seed as usize % 4],
            [10, 100, 250][seed as usize / 4 % 3],
            obstacle(&format!("chain = {points:?}"))
        );
        assert_eq!(on_cpu(&scene, 120).particles.len(), 40, "{scene}");
    }
}

#[test]
fn an_elastic_gas_among_pegs_keeps_its_energy() {
    let scene = "world.size = [3, 3]\nmaterials.default.restitution = 1
        fill = [{ count = 60, radius = 0.03, velocity_spread = 3 }]
        obstacle = [{ shape.circle = [0.5, 0.5, 0.08], repeat = { count = [5, 4], step = [0.5, 0.5] } },
                    { shape = { rect = [1, 2.4, 2, 2.5], rotate = 0.3 } }]";
    let run = on_cpu(scene, 300);
    near(energy(run.last()) / energy(&run.log[0]), 1.0, 2e-4);
}

#[test]
fn a_gate_lets_through_one_way_only() {
    let rest = discs([[2.0, 1.0, 0.1, 0.0, 3.0]]) + &obstacle("chain = [[4, 2], [0, 2]]") + "one_way = true";
    let mut simulation = start(&weightless("size = [4, 4],", "restitution = 1,", &rest), Backend::Cpu);
    assert_eq!(go_on(&mut simulation, 40).particles[0].velocity, [0.0, 3.0]);
    (0..200).for_each(|_| assert!(go_on(&mut simulation, 1).particles[0].position[1] > 2.09));
}

#[test]
fn an_obstacle_reaches_across_a_periodic_seam() {
    let rest = discs([[1.0, 1.0, 0.1, -3.0, 0.0]]) + &obstacle("rect = [3.8, 0.5, 4.3, 1.5]");
    let ball = on_cpu(&weightless("size = [4, 4], edges = 'periodic',", "restitution = 1,", &rest), 20).particles[0];
    near(ball.position[0], 0.8, 1e-4);
}

#[test]
fn layers_filter_bullets_too() {
    let ghost =
        "[[particle]]\nposition = [1, 1]\nvelocity = [400, 0]\nradius = 0.1\nlayers = [2]\ncollides_with = [1]\n";
    let rest = discs([[2.0, 1.0, 0.1, 0.0, 0.0]]) + ghost + &obstacle("circle = [3, 1, 0.3]");
    let rest = rest + &obstacle("chain = [[7, 0], [7, 2]]") + "layers = [1]";
    let run = on_both(&weightless("size = [10, 2], substeps = 1,", "restitution = 1,", &rest), 1);
    assert_eq!(run.particles[0].velocity, [0.0; 2]);
    near(run.particles[1].position[0], 6.9 - (400.0 / 60.0 - 5.9), 1e-3);
}

#[test]
fn seams_between_unlike_things_are_not_felt_either() {
    for (height, middle, more) in [
        (1.0, "shape.capsule = [1.5, 0.9, 4, 0.9, 0.1]", ""),
        (1.0, "shape.rect = [2, 0.5, 3.5, 1]\nlayers = [1]", ""),
        (1.0, "shape.rect = [1.5, 0.5, 3.6, 1]\nvelocity = [0.2, 0]", ""),
        (1.0, "shape.chain = [[3.5, 1], [2, 1]]\none_way = true", ""),
        (1.0, "shape.rect = [2, 0.5, 3.5, 1]", "[[rule]]\na.layers = [5]\nb = { obstacle = true, remove = true }"),
        (0.0, "shape.rect = [2, -0.5, 3.5, 0]", ""),
    ] {
        let ends = [[0.0, 2.0], [3.5, 10.0]]
            .map(|[from, to]| obstacle(&format!("rect = [{from}, -1, {to}, {height}]")))
            .concat();
        let ball = discs([[0.5, height + 0.05, 0.05, 3.0, 0.0]]);
        let run = on_cpu(&format!("world.size = [10, 3]\n{ball}{ends}[[obstacle]]\n{middle}\n{more}"), 100);
        assert!(
            run.log[15..].iter().all(|frame| frame.momentum[1].abs() < 2e-3 && frame.momentum[0] == 3.0),
            "{middle}"
        );
    }
}
