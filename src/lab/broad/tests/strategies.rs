//! Every strategy, on both back ends, against the oracle.

use std::rc::Rc;

use glam::{DVec2, IVec2, UVec2, ivec2, uvec2};
use proptest::prelude::*;

use super::{for_all, oracle};
use crate::backend::broad::{Bound, BroadPhase, Domain};
use crate::backend::gpu::context::ComputeContext;
use crate::backend::gpu::device::Gpu;
use crate::backend::gpu::recorder::Clock;
use crate::lab::broad::runner::{Entrant, Frozen, GpuRunner, Rig, Runner};
use crate::layout::control::Control;
use crate::layout::features::Features;
use crate::math::random::Random;

const WORLD: IVec2 = IVec2::splat(i32::MAX);
const EDGES: [UVec2; 4] = [uvec2(0, 0), uvec2(1, 0), uvec2(0, 1), uvec2(1, 1)];

fn rigs() -> [Rig; 2] {
    [None, Some(Gpu::best().unwrap())].map(|gpu| Rig::new(gpu).unwrap())
}

/// `circle` gives each bound's place in the unit square and its reach. Every id is 7: no strategy may rely on ids.
fn frozen(
    size: IVec2,
    periodic: UVec2,
    count: u32,
    ordinary_reach: f32,
    circle: impl Fn(Random) -> (DVec2, f32),
) -> Frozen {
    let bound = |index| {
        let (place, reach) = circle(Random::new(index));
        Bound { centre: (place * size.as_dvec2()).as_ivec2().min(size - periodic.as_ivec2()), reach, id: 7 }
    };
    let domain = Domain { size, periodic, count, class_bits: 0, ordinary_reach, small_reach: 0.2 * ordinary_reach };
    Frozen { domain, bounds: (0..count.into()).map(bound).collect() }
}

fn sorted_pairs(runner: &mut dyn Runner) -> Vec<[u32; 2]> {
    runner.run().unwrap();
    let mut pairs: Vec<_> = runner.pairs().unwrap().into_iter().map(|[a, b]| [a.min(b), a.max(b)]).collect();
    pairs.sort_unstable();
    pairs
}

/// Checks that these strategies all find the same pairs, and returns them.
fn agreed_pairs(rigs: &[Rig], name: &str, frozen: Frozen, strategies: &[BroadPhase]) -> Vec<[u32; 2]> {
    let (frozen, mut agreed) = (Rc::new(frozen), None);
    for rig in rigs {
        for &strategy in strategies.iter().rev() {
            let pairs = sorted_pairs(&mut *rig.runner(&Entrant::of(strategy), &frozen, false).unwrap());
            let (found, agreed) = (pairs.len(), agreed.get_or_insert_with(|| pairs.clone()));
            let (backend, domain, wanted) = (rig.backend(), frozen.domain, agreed.len());
            assert!(pairs == *agreed, "{name}: {strategy:?} on {backend} found {found} of {wanted} in {domain:?}");
        }
    }
    agreed.unwrap()
}

/// Checks every strategy against the oracle, and returns the number of pairs.
fn check(rigs: &[Rig], name: &str, frozen: Frozen) -> usize {
    let verdict = oracle::judge(&frozen);
    let pairs = agreed_pairs(rigs, name, frozen, BroadPhase::ALL);
    assert!(pairs.is_sorted_by(|a, b| a < b), "{name}: a pair is there twice");
    assert!(verdict.sure.iter().all(|pair| pairs.binary_search(pair).is_ok()), "{name}: a pair is missing");
    assert!(pairs.iter().all(|pair| verdict.possible.binary_search(pair).is_ok()), "{name}: a pair is invented");
    pairs.len()
}

#[test]
fn hard_layouts_give_the_oracles_pairs() {
    let rigs = rigs();
    for periodic in EDGES {
        let found = |name, size, count, ordinary, circle: &dyn Fn(Random) -> (DVec2, f32)| {
            check(&rigs, name, frozen(size, periodic, count, ordinary, circle))
        };
        let anywhere = |random: Random| random.in_square(0);
        let rarely = |random: Random, chance, rare, common| if random.uniform(9) < chance { rare } else { common };
        assert_eq!(found("none", WORLD, 0, 1e6, &|r| (anywhere(r), 1e6)), 0);
        assert_eq!(found("one", WORLD, 1, 1e6, &|r| (anywhere(r), 1e12)), 0);
        assert_eq!(found("all absent", WORLD, 200, 1e6, &|r| (anywhere(r), -1.0)), 0);
        assert_eq!(found("one centre", WORLD, 300, 1e6, &|_| (DVec2::ONE, 1e6)), 300 * 299 / 2);
        assert_eq!(found("all huge", WORLD, 150, 1e6, &|r| (anywhere(r), 1e11)), 150 * 149 / 2);
        assert!(found("gas", WORLD, 3000, 2e7, &|r| (anywhere(r), 2e7)) > 3000);
        assert!(found("half absent", WORLD, 2100, 3e7, &|r| (anywhere(r), rarely(r, 0.5, -1.0, 3e7))) > 1000);
        assert!(found("past the world", WORLD, 5000, 1e6, &|r| (anywhere(r), rarely(r, 0.002, 9e9, 1e6))) > 5000);
        assert!(found("giants", WORLD, 2000, 3e6, &|r| (anywhere(r), rarely(r, 0.01, 3e8, 3e6))) > 1000);
        assert!(found("mostly giants", WORLD, 1500, 4e7, &|r| (anywhere(r), rarely(r, 0.3, 4e4, 4e7))) > 1000);
        assert!(found("all sizes", WORLD, 1500, 1e5, &|r| (anywhere(r), 2f32.powf(28.0 * r.uniform(9) as f32))) > 1000);
        assert!(found("strip", ivec2(9e6 as i32, i32::MAX), 2000, 1e6, &|r| (anywhere(r), 1e6)) > 500);
        // A blob in a huge world, cut in four by its corners.
        let corners = |r: Random| (1e-4 * r.in_disc(0) + 1.0).fract();
        assert!(found("corners", WORLD, 2000, 4e3, &|r| (corners(r), rarely(r, 0.01, 6e4, 4e3))) > 1000);
        assert!(found("one column", WORLD, 1000, 2e6, &|r| (anywhere(r).with_x(0.5), 2e6)) > 1000);
    }
}

#[test]
fn any_box_and_any_hints_give_the_oracles_pairs() {
    let rigs = rigs();
    let side = || prop_oneof![1..12i32, 12..3000i32, 1 << 20..=i32::MAX];
    let cases = (side(), side(), 0..4usize, 0..300u32, -8.0..1.0f32, -4.0..2.0f32, 0.0..6.0f32, any::<u64>());
    for_all(150, cases, |(width, height, edges, count, scale, hint, spread, seed)| {
        let usual = width.max(height) as f32 * scale.exp2();
        let circle = |random: Random| {
            let random = random.branch(seed);
            let reach = usual * (-spread * random.uniform(8) as f32).exp2();
            // Some sit on the edges.
            let place = (1.1 * random.in_square(0) - 0.05).clamp(DVec2::ZERO, DVec2::ONE);
            (place, [-1.0, 0.0, usual].get((20.0 * random.uniform(9)) as usize).copied().unwrap_or(reach))
        };
        check(&rigs, "random", frozen(ivec2(width, height), EDGES[edges], count, usual * hint.exp2(), circle));
    });
}

/// Culling that forgot the slack, or rounded the wrong way, would lose these.
#[test]
fn pairs_that_only_just_overlap_are_found() {
    let rigs = rigs();
    for (periodic, reach) in EDGES.into_iter().zip([1024.0, 33_333.3, 1e6, 1.7e7]) {
        let mut frozen = frozen(WORLD, periodic, 800, reach, |random| (random.in_square(0) * 0.9, reach));
        for index in (0..800).step_by(2) {
            let size = [1.0, 1.0, 2.0, 4.5][index / 4 % 4];
            let apart = (f64::from(reach) * (1.0 + f64::from(size)) * 1.000_099) as i32;
            let centre = frozen.bounds[index].centre + IVec2::AXES[index / 2 % 2] * apart;
            frozen.bounds[index + 1] = Bound { centre, reach: reach * size, id: 7 };
        }
        assert!(check(&rigs, "grazing", frozen) >= 400);
    }
}

/// Too many for the oracle, and enough for every thread, tier and tile; with one that overlaps all the others.
#[test]
fn the_strategies_agree_on_a_large_frame() {
    let mut frozen = frozen(WORLD, EDGES[1], 70_001, 3e6, |random| (random.in_square(0), 3e6));
    frozen.bounds[35_000].reach = 1e10;
    assert!(agreed_pairs(&rigs(), "large", frozen, &BroadPhase::ALL[..6]).len() > 120_000);
}

/// A simulation keeps its buffers while the bounds and the cell size change, and encodes rebuilds that must not run.
#[test]
fn a_device_search_survives_changes_and_idle_rebuilds() {
    let mut context = ComputeContext::new(Gpu::best().unwrap(), Features::default());
    // Every dispatch is folded, as a large one would be, and brute force is split.
    context.max_groups = 7;
    let context = Rc::new(context);
    let frame = |reach| {
        frozen(WORLD, EDGES[0], 2500, reach, |r| (r.in_square(reach as u64), reach / r.uniform(9).sqrt() as f32))
    };
    for &strategy in BroadPhase::ALL {
        let first = frame(1e7);
        let search = strategy.on_gpu(&context, &first.domain, None).unwrap();
        let mut runner = GpuRunner::new(context.clone(), Clock::Wall, search, &first).unwrap();
        for frozen in [first, frame(2e6), frame(3e7)] {
            context.write(&runner.bounds, &frozen.bounds);
            runner.domain = frozen.domain;
            let (idle, _) = runner.submit(Control { failed: 1, ..Control::default() }).unwrap();
            assert_eq!([idle.pairs, idle.oversize, idle.cut_short], [0; 3], "{strategy:?}");
            assert!(sorted_pairs(&mut runner) == oracle::judge(&frozen).sure, "{strategy:?}");
        }
    }
}

/// Mesa's software driver ends long loops in silence. Other drivers must get the right answer.
#[test]
fn a_loop_that_the_driver_cuts_short_is_an_error() {
    let mut gpu = Gpu::best().unwrap();
    let cuts_loops = gpu.info.name.contains("llvmpipe");
    // With this, a bound that overlaps all the others searches alone.
    gpu.sabotage = Some(("MAX_CELLS_ALONE: u32 = 256u", "MAX_CELLS_ALONE: u32 = 0xffffffffu"));
    let mut frozen = frozen(WORLD, EDGES[0], 100_000, 1.0, |random| (random.in_square(0), 0.0));
    frozen.bounds[0].reach = 1e10;
    let mut runner =
        Rig::new(Some(gpu)).unwrap().runner(&Entrant::of(BroadPhase::Grid), &Rc::new(frozen), false).unwrap();
    match runner.run() {
        Ok(_) => assert_eq!((cuts_loops, runner.pairs().unwrap().len()), (false, 99_999)),
        Err(error) => assert!(cuts_loops && error.to_string().contains("cut a long loop short"), "{error}"),
    }
}

#[test]
fn both_back_ends_count_their_candidates() {
    let frozen = Rc::new(frozen(WORLD, EDGES[3], 1300, 2e7, |random| (random.in_square(0), 2e7)));
    let rigs = rigs();
    let tested = |strategy| {
        rigs.each_ref().map(|rig| rig.runner(&Entrant::of(strategy), &frozen, true).unwrap().run().unwrap().tested)
    };
    assert_eq!(tested(BroadPhase::Brute), [1300 * 1299 / 2; 2]);
    let [grid, hash] = [BroadPhase::Grid, BroadPhase::Hash].map(tested);
    assert_eq!((tested(BroadPhase::Linked), grid[1], hash[1]), (grid, grid[0], hash[0]));
    assert!((1300..5 * 1300).contains(&grid[0]), "{grid:?}");
}
