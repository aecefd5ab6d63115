export type { Camera } from "./camera.js";
export { CaromError } from "./engine.js";
export { type GpuSupport, gpuSupport } from "./host.js";
export { type Hooks, Simulation } from "./simulation.js";
export type * from "./types.js";
