//! The beginnings and ends of contacts.

use std::collections::BTreeSet;

use carom::EventKind::{Begin, End};
use carom::{Event, EventFilter, Party, Side};

use super::*;

fn watch(toml: &str, backend: Backend, filter: EventFilter) -> Simulation {
    Simulation::new(&Scene::from_toml(toml).unwrap(), Options::default().backend(backend).events(filter)).unwrap()
}

fn events_of(toml: &str, filter: EventFilter, frames: u32) -> Vec<Event> {
    let mut simulation = watch(toml, Backend::Cpu, filter);
    go_on(&mut simulation, frames);
    simulation.take_events()
}

#[test]
fn one_landing_gives_one_begin_even_across_a_seam_or_a_corner() {
    let scene = format!(
        "world.size = [9, 3]\nmaterials.default.restitution = 0\n{}
         [[obstacle]]\nname = 'table'\nshape.polygon = [[0, 0], [9, 0], [9, 2], [3, 1], [2, 1], [0, 1]]",
        discs([[1.0, 2.1, 0.1, 1.0, 0.0]])
    );
    let [landing] = events_of(&scene, EventFilter::default(), 160)[..] else { panic!("not one event") };
    assert_eq!((landing.kind, landing.a, landing.b), (Begin, Party::Particle(0), Party::Obstacle(0)));
    let time = (2.0 / G).sqrt();
    let found = [landing.time, landing.speed, landing.impulse, landing.point[0], landing.point[1], landing.normal[1]];
    found
        .into_iter()
        .zip([time, G * time, G * time, 1.0 + time, 1.0, -1.0])
        .for_each(|(got, wanted)| near(got, wanted, 1e-3));
}

#[test]
fn a_collision_begins_at_its_time_and_then_ends() {
    let scene = weightless(
        "size = [4, 2],",
        "restitution = 1,",
        &discs([[1.0, 1.0, 0.1, 2.0, 0.0], [2.0, 1.0, 0.1, 0.0, 0.0]]),
    );
    let events = events_of(&scene, EventFilter::default(), 90);
    let (first, second, wall) = (Party::Particle(0), Party::Particle(1), Party::Wall(Side::Right));
    let story: Vec<_> = events.iter().map(|event| (event.kind, event.a, event.b)).collect();
    assert_eq!(story, [(Begin, first, second), (End, first, second), (Begin, second, wall), (End, second, wall)]);
    [events[0].time, events[0].impulse, events[2].time, events[2].impulse]
        .into_iter()
        .zip([0.4, 2.0, 1.35, 4.0])
        .for_each(|(got, wanted)| near(got, wanted, 1e-4));
}

#[test]
fn a_sensor_reports_and_counts_without_blocking() {
    let rest = discs([[1.0, 1.0, 0.1, 2.0, 0.0], [3.0, 1.5, 0.1, 0.0, 0.0]])
        + "[[obstacle]]\nname = 'eye'\nsensor = true\nshape.rect = [2, 0, 4, 2]";
    let scene = weightless("size = [9, 2],", "", &rest);
    let events = events_of(&scene, EventFilter::default(), 120);
    assert_eq!(events.iter().map(|event| event.kind).collect::<Vec<_>>(), [Begin, Begin, End]);
    events.iter().zip([0.0, 0.45, 1.55]).for_each(|(event, time)| near(event.time, time, 0.01));
    let run = on_cpu(&scene, 120);
    assert_eq!(run.particles[0].velocity, [2.0, 0.0]);
    assert_eq!(
        [0, 60, 120].map(|frame| &run.log[frame].obstacles[0]).map(|eye| (eye.entered, eye.inside)),
        [(0, 1), (2, 2), (2, 1)]
    );
}

const POUR: &str =
    "world = { size = [2, 2], edges = { right = 'open' } }\nmaterials.default = { restitution = 0.6, friction = 0.2 }
    fill = [{ count = 300, radius = 0.03, lifetime = 1.2 }]
    emitter = [{ region.rect = [0.2, 1.7, 1, 1.9], rate = 200, radius = 0.03, layers = [0, 3] }]
    obstacle = [{ name = 'brick', shape.rect = [0.1, 0.8, 0.3, 0.9], repeat = { count = [4, 1], step = [0.3, 0] } }]
    sink = [{ region.circle = [0.6, 0, 0.15] }]
    rule = [{ a.layers = [3], b = { obstacle = 'brick', remove = true } }]";

#[test]
fn every_begin_has_one_end_or_is_still_active() {
    let mut simulation = watch(POUR, Backend::Cpu, EventFilter::default());
    go_on(&mut simulation, 60);
    simulation.remove_particles(&(0..50).collect::<Vec<_>>()).unwrap();
    let alive: BTreeSet<_> =
        go_on(&mut simulation, 60).particles.iter().map(|particle| Party::Particle(particle.id)).collect();
    let (events, mut active) = (simulation.take_events(), BTreeSet::new());
    assert!(events.len() > 3000 && events.is_sorted_by_key(|event| event.time));
    for event in &events {
        assert!(if event.kind == Begin {
            active.insert((event.a, event.b))
        } else {
            active.remove(&(event.a, event.b))
        });
    }
    assert_eq!(active, simulation.contacts().unwrap().iter().map(|begin| (begin.a, begin.b)).collect());
    for (a, b) in active {
        let is_there = if let Party::Obstacle(b) = b {
            simulation.obstacle_pose(b).unwrap().is_some()
        } else {
            b > Party::Obstacle(0) || alive.contains(&b)
        };
        assert!(alive.contains(&a) && is_there, "{a:?} and {b:?}");
    }
}

#[test]
fn events_change_no_result_and_filters_only_choose_among_them() {
    let mut simulation = watch(POUR, Backend::Cpu, EventFilter::default());
    assert_eq!(go_on(&mut simulation, 60).hash, on_cpu(POUR, 60).hash);
    let all = simulation.take_events();
    let begins = |events: Vec<Event>| events.into_iter().filter(|event| event.kind == Begin).collect::<Vec<_>>();
    let tests = [
        (EventFilter::default().least_speed(1.0), (|event| event.speed >= 1.0) as fn(&Event) -> bool),
        (EventFilter::default().least_impulse(0.002), |event| event.impulse >= 0.002),
        (EventFilter::default().layers([3]), |event| {
            [event.a, event.b].iter().any(|party| matches!(party, Party::Particle(300..)))
        }),
    ];
    for (filter, passes) in tests {
        let wanted: Vec<_> = begins(all.clone()).into_iter().filter(passes).collect();
        assert!(!wanted.is_empty() && begins(events_of(POUR, filter, 60)) == wanted, "{filter:?}");
    }
}

#[test]
fn more_events_in_a_frame_than_the_buffer_holds_are_all_kept() {
    let scene =
        "world = { size = [4, 4], gravity = [0, 0], frame_rate = 2, substeps = 200 }\nmaterials.default.restitution = 1
        fill = [{ count = 900, radius = 0.05, velocity_spread = 2 }]";
    let [cpu, gpu] = [Backend::Cpu, Backend::Gpu].map(|backend| {
        let mut simulation = watch(scene, backend, EventFilter::default());
        (go_on(&mut simulation, 1).hash, simulation.take_events())
    });
    assert!(cpu.1.len() > 30_000 && cpu == gpu, "{} and {} events", cpu.1.len(), gpu.1.len());
}

#[test]
fn the_force_network_holds_a_stack_up() {
    let stack = discs((0..3).map(|level| [1.0, 0.6 + 0.2 * f64::from(level), 0.1, 0.0, 0.0]));
    let mut simulation =
        start(&format!("world.size = [2, 2]\n{stack}[[obstacle]]\nshape.rect = [0, 0, 2, 0.5]"), Backend::Cpu);
    go_on(&mut simulation, 200);
    let forces = simulation.contact_forces().unwrap();
    let wanted = [(0, Party::Particle(1), -2.0 * G), (0, Party::Obstacle(0), 3.0 * G), (1, Party::Particle(2), -G)];
    assert_eq!(forces.len(), 3);
    for (contact, (a, b, force)) in forces.iter().zip(wanted) {
        assert_eq!((contact.a, contact.b), (Party::Particle(a), b));
        near(contact.force[1], force, 0.01);
    }
}
