//! Rings and circular arcs are exact, though they are stored as polygons.

use super::*;

const RING: &str = "obstacle = [{ shape.ring = [2, 2, 1] }]\n";

fn speed(particle: &Particle) -> f64 {
    particle.velocity[0].hypot(particle.velocity[1])
}

#[test]
fn a_smooth_ring_takes_no_speed() {
    let spinning = "obstacle = [{ shape = { ring = [2, 2, 1.05], thickness = 0.1 }, spin = 2 }]\n";
    for (ring, radius, launch) in [(RING, 0.1, 3.0), (RING, 0.02, 1.0), (RING, 0.5, 10.0), (spinning, 0.1, 3.0)] {
        let rest = ring.to_string() + &discs([[2.0, 1.0 + radius, radius, launch, 0.0]]);
        let mut simulation = start(&weightless("size = [4, 4],", "restitution = 0,", &rest), Backend::Cpu);
        let [early, late] = [120, 600].map(|frames| go_on(&mut simulation, frames).particles[0]);
        // As the grain sinks into the ring's spring, it keeps its angular momentum on a slightly wider path.
        let path = (early.position[0] - 2.0).hypot(early.position[1] - 2.0);
        near(speed(&early) * path / (1.0 - radius), launch, 0.002 * launch);
        near(speed(&late), speed(&early), 0.001 * launch);
    }
}

#[test]
fn a_grain_swings_in_a_bowl_and_comes_back_to_its_height() {
    let points: Vec<_> = (0..=48)
        .map(|at| f64::from(at) * std::f64::consts::PI / 48.0)
        .map(|angle| [2.0 + angle.cos(), 2.0 - angle.sin()])
        .collect();
    let (sin, cos) = 1_f64.sin_cos();
    let grain = discs([[2.0 + 0.95 * sin, 2.0 - 0.95 * cos, 0.05, 0.0, 0.0]]);
    let scene = format!(
        "world.size = [4, 4]\nmaterials.default.restitution = 0\nobstacle = [{{ shape.chain = {points:?} }}]\n{grain}"
    );
    let run = on_cpu(&scene, 600);
    near(energy(run.last()), energy(&run.log[0]), 0.01 * G * 0.95 * (1.0 - cos));
}

#[test]
fn a_billiard_in_a_ring_keeps_its_angular_momentum() {
    for (substeps, start) in [("'auto'", 3.0), ("1", 40.0)] {
        let rest = RING.to_string() + &discs([[2.0, 1.6, 0.05, start, 0.0]]);
        let run =
            on_cpu(&weightless(&format!("size = [4, 4], substeps = {substeps},"), "restitution = 1,", &rest), 300);
        let Particle { position: [x, y], velocity: [vx, vy], .. } = run.particles[0];
        near(((x - 2.0) * vy - (y - 2.0) * vx) / start, 0.4, 1e-3);
    }
}

#[test]
fn the_outside_of_a_ring_is_a_circle() {
    let [ring, circle] = [RING.to_string(), RING.replace("ring", "circle")].map(|obstacle| {
        let shots = discs((0..7).map(|shot| [0.2, 1.1 + 0.287 * f64::from(shot), 0.05, 3.0, 0.0]))
            .replace("mass", "layers = [1]\ncollides_with = [0]\nmass");
        on_cpu(&weightless("size = [4, 4],", "restitution = 1,", &(obstacle + &shots)), 33).particles
    });
    for (ring, circle) in ring.iter().zip(&circle) {
        assert!(circle.velocity[1] != 0.0);
        (0..2).for_each(|axis| near(ring.velocity[axis], circle.velocity[axis], 1e-3));
    }
}

#[test]
fn a_polygon_keeps_its_corners() {
    let points: Vec<_> = (0..=40)
        .map(|at| f64::from(at) * std::f64::consts::TAU / 40.0)
        .map(|angle| [2.0 + angle.cos(), 2.0 + angle.sin()])
        .collect();
    let rest = format!("obstacle = [{{ shape.chain = {points:?} }}]\n{}", discs([[2.0, 1.11, 0.1, 3.0, 0.0]]));
    below(speed(&on_cpu(&weightless("size = [4, 4],", "restitution = 0,", &rest), 300).particles[0]), 2.0);
}

#[test]
fn a_flat_stretch_between_two_ramps_stays_flat() {
    let floor = "obstacle = [{ shape.chain = [[3.5, 1.08], [4.5, 1], [5.5, 1], [6.5, 1.08]] }]\n";
    let run = on_cpu(&format!("world.size = [8, 3]\n{floor}{}", discs([[4.6, 1.1, 0.1, 0.0, 0.0]])), 60);
    near(run.particles[0].position[0], 4.6, 1e-6);
}
