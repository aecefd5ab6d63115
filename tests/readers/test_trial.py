"""The parts of `benches/trial` that need neither Warp nor Carom."""

import json
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
import pytest

TRIAL = Path(__file__).parents[2] / "benches/trial"
sys.path.insert(0, str(TRIAL))

import report
from quality import Discs, judge, overlaps
from steps import Result, Step, execute, run_all


def discs(*rows: tuple[float, float, float, float, float]) -> Discs:
    """Each row is x, y, vx, vy and radius."""
    table = np.array(rows, dtype=float)
    return Discs(table[:, :2], table[:, 2:4], table[:, 4], np.ones(len(table)))


@pytest.mark.parametrize("size", [(3, 3), (0.05, 20), (20, 0.05)])
def test_overlaps_are_those_of_all_pairs(size: tuple[float, float]) -> None:
    random = np.random.default_rng(1)
    position, radius = random.uniform(0, size, (500, 2)), random.uniform(0.02, 0.1, 500)
    a, b = np.triu_indices(500, 1)
    depth = (radius[a] + radius[b] - np.hypot(*(position[a] - position[b]).T)) / (2 * np.minimum(radius[a], radius[b]))
    found = overlaps(Discs(position, 0 * position, radius, np.ones(500)))
    np.testing.assert_allclose(np.sort(found), np.sort(depth[depth > 0]))


def test_quality_counts_leaked_discs_in_no_other_measure() -> None:
    start = discs(*[(x, 2, 0, 0, 1) for x in (1, 3, 5, 7, 9)])
    end = discs((1, 1, 3, 4, 1), (2.4, 1, 0, 0, 0.5), (1, -0.1, 9, 9, 1), (np.nan, 1, 0, 0, 1))
    quality = judge(start, end, (10, 10), gravity=10)
    assert quality.leaked == 3
    assert quality.mean_overlap == quality.deepest_overlap == pytest.approx(0.1)
    assert quality.energy_left == pytest.approx((12.5 + 20) / 100)
    assert quality.rms_speed == pytest.approx(12.5**0.5)
    assert judge(start, discs((-1, 1, 0, 0, 1)), (10, 10), gravity=10).leaked == 5


def test_a_step_that_hangs_or_fails_costs_no_other(tmp_path: Path) -> None:
    commands: dict[str, list[str | Path]] = {
        "hangs": ["sh", "-c", f"(sleep 2.2; touch '{tmp_path}/survivor') & echo so far >&2; wait"],
        "fails": ["sh", "-c", """echo '{"passed": false}'; echo bits differ >&2; exit 1"""],
        "babbles": ["echo", "no JSON"],
        "is missing": [tmp_path / "missing"],
        "works": ["echo", '{"a": 1}'],
    }
    steps = [Step(name, 1, partial(execute, words, log=tmp_path / f"{name}.log")) for name, words in commands.items()]
    steps.insert(1, Step("raises", 1, lambda limit: Result("ok", str(limit / 0))))
    results: list[tuple[str, Result]] = []
    begun = time.monotonic()
    run_all(steps, 1.5, lambda name, result: results.append((name, result)))
    assert time.monotonic() - begun < 2.5

    assert [result.status for _, result in results] == ["timed out", *["failed"] * 4, "ok", "timed out"]
    (_, first_try), last = results[0], dict(results)
    assert first_try.limit <= 0.25 < last["hangs"].limit
    assert "so far" in last["hangs"].note and "bits differ" in last["fails"].note
    assert last["fails"].output == {"passed": False} and last["works"].output == {"a": 1}
    time.sleep(max(0, begun + 3 - time.monotonic()))
    assert not (tmp_path / "survivor").exists()


@pytest.mark.parametrize("software", [False, True])
def test_only_a_gpu_is_set_beside_the_targets(software: bool) -> None:
    pile = {"scene": "pile", "count": 1234, "ms_per_frame": 20, "substeps_per_frame": 5}
    pile |= {"particle_substeps_per_second": 308_500, "stage_ms_per_frame": [["gather", 15]]}
    results = {"headline": Result("ok", output={"simulations": [pile], "rows": [{"of": "another version"}]})}
    text = report.markdown({"name": "Card", "api": "vulkan", "driver": "1", "software": software}, results)
    assert ("1,234 at 50.0 a second" in text) != software
    assert ("## Stages of the headline (software adapter, not a GPU)" in text) == software
    assert "could not be read" in text and "| pile | 1,234 | 20 | 5 | 308,500 | 15 |" in text


def test_a_trial_of_a_broken_binary_still_reports_every_step(tmp_path: Path) -> None:
    carom = tmp_path / "carom"
    carom.write_text("#!/bin/sh\necho device lost >&2\nexit 3\n")
    carom.chmod(0o755)
    options: list[str | Path] = ["--carom", carom, "--out", tmp_path, "--python", tmp_path / "missing"]
    assert subprocess.run([sys.executable, TRIAL / "run.py", *options], check=False).returncode == 1
    results = json.loads((tmp_path / "results.json").read_text())
    assert not results["hardware_gpu"]
    assert results["steps"]["simulate"]["note"] == "exit status 3; last said: device lost"
    assert results["steps"]["warp-pile"]["status"] == "skipped"
    assert "no graphics adapter" in (tmp_path / "report.md").read_text()
