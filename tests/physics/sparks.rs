//! Particles that pass through each other are not a crowd, however many are in one place.

use super::*;

/// Sparks that start at one point, and would be past the limit on pairs if they were listed.
fn burst(hits: &[u32], rest: &str) -> Simulation {
    let mut simulation = start(&weightless("size = [4, 4], substeps = 2,", "restitution = 1,", rest), Backend::Cpu);
    let spark = |index: u32| {
        let (sin, cos) = f64::from(index).sin_cos();
        let mut spark = Particle::new([2.0, 2.0], 0.05);
        (spark.velocity, spark.mass) = ([12.0 * cos, 12.0 * sin], 1e-6);
        spark
    };
    let traits = carom::Traits::default().layers([1]).collides_with(hits.iter().copied());
    simulation.add_particles(&(0..6_500).map(spark).collect::<Vec<_>>(), traits).unwrap();
    simulation
}

#[test]
fn sparks_that_touch_nothing_still_meet_the_walls() {
    let run = go_on(&mut burst(&[], ""), 15);
    near(run.particles[0].position[0], 3.95 - (3.0 - 1.95), 1e-3);
    near(run.last().kinetic_energy, 6_500.0 * 0.5e-6 * 144.0, 1e-5);
}

#[test]
fn sparks_that_pass_through_each_other_still_hit_a_rock() {
    let run = go_on(&mut burst(&[0], &discs([[2.25, 2.0, 0.1, 0.0, 0.0]])), 1);
    near(run.particles[1].velocity[0], -12.0, 0.1);
    assert!(run.particles[0].velocity[0] > 0.0);
}
