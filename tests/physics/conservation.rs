//! Over seeded random scenes that begin without overlap: momentum is kept, and energy never rises above its start.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// A material, and a fill of it.
fn species(name: &'static str, least_radius: f64, most: u32) -> impl Strategy<Value = (String, String)> {
    let restitution = prop_oneof![Just(0.0), Just(1.0), 0.0..1.0];
    let grip = || prop_oneof![Just(0.0), 0.0..1.0];
    let material = (restitution, grip(), grip(), -1.5..1.5).prop_map(move |(e, friction, rolling, heft): (f64, f64, f64, f64)| {
        let density = 10_f64.powf(heft);
        format!("materials.{name} = {{ restitution = {e}, friction = {friction}, rolling_friction = {rolling}, density = {density} }}")
    });
    let fill = (1..most, 1.0..1.5, prop_oneof![Just(0.0), 0.0..3.0]).prop_map(
        move |(count, ratio, spread): (u32, f64, f64)| {
            let radius = [least_radius, least_radius * ratio];
            format!("{{ count = {count}, radius = {radius:?}, velocity_spread = {spread}, material = '{name}' }}")
        },
    );
    (material, fill)
}

fn contents() -> impl Strategy<Value = String> {
    (species("large", 0.12, 6), species("small", 0.04, 120))
        .prop_map(|(large, small)| format!("{}\n{}\nfill = [{}, {}]", large.0, small.0, large.1, small.1))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_free_gas_keeps_momentum_and_gains_no_energy(contents in contents(), seed in 1..1000, side in 1.8..3.0) {
        let world = format!("world = {{ size = [{side}, 1.8], gravity = [0, 0], edges = 'periodic', seed = {seed} }}");
        let run = on_cpu(&format!("{world}\n{contents}"), 120);
        let (first, mass) = (&run.log[0], run.particles.iter().map(|particle| particle.mass).sum::<f64>());
        for (now, then) in run.last().momentum.into_iter().zip(first.momentum) {
            near(now, then, 1e-5 * (2.0 * mass * first.kinetic_energy).sqrt());
        }
        below(run.peak_energy(), first.kinetic_energy * 1.000_01);
    }

    #[test]
    fn a_box_in_gravity_gains_no_energy(contents in contents(), seed in 1..1000, gravity in (-5.0..0.0, -20.0..0.0)) {
        let world = format!("world = {{ size = [1.8, 2], gravity = [{}, {}], seed = {seed} }}", gravity.0, gravity.1);
        let run = on_cpu(&format!("{world}\n{contents}"), 90);
        below(run.peak_energy(), energy(&run.log[0]) * 1.000_1);
    }
}
