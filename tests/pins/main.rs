//! Results that may change only in a commit that says why the physics changed.

#![cfg(feature = "cli")]

#[path = "../common/mod.rs"]
mod common;

use std::path::Path;

use carom::Snapshot;
use common::Folder;

/// Each conformance scene, its frames, the hash of its last state, and the CRC-32 of its log and of its events.
const SCENES: [(&str, u32, &str, u32, u32); 20] = [
    ("gas", 120, "756ea1724553c8da", 0xed27_3cdd, 0x6f71_d7a2),
    ("pile", 120, "ebce0b8d383dc363", 0xa2ee_fe35, 0x5721_20be),
    ("wedged", 60, "7175e5a7e6972539", 0x4c15_dab1, 0xbf36_5050),
    ("giant", 30, "17c79bdd139051a5", 0xa0e4_f5da, 0x864a_75e0),
    ("sand", 120, "1b347d603a73dfa8", 0xd6bf_292e, 0x2899_cbcc),
    ("elastic-pile", 60, "402afc46653bbffb", 0x1b6a_2959, 0x1342_3c49),
    ("bullets", 60, "7aaae74bcafdcc26", 0x49d0_46da, 0xd748_5c73),
    ("periodic", 90, "faae7fb75fa2b0fb", 0xa676_dd08, 0xe7fd_8b74),
    ("fields", 90, "37e6c062309100bd", 0xb488_dbec, 0x8321_d616),
    ("seek", 60, "963f65fc20d9c883", 0xa2d7_cb30, 0xa79d_312f),
    ("traits", 60, "833d5f35629cf1f8", 0x8ec7_cbc9, 0xc9fd_0930),
    ("sleep", 300, "0bb2ea3dce0c6ffe", 0x9749_465a, 0xd881_3f3b),
    ("doze", 190, "e121453571fdd893", 0x0fe9_83c7, 0xea83_4fe8),
    ("obstacles", 75, "38e3e70c1f2c1827", 0x0347_a64a, 0x9e9b_f38d),
    ("machines", 60, "a6ebddeaa49a135b", 0x9c12_910e, 0x8de2_9baf),
    ("turnover", 90, "6f82d1ce7413ea24", 0xa76d_7a83, 0xcb32_03e0),
    ("rules", 75, "4e42caa6aaf5621c", 0xbac1_ab80, 0xd43e_0343),
    ("ricochet", 30, "ec12c193749c5cd1", 0xbbe0_f731, 0x1a6b_cae5),
    ("bodies", 100, "e31b4cb5dde720b4", 0xe190_922b, 0x4249_eda3),
    ("strain", 60, "32bfd553c0b0d98e", 0x1700_46e6, 0xb183_4807),
];

/// Checkpoints that release 6d76dac wrote partway through those scenes. The first hash is of the stored state, and must
/// never change. The second is of 20 frames later.
const CHECKPOINTS: [(&str, &str, &str); 6] = [
    ("fields", "591cb7ea405a5e52", "4c87529f90efecdf"),
    ("sleep", "154aef691183e77d", "154aef691183e77d"),
    ("machines", "393fdd9fb9c706ac", "5594751cbd67bad5"),
    ("turnover", "b462ae5e5d32978f", "00b4603056aea25e"),
    ("rules", "b809df29ad11e4bb", "27ade3c0b55ba453"),
    ("bodies", "11b1f4a299858411", "d0d7821541f9453d"),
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
fn released_checkpoints_open_whole_and_go_on() {
    for (name, stored, later) in CHECKPOINTS {
        let folder = folder_with(&format!("tests/pins/6d76dac/{name}.carom"));
        let hash = |frames| folder.json(&format!("run {name}.carom --frames {frames} --backend cpu"))["hash"].clone();
        assert_eq!([hash(0), hash(20)], [stored, later], "{name}");
        // Saved in today's format, it is still the same state.
        Snapshot::load(folder.path(&format!("{name}.carom"))).unwrap().save(folder.path("again.carom")).unwrap();
        assert_eq!(folder.json("run again.carom --frames 20 --backend cpu")["hash"], later, "{name}");
    }
}
