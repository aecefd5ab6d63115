//! Results that may change only in a commit that says why the physics changed.

#![cfg(feature = "cli")]

#[path = "../common/mod.rs"]
mod common;

use std::path::Path;

use carom::Snapshot;
use common::Folder;

/// Each conformance scene, its frames, the hash of its last state, and the CRC-32 of its log and of its events.
const SCENES: [(&str, u32, &str, u32, u32); 16] = [
    ("gas", 120, "756ea1724553c8da", 0xed27_3cdd, 0x6f71_d7a2),
    ("pile", 120, "5d1c21157a57eb8f", 0xf449_ac7e, 0x48b5_3802),
    ("wedged", 60, "30b5e7fad214c8dc", 0xf74b_d287, 0xe289_6118),
    ("giant", 30, "cba9a1c21c850824", 0x2615_a20b, 0x7df7_78f3),
    ("sand", 120, "d37d75edde18dca9", 0x4513_2922, 0x8c40_ae7b),
    ("elastic-pile", 60, "b8a6e80565d96190", 0x0523_8d4b, 0x6a99_df24),
    ("bullets", 60, "1597ac094ef175bb", 0x5e68_57ba, 0x1c51_f3de),
    ("periodic", 90, "faae7fb75fa2b0fb", 0xa676_dd08, 0xe7fd_8b74),
    ("fields", 90, "3b1420a61e57e7f0", 0x3736_aa10, 0xf1c0_e996),
    ("sleep", 300, "154aef691183e77d", 0xab4f_8f83, 0x62e1_fb10),
    ("obstacles", 75, "f17cca20550a390b", 0x1a90_80da, 0x7926_63fd),
    ("machines", 60, "4682e61336775ab0", 0x3bda_71b5, 0x60bf_fa02),
    ("turnover", 90, "023532f72c6c675f", 0x60c5_63df, 0xba8e_5187),
    ("rules", 75, "651b48001b9df287", 0xe162_aa41, 0x30c7_b641),
    ("ricochet", 30, "ec12c193749c5cd1", 0x1840_3af5, 0x1a6b_cae5),
    ("bodies", 100, "9e19f670299d9413", 0x14db_65d5, 0xc6f9_73dd),
];

/// Checkpoints that release 6d76dac wrote partway through those scenes. The first hash is of the stored state, and must
/// never change. The second is of 20 frames later.
const CHECKPOINTS: [(&str, &str, &str); 6] = [
    ("fields", "591cb7ea405a5e52", "7d937146a24a369c"),
    ("sleep", "154aef691183e77d", "154aef691183e77d"),
    ("machines", "393fdd9fb9c706ac", "e320061a1f671f6b"),
    ("turnover", "b462ae5e5d32978f", "00b4603056aea25e"),
    ("rules", "b809df29ad11e4bb", "eda28dea5b246a05"),
    ("bodies", "11b1f4a299858411", "6236430868b0f916"),
];

fn folder_with(file: &str) -> Folder {
    let (folder, file) = (Folder::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join(file));
    folder.write(file.file_name().unwrap().to_str().unwrap(), std::fs::read(&file).unwrap());
    folder
}

#[test]
fn every_conformance_scene_has_its_pinned_state_log_and_events() {
    let cases = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src/lab/conform/cases")).unwrap();
    assert_eq!(cases.count(), SCENES.len(), "a new scene needs its pins");
    for (name, frames, hash, log, events) in SCENES {
        let folder = folder_with(&format!("src/lab/conform/cases/{name}.toml"));
        let report =
            folder.json(&format!("run {name}.toml --frames {frames} --backend cpu --log l.csv --events e.csv"));
        let sums = ["l.csv", "e.csv"].map(|file| crc32fast::hash(folder.read(file).as_bytes()));
        assert_eq!((report["hash"].as_str().unwrap(), sums), (hash, [log, events]), "{name}: {sums:x?}");
    }
}

#[test]
fn released_checkpoints_open_whole_and_go_on_as_they_did() {
    for (name, stored, later) in CHECKPOINTS {
        let folder = folder_with(&format!("tests/pins/6d76dac/{name}.carom"));
        let hash = |frames| folder.json(&format!("run {name}.carom --frames {frames} --backend cpu"))["hash"].clone();
        assert_eq!([hash(0), hash(20)], [stored, later], "{name}");
        // While the format stays the same, so do the bytes.
        let [old, new] = [format!("{name}.carom"), "again.carom".into()].map(|file| folder.path(&file));
        Snapshot::load(&old).unwrap().save(&new).unwrap();
        assert!(std::fs::read(old).unwrap() == std::fs::read(new).unwrap(), "{name} was not saved as it was read");
    }
}
