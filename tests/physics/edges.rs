//! Periodic and open edges.

use super::*;

#[test]
fn pairs_meet_across_a_seam_and_a_corner() {
    for vy in [0.0, 1.0] {
        let (low, high) = if vy == 0.0 { (5.0, 5.0) } else { (0.5, 9.5) };
        let pair = discs([[0.5, low, 0.25, -1.0, -vy], [9.5, high, 0.25, 1.0, vy]]);
        let run = on_both(&weightless("size = [10, 10], edges = 'periodic',", "restitution = 1,", &pair), 60);
        let contact = 0.25 / (1.0 + vy).sqrt();
        near(run.particles[0].velocity[0], 1.0, 1e-5);
        near(run.particles[0].position[0], 0.5 + 2.0 * contact, 1e-4);
        near(run.particles[1].position[0], 9.5 - 2.0 * contact, 1e-4);
    }
}

#[test]
fn the_smallest_periodic_box_works_and_a_smaller_is_refused() {
    let scene = |side: f64| {
        let fill = "fill = [{ count = 4, radius = 0.05, velocity_spread = 1 }]";
        weightless(&format!("size = [{side}, {side}], edges = 'periodic',"), "restitution = 1,", fill)
    };
    let run = on_both(&scene(0.3), 60);
    assert!(run.log.iter().map(|frame| frame.impacts).sum::<u64>() > 20);
    near(run.last().kinetic_energy / run.log[0].kinetic_energy, 1.0, 1e-5);
    near(run.last().momentum[0], run.log[0].momentum[0], 1e-7);
    below(run.log.iter().map(|frame| frame.max_overlap).fold(0.0, f64::max), 0.1);
    assert!(Scene::from_toml(&scene(0.29)).unwrap_err().to_string().contains("periodic world at least 0.3"));
}

#[test]
fn each_side_has_its_own_edge() {
    let world = "size = [4, 4], edges = { left = 'periodic', right = 'periodic', top = 'open' },";
    let moving = discs([[1.0, 3.0, 0.1, 0.0, 2.0], [3.0, 1.0, 0.1, 0.0, -2.0], [0.5, 2.0, 0.1, -1.0, 0.0]]);
    let run = on_both(&weightless(world, "restitution = 1,", &moving), 60);
    assert_eq!(run.particles.iter().map(|particle| particle.id).collect::<Vec<_>>(), [1, 2]);
    assert_eq!([run.log[29].count, run.log[31].count], [3, 2]);
    near(run.particles[0].position[1], 1.2, 1e-5);
    near(run.particles[1].position[0], 3.5, 1e-5);
}

#[test]
fn a_world_can_run_empty() {
    let run = on_both("world = { size = [2, 2], edges = 'open' }\nfill = [{ count = 150, radius = 0.05 }]", 50);
    assert!(run.particles.is_empty());
    assert_eq!((run.last().count, run.last().kinetic_energy), (0, 0.0));
}
