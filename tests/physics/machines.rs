//! Obstacles that move.

use carom::Pose;

use super::*;

fn piston(more: &str) -> String {
    let rest =
        discs([[1.0, 1.0, 0.1, 0.0, 0.0]]) + "[[obstacle]]\nname = 'piston'\nshape.rect = [0, 0, 0.2, 2]\n" + more;
    weightless("size = [20, 2],", "restitution = 1,", &rest)
}

#[test]
fn a_piston_hands_on_twice_its_speed_and_takes_the_recoil() {
    let run = on_both(&piston("velocity = [2, 0]"), 60);
    near(run.particles[0].velocity[0], 4.0, 1e-4);
    near(run.particles[0].position[0], 1.0 + 4.0 * 0.65, 1e-3);
    near(run.log.iter().map(|frame| frame.obstacles[0].force[0] / 60.0).sum(), -4.0, 1e-4);
}

#[test]
fn a_piston_halts_at_its_stop() {
    let mut simulation = start(&piston("velocity = [2, 0]\nstops.x = [0, 0.5]"), Backend::Cpu);
    assert_eq!(go_on(&mut simulation, 60).particles[0].velocity, [0.0; 2]);
    assert_eq!(simulation.obstacle_pose(0).unwrap(), Some(Pose::new([0.6, 1.0], 0.0)));
}

#[test]
fn a_paddle_strikes_at_the_speed_of_its_arm() {
    // At 1 rad/s it meets the disc after half a radian, 2 m out.
    let (sin, cos) = 0.5_f64.sin_cos();
    let rest = discs([[3.0 + 2.0 * cos - 0.1 * sin, 3.0 + 2.0 * sin + 0.1 * cos, 0.1, 0.0, 0.0]]);
    let rest = rest + "[[obstacle]]\nname = 'arm'\nshape.chain = [[3, 3], [5.5, 3]]\npivot = [3, 3]\nspin = 1";
    let run = on_cpu(&weightless("size = [8, 8],", "restitution = 1,", &rest), 45);
    near(run.particles[0].velocity[0], -4.0 * sin, 0.02);
    near(run.particles[0].velocity[1], 4.0 * cos, 0.02);
    near(run.log.iter().map(|frame| frame.obstacles[0].torque / 60.0).sum(), -8.0, 0.05);
}

#[test]
fn a_belt_gives_a_disc_a_third_of_its_speed() {
    let scene = "world.size = [20, 2]\nmaterials.default = { restitution = 0, friction = 0.5 }
        particle = [{ position = [1, 0.6], radius = 0.1 }]\nobstacle = [{ shape.rect = [0, 0, 20, 0.5], conveyor = 3 }]";
    let disc = on_cpu(scene, 90).particles[0];
    near(disc.velocity[0], 1.0, 0.005);
    near(disc.spin, 20.0, 0.1);
}

#[test]
fn a_shaken_or_turning_container_keeps_every_particle() {
    let square = "chain = [[1, 1], [2, 1], [2, 2], [1, 2], [1, 1]]";
    for (shape, motion) in [
        (square, "oscillate = { amplitude = [0.1, 0.3], frequency = 9 }"),
        (square, "spin = 25"),
        ("ring = [1.5, 1.5, 0.6]", "spin = 6\noscillate = { amplitude = [0.02, 0], frequency = 59 }"),
        (
            square,
            "keyframes = [{ time = 0.02, offset = [0.6, 0], angle = 1 }, { time = 0.1, offset = [0, 0] }]\nloop = true",
        ),
    ] {
        let scene = format!(
            "world = {{ size = [3, 3], edges = 'open' }}\nmaterials.default = {{ restitution = 0.5, friction = 0.3 }}
             fill = [{{ count = 150, radius = [0.02, 0.035], region.circle = [1.5, 1.5, 0.5] }}]
             [[obstacle]]\nshape.{shape}\n{motion}"
        );
        let run = on_cpu(&scene, 90);
        assert_eq!((run.particles.len(), run.last().crushed), (150, 0), "{motion}");
    }
}

#[test]
fn a_particle_with_no_room_is_counted() {
    for floor in ["", "{ shape.circle = [1, 0, 0.2] },"] {
        let scene = format!(
            "world.size = [2, 2]\nparticle = [{{ position = [1, 0.3], radius = 0.1 }}]
            obstacle = [{floor} {{ shape.chain = [[0, 0.5], [2, 0.5]], velocity = [0, -1] }}]"
        );
        assert!(on_cpu(&scene, 60).log.iter().any(|frame| frame.crushed > 0), "{floor}");
    }
}

#[test]
fn the_library_steers_a_fixed_obstacle_and_wakes_the_world() {
    let scene =
        "world.size = [6, 2]\nmaterials.default.restitution = 0\nparticle = [{ position = [1, 0.1], radius = 0.1 }]
        obstacle = [{ name = 'plough', shape.rect = [0, 0, 0.2, 1], pivot = [0.2, 0] }]";
    let [cpu, gpu] = [Backend::Cpu, Backend::Gpu].map(|backend| {
        let mut simulation = start(scene, backend);
        go_on(&mut simulation, 150);
        assert_eq!((simulation.substeps(), simulation.obstacles_named("plough")), (0, vec![0]));
        simulation.drive_obstacle(0, [1.0, 0.0], 0.0).unwrap();
        near(go_on(&mut simulation, 60).particles[0].velocity[0], 1.0, 1e-3);
        simulation.move_obstacle(0, Pose::new([3.0, 0.0], 0.0)).unwrap();
        let run = go_on(&mut simulation, 1);
        assert_eq!(simulation.obstacle_pose(0).unwrap(), Some(Pose::new([3.0, 0.0], 0.0)));
        assert!(run.particles[0].position[0] > 3.05);
        assert!(
            simulation.drive_obstacle(0, [1e9, 0.0], 0.0).is_err()
                && simulation.drive_obstacle(1, [0.0; 2], 0.0).is_err()
        );
        run.hash
    });
    assert_eq!(cpu, gpu);
}

#[test]
fn a_machine_too_fast_for_the_substeps_is_refused_with_the_number_it_needs() {
    let error = Scene::from_toml(&piston("velocity = [20, 0]").replace("size =", "substeps = 2, size =")).unwrap_err();
    assert!(error.to_string().contains("`piston`") && error.to_string().contains("needs 5 substeps"), "{error}");
}

#[test]
fn a_smooth_spinner_does_only_the_work_of_its_torque() {
    for shape in ["circle = [1.5, 1.5, 0.5]", "rect = [1, 1.4, 2, 1.6]"] {
        let rest =
            discs([[0.3, 1.85, 0.05, 3.0, 0.0]]) + &format!("[[obstacle]]\nname = 'rotor'\nshape.{shape}\nspin = 3");
        let run = on_cpu(&weightless("size = [3, 3],", "restitution = 1,", &rest), 900);
        let work: f64 = run.log.iter().map(|frame| -3.0 * frame.obstacles[0].torque / 60.0).sum();
        near(run.last().kinetic_energy / (4.5 + work), 1.0, 1e-3);
    }
}

#[test]
fn each_of_many_machines_is_met() {
    // The pistons rise through a periodic seam, and every disc must ride on its own.
    let riders = discs((0..70).map(|index| [0.25 + 0.5 * f64::from(index), 1.8, 0.1, 0.0, 0.0]));
    let rest = riders
        + "[[obstacle]]\nshape.rect = [0.1, 1.3, 0.4, 1.5]\nvelocity = [0, 1]\nrepeat = { count = [70, 1], step = [0.5, 0] }";
    let run = on_both(&weightless("size = [35, 2], edges = 'periodic',", "restitution = 0,", &rest), 60);
    run.particles.iter().for_each(|rider| near(rider.position[1], 0.6, 1e-3));
}
