// A shooter. The scene's rules decide what destroys what. This flies the ship and the fleet, fires, and makes the debris.

import { Simulation } from "carom";
import { burst, fetchFiles, Input, show } from "./common.js";

// In m/s.
const [SHIP_SPEED, LASER_SPEED, SWAY, DESCENT] = [7, 14, 1.3, 0.4];
// In frames.
const COOLDOWN = 20;

const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
const input = new Input(canvas);
// A few hundred particles gain nothing from a GPU, and the CPU starts at once.
const files = await fetchFiles("shooter.toml", "enemy.png");
const simulation = await Simulation.create("shooter.toml", { backend: "cpu", files });
const [ship = 0] = await simulation.obstaclesNamed("ship");
/** The bodies that the last frame found, and the lasers in flight. @type {Record<"flying" | "lasers", number[]>} */
let { flying, lasers } = { flying: [], lasers: [] };
// How the game ended, and the first frame at which the ship may fire.
let [ending, ready] = ["", 0];

async function beforeFrame() {
  if (input.pressed.has("r") || (ending && input.pressed.has(" "))) {
    [flying, lasers, ending, ready] = [[], [], "", 0];
    await simulation.restart();
  }
  const [bodies, before] = [await simulation.bodies(), flying];
  flying = bodies.map((body) => body.obstacle);
  for (const destroyed of before.filter((body) => !flying.includes(body))) await burst(simulation, destroyed);
  const { kills = 0, crashes, landings } = await simulation.counters();
  ending ||= crashes ? "Your ship is lost." : landings ? "They have landed." : flying.length === 1 ? "You win." : "";

  const moving = ending ? 0 : 1;
  for (const { obstacle, position } of bodies) {
    const across = obstacle === ship ? SHIP_SPEED * input.steer(position[0]) : SWAY * Math.cos(0.7 * simulation.time);
    await simulation.driveObstacle(obstacle, [moving * across, obstacle === ship ? 0 : -moving * DESCENT]);
  }
  if (!ending && (input.held.has(" ") || input.pressed.has(" ")) && simulation.frame >= ready) {
    ready = simulation.frame + COOLDOWN;
    const [[left], [right, nose]] = (await simulation.obstacle(ship)).bounds;
    const fired = await simulation.addParticles([
      {
        position: [(left + right) / 2, nose],
        velocity: [0, LASER_SPEED],
        radius: 0.06,
        layers: [2],
        collidesWith: [0],
        colour: [200, 255, 200],
      },
    ]);
    lasers.push(...fired);
  }
  input.pressed.clear();
  show(`Score ${100 * kills}`, ending && `${ending} Space or a tap plays again.`);
}

await simulation.play(canvas, {
  beforeFrame,
  async afterDraw(context, camera) {
    const inFlight = (await simulation.particlesWith(lasers)).filter((laser) => laser !== null);
    [input.camera, lasers, context.fillStyle] = [camera, inFlight.map((laser) => laser.id), "#5aff78"];
    for (const {
      position: [x, y],
    } of inFlight) {
      context.fillRect(...camera.pixelOf([x - 0.02, y + 0.2]), 0.04 * camera.scale, 0.5 * camera.scale);
    }
  },
});
