//! Choosing a broad phase, and comparing them with `carom bench`.
#![cfg(feature = "cli")]

mod common;

use std::ops::Range;
use std::time::Duration;

use carom::bench::{Bench, Circles, Pairs, Strategy, Trial};
use carom::{Backend, BroadPhase, Options, Scene, Simulation};
use common::{Folder, assert_mentions};
use serde_json::Value;

fn cases(report: &Value) -> &[Value] {
    report["cases"].as_array().unwrap()
}

#[test]
fn a_run_does_not_depend_on_its_broad_phase() {
    // A giant, a bullet, a periodic axis and an edge that particles leave by.
    let scene = Scene::from_toml(
        "world = { size = [4, 3], edges = { left = 'periodic', right = 'periodic', top = 'open' } }
         particle = [{ position = [2, 1], radius = 0.5 }, { position = [0.2, 2.5], radius = 0.03, velocity = [60, -9] }]
         fill = [{ count = 300, radius = [0.02, 0.06], velocity_spread = 2 }]",
    )
    .unwrap();
    let hash = |backend, strategy| {
        let mut simulation =
            Simulation::new(&scene, Options::default().backend(backend).broad_phase(strategy)).unwrap();
        (0..10).for_each(|_| simulation.step().unwrap());
        assert!(simulation.count().unwrap() < 302 && simulation.broad_phase() == strategy);
        simulation.hash().unwrap()
    };
    let expected = hash(Backend::Cpu, BroadPhase::Brute);
    for backend in [Backend::Cpu, Backend::Gpu] {
        for &strategy in BroadPhase::ALL {
            assert_eq!(hash(backend, strategy), expected, "{strategy:?} on {backend:?}");
        }
    }
}

#[test]
fn auto_picks_from_the_scene_and_says_why() {
    let folder = Folder::new();
    let mixed = "fill = [{ count = 40, radius = 2 }, { count = 400, radius = 0.02 }]";
    for (side, fills, picked, why) in [
        (4, "fill = [{ count = 400, radius = 0.05 }]", "grid", "one grid"),
        (9000, "fill = [{ count = 400, radius = 0.05, region = { circle = [50, 50, 2] } }]", "hash", "sparse"),
        (40, mixed, "levels", "100 times as wide"),
    ] {
        folder.write("scene.toml", format!("world = {{ size = [{side}, {side}], gravity = [0, 0] }}\n{fills}"));
        let summary = folder.json("run scene.toml --frames 0 --backend cpu");
        assert_eq!(summary["broad_phase"], picked);
        assert_mentions(summary["broad_phase_reason"].as_str().unwrap(), &[why]);
    }
    assert_mentions(&folder.carom("run scene.toml --frames 0 --broad-phase bvh").stdout, &["broad phase: bvh"]);
    assert_mentions(&folder.refusal("pairs scene.toml --broad-phase octree"), &["octree", "levels"]);
}

#[test]
fn giants_elsewhere_do_not_lengthen_the_lists_of_grains() {
    let folder = Folder::new();
    folder.write(
        "scene.toml",
        "world = { size = [200, 200], gravity = [0, 0] }
         fill = [{ count = 2000, radius = 0.05, velocity_spread = 0.5, region = { rect = [0, 0, 7, 7] } }, { count = 100, radius = 5 }]",
    );
    let speed = &folder.json("bench --simulate scene.toml --backend cpu --seconds 0")["simulations"][0];
    assert!(speed["broad_phase"] == "levels" && speed["entries_per_particle"].as_f64().unwrap() < 20.0, "{speed}");
}

/// Counts of candidates and bytes stand in for times, which a test cannot rely on.
#[test]
fn autos_work_and_memory_follow_the_count_on_every_layout() {
    let report = Folder::new().json("bench --count 20000 --backend cpu --broad-phase grid,hash,levels --budget 9");
    let frames = report["frames"].as_array().unwrap();
    assert_eq!(frames.len(), 9);
    for frame in frames {
        let is_autos = |case: &&Value| case["layout"] == frame["layout"] && case["strategy"] == frame["auto"];
        let case = cases(&report).iter().find(is_autos).unwrap();
        let each = |key: &str| case[key].as_f64().unwrap() / 20_000.0;
        // A grid's cells suit the large discs, and so hold many small ones. The CPU tests those a vector at a time, which
        // is quicker than `levels` even at 38 for each.
        let most = match frame["layout"].as_str().unwrap() {
            "ratio-10" => 40.0,
            "power-law" => 16.0,
            _ => 12.0,
        };
        assert!(each("candidates") < most && each("bytes") < 48.0 && each("pairs") > 0.0, "{case}");
    }
}

#[test]
fn bench_writes_every_format_and_compares_with_a_baseline() {
    let folder = Folder::new();
    let command = "bench dense-gas --count 200,400 --broad-phase grid,brute --budget 0";
    folder.carom(&format!("{command} --save old.json"));
    let mut old: Value = serde_json::from_str(&folder.read("old.json")).unwrap();
    assert_eq!((&old["version"], cases(&old).len()), (&env!("CARGO_PKG_VERSION").into(), 8));
    old["cases"][0]["total_ms"] = serde_json::json!({ "median": 1e9, "spread": 0 });
    folder.write("old.json", old.to_string());

    let printed = folder.carom(&format!("{command} --baseline old.json --csv new.csv --report new.html")).stdout;
    let (rows, page, gpu) = (folder.table("new.csv"), folder.read("new.html"), &old["devices"][1]);
    for text in [&printed, &page] {
        assert_mentions(text, &["(-100%*)", gpu["adapter"].as_str().unwrap(), gpu["clock"].as_str().unwrap()]);
        assert_eq!(text.contains("This is a software adapter"), gpu["software"] == true);
    }
    assert_eq!((rows.len(), page.matches("<svg").count(), rows[0].number("baseline_ms")), (8, 4, 1e9));
    assert!(!page.contains("src=") && !page.contains("<link"));
    for row in rows.iter().filter(|row| row.0["strategy"] == "brute") {
        assert_eq!(row.number("candidates"), row.number("count") * (row.number("count") - 1.0) / 2.0);
        assert!(row.number("query_ms") > 0.0 && row.number("pairs") > 0.0 && !row.0["driver"].is_empty());
    }
}

#[test]
fn bench_takes_scenes_and_tables_and_keeps_their_names_as_text() {
    let folder = Folder::new();
    folder.write("=a&b.csv", "x,y,radius,material\n-5,0,1,glass\n-4,0,1,glass\n9,9,1,steel\n");
    folder.write("s.toml", "world.size = [4, 4]\nfill = [{ count = 50, radius = 0.1 }]");
    folder.carom("bench =a&b.csv s.toml --frames 2 --backend cpu --budget 0 --csv out.csv --report out.html");
    let rows = folder.table("out.csv");
    assert_eq!((&rows[0].0["layout"][..], rows[0].number("pairs"), rows[7].number("count")), ("'=a&b.csv", 1.0, 50.0));
    assert!(folder.read("out.html").contains("=a&amp;b.csv") && !folder.read("out.html").contains("a&b"));

    let report = folder.json("bench --simulate s.toml --broad-phase hash --seconds 0");
    let simulations = report["simulations"].as_array().unwrap();
    assert!(cases(&report).is_empty() && simulations.len() == 2 && simulations[1]["broad_phase"] == "hash");
}

#[test]
fn a_case_past_its_budget_is_skipped() {
    let report = Folder::new().json("bench dilute-gas --count 300000 --broad-phase brute --budget 0.05");
    assert_eq!(cases(&report).iter().map(|case| &case["status"]).collect::<Vec<_>>(), ["skipped"; 2]);
}

#[test]
fn bench_refuses_bad_input_and_writes_nothing() {
    let folder = Folder::new();
    folder.write("old.json", "{}");
    folder.write("empty.csv", "x,y,radius\n");
    for (arguments, cause) in [
        ("blobz", "`blobs`"),
        ("blobs --count 3", "from 100"),
        ("empty.csv", "no rows"),
        ("missing.toml", "missing.toml"),
        ("--baseline old.json", "not the JSON"),
        ("--budget nan", "expected seconds"),
        ("--save out.html", "two outputs"),
    ] {
        assert_mentions(&folder.refusal(&format!("bench {arguments} --report out.html")), &[cause]);
    }
    assert_eq!(folder.list(), ["empty.csv", "old.json"]);
}

/// Tests only the circles that are next to each other in storage.
#[derive(Clone)]
struct Lazy;

impl Strategy for Lazy {
    fn build(&mut self, _: &Circles) {}

    fn query(&self, _: &Circles, share: Range<usize>, pairs: &mut Pairs) {
        share.filter(|&index| index > 0).for_each(|index| pairs.test(index - 1, index));
    }

    fn bytes(&self) -> usize {
        0
    }
}

#[test]
fn a_wrong_strategy_is_shown_as_wrong_and_has_no_time() {
    let twice = "fn both_ways(a: u32) { for (var b = 0u; b < circle_count(); b++) { if a != b { test(a, b); } } }";
    let bench = Bench::default().layout("dense-gas").count(300).budget(Duration::ZERO).strategy("<lazy>", Lazy);
    let bench = bench.shader("broken", "fn oops(a: u32) { test(a, 1.5f); }", &["oops"], 0);
    let report = bench.shader("twice", twice, &["both_ways"], 0).run().unwrap();
    assert!(!report.is_correct());
    assert_mentions(
        &report.to_string(),
        &["WRONG", "<lazy> on dense-gas of 300: wrong", "missed 0, invented 0", "broken:1"],
    );
    assert!(!report.to_html().contains("<lazy>"));
    let json: Value = serde_json::from_str(&report.to_json()).unwrap();
    let untimed = cases(&json).iter().filter(|case| case["total_ms"].is_null());
    assert_eq!(untimed.map(|case| &case["status"]).collect::<Vec<_>>(), ["wrong", "failed", "wrong"]);
}

#[test]
fn a_trial_runs_and_names_a_missing_layout() {
    assert!(Trial::new("strip", 500, BroadPhase::Auto, Backend::Gpu).unwrap().run().unwrap() > Duration::ZERO);
    assert_mentions(&Trial::new("stripe", 500, BroadPhase::Auto, Backend::Cpu).unwrap_err().to_string(), &["`strip`"]);
}
