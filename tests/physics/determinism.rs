//! One hash, whatever runs the scene and however it is driven.

use super::*;

const PILE: &str =
    "world.size = [9, 5]\nmaterials.default = { restitution = 0.6, friction = 0.4, rolling_friction = 0.05 }
                    fill = [{ count = 4500, radius = [0.04, 0.05], velocity_spread = 0.5 }]";
const GAS: &str = "world = { size = [18, 14], gravity = [0, 0], edges = 'periodic' }\nmaterials.default.restitution = 1
                   fill = [{ count = 10000, radius = 0.05, velocity_spread = 0.5 }]";

/// Change these only in a commit that says why the physics changed.
#[test]
fn hashes_are_pinned_at_any_thread_count() {
    for threads in [1, 2, 5] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let hashes = pool.install(|| [PILE, GAS].map(|scene| on_cpu(scene, 40).hash));
        assert_eq!(hashes, ["ccc3fa2b6df23bea", "5342cb82a25f5ab1"], "on {threads} threads");
    }
}

#[test]
fn reading_and_measuring_change_nothing() {
    let scene = "world.size = [2, 2]\nfill = [{ count = 200, radius = [0.04, 0.05], velocity_spread = 2 }]";
    let wanted = on_cpu(scene, 40).hash;
    assert_ne!(wanted, on_cpu(scene, 39).hash);
    for backend in [Backend::Cpu, Backend::Gpu] {
        let mut simulation =
            Simulation::new(&Scene::from_toml(scene).unwrap(), Options::default().backend(backend)).unwrap();
        let runs = [1, 2, 7, 30].map(|frames| go_on(&mut simulation, frames));
        assert_eq!(runs[3].hash, wanted);
        assert!(runs[3].log.is_empty());
    }
}

#[test]
fn every_particle_moves_once_at_awkward_counts() {
    for count in [0, 1, 7, 127, 129, 1025, 2049] {
        let place = |id: u32| [1.0 + f64::from(id % 300), 1.0 + f64::from(id / 300)];
        let all = discs((0..count).map(place).map(|[x, y]| [x, y, 0.1, 1.0, 0.0]));
        let run = on_both(&weightless("size = [303, 303],", "", &all), 6);
        assert!(run.particles.iter().map(|particle| particle.id).eq(0..count.into()));
        for particle in run.particles {
            near(particle.position[0], place(particle.id as u32)[0] + 0.1, 1e-5);
        }
    }
}

#[test]
fn a_crowd_of_any_size_loses_no_pair() {
    let crowd = discs((0..700).map(|at| [5.0 + 1e-5 * f64::from(at), 5.0, 0.05, 0.0, 0.0]));
    let all: Vec<_> = (0..700).flat_map(|a| (a + 1..700).map(move |b| [a, b])).collect();
    for backend in [Backend::Cpu, Backend::Gpu] {
        assert!(start(&weightless("size = [10, 10],", "", &crowd), backend).pairs().unwrap() == all);
    }
}

#[test]
fn a_crowd_past_the_limit_is_refused() {
    // In a row, they get past the quick check that loading makes.
    let row = (0..7000).map(|index| [5.0 + 1.4e-5 * f64::from(index), 5.0, 0.05, 0.0, 0.0]);
    let crowd = Scene::from_toml(&weightless("size = [10, 10],", "", &discs(row))).unwrap();
    for backend in [Backend::Cpu, Backend::Gpu] {
        let refusal = Simulation::new(&crowd, Options::default().backend(backend)).unwrap_err();
        assert!(matches!(&refusal, carom::Error::Input(message) if message.contains("too crowded")), "{refusal}");
    }
}
