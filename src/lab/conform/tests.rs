use super::*;
use crate::layout::impacts::{HUB, JAMMED, LONE, NOBODY, URGENT};
use crate::layout::stats::Counter;

fn sabotaged(right: &'static str, wrong: &'static str) -> Gpu {
    let mut gpu = Gpu::best().unwrap();
    gpu.sabotage = Some((right, wrong));
    gpu
}

fn first_mismatch(gpu: &Gpu, case: &str) -> Mismatch {
    let (scene, frames) = cases().unwrap().into_iter().find(|(scene, _)| scene.name() == case).unwrap();
    compare(gpu, &scene, frames, BroadPhase::Auto).unwrap().unwrap_err()
}

#[test]
fn a_wrong_impulse_is_traced_to_its_frame_stage_particle_and_field() {
    // The gap of 0.3 m closes at 0.85 m/s, in the 22nd frame.
    let scene = Scene::from_toml(
        "world = { size = [4, 2], gravity = [0, 0] }
         particle = [{ position = [3, 1], radius = 0.1 }, { position = [1, 1], radius = 0.1, velocity = [0.85, 0] },
                     { position = [1.5, 1], radius = 0.1 }]",
    );
    let gpu = sabotaged("add(1.0, surface.restitution)", "add(1.1, surface.restitution)");
    let Mismatch { frame, difference, within_tolerance, .. } =
        compare(&gpu, &scene.unwrap(), 40, BroadPhase::Auto).unwrap().unwrap_err();
    assert_eq!((frame, difference.stage, difference.particle, &*difference.field), (22, "resolve", Some(1), "vx"));
    assert!((difference.cpu - difference.gpu - 0.0425).abs() < 1e-5, "{difference}");
    assert!(!within_tolerance);
}

#[test]
fn an_error_in_the_last_bit_is_caught_and_called_small() {
    let mismatch = first_mismatch(&sabotaged("mul(STIFFNESS, ", "mul(0.42000002, "), "pile");
    assert_eq!(mismatch.difference.stage, "gather");
    assert!(mismatch.within_tolerance, "{mismatch:?}");
}

#[test]
fn a_lost_pair_and_a_wrong_total_are_caught() {
    // The pile is listed straight from the grid, and the giant's scene through pairs.
    for (right, wrong, case) in [
        ("other.id != visit.me.id", "other.id > visit.me.id", "pile"),
        ("cell.y + 1u < extent.y || wraps_y", "false", "giant"),
    ] {
        let lossy = first_mismatch(&sabotaged(right, wrong), case);
        assert_eq!((lossy.difference.stage, &*lossy.difference.field), ("lists", "number of neighbours"));
    }
    let miscounted = first_mismatch(&sabotaged("count(COUNTER_IMPACTS, 1u)", "count(COUNTER_IMPACTS, 2u)"), "gas");
    assert_eq!((miscounted.frame, miscounted.difference.stage), (1, "census"));
}

#[test]
fn a_fault_in_the_lean_kernel_is_caught_in_a_small_scene() {
    let mismatch = first_mismatch(&sabotaged("moved.position += steps;", "moved.position += steps + 1;"), "gas");
    assert_eq!((mismatch.frame, mismatch.difference.stage), (1, "gather"));
}

#[test]
fn a_fault_in_an_edit_or_a_query_is_caught() {
    for (right, wrong, stage) in [
        ("discs[slot] = item.disc;", "discs[slot] = item.disc; discs[slot].velocity.x = 0.01;", "edits"),
        ("if is_wanted {", "if is_wanted && slot % 2u == 0u {", "queries"),
    ] {
        let (scene, _) = cases().unwrap().swap_remove(0);
        let mismatch = compare(&sabotaged(right, wrong), &scene, 1, BroadPhase::Auto).unwrap().unwrap_err();
        assert_eq!((mismatch.difference.stage, mismatch.within_tolerance), (stage, false));
    }
}

#[test]
fn the_probe_passes_right_arithmetic_and_names_wrong() {
    assert!(probe::run(&Gpu::best().unwrap()).unwrap().is_empty());
    for (right, wrong, operation) in [
        ("sub(add(a, c), c)", "a", "(a + c) − c, not reordered"),
        ("sub(mul(add(a, c), 1.0), c)", "a", "(a + c) · 1 − c, not reordered"),
        ("mul(mul(a, 3.0), 0.4143)", "mul(a, 3.0 * 0.4143)", "(a · constant) · constant, not merged"),
        ("sub(add(a, 1.5), 1.5)", "a", "(a + constant) − constant, not cancelled"),
    ] {
        let faults = probe::run(&sabotaged(right, wrong)).unwrap();
        assert_eq!(faults.iter().map(|fault| fault.operation).collect::<Vec<_>>(), [operation]);
    }
}

/// A case that no longer reaches its feature would pass while checking nothing.
#[test]
fn the_cases_reach_the_solvers_rare_paths() {
    let counters = [
        Counter::Settled,
        Counter::Wedged,
        Counter::Impacts,
        Counter::Delayed,
        Counter::Capped,
        Counter::Removed,
        Counter::Crushed,
    ];
    let (mut counted, mut flags) = ([0; 7], 0);
    let (mut slipped, mut rolled, mut owed, mut stiffened) = (false, false, false, false);
    let (mut slept, mut softened, mut recovered, mut outgrew) = (false, false, false, false);
    let (mut dozed, mut pinched) = (false, false);
    for (scene, frames) in cases().unwrap() {
        let mut simulation = Simulation::on(&scene, Options::default(), None).unwrap();
        for _ in 0..frames {
            let before = simulation.snapshot().unwrap();
            let state = &before.state;
            slipped |= state.lists.entries.iter().any(|entry| entry.history.slip != 0.0);
            rolled |= state.lists.entries.iter().any(|entry| entry.history.roll != 0.0);
            owed |= state.discs.iter().any(|disc| disc.catch_up() > 0.0);
            simulation.step().unwrap();
            stiffened |= simulation.frame_input().params.rescale < 1.0 && !state.lists.entries.is_empty();
            let params = simulation.frame_input().params;
            softened |= params.softness < 0.5 && !state.lists.entries.is_empty();
            recovered |= params.retention < 1.0;
            // A GPU starts a body of one part with room for 12 contacts.
            outgrew |= before.run.body_contacts.iter().any(|contacts| contacts.len() > 16);
            slept |= simulation.substeps() == 0;
            dozed |= params.doze_speed > 0.0 && simulation.latest_stats().get(Counter::Impacts) > 0;
            pinched |= params.speck_mass > 0.0 && simulation.latest_stats().get(Counter::WorstCompression) > 0;
            let mut again = Simulation::restore_on(before, Options::default(), None).unwrap();
            let choices = again.trace(&simulation.frame_input(), 0).unwrap().choices;
            flags |= choices.into_iter().filter(|&choice| choice != NOBODY).fold(0, |all, choice| all | choice);
            counted.iter_mut().zip(counters).for_each(|(sum, counter)| *sum += simulation.latest_stats().get(counter));
        }
    }
    assert!(!counted.contains(&0), "{counters:?} came to {counted:?}");
    assert_eq!(flags & (HUB | LONE | JAMMED | URGENT), HUB | LONE | JAMMED | URGENT);
    assert_eq!([slipped, rolled, owed, stiffened, slept, softened, recovered, outgrew, dozed, pinched], [true; 10]);
}
