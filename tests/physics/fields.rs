//! Attractors, vortices, wind, drag, and gravity that turns.

use super::*;

fn in_field(field: &str, disc: [f64; 5], frames: u32) -> Run {
    on_both(&weightless("size = [20, 20],", "", &format!("field = [{field}]\n{}", discs([disc]))), frames)
}

#[test]
fn an_orbit_closes_and_keeps_its_energy() {
    // One turn of radius 3 m in 2 s.
    let speed = 3.0 * std::f64::consts::PI;
    let attractor =
        format!("{{ attractor = {{ centre = [10, 10], strength = {}, softening = 1e-3 }} }}", 3.0 * speed * speed);
    let run = in_field(&attractor, [13.0, 10.0, 0.1, 0.0, speed], 120);
    near(run.particles[0].position[0], 13.0, 1e-3);
    near(run.particles[0].position[1], 10.0, 1e-3);
    near(energy(run.last()), energy(&run.log[0]), 1e-3);
}

#[test]
fn a_repeller_turns_potential_into_speed() {
    let run = in_field(
        "{ attractor = { centre = [10, 10], strength = -8, softening = 1 } }",
        [11.0, 10.0, 0.1, 0.0, 0.0],
        90,
    );
    let potential = |distance: f64| 8.0 / distance.hypot(1.0);
    near(run.last().kinetic_energy, potential(1.0) - potential(run.particles[0].position[0] - 10.0), 1e-3);
    near(energy(run.last()), energy(&run.log[0]), 1e-3);
}

#[test]
fn a_vortex_drives_anticlockwise() {
    let run =
        in_field("{ vortex = { centre = [10, 10], strength = 5, softening = 1 } }", [12.0, 10.0, 0.1, 0.0, 0.0], 3);
    near(run.particles[0].velocity[1], 2.0 * 0.05, 1e-5);
}

#[test]
fn wind_and_drag_act_exponentially_and_never_overshoot() {
    let run = in_field("{ wind = { velocity = [3, 0], rate = 1 } }, { drag = 0.5 }", [2.0, 10.0, 0.1, 0.0, 1.0], 60);
    near(run.particles[0].velocity[0], 2.0 * (1.0 - (-1.5_f64).exp()), 1e-4);
    near(run.particles[0].velocity[1], (-1.5_f64).exp(), 1e-4);
    let stiff = in_field("{ drag = 1e6 }", [2.0, 10.0, 0.1, 1.0, 0.0], 1);
    near(stiff.particles[0].velocity[0], 0.0, 1e-6);
}

#[test]
fn a_field_acts_only_in_its_region() {
    // Drag takes its rate off the speed for each metre crossed.
    for region in ["rect = [4, 0, 6, 20]", "circle = [5, 10, 1]"] {
        let run = in_field(&format!("{{ drag = 1, region = {{ {region} }} }}"), [3.0, 10.0, 0.1, 5.0, 0.0], 60);
        near(run.particles[0].velocity[0], 3.0, 0.02);
    }
}

#[test]
fn a_ball_of_grains_round_an_attractor_stiffens_itself() {
    let rest = "field = [{ attractor = { centre = [4, 4], strength = 30, softening = 0.3 } }, { drag = 1 }]
                fill = [{ count = 600, radius = [0.04, 0.05], region = { circle = [4, 4, 3] } }]";
    let run = on_cpu(&weightless("size = [8, 8],", "", rest), 480);
    below(run.mean_overlap(), 0.01);
    below(run.rms_speed(), 0.02);
}

#[test]
fn a_sharp_attractor_does_not_crowd_particles_far_from_it() {
    let rest = "field = [{ attractor = { centre = [20, 20], strength = 50, softening = 1e-3 } }]
                fill = [{ count = 7000, radius = 0.02, region = { rect = [0, 0, 40, 10] } }]";
    assert_eq!(on_both(&weightless("size = [40, 40],", "", rest), 2).last().count, 7000);
}

#[test]
fn a_field_that_would_overflow_is_refused() {
    for (field, cause) in [
        ("attractor = { centre = [5, 5], strength = 50, softening = 1e-25 }", "softening"),
        ("attractor = { centre = [5, 5], strength = 1e25, softening = 1 }", "strength"),
        ("vortex = { centre = [1e20, 5], strength = 1, softening = 1 }", "centre"),
        ("wind = { velocity = [1e30, 0], rate = 1 }", "speed limit"),
        ("drag = 1e30", "rate"),
    ] {
        let refusal =
            Scene::from_toml(&format!("world.size = [10, 10]\nfield = [{{ drag = 1 }}, {{ {field} }}]")).unwrap_err();
        let first_line = refusal.to_string().lines().next().unwrap().to_owned();
        assert!(first_line.contains("field 1") && first_line.contains(cause), "{refusal}");
    }
}

#[test]
fn gravity_turns_by_itself_or_on_request() {
    let ball = discs([[10.0, 10.0, 0.1, 0.0, 0.0]]);
    let run = on_both(&format!("world = {{ size = [20, 20], gravity_spin = 1 }}\n{ball}"), 60);
    near(run.particles[0].velocity[0], G * (1.0 - 1_f64.cos()), 1e-2);
    near(run.particles[0].velocity[1], -G * 1_f64.sin(), 1e-2);

    let [cpu, gpu] = [Backend::Cpu, Backend::Gpu].map(|backend| {
        let mut simulation = start(&format!("world.size = [20, 20]\n{ball}"), backend);
        (0..30).for_each(|_| simulation.step().unwrap());
        assert!(simulation.set_gravity([f64::NAN, 0.0]).is_err());
        simulation.set_gravity([20.0, G]).unwrap();
        go_on(&mut simulation, 30)
    });
    assert_eq!(cpu.hash, gpu.hash);
    near(cpu.particles[0].velocity[0], 10.0, 1e-3);
    near(cpu.particles[0].velocity[1], 0.0, 1e-3);
}
