//! Forces that do not depend on the substep, overlap that is held under any load, and a warning where it cannot be.

use super::*;

const SILO: &str = "world = { size = [1, 9], sleep = false }
    materials.default = { restitution = 0.3, friction = 0.5 }
    fill = [{ count = 400, radius = [0.04, 0.06], region.rect = [0, 0, 1, 5.4] }]\n";

fn floor_force(frame: &Measurement) -> f64 {
    frame.wall_forces[2][1]
}

fn greatest(log: &[Measurement], of: impl Fn(&Measurement) -> f64) -> f64 {
    log.iter().map(of).fold(f64::MIN, f64::max)
}

/// A lid that sinks by 0.5 m between 2 s and 4 s, on grains that are then a little short of room.
fn lidded(more: &str) -> String {
    format!(
        "world.size = [1.5, 4]\nmaterials.default.friction = 0.5
         fill = [{{ count = 250, radius = [0.04, 0.06], region.rect = [0, 0, 1.5, 2.1] }}]
         [[obstacle]]\nname = 'lid'\nshape.rect = [0, 2.1, 1.5, 2.4]
         keyframes = [{{ time = 2, offset = [0, 0] }}, {{ time = 4, offset = [0, -0.53] }}]\n{more}"
    )
}

fn paddle(height: f64, start: f64) -> String {
    format!(
        "[[obstacle]]\nshape.capsule = [0.2, {height}, 0.8, {height}, 0.05]
         keyframes = [{{ time = {start}, angle = 0 }}, {{ time = {}, angle = 150 }}]\n",
        start + 1.5
    )
}

#[test]
fn nothing_fast_and_far_away_changes_the_force_on_a_floor() {
    let bullet = "[[emitter]]\nregion.rect = [0.4, 8, 0.6, 8.2]\nrate = 60\nstart = 5\ncount = 1\nradius = 0.05
                  velocity = [300, 0]\nlifetime = 0.3\n";
    for far in [paddle(8.0, 5.0), bullet.into()] {
        let log = on_cpu(&(SILO.to_string() + &far), 480).log;
        assert!(greatest(&log[300..], |frame| frame.substeps.into()) > 1.5 * f64::from(log[295].substeps));
        below(greatest(&log[295..], |frame| (floor_force(frame) / floor_force(&log[295]) - 1.0).abs()), 0.02);
    }
}

#[test]
fn a_lid_presses_alike_beside_a_fast_machine_and_no_harder_once_it_stops() {
    let [alone, beside] = [String::new(), paddle(3.3, 2.8)].map(|more| {
        let log = on_cpu(&lidded(&more), 420).log;
        let force = |frame: &Measurement| frame.obstacles[0].force[1];
        assert!(force(&log[240]) > 20.0, "the lid presses with {} N", force(&log[240]));
        below(greatest(&log[240..], force), 1.05 * force(&log[240]));
        force(&log[420])
    });
    near(beside / alone, 1.0, 0.3);
}

#[test]
fn a_checkpoint_keeps_its_forces_when_it_is_made_stiffer_or_softer() {
    let mut simulation = start(SILO, Backend::Cpu);
    let before = floor_force(go_on(&mut simulation, 360).last());
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("silo.carom");
    simulation.snapshot().unwrap().save(&path).unwrap();
    for setting in ["world.max_overlap=0.002", "world.substeps=200", "world.max_overlap=0.03"] {
        let scene = Scene::load_with(&path, &carom::Overrides::default().set(setting)).unwrap();
        let mut resumed = Simulation::new(&scene, Options::default().backend(Backend::Cpu).measure(true)).unwrap();
        let run = go_on(&mut resumed, 90);
        assert_ne!(run.last().substeps, simulation.substeps());
        near(floor_force(run.last()) / before, 1.0, 0.01);
    }
}

#[test]
fn grains_rest_on_an_attractor() {
    let rest = "fill = [{ count = 500, radius = 0.05 }]\nfield = [{ attractor = { centre = [3.5, 3.5], strength = 50, softening = 0.2 } }]";
    let mut simulation = start(&weightless("size = [7, 7],", "", rest), Backend::Cpu);
    let log = go_on(&mut simulation, 300).log;
    below(greatest(&log[90..], |frame| frame.mean_overlap), 0.02);
    below(
        log.iter().zip(&log[15..]).map(|(a, b)| energy(b) - energy(a)).fold(0.0, f64::max),
        0.01 * energy(&log[0]).abs(),
    );
    assert_eq!(simulation.overlap_warning(), None);
}

#[test]
fn a_steered_crowd_keeps_its_distance() {
    for speed in [0.3, 1.5] {
        let mut simulation =
            start(&weightless("size = [3, 3],", "", "fill = [{ count = 400, radius = 0.05 }]"), Backend::Cpu);
        let mut worst = 0.0_f64;
        for frame in 0..300 {
            let mut run = go_on(&mut simulation, 1);
            worst = worst.max(if frame > 30 { run.last().mean_overlap } else { 0.0 });
            for particle in &mut run.particles {
                let way = particle.position.map(|at| 1.5 - at);
                particle.velocity = way.map(|part| speed * part / way[0].hypot(way[1]).max(0.05));
            }
            simulation.set_particles(&run.particles).unwrap();
        }
        below(worst, 0.025);
    }
}

#[test]
fn a_pile_stiffens_when_gravity_grows() {
    let mut simulation = start(SILO, Backend::Cpu);
    go_on(&mut simulation, 240);
    simulation.set_gravity([0.0, -20.0 * G]).unwrap();
    below(go_on(&mut simulation, 120).mean_overlap(), 0.02);
}

#[test]
fn a_pile_that_is_deeper_than_foreseen_rises_to_the_limit() {
    let tube = "world.size = [8, 6]\nobstacle = [{ shape.chain = [[3.6, 6], [3.6, 0], [4.4, 0], [4.4, 6]] }]\n";
    let filled = "fill = [{ count = 350, radius = [0.04, 0.05], region.rect = [3.6, 0, 4.4, 5.5] }]";
    let poured = "emitter = [{ region.rect = [3.7, 5, 4.3, 5.8], rate = 90, count = 350, radius = [0.04, 0.05] }]";
    for scene in [
        tube.to_string() + filled,
        tube.to_string() + poured,
        format!("world = {{ size = [0.8, 6], origin = [3.6, 0] }}\n{poured}"),
    ] {
        below(on_cpu(&scene, 540).mean_overlap(), 0.01);
    }
}

#[test]
fn a_press_that_leaves_no_room_makes_no_energy_and_is_reported() {
    let scene = "world.size = [1, 2]\nfill = [{ count = 60, radius = 0.05, region.rect = [0, 0, 1, 1] }]
        obstacle = [{ shape.rect = [0, 1.1, 1, 1.4], velocity = [0, -0.2], stops.y = [-0.95, 0] }]";
    for seed in 1..=8 {
        let mut simulation = start(&format!("world.seed = {seed}\n{scene}"), Backend::Cpu);
        let run = go_on(&mut simulation, 420);
        below(greatest(&run.log[300..], |frame| frame.kinetic_energy), 2.0);
        assert!(run.particles.iter().all(|it| it.position[1] < 0.15), "a grain slipped between the press and a wall");
        assert!(simulation.overlap_warning().unwrap().contains("less room"));
    }
    // Faster and farther, so that centres reach the walls and the press.
    let crush = on_both(&scene.replace("-0.2]", "-2]").replace("-0.95", "-1.03"), 45);
    assert!(crush.log.iter().any(|frame| frame.crushed > 0));
}

#[test]
fn a_warning_names_the_cause_of_overlap() {
    let crammed =
        discs((0..40).map(|at| [0.1 + 0.002 * f64::from(at), 0.1 + 0.003 * f64::from(at % 7), 0.05, 0.0, 0.0]));
    for (scene, cause) in [
        (SILO.replace("sleep", "substeps = 2, sleep"), "world.substeps = 2"),
        (weightless("size = [0.3, 0.3],", "", &crammed), "wedged"),
        (weightless("size = [0.3, 0.3],", "restitution = 1,", &crammed), "wedged"),
    ] {
        let mut simulation = start(&scene, Backend::Cpu);
        go_on(&mut simulation, 180);
        let warning = simulation.overlap_warning().unwrap();
        assert!(warning.contains(cause), "{warning}");
    }
    let mut simulation = start(SILO, Backend::Cpu);
    go_on(&mut simulation, 180);
    assert_eq!(simulation.overlap_warning(), None);
}

#[test]
fn a_heavy_disc_does_not_bounce_on_a_light_one() {
    for (mass, restitution, most) in [(100, 0.0, 0.2), (1000, 0.0, 0.2), (20, 0.0, 0.3), (100, 0.3, 0.8)] {
        let scene = format!(
            "world.size = [2, 2]\nmaterials.default.restitution = {restitution}
             particle = [{{ position = [1, 0.1], radius = 0.1, mass = 1 }},
                         {{ position = [1, 0.31], radius = 0.1, mass = {mass}, velocity = [0, -2] }}]"
        );
        let mut simulation = start(&scene, Backend::Cpu);
        below((0..60).map(|_| go_on(&mut simulation, 1).particles[1].velocity[1]).fold(0.0, f64::max), most);
        // Position correction lifts it back out, in a time that goes with its mass.
        near(go_on(&mut simulation, 5 * mass).particles[1].position[1], 0.3, 0.008);
    }
}

#[test]
fn a_rammed_row_keeps_its_order_or_counts_the_swap() {
    let mut swaps = 0;
    for substeps in ["'auto'", "1", "4"] {
        for (speed, mass, restitution) in
            [(100, 100, 0.0), (30, 1, 0.0), (300, 10, 0.3), (10, 1000, 0.0), (60, 30, 0.7)]
        {
            let row = discs((0..10).map(|ball| [100.2 + 0.11 * f64::from(ball), 0.5, 0.05, 0.0, 0.0]));
            let ram =
                format!("[[particle]]\nposition = [100, 0.5]\nradius = 0.05\nvelocity = [{speed}, 0]\nmass = {mass}\n");
            let (world, material) =
                (format!("size = [300, 1], substeps = {substeps},"), format!("restitution = {restitution},"));
            let mut simulation = start(&weightless(&world, &material, &(ram + &row)), Backend::Cpu);
            let is_in_order = go_on(&mut simulation, 20).particles.is_sorted_by_key(|ball| ball.position[0]);
            let is_excused = substeps != "'auto'" && restitution > 0.0 && simulation.crushed() > 0;
            assert!(is_in_order || is_excused, "{world} {material} {speed} m/s, {mass} kg");
            swaps += u32::from(!is_in_order);
        }
    }
    assert!(swaps > 0, "no row was rammed hard enough");
}
