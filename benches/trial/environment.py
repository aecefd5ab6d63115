"""Prints, as JSON, a Python that has Warp and the CUDA devices that it sees. Installs Warp if there is none."""

import argparse
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
VENV = HERE.parents[1] / "target/trial-venv"
PROBE = """
import json, sys, numpy, warp
warp.init()
cuda = [device.name for device in warp.get_cuda_devices()]
print(json.dumps({"python": sys.executable, "warp": warp.__version__, "cuda": cuda}))
"""


def probe(python: str | Path) -> str | None:
    """The JSON, or None if this Python cannot run Warp. Warp's own account of the driver goes to stderr."""
    try:
        done = subprocess.run([python, "-c", PROBE], stdout=subprocess.PIPE, text=True, check=False)
    except OSError as error:
        print(error, file=sys.stderr)
        return None
    print(done.stdout, end="", file=sys.stderr)
    return next((line for line in done.stdout.splitlines() if line.startswith('{"python"')), None)


def install() -> Path:
    python, requirements, installed = VENV / "bin/python", HERE / "requirements.txt", VENV / "requirements.txt"
    if not (installed.exists() and installed.read_bytes() == requirements.read_bytes()):
        pip = ["-m", "pip", "install", "--quiet", "--no-compile", "--disable-pip-version-check", "--retries", "1"]
        for command in [sys.executable, "-m", "venv", str(VENV)], [str(python), *pip, "-r", str(requirements)]:
            if subprocess.run(command, stdout=sys.stderr, check=False).returncode:
                sys.exit("Warp could not be installed; name a Python that has it with --python")
        installed.write_bytes(requirements.read_bytes())
    return python


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", nargs="?", help="use this one, and install nothing")
    found = probe(parser.parse_args().python or install())
    if found is None:
        sys.exit(1)
    print(found)


if __name__ == "__main__":
    main()
