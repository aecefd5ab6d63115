// Breakout. The scene's rule removes and counts the bricks. This steers the paddle, aims the ball and makes the debris.

import { Simulation } from "carom";
import { burst, fetchFiles, Input, show } from "./common.js";

const LIVES = 3;
// In m/s, and in m.
const [PADDLE_SPEED, BALL_SPEED, BALL_RADIUS] = [13, 8, 0.16];
// From the vertical, in rad: the ball leaves the paddle's tip at the first, and is never flatter than the second.
const [WIDEST_AIM, FLATTEST] = [1.05, 1.25];

const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
const input = new Input(canvas);
// A few hundred particles gain nothing from a GPU, and the CPU starts at once.
const files = await fetchFiles("breakout.toml");
const simulation = await Simulation.create("breakout.toml", { backend: "cpu", events: true, files });
const [paddle = 0] = await simulation.obstaclesNamed("paddle");
const bricks = (await simulation.obstaclesNamed("brick")).length;
/** The id of the ball in play. @type {number | undefined} */
let ball;
let misses = 0;

/** Keeps the ball at its speed, aims it off the paddle, and bursts bricks. @param {number} left @param {number} right */
async function followBall(left, right) {
  const events = await simulation.takeEvents();
  if (ball === undefined) return;
  const [now] = await simulation.particlesWith([ball]);
  if (!now) {
    // It has left by the open bottom.
    [ball, misses] = [undefined, misses + 1];
    return;
  }
  for (const { b, point, normal } of events.filter((event) => event.kind === "begin" && event.a.particle === ball)) {
    const [across, up] = now.velocity;
    const offPaddle = b.obstacle === paddle && normal[1] < 0;
    const aim = offPaddle
      ? (WIDEST_AIM * (2 * point[0] - left - right)) / (right - left)
      : Math.atan2(across, Math.abs(up));
    const [angle, way] = [Math.max(-FLATTEST, Math.min(FLATTEST, aim)), offPaddle || up > 0 ? 1 : -1];
    await simulation.setParticles([
      { id: ball, velocity: [BALL_SPEED * Math.sin(angle), way * BALL_SPEED * Math.cos(angle)] },
    ]);
    if (b.name === "brick" && b.obstacle !== undefined) await burst(simulation, b.obstacle);
  }
}

async function beforeFrame() {
  const [[left], [right, top]] = (await simulation.obstacle(paddle)).bounds;
  await simulation.driveObstacle(paddle, [PADDLE_SPEED * input.steer((left + right) / 2), 0]);
  await followBall(left, right);

  const { bricks: broken = 0 } = await simulation.counters();
  const ending = broken === bricks ? "You win." : misses === LIVES ? "Game over." : "";
  if (input.pressed.has("r") || (ending && input.pressed.has(" "))) {
    [ball, misses] = [undefined, 0];
    await simulation.restart();
  } else if (ending && ball !== undefined) {
    await simulation.removeParticles([ball]);
    ball = undefined;
  } else if (ball === undefined && input.pressed.has(" ")) {
    [ball] = await simulation.addParticles([
      {
        position: [(left + right) / 2, top + 1.1 * BALL_RADIUS],
        velocity: [0.28 * BALL_SPEED, 0.96 * BALL_SPEED],
        radius: BALL_RADIUS,
        collidesWith: [0],
        colour: [255, 255, 255],
      },
    ]);
  }
  input.pressed.clear();
  const hint = ball === undefined ? "Space or a tap serves" : "";
  show(`Score ${10 * broken} · Lives ${LIVES - misses}`, ending ? `${ending} Space or a tap plays again.` : hint);
}

await simulation.play(canvas, { beforeFrame, afterDraw: (_, camera) => (input.camera = camera) });
