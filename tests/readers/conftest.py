"""Runs `carom` and LAMMPS in a scratch folder. `scripts/test` sets up what these tests need."""

import os
import subprocess
from pathlib import Path

import pandas as pd
import pytest

CAROM = os.environ.get("CAROM", Path(__file__).parents[2] / "target/debug/carom")

# Grains spin, cross the periodic sides many times, and leave by the bottom, so that ids get gaps.
SCENE = """
materials.default = { friction = 0.5 }
materials."stål" = { friction = 0.5, density = 8 }

[world]
origin = [-1, 2]
size = [2, 3]
gravity = [0, -3]
edges = { left = "periodic", right = "periodic", bottom = "open" }

[[fill]]
count = 40
radius = [0.04, 0.07]
velocity = [9, 0]
velocity_spread = 1

[[fill]]
count = 20
radius = 0.05
velocity = [9, 0]
material = "stål"
"""


class Folder:
    def __init__(self, path):
        self.path = path
        (path / "scene.toml").write_text(SCENE, encoding="utf-8")

    def __truediv__(self, name):
        return str(self.path / name)

    def call(self, *command, status=0, **more):
        done = subprocess.run(command, cwd=self.path, capture_output=True, text=True, check=False, **more)
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def carom(self, arguments, status=0):
        return self.call(CAROM, *arguments.split(), "--backend", "cpu", status=status)

    def table(self, name):
        return pd.read_csv(self / name)

    def lammps(self, script):
        return self.call("lmp", "-log", "none", input=script).stdout

    def imported(self, name):
        """The particles that Carom reads from a file, and its warnings."""
        world = "world = { origin = [-1, 2], size = [2, 3] }\nmaterials.'stål' = {}"
        (self.path / "import.toml").write_text(f"{world}\nimport = [{{ file = '{name}' }}]", encoding="utf-8")
        warnings = self.carom("run import.toml --frames 0 --out imported.csv").stderr
        return self.table("imported.csv"), warnings


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)


@pytest.fixture(scope="session")
def written(tmp_path_factory):
    """One run in every format, as `path.*` for every 20 frames and `last.*` for the last."""
    folder = Folder(tmp_path_factory.mktemp("written"))
    run = "run scene.toml --frames 60 --unwrap"
    ends = ["csv", "npz", "dump", "xyz", "gsd"]
    folder.carom(run + " --every 20" + "".join(f" --out path.{end}" for end in [*ends, "pvd"]))
    folder.carom(run + "".join(f" --out last.{end}" for end in [*ends, "data", "vtp"]))
    return folder


@pytest.fixture(scope="session")
def frames(written):
    """The frames of the CSV, which every other format must match."""
    table = written.table("path.csv")
    table["material"] = table["material"].map({"default": 0, "stål": 1})
    frames = [frame.reset_index(drop=True) for _, frame in table.groupby("frame")]
    last = frames[-1]
    assert len(frames) == 4 and len(frames[0]) == 60 and 10 < len(last) < 60
    assert last["xu"].max() > 4 and last["spin"].any() and set(last["material"]) == {0, 1}
    return frames
