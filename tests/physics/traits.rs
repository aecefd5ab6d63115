//! Pinned particles, sensors, and each particle's own colour, lifetime and user number.

use std::time::Duration;

use carom::{EventFilter, EventKind, Party, Traits};

use super::*;

#[test]
fn a_pinned_particle_bounces_others_as_a_fixed_circle_does() {
    let ball = "{ position = [1, 2.1], radius = 0.1, velocity = [3, 0], mass = 50 }";
    let scene = |things: String| weightless("size = [8, 4],", "restitution = 0.5,", &things);
    let pinned =
        on_both(&scene(format!("particle = [{ball}, {{ position = [2, 2], radius = 0.2, pinned = true }}]")), 40);
    let fixed = on_cpu(&scene(format!("particle = [{ball}]\nobstacle = [{{ shape.circle = [2, 2, 0.2] }}]")), 40);
    (0..2).for_each(|axis| near(pinned.particles[0].velocity[axis], fixed.particles[0].velocity[axis], 0.01));
    assert!(pinned.particles[0].velocity[0] < -0.5 && pinned.particles[1].velocity == [0.0; 2]);
    pinned.particles[1].position.into_iter().for_each(|coordinate| near(coordinate, 2.0, 1e-7));
}

#[test]
fn a_floor_of_pinned_particles_carries_a_pile_until_it_is_unpinned() {
    let pegs = (0..20)
        .map(|peg| format!("{{ position = [{}, 1], radius = 0.05, pinned = true }},", 0.05 + 0.1 * f64::from(peg)));
    let scene = format!(
        "world.size = [2, 3]\nmaterials.default = {{ restitution = 0.1, friction = 0.4 }}\nparticle = [{}]
         fill = [{{ count = 150, radius = [0.04, 0.05], region.rect = [0, 1.1, 2, 2.5] }}]",
        pegs.collect::<String>()
    );
    let [cpu, gpu] = [Backend::Cpu, Backend::Gpu].map(|backend| {
        let mut simulation = start(&scene, backend);
        let pegs: Vec<_> = simulation.particles().unwrap().into_iter().filter(|it| it.position[1] < 1.05).collect();
        simulation.push_particles(&[(pegs[3].id, [9.0, 9.0])]).unwrap();
        let run = go_on(&mut simulation, 90);
        assert!(run.particles.iter().filter(|it| it.position[1] < 1.05).eq(&pegs));
        below(run.deepest_overlap(), 0.05);
        below(run.rms_speed(), 0.05);
        let freed: Vec<_> = pegs.iter().map(|peg| (peg.id, Traits::default())).collect();
        simulation.set_traits(&freed).unwrap();
        let run = go_on(&mut simulation, 45);
        assert!(run.particles.iter().all(|it| it.position[1] < 1.3));
        run.hash
    });
    assert_eq!(cpu, gpu);
    let moving = Scene::from_toml(
        "world.size = [2, 2]\nparticle = [{ position = [1, 1], radius = 0.1, pinned = true, spin = 1 }]",
    );
    assert!(moving.unwrap_err().to_string().contains("pinned"));
}

#[test]
fn a_sensor_reports_a_bullet_and_does_not_slow_it() {
    let things = "particle = [{ position = [1, 2], radius = 0.02, velocity = [200, 0] },
                              { position = [3, 2], radius = 0.1, sensor = true }]";
    let scene = Scene::from_toml(&weightless("size = [9, 4],", "", things)).unwrap();
    for backend in [Backend::Cpu, Backend::Gpu] {
        let mut simulation =
            Simulation::new(&scene, Options::default().backend(backend).events(EventFilter::default())).unwrap();
        let run = go_on(&mut simulation, 2);
        near(run.particles[0].velocity[0], 200.0, 1e-4);
        assert_eq!(run.particles[1].velocity, [0.0; 2]);
        let events: Vec<_> = simulation.take_events().iter().map(|event| (event.kind, event.a, event.b)).collect();
        assert_eq!(
            events,
            [EventKind::Begin, EventKind::End].map(|kind| (kind, Party::Particle(0), Party::Particle(1)))
        );
    }
}

#[test]
fn colours_and_user_numbers_stay_with_their_particles_and_disturb_nothing() {
    let gas =
        "world = { size = [12, 9], gravity = [0, -1] }\nfill = [{ count = 3000, radius = 0.05, velocity_spread = 2 }]";
    let colour_of = |id: u64| [id as u8, (id >> 8) as u8, 9];
    let (untouched, ids) = (on_cpu(gas, 40), Vec::from_iter(0..3000));
    let [cpu, gpu] = [Backend::Cpu, Backend::Gpu].map(|backend| {
        let mut simulation = start(gas, backend);
        go_on(&mut simulation, 5);
        simulation
            .set_traits(&Vec::from_iter(ids.iter().map(|&id| (id, Traits::default().user(7 * id as u32)))))
            .unwrap();
        simulation.recolour(&Vec::from_iter(ids.iter().map(|&id| (id, colour_of(id))))).unwrap();
        assert!(simulation.recolour(&[(0, [1; 3]), (3000, [1; 3])]).unwrap_err().to_string().contains("3000"));
        go_on(&mut simulation, 20);
        let mut simulation = restored(&mut simulation);
        let run = go_on(&mut simulation, 15);
        assert!(run.particles == untouched.particles);
        for (id, traits) in (0..).zip(simulation.traits_of(&ids).unwrap().into_iter().map(Option::unwrap)) {
            assert_eq!((traits.get_colour(), traits.get_user()), (Some(colour_of(id)), 7 * id as u32));
        }
        run.hash
    });
    assert_eq!(cpu, gpu);
}

#[test]
fn a_lifetime_can_be_read_changed_and_taken_away() {
    for backend in [Backend::Cpu, Backend::Gpu] {
        let mut simulation = start(&weightless("size = [9, 9],", "", &discs([[8.0, 8.0, 0.05, 0.0, 0.0]])), backend);
        let lasting = |frames: f64| Traits::default().lifetime(Duration::from_secs_f64(frames / 60.0));
        let sparks = [1.0, 2.0, 3.0].map(|x| (Particle::new([x, 1.0], 0.05), lasting(10.0).colour([x as u8; 3])));
        assert_eq!(simulation.add_each(&sparks).unwrap(), 1..4);
        go_on(&mut simulation, 4);
        let traits = simulation.traits_of(&[1, 9]).unwrap();
        near(traits[0].unwrap().get_lifetime().unwrap().as_secs_f64() * 60.0, 6.0, 1e-6);
        assert_eq!((traits[0].unwrap().get_colour(), traits[1]), (Some([1; 3]), None));
        simulation.set_traits(&[(0, lasting(2.0)), (2, lasting(9.0)), (3, Traits::default())]).unwrap();
        let alive = [2, 1, 3, 1, 2, 1].map(|frames| go_on(&mut simulation, frames).particles.len());
        assert_eq!(alive, [4, 3, 3, 2, 2, 1]);
    }
}

#[test]
fn an_elastic_body_rebounds_from_a_pinned_particle_to_the_height_it_fell_from() {
    let scene = "world = { size = [2, 4], substeps = 2 }\nmaterials.default.restitution = 1
        particle = [{ position = [1, 0.5], radius = 0.2, pinned = true }]
        body = [{ shape.circle = [1, 2.03, 0.3] }]";
    let [cpu, gpu] = [Backend::Cpu, Backend::Gpu].map(|backend| {
        let mut simulation = start(scene, backend);
        let hash = go_on(&mut simulation, 40).hash;
        let body = simulation.bodies().unwrap()[0];
        near(body.position[1] + body.velocity[1].powi(2) / (2.0 * G), 2.03, 0.005);
        assert!(body.velocity[1] > 0.0);
        hash
    });
    assert_eq!(cpu, gpu);
}
