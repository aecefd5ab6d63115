//! Fields that are sampled from a grid, and a program's own WGSL force.

use carom::{Error, Keys, Setting};

use super::*;

fn still(position: [f64; 2]) -> String {
    weightless("size = [10, 10],", "", &discs([[position[0], position[1], 0.1, 0.0, 0.0]]))
}

fn grid(values: impl IntoIterator<Item = [f64; 2]>, columns: u32) -> Keys {
    Keys::new()
        .set("grid.columns", columns)
        .set("grid.values", Setting::samples(values))
        .set("region.rect", [0, 0, 10, 10])
}

#[test]
fn a_grid_of_a_linear_force_is_a_spring() {
    // Its 4 by 3 samples span the world, from the lower left corner.
    let spring = (0..12).map(|at| [-4.0 * (f64::from(at % 4) * 10.0 / 3.0 - 5.0), -(f64::from(at / 4) * 5.0 - 5.0)]);
    let [cpu, gpu] = [Backend::Cpu, Backend::Gpu].map(|backend| {
        let mut simulation = start(&still([7.0, 8.0]), backend);
        simulation.set_fields([grid(spring.clone(), 4)]).unwrap();
        go_on(&mut simulation, 30);
        let mut simulation = restored(&mut simulation);
        let run = go_on(&mut simulation, 30);
        near(run.particles[0].position[0], 5.0 + 2.0 * 2.0_f64.cos(), 2e-3);
        near(run.particles[0].position[1], 5.0 + 3.0 * 1.0_f64.cos(), 2e-3);
        run.hash
    });
    assert_eq!(cpu, gpu);
}

#[test]
fn a_grid_with_a_rate_is_a_wind_that_can_change_in_every_frame() {
    let [cpu, gpu] = [Backend::Cpu, Backend::Gpu].map(|backend| {
        let mut simulation = start(&still([5.0, 5.0]), backend);
        for frame in 1..=20 {
            let wind = [0.1 * f64::from(frame), -1.0];
            simulation.set_fields([grid(vec![wind; 2 * frame as usize + 2], 2).set("grid.rate", 3000)]).unwrap();
            simulation.step().unwrap();
        }
        let run = go_on(&mut simulation, 0);
        near(run.particles[0].velocity[0], 2.0, 1e-3);
        for (wrong, cause) in [(grid([[0.0; 2]; 5], 2), "rows"), (grid([[f64::NAN; 2]; 4], 2), "finite")] {
            let message = simulation.set_fields([wrong]).unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
        run.hash
    });
    assert_eq!(cpu, gpu);
}

fn forced(source: &str, peak: f64, backend: Backend) -> carom::Result<Simulation> {
    Simulation::new(
        &Scene::from_toml(&still([7.0, 5.0]))?,
        Options::default().backend(backend).wgsl_force(source, peak),
    )
}

#[test]
fn a_wgsl_force_acts_in_si_units_up_to_its_peak() {
    let source = "fn user_acceleration(it: ForceInput) -> vec2f {
        return vec2f(-it.values[0].x * (it.position.x - 5.0) / it.mass, it.time * it.radius);
    }";
    let mut simulation = forced(source, 10.0, Backend::Gpu).unwrap();
    simulation.set_force_values([[4.0; 4]; 4]).unwrap();
    let particle = go_on(&mut simulation, 60).particles[0];
    near(particle.position[0], 5.0 + 2.0 * 2.0_f64.cos(), 2e-3);
    near(particle.velocity[1], 0.05, 1e-4);
    assert_eq!(simulation.capped(), 0);
    simulation.set_force_values([[4000.0; 4]; 4]).unwrap();
    near(go_on(&mut simulation, 3).particles[0].velocity[0], particle.velocity[0] + 0.5, 1e-3);
    assert!(simulation.capped() > 0);
}

#[test]
fn a_wrong_wgsl_force_is_refused_with_its_cause() {
    let right = "fn user_acceleration(it: ForceInput) -> vec2f { return it.velocity; }";
    for (source, peak, backend, cause) in [
        (right, 1.0, Backend::Cpu, "GPU"),
        (right, f64::NAN, Backend::Gpu, "peak"),
        (&right.replace("velocity", "wings"), 1.0, Backend::Gpu, "wings"),
        (&format!("{right} fn add() {{}}"), 1.0, Backend::Gpu, "`add`"),
        ("", 1.0, Backend::Gpu, "user_acceleration"),
    ] {
        let error = forced(source, peak, backend).unwrap_err();
        assert!(matches!(&error, Error::Input(message) if message.contains(cause)), "{error}");
    }
}
