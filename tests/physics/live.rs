//! Small edits, which the back ends apply in place, and rollback.

use carom::{BroadPhase, EventFilter, EventKind, Keys, Party, QueryFilter, Shape, Side, Snapshot, Traits};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// Grains rest on earth, ghosts pass through each other, a sink and an emitter turn particles over, and one axis is periodic.
const BUSY: &str = "world = { size = [6, 4], edges = { left = 'periodic', right = 'periodic' } }
    materials = { default = { restitution = 0.2, friction = 0.4 }, rubber = { restitution = 0.9 } }
    fill = [{ count = 1100, radius = [0.04, 0.05], region.rect = [0, 0.2, 6, 1.8], velocity = [1, 0] },
            { count = 60, radius = 0.045, layers = [1], collides_with = [2], velocity_spread = 3, region.rect = [0, 2, 6, 3] },
            { count = 1, radius = 0.045, layers = [2], collides_with = [1], region.rect = [4.9, 3.1, 5.1, 3.3] }]
    obstacle = [{ shape.rect = [0.5, 0, 5.5, 0.2] }]
    emitter = [{ region.rect = [1, 3, 2, 3.2], rate = 60, radius = 0.045 }]
    sink = [{ region.rect = [4.5, 3, 5.5, 3.4] }]";

#[derive(Clone, Debug)]
enum Edit {
    Add([f64; 2], bool),
    Remove(usize, usize),
    Throw(usize, f64),
    Move(usize, [f64; 2]),
    Resize(usize, f64),
    Coat(usize),
    Mark(usize, u8),
    Dig(f64),
    Drop(f64),
    Step,
}

fn edits() -> impl Strategy<Value = Vec<Edit>> {
    let (index, place) = (|| 0..1000_usize, || [0.0..6.0, 0.0..4.0]);
    let edit = prop_oneof![
        3 => (place(), any::<bool>()).prop_map(|(place, hits_ghosts)| Edit::Add(place, hits_ghosts)),
        2 => (index(), 1..20_usize).prop_map(|(first, count)| Edit::Remove(first, count)),
        2 => (index(), -30.0..30.0).prop_map(|(index, speed)| Edit::Throw(index, speed)),
        2 => (index(), place()).prop_map(|(index, place)| Edit::Move(index, place)),
        1 => (index(), 0.04..0.052).prop_map(|(index, radius)| Edit::Resize(index, radius)),
        1 => index().prop_map(Edit::Coat),
        2 => (index(), any::<u8>()).prop_map(|(index, bits)| Edit::Mark(index, bits)),
        1 => (1.0..5.0).prop_map(Edit::Dig),
        1 => (0.5..5.0).prop_map(Edit::Drop),
        7 => Just(Edit::Step),
    ];
    prop::collection::vec(edit, 40)
}

/// Applies an edit, and checks that it has done just what it says.
fn apply(simulation: &mut Simulation, edit: &Edit) {
    let mut expected = simulation.particles().unwrap();
    let count = expected.len();
    let mut set = |index: usize, change: &dyn Fn(&mut Particle)| {
        change(&mut expected[index % count]);
        simulation.set_particles(&[expected[index % count]]).unwrap();
    };
    match *edit {
        Edit::Step => return simulation.step().unwrap(),
        Edit::Throw(index, speed) => set(index, &|it| it.velocity = [speed, 1.0]),
        Edit::Move(index, place) => set(index, &|it| it.position = place),
        Edit::Resize(index, radius) => set(index, &|it| it.radius = radius),
        Edit::Coat(index) => set(index, &|it| it.material = 1),
        Edit::Mark(index, bits) => {
            let traits =
                Traits::default().pinned(bits & 1 == 1).sensor(bits & 2 == 2).colour([bits; 3]).user(bits.into());
            let marked = &mut expected[index % count];
            simulation.set_traits(&[(marked.id, traits)]).unwrap();
            assert_eq!(simulation.traits_of(&[marked.id]).unwrap(), [Some(traits)]);
            marked.velocity[0] *= f64::from(!traits.is_pinned());
        }
        Edit::Dig(x) => simulation.carve(0, &Shape::circle([x, 0.2], 0.15).unwrap()).unwrap(),
        Edit::Drop(x) => _ = simulation.add_body(Keys::new().set("shape.rect", [x, 3.6, x + 0.3, 3.9])).unwrap(),
        Edit::Add(place, hits_ghosts) => {
            let traits = if hits_ghosts { Traits::default().layers([2]).collides_with([1]) } else { Traits::default() };
            let mut added = Particle::new(place, 0.045);
            added.id = simulation.add_particles(&[added], traits).unwrap().start;
            expected.push(added);
        }
        Edit::Remove(first, most) => {
            let ids: Vec<_> = expected.drain(first % count..count.min(first % count + most)).map(|it| it.id).collect();
            assert_eq!(simulation.remove_particles(&ids).unwrap(), ids.len());
            assert!(simulation.particles_with(&ids).unwrap().iter().all(Option::is_none));
        }
    }
    let particles = simulation.particles().unwrap();
    assert_eq!((particles.len(), simulation.count().unwrap()), (expected.len(), expected.len()));
    for (got, wanted) in particles.iter().zip(expected) {
        assert_eq!((got.id, got.material), (wanted.id, wanted.material));
        let numbers = |it: &Particle| [it.position[0], it.position[1], it.velocity[0], it.radius];
        numbers(got).into_iter().zip(numbers(&wanted)).for_each(|(got, wanted)| near(got, wanted, 1e-5));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 4, max_shrink_iters: 0, rng_seed: RngSeed::Fixed(17), failure_persistence: None, ..Default::default() })]

    #[test]
    fn random_edits_give_one_run_on_both_back_ends_and_across_checkpoints(edits in edits()) {
        let options = |backend| Options::default().backend(backend).events(EventFilter::default()).measure(true);
        let mut first = Simulation::new(&Scene::from_toml(BUSY).unwrap(), options(Backend::Cpu)).unwrap();
        go_on(&mut first, 20);
        let start = first.snapshot().unwrap();
        let [plain, on_gpu, restored] = [(Backend::Cpu, false), (Backend::Gpu, false), (Backend::Cpu, true)].map(|(backend, restores)| {
            let mut simulation = Simulation::restore(&start, options(backend)).unwrap();
            let mut seen = Vec::new();
            for edit in &edits {
                simulation.take_measurements();
                apply(&mut simulation, edit);
                let around = simulation.query_region(&Shape::circle([0.0, 1.0], 1.5).unwrap(), QueryFilter::default());
                seen.push((around.unwrap(), simulation.take_events(), simulation.take_measurements()));
                if restores {
                    let saved = Snapshot::from_bytes(&simulation.snapshot().unwrap().to_bytes().unwrap()).unwrap();
                    simulation = Simulation::restore(&saved, options(backend).broad_phase(BroadPhase::Bvh)).unwrap();
                }
            }
            (simulation.pairs().unwrap(), seen, go_on(&mut simulation, 2).hash)
        });
        prop_assert!(plain == on_gpu, "the back ends differ");
        prop_assert!(plain == restored, "a checkpoint changed the run");
    }
}

const BED: &str =
    "world.size = [4, 2]\nmaterials.default = { restitution = 0.1, friction = 0.6, rolling_friction = 0.3 }
    fill = [{ count = 600, radius = [0.04, 0.05], region.rect = [0, 0, 4, 1.4] }]";

#[test]
fn a_removal_ends_its_own_contacts_and_keeps_the_rest() {
    let options = Options::default().backend(Backend::Cpu).events(EventFilter::default());
    let mut simulation = Simulation::new(&Scene::from_toml(BED).unwrap(), options).unwrap();
    go_on(&mut simulation, 120);
    simulation.take_events();
    let (mut forces, begun) = (simulation.contact_forces().unwrap(), simulation.contacts().unwrap());
    let party = forces[forces.len() / 2].a;
    let Party::Particle(id) = party else { panic!("{party:?}") };
    simulation.remove_particles(&[id]).unwrap();
    forces.retain(|force| ![force.a, force.b].contains(&party));
    assert_eq!(simulation.contact_forces().unwrap(), forces);
    let ended: Vec<_> = simulation.take_events().iter().map(|event| (event.kind, event.a, event.b)).collect();
    let own = begun.iter().filter(|begin| [begin.a, begin.b].contains(&party));
    assert!(!ended.is_empty() && ended.into_iter().eq(own.map(|begin| (EventKind::End, begin.a, begin.b))));
}

#[test]
fn a_thrown_grain_is_planned_for_at_once() {
    let mut simulation = start(BED, Backend::Cpu);
    let (mut grain, before) = (go_on(&mut simulation, 120).particles[0], simulation.substeps());
    grain.velocity = [0.0, 600.0];
    simulation.set_particles(&[grain]).unwrap();
    simulation.step().unwrap();
    assert!(simulation.substeps() > before);
}

#[test]
fn a_rewound_run_repeats_itself() {
    for backend in [Backend::Cpu, Backend::Gpu] {
        let mut simulation = start(BED, backend);
        go_on(&mut simulation, 10);
        let snapshot = simulation.snapshot().unwrap();
        let first = go_on(&mut simulation, 10);
        simulation.remove_particles(&[3]).unwrap();
        simulation.step().unwrap();
        simulation.rewind(&snapshot).unwrap();
        assert_eq!((simulation.frame(), simulation.backend()), (10, backend));
        let again = go_on(&mut simulation, 10);
        assert!(again.hash == first.hash && again.log[1..] == first.log);
    }
}

#[test]
fn a_batch_of_rays_through_many_chunks_hits_what_brute_force_does() {
    let gas = "world = { size = [30, 20], gravity = [0, 0], edges = { top = 'open' } }
        fill = [{ count = 6000, radius = [0.01, 0.03], velocity_spread = 2 }]";
    for backend in [Backend::Cpu, Backend::Gpu] {
        let mut simulation = start(gas, backend);
        let particles = go_on(&mut simulation, 5).particles;
        let ray = |index: f64| {
            let from = [(index * 0.7549).fract() * 30.0, (index * 0.5698).fract() * 20.0];
            [from, [from[0] + 50.0 * index.cos(), from[1] + 50.0 * index.sin()]]
        };
        // A GPU selects for a few rays, and sends every particle for many.
        for count in [40, 400] {
            let rays: Vec<_> = (1..=count).map(f64::from).map(ray).collect();
            let hits = simulation.cast_rays(&rays, QueryFilter::default().with_walls()).unwrap();
            for ([from, to], hit) in rays.into_iter().zip(hits) {
                let [cos, sin] = [0, 1].map(|axis| (to[axis] - from[axis]) / 50.0);
                let entry = |it: &Particle| {
                    let [x, y] = [0, 1].map(|axis| it.position[axis] - from[axis]);
                    let (along, aside) = (x * cos + y * sin, x * sin - y * cos);
                    (along - (it.radius * it.radius - aside * aside).sqrt(), Party::Particle(it.id))
                };
                let walls = [
                    (Side::Left, -from[0] / cos),
                    (Side::Right, (30.0 - from[0]) / cos),
                    (Side::Bottom, -from[1] / sin),
                ];
                let walls = walls.into_iter().filter(|&(_, distance)| from[1] + distance * sin <= 20.0);
                let all =
                    particles.iter().map(entry).chain(walls.map(|(side, distance)| (distance, Party::Wall(side))));
                let expected = all.filter(|hit| hit.0 > 0.0).min_by(|a, b| a.0.total_cmp(&b.0));
                assert_eq!(hit.map(|hit| hit.party), expected.map(|hit| hit.1));
                hit.zip(expected).into_iter().for_each(|(hit, expected)| near(hit.distance, expected.0, 1e-9));
            }
        }
        let everywhere = Shape::rect([-1e9; 2], [1e9; 2]).unwrap();
        assert_eq!(simulation.query_region(&everywhere, QueryFilter::default()).unwrap().len(), particles.len());
    }
}
