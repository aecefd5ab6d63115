//! Queries that do not wait, and what edits and queries cost a GPU.

use carom::{QueryFilter, Shape, Traits};

use super::*;

const GAS: &str = "world = { size = [30, 20], gravity = [0, 0], edges = { left = 'periodic', right = 'periodic' } }
    fill = [{ count = 6000, radius = [0.04, 0.06], velocity_spread = 2 }]
    obstacle = [{ shape.rect = [10, 9, 14, 9.5], spin = 1 }]
    body = [{ shape.rect = [20, 9, 21, 10], velocity = [2, 1] }]";

#[test]
fn a_later_answer_is_what_a_query_would_have_given_before_that_frame() {
    let (mut reference, all) = (start(GAS, Backend::Cpu), QueryFilter::default().with_walls());
    let ring = |frame: u32| Shape::circle([29.0, 10.0], if frame == 3 { 12.0 } else { 1.5 }).unwrap();
    let rays = [[[12.0, 9.6], [12.0, 8.0]], [[20.5, 10.2], [20.5, 9.0]], [[29.9, 0.1], [35.0, -1.0]]];
    let points = [[12.0, 9.25], [20.5, 9.5], [0.0, 7.0]];
    let expected: Vec<_> = (0..6)
        .map(|frame| {
            reference.remove_particles(&[frame.into()]).unwrap();
            let found =
                (reference.particles_in(&ring(frame), all).unwrap(), reference.nearest(&points, 2.0, all).unwrap());
            let hits = reference.cast_circles(&rays, 0.01, all).unwrap();
            reference.step().unwrap();
            (found, hits)
        })
        .collect();
    assert!(expected[3].0.0.len() > 3000, "the wide ring must overflow a GPU's room for answers");

    for backend in [Backend::Cpu, Backend::Gpu] {
        let mut simulation = start(GAS, backend);
        let asked: Vec<_> = (0..6)
            .map(|frame| {
                let found = (
                    simulation.later().particles_in(&ring(frame), all).unwrap(),
                    simulation.later().nearest(&points, 2.0, all).unwrap(),
                );
                let hits = simulation.later().cast_circles(&rays, 0.01, all).unwrap();
                simulation.remove_particles(&[frame.into()]).unwrap();
                simulation.step().unwrap();
                (found, hits)
            })
            .collect();
        for (((inside, nearest), hits), expected) in asked.into_iter().zip(&expected) {
            let found = (simulation.answer(inside).unwrap(), simulation.answer(nearest).unwrap());
            assert!((found, simulation.answer(hits).unwrap()) == *expected, "{backend:?}");
        }
        assert_eq!(simulation.hash().unwrap(), reference.hash().unwrap());
        let foreign = reference.later().query_point([1.0; 2], all).unwrap();
        assert!(simulation.answer(foreign).is_err() && simulation.later().nearest(&points, f64::NAN, all).is_err());
    }
}

#[test]
fn five_small_calls_in_each_frame_take_one_wait_and_little_traffic() {
    let gas = "world = { size = [60, 40], gravity = [0, 0] }\nfill = [{ count = 40_000, radius = 0.05, velocity_spread = 1 }]";
    let (mut simulation, all) = (start(gas, Backend::Gpu), QueryFilter::default());
    let mut frame = |id: u64| {
        let before = simulation.costs();
        let found = simulation.particles_with(&[id, id + 1]).unwrap();
        let [replaced, mut turned] = [0, 1].map(|index| found[index].unwrap());
        simulation.remove_particles(&[id]).unwrap();
        simulation.add_particles(&[replaced], Traits::default()).unwrap();
        turned.velocity.reverse();
        simulation.set_particles(&[turned]).unwrap();
        let point = simulation.later().query_point(turned.position, all).unwrap();
        let ray = simulation.later().cast_rays(&[[turned.position, [-1.0; 2]]], all).unwrap();
        simulation.step().unwrap();
        let after = simulation.costs();
        ((after.waits - before.waits, after.bytes - before.bytes), point, ray)
    };
    let frames: Vec<_> = (0..10).map(|index| frame(2 * index)).collect();
    // The first makes room for new particles.
    let costs: Vec<_> = frames[3..].iter().map(|frame| frame.0).collect();
    assert!(costs.iter().all(|&(waits, bytes)| waits <= 1 && (1..100_000).contains(&bytes)), "{costs:?}");
    assert!(frames[..9].iter().all(|(_, point, ray)| point.is_ready() && ray.is_ready()));
}
