//! A settled world sleeps, and nothing that should move is frozen.

use super::*;

const BED: &str = "materials.default = { restitution = 0.1, friction = 0.6, rolling_friction = 0.3 }
                   fill = [{ count = 60, radius = [0.04, 0.05], region = { rect = [0, 0, 1, 0.7] } }]\n";

#[test]
fn a_sleeping_pile_lies_as_a_waking_one_does_and_loads_the_floor() {
    let asleep = on_both(&format!("world.size = [1, 2]\n{BED}"), 240);
    let awake = on_cpu(&format!("world = {{ size = [1, 2], sleep = false }}\n{BED}"), 240);
    assert!(asleep.last().substeps == 0 && awake.last().substeps > 0);
    for (a, b) in asleep.particles.iter().zip(&awake.particles) {
        near(a.position[0], b.position[0], 1e-4);
        near(a.position[1], b.position[1], 1e-4);
    }
    let weight = G * asleep.particles.iter().map(|particle| particle.mass).sum::<f64>();
    near(asleep.last().wall_forces.iter().map(|force| force[1]).sum(), -weight, 1e-3 * weight);
}

#[test]
fn a_change_of_gravity_wakes_it_in_the_next_frame() {
    let [cpu, gpu] = [Backend::Cpu, Backend::Gpu].map(|backend| {
        let mut simulation = start(&format!("world.size = [1, 2]\n{BED}"), backend);
        assert_eq!(go_on(&mut simulation, 240).last().substeps, 0);
        simulation.set_gravity([0.0, G]).unwrap();
        assert!(go_on(&mut simulation, 1).rms_speed() > 0.9 * G / 60.0);
        go_on(&mut simulation, 10).hash
    });
    assert_eq!(cpu, gpu);
}

#[test]
fn slow_motion_keeps_the_world_awake() {
    let bed = discs((0..30).map(|at| [0.1 + 0.2 * f64::from(at), 0.05, 0.05, 0.0, 0.0]));
    let last = |world: &str, other: &str| {
        let run = on_cpu(&format!("world = {{ size = [10, 2], {world} }}\n{bed}{other}"), 300);
        (run.last().substeps, *run.particles.last().unwrap())
    };
    assert_eq!(last("seed = 1", "").0, 0);
    // A disc that slides at a millimetre a second, and one that falls in almost no gravity.
    near(last("seed = 1", &discs([[8.0, 0.05, 0.05, 0.001, 0.0]])).1.position[0], 8.005, 1e-5);
    near(last("gravity = [0, -1e-6]", &discs([[8.0, 1.0, 0.05, 0.0, 0.0]])).1.velocity[1], -5e-6, 1e-9);
    // One that has only begun to gather speed.
    near(last("gravity = [1e-4, -9.81]", "").1.velocity[0], 5e-4, 1e-6);
    // One that spins against the floor and a wall, without moving.
    let wheel = "[materials.tyre]\nfriction = 0.02\n[[particle]]\nposition = [9.5, 0.5]\nradius = 0.5\nspin = -20\nmaterial = 'tyre'";
    let (substeps, wheel) = last("seed = 1", wheel);
    assert!(substeps > 0 && wheel.spin > -17.0, "{wheel:?}");
}

#[test]
fn it_sleeps_before_and_after_a_lifetime_ends() {
    let scene = "world.size = [2, 1]
        particle = [{ position = [0.5, 0.1], radius = 0.1 }, { position = [1.5, 0.1], radius = 0.1, lifetime = 2 }]";
    let log = on_both(scene, 240).log;
    assert_eq!(
        [120, 121, 240].map(|frame| (log[frame].count, log[frame].substeps > 0)),
        [(2, false), (1, true), (1, false)]
    );
}

#[test]
fn what_has_been_removed_keeps_nothing_awake() {
    // The falling grains remove the belt and the wheel, and the first body is pulled into the sink.
    let scene = "world.size = [6, 2]
        materials.default.restitution = 0
        particle = [{ position = [0.5, 0.7], radius = 0.1 }, { position = [1.5, 0.7], radius = 0.1 }]
        obstacle = [
            { name = 'toy', shape.rect = [0.2, 0.4, 0.8, 0.5], conveyor = 1 },
            { name = 'toy', shape.circle = [1.5, 0.4, 0.1], spin = 1 },
        ]
        sink = [{ region.rect = [2.5, 1, 3.5, 2] }]
        body = [{ shape.circle = [3, 0.5, 0.1] }, { shape.circle = [5, 0.5, 0.1] }]
        rule = [{ b = { obstacle = 'toy', remove = true } }]";
    let mut simulation = start(scene, Backend::Cpu);
    for (body, x) in [(3, 3.0), (4, 5.0)] {
        simulation.move_obstacle(body, carom::Pose::new([x, 1.5], 0.0)).unwrap();
    }
    assert!(go_on(&mut simulation, 150).last().substeps > 0);
    simulation.remove_obstacle(4).unwrap();
    assert_eq!(go_on(&mut simulation, 120).last().substeps, 0);
}
