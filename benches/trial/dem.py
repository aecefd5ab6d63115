"""A plain discrete element method in NVIDIA Warp: damped linear springs, walls and gravity."""

import time
from dataclasses import dataclass

import numpy as np
import warp as wp
from cases import FRAME_TIME, MASS, RADIUS, Scene, Springs
from quality import Discs

SKIN = 0.4 * RADIUS  # m; how far a disc may move before the grid must be built again
CELL = 2 * RADIUS + SKIN  # m
WARM_UP = 0.3  # s; lets a card's clocks rise

wp.set_module_options({"enable_backward": False})


@wp.struct
class Law:
    step: float  # s
    stiffness: float  # N/m
    damping: float  # N·s/m
    gravity: float  # m/s², downwards
    half_size: wp.vec2  # m


@wp.func
def push(law: Law, depth: float, parting: float) -> float:
    """A contact's normal force, in N, which never pulls."""
    if depth <= 0.0:
        return 0.0
    return wp.max(law.stiffness * depth - law.damping * parting, 0.0)


@wp.kernel
def substep(
    grid: wp.uint64,
    law: Law,
    discs: wp.array[wp.vec3],
    velocities: wp.array[wp.vec2],
    next_discs: wp.array[wp.vec3],
    next_velocities: wp.array[wp.vec2],
    top_speed: wp.array[float],
) -> None:
    """Symplectic Euler. A disc is x, y and radius: the grid is one cell thick, so it ignores z."""
    i = wp.tid()
    disc = discs[i]
    velocity = velocities[i]
    force = wp.vec2(0.0, -law.gravity * MASS)
    for j in wp.hash_grid_query(grid, disc, disc[2] + RADIUS + SKIN):
        other = discs[j]
        apart = wp.vec2(disc[0] - other[0], disc[1] - other[1])
        squared = wp.length_sq(apart)
        reach = disc[2] + other[2]
        if squared > 0.0 and squared < reach * reach:
            distance = wp.sqrt(squared)
            normal = apart / distance
            force += normal * push(law, reach - distance, wp.dot(velocity - velocities[j], normal))
    for axis in range(2):
        outwards = wp.sign(disc[axis])
        depth = wp.abs(disc[axis]) + disc[2] - law.half_size[axis]
        force[axis] -= outwards * push(law, depth, -outwards * velocity[axis])

    velocity += force * (law.step / MASS)
    next_velocities[i] = velocity
    next_discs[i] = disc + wp.vec3(velocity[0], velocity[1], 0.0) * law.step
    # Reading first spares nearly every thread the atomic.
    speed = wp.length(velocity)
    if speed > top_speed[0]:
        wp.atomic_max(top_speed, 0, speed)


@dataclass(frozen=True)
class Run:
    end: Discs
    seconds: float
    rebuilds: int
    stale_frames: int  # in which a disc may have outrun the skin, so that a contact began late


class Solver:
    def __init__(self, scene: Scene, start: Discs, springs: Springs) -> None:
        """Allocates on Warp's current device, compiles, and captures a frame for each number of grid builds."""
        # Cell order keeps neighbours close in memory, as Carom does.
        self.start = start.take(np.lexsort((start.position // CELL).T))
        self.substeps = springs.substeps
        # Centring the box gains f32 a bit.
        self.centre = np.array(scene.size) / 2
        self.law = Law()
        self.law.step, self.law.gravity = FRAME_TIME / springs.substeps, scene.gravity
        self.law.stiffness, self.law.damping = springs.stiffness, springs.damping
        self.law.half_size = wp.vec2(*self.centre)
        count = len(start.mass)
        self.discs = [wp.zeros(count, dtype=wp.vec3) for _ in range(2)]
        self.velocities = [wp.zeros(count, dtype=wp.vec2) for _ in range(2)]
        self.top_speed = wp.zeros(1, dtype=float)
        self.grid = wp.HashGrid(int(scene.size[0] / CELL) + 2, int(scene.size[1] / CELL) + 2, 1)

        # One plain frame compiles the kernel and sizes the grid's buffers, which a capture should not do.
        self.reset()
        self.enqueue_frame(self.substeps)
        self.graphs: dict[int, wp.Graph] = {}
        for interval in {-(-self.substeps // 2**halvings) for halvings in range(self.substeps.bit_length() + 1)}:
            with wp.ScopedCapture() as capture:
                self.enqueue_frame(interval)
            self.graphs[interval] = capture.graph

    def reset(self) -> None:
        self.discs[0].assign(np.column_stack([self.start.position - self.centre, self.start.radius]).astype(np.float32))
        self.velocities[0].assign(self.start.velocity.astype(np.float32))

    def enqueue_frame(self, interval: int) -> None:
        """Builds the grid every `interval` substeps. The state starts and ends in the first of each two buffers."""
        self.top_speed.zero_()
        for index in range(self.substeps):
            now, then = index % 2, 1 - index % 2
            if index % interval == 0:
                self.grid.build(self.discs[now], CELL)
            state = [self.discs[now], self.velocities[now], self.discs[then], self.velocities[then]]
            wp.launch(substep, len(self.start.mass), [self.grid.id, self.law, *state, self.top_speed])
        if self.substeps % 2:
            wp.copy(self.discs[0], self.discs[1])
            wp.copy(self.velocities[0], self.velocities[1])

    def is_fresh(self, interval: int, speed: float) -> bool:
        return interval == 1 or speed * (interval - 1) * self.law.step <= SKIN

    def run(self, frames: int) -> Run:
        """Warms up, and then times this many frames from the start."""
        until = time.perf_counter() + WARM_UP
        while time.perf_counter() < until:
            self.reset()
            for graph in self.graphs.values():
                wp.capture_launch(graph)
            wp.synchronize_device()
        self.reset()
        speed, rebuilds, stale_frames = float(np.linalg.norm(self.start.velocity, axis=1).max()), 0, 0

        wp.synchronize_device()
        begun = time.perf_counter()
        for _ in range(frames):
            # An impact between equal speeds can give one disc √2 times as much.
            foreseen = 1.5 * speed + self.law.gravity * FRAME_TIME
            interval = max(interval for interval in self.graphs if self.is_fresh(interval, foreseen))
            wp.capture_launch(self.graphs[interval])
            speed = float(self.top_speed.numpy()[0])
            rebuilds += -(-self.substeps // interval)
            stale_frames += not self.is_fresh(interval, speed)
        wp.synchronize_device()
        seconds = time.perf_counter() - begun

        position, velocity = self.discs[0].numpy()[:, :2] + self.centre, self.velocities[0].numpy().astype(float)
        return Run(Discs(position, velocity, self.start.radius, self.start.mass), seconds, rebuilds, stale_frames)
