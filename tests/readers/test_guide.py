"""Runs the commands of the researcher's guide, as they stand in it."""

import os
import re
import sys
from pathlib import Path

import numpy as np
import ovito.io
import pytest
from conftest import CAROM


def test_the_guide(folder):
    guide = (Path(__file__).parents[2] / "docs/research.md").read_text(encoding="utf-8")
    environment = os.environ | {"PATH": f"{Path(CAROM).parent}{os.pathsep}{os.environ['PATH']}"}
    printed = ""
    for language, code in re.findall(r"```(\w+)\n(.*?)```", guide, re.DOTALL):
        program = {"sh": ["bash", "-e"], "python": [sys.executable]}[language]
        printed += folder.call(*program, "-c", code, env=environment).stdout

    weight = 9.81 * np.pi * np.sum(np.loadtxt(folder / "grains.csv", delimiter=",")[:, 2] ** 2)
    assert float(re.search(r"(\S+) N on the floor", printed)[1]) == pytest.approx(weight, rel=0.01)
    moved = [float(distance) for distance in re.findall(r"the bed moved (\S+) m", printed)]
    # With little friction it slides as one block; with much, it stays.
    assert moved[0] == pytest.approx(0.5 * (2.539 - 0.05 * 9.476) * 2**2, rel=0.05)
    assert moved[0] > moved[1] > moved[2] > moved[3] and moved[3] < 0.1
    assert ovito.io.import_file(folder / "slide-0.1.dump").num_frames == 13
