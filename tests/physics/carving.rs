//! Reshaping an obstacle disturbs only what rested on the part that changed.

use carom::{EventFilter, Shape};

use super::*;

/// A disc and a crate rest on a slope of 1 in 5, and a heap on the flat beyond it.
const HILL: &str = "world = { size = [12, 4], sleep = false }
    materials.default = { restitution = 0, friction = 0.8, rolling_friction = 0.5 }
    obstacle = [{ shape.polygon = [[0, 0], [12, 0], [12, 1], [5, 1], [0, 2]] }]
    particle = [{ position = [1, 1.86], radius = 0.05 }]
    body = [{ shape = { rect = [1.8, 1.61, 2.2, 1.81], rotate = '-11.31 deg' } }]
    fill = [{ count = 100, radius = 0.05, region.rect = [10.5, 1, 12, 1.7] }]";

fn settled() -> Simulation {
    let options = Options::default().backend(Backend::Cpu).events(EventFilter::default());
    let mut simulation = Simulation::new(&Scene::from_toml(HILL).unwrap(), options).unwrap();
    go_on(&mut simulation, 240);
    simulation.take_events();
    simulation
}

#[test]
fn carving_in_every_frame_keeps_the_friction_and_the_contacts_elsewhere() {
    let mut simulation = settled();
    let (disc, crate_) = (simulation.particles().unwrap()[0], simulation.bodies().unwrap()[0]);
    for frame in 0..60 {
        // These shorten both the slope and the flat.
        let x = 0.01 * f64::from(frame);
        simulation.carve(0, &Shape::capsule([4.5 - x, 1.1], [6.0 + x, 1.1], 0.3).unwrap()).unwrap();
        simulation.step().unwrap();
    }
    assert_eq!(simulation.take_events(), []);
    near(simulation.particles().unwrap()[0].position[0], disc.position[0], 1e-5);
    near(simulation.bodies().unwrap()[0].position[0], crate_.position[0], 1e-5);
    let shape = simulation.obstacle_shape(0).unwrap();
    assert!(!shape.contains([6.5, 0.9]) && shape.contains([6.5, 0.7]) && shape.contains([7.0, 0.9]));
}

#[test]
fn what_loses_its_ground_falls() {
    let mut simulation = settled();
    simulation.carve(0, &Shape::rect([0.5, 1.0], [3.0, 3.0]).unwrap()).unwrap();
    near(go_on(&mut simulation, 60).particles[0].position[1], 1.05, 1e-3);
    near(simulation.bodies().unwrap()[0].position[1], 1.1, 1e-2);
    simulation.carve(0, &Shape::circle([6.0, 0.0], 20.0).unwrap()).unwrap();
    assert_eq!(simulation.obstacle_pose(0).unwrap(), None);
}

#[test]
fn a_cut_that_misses_changes_nothing_and_one_through_a_round_part_is_refused() {
    let scene = "world.size = [4, 4]\nobstacle = [{ shape = [{ rect = [0, 0, 4, 1] }, { circle = [1, 1, 0.5] }] }]";
    let mut simulation = start(scene, Backend::Cpu);
    let before = simulation.obstacle_shape(0).unwrap();
    simulation.carve(0, &Shape::circle([3.0, 3.0], 0.5).unwrap()).unwrap();
    let refusal = simulation.carve(0, &Shape::circle([1.5, 1.0], 0.2).unwrap()).unwrap_err();
    assert!(refusal.to_string().contains("only polygons"), "{refusal}");
    assert_eq!(simulation.obstacle_shape(0).unwrap(), before);
    simulation.carve(0, &Shape::circle([3.0, 1.0], 0.2).unwrap()).unwrap();
    let after = simulation.obstacle_shape(0).unwrap();
    assert!(after.contains([1.0, 1.4]) && !after.contains([3.0, 0.9]));
}
