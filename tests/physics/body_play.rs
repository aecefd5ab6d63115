//! Rigid bodies with filters, rules, events and the library's hands.

use carom::EventKind::{Begin, End};
use carom::{EventFilter, Party, Pose, Side};

use super::bodies::body;
use super::*;

#[test]
fn a_body_has_one_begin_and_one_end_with_each_thing_that_it_meets() {
    let rest = "obstacle = [{ name = 'eye', sensor = true, shape.rect = [2, 0, 2.1, 4] }, { shape.rect = [3, 0, 3.1, 4], layers = [1], collides_with = [1] }]\n".to_string()
        + &body("bell", &["rect = [1, 1, 1.5, 1.2]", "rect = [1, 1.8, 1.5, 2]"], "velocity = [2, 0]\nmass = 1")
        + &body("door", &["rect = [4, 0.5, 4.2, 2.5]"], "mass = 1");
    let scene = Scene::from_toml(&weightless("size = [6, 4],", "restitution = 1,", &rest)).unwrap();
    let mut simulation =
        Simulation::new(&scene, Options::default().backend(Backend::Cpu).events(EventFilter::default())).unwrap();
    go_on(&mut simulation, 140);
    let ([eye, bell, door], wall) = ([0, 2, 3].map(Party::Obstacle), Party::Wall(Side::Right));
    let events = simulation.take_events();
    let story: Vec<_> = events.iter().map(|event| (event.kind, event.a, event.b)).collect();
    assert_eq!(story, [(eye, bell), (bell, door), (door, wall)].map(|(a, b)| [(Begin, a, b), (End, a, b)]).concat());
    near(events[2].time, 1.25, 1e-4);
    assert_eq!(events[2].normal, [1.0, 0.0]);
}

#[test]
fn rules_sinks_and_open_sides_remove_bodies() {
    let crates = |name: &str, y: f64, speed: f64| {
        body(name, &[&format!("rect = [2, {y}, 2.4, {}]", y + 0.4)], &format!("velocity = [{speed}, 0]"))
    };
    let rest = discs([[1.0, 0.7, 0.1, 3.0, 0.0]])
        + &crates("shot", 0.5, 0.0)
        + &crates("sunk", 1.5, 2.0)
        + &crates("lost", 2.5, -3.0)
        + &crates("ram", 3.5, 2.0)
        + &body("target", &["circle = [3.5, 3.7, 0.3]"], "")
        + "[[sink]]\nregion.rect = [3, 1, 3.1, 2]
           [[rule]]\na = { body = 'shot', remove = true }\nb.remove = true\ncounter = 'score'
           [[rule]]\na.body = 'ram'\nb = { body = 'target', remove = true }\ncounter = 'score'\nadd = 10";
    let mut simulation = start(&weightless("size = [6, 5], edges = 'open',", "", &rest), Backend::Cpu);
    let run = go_on(&mut simulation, 60);
    let left: Vec<_> =
        simulation.bodies().unwrap().iter().map(|body| simulation.label(Party::Obstacle(body.obstacle))).collect();
    assert_eq!((left, run.particles.len(), &run.last().counters[..]), (vec!["ram".to_string()], 0, &[11][..]));
}

#[test]
fn the_library_pulls_throws_places_and_drives_bodies() {
    let rest = body("box", &["rect = [1, 0, 1.5, 0.5]"], "")
        + &body("flap", &["rect = [1, 3, 2, 3.1]"], "hinge = { at = [1, 3], stops = [-0.5, 0.5] }");
    let mut simulation =
        start(&format!("world.size = [6, 4]\nobstacle = [{{ shape.chain = [[4, 0], [4, 4]] }}]\n{rest}"), Backend::Cpu);
    go_on(&mut simulation, 240);
    simulation.move_obstacle(1, Pose::new([3.0, 2.0], 0.0)).unwrap();
    simulation.set_motor(2, Some(10.0)).unwrap();
    go_on(&mut simulation, 90);
    let [held, flap] = simulation.bodies().unwrap()[..] else { panic!("not two bodies") };
    [held.position[0] - 3.0, held.position[1] - 2.0, flap.angle - 0.5]
        .into_iter()
        .for_each(|error| near(error, 0.0, 0.01));

    simulation.move_obstacle(1, Pose::new([5.5, 2.0], 0.0)).unwrap();
    go_on(&mut simulation, 90);
    near(simulation.bodies().unwrap()[0].position[0], 3.75, 0.06);

    simulation.release_body(1);
    let mut thrown = held;
    thrown.velocity = [-1.0, 0.0];
    simulation.set_bodies(&[thrown]).unwrap();
    go_on(&mut simulation, 15);
    let position = simulation.obstacle_pose(1).unwrap().unwrap().position;
    [position[0] - 2.75, position[1] - (2.0 - G / 32.0)].into_iter().for_each(|error| near(error, 0.0, 0.01));

    thrown.position[0] = 9.0;
    assert!(simulation.set_bodies(&[thrown]).is_err() && simulation.set_motor(1, None).is_err());
    simulation.remove_obstacle(1).unwrap();
    go_on(&mut simulation, 5);
    assert_eq!(simulation.bodies().unwrap()[0].obstacle, 2);
}
