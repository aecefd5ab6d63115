//! Per-particle columns and the map from id to slot, on both back ends.

use super::gpu::device::Gpu;
use super::gpu::recorder::{Clock, Recorder};
use super::gpu::shaders::source_of_text;
use crate::layout::colliders::NONE;
use crate::{Options, Particle, Scene, Simulation, Snapshot, Traits};

/// Particles leave by the open side and others take their slots. The bullet stalls a GPU; the field fills its lists.
const SCENE: &str = "world = { size = [12, 6], gravity = [0, 0], edges = { left = 'open' } }
    field = [{ attractor = { centre = [7, 3], strength = 300, softening = 2 } }]
    particle = [{ position = [11.5, 3], radius = 0.1, velocity = [-100, 0] }]
    fill = [{ count = 1200, radius = 0.05, velocity = [-9, 0], region = { rect = [0, 0, 9, 6] } }]
    emitter = [{ region = { rect = [10, 0, 12, 2] }, rate = 300, radius = 0.05 }]";
const FIRST_SPAWNED: u32 = 1201;

fn tagged_run(gpu: Option<Gpu>) -> Simulation {
    let mut snapshot = Snapshot::of(&Scene::from_toml(SCENE).unwrap()).unwrap();
    snapshot.state.columns.insert("tag", (1..=FIRST_SPAWNED).collect());
    let mut simulation = Simulation::restore_on(snapshot, Options::default(), gpu).unwrap();
    (0..15).for_each(|_| simulation.step().unwrap());
    let last = simulation.particles().unwrap().pop().unwrap();
    simulation.remove_particles(&[0, 600]).unwrap();
    simulation.add_particles(&[Particle { position: [11.0, 5.0], ..last }], Traits::default()).unwrap();
    (0..25).for_each(|_| simulation.step().unwrap());
    simulation.finish().unwrap();
    simulation
}

fn slots_on_the_gpu(simulation: &Simulation, ids: u32) -> Vec<u32> {
    let gpu = simulation.gpu().unwrap();
    let text = "#import common/columns\n#import common/prelude
        @group(1) @binding(0) var<storage> arena: array<u32>;
        @group(1) @binding(1) var<storage> bounds: array<Bound>;
        @group(1) @binding(2) var<storage, read_write> slots: array<u32>;
        @compute @workgroup_size(1) fn find(thread: Thread) { slots[group_index(thread)] = slot_of(group_index(thread)); }";
    let [find] = gpu.context.compile("find", &source_of_text(text, gpu.context.features).text, ["find"]).unwrap();
    let slots = gpu.context.storage("slots", 4 * u64::from(ids)).unwrap();
    let mut recorder = Recorder::new(&gpu.context, Clock::Off);
    recorder.run_groups(&find, &[&gpu.solver.arena.buffer, gpu.bounds(), &slots], ids);
    recorder.submit(&mut []).unwrap();
    gpu.context.read(&slots, ids as usize).unwrap()
}

#[test]
fn a_column_follows_its_particles_and_the_map_finds_their_slots() {
    let hashes = [None, Some(Gpu::best().unwrap())].map(|gpu| {
        let mut simulation = tagged_run(gpu);
        let file = tempfile::NamedTempFile::new().unwrap();
        simulation.snapshot().unwrap().save(file.path()).unwrap();
        let Snapshot { state, run, .. } = Snapshot::load(file.path()).unwrap();
        let wanted: Vec<_> = state.bounds.iter().map(|it| if it.id < FIRST_SPAWNED { it.id + 1 } else { 0 }).collect();
        assert_eq!(state.columns["tag"], wanted);
        assert!(run.totals.removed > 20 && wanted.iter().filter(|&&tag| tag == 0).count() > 100);

        let ids = run.totals.next_id + 10;
        let slots = match simulation.cpu_mut() {
            Some(cpu) => (0..ids).map(|id| cpu.slot_of(id).unwrap_or(NONE)).collect(),
            None => slots_on_the_gpu(&simulation, ids),
        };
        let (_, bounds) = simulation.read_slots().unwrap();
        assert!(state.bounds.iter().all(|it| bounds[slots[it.id as usize] as usize].id == it.id));
        assert_eq!([slots[600], slots[ids as usize - 1]], [NONE; 2]);
        simulation.hash().unwrap()
    });
    assert_eq!(hashes[0], hashes[1]);
}

#[test]
fn small_edits_and_queries_neither_load_the_state_nor_rebuild_its_lists() {
    let gas =
        "world = { size = [9, 9], gravity = [0, 0] }\nfill = [{ count = 3000, radius = 0.05, velocity_spread = 1 }]";
    for gpu in [None, Some(Gpu::best().unwrap())] {
        let mut simulation = Simulation::on(&Scene::from_toml(gas).unwrap(), Options::default(), gpu).unwrap();
        let rebuilds = [0, 1, 2, 3].map(|id| {
            simulation.step().unwrap();
            let found = simulation.particles_with(&[id, id + 100]).unwrap();
            let before = simulation.profile().rebuilds;
            let added = simulation.add_particles(&[found[0].unwrap()], Traits::default()).unwrap();
            let after_adding = simulation.profile().rebuilds;
            simulation.remove_particles(&[id]).unwrap();
            simulation.set_particles(&[Particle { position: [4.0, 4.0], ..found[1].unwrap() }]).unwrap();
            let there = simulation.query_point(found[0].unwrap().position, Default::default()).unwrap();
            assert_eq!(there, [crate::Party::Particle(added.start)]);
            assert_eq!(simulation.profile().rebuilds, after_adding, "round {id} on {}", simulation.adapter());
            after_adding > before
        });
        // The first addition makes room.
        assert_eq!(rebuilds, [true, false, false, false]);
    }
}
