//! Single impacts against closed forms, and particles that start overlapped.

use super::*;

const ELASTIC: &str = "restitution = 1,";

#[test]
fn a_light_disc_rebounds_from_a_heavy_one() {
    let heavy = "[[particle]]\nposition = [6.5, 5]\nradius = 1\nmass = 100";
    let run = on_both(&weightless("size = [10, 10],", "", &(discs([[5.0, 5.0, 0.1, 2.0, 0.0]]) + heavy)), 60);
    let (light, heavy) = (run.particles[0], run.particles[1]);
    near(light.velocity[0], 2.0 - 3.0 * 100.0 / 101.0, 1e-6);
    near(heavy.velocity[0], 3.0 / 101.0, 1e-6);
    near(light.position[0], 5.4 + 0.8 * light.velocity[0], 1e-5);
    assert_eq!(run.log.iter().map(|frame| frame.impacts).sum::<u64>(), 1);
}

#[test]
fn a_glancing_hit_parts_at_a_right_angle() {
    let pair = discs([[4.0, 5.0, 0.5, 1.0, 0.0], [5.5, 5.6, 0.5, 0.0, 0.0]]);
    let run = on_both(&weightless("size = [10, 10],", ELASTIC, &pair), 120);
    for (got, wanted) in run.particles.iter().flat_map(|particle| particle.velocity).zip([0.36, -0.48, 0.64, 0.48]) {
        near(got, wanted, 1e-5);
    }
}

#[test]
fn the_lower_restitution_wins() {
    let putty = "[[particle]]\nposition = [5, 5]\nradius = 0.5\nmass = 1\nmaterial = 'putty'";
    let rest = format!("materials.putty.restitution = 0.2\n{}{putty}", discs([[3.5, 5.0, 0.5, 1.0, 0.0]]));
    let run = on_both(&weightless("size = [10, 10],", "restitution = 0.9,", &rest), 60);
    near(run.particles[1].velocity[0] - run.particles[0].velocity[0], 0.2, 1e-6);
}

#[test]
fn a_parting_pair_is_left_alone() {
    for material in [ELASTIC, "restitution = 0, friction = 1,"] {
        let pair = discs([[4.6, 5.0, 0.5, -0.25, 0.5], [5.4, 5.0, 0.5, 0.25, 0.0]]);
        let run = on_both(&weightless("size = [10, 10],", material, &pair), 60);
        assert_eq!([run.particles[0].velocity, run.particles[1].velocity], [[-0.25, 0.5], [0.25, 0.0]]);
    }
}

#[test]
fn newtons_cradle_passes_the_blow_along() {
    for (speed, gap) in [(1.0, 0.0), (1.0, 0.001), (0.01, 0.0)] {
        let row = (0..5).map(|ball| [5.0 + (0.1 + gap) * f64::from(ball), 0.5, 0.05, 0.0, 0.0]);
        let balls = discs([[4.9 - 0.2 * speed, 0.5, 0.05, speed, 0.0]].into_iter().chain(row));
        for ball in on_both(&weightless("size = [10, 1],", ELASTIC, &balls), 60).particles {
            near(ball.velocity[0], if ball.id == 5 { speed } else { 0.0 }, 1e-5 * speed);
        }
    }
}

#[test]
fn an_inelastic_cradle_is_exact_among_still_bystanders() {
    let row = (0..5).map(|ball| [5.0 + 0.1 * f64::from(ball), 0.5, 0.05, 0.0, 0.0]);
    let bystanders = (0..100).map(|at| [1.0 + 0.2 * f64::from(at), 3.0, 0.05, 0.0, 0.0]);
    let balls = discs([[4.8, 0.5, 0.05, 10.0, 0.0]].into_iter().chain(row).chain(bystanders));
    let run = on_both(&weightless("size = [30, 4],", "restitution = 0.9,", &balls), 10);
    near(run.particles[5].velocity[0], 10.0 * 0.95_f64.powi(5), 1e-4);
}

fn apex(ball: &Particle) -> f64 {
    ball.position[1] - ball.radius + ball.velocity[1].powi(2) / (2.0 * G)
}

#[test]
fn an_elastic_ball_keeps_its_height_for_a_minute() {
    let scene =
        format!("world.size = [1, 4]\nmaterials.default.restitution = 1\n{}", discs([[0.5, 2.05, 0.05, 0.0, 0.0]]));
    near(apex(&on_cpu(&scene, 3600).particles[0]), 2.0, 1e-3);
}

#[test]
fn a_ball_loses_height_and_then_rests() {
    let scene =
        format!("world.size = [1, 4]\nmaterials.default.restitution = 0.8\n{}", discs([[0.5, 1.05, 0.05, 0.0, 0.0]]));
    near(apex(&on_both(&scene, 48).particles[0]), 0.64, 1e-4);
    let run = on_cpu(&scene, 360);
    near(run.particles[0].position[1], 0.05, 0.001);
    below(run.rms_speed(), 1e-4);
    near(run.last().wall_forces[2][1], -G, 1e-3);
}

#[test]
fn friction_in_an_impact_slides_or_sticks() {
    for (friction, vx, spin) in [(0.5, 3.0, -20.0), (1.0, 8.0 / 3.0, -80.0 / 3.0)] {
        let material = format!("restitution = 1, friction = {friction},");
        let ball =
            on_both(&weightless("size = [10, 5],", &material, &discs([[1.0, 0.3, 0.1, 4.0, -1.0]])), 30).particles[0];
        near(ball.velocity[0], vx, 1e-5);
        near(ball.velocity[1], 1.0, 1e-5);
        near(ball.spin, spin, 1e-4);
    }
}

#[test]
fn a_walls_own_material_meets_the_particles() {
    let rest =
        format!("materials.felt = {{ restitution = 0.25, friction = 0.04 }}\n{}", discs([[1.0, 0.3, 0.1, 4.0, -1.0]]));
    let scene = weightless("size = [10, 5], wall_material = 'felt',", "restitution = 1, friction = 1,", &rest);
    let ball = on_both(&scene, 30).particles[0];
    near(ball.velocity[0], 4.0 - 0.2 * 1.25, 1e-5);
    near(ball.velocity[1], 0.25, 1e-5);
}

#[test]
fn a_large_disc_takes_a_ring_of_hits_in_one_substep() {
    let ring = (0..60).map(|at| f64::from(at * 6).to_radians().sin_cos());
    let ring = ring.map(|(sin, cos)| [5.0 + 2.06 * cos, 5.0 + 2.06 * sin, 0.05, -cos, -sin]);
    let rest = discs(ring) + "[[particle]]\nposition = [5, 5]\nradius = 2\nmass = 10000";
    let run = on_both(&weightless("size = [10, 10], substeps = 1,", ELASTIC, &rest), 1);
    assert_eq!(run.last().impacts, 60);
    near(run.last().kinetic_energy, 30.0, 1e-5);
}

#[test]
fn particles_on_one_centre_part_with_no_energy() {
    for (count, material) in [(2, ""), (100, ""), (100, ELASTIC)] {
        let run =
            on_both(&weightless("size = [100, 100],", material, &discs(vec![[50.0, 50.0, 0.5, 0.0, 0.0]; count])), 300);
        below(run.deepest_overlap(), 0.05);
        near(run.particles.iter().map(|particle| particle.position[0]).sum::<f64>() / count as f64, 50.0, 1e-3);
        assert_eq!(run.peak_energy(), 0.0);
    }
}
