//! Whatever is done to a file, it loads or is refused by name. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` make a longer
//! hunt.

use std::io::{Cursor, Read, Write};
use std::sync::LazyLock;

use carom::Scene;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::common::Folder;
use crate::formats::{DATA, DUMP, XYZ, gzipped, importing, write_grains};

/// What readers tell apart, between bars.
const WORDS: &str = "\n|\r| |,|;|\t|\"|'|#|-|.|0|1|7|1e308|1e-320|nan|inf|4294967296|18446744073709551615|é|\u{feff}|\0|(|)|[|]|\
                     ITEM:|ATOMS|Atoms|Velocities|x|xs|type|True|<f4|>i2|<U2|S1|V3|O|()|(0,)|(2, 2)";

/// Replaces a few bytes somewhere.
#[derive(Clone, Debug)]
pub struct Edit(Index, usize, Vec<u8>);

pub fn edits() -> impl Strategy<Value = Vec<Edit>> {
    let word = select(WORDS.split('|').collect::<Vec<_>>()).prop_map(Vec::from);
    let junk = prop_oneof![3 => word, 1 => prop::collection::vec(any::<u8>(), 0..4)];
    // Binary formats survive only edits that keep their length.
    let edit = (any::<Index>(), prop::option::of(0..6usize), junk);
    prop::collection::vec(edit.prop_map(|(at, cut, junk)| Edit(at, cut.unwrap_or(junk.len()), junk)), 1..4)
}

pub fn edited(bytes: &[u8], edits: &[Edit]) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for Edit(at, cut, junk) in edits {
        let at = at.index(bytes.len() + 1);
        bytes.splice(at..(at + cut).min(bytes.len()), junk.iter().copied());
    }
    bytes
}

pub fn config(cases: u32) -> ProptestConfig {
    let default = ProptestConfig { failure_persistence: None, ..Default::default() };
    match default.rng_seed {
        RngSeed::Random => ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), ..default },
        RngSeed::Fixed(_) => default,
    }
}

pub fn npy(descr: &str, shape: &str, numbers: &[f64]) -> Vec<u8> {
    let header = format!("{{'descr': {descr}, 'fortran_order': False, 'shape': {shape}, }}\n");
    let data: Vec<_> = numbers.iter().flat_map(|number| number.to_le_bytes()).collect();
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), &data].concat()
}

fn written(name: &str) -> Vec<u8> {
    let folder = Folder::new();
    write_grains(&folder, 1, &format!("--out {name} --every 10"));
    std::fs::read(folder.path(name)).unwrap()
}

static ARCHIVE: LazyLock<Vec<u8>> = LazyLock::new(|| written("a.npz"));

static SAMPLES: LazyLock<Vec<(&str, Vec<u8>)>> = LazyLock::new(|| {
    let numbers = [1.0, 3.0, 0.25, 2.0, 4.0, 0.5];
    vec![
        ("a.csv", "Title\nframe;x;y;radius;mass;material\n0;1,5;3;0,25;1;steel\n0;2;\"4\";0,5;;\n".into()),
        ("a.dump", DUMP.repeat(2).into()),
        ("a.txt", "\"x\" \"y\" \"r\" \"note\"\n\"1\" 1 3 0.25 \"a\nb\"\n\"2\" 2 4 0.5 NA\n".into()),
        ("a.data", DATA.into()),
        ("a.data.gz", gzipped(DATA.as_bytes())),
        ("a.xyz", XYZ.repeat(2).into()),
        ("a.gsd", written("a.gsd")),
        ("a.npy", npy("'<f8'", "(2, 3)", &numbers)),
        ("a.npy", npy("[('pos', '<f8', (2,)), ('r', '<f8')]", "(2,)", &numbers)),
        ("a.npz", ARCHIVE.clone()),
    ]
});

#[track_caller]
fn loads_or_is_named(name: &str, bytes: Vec<u8>) {
    if let Err(error) = Scene::load(importing(name, bytes).path("scene.toml")) {
        assert!(error.to_string().contains(&format!("{name}: ")), "{error}");
    }
}

#[test]
fn the_samples_load() {
    for (name, bytes) in SAMPLES.iter() {
        assert_eq!(Scene::load(importing(name, bytes).path("scene.toml")).unwrap().count(), 2, "{name}");
    }
}

proptest! {
    #![proptest_config(config(3000))]

    #[test]
    fn a_damaged_file(sample: Index, edits in edits(), kept in prop::option::weighted(0.1, any::<Index>())) {
        let (name, bytes) = sample.get(&SAMPLES);
        loads_or_is_named(name, edited(&bytes[..kept.map_or(bytes.len(), |kept| kept.index(bytes.len()))], &edits));
    }

    /// An archive's checksums stop most damage before it reaches the arrays.
    #[test]
    fn a_damaged_array_in_a_sound_archive(member: Index, edits in edits()) {
        let mut old = zip::ZipArchive::new(Cursor::new(&*ARCHIVE)).unwrap();
        let mut new = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for index in 0..old.len() {
            let edits = if index == member.index(old.len()) { &edits[..] } else { &[] };
            let (mut file, mut bytes) = (old.by_index(index).unwrap(), Vec::new());
            file.read_to_end(&mut bytes).unwrap();
            let stored = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
            new.start_file(file.name().unwrap(), stored).unwrap();
            new.write_all(&edited(&bytes, edits)).unwrap();
        }
        loads_or_is_named("a.npz", new.finish().unwrap().into_inner());
    }
}
