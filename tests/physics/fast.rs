//! Bullets: swept tests, many bounces, and the speed limit.

use super::*;

const ELASTIC: &str = "restitution = 1,";

#[test]
fn bullets_meet_however_few_the_substeps() {
    for substeps in ["'auto'", "1", "3"] {
        let bullets = discs([[8.0, 1.0, 0.01, 300.0, 0.0], [12.0, 1.0, 0.01, -300.0, 0.0]]);
        let run = on_both(&weightless(&format!("size = [20, 2], substeps = {substeps},"), ELASTIC, &bullets), 1);
        near(run.particles[0].velocity[0], -300.0, 1e-3);
        near(run.particles[0].position[0], 6.98, 1e-4);
        near(run.particles[1].position[0], 13.02, 1e-4);
    }
}

#[test]
fn a_bullet_that_just_misses_is_not_deflected() {
    for (offset, impacts) in [(0.020_01, 0), (0.019_99, 1)] {
        let pair = discs([[1.0, 1.0, 0.01, 600.0, 0.0], [8.0, 1.0 + offset, 0.01, 0.0, 0.0]]);
        assert_eq!(on_both(&weightless("size = [20, 2], substeps = 1,", ELASTIC, &pair), 1).last().impacts, impacts);
    }
}

#[test]
fn a_bullet_bounces_many_times_in_a_substep() {
    // Unfolded, the path is a straight line; the centre has 0.98 m of room.
    let folded = |travel: f64| 0.99 - ((0.49 + travel).rem_euclid(1.96) - 0.98).abs();
    for substeps in ["'auto'", "1", "7"] {
        let world = format!("size = [1, 1], substeps = {substeps},");
        let run = on_both(&weightless(&world, ELASTIC, &discs([[0.5, 0.5, 0.01, 170.0, 113.0]])), 6);
        near(run.particles[0].position[0], folded(17.0), 1e-3);
        near(run.particles[0].position[1], folded(11.3), 1e-3);
    }
}

#[test]
fn a_bullet_does_not_pass_through_a_thin_curtain() {
    let curtain = (0..20).map(|at| [10.0, 0.05 + 0.1 * f64::from(at), 0.05, 0.0, 0.0]);
    let heavy = discs(curtain).replace("mass = 1\n", "mass = 1e6\n");
    for vy in [0.0, 37.0, 211.0] {
        let rest = discs([[1.0, 0.93, 0.02, 900.0, vy]]) + &heavy;
        let mut simulation = start(&weightless("size = [20, 2],", ELASTIC, &rest), Backend::Cpu);
        for _ in 0..30 {
            below(go_on(&mut simulation, 1).particles[0].position[0], 10.0);
        }
    }
}

#[test]
fn a_row_struck_by_a_bullet_keeps_its_order() {
    let auto = [("'auto'", 0.0, 10.0), ("'auto'", 0.5, 100.0), ("'auto'", 1.0, 100.0)];
    for (substeps, restitution, speed) in auto.into_iter().chain([("1", 0.9, 10.0), ("1", 1.0, 100.0)]) {
        let row = (0..10).map(|ball| [100.2 + 0.11 * f64::from(ball), 0.5, 0.05, 0.0, 0.0]);
        let balls = discs([[100.0, 0.5, 0.05, speed, 0.0]].into_iter().chain(row));
        let (world, material) =
            (format!("size = [300, 1], substeps = {substeps},"), format!("restitution = {restitution},"));
        let run = on_both(&weightless(&world, &material, &balls), 20);
        assert!(run.particles.is_sorted_by_key(|ball| ball.position[0]), "{world} {material} at {speed} m/s");
    }
}

#[test]
fn a_fast_stream_loses_no_time_to_its_own_slow_impacts() {
    let stream = "fill = [{ count = 300, radius = 0.05, velocity = [6, 0], velocity_spread = 0.05 }]";
    let run = on_both(&weightless("size = [3, 3], edges = 'periodic', substeps = 1,", "", stream), 60);
    assert!(run.log.iter().map(|frame| frame.impacts).sum::<u64>() > 50);
    assert!(run.log.iter().all(|frame| frame.delayed == 0));
}

#[test]
fn no_wall_leaks_under_a_storm_of_bullets() {
    let storm = "fill = [{ count = 200, radius = [0.01, 0.05], velocity_spread = 60 }]";
    let mut simulation = start(&weightless("size = [3, 2], substeps = 2,", ELASTIC, storm), Backend::Cpu);
    let first = go_on(&mut simulation, 0).last().kinetic_energy;
    for _ in 0..120 {
        let run = go_on(&mut simulation, 1);
        for Particle { position: [x, y], radius, .. } in run.particles.iter().copied() {
            let clearance = x.min(y).min(3.0 - x).min(2.0 - y);
            assert!(clearance > 0.0, "a centre of radius {radius} is at {x}, {y}");
        }
        near(run.last().kinetic_energy / first, 1.0, 1e-4);
    }
    assert!(simulation.delayed() > 0, "two substeps cannot hold these impacts, and that must be counted");
}

#[test]
fn one_bullet_does_not_set_the_substeps() {
    let gas = "[[fill]]\ncount = 10000\nradius = 0.05\nvelocity_spread = 0.5\nregion = { rect = [0, 0, 16, 16] }";
    let substeps = |bullet: &str| {
        let run = on_cpu(&weightless("size = [16, 400],", ELASTIC, &format!("{bullet}{gas}")), 20);
        run.log.iter().map(|frame| frame.substeps).sum::<u32>()
    };
    assert!(substeps(&discs([[3.0, 350.0, 0.05, 500.0, 0.0]])) <= substeps("") + 10);
}

#[test]
fn a_speed_past_the_limit_is_refused_or_counted() {
    let scene = |speed: f64| {
        let world = "world = { size = [1.2, 1.2], edges = 'periodic', gravity = [10, 0], substeps = 1 }";
        format!("{world}\n{}", discs([[0.5, 0.5, 0.05, speed, 0.0]]))
    };
    let refusal = Scene::from_toml(&scene(6.1)).unwrap_err().to_string();
    assert!(refusal.contains("speed limit of 6.0"), "{refusal}");
    let run = on_both(&scene(5.0), 60);
    near(run.particles[0].velocity[0], 6.0, 0.01);
    assert!(run.log.iter().map(|frame| frame.capped).sum::<u64>() >= 50);
}

#[test]
fn slow_motion_far_from_the_origin_is_not_rounded_away() {
    // A lattice step is 7.6 µm here, and the slower disc moves a seventh of one in a substep.
    let pair = discs([[10_000.0, 5.0, 0.5, 0.1, 0.0], [11_000.0, 5.0, 0.5, -0.001, 0.0]]);
    let run = on_cpu(&weightless("size = [12000, 10], substeps = 16,", "", &pair), 600);
    near(run.particles[0].position[0], 10_001.0, 1e-4);
    near(run.particles[1].position[0], 10_999.99, 1e-4);
}
