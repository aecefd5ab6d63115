//! Long runs, and how they stop: by a signal, by a kill, or for want of disk or memory.

use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use carom::Snapshot;

use crate::common::{Folder, assert_mentions, expect_status};
use crate::resuming::{WORKS, halfway};

/// Starts a run that would never end, and waits for its first checkpoint.
fn endless(folder: &Folder, scene: &str, options: &str) -> Child {
    endless_with_hangups(libc::SIG_DFL, folder, scene, options)
}

/// The same, with this action for SIGHUP. The one that the tests inherit could be either.
fn endless_with_hangups(action: libc::sighandler_t, folder: &Folder, scene: &str, options: &str) -> Child {
    folder.write("works.toml", scene);
    let mut command =
        folder.command(&format!("run works.toml --frames 9999999999 --backend cpu --save a.carom {options}"));
    // SAFETY: `signal` may be called between fork and exec.
    unsafe {
        command.pre_exec(move || {
            libc::signal(libc::SIGHUP, action);
            Ok(())
        });
    }
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    while !folder.path("a.carom").exists() {
        assert!(child.try_wait().unwrap().is_none(), "the run ended by itself");
        std::thread::sleep(Duration::from_millis(2));
    }
    child
}

/// Checks the checkpoint against a run that nothing stopped, and returns its frame.
fn check_checkpoint(folder: &Folder, options: &str) -> u64 {
    let frame = Snapshot::load(folder.path("a.carom")).unwrap().frame();
    folder.carom(&format!("run works.toml --frames {frame} --backend cpu {options}"));
    let hash = |scene, frames| folder.json(&format!("run {scene} --frames {frames} --backend cpu"))["hash"].clone();
    assert_eq!(hash("a.carom", 5), hash("works.toml", frame + 5));
    frame
}

#[test]
fn a_signal_leaves_a_checkpoint_and_whole_files() {
    for (name, number) in [("INT", 2), ("TERM", 15), ("HUP", 1)] {
        let folder = Folder::new();
        let child = endless(&folder, WORKS, "--save-every 7 --every 3 --out a.npz --out a.dump --log a.csv");
        // Twice, as `timeout` does.
        expect_status(Command::new("sh").args(["-c", &format!("kill -{name} {0} {0}", child.id())]), 0);
        let output = child.wait_with_output().unwrap();
        assert_eq!(output.status.signal(), Some(number));
        assert_eq!(folder.list(), ["a.carom", "a.csv", "a.dump", "a.npz", "works.toml"]);

        let frame = check_checkpoint(&folder, "--every 3 --out b.npz --out b.dump --log b.csv");
        assert_mentions(&String::from_utf8_lossy(&output.stderr), &[&format!("interrupted at frame {frame}")]);
        for end in ["npz", "dump", "csv"] {
            let [stopped, unbroken] =
                ["a", "b"].map(|name| std::fs::read(folder.path(&format!("{name}.{end}"))).unwrap());
            assert!(stopped == unbroken, "the .{end} files differ");
        }
    }
}

#[test]
fn a_run_under_nohup_outlasts_a_hangup() {
    let folder = Folder::new();
    let mut child = endless_with_hangups(libc::SIG_IGN, &folder, WORKS, "--save-every 1");
    expect_status(Command::new("sh").args(["-c", &format!("kill -HUP {}", child.id())]), 0);
    let frame = || Snapshot::load(folder.path("a.carom")).unwrap().frame();
    let at_hangup = frame();
    while frame() < at_hangup + 4 {
        assert!(child.try_wait().unwrap().is_none(), "the run ended");
        std::thread::sleep(Duration::from_millis(2));
    }
    child.kill().unwrap();
    child.wait().unwrap();
}

#[test]
fn a_kill_leaves_the_last_checkpoint() {
    for delay in 0..5 {
        let folder = Folder::new();
        let mut child = endless(&folder, WORKS, "--save-every 2");
        std::thread::sleep(Duration::from_millis(3 * delay));
        child.kill().unwrap();
        child.wait().unwrap();
        assert_eq!(check_checkpoint(&folder, "") % 2, 0);
    }
}

#[test]
fn a_full_disk_leaves_every_file_as_it_was() {
    let folder = halfway("--backend cpu");
    let before = std::fs::read(folder.path("half.carom")).unwrap();
    let outputs = ["a.csv", "a.npz", "a.dump", "a.xyz", "a.pvd"].map(|name| format!("--every 1 --out {name}"));
    for options in
        outputs.iter().map(|options| &options[..]).chain(["--save half.carom", "--save half.carom --save-every 1"])
    {
        // With the signal ignored, a write past the limit on size fails as one to a full disk does.
        let script =
            format!("trap '' XFSZ; ulimit -f 4; exec \"$0\" run half.carom --frames 3 --backend cpu {options}");
        let mut command = Command::new("sh");
        command.args(["-c", &script, env!("CARGO_BIN_EXE_carom")]).current_dir(folder.path(""));
        assert_mentions(&expect_status(&mut command, 2).stderr, &["File too large"]);
        assert_eq!(folder.list(), ["half.carom"]);
        assert!(std::fs::read(folder.path("half.carom")).unwrap() == before);
    }
}

#[test]
fn a_checkpoint_that_cannot_be_written_is_refused_before_the_run() {
    for (options, phrase) in
        [("--save absent/a.carom", "absent/a.carom"), ("--save a.csv", ".carom"), ("--save-every 5", "--save")]
    {
        assert_mentions(&Folder::new().refusal(&format!("run cradle --frames 9999999999 {options}")), &[phrase]);
    }
}

#[test]
fn a_read_only_output_is_refused_before_the_run() {
    for (name, options) in
        [("a.csv", "--out a.csv"), ("a.carom", "--save a.carom"), ("a_000000.vtp", "--every 9 --out a.pvd")]
    {
        let folder = Folder::new();
        folder.write(name, "kept");
        std::fs::set_permissions(folder.path(name), std::fs::Permissions::from_mode(0o444)).unwrap();
        let message = folder.refusal(&format!("run cradle --frames 9999999999 --backend cpu {options}"));
        assert_mentions(&message, &[name, "read-only"]);
        assert_eq!((folder.list(), folder.read(name)), (vec![name.into()], "kept".into()));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_scene_that_outgrows_the_memory_is_refused_before_it_is_built() {
    let script = "ulimit -v 2000000; exec \"$0\" run gas --count 30000000 --frames 1 --backend cpu";
    let printed = expect_status(Command::new("sh").args(["-c", script, env!("CARGO_BIN_EXE_carom")]), 2);
    assert_mentions(&printed.stderr, &["30000000 particles", "GB of memory", "would fit"]);
}

#[cfg(target_os = "linux")]
#[test]
fn memory_stays_flat() {
    let scene = "world = { size = [1, 1], edges = 'periodic', gravity = [0, 0], substeps = 1 }
         materials.default.restitution = 1
         emitter = [{ region.rect = [0, 0, 1, 1], rate = 6, radius = 0.05, velocity_spread = 0.5, lifetime = 1 }]";
    let folder = Folder::new();
    let outputs = "--every 2 --unwrap --out a.npz --contacts b.npz --log /dev/null --events a.csv";
    let mut child = endless(&folder, scene, &format!("--save-every 2000 {outputs}"));
    let [early, late] = [4000, 40_000].map(|frame| {
        while Snapshot::load(folder.path("a.carom")).unwrap().frame() < frame && child.try_wait().unwrap().is_none() {
            std::thread::sleep(Duration::from_millis(20));
        }
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
        let kibibytes = status.split_once("RssAnon:").unwrap().1.split_whitespace().next().unwrap();
        kibibytes.parse::<u64>().unwrap()
    });
    child.kill().unwrap();
    child.wait().unwrap();
    // That is 15 bytes a frame.
    assert!(late < early + 512, "it grew from {early} KiB to {late} KiB");
}
