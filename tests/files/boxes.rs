//! A file's box, and the world that its particles end up in.

use crate::common::{Folder, assert_mentions, assert_near};
use crate::formats::{DATA, importing};

/// Runs a file with no scene, and gives the warnings and the world's left, right, bottom and top.
fn world_of(text: &str, options: &str) -> (String, Vec<f64>) {
    let folder = Folder::new();
    folder.write("packing", text);
    let warnings = folder.carom(&format!("run packing --frames 0 --backend cpu --out a.dump {options}")).stderr;
    let dump = folder.read("a.dump");
    (warnings, dump.lines().skip(5).take(2).flat_map(str::split_whitespace).map(|side| side.parse().unwrap()).collect())
}

#[test]
fn no_wall_passes_through_a_packing() {
    let dump = |flags| {
        format!(
            "ITEM: NUMBER OF ATOMS\n2\nITEM: BOX BOUNDS {flags} pp\n0 4\n0 3\n-1 1\n\
             ITEM: ATOMS x y radius\n0 0 0.25\n4 2.625 0.5\n"
        )
    };
    let data = "\n2 atoms\n0 4 xlo xhi\n0 3 ylo yhi\nAtoms\n1 1 0.5 1 0 0 0\n2 1 1 1 4 2.625 0\n";
    // The top is a quarter of a radius deep in a grain, which a real wall may be.
    for (text, options, wanted, moved) in [
        (&*dump("ss ss"), "", [-0.25, 4.5, -0.25, 3.125], ""),
        (&dump("mm sf"), "", [-0.25, 4.5, -0.25, 3.0], ""),
        (&dump("ss ff"), "", [-0.25, 4.5, -0.25, 3.0], "moved out: bottom."),
        (data, "", [-0.25, 4.5, -0.25, 3.0], "moved out: left, right, bottom."),
        (data, "--set world.edges=open", [0.0, 4.0, 0.0, 3.0], ""),
    ] {
        let (warnings, sides) = world_of(text, options);
        assert_eq!(sides, wanted, "{text}");
        assert!(warnings.contains(moved) && warnings.is_empty() == moved.is_empty(), "{warnings}");
    }
}

#[test]
fn periodic_edges_wrap_a_data_file_and_keep_its_box() {
    let text = DATA.replace("-0.5 3 0", "7.5 1 0");
    assert_eq!(world_of(&text, "--set world.edges=periodic"), (String::new(), vec![-1.0, 3.0, 2.0, 5.0]));
    let folder = importing("pour.data", text);
    for scene in ["pour.data", "scene.toml"] {
        folder.carom(&format!("run {scene} --frames 0 --backend cpu --set world.edges=periodic --out state.csv"));
        let grain = &folder.table("state.csv")[1];
        assert_near(grain.number("x"), -0.5, 1e-8);
        assert_near(grain.number("y"), 4.0, 1e-8);
    }
}

#[test]
fn a_table_is_wrapped_with_a_warning() {
    let folder = importing("a.csv", "x,y,radius\n1,3,0.25\n-2,3,0.25\n");
    let printed = folder.carom("run scene.toml --frames 0 --backend cpu --out state.csv").stderr;
    assert_mentions(&printed, &["a.csv: positions past the periodic sides are wrapped", "row 3"]);
    assert_near(folder.table("state.csv")[1].number("x"), 2.0, 1e-8);
}
