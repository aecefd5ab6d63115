"""Runs commands in turn within one time limit, so that one which fails or hangs costs no other."""

import json
import os
import signal
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

KILL_WAIT = 1.0  # s; a process that is stuck in a driver may never end


@dataclass(frozen=True)
class Result:
    status: Literal["ok", "failed", "timed out", "skipped"]
    note: str = ""
    seconds: float = 0.0
    limit: float = 0.0  # s
    command: list[str] = field(default_factory=list)
    output: dict[str, Any] = field(default_factory=dict)  # the JSON object that it printed, even if it failed


@dataclass(frozen=True)
class Step:
    name: str
    share: float  # of the time, relative to the other steps'
    run: Callable[[float], Result]  # takes its limit, in s


def execute(command: Sequence[str | Path], limit: float, log: Path, env: Mapping[str, str] | None = None) -> Result:
    """Runs a command that prints one JSON object. Its stderr goes to `log`, and its stdout to a `.json` beside that."""
    words, begun, printed = [str(word) for word in command], time.monotonic(), log.with_suffix(".json")
    # Files, as a pipe would stay open for as long as any grandchild lives.
    with printed.open("wb") as stdout, log.open("wb") as stderr:
        try:
            process = subprocess.Popen(
                words, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr, env=env, start_new_session=True
            )
        except OSError as error:
            return Result("failed", str(error), limit=limit, command=words)
    try:
        code = process.wait(limit)
    except subprocess.TimeoutExpired:
        code = None
    finally:
        # The whole group, so that no child keeps the card busy during the next step.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        with suppress(subprocess.TimeoutExpired):
            process.wait(KILL_WAIT)

    seconds, output = time.monotonic() - begun, read_object(printed)
    if code == 0 and output:
        return Result("ok", "", seconds, limit, words, output)
    said = log.read_text(encoding="utf-8", errors="replace").strip().splitlines()
    last_words = f"; last said: {said[-1].strip()}" if said else ""
    if code is None:
        return Result("timed out", f"killed{last_words}", seconds, limit, words)
    why = f"signal {-code}" if code < 0 else f"exit status {code}" if code else "printed no JSON object"
    return Result("failed", why + last_words, seconds, limit, words, output)


def read_object(path: Path) -> dict[str, Any]:
    with suppress(ValueError):
        if isinstance(value := json.loads(path.read_bytes()), dict):
            return value
    return {}


def run_all(steps: Sequence[Step], seconds: float, record: Callable[[str, Result], None]) -> None:
    """Gives each step all of the time left but the later steps' shares, and passes its result to `record` at once."""
    deadline, unit = time.monotonic() + seconds, seconds / sum(step.share for step in steps)
    cut_short = []
    for index, step in enumerate(steps):
        reserved = unit * sum(later.share for later in steps[index + 1 :])
        result = attempt(step, deadline - time.monotonic() - reserved)
        record(step.name, result)
        if result.status == "timed out":
            cut_short.append((step, result.limit))
    # Time that later steps left over goes to a second try, if that is longer than the first.
    for step, limit in cut_short:
        if (left := deadline - time.monotonic()) > limit:
            record(step.name, attempt(step, left))


def attempt(step: Step, limit: float) -> Result:
    if limit <= 0:
        return Result("timed out", "no time was left to start it")
    try:
        return step.run(limit)
    except Exception as error:  # noqa: BLE001 - the later steps must still run
        return Result("failed", repr(error), limit=limit)
