//! Tables of particles, as people and programs save them.

use crate::common::{Folder, Row, assert_mentions, assert_near};
use carom::Scene;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const CLEAN: &str = "x,y,radius,vx,vy\n2.5,1,0.375,-0.25,0\n6,8.125,0.5,1.5,-2\n";
const LOAD: &str = "run scene.toml --frames 0 --backend cpu --out state.csv";

fn importing(table: impl AsRef<[u8]>) -> Folder {
    let folder = Folder::new();
    folder.write("scene.toml", "world.size = [10, 10]\nmaterials.steel.density = 8\n[[import]]\nfile = 'beads.csv'");
    folder.write("beads.csv", table);
    folder
}

#[track_caller]
fn state_of(table: &str) -> Vec<Row> {
    let folder = importing(table);
    folder.carom(LOAD);
    folder.table("state.csv")
}

#[test]
fn the_clean_table_is_read_rightly() {
    let state = state_of(CLEAN);
    let numbers = |row: &Row| ["id", "x", "y", "radius", "vx", "vy", "spin"].map(|column| row.number(column));
    let expected = [[0.0, 2.5, 1.0, 0.375, -0.25, 0.0, 0.0], [1.0, 6.0, 8.125, 0.5, 1.5, -2.0, 0.0]];
    assert_eq!(state.iter().map(numbers).collect::<Vec<_>>(), expected);
    assert_near(state[1].number("mass"), std::f64::consts::FRAC_PI_4, 1e-7);
}

#[test]
fn other_spellings_read_the_same() {
    let clean = state_of(CLEAN);
    for table in [
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', ",\n\n"),
        CLEAN.replace(',', "\t").trim_end().into(),
        CLEAN.replace(',', " , "),
        CLEAN.replace(',', "|"),
        CLEAN.replace(',', "\u{a0}"),
        CLEAN.replace("vy\n", "vy\nm,m,[m],m/s,(m/s)\n"),
        CLEAN.replace('-', "−"),
        format!("\u{feff}{};;;;\n", CLEAN.replace(',', ";").replace('.', ",").to_uppercase()),
        format!("Beads, 3 May 2024\nx y and radius are in metres\n\n{CLEAN}# the end\n"),
        "# x y radius vx vy\n 2.5e+00  1e0 3.75e-01 -2.5e-01 0\n 6e0\t8.125 5e-1 +1.5 -2\n".into(),
        ",diameter,vy,vx,y,x\n0,0.75,,-0.25,1,2.5\n1,1.0,-2,1.5,8.125,6\n".into(),
        "\"x\",\"y\",\"r\",\"vx\",\"vy\"\n\"2,5\",1,\"0,375\",\"-0,25\",0\n6,\"8,125\",\"0,5\",\"1,5\",-2\n".into(),
        "x_m,y/m,radius in metres,vx_m_s,vy (m s^-1),x_px\n2.5,1,.375,-.25,0,9\n6,8.125,.5,1.5,-2,9\n".into(),
        // pandas' `to_csv`, with tabs and with spaces.
        "\tx\ty\tradius\tvx\tvy\n7\t2.5\t1\t0.375\t-0.25\t\n3\t6\t8.125\t0.5\t1.5\t-2\n".into(),
        " x y radius vx vy\n0 2.5 1 0.375 -0.25 0\n1 6 8.125 0.5 1.5 -2\n".into(),
        // R's `write.table`: by default, with tabs, with empty last cells, and without quotes.
        r#""x" "y" "note" "radius" "vx" "vy" "material"
           "7" 2.5 1 "" 0.375 -0.25 NA NA
           "3" 6 8.125 "a \"big\" one" 0.5 1.5 -2 "default""#
            .into(),
        "\"x\"\t\"y\"\t\"r\"\t\"vx\"\t\"vy\"\n\"a\"\t2.5\t1\t.375\t-.25\t0\n\"b\"\t6\t8.125\t.5\t1.5\t-2\n".into(),
        "'x' 'y' 'r' 'vx' 'vy' 'note'\n'1' 2.5 1 .375 -.25 0 ''\n'2' 6 8.125 .5 1.5 -2 ''\n".replace('\'', "\""),
        "'x','y','r','vx','vy','mass'\n'1',2.5,1,.375,-.25,0,\n'2',6,8.125,.5,1.5,-2,\n".replace('\'', "\""),
        "x y radius vx vy\n1 2.5 1 0.375 -0.25 NA\n2 6 8.125 0.5 1.5 -2\n".into(),
        "X (m),Y [m],Radius (m),v_x (m/s),Velocity Y\n2.5,1,.375,-.25,0\n6,8.125,.5,1.5,-2\n".into(),
    ] {
        assert_eq!(state_of(&table), clean, "{table}");
    }
}

#[test]
fn no_quote_costs_a_row() {
    // Each case is the notes of three rows, and whether a quote in them is stray.
    for (notes, is_stray) in [
        (["a\n# tray two,\"as weighed", "b\n#Tray three,\"", "c"], false),
        (["\"two\nlines\"", "\"a \"\"big\"\", one\"", "5\" wide"], false),
        (["\"as weighed", "b", "c"], true),
        (["\"as weighed", "b", "5\""], true),
        (["\"as weighed", "b\n# 5\"", "c"], true),
        (["a", "\"", "\""], true),
        (["a", "b", "\"c"], true),
    ] {
        for row in ["X,1,0.25,NOTE\n", "NOTE,X,1,0.25\n"] {
            let is_last = row.starts_with('X');
            if !is_last && notes.iter().any(|note| note.contains('#')) {
                continue;
            }
            let rows = (1..).zip(notes).map(|(x, note)| row.replace('X', &x.to_string()).replace("NOTE", note));
            let table = format!("{}\n{}", if is_last { "x,y,r,note" } else { "note,x,y,r" }, String::from_iter(rows));
            let scene = Scene::load(importing(&table).path("scene.toml")).unwrap();
            assert_eq!(scene.count(), 3, "{table}");
            assert_eq!(scene.warnings().concat().contains("opens a quote"), is_stray, "{table}");
        }
    }
}

#[test]
fn an_accent_may_be_apart_from_its_letter() {
    let (joined, apart) = ("st\u{e5}l", "sta\u{30a}l");
    for (in_scene, in_table) in [(joined, apart), (apart, joined), (apart, apart)] {
        let folder = importing(format!("x,y,radius,material\n1,1,0.5,{in_table}\n"));
        let scene = format!(
            "world = {{ size = [9, 9], wall_material = '{in_table}' }}
             materials.'{in_scene}' = {{}}
             obstacle = [{{ name = '{in_scene}', shape.circle = [5, 5, 1] }}]
             import = [{{ file = 'beads.csv' }}]"
        );
        folder.write("scene.toml", scene);
        for name in ["scene.toml", "beads.csv"] {
            folder.carom(&format!("{} --set materials.{in_table}.density=4", LOAD.replace("scene.toml", name)));
            let row = &folder.table("state.csv")[0];
            assert_eq!(row.0["material"], joined);
            assert_near(row.number("mass"), std::f64::consts::PI, 1e-6);
        }
    }
}

#[test]
fn unread_columns_and_empty_tables_get_a_warning() {
    let printed = importing("x,y,z,radius,fx,note\n1,2,0,0.5,3,\"a, b\"\n").carom(LOAD);
    assert_mentions(&printed.stderr, &["warning: beads.csv: ignored columns: fx, note"]);
    assert_mentions(&importing("x,y,radius\n").carom(LOAD).stderr, &["warning: beads.csv: there are no rows"]);
}

#[test]
fn mistakes_are_named_by_row_and_column() {
    for (table, phrase) in [
        ("Title\r\n\r\nx,y,radius\r\n1,1,1\r\n\r\n2,abc,1\r\n", "row 6, column `y` holds `abc`"),
        ("x,y,radius,note\n1,1,1,\"two\nlines\"\n2,2,,\n", "row 4, column `radius` is empty"),
        ("x,y,radius\n#DIV/0!,1,1\n", "row 2, column `x` holds `#DIV/0!`"),
        ("id,x,y,radius\n1,1,1,1\nTotal,1,1,1\n", "row 3 is a total"),
        ("x,y,radius\n1,1,-1\n", "row 2, column `radius` must be greater than 0"),
        ("x,y,radius,vx\n1,1,1,NaN\n", "row 2, column `vx` must be a finite number"),
        ("x,y,radius,vx\n1,1,1\n", "row 2, column `vx` is missing"),
        ("x,y,radius\n1,5,1,5,1\n", "row 2 has 5 cells"),
        ("x,y,radius\n1,1,1\n\n50,1,1\n", "row 4: position [50, 1] is outside the world"),
        ("x,y,radius,material\n1,1,1,stele\n", "did you mean `steel`?"),
        ("x;y;radius\n1,5;1;1\n1.234;1;1\n", "row 3, column `x` holds `1.234`"),
        ("x\ty\tradius\n1,234\t1\t1\n", "row 2: the comma in `1,234`"),
        ("frame,x,y,radius\n0,1,1,1\n5,1,1,1\n", "row 3, column `frame` begins a second frame"),
        ("x,y,raduis\n1,1,1\n", "did you mean `radius`?"),
        ("x,y,radius,mas\n1,1,1,1\n", "did you mean `mass`?"),
        ("x,y,radius,vx,vyy\n1,1,1,1,1\n", "did you mean `vy`?"),
        ("x,y,radius (mm)\n1,1,1\n", "`radius (mm)` must be in m"),
        ("x,y,radius,X\n1,1,1,1\n", "`x` and `X`"),
        ("x,y,radius,diameter\n1,1,1,2\n", "both radius and diameter"),
        ("x,radius\n1,1\n", "column `y` is missing"),
        ("x,y,radius\nm,m,mm\n1,1,1\n", "row 2: column `radius` must be in m"),
        ("x_mm,y_mm,radius_mm\n1,1,1\n", "column `x_mm` must be in m, as all units are SI"),
        ("x y r.px.\n1 1 1\n", "`r.px.` must be in m"),
        ("x,y,Diameter in µm\n1,1,1\n", "`Diameter in µm` must be in m"),
        ("x,y,r,vx_mm_s\n1,1,1,1\n", "`vx_mm_s` must be in m/s"),
        ("x,y,r,mass_g\n1,1,1,1\n", "`mass_g` must be in kg"),
        ("x y r\n1 1 1 5\n3 1 1 5\n", "row 2 has 4 cells"),
        ("x y r\n2.5 1 1 5\n", "row 2 has 4 cells"),
        ("x,y,radius\n1,\x1b[0m,1\n", "holds `\\u{1b}[0m`"),
        ("1,1,1\n", "no header"),
        ("", "no header"),
    ] {
        let message = Scene::load(importing(table).path("scene.toml")).unwrap_err().to_string();
        assert_mentions(&message, &["beads.csv: ", phrase]);
    }
    assert_mentions(&importing(b"x,y,radius\n\xff,1,1\n").refusal(LOAD), &["beads.csv", "UTF-8"]);
}

#[test]
fn imports_are_relative_to_the_scene_and_numbered_after_particles() {
    let folder = Folder::new();
    folder.write("inner/beads.csv", "id,x,y,radius,material\n70,1,1,0.5,\n50,3,1,0.5,default\n");
    folder.write(
        "inner/scene.toml",
        "world.size = [10, 10]
         materials.steel = {}
         fill = [{ count = 1, radius = 0.25 }]
         import = [{ file = 'beads.csv', material = 'steel' }]
         particle = [{ position = [5, 5], radius = 1 }]",
    );
    folder.carom(&LOAD.replace("scene.toml", "inner/scene.toml"));
    let state = folder.table("state.csv");
    let got: Vec<_> = state.iter().map(|row| (row.number("id"), row.number("radius"), &*row.0["material"])).collect();
    assert_eq!(got, [(0.0, 1.0, "default"), (1.0, 0.5, "steel"), (2.0, 0.5, "default"), (3.0, 0.25, "default")]);
}

#[test]
fn a_written_state_imports_unchanged() {
    let folder = importing("");
    folder.write(
        "first.toml",
        "world.size = [10, 10]
         materials.steel = { density = 8, friction = 0.5 }
         fill = [{ count = 200, radius = [0.1, 0.2], velocity_spread = 2, material = 'steel' }]",
    );
    folder.carom("run first.toml --frames 20 --backend cpu --out beads.csv");
    assert!(folder.table("beads.csv").iter().any(|row| row.number("spin") != 0.0));
    assert_eq!(folder.carom(LOAD).stderr, "");
    assert_eq!(folder.read("state.csv"), folder.read("beads.csv"));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn a_damaged_table_loads_or_is_refused_by_name(
        at in 0..CLEAN.len() - 3,
        cut in 0..4usize,
        junk in "[-,;.\"# \t\r\ne0-9xé\u{feff}]{0,5}",
    ) {
        let mut table = CLEAN.to_owned();
        table.replace_range(at..at + cut, &junk);
        match Scene::load(importing(table).path("scene.toml")) {
            Ok(scene) => prop_assert!(scene.count() <= 3),
            Err(error) => prop_assert!(error.to_string().contains("beads.csv: "), "{error}"),
        }
    }
}
