"""Judges a final state from the particles alone, with no help from the engine that made it."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Discs:
    """Frictionless discs, which never spin. SI units; `position` and `velocity` are N × 2."""

    position: Floats
    velocity: Floats
    radius: Floats
    mass: Floats

    @staticmethod
    def read(path: Path) -> "Discs":
        """Reads the `.npz` that `carom run --out` writes."""
        with np.load(path) as file:
            x, y, vx, vy, radius, mass = (file[key].astype(float) for key in ("x", "y", "vx", "vy", "radius", "mass"))
        return Discs(np.column_stack([x, y]), np.column_stack([vx, vy]), radius, mass)

    def take(self, rows: NDArray[np.intp]) -> "Discs":
        return Discs(self.position[rows], self.velocity[rows], self.radius[rows], self.mass[rows])

    def energy(self, gravity: float) -> float:
        """Kinetic plus potential, in J, with heights from the floor. What springs hold is left out."""
        return float(self.mass @ ((self.velocity**2).sum(axis=1) / 2 + gravity * self.position[:, 1]))


@dataclass(frozen=True)
class Quality:
    energy_left: float  # as a fraction of the start's
    mean_overlap: float  # over the pairs that overlap, as a fraction of the smaller diameter
    deepest_overlap: float
    rms_speed: float  # m/s
    leaked: int  # missing, not finite or centred outside the box; no other measure counts these


def judge(start: Discs, end: Discs, size: tuple[float, float], gravity: float) -> Quality:
    """The box has its lower left corner at the origin, and gravity is downwards, in m/s²."""
    sound = (end.position >= 0) & (end.position <= size) & np.isfinite(end.velocity)
    inside = end.take(np.flatnonzero(sound.all(axis=1)))
    depths = overlaps(inside)
    return Quality(
        energy_left=inside.energy(gravity) / start.energy(gravity),
        mean_overlap=float(depths.sum() / max(len(depths), 1)),
        deepest_overlap=float(depths.max(initial=0)),
        rms_speed=float(np.sqrt((inside.velocity**2).sum() / max(len(inside.mass), 1))),
        leaked=len(start.mass) - len(inside.mass),
    )


def overlaps(discs: Discs) -> Floats:
    """The depth of each overlapping pair over its smaller diameter. No coordinate may be negative."""
    found = [np.zeros(0)]
    if len(discs.radius) == 0:
        return found[0]
    column, row = (discs.position // (2 * discs.radius.max())).astype(np.int64).T
    # A spare column keeps a run of three cells from reaching into another row.
    stride = column.max() + 2
    cell = row * stride + column
    order = np.argsort(cell)
    discs, cell, index = discs.take(order), cell[order], np.arange(len(cell))
    # Each pair is met once: in the rest of a disc's own cell and the next, or in the three cells above.
    for first, last_cell in (index + 1, cell + 1), (np.searchsorted(cell, cell + stride - 1), cell + stride + 1):
        lengths = np.searchsorted(cell, last_cell, side="right") - first
        for offset in range(lengths.max()):
            a = index[lengths > offset]
            b = first[a] + offset
            depth = discs.radius[a] + discs.radius[b] - np.linalg.norm(discs.position[a] - discs.position[b], axis=1)
            found.append((depth / (2 * np.minimum(discs.radius[a], discs.radius[b])))[depth > 0])
    return np.concatenate(found)
