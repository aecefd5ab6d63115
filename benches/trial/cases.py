"""The peer's two scenes, and the springs that a plain DEM needs for each."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from quality import Discs

FRAME_TIME = 1 / 60  # s
RADIUS = 0.05  # m, the largest
MASS = 1.0  # kg
PILE_ROWS = 200  # as in `carom bench --headline`


@dataclass(frozen=True)
class Scene:
    """Frictionless discs in a walled box whose lower left corner is the origin."""

    name: str
    path: Path
    size: tuple[float, float]  # m
    gravity: float  # m/s², downwards
    frames: int


@dataclass(frozen=True)
class Springs:
    substeps: int  # a frame
    stiffness: float  # N/m
    damping: float  # N·s/m


def write(name: str, count: int, folder: Path) -> Scene:
    """Writes the scene file of the `gas` or the `pile`. A pile has whole rows, so it may have fewer than `count`."""
    if name == "gas":
        side = RADIUS * math.sqrt(count * math.pi / 0.3)
        scene, restitution = Scene(name, folder / "gas.toml", (side, side), gravity=0, frames=120), 1
        discs = f"fill = [{{ count = {count}, radius = {RADIUS}, mass = {MASS}, velocity_spread = 0.5 }}]"
    else:
        # A small pile is shallower, as a narrow one would stand in columns.
        rows, pitch = min(PILE_ROWS, 2 * math.isqrt(count), count), 2 * RADIUS
        columns = count // rows
        random, index = np.random.default_rng(1), np.arange(rows * columns)
        radius = random.uniform(0.8 * RADIUS, RADIUS, len(index))
        x = pitch * (index % columns + 0.5) + (RADIUS - radius) * random.uniform(-1, 1, len(index))
        np.savez(folder / "lattice.npz", x=x, y=pitch * (index // columns + 0.5), radius=radius, mass=MASS)
        size = (pitch * columns, 1.75 * pitch * rows)
        scene, restitution = Scene(name, folder / "pile.toml", size, gravity=9.81, frames=600), 0
        discs = 'import = [{ file = "lattice.npz" }]'
    scene.path.write_text(
        f"world = {{ size = {list(scene.size)}, gravity = [0, {-scene.gravity}], sleep = false }}\n"
        f"materials.default = {{ restitution = {restitution}, friction = 0 }}\n{discs}\n"
    )
    return scene


def springs(scene: Scene, start: Discs, overlap: float) -> Springs:
    """The softest springs that should hold this mean overlap, at the longest substep that they allow."""
    diameter = 2 * float(start.radius.mean())
    if scene.gravity == 0:
        # Pairs meet at a mean normal speed of √π·σ, and a half sine's mean is 2/π of its height.
        approach = math.sqrt(math.pi) * float(start.velocity.std())
        frequency = 2 / math.pi * approach / (overlap * diameter)
        # k·h²/m: an impact lasts 2π substeps. Shorter ones heat the gas.
        stiffness, step_stiffness, step_damping = MASS / 2 * frequency**2, 0.125, 0.0
    else:
        # By the virial theorem, for four contacts a disc at area fraction 0.84.
        height = math.pi * float((start.radius**2).sum()) / (0.84 * scene.size[0])
        force = MASS * scene.gravity * height / (2 * diameter)
        # k·h²/m and c·h/m: six contacts a disc are stable while 6·k·h²/m + 12·c·h/m < 4. These make 3.6.
        stiffness, step_stiffness, step_damping = force / (overlap * diameter), 0.3, 0.15
    substeps = math.ceil(FRAME_TIME * math.sqrt(stiffness / (step_stiffness * MASS)))
    step = FRAME_TIME / substeps
    return Springs(substeps, step_stiffness * MASS / step**2, step_damping * MASS / step)
