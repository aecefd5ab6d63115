#!/usr/bin/env python3
"""Tries Carom on a graphics card, beside NVIDIA Warp, in under eight minutes."""

import argparse
import ctypes
import json
import os
import signal
import subprocess
import sys
import tempfile
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import report
from steps import Result, Step, execute, run_all

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
# The least seconds that each step gets. The sum leaves ten of the eight minutes' seconds to kill steps and write files.
SHARES = {
    "adapters": 10,
    "conform": 55,
    "headline": 280,
    "simulate": 20,
    "warp-setup": 30,
    "carom-gas": 15,
    "warp-gas": 20,
    "carom-pile": 20,
    "warp-pile": 20,
}
GROUPS = {
    "conform": ["conform"],
    "headline": ["headline"],
    "simulate": ["simulate"],
    "peer": ["warp-setup", "carom-gas", "warp-gas", "carom-pile", "warp-pile"],
}
SIMULATE_COUNT = 1_000_000
# The pile takes about 75 times the gas's substeps in all.
PEER_COUNTS = {"gas": 1_000_000, "pile": 200_000}


class Trial:
    def __init__(self, args: argparse.Namespace, carom: Path, scratch: str) -> None:
        self.args, self.carom = args, carom
        self.results: dict[str, Result] = {}
        self.adapter: dict[str, Any] | None = None
        # A step that is killed cannot remove its own files.
        self.env = os.environ | {"TMPDIR": scratch}

    def step(self, name: str, limit: float) -> Result:
        if reason := self.reason_to_skip(name):
            return Result("skipped", reason)
        print(f"{name}: for at most {limit:.0f} s", file=sys.stderr)
        result = execute(self.command(name), limit, self.args.out / f"{name}.log", self.env)
        if name == "adapters" and result.output.get("adapters"):
            self.adapter = best = result.output["adapters"][0]
            # Otherwise conform would also run the card under every other API, and any software adapter.
            self.env |= {"WGPU_ADAPTER_NAME": best["name"], "WGPU_BACKEND": best["api"]}
        return result

    def reason_to_skip(self, name: str) -> str | None:
        if name not in GROUPS["peer"]:
            return None
        on_cuda = self.args.warp_device == "cuda"
        if name == "warp-setup":
            # Spares a download that could not be used.
            return "no CUDA driver" if on_cuda and not has_cuda_driver() else None
        setup = self.results["warp-setup"]
        if setup.status != "ok":
            return setup.note if setup.status == "skipped" else "Warp is not set up"
        if on_cuda and not setup.output["cuda"]:
            return "Warp found no CUDA device that it can use; see warp-setup.log"
        if on_cuda and name.startswith("carom") and (self.adapter is None or self.adapter["software"]):
            return "Carom has no hardware adapter to set beside CUDA"
        return None

    def command(self, name: str) -> list[str | Path]:
        args, carom = self.args, self.carom

        def count(size: int) -> list[str]:
            return ["--count", str(min(size, args.count or size))]

        match name.split("-"):
            case ["adapters"]:
                return [carom, "adapters", "--json"]
            case ["conform"]:
                return [carom, "conform", "--json", *([args.conform_scene] if args.conform_scene else [])]
            case ["headline"]:
                return [carom, "bench", "--headline", "--json", *(count(args.count) if args.count else [])]
            case ["simulate"]:
                options = ["--backend", "gpu", "--seconds", "4", *count(SIMULATE_COUNT)]
                return [carom, "bench", "--simulate", "--json", *options]
            case ["warp", "setup"]:
                return setup_command(args.python)
            case engine, scene:
                options = ["--device", args.warp_device, *count(PEER_COUNTS[scene])]
                python = self.results["warp-setup"].output["python"]
                return [python, HERE / "peer.py", engine, scene, "--carom", carom, *options]
        raise ValueError(name)

    def record(self, name: str, result: Result) -> None:
        """Writes both files after every step, so that a machine that is taken away still leaves what it had done."""
        print(f"{name}: {result.status}{result.note and ': '}{result.note}", file=sys.stderr)
        self.results[name] = result
        summary = {
            "adapter": self.adapter,
            "hardware_gpu": self.adapter is not None and not self.adapter["software"],
            "steps": {name: asdict(result) for name, result in self.results.items()},
        }
        (self.args.out / "results.json").write_text(json.dumps(summary, indent=2) + "\n", encoding="utf-8")
        (self.args.out / "report.md").write_text(report.markdown(self.adapter, self.results), encoding="utf-8")


def has_cuda_driver() -> bool:
    try:
        ctypes.CDLL("libcuda.so.1")
    except OSError:
        return False
    return True


def setup_command(python: str | None) -> list[str | Path]:
    return [sys.executable, HERE / "environment.py", *([python] if python else [])]


def build_if_missing() -> Path:
    carom = ROOT / "target/release/carom"
    if not carom.exists():
        print("Building Carom. The trial's clock starts afterwards.", file=sys.stderr)
        subprocess.run(["cargo", "build", "--release", "--locked", "--target-dir", "target"], cwd=ROOT, check=True)
    return carom


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--out", type=Path, default=ROOT / "target/trial", metavar="FOLDER", help="default: target/trial")
    add("--carom", type=Path, metavar="FILE", help="default: target/release/carom, which is built if it is missing")
    add("--python", metavar="FILE", help="a Python that has Warp; by default it is installed in target/trial-venv")
    add("--prepare", action="store_true", help="only build Carom and install Warp")
    add("--only", nargs="+", choices=list(GROUPS), default=list(GROUPS), help="give all of the time to these")
    add("--seconds", type=positive, default=sum(SHARES.values()), help="for all steps together; default: %(default)s")
    add("--count", type=positive, metavar="N", help="time at most this many particles")
    add("--conform-scene", metavar="SCENE", help="compare this scene alone")
    add("--warp-device", choices=["cuda", "cpu"], default="cuda", help="cpu runs the peer and its Carom on one thread")
    args = parser.parse_args()
    if args.carom and not (args.carom.is_file() and os.access(args.carom, os.X_OK)):
        parser.error(f"--carom: {args.carom} is not a program")
    try:
        carom = args.carom.resolve() if args.carom else build_if_missing()
    except (OSError, subprocess.CalledProcessError) as error:
        parser.error(f"Carom could not be built ({error}); name a binary with --carom")
    if args.prepare:
        return subprocess.run(setup_command(args.python), check=False).returncode
    try:
        args.out.mkdir(parents=True, exist_ok=True)
        # An earlier trial's files would pass for this one's.
        for stale in ["report.md", "results.json", *(name + end for name in SHARES for end in (".log", ".json"))]:
            (args.out / stale).unlink(missing_ok=True)
    except OSError as error:
        parser.error(f"--out: {error}")

    # Steps have sessions of their own, which no signal of ours reaches. Unwinding kills the one that is running.
    for stop in signal.SIGHUP, signal.SIGINT, signal.SIGTERM:
        signal.signal(stop, lambda number, _: sys.exit(128 + number))
    wanted = {"adapters"}.union(*(GROUPS[group] for group in args.only))
    with tempfile.TemporaryDirectory() as scratch:
        trial = Trial(args, carom, scratch)
        steps = [Step(name, share, partial(trial.step, name)) for name, share in SHARES.items() if name in wanted]
        run_all(steps, args.seconds, trial.record)
    print(report.markdown(trial.adapter, trial.results))
    print(f"The results are in {args.out}", file=sys.stderr)
    return int(any(result.status in ("failed", "timed out") for result in trial.results.values()))


if __name__ == "__main__":
    sys.exit(main())
