use crate::lab::conform;
use crate::math::lanes::InstructionSet;
use crate::{Options, Simulation};

#[test]
fn every_instruction_set_gives_one_lanes_bits_in_every_conformance_case() {
    assert!(InstructionSet::all().len() > 1);
    for (scene, frames) in conform::cases().unwrap() {
        let results = InstructionSet::all().into_iter().map(|set| {
            let mut simulation = Simulation::on(&scene, Options::default().measure(true), None).unwrap();
            simulation.cpu_mut().unwrap().instruction_set = set;
            (0..frames).for_each(|_| simulation.step().unwrap());
            (set, simulation.hash().unwrap(), simulation.take_measurements())
        });
        let results: Vec<_> = results.collect();
        for (set, hash, measurements) in &results {
            assert_eq!(*hash, results[0].1, "{set:?} in {}", scene.name());
            assert!(*measurements == results[0].2, "{set:?} in {}", scene.name());
        }
    }
}
