//! Whatever is saved loads, and is the same run: through serde, and after any sequence of edits.

use std::time::Duration;

use carom::{Backend, Error, EventFilter, Options, Particle, Pose, Result, Scene, Shape, Simulation, Snapshot, Traits};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde::{Deserialize, Serialize};

use crate::common::{Folder, assert_mentions};
use crate::fuzz::config;
use crate::resuming::WORKS;

/// Bodies and obstacles that a rule, a sink or an open side soon removes, and some that stay.
const YARD: &str = "world = { size = [2, 2], edges = { right = 'open' }, substeps = 4 }
    fill = [{ count = 8, radius = 0.05, velocity_spread = 2 }]
    obstacle = [{ name = 'brick', shape.rect = [0.2, 0.2, 0.6, 0.3] }, { shape.circle = [1, 1, 0.2], sensor = true }]
    sink = [{ region.rect = [1.2, 0, 1.6, 0.3] }]
    body = [
        { shape.rect = [0.3, 0.31, 0.5, 0.5], velocity = [0, -1] },
        { shape.circle = [1.9, 1.5, 0.02], velocity = [3, 0] },
        { shape.capsule = [0.4, 1.6, 0.9, 1.6, 0.04], hinge = { at = [0.4, 1.6], stops = [-1, 1] } },
    ]
    rule = [{ a = { body = true }, b = { obstacle = 'brick', remove = true } }]";
/// With no particles, nothing limits the machine's speed.
const EMPTY: &str = "world = { size = [2, 2], substeps = 1 }
    obstacle = [{ shape.rect = [0.2, 0.2, 0.6, 0.3], spin = 9 }, { shape.circle = [1, 1, 0.2] }]";

fn options() -> Options {
    Options::default().backend(Backend::Cpu).events(EventFilter::default())
}

fn start(scene: &str) -> Simulation {
    Simulation::new(&Scene::from_toml(scene).unwrap(), options()).unwrap()
}

fn hash_after(simulation: &mut Simulation, frames: u32) -> Result<String> {
    (0..frames).try_for_each(|_| simulation.step())?;
    simulation.hash()
}

#[test]
fn a_snapshot_comes_back_whole_through_serde() {
    #[derive(Serialize, Deserialize)]
    struct Game {
        level: Snapshot,
        score: u32,
    }
    /// Serde buffers the content of this, and forgets what kind of format it came from.
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Buffered {
        Game(Game),
    }

    let mut original = start(WORKS);
    hash_after(&mut original, 20).unwrap();
    let (game, mut cbor) = (Game { level: original.snapshot().unwrap(), score: 7 }, Vec::new());
    ciborium::into_writer(&game, &mut cbor).unwrap();
    let (json, Buffered::Game(buffered)) =
        (serde_json::to_string(&game).unwrap(), ciborium::from_reader(&cbor[..]).unwrap());
    let copies: [Game; 5] = [
        serde_json::from_reader(json.as_bytes()).unwrap(),
        toml::from_str(&toml::to_string(&game).unwrap()).unwrap(),
        ciborium::from_reader(&cbor[..]).unwrap(),
        postcard::from_bytes(&postcard::to_allocvec(&game).unwrap()).unwrap(),
        buffered,
    ];
    let wanted = (7, hash_after(&mut original, 3).unwrap(), original.contacts().unwrap());
    for Game { level, score } in copies {
        let mut copy = Simulation::restore(&level, options()).unwrap();
        assert_eq!((score, hash_after(&mut copy, 3).unwrap(), copy.contacts().unwrap()), wanted);
    }

    cbor[1000] ^= 1;
    assert_mentions(&ciborium::from_reader::<Game, _>(&cbor[..]).err().unwrap().to_string(), &["checksum"]);
    assert_mentions(&serde_json::from_str::<Snapshot>(r#"{ "run": {} }"#).unwrap_err().to_string(), &["checkpoint"]);
}

/// The call to make, what to make it on, and its numbers.
#[derive(Clone, Debug)]
struct Edit(u8, Index, [f64; 4]);

fn edit() -> impl Strategy<Value = Edit> {
    let odd = [0.0, -1.0, 2.0, 7.9, 1e-300, 1e-9, 1e-3, 1e3, 1e5, 1e20, 1e200, f64::INFINITY, f64::NAN];
    let number = prop_oneof![6 => 0.0..2.0, 1 => select(odd.to_vec())];
    (0..16_u8, any::<Index>(), prop::array::uniform4(number)).prop_map(|(call, on, numbers)| Edit(call, on, numbers))
}

fn apply(simulation: &mut Simulation, &Edit(call, on, [x, y, a, b]): &Edit) -> Result<()> {
    let (obstacle, ball) = (on.index(7), Particle::new([x, y], 0.1 * a));
    let shape = || -> Result<Shape> {
        let plain = match on.index(4) {
            0 => Shape::default(),
            1 => Shape::circle([0.0; 2], 0.2)?,
            2 => Shape::rect([0.0; 2], [0.3, 0.1])?,
            _ => Shape::chain(&[[0.0; 2], [0.3, 0.1], [0.5, 0.0]], 0.0)?,
        };
        Ok(plain.scaled(a, [0.0; 2]).rotated(b, [0.0; 2]).translated([x, y]))
    };
    match call {
        0 => {
            let lifetime = Duration::try_from_secs_f64(0.1 * b).unwrap_or(Duration::MAX);
            simulation
                .add_particles(&[ball], Traits::default().layers([on.index(17) as u32]).lifetime(lifetime))
                .map(drop)
        }
        1 => {
            let mut ball = ball;
            (ball.mass, ball.material) = (b, on.index(2));
            simulation.add_particles(&[ball], Traits::default()).map(drop)
        }
        2 => simulation.remove_particles(&Vec::from_iter(0..on.index(99) as u64)).map(drop),
        3 => {
            let mut particles = simulation.particles()?;
            particles.truncate(on.index(3));
            particles.iter_mut().for_each(|it| (it.position[0], it.velocity[1], it.spin, it.mass) = (x, y, a, b));
            simulation.set_particles(&particles)
        }
        4 => simulation.add_obstacle(&shape()?).map(drop),
        5 => simulation.set_obstacle_shape(obstacle, &shape()?),
        6 => simulation.remove_obstacle(obstacle),
        7 => simulation.drive_obstacle(obstacle, [x, y], a),
        8 => simulation.move_obstacle(obstacle, Pose::new([x, y], a)),
        9 => simulation.set_motor(obstacle, Some(a)),
        10 => {
            let mut bodies = simulation.bodies()?;
            bodies.drain(..on.index(bodies.len() + 1));
            bodies.iter_mut().for_each(|it| (it.position[0], it.velocity[1], it.angle, it.spin) = (x, y, a / 2.0, b));
            simulation.set_bodies(&bodies)
        }
        11 => simulation.set_gravity([x, -y]),
        12 => {
            simulation.release_body(obstacle);
            Ok(())
        }
        _ => hash_after(simulation, 2).map(drop),
    }
}

proptest! {
    #![proptest_config(config(100))]

    #[test]
    fn whatever_edits_leave_saves_and_loads(scene in select(&[YARD, EMPTY, WORKS]), edits in vec(edit(), 1..14)) {
        let (mut simulation, folder) = (start(scene), Folder::new());
        for edit in &edits {
            let before = simulation.hash()?;
            if let Err(error) = apply(&mut simulation, edit) {
                prop_assert!(matches!(error, Error::Input(_)), "{error}");
                prop_assert_eq!(simulation.hash()?, before, "{}", error);
            }
        }
        simulation.snapshot()?.save(folder.path("a.carom"))?;
        let mut resumed = Simulation::restore(&Snapshot::load(folder.path("a.carom"))?, options())?;
        prop_assert_eq!(hash_after(&mut resumed, 2)?, hash_after(&mut simulation, 2)?);
    }
}
