//! The command on a GPU that misbehaves.

#![cfg(all(feature = "cli", target_os = "linux"))]

mod common;
#[path = "common/faulty.rs"]
mod faulty;

use common::{Folder, assert_mentions, expect_status};
use faulty::FaultyGpu;
use serde_json::Value;

const RUN: &str = "run gas --count 300 --frames 5 --json";

fn faulty(fault: &str) -> FaultyGpu {
    let gpu = FaultyGpu::new();
    gpu.begin(fault);
    assert!(gpu.is_on(fault));
    gpu
}

#[test]
fn auto_takes_a_sound_gpu_and_leaves_a_broken_one_for_the_cpu() {
    let folder = Folder::new();
    let hash = folder.json("run gas --count 300 --frames 5 --backend cpu")["hash"].clone();
    for (fault, backend) in [("none", "gpu"), ("open", "cpu"), ("compile", "cpu"), ("skip", "cpu"), ("drop", "cpu")] {
        let printed = expect_status(faulty(fault).host(&mut folder.command(RUN)), 0);
        let report: Value = serde_json::from_str(&printed.stdout).unwrap();
        assert_eq!((&report["backend"], &report["hash"]), (&backend.into(), &hash), "{fault}");
        let warned = printed.stderr.contains("warning: running on the CPU") && printed.stderr.contains("Faulty");
        assert_eq!(warned, backend == "cpu", "{fault}: {}", printed.stderr);
    }
}

#[test]
fn a_demanded_gpu_that_fails_ends_with_status_3_and_no_result() {
    let folder = Folder::new();
    let causes = [
        ("open", "would not open"),
        ("compile", "while compiling"),
        ("skip", "did not run"),
        ("drop", "did not run"),
        ("lose", "lost"),
    ];
    for (fault, cause) in causes {
        let printed = expect_status(faulty(fault).host(&mut folder.command(&format!("{RUN} --backend gpu"))), 3);
        assert_mentions(&printed.stderr, &["Faulty", cause]);
        assert!(printed.stdout.is_empty() && !printed.stderr.contains("panicked"), "{fault}: {printed:?}");
    }
}

#[test]
fn frames_dropped_in_mid_run_are_not_taken_for_good_ones() {
    for fault in ["skip", "drop", "lose"] {
        let (folder, gpu) = (Folder::new(), FaultyGpu::new());
        let mut command = folder.command("run gas --count 300 --frames 100000000 --save a.carom --save-every 5");
        let mut child = gpu.host(&mut command).stderr(std::process::Stdio::piped()).spawn().unwrap();
        let began = std::time::Instant::now();
        while !folder.path("a.carom").exists() && began.elapsed().as_secs() < 120 {
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
        gpu.begin(fault);
        while child.try_wait().unwrap().is_none() && began.elapsed().as_secs() < 150 {
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
        child.kill().unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(3), "{fault}: {output:?}");
        // What was saved before the fault is sound.
        let saved = folder.json("run a.carom --frames 0 --backend cpu");
        let again = folder.json(&format!("run gas --count 300 --frames {} --backend cpu", saved["last_frame"]));
        assert_eq!(saved["hash"], again["hash"], "{fault}");
    }
}

#[test]
fn a_picture_is_still_drawn_when_the_kernels_do_not_compile() {
    let (folder, command) = (Folder::new(), "render gas --count 300 --frames 5 --size 64x64 --out");
    let printed = expect_status(faulty("compile").host(&mut folder.command(&format!("{command} a.png"))), 0);
    assert_mentions(&printed.stderr, &["running on the CPU"]);
    expect_status(faulty("none").host(&mut folder.command(&format!("{command} b.png --backend cpu"))), 0);
    assert_eq!(std::fs::read(folder.path("a.png")).unwrap(), std::fs::read(folder.path("b.png")).unwrap());
}

#[test]
fn compiled_kernels_are_kept_and_a_damaged_cache_is_replaced() {
    let (folder, gpu) = (Folder::new(), FaultyGpu::new());
    let run = || {
        expect_status(gpu.host(&mut folder.command(RUN)).env("CAROM_CACHE", folder.path("")), 0);
        let [name] = &folder.list()[..] else { panic!("{:?}", folder.list()) };
        (name.clone(), std::fs::read(folder.path(name)).unwrap())
    };
    let (name, first) = run();
    folder.write(&name, &first[..first.len() - 1]);
    assert_eq!(run().1.len(), first.len());
}

#[test]
fn the_conformance_report_is_one_page_with_the_adapter_as_text() {
    let (folder, gpu) = (Folder::new(), FaultyGpu::new());
    expect_status(
        gpu.host(&mut folder.command("conform gas --count 300 --frames 3 --report r.html --headline-count 300")),
        0,
    );
    let page = folder.read("r.html");
    assert_mentions(&page, &["Faulty &lt;test&gt; GPU", "llvmpipe", "Linux"]);
    assert!(!page.contains("<test>") && !page.contains("src=") && !page.contains("<link"));
}
