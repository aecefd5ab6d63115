"""What NumPy, pandas, ASE, gsd, OVITO and LAMMPS save, read by Carom."""

import ase.io
import gsd.hoomd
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


def save_with_ase(path):
    flat = [(0, 0), (0, 1)]
    atoms = ase.Atoms("C3", np.pad(MATRIX[:, :2], flat), masses=[1, 2, 4], cell=[9, 9, 0, 90, 90, 90])
    atoms.set_velocities(np.pad(MATRIX[:, 3:], flat))
    atoms.set_array("radius", MATRIX[:, 2])
    ase.io.write(path, [atoms[:1], atoms], format="extxyz")


def hoomd_frame(**particles):
    frame = gsd.hoomd.Frame()
    frame.configuration.box = [10, 10, 0, 0, 0, 0]
    for name, value in ({"N": 3, "position": np.pad(MATRIX[:, :2], [(0, 0), (0, 1)])} | particles).items():
        setattr(frame.particles, name, value)
    return frame


def save_with_gsd(path, *frames):
    with gsd.hoomd.open(path, "w") as file:
        file.extend(frames)


# The second frame stores only the velocities, which are all that differ from the first.
STILL = hoomd_frame(diameter=2 * MATRIX[:, 2])
MOVING = hoomd_frame(diameter=2 * MATRIX[:, 2], velocity=np.pad(MATRIX[:, 3:], [(0, 0), (0, 1)]))
BY_ID = pd.concat([GRAINS.assign(frame=1), GRAINS.assign(frame=0, vx=9)]).sort_index(kind="stable")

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
    "pandas.csv.gz": GRAINS.to_csv,
    "pandas.tsv": lambda path: GRAINS.to_csv(path, sep="\t"),
    "pandas.txt": lambda path: GRAINS.to_csv(path, sep=" "),
    "by-id.npz": lambda path: np.savez(path, **BY_ID),
    "ase.xyz": save_with_ase,
    "ase.extxyz.gz": save_with_ase,
    "hoomd.gsd": lambda path: save_with_gsd(path, STILL, MOVING),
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


def test_gsd_types_shapes_and_spins(folder):
    # Turned by 90° about z, with a spin of 3: angmom is 2 q (0, 0, 0, I ω).
    half = np.sqrt(0.5)
    turned = {"orientation": [[half, 0, 0, half]] * 3, "angmom": [[-12 * half, 0, 0, 12 * half]] * 3}
    shapes = [{"type": "Sphere", "diameter": size} for size in [0.25, 0.5]]
    types = {"types": ["A", "B"], "typeid": [0, 1, 0], "type_shapes": shapes}
    save_with_gsd(folder / "discs.gsd", hoomd_frame(moment_inertia=[[0, 0, 2]] * 3, **turned, **types))
    folder.carom("run discs.gsd --frames 0 --out got.csv")
    got = folder.table("got.csv")
    assert list(got["material"]) == ["A", "B", "A"]
    np.testing.assert_allclose(got[["radius", "mass", "spin"]], [[r, 1, 3] for r in [0.125, 0.25, 0.125]], rtol=1e-6)


@pytest.mark.parametrize(
    ("particles", "phrase"),
    [
        ({"position": np.eye(3)}, "two dimensions"),
        ({"diameter": [1, 0, 1]}, "row 1, column `particles/diameter` must be greater than 0"),
        ({"typeid": [0, 0, 2]}, "no index into `particles/types`"),
        ({"type_shapes": [{"type": "Polygon", "vertices": [[0, 0], [1, 0], [0, 1]]}]}, "only a Sphere"),
    ],
)
def test_gsd_files_that_are_refused(folder, particles, phrase):
    save_with_gsd(folder / "bad.gsd", hoomd_frame(**particles))
    assert phrase in folder.carom("run bad.gsd --frames 0", status=2).stderr


def test_xyz_comes_back_through_ase_and_ovito(written, frames, folder):
    atoms = ase.io.read(written / "last.xyz")
    ase.io.write(folder / "ase.xyz", atoms)
    columns = ["Position.X", "Position.Y", "Velocity.X", "Velocity.Y", "Spin", "Radius", "Mass", "material"]
    ovito.io.export_file(ovito.io.import_file(written / "last.xyz"), folder / "ovito.xyz", "xyz", columns=columns)
    numbers = ["x", "y", "vx", "vy", "spin", "radius", "mass"]
    for name in ["ase.xyz", "ovito.xyz"]:
        got, warnings = folder.imported(name)
        np.testing.assert_allclose(got[numbers], frames[-1][numbers], rtol=1e-6, atol=1e-8)
        assert list(got["material"] == "stål") == list(frames[-1]["material"] == 1) and not warnings

    atoms.set_momenta(0 * atoms.get_momenta())
    ase.io.write(folder / "stopped.xyz", atoms)
    assert "out of date" in folder.carom("run stopped.xyz --frames 0", status=2).stderr


@pytest.mark.parametrize("name", ["slab.atom", "slab.dump.gz", "slab"])
def test_a_shrink_wrapped_slab_in_the_x_z_plane(folder, name):
    folder.lammps("""
        units si
        boundary s p s
        atom_style sphere
        lattice sc 0.25
        region box block -0.1 3.1 -0.5 0.5 -0.1 2.1
        create_box 1 box
        create_atoms 1 box
        set group all diameter 0.25 omega 0 3 0
        write_dump all custom slab.atom id type x y z omegax omegay omegaz radius
        write_dump all custom slab.dump.gz id xs ys zs omegay diameter
        write_data slab
    """)
    folder.carom(f"run {name} --frames 10 --set world.gravity=[0,0] --out got.csv")
    wanted = [[x / 4, z / 4, -3] for z in range(3) for x in range(4)]
    np.testing.assert_allclose(folder.table("got.csv")[["x", "y", "spin"]], wanted, atol=1e-5)


def test_type_labels(written, frames, folder):
    data = ovito.io.import_file(written / "last.data").compute()
    for number, name in [(1, "stål"), (2, "default")]:
        data.particles_.particle_types_.type_by_id_(number).name = name
    ovito.io.export_file(data, folder / "labels.data", "lammps/data", atom_style="sphere", export_type_names=True)
    assert list(folder.imported("labels.data")[0]["material"] == "stål") == list(frames[-1]["material"] == 0)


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
