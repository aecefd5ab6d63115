// What the WebAssembly module imports. `src/host.rs` is the other side.

/** JavaScript Promise Integration, which lets a call into the module wait without blocking. */
export const jspi = WebAssembly as {
  Suspending?: new (wait: () => Promise<void>) => unknown;
  promising?: (run: () => void) => () => Promise<void>;
};

/** One call into the module, and what it has given back. */
export interface Exchange {
  request: string;
  files: [string, Uint8Array][];
  attached: Record<string, unknown>;
  reply?: string;
  refusal?: { kind: string; message: string };
  panic?: string;
}

let current: Exchange;
let resume: (() => void) | undefined;

export function begin(exchange: Exchange): void {
  current = exchange;
}

export const request = (): string => current.request;
export const requestFiles = (): [string, Uint8Array][] => current.files;
export const reply = (json: string): void => void (current.reply = json);
export const attach = (name: string, value: unknown): void => void (current.attached[name] = value);
export const refuse = (kind: string, message: string): void => void (current.refusal = { kind, message });
export const panicked = (message: string): void => void (current.panic = message);

const untilWoken = (): Promise<void> => new Promise((resolve) => (resume = resolve));
// Without JSPI there is no adapter, so nothing calls this.
export const suspend = jspi.Suspending ? new jspi.Suspending(untilWoken) : untilWoken;
export const wake = (): void => resume?.();

/** A quarter of the device's memory, in bytes. Browsers that do not tell it are taken to have 4 GiB. */
export function memoryBudget(): number {
  const { deviceMemory = 4 } = navigator as { deviceMemory?: number };
  return Math.min(deviceMemory / 4, 3) * 2 ** 30;
}

/** What this browser offers the GPU back end: an adapter, or else the reason why there is none. */
export type GpuSupport = { adapter: string; isSoftware: boolean } | { reason: string };

let adapterName: string | undefined;
export const adapter = (): string | undefined => adapterName;

/** Asks the browser for its fastest WebGPU adapter. */
export async function gpuSupport(): Promise<GpuSupport> {
  if (!isSecureContext) return { reason: "WebGPU needs a page that is served over HTTPS or from localhost." };
  if (!("gpu" in navigator)) return { reason: "This browser has no WebGPU." };
  if (!jspi.Suspending)
    return { reason: "This browser has WebGPU, but Carom also needs Chrome 137, Firefox 153 or Safari 27." };
  const found = await navigator.gpu.requestAdapter({ powerPreference: "high-performance" });
  if (!found) return { reason: "This browser offers no WebGPU adapter." };
  const { description, vendor, architecture, isFallbackAdapter } = found.info;
  adapterName = description || `${vendor} ${architecture}`.trim() || "an unnamed adapter";
  return { adapter: adapterName, isSoftware: isFallbackAdapter };
}

// wgpu has only `createComputePipeline`, which stalls the browser's drawing for as long as a kernel compiles. So the
// module makes its pipelines twice, and for those two moments that method is replaced: first to start an asynchronous
// compilation, and then to give its result.

let pipelines: GPUComputePipeline[] = [];
let failure: string | undefined;
let [compiled, asked] = [0, 0];

/** Hears how many kernels have compiled, and how many there are. */
export const compiling: { listener?: (done: number, total: number) => void } = {};

function intercepting(create: () => void, stand: (this: GPUDevice, it: GPUComputePipelineDescriptor) => unknown): void {
  const real = Object.getOwnPropertyDescriptors(GPUDevice.prototype).createComputePipeline;
  Object.defineProperty(GPUDevice.prototype, "createComputePipeline", { ...real, value: stand });
  try {
    create();
  } finally {
    Object.defineProperty(GPUDevice.prototype, "createComputePipeline", real);
  }
}

export function compileInBackground(create: () => void): void {
  [pipelines, failure, compiled, asked] = [[], undefined, 0, 0];
  intercepting(create, function (descriptor) {
    const index = asked++;
    void this.createComputePipelineAsync(descriptor)
      .then(
        (pipeline) => (pipelines[index] = pipeline),
        (error: unknown) => (failure ??= `${String(error)}, while compiling \`${descriptor.label ?? ""}\``),
      )
      .then(() => {
        compiled++;
        compiling.listener?.(compiled, asked);
        wake();
      });
    return {};
  });
  compiling.listener?.(0, asked);
}

export const isCompiling = (): boolean => compiled < asked;

/** Returns why a kernel would not compile, if one did not. */
export function handOverPipelines(create: () => void): string | undefined {
  if (failure === undefined) intercepting(create, () => pipelines.shift());
  return failure;
}
