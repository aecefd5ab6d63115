//! Checks that the host's part of a run agrees with its world, and that both are within the limits.

use super::{Fault, require};
use crate::layout::bodies::{BodyState, Grip};
use crate::layout::colliders::GONE;
use crate::layout::lists::{FEATURE, PAST_IDS, WALL};
use crate::layout::params::{MOST_MATERIALS, Params};
use crate::layout::stats::{Counter, FIRST_SUM};
use crate::math::angle::turn_of;
use crate::planner::run::Run;
use crate::planner::{LAG, Survey};
use crate::world::limits::{self, MOST_PARTICLES};
use crate::world::tables::Scenery;
use crate::world::tables::kinds::Kind;
use crate::world::units::Units;

/// Returns the number of features that its obstacles have.
pub(super) fn check(run: &Run) -> Result<usize, Fault> {
    check_scales(run)?;
    check_books(run)?;
    let (world, kinds) = (&*run.world, &run.kinds.0);
    let plain = (0..world.materials.len()).map(Kind::plain);
    require(kinds.len() <= MOST_MATERIALS && kinds.iter().copied().take(plain.len()).eq(plain), "its kinds are wrong")?;
    let moves = |index: &usize| world.obstacles.get(*index).is_some_and(|obstacle| obstacle.motion.is_some());
    require(run.machines.0.keys().all(moves), "it steers an obstacle that cannot move")?;

    // Limits that go by the smallest radius were met by one that has since been rounded, or was only assumed.
    let radius = 2.001 * run.steering.survey.least_radius * run.units.length;
    let heavy = Some((f64::MAX, f64::MAX));
    limits::check_edit(world, heavy, Some(radius)).map_err(|violation| violation.message)?;
    let outline: f64 = world.obstacles.iter().flat_map(|it| it.shape.edges()).map(|([a, b], _)| a.distance(b)).sum();
    let most = 4.0 * limits::MOST_EDGES as f64 * limits::longest_face(world, run.units.length);
    require(outline <= most, "its obstacles are too long")?;
    let scenery = run.clone().tables().map_err(|error| error.to_string())?.scenery;
    check_bodies(run, &scenery)?;
    Ok(scenery.features.len())
}

fn check_bodies(run: &Run, scenery: &Scenery) -> Result<(), Fault> {
    let (bodies, params) = (&scenery.bodies, Params::of(&run.world, &run.units));
    let most_speed = params.longest_travel * 2.0 * limits::MOST_SUBSTEPS as f32;
    let is_sound = |state: &BodyState| {
        let is_inside = state.position.min_element() >= 0 && state.position.cmple(params.size).all();
        is_inside && state.turn == turn_of(state.angle) && state.velocity.length().max(state.spin.abs()) <= most_speed
    };
    for books in run.reports.iter().map(|report| &report.books).chain([&run.books]) {
        require(
            books.bodies.len() == bodies.builds.len() && books.bodies.iter().all(is_sound),
            "its bodies are wrong",
        )?;
    }
    let is_grip = |grip: &Grip| {
        let is_feature = (grip.key.wrapping_sub(FEATURE) as usize) < scenery.features.len();
        let is_small = bytemuck::cast::<Grip, [f32; 19]>(*grip)[2..].iter().all(|value| value.abs() < 1e30);
        *grip == Grip::default() || (is_small && grip.hits <= 2 && (is_feature || (WALL..WALL + 4).contains(&grip.key)))
    };
    require(
        run.grips.len() == bodies.grips as usize && run.grips.iter().all(is_grip),
        "its bodies' contacts are wrong",
    )?;
    let is_body = |index: &usize| bodies.index_of(*index).is_some();
    let is_packed = bodies.builds.iter().all(|build| {
        run.grips[build.first_grip as usize..][..build.grips as usize].is_sorted_by_key(|grip| grip.key == 0)
    });
    let are_held = run.pulls.keys().chain(run.motors.keys()).all(is_body) && !run.machines.0.keys().any(is_body);
    require(is_packed && are_held, "it steers a body wrongly")
}

fn check_scales(Run { world, units, steering, .. }: &Run) -> Result<(), Fault> {
    let side = world.size.max_element();
    let are_derived = *units == Units { length: units.length, mass: units.mass, ..Units::of(world) };
    let is_power_of_two = |unit: f64| unit.to_bits() << 12 == 0;
    let are_sound = is_power_of_two(units.length) && is_power_of_two(units.mass);
    require(are_derived && are_sound && (512.0 * units.lattice..=side).contains(&units.length), "its units are wrong")?;

    let (survey, params) = (&steering.survey, Params::of(world, units));
    let constants = |survey: &Survey| (survey.size, survey.frame_time, survey.max_overlap, survey.longest_travel);
    let radii = [0.99e-3, survey.least_radius, survey.small_radius, survey.ordinary_radius, side / units.length];
    let is_derived = constants(survey) == constants(&Survey::of(world, units, &params, &[], None));
    require(is_derived && radii.is_sorted(), "its survey does not fit its world")?;
    require(steering.gravity.length() <= 1.01 * survey.most_gravity(), "its gravity is past the limit")
}

fn check_books(run: &Run) -> Result<(), Fault> {
    let world = &run.world;
    require((1..=LAG as usize).contains(&run.reports.len()), "its reports are missing")?;
    for books in run.reports.iter().map(|report| &report.books).chain([&run.books]) {
        let kept = [books.emitted.len(), books.solid_kinds.len(), books.counters.len(), books.entered.len()];
        let is_kind = |&kind: &u32| kind == GONE || (kind as usize) < run.kinds.0.len();
        let fit = kept == [world.emitters.len(), world.obstacles.len(), world.counters.len(), world.names.len()];
        require(fit && books.solid_kinds.iter().all(is_kind), "its totals do not fit its world")?;
        require([books.initial, books.next_id, run.books.next_id, PAST_IDS].is_sorted(), "its ids are wrong")?;
    }
    for report in &run.reports {
        let tally = &report.outcome.tally;
        let are_counts = tally.words[..FIRST_SUM].iter().all(|word| (0..1 << 53).contains(word));
        let most = u64::from(report.books.next_id).min(MOST_PARTICLES as u64);
        require(are_counts && tally.get(Counter::Alive) <= most, "its counts are wrong")?;
    }
    Ok(())
}
