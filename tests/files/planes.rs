//! Files with three coordinates: a flat packing is read in its own plane, and a solid one is refused.

use carom::Scene;

use crate::common::{Folder, assert_mentions, assert_near};
use crate::fuzz::npy;

/// Two grains in every format that has a z. The first has a velocity and an angular velocity.
fn files(positions: [[f64; 3]; 2], velocity: [f64; 3], omega: [f64; 3]) -> [(&'static str, Vec<u8>); 4] {
    let [a, b, v, w] = [positions[0], positions[1], velocity, omega].map(|[x, y, z]| format!("{x} {y} {z}"));
    let titles = "x y z vx vy vz omegax omegay omegaz radius";
    let rows = format!("{titles}\n{a} {v} {w} 0.25\n{b} 0 0 0 0 0 0 0.25\n");
    let dump = format!("ITEM: NUMBER OF ATOMS\n2\nITEM: BOX BOUNDS ff ff ff\n-1 9\n-1 8\n-1 7\nITEM: ATOMS {rows}");
    let data = format!(
        "\n2 atoms\n-1 9 xlo xhi\n-1 8 ylo yhi\n-1 7 zlo zhi\nAtoms\n1 1 0.5 1 {a}\n2 1 0.5 1 {b}\n\
         Velocities\n1 {v} {w}\n2 0 0 0 0 0 0\n"
    );
    let fields: Vec<_> = titles.split(' ').map(|title| format!("('{title}', '<f8')")).collect();
    let numbers: Vec<f64> = rows.split_whitespace().filter_map(|word| word.parse().ok()).collect();
    let array = npy(&format!("[{}]", fields.join(", ")), "(2,)", &numbers);
    [("a.txt", rows.into()), ("a.dump", dump.into()), ("a.data", data.into()), ("a.npy", array)]
}

#[test]
fn each_plane_reads_as_x_y() {
    for (files, plane) in [
        (files([[1.0, 2.0, 0.5], [3.0, 5.0, 0.5]], [1.0, 2.0, 0.0], [0.0, 0.0, 3.0]), ""),
        (files([[1.0, 0.0, 2.0], [3.0, 1e-9, 5.0]], [1.0, 0.0, 2.0], [0.0, -3.0, 0.0]), "x–z plane"),
        (files([[0.0, 1.0, 2.0], [0.0, 3.0, 5.0]], [0.0, 1.0, 2.0], [3.0, 0.0, 0.0]), "y–z plane"),
    ] {
        let lacking_y = ("a.csv", "x,z,vx,vz,spin,r\n1,2,1,2,3,0.25\n3,5,0,0,0,0.25\n".into());
        for (name, bytes) in files.into_iter().chain(plane.starts_with('x').then_some(lacking_y)) {
            let folder = Folder::new();
            folder.write(name, bytes);
            let printed = folder.carom(&format!("run {name} --frames 0 --backend cpu --out state.csv")).stderr;
            assert!(printed.contains(plane) && printed.lines().count() == usize::from(!plane.is_empty()), "{printed}");
            let state = folder.table("state.csv");
            for (column, wanted) in [("x", 1.0), ("y", 2.0), ("vx", 1.0), ("vy", 2.0), ("spin", 3.0)] {
                assert_near(state[0].number(column), wanted, 1e-6);
            }
            assert_near(state[1].number("y"), 5.0, 1e-6);
        }
    }
}

#[test]
fn a_solid_packing_is_refused() {
    // In the second, the grains share a y by chance.
    for other in [[3.0, 5.0, 4.0], [3.0, 2.0, 4.0]] {
        for (name, bytes) in files([[1.0, 2.0, 0.5], other], [0.0; 3], [0.0; 3]) {
            let folder = Folder::new();
            folder.write(name, bytes);
            assert_mentions(&Scene::load(folder.path(name)).unwrap_err().to_string(), &["z = 4", "two dimensions"]);
        }
    }
}

#[test]
fn a_row_that_halves_its_box_is_in_that_plane_and_motion_out_of_it_gets_a_warning() {
    let [_, (name, dump), ..] = files([[1.0, 3.5, 2.0], [3.0, 3.5, 2.0]], [0.0, 1.0, 0.0], [0.0; 3]);
    let folder = Folder::new();
    // The box is thinnest along x, which varies.
    folder.write(name, String::from_utf8(dump).unwrap().replace("-1 9", "0 4"));
    let warnings = Scene::load(folder.path(name)).unwrap().warnings().concat();
    assert_mentions(&warnings, &["x–z plane", "ignored velocities along y, as in row 8"]);
}
