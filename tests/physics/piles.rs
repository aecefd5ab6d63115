//! Resting contact: piles, weights, slopes and heaps.

use super::*;

/// A column of grains, about `rows` deep once it has settled.
fn column(rows: u32, world: &str, material: &str) -> String {
    let height = 0.11 * f64::from(rows);
    format!(
        "world = {{ {world} size = [1.2, {}] }}\nmaterials.default = {{ {material} }}
         fill = [{{ count = {}, radius = [0.04, 0.05], region = {{ rect = [0, 0, 1.2, {height}] }} }}]",
        height + 3.0,
        14 * rows
    )
}

#[test]
fn a_deep_pile_rests_stiff_and_gains_no_energy() {
    for material in ["restitution = 0", "restitution = 0.9", "restitution = 0.5, friction = 0.5"] {
        let run = on_cpu(&column(120, "", material), 600);
        below(run.mean_overlap(), 0.01);
        below(run.deepest_overlap(), 0.1);
        below(run.rms_speed(), 0.02);
        below(run.peak_energy(), energy(&run.log[0]) * 1.000_01);
        let weight = G * run.particles.iter().map(|particle| particle.mass).sum::<f64>();
        near(run.last().wall_forces.iter().map(|force| force[1]).sum(), -weight, 0.01 * weight);
        near(run.last().mean_overlap, run.mean_overlap(), 1e-5);
        near(run.last().max_overlap, run.deepest_overlap(), 1e-5);
    }
}

#[test]
fn max_overlap_trades_stiffness_for_speed() {
    let [stiff, soft] = [0.0025, 0.04].map(|limit| {
        let run = on_cpu(&column(40, &format!("max_overlap = {limit}, sleep = false,"), ""), 300);
        assert!((0.5 * limit..limit).contains(&run.mean_overlap()), "{}", run.mean_overlap());
        run.last().substeps
    });
    assert!(stiff >= 3 * soft, "{stiff} and {soft} substeps");
}

#[test]
fn a_disc_bears_a_thousand_times_its_mass() {
    let heavy = "[[particle]]\nposition = [1, 1.6]\nradius = 0.5\nmass = 1000";
    let scene = format!(
        "world.size = [2, 4]\nmaterials.default.restitution = 0\n{}{heavy}",
        discs([[1.0, 0.5, 0.5, 0.0, 0.0]])
    );
    let run = on_cpu(&scene, 300);
    near(run.particles[0].position[1], 0.5, 0.01);
    near(run.particles[1].position[1], 1.5, 0.02);
    below(run.rms_speed(), 1e-3);
}

#[test]
fn a_bed_bears_grains_of_a_thousand_times_the_mass() {
    let run = on_cpu(
        "world.size = [1, 4]
         fill = [{ count = 80, radius = 0.05, mass = 1, region = { rect = [0, 0, 1, 1.2] } },
                 { count = 30, radius = 0.05, mass = 1000, region = { rect = [0, 1.2, 1, 2] } }]",
        360,
    );
    below(run.mean_overlap(), 0.01);
    below(run.rms_speed(), 0.02);
}

#[test]
fn a_pile_of_boulders_and_sand_rests_stiff() {
    let scene =
        "world.size = [2, 5]\nfill = [{ count = 20, radius = [0.1, 0.2] }, { count = 500, radius = [0.03, 0.05] }]";
    let run = on_cpu(scene, 480);
    below(run.mean_overlap(), 0.01);
    below(run.rms_speed(), 0.02);
}

#[test]
fn an_elastic_pile_that_something_else_cools_is_not_crushed() {
    let rough = column(55, "", "restitution = 1, friction = 0.5");
    let dragged = column(55, "", "restitution = 1") + "\nfield = [{ drag = 2 }]";
    let on_felt = column(55, "wall_material = 'felt',", "restitution = 1") + "\nmaterials.felt.restitution = 0";
    for scene in [rough, dragged, on_felt] {
        let run = on_cpu(&scene, 360);
        below(run.log.iter().map(|frame| frame.max_overlap).fold(0.0, f64::max), 0.15);
        below(run.peak_energy(), energy(&run.log[0]) * 1.000_1);
    }
}

#[test]
fn a_stack_at_restitution_1_rests() {
    let stack =
        discs((0..400).map(|at| [0.05 + 0.1 * f64::from(at % 10), 0.05 + 0.1 * f64::from(at / 10), 0.05, 0.0, 0.0]));
    let run = on_cpu(&format!("world.size = [1, 8]\nmaterials.default.restitution = 1\n{stack}"), 240);
    below(run.mean_overlap(), 0.01);
    below(run.rms_speed(), 0.02);
    below(run.peak_energy(), energy(&run.log[0]) * 1.000_01);
}

#[test]
fn dense_scenes_at_restitution_1_keep_their_energy_and_their_distance() {
    let jam = weightless(
        "size = [2, 2],",
        "restitution = 1,",
        "fill = [{ count = 425, radius = 0.05, velocity_spread = 1 }]",
    );
    for scene in [jam, column(40, "", "restitution = 1")] {
        let run = on_cpu(&scene, 120);
        near(energy(run.last()) / energy(&run.log[0]), 1.0, 1e-4);
        below(run.log.iter().map(|frame| frame.max_overlap).fold(0.0, f64::max), 0.05);
    }
}

#[test]
fn a_disc_rolls_or_slips_down_a_slope() {
    let (sin, cos) = 20_f64.to_radians().sin_cos();
    for (friction, rate) in [(0.5, G * sin * 2.0 / 3.0), (0.05, G * (sin - 0.05 * cos))] {
        let world = format!("world = {{ size = [20, 1], gravity = [{}, {}] }}", G * sin, -G * cos);
        let material = format!("materials.default = {{ restitution = 0, friction = {friction} }}");
        let run = on_both(&format!("{world}\n{material}\n{}", discs([[1.0, 0.05, 0.05, 0.0, 0.0]])), 60);
        near(run.particles[0].velocity[0], rate, 1e-3 * rate);
    }
}

#[test]
fn rolling_friction_stops_a_disc() {
    let scene =
        "world = { size = [10, 1], sleep = false }\nmaterials.default = { friction = 0.8, rolling_friction = 0.1 }
                 particle = [{ position = [1, 0.05], radius = 0.05, velocity = [1, 0], spin = -20 }]";
    // It stops after 1.5 s, and then rocks on its springs for a second or so.
    let run = on_both(scene, 210);
    near(run.particles[0].position[0], 1.0 + 1.0 / (2.0 * 0.1 * G * 2.0 / 3.0), 0.01);
    below(run.last().kinetic_energy / run.log[0].kinetic_energy, 1e-8);
}

#[test]
fn a_rough_heap_stands_and_does_not_creep() {
    let mut simulation = start(
        "world.size = [12, 4]\nmaterials.default = { restitution = 0.1, friction = 0.7, rolling_friction = 0.3 }
         fill = [{ count = 500, radius = [0.035, 0.05], region = { rect = [5, 0, 7, 2.2] } }]",
        Backend::Cpu,
    );
    let (settled, later) = (go_on(&mut simulation, 360), go_on(&mut simulation, 600));
    let top = later.particles.iter().map(|particle| particle.position[1]).fold(0.0, f64::max);
    // Six seeds give 0.94 to 1.01 m, so any change of rounding could take it under 1 m.
    assert!(top > 0.9, "the heap is {top} m high; a flat bed would be 0.3 m");
    for (before, after) in settled.particles.iter().zip(&later.particles) {
        near(after.position[0], before.position[0], 1e-3);
    }
}

#[test]
fn a_scene_behaves_alike_at_any_scale() {
    // Lengths are multiplied by `length` and times by `time`; so is everything made of them.
    let scaled = |length: f64, time: f64| {
        let (side, gravity, rate, spread) = (1.5 * length, -G * length / (time * time), 60.0 / time, length / time);
        let scene = format!(
            "world = {{ size = [{side:e}, {side:e}], gravity = [0, {gravity:e}], frame_rate = {rate:e} }}
             materials.default = {{ friction = 0.3, rolling_friction = 0.05 }}
             fill = [{{ count = 150, radius = [{:e}, {:e}], velocity_spread = {spread:e} }}]",
            0.04 * length,
            0.05 * length
        );
        let run = on_cpu(&scene, 300);
        let height = run.particles.iter().map(|particle| particle.position[1]).sum::<f64>() / 150.0 / length;
        below(run.rms_speed() / spread, 0.01);
        (height, run.mean_overlap(), run.last().substeps, run.hash)
    };
    let (height, overlap, substeps, hash) = scaled(1.0, 1.0);
    // A power of two changes no bit of the solver's state.
    assert_eq!(scaled(1024.0, 0.125).3, hash);
    for (length, time) in [(1e-3, 1.0), (1e3, 1.0), (1e-9, 1e-12), (1e9, 1e6)] {
        let other = scaled(length, time);
        near(other.0, height, 0.04 * height);
        near(other.1, overlap, 0.3 * overlap);
        assert!(other.2.abs_diff(substeps) <= 2);
    }
}
