//! Emitters, sinks and lifetimes.

use super::*;

const SPOUT: &str = "[[emitter]]\nregion.rect = [1, 8, 3, 8.2]\nradius = 0.02\nvelocity = [0, -1]\n";

fn assert_accounted_for(run: &Run, initial: u64) {
    run.log
        .iter()
        .for_each(|frame| assert_eq!(frame.count, initial + frame.emitted - frame.removed, "in frame {}", frame.frame));
}

#[test]
fn an_emitter_keeps_its_rate_however_the_run_is_split() {
    let scene = weightless("size = [4, 10],", "", &format!("{SPOUT}rate = 47.3\nstart = 0.5\nstop = 4"));
    let whole = on_cpu(&scene, 300);
    whole.log.iter().for_each(|frame| assert_eq!(frame.emitted, (47.3 * (frame.time.min(4.0) - 0.5)) as u64));
    let mut simulation = start(&scene, Backend::Gpu);
    let split = [1, 2, 90, 7, 200].map(|frames| go_on(&mut simulation, frames).hash);
    assert_eq!(split[4], whole.hash);
}

#[test]
fn nothing_is_born_overlapping_and_a_blocked_emitter_owes() {
    let rest = "emitter = [{ region.rect = [1, 1, 1.5, 1.5], rate = 300, radius = [0.02, 0.04], count = 150 },
                           { region.circle = [1.5, 1.25, 0.2], rate = 300, radius = 0.03, count = 50 }]
                obstacle = [{ shape.circle = [1.2, 1.2, 0.1] }]";
    let mut simulation = start(&weightless("size = [4, 3],", "", rest), Backend::Cpu);
    let blocked = go_on(&mut simulation, 90);
    assert!(blocked.overlaps().is_empty());
    assert!(blocked.particles.iter().all(|p| (p.position[0] - 1.2).hypot(p.position[1] - 1.2) > 0.1 + p.radius));
    assert!(blocked.last().backlog > 50 && blocked.last().backlog + blocked.last().emitted == 200);
    simulation.set_gravity([0.0, -G]).unwrap();
    let cleared = go_on(&mut simulation, 120);
    assert_eq!((cleared.last().backlog, cleared.last().emitted), (0, 200));
}

#[test]
fn a_sink_takes_what_enters_and_ids_are_not_used_again() {
    let rest = format!("{SPOUT}rate = 100\n[[sink]]\nname = 'drain'\nregion.rect = [0, 0, 4, 6.1]");
    let run = on_cpu(&weightless("size = [4, 10],", "", &rest), 300);
    near(run.particles.len() as f64, 200.0, 4.0);
    assert_eq!((run.particles.last().unwrap().id, run.last().obstacles[0].entered), (499, run.last().removed));
    assert!(run.particles.iter().all(|particle| particle.position[1] > 6.1 && particle.id > 280));
    assert_accounted_for(&run, 0);
}

#[test]
fn a_thin_sink_takes_a_bullet_but_not_a_particle_whose_rim_grazes_it() {
    let rest = discs([[1.0, 1.0, 0.1, 300.0, 0.0], [1.0, 1.55, 0.1, 300.0, 0.0]])
        + "[[sink]]\nregion.rect = [3, 0.5, 3.001, 1.5]";
    let run = on_cpu(&weightless("size = [20, 2], substeps = 1,", "", &rest), 1);
    assert_eq!(run.particles.iter().map(|particle| particle.id).collect::<Vec<_>>(), [1]);
}

#[test]
fn lifetimes_count_from_birth() {
    for (lifetime, frames) in [(0.5, 30), (0.001, 1)] {
        let rest = format!(
            "fill = [{{ count = 5, radius = 0.02, lifetime = 1 }}, {{ count = 3, radius = 0.02 }}]\n{SPOUT}rate = 120\nlifetime = {lifetime}"
        );
        let run = on_both(&weightless("size = [4, 10],", "", &rest), 70);
        let alive = |frame: u64| 3 + if frame <= 60 { 5 } else { 0 } + 2 * frame.min(frames);
        run.log.iter().for_each(|frame| assert_eq!(frame.count, alive(frame.frame), "in frame {}", frame.frame));
        assert_accounted_for(&run, 8);
    }
}

#[test]
fn storage_grows_and_shrinks_without_a_trace() {
    let scene = "world = { size = [12, 4], edges = { bottom = 'open' }, substeps = 4 }
        emitter = [{ region.rect = [0, 1, 12, 4], rate = 60000, count = 9000, radius = 0.01 },
                   { region.rect = [0, 1, 12, 4], rate = 60, radius = 0.01 }]";
    let run = on_both(scene, 70);
    assert!(run.log.iter().any(|frame| frame.count > 8000) && run.last().count < 100);
    assert_accounted_for(&run, 0);
}

#[test]
fn crowding_favours_no_size_and_no_emitter_and_spares_ghosts() {
    let rest = "emitter = [{ region.rect = [1, 1, 2, 1.3], rate = 500, radius = [0.01, 0.1], velocity = [0, 9] },
                           { region.rect = [1, 1, 2, 1.3], rate = 10, radius = 0.1, velocity = [0, 9], mass = 7 },
                           { region.rect = [1, 1, 1.1, 1.1], rate = 300, radius = 0.1, collides_with = [], mass = 9, velocity = [0, 9] }]";
    let run = on_cpu(&weightless("size = [3, 50],", "", rest), 300);
    let of_mass = |mass: f64| run.particles.iter().filter(|particle| particle.mass == mass).count();
    assert!(of_mass(7.0) >= 48 && of_mass(9.0) == 1500, "{} and {}", of_mass(7.0), of_mass(9.0));
    let radii: Vec<f64> =
        run.particles.iter().filter(|particle| particle.mass < 1.0).map(|particle| particle.radius).collect();
    near(radii.iter().sum::<f64>() / radii.len() as f64, 0.055, 3.0 * 0.026 / (radii.len() as f64).sqrt());
}
