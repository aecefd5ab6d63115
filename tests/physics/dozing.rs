//! The still parts of a world doze, and hide nothing by it.

use super::*;

/// A pile in the air over `floor` m. A puck slides along the world's floor, so the world never sleeps.
fn pile(sleep: bool, floor: f64, rest: &str) -> String {
    format!(
        "world = {{ size = [6, 4], sleep = {sleep} }}
         materials = {{ default = {{ restitution = 0.1, friction = 0.6, rolling_friction = 0.3 }}, ice = {{}} }}
         particle = [{{ position = [0.1, 0.05], radius = 0.05, velocity = [0.1, 0], material = 'ice', collides_with = [] }}]
         fill = [{{ count = 1200, radius = [0.04, 0.05], region.rect = [0, {floor}, 6, {}] }}]
         {rest}",
        floor + 1.8
    )
}

/// The same scene dozing and awake.
fn dozing_and_awake(floor: f64, rest: &str, frames: u32) -> [Run; 2] {
    let runs = [true, false].map(|sleep| on_cpu(&pile(sleep, floor, rest), frames));
    assert!(runs[0].hash != runs[1].hash && runs[0].last().substeps > 0, "it did not doze");
    runs
}

#[test]
fn the_floor_carries_all_of_a_pile_that_is_slowly_added_to() {
    let drip = "emitter = [{ region.rect = [0.1, 1.7, 2, 1.8], rate = 6, radius = 0.05, start = 4, count = 24 }]";
    let [dozing, awake] = dozing_and_awake(0.0, drip, 720);
    let weight = G * dozing.particles.iter().map(|particle| particle.mass).sum::<f64>();
    // The drips are 2.4% of the weight.
    assert_eq!(dozing.particles.len(), 1225);
    near(dozing.last().wall_forces.iter().map(|force| force[1]).sum(), -weight, 1e-3 * weight);
    near(dozing.last().pressure / awake.last().pressure, 1.0, 0.02);
}

#[test]
fn a_removed_support_wakes_all_that_it_held() {
    // A rule removes the shelf, so no edit wakes the pile.
    let trapdoor = "obstacle = [{ name = 'shelf', shape.rect = [0, 1, 6, 1.1] }]
        emitter = [{ region.rect = [3, 0.5, 3.1, 0.6], rate = 60, radius = 0.05, velocity = [0, 5], material = 'ice', start = 5, count = 1 }]
        rule = [{ a.material = 'ice', b = { obstacle = 'shelf', remove = true } }]";
    let [dozing, awake] = dozing_and_awake(1.1, trapdoor, 320);
    assert!(dozing.particles[1..=1200].iter().all(|grain| grain.velocity[1] < -1.0));
    near(dozing.last().momentum[1] / awake.last().momentum[1], 1.0, 1e-3);
}

#[test]
fn a_dozing_run_goes_on_alike_from_a_snapshot_and_on_any_broad_phase() {
    let mut simulation = start(&pile(true, 0.0, ""), Backend::Cpu);
    go_on(&mut simulation, 300);
    let snapshot = simulation.snapshot().unwrap();
    let hash = go_on(&mut simulation, 5).hash;
    for options in [
        Options::default().backend(Backend::Cpu).broad_phase(carom::BroadPhase::Bvh),
        Options::default().backend(Backend::Gpu),
    ] {
        assert_eq!(go_on(&mut Simulation::restore(&snapshot, options.measure(true)).unwrap(), 5).hash, hash);
    }
}

#[test]
fn a_slight_change_of_gravity_reaches_the_floor_as_soon_as_in_a_waking_pile() {
    let [dozing, awake] = [true, false].map(|sleep| {
        let mut simulation = start(&pile(sleep, 0.0, ""), Backend::Cpu);
        go_on(&mut simulation, 360);
        simulation.set_gravity([0.0, -1.01 * G]).unwrap();
        go_on(&mut simulation, 6)
    });
    assert_ne!(dozing.hash, awake.hash, "it did not doze");
    near(dozing.last().wall_forces[2][1] / awake.last().wall_forces[2][1], 1.0, 5e-4);
}
