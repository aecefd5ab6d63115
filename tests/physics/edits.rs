//! Snapshots, and changes from the library between frames.

use carom::{BroadPhase, EventFilter, Pose, QueryFilter, Shape, Traits};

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

#[track_caller]
fn assert_refused<T>(result: carom::Result<T>, phrase: &str) {
    let Err(carom::Error::Input(message)) = result else { panic!("it was not refused with `{phrase}`") };
    assert!(message.contains(phrase), "{message}");
}

#[test]
fn an_empty_edit_changes_nothing() {
    for (case, frames) in
        [(CASES[5], 8), ("world.size = [1, 1]\nparticle = [{ position = [0.5, 0.1], radius = 0.1 }]", 120)]
    {
        let mut simulation = start(case, Backend::Cpu);
        for _ in 0..frames {
            let (particles, bodies) = (simulation.particles().unwrap(), simulation.bodies().unwrap());
            for count in [0, particles.len()] {
                simulation.set_particles(&particles[..count]).unwrap();
                simulation.set_bodies(&bodies[..count.min(bodies.len())]).unwrap();
            }
            assert!(simulation.add_particles(&[], Traits::default()).unwrap().is_empty());
            assert_eq!(simulation.remove_particles(&[9999]).unwrap(), 0);
            simulation.step().unwrap();
        }
        let (edited, plain) = (go_on(&mut simulation, 0), on_cpu(case, frames));
        assert!(edited.hash == plain.hash && edited.log == plain.log, "{case}");
        assert_eq!(plain.last().substeps == 0, frames == 120);
    }
}

#[test]
fn an_unsound_shape_is_refused() {
    let mut simulation = start("world.size = [2, 2]\nobstacle = [{ shape.circle = [1, 1, 0.1] }]", Backend::Cpu);
    let disc = Shape::circle([1.0, 1.0], 0.1).unwrap();
    let parsed = |part: &str| toml::from_str(&format!("parts = [{{ {part} }}]")).unwrap();
    for shape in [
        Shape::default(),
        disc.translated([f64::NAN, 0.0]),
        Shape::union([disc.clone(), disc.scaled(f64::INFINITY, [0.0; 2])]),
        parsed("points = [], closed = false, radius = 1.0"),
        parsed("points = [[1.0, 1.0]], closed = false, radius = -1.0"),
    ] {
        assert_refused(simulation.add_obstacle(&shape), "cannot take a shape");
        assert_refused(simulation.set_obstacle_shape(0, &shape), "cannot take a shape");
    }
}

#[test]
fn calls_on_a_removed_obstacle_are_refused() {
    // The caller removes 0 and 2. In the first frame a rule removes 1, and 3 leaves by the open side.
    let scene = "world = { size = [4, 4], edges = { right = 'open' } }
        particle = [{ position = [2, 1.21], radius = 0.1, velocity = [0, -3] }]
        obstacle = [{ shape.circle = [1, 1, 0.1] }, { shape.circle = [2, 1, 0.1], name = 'brick' }]
        body = [{ shape.circle = [1, 3, 0.1], hinge.at = [1, 3] }, { shape.circle = [3.99, 3, 0.1], velocity = [3, 0] }]
        rule = [{ b = { obstacle = 'brick', remove = true } }]";
    let disc = Shape::circle([1.0, 1.0], 0.1).unwrap();
    for backend in [Backend::Cpu, Backend::Gpu] {
        let mut simulation = start(scene, backend);
        let bodies = simulation.bodies().unwrap();
        [0, 2].into_iter().for_each(|obstacle| simulation.remove_obstacle(obstacle).unwrap());
        simulation.step().unwrap();
        for obstacle in 0..4 {
            let phrase = &format!("obstacle {obstacle} has been removed");
            assert_refused(simulation.drive_obstacle(obstacle, [0.1, 0.0], 0.0), phrase);
            assert_refused(simulation.move_obstacle(obstacle, Pose::new([1.0, 1.0], 0.0)), phrase);
            assert_refused(simulation.set_obstacle_shape(obstacle, &disc), phrase);
            assert_refused(simulation.set_motor(obstacle, Some(1.0)), phrase);
            assert_refused(simulation.remove_obstacle(obstacle), phrase);
            assert_eq!(simulation.obstacle_pose(obstacle).unwrap(), None);
            assert_eq!(simulation.obstacle_shape(obstacle).unwrap() == Shape::default(), obstacle % 2 == 0);
        }
        bodies.iter().for_each(|&body| assert_refused(simulation.set_bodies(&[body]), "has been removed"));
    }
}

#[test]
fn a_layer_past_the_last_is_refused() {
    let scene = Scene::from_toml("world.size = [2, 2]").unwrap();
    let (options, ball) = (Options::default().backend(Backend::Cpu), [Particle::new([1.0, 1.0], 0.1)]);
    let mut simulation = Simulation::new(&scene, options.clone()).unwrap();
    let (traits, filter) = (Traits::default(), QueryFilter::default().layers([16]));
    assert_refused(simulation.add_particles(&ball, traits.layers([16]).collides_with([1])), "no layer 16");
    assert_refused(simulation.add_particles(&ball, traits.collides_with([0, 40])), "no layer 40");
    assert_refused(simulation.query_point([1.0, 1.0], filter), "no layer 16");
    assert_refused(simulation.cast_ray([0.0, 0.0], [1.0, 1.0], filter), "no layer 16");
    assert_refused(Simulation::new(&scene, options.events(EventFilter::default().layers([16]))), "no layer 16");
    assert_eq!(simulation.add_particles(&ball, traits.layers([16]).layers([15])).unwrap(), 0..1);
}
