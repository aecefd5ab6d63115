//! Snapshots, and changes from the library between frames.

use carom::{BroadPhase, EventFilter, Shape, Traits};

use super::*;

const CASES: [&str; 8] = [
    include_str!("../../src/lab/conform/cases/obstacles.toml"),
    include_str!("../../src/lab/conform/cases/machines.toml"),
    include_str!("../../src/lab/conform/cases/turnover.toml"),
    include_str!("../../src/lab/conform/cases/rules.toml"),
    include_str!("../../src/lab/conform/cases/ricochet.toml"),
    include_str!("../../src/lab/conform/cases/bodies.toml"),
    include_str!("../../src/lab/conform/cases/fields.toml"),
    include_str!("../../src/lab/conform/cases/sleep.toml"),
];

/// Restoring builds new lists, so this also shows that no result depends on when they are built.
#[test]
fn a_run_restored_after_every_frame_is_the_unbroken_one() {
    let options = Options::default().backend(Backend::Cpu).events(EventFilter::default()).measure(true);
    for case in CASES {
        let mut whole = Simulation::new(&Scene::from_toml(case).unwrap(), options.clone()).unwrap();
        let mut snapshot = whole.snapshot().unwrap();
        for frame in 0..if case.contains("asleep") { 300 } else { 70 } {
            let strategy = BroadPhase::ALL[frame % BroadPhase::ALL.len()];
            let mut broken = Simulation::restore(&snapshot, options.clone().broad_phase(strategy)).unwrap();
            let [wanted, got] =
                [&mut whole, &mut broken].map(|simulation| (go_on(simulation, 1), simulation.take_events()));
            assert_eq!((&got.0.hash, got.0.last(), &got.1), (&wanted.0.hash, wanted.0.last(), &wanted.1), "{case}");
            snapshot = broken.snapshot().unwrap();
        }
    }
}

#[test]
fn a_run_moves_between_back_ends() {
    let mut simulation = start(CASES[2], Backend::Cpu);
    for backend in [Backend::Gpu, Backend::Cpu, Backend::Gpu] {
        go_on(&mut simulation, 13);
        simulation =
            Simulation::restore(&simulation.snapshot().unwrap(), Options::default().backend(backend).measure(true))
                .unwrap();
    }
    assert_eq!(go_on(&mut simulation, 13).hash, on_cpu(CASES[2], 52).hash);
}

#[test]
fn particles_and_obstacles_come_and_go_alike_on_both_back_ends() {
    let [cpu, gpu] = [Backend::Cpu, Backend::Gpu].map(|backend| {
        let mut simulation = start("world.size = [2, 2]\nmaterials.default.restitution = 0", backend);
        let drops = [0.5, 1.0, 1.5].map(|x| Particle::new([x, 1.5], 0.1));
        assert_eq!(simulation.add_particles(&drops, Traits::default()).unwrap(), 0..3);
        let shelf = simulation.add_obstacle(&Shape::rect([0.8, 0.8], [1.2, 1.0]).unwrap()).unwrap();
        assert_eq!(simulation.remove_particles(&[2, 2, 7]).unwrap(), 1);
        let run = go_on(&mut simulation, 120);
        [0.1, 1.1].into_iter().zip(&run.particles).for_each(|(y, drop)| near(drop.position[1], y, 0.003));

        let mut thrown = run.particles[0];
        thrown.velocity = [0.0, 3.0];
        simulation.set_particles(&[thrown]).unwrap();
        simulation.remove_obstacle(shelf).unwrap();
        assert_eq!(simulation.add_particles(&drops[2..], Traits::default()).unwrap(), 3..4);
        let run = go_on(&mut simulation, 15);
        [0.85, 1.1, 1.5]
            .into_iter()
            .zip(&run.particles)
            .for_each(|(y, drop)| near(drop.position[1], y - G / 32.0, 0.003));
        assert_eq!((run.last().count, run.last().emitted, run.last().removed), (3, 4, 1));
        run.hash
    });
    assert_eq!(cpu, gpu);
}

#[test]
fn a_refused_edit_changes_nothing() {
    let mut simulation = start(CASES[0], Backend::Cpu);
    go_on(&mut simulation, 20);
    let good = Particle::new([1.0, 2.9], 0.03);
    let bad = [Particle::new([9.0, 1.0], 0.03), Particle::new([1.0, f64::NAN], 0.03), Particle::new([1.0, 1.0], 1e-9)];
    bad.into_iter().for_each(|bad| assert!(simulation.add_particles(&[good, bad], Traits::default()).is_err()));
    assert!(simulation.add_obstacle(&Shape::rect([0.0, 0.0], [1e6, 1.0]).unwrap()).is_err());
    assert_eq!(go_on(&mut simulation, 20).hash, on_cpu(CASES[0], 40).hash);
}
