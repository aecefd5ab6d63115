use crate::backend::cpu::CpuBackend;
use crate::lab::conform;
use crate::{Options, Simulation};

#[test]
fn the_lanes_give_the_plain_twins_bits_in_every_conformance_case() {
    assert!(is_x86_feature_detected!("avx2"), "with no AVX2 this would compare the plain twin with itself");
    for (scene, frames) in conform::cases().unwrap() {
        let [mut plain, mut simd] = [false, true].map(|simd| {
            let mut simulation = Simulation::on(&scene, Options::default().measure(true), None).unwrap();
            simulation.cpu_mut().into_iter().for_each(|engine: &mut CpuBackend| engine.simd = simd);
            (0..frames).for_each(|_| simulation.step().unwrap());
            simulation
        });
        assert_eq!(plain.hash().unwrap(), simd.hash().unwrap(), "in {}", scene.name());
        assert!(plain.take_measurements() == simd.take_measurements(), "in {}", scene.name());
    }
}
