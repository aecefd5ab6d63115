"""Runs one scene on Carom or on Warp, and prints its time and quality as JSON."""

import argparse
import csv
import json
import os
import statistics
import subprocess
import sys
import tempfile
from contextlib import redirect_stdout
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import cases
from cases import Scene
from quality import Discs, judge

# The mean overlaps that Warp's springs aim for. A gas also works with soft springs, which are cheaper.
OVERLAPS = {"gas": [0.01, 0.05], "pile": [0.01]}


def carom_run(carom: Path, scene: Scene, frames: int, backend: str, *options: str | Path) -> dict[str, Any]:
    command = [carom, "run", scene.path, "--frames", str(frames), "--backend", backend, "--json", *options]
    # Warp's CPU device has one thread.
    threads = {"RAYON_NUM_THREADS": "1"} if backend == "cpu" and frames else {}
    done = subprocess.run(command, stdout=subprocess.PIPE, env=os.environ | threads, check=False)
    if done.returncode:
        sys.exit(done.returncode)
    summary: dict[str, Any] = json.loads(done.stdout)
    return summary


def measures(scene: Scene, start: Discs, end: Discs, seconds: float) -> dict[str, Any]:
    timing = {"count": len(start.mass), "frames": scene.frames, "ms_per_frame": 1e3 * seconds / scene.frames}
    return {"scene": scene.name, **timing, **asdict(judge(start, end, scene.size, scene.gravity))}


def time_carom(carom: Path, scene: Scene, start: Discs, backend: str) -> list[dict[str, Any]]:
    end, log = scene.path.with_name("end.npz"), scene.path.with_name("log.csv")
    # A log costs time, so the substeps are counted in a shorter run, which also warms the card.
    carom_run(carom, scene, min(scene.frames, 60), backend, "--log", log)
    with log.open() as file:
        substeps = statistics.fmean(int(row["substeps"]) for row in csv.DictReader(file) if row["frame"] != "0")
    summary = carom_run(carom, scene, scene.frames, backend, "--out", end)
    row = {"engine": "Carom", "device": summary["adapter"], "substeps_per_frame": substeps}
    return [row | measures(scene, start, Discs.read(end), summary["seconds"])]


def time_warp(scene: Scene, start: Discs, device_name: str) -> list[dict[str, Any]]:
    # Imported here so that timing Carom opens no CUDA context.
    import dem
    import warp as wp

    rows = []
    with wp.ScopedDevice(device_name) as device:
        for overlap in OVERLAPS[scene.name]:
            springs = cases.springs(scene, start, overlap)
            run = dem.Solver(scene, start, springs).run(scene.frames)
            row = {
                "engine": f"Warp {wp.__version__}, for {overlap:.0%}",
                "device": f"{device.name} [CUDA]" if device.is_cuda else "CPU, 1 thread",
                "substeps_per_frame": springs.substeps,
                "stiffness": springs.stiffness,
                "damping": springs.damping,
                "rebuilds_per_frame": run.rebuilds / scene.frames,
                "stale_frames": run.stale_frames,
            }
            rows.append(row | measures(scene, start, run.end, run.seconds))
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engine", choices=["carom", "warp"])
    parser.add_argument("scene", choices=list(OVERLAPS))
    parser.add_argument("--carom", type=Path, required=True, help="the binary, which places the particles")
    parser.add_argument("--count", type=int, required=True)
    parser.add_argument("--frames", type=int, help="in place of the scene's own")
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda", help="with cuda, Carom uses its GPU path")
    args = parser.parse_args()

    # Warp prints its progress on stdout.
    with tempfile.TemporaryDirectory() as folder, redirect_stdout(sys.stderr):
        scene = cases.write(args.scene, args.count, Path(folder))
        scene = replace(scene, frames=args.frames or scene.frames)
        carom_run(args.carom, scene, 0, "cpu", "--out", Path(folder, "start.npz"))
        start = Discs.read(Path(folder, "start.npz"))
        if args.engine == "carom":
            rows = time_carom(args.carom, scene, start, "cpu" if args.device == "cpu" else "gpu")
        else:
            rows = time_warp(scene, start, args.device)
    print(json.dumps({"runs": rows}))


if __name__ == "__main__":
    main()
