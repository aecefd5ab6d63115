//! Fields, bodies, sinks, emitters and short-lived particles that are added while a scene runs.

use std::time::Duration;

use carom::{Keys, Shape, Traits};

use super::*;

#[test]
fn a_seek_that_is_set_while_running_brings_a_particle_to_its_speed() {
    let seek = |centre: [f64; 2]| {
        let keys = Keys::new().set("centre", centre).set("speed", 2.0).set("rate", 3.0).set("softening", 0.01);
        [Keys::new().set("seek", keys)]
    };
    let [cpu, gpu] = [Backend::Cpu, Backend::Gpu].map(|backend| {
        let mut simulation = start(&weightless("size = [20, 20],", "", &discs([[2.0, 2.0, 0.1, 0.0, 0.0]])), backend);
        simulation.set_fields(seek([14.0, 18.0])).unwrap();
        let speed = 2.0 * (1.0 - (-1.5_f64).exp());
        let velocity = go_on(&mut simulation, 30).particles[0].velocity;
        near(velocity[0], 0.6 * speed, 1e-3);
        near(velocity[1], 0.8 * speed, 1e-3);
        let message = simulation.set_fields(seek([f64::NAN, 0.0])).unwrap_err().to_string();
        assert!(message.contains("seek.centre"), "{message}");
        let mut copy = restored(&mut simulation);
        assert_eq!(go_on(&mut copy, 5).hash, go_on(&mut simulation, 5).hash);
        simulation.set_fields([]).unwrap();
        let [before, after] = [0, 5].map(|frames| go_on(&mut simulation, frames));
        assert_eq!(before.particles[0].velocity, after.particles[0].velocity);
        after.hash
    });
    assert_eq!(cpu, gpu);
}

#[test]
fn a_body_a_sink_and_an_emitter_join_a_run() {
    let scene = "world.size = [6, 4]\nmaterials.default = { restitution = 0.1, friction = 0.5 }
        fill = [{ count = 60, radius = 0.05, region.rect = [0, 0, 2, 0.6] }]
        rule = [{ a.body = true, b.wall = 'bottom', counter = 'landings' }]";
    let rect = |low, high| Shape::rect(low, high).unwrap();
    let [cpu, gpu] = [Backend::Cpu, Backend::Gpu].map(|backend| {
        let mut simulation = start(scene, backend);
        go_on(&mut simulation, 30);
        let spout = Keys::new().set("region", rect([5.0, 3.0], [5.8, 3.4])).set("rate", 60).set("radius", 0.05);
        let sections = Keys::new()
            .push("body", Keys::new().set("shape", rect([3.5, 0.5], [4.0, 1.0])).set("name", "crate"))
            .push("sink", Keys::new().set("region", rect([4.5, 1.0], [6.0, 1.5])).set("name", "drain"))
            .push("emitter", spout.set("stop", 0.25));
        assert_eq!(simulation.add(sections).unwrap(), 0..2);
        assert_eq!(simulation.obstacle_named("crate").unwrap(), 1);
        assert_eq!(go_on(&mut simulation, 10).particles.len(), 70);
        let mut copy = restored(&mut simulation);
        let run = go_on(&mut simulation, 60);
        assert_eq!((run.particles.len(), &run.hash), (60, &go_on(&mut copy, 60).hash));
        near(simulation.bodies().unwrap()[0].position[1], 0.25, 0.005);
        assert!(simulation.counter("landings").unwrap() >= 1);
        run.hash
    });
    assert_eq!(cpu, gpu);
}

#[test]
fn a_wrong_addition_is_refused_whole_and_by_name() {
    let mut simulation = start("world.size = [4, 4]\nfill = [{ count = 20, radius = 0.05 }]", Backend::Cpu);
    let block = || Keys::new().set("shape", Shape::rect([1.0, 1.0], [2.0, 2.0]).unwrap());
    let spout = Keys::new().set("region.rect", [0, 3, 1, 4]).set("rate", 1);
    let before = simulation.snapshot().unwrap().to_bytes().unwrap();
    for (key, section, cause) in [
        ("fill", Keys::new().set("count", 1), "fill"),
        ("body", block().set("material", "gold"), "gold"),
        ("body", block().set("mass", 1e-20), "a body's"),
        ("body", block().set("velocity", [1e12, 0.0]), "speed limit"),
        ("obstacle", block().set("spin", 1), "at rest"),
        ("emitter", spout.set("radius", 1e-5), "an emitted particle's"),
    ] {
        let message = simulation.add(Keys::new().push("obstacle", block()).push(key, section)).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
        assert!(simulation.snapshot().unwrap().to_bytes().unwrap() == before, "{cause}");
    }
}

#[test]
fn pushes_give_momentum_and_angular_momentum() {
    let things = "body = [{ shape.rect = [1, 1, 3, 2], mass = 6 }, { shape.rect = [5, 1, 7, 1.5], mass = 6, hinge.at = [5, 1] }]";
    let scene = weightless("size = [9, 9],", "", &format!("{things}\n{}", discs([[4.0, 7.0, 0.1, 1.0, 0.0]])));
    let mut simulation = start(&scene, Backend::Cpu);
    simulation.push_particles(&[(0, [1.0, 0.5]), (0, [0.0, 2.0])]).unwrap();
    assert!(simulation.push_particles(&[(0, [1.0, 0.0]), (1, [1.0, 0.0])]).is_err());
    assert_eq!(simulation.particles().unwrap()[0].velocity, [2.0, 2.5]);
    let [free, hinged] = [0, 1].map(|index| simulation.bodies().unwrap()[index].id());
    simulation.push_body(free, [0.0, 3.0], [3.0, 1.0]).unwrap();
    simulation.push_body(hinged, [0.0, 3.0], [7.0, 1.0]).unwrap();
    assert!(simulation.push_body(hinged, [0.0, 3.0], [f64::NAN, 1.0]).is_err());
    let bodies = simulation.bodies().unwrap();
    near(bodies[0].velocity[1], 0.5, 1e-6);
    near(bodies[0].spin, 3.0 / (6.0 * 5.0 / 12.0), 1e-6);
    near(bodies[1].spin, 6.0 / (6.0 * 4.25 / 3.0), 1e-6);
}

#[test]
fn sparks_each_keep_a_lifetime_of_their_own() {
    let frames_of = |id: u64| 1 + id * 7 % 12;
    for (backend, count) in [(Backend::Cpu, 1500), (Backend::Gpu, 40)] {
        let mut simulation = start(&weightless("size = [9, 9],", "", &discs([[8.0, 8.0, 0.05, 0.0, 0.0]])), backend);
        for id in 1..=count {
            // No two lifetimes are the same number, though many round to the same frame.
            let lifetime = Duration::from_secs_f64(frames_of(id) as f64 / 60.0 + 1e-6 * id as f64);
            let spark = Particle::new([0.2 + 0.15 * (id % 40) as f64, 0.2 + 0.15 * (id / 40) as f64], 0.05);
            simulation.add_particles(&[spark], Traits::default().lifetime(lifetime)).unwrap();
        }
        for frame in 1..=14 {
            let alive = (0..=count).filter(|&id| id == 0 || frame <= frames_of(id));
            assert!(go_on(&mut simulation, 1).particles.iter().map(|it| it.id).eq(alive), "frame {frame}");
            if frame == 5 {
                simulation = restored(&mut simulation);
            }
        }
    }
}

#[test]
fn a_crowd_past_the_limit_on_pairs_is_refused_even_with_room_for_it() {
    let gas = "world = { size = [60, 60], gravity = [0, 0] }\nfill = [{ count = 120_000, radius = 0.05 }]";
    let mut simulation = start(gas, Backend::Cpu);
    let grain = simulation.particles_with(&[0]).unwrap()[0].unwrap();
    simulation.add_particles(&[grain], Traits::default()).unwrap();
    assert!(simulation.add_particles(&vec![grain; 7000], Traits::default()).is_err());
    assert_eq!(go_on(&mut simulation, 1).particles.len(), 120_001);
}

#[test]
fn a_particle_as_wide_as_its_world_can_be_written_back() {
    let mut simulation =
        start(&weightless("size = [10, 0.1],", "", &discs([[1.0, 0.05, 0.05, 0.0, 0.0]])), Backend::Cpu);
    simulation.push_particles(&[(0, [1.0, 0.0])]).unwrap();
    assert_eq!(simulation.particles().unwrap()[0].velocity, [1.0, 0.0]);
}

#[test]
fn handles_name_what_has_been_added() {
    let mut simulation =
        start("world.size = [6, 4]\nparticle = [{ position = [1, 0.05], radius = 0.05 }]", Backend::Cpu);
    let rect = |key: &str, corners: [f64; 4]| Keys::new().set(&format!("{key}.rect"), corners);
    let body = simulation.add_body(rect("shape", [3.0, 1.0, 3.5, 1.5]).set("name", "crate")).unwrap();
    let sensor = simulation.add_sensor(rect("shape", [0.0, 0.0, 2.0, 1.0]).set("name", "porch")).unwrap();
    let sink = simulation.add_sink(rect("region", [4.0, 0.0, 6.0, 1.0]).set("name", "drain")).unwrap();
    let emitter =
        simulation.add_emitter(rect("region", [4.5, 2.0, 5.5, 3.0]).set("rate", 60).set("radius", 0.05)).unwrap();
    let copies = rect("region", [0.0, 3.0, 0.5, 3.5]).set("repeat.count", [2, 1]).set("repeat.step", [1, 0]);
    assert!(simulation.add_sink(copies).is_err() && simulation.obstacle_pose(3).unwrap().is_none());
    go_on(&mut simulation, 10);
    simulation.stop_emitter(emitter).unwrap();

    let mut simulation = restored(&mut simulation);
    go_on(&mut simulation, 60);
    assert_eq!((simulation.emitters(), simulation.emitted(emitter).unwrap()), (vec![emitter], 10));
    assert_eq!((simulation.sink_named("drain").unwrap(), simulation.counter("drain").unwrap()), (sink, 10));
    assert_eq!((simulation.sensor_named("porch").unwrap(), simulation.sensed(sensor).unwrap().len()), (sensor, 1));
    assert!(simulation.body_named("crate").unwrap() == body && simulation.body_named("porch").is_err());
    below(simulation.body(body).unwrap().unwrap().position[1], 1.0);
    simulation.remove_obstacle(body.obstacle()).unwrap();
    assert!(simulation.body(body).unwrap().is_none() && simulation.push_body(body, [1.0; 2], [3.0; 2]).is_err());
}

#[test]
fn every_velocity_is_set_at_once_or_none_is() {
    let gas =
        "world = { size = [8, 6], gravity = [0, 0] }\nfill = [{ count = 500, radius = 0.05, velocity_spread = 1 }]";
    let [cpu, gpu] = [Backend::Cpu, Backend::Gpu].map(|backend| {
        let mut simulation = start(gas, backend);
        simulation.remove_particles(&[3, 400]).unwrap();
        go_on(&mut simulation, 5);
        let mut velocities = simulation.map_particles(|it| [0.25 * (it.id % 9) as f64, -0.5]).unwrap();
        simulation.set_velocities(&velocities).unwrap();
        let hash = simulation.hash().unwrap();
        for (got, wanted) in
            simulation.map_particles(|it| it.velocity).unwrap().as_flattened().iter().zip(velocities.as_flattened())
        {
            near(*got, *wanted, 1e-6);
        }
        assert!(
            simulation.set_velocities(&velocities[1..]).unwrap_err().to_string().contains("497 velocities for 498")
        );
        (velocities[0], velocities[497]) = ([1.0; 2], [f64::NAN, 0.0]);
        assert!(simulation.set_velocities(&velocities).unwrap_err().to_string().contains("499"));
        assert_eq!(simulation.hash().unwrap(), hash);
        let mut copy = restored(&mut simulation);
        assert_eq!(go_on(&mut copy, 5).hash, go_on(&mut simulation, 5).hash);
        simulation.hash().unwrap()
    });
    assert_eq!(cpu, gpu);
}
