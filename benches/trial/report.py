"""The trial's results as Markdown."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from steps import Result

Json = Mapping[str, Any]

# For an H100: what was ordered, and the goal.
PARTICLES_AT_60_FPS = {"pile": (1_000_000, 2_000_000), "gas": (10_000_000, 20_000_000)}
PARTICLE_SUBSTEPS_A_SECOND = (4e9, 8e9)


def markdown(adapter: Json | None, results: Mapping[str, Result]) -> str:
    is_gpu = adapter is not None and not adapter["software"]
    if adapter is None:
        parts = ["# Carom trial: no adapter", "**Carom found no graphics adapter. None of its figures is a GPU's.**"]
    else:
        parts = [f"# Carom trial: {adapter['name']}", f"API: {adapter['api']}. Driver: {adapter['driver']}."]
        if not is_gpu:
            parts.append("**This is a software adapter, which runs on the CPU. None of Carom's figures is a GPU's.**")

    def output(name: str) -> Json:
        return results[name].output if name in results else {}

    def section(title: str, body: Callable[[], str], on_adapter: bool = True) -> None:
        # The binary may be of another version, and one table that cannot be read must not cost the rest.
        try:
            text = body()
        except (KeyError, TypeError, ValueError, ZeroDivisionError) as error:
            text = f"This output could not be read ({error!r}). It is whole in results.json."
        if text:
            parts.extend([f"## {title}{' (software adapter, not a GPU)' if on_adapter and not is_gpu else ''}", text])

    section("Steps", lambda: steps(results), on_adapter=False)
    section("Targets for an H100", lambda: targets(output("headline").get("simulations", []), is_gpu), on_adapter=False)
    section("Conformance", lambda: conformance(output("conform")))
    section("Headline", lambda: headline(output("headline").get("rows", [])))
    section("Stages of the headline", lambda: stages(output("headline").get("simulations", [])))
    section("Stages of the built-in scenes", lambda: stages(output("simulate").get("simulations", [])))
    section("Beside Warp", lambda: peer([run for name in results for run in output(name).get("runs", [])]), False)
    return "\n\n".join(parts) + "\n"


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Empty if there are no rows."""
    cells = [[" ".join(str(cell).split()).replace("|", "\\|") for cell in row] for row in rows]
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *cells]) if cells else ""


def number(value: float | None) -> str:
    if value is None:
        return "none"
    return f"{value:,.0f}" if 1e3 <= value < 1e8 else f"{value:.3g}"


def steps(results: Mapping[str, Result]) -> str:
    rows = [
        (name, step.status, f"{step.seconds:.1f}", f"{step.limit:.0f}", step.note) for name, step in results.items()
    ]
    return table(["Step", "Result", "Seconds", "Limit", "Note"], rows)


def targets(simulations: Sequence[Json], is_gpu: bool) -> str:
    runs, absent = (simulations, "not measured") if is_gpu else ([], "not measured: no GPU")
    rows = []
    for scene, counts in PARTICLES_AT_60_FPS.items():
        rates = {run["count"]: 1e3 / run["ms_per_frame"] for run in runs if run["scene"] == scene}
        measured = "; ".join(f"{count:,} at {rate:.1f} a second" for count, rate in sorted(rates.items()))
        name = "Pile at 1% overlap" if scene == "pile" else "Gas"
        rows.append([f"{name}, at 60 frames a second", *(f"{count:,}" for count in counts), measured or absent])
    best = max(runs, key=lambda run: run["particle_substeps_per_second"], default=None)
    fastest = best and f"{number(best['particle_substeps_per_second'])}, at best: {best['scene']} of {best['count']:,}"
    rows.append(["Particle-substeps a second", *map(number, PARTICLE_SUBSTEPS_A_SECOND), str(fastest or absent)])
    return table(["Measure", "Ordered", "Goal", "Measured"], rows)


def conformance(output: Json) -> str:
    rows = []
    for adapter in output.get("adapters", []):
        checks = adapter["checks"]
        wrong = [f"{one['name']} ({one['verdict']})" for one in checks if one["verdict"] not in ("exact", "identical")]
        rows.append((adapter["adapter"], f"{len(checks) - len(wrong)} of {len(checks)}", ", ".join(wrong) or "none"))
    return table(["Adapter", "Checks with the CPU's bits", "Others"], rows)


def headline(rows: Sequence[Json]) -> str:
    cells = [(r["measure"], f"{r['count']:,}", number(r["measured"]), r["unit"], r["shortfall"] or "") for r in rows]
    return table(["Measure", "Particles", "Measured", "Unit", "Shortfall"], cells)


def stages(simulations: Sequence[Json]) -> str:
    names = list(dict.fromkeys(name for run in simulations for name in dict(run["stage_ms_per_frame"])))
    rows = []
    for run in simulations:
        figures = [run[key] for key in ("ms_per_frame", "substeps_per_frame", "particle_substeps_per_second")]
        figures += map(dict(run["stage_ms_per_frame"]).get, names)
        rows.append([run["scene"], f"{run['count']:,}", *map(number, figures)])
    header = ["Scene", "Particles", "ms a frame", "Substeps", "Particle-substeps a second"]
    return table(header + [f"{name}, ms" for name in names], rows)


def peer(runs: Sequence[Json]) -> str:
    header = ["Scene", "Engine", "Device", "ms a frame", "Substeps", "Mean overlap", "Energy left", "rms m/s", "Leaked"]
    rows, notes = [], ""
    for run in runs:
        scene = f"{run['scene']} of {run['count']:,}, {run['frames']} frames"
        timing = number(run["ms_per_frame"]), number(run["substeps_per_frame"])
        quality = f"{run['mean_overlap']:.2%}", f"{run['energy_left']:.2%}", number(run["rms_speed"]), run["leaked"]
        rows.append((scene, run["engine"], run["device"], *timing, *quality))
        if stale := run.get("stale_frames"):
            notes += f"\n\n{run['engine']}: in {stale} frames of the {run['scene']}, a contact may have begun late."
    return table(header, rows) + notes
