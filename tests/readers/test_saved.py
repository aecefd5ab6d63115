"""What NumPy, pandas, OVITO and LAMMPS save, read by Carom."""

import numpy as np
import ovito.io
import pandas as pd
import pytest

GRAINS = pd.DataFrame(
    {"x": [-0.5, 0.25, 0.75], "y": [2.5, 3, 4], "radius": [0.125, 0.25, 0.0625], "vx": [1, 0, -2], "vy": [0.5, 0, 3]}
)
MATRIX = GRAINS.to_numpy()
VECTORS = {"positions": MATRIX[:, :2], "velocities": np.asfortranarray(MATRIX[:, 3:]), "radii": MATRIX[:, 2]}
NESTED = np.dtype([("pos", "f8", 2), ("r", "f4"), ("vel", ">f8", 2)], align=True)

SAVERS = {
    "c.npy": lambda path: np.save(path, np.ascontiguousarray(MATRIX)),
    "fortran.npy": lambda path: np.save(path, np.asfortranarray(MATRIX)),
    "big-endian.npy": lambda path: np.save(path, MATRIX.astype(">f4")),
    "records.npy": lambda path: np.save(path, GRAINS.to_records()),
    "nested.npy": lambda path: np.save(path, np.array([(row[:2], row[2], row[3:]) for row in MATRIX], NESTED)),
    "lone.npz": lambda path: np.savez(path, MATRIX),
    "columns.npz": lambda path: np.savez(path, **GRAINS, notes=np.array({"by": "me"})),
    "vectors.npz": lambda path: np.savez_compressed(path, **VECTORS),
    "savetxt.txt": lambda path: np.savetxt(path, MATRIX, header=" ".join(GRAINS)),
    "pandas.csv": GRAINS.to_csv,
    "german.csv": lambda path: GRAINS.to_csv(path, sep=";", decimal=",", encoding="utf-8-sig"),
}


@pytest.mark.parametrize("name", SAVERS)
def test_arrays_and_tables(folder, name):
    SAVERS[name](folder / name)
    np.testing.assert_array_equal(folder.imported(name)[0][list(GRAINS)], MATRIX)


def test_scalars_stand_for_every_row_and_strings_name_materials(folder):
    np.savez(folder / "grains.npz", x=[0, 0], y=[3, 4], diameter=0.5, material=["stål", "default"])
    got, warnings = folder.imported("grains.npz")
    assert (list(got["radius"]), list(got["material"]), warnings) == ([0.25, 0.25], ["stål", "default"], "")


@pytest.mark.parametrize(
    ("arrays", "phrase"),
    [
        ({"arr_0": np.ones((3, 100))}, "transpose"),
        ({"arr_0": np.ones((3, 4))}, "4 unnamed columns"),
        ({"x": [0, 0], "y": [3], "r": 0.1}, "`x` has 2 rows, and `y` has 1"),
        ({"x": [0, np.nan], "y": [3, 4], "r": 0.1}, "row 1, column `x` must be a finite number"),
        ({"x": [0j], "y": [3], "r": 0.1}, "column `x` has the type `<c16`"),
        ({"x": [0], "y": [3], "r": 0.1, "material": np.array(["a"], object)}, "Python objects"),
        ({"x": [0], "y": [3], "r": 0.1, "material": [1]}, "material_names"),
    ],
)
def test_arrays_that_are_refused(folder, arrays, phrase):
    np.savez(folder / "bad.npz", **arrays)
    assert phrase in folder.carom("run bad.npz --frames 0", status=2).stderr


POUR = """
    units si
    dimension 2
    boundary p f p
    atom_style sphere
    comm_modify vel yes
    newton off
    region box block -1 1 2 5 -0.1 0.1
    create_box 2 box
    lattice sq 0.25 origin 0.5 0.5 0
    create_atoms 1 box
    set group all diameter 0.2 density 2500 omega 0 0 3
    set region box type/fraction 2 0.5 7
    velocity all set 12 0 0 units box
    set atom 5*20 vy 0.5
    pair_style gran/hooke/history 1e5 NULL 50 NULL 0.5 0
    pair_coeff * *
    fix move all nve/sphere disc
    fix flat all enforce2d
    timestep 1e-4
    dump plain all custom 1000 plain.dump id type x y z vx vy omegaz radius mass fx
    dump other all custom 1000 dump.other mass diameter ys xu omegaz vy vx type id
    dump_modify plain format float %.17g
    dump_modify other format float %.17g units yes time yes
    run 2000
    write_data data.pour
    write_dump all custom truth.txt x y vx vy omegaz radius mass type modify sort id format float %.17g
"""


@pytest.mark.parametrize("name", ["plain.dump", "dump.other", "data.pour", "ovito.data", "ovito.dump"])
def test_lammps_files(folder, name):
    folder.lammps(POUR)
    pipeline = ovito.io.import_file(folder / "data.pour")
    ovito.io.export_file(pipeline, folder / "ovito.data", "lammps/data", atom_style="sphere", precision=17)
    columns = ["Particle Identifier", "Particle Type", "Position.X", "Position.Y", "Velocity.X", "Velocity.Y"]
    columns += ["Angular Velocity.Z", "Radius", "Mass"]
    pipeline = ovito.io.import_file(folder / "plain.dump")
    ovito.io.export_file(pipeline, folder / "ovito.dump", "lammps/dump", columns=columns, frame=2, precision=17)

    truth = np.loadtxt(folder / "truth.txt", skiprows=9)
    truth[:, 0] = (truth[:, 0] + 1) % 2 - 1
    got, warnings = folder.imported(name)
    np.testing.assert_allclose(
        got[["x", "y", "vx", "vy", "spin", "radius", "mass"]], truth[:, :7], rtol=1e-6, atol=1e-8
    )
    assert list(got["material"]) == [["default", "stål"][int(kind) - 1] for kind in truth[:, 7]]
    assert ("ignored columns: fx" in warnings) == (name == "plain.dump")
    assert ("of 3 frames the last" in warnings) == (name in ["plain.dump", "dump.other"])
