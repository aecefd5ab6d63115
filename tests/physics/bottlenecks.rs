//! One small or fast thing costs few substeps if it can, and is named if it cannot.

use super::*;

const GRAINS: &str = "world = { size = [3, 6], sleep = false }
    materials.default = { restitution = 0.3, friction = 0.3 }
    fill = [{ region.rect = [0, 0.3, 3, 5], count = 1000, radius = [0.04, 0.05] }]\n";

fn after(frames: u32, scene: &str) -> (Run, Simulation) {
    let mut simulation = start(scene, Backend::Cpu);
    (go_on(&mut simulation, frames), simulation)
}

#[test]
fn a_loose_speck_adds_no_substeps() {
    let (plain, simulation) = after(150, GRAINS);
    assert_eq!(simulation.worst_bottleneck(), None);
    // No grain fits into the corner as far as the speck lies.
    let (specked, simulation) =
        after(150, &format!("{GRAINS}particle = [{{ position = [0.0045, 0.0045], radius = 0.0045 }}]"));
    assert_eq!(simulation.worst_bottleneck(), None);
    near(specked.last().substeps.into(), plain.last().substeps.into(), 1.0);
}

#[test]
fn a_pinched_speck_is_named_and_comes_to_bear_its_load() {
    let scene = "world = { size = [30, 1], sleep = false }
        materials.default = { restitution = 0.1, friction = 0.6, rolling_friction = 0.3 }
        particle = [{ position = [1, 0.005], radius = 0.005 }, { position = [1, 0.06], radius = 0.05 }]
        fill = [{ region.rect = [2, 0, 30, 0.15], count = 220, radius = 0.05 }]";
    let (run, mut simulation) = after(300, scene);
    assert!(simulation.worst_bottleneck().is_some_and(|note| note.contains("a speck of radius 5.00e-3 m")));
    // The speck holds the grain up, and goes on doing so: each of its two contacts is under a third of its radius deep.
    near(run.particles[1].position[1], 0.06, 2.0 * 0.005 / 3.0);
    let crushed = simulation.crushed();
    near(go_on(&mut simulation, 600).particles[1].position[1], 0.06, 2.0 * 0.005 / 3.0);
    assert_eq!(simulation.crushed(), crushed);
}

#[test]
fn a_bullet_a_machine_and_a_body_are_named() {
    for (thing, name) in [
        ("particle = [{ position = [1, 5], radius = 0.05, velocity = [200, 0] }]", "a particle at about"),
        ("obstacle = [{ name = 'fan', shape.rect = [4, 8, 6, 8.1], spin = 30 }]", "the machine `fan`"),
        ("body = [{ name = 'bar', shape.rect = [4, 8, 6, 8.1], spin = 30 }]", "the body `bar`"),
    ] {
        let gas = "fill = [{ region.rect = [0, 0, 10, 3], count = 200, radius = 0.05, velocity_spread = 0.1 }]";
        let (run, simulation) =
            after(4, &weightless("size = [10, 10],", "restitution = 1,", &format!("{gas}\n{thing}")));
        let note = simulation.bottleneck().unwrap_or_default();
        assert!(
            note.contains(name) && note.starts_with(&format!("{} substeps", run.last().substeps)),
            "{name}: {note}"
        );
    }
}

#[test]
fn a_light_particle_that_fits_no_void_is_not_taken_for_a_speck() {
    let light = GRAINS.replace("] }]", "] }, { region.rect = [0, 0, 3, 0.3], count = 4, radius = 0.05, mass = 3e-4 }]");
    let (run, simulation) = after(150, &light);
    below(run.deepest_overlap(), 0.07);
    assert!(simulation.worst_bottleneck().is_some_and(|note| note.contains("times as heavy as another")));
}

#[test]
fn an_idle_speck_is_not_blamed_for_a_load_elsewhere() {
    let scene = "particle = [{ position = [0.1, 0.1], radius = 0.005 }]
        fill = [{ region.circle = [5, 5, 3], count = 1000, radius = 0.05 }]
        field = [{ attractor = { centre = [5, 5], strength = 100, softening = 0.3 }, region.circle = [5, 5, 4] }]";
    let (_, simulation) = after(120, &weightless("size = [10, 10],", "restitution = 0.1,", scene));
    assert!(!simulation.worst_bottleneck().unwrap_or_default().contains("speck"));
}
