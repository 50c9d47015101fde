/** The WebAssembly kernels, each instance with a memory that is laid out once and never grows. */
import { readFileSync } from "node:fs";
import { setFlagsFromString } from "node:v8";
import { InputError } from "../../../core/errors.js";
import { loadWideMatmul, type WideMatmul } from "./wide-matmul.js";

/** The part of the global that we use; TypeScript has its types only along with those of browsers. */
declare const WebAssembly: {
  validate(bytes: Uint8Array): boolean;
  Module: new (bytes: Uint8Array) => object;
  Memory: new (pages: { initial: number; maximum: number }) => { buffer: ArrayBuffer };
  Instance: new (module: object, imports: object) => { exports: Kernels };
};

/** The exports of assembly/index.ts, where each is documented. */
export type Kernels = Record<
  | "adam"
  | "addWeightGradient"
  | "attend"
  | "attendBackward"
  | "embed"
  | "embedBackward"
  | "gather"
  | "multiplyAdd"
  | "norm"
  | "project"
  | "rmsNorm"
  | "rmsNormBackward"
  | "rotate"
  | "swiglu"
  | "swigluBackward",
  (...addressesAndCounts: number[]) => number
>;

const PAGE = 2 ** 16;
const MAX_BYTES = 2 ** 31 - PAGE;

function readBuild(name: string): Uint8Array {
  return readFileSync(new URL(`./kernels-${name}.generated.wasm`, import.meta.url));
}

interface Compiled {
  module: object;
  wide?: WideMatmul;
}

function instantiate({ module, wide }: Compiled, bytes: number): { kernels: Kernels; buffer: ArrayBuffer } {
  const pages = Math.ceil(bytes / PAGE);
  const memory = new WebAssembly.Memory({ initial: pages, maximum: pages });
  const { buffer } = memory;
  const kernels = { ...new WebAssembly.Instance(module, { env: { memory } }).exports };
  if (wide) {
    kernels.project = wide.project.bind(null, buffer);
    kernels.addWeightGradient = wide.addWeightGradient.bind(null, buffer);
  }
  return { kernels, buffer };
}

/** Relaxed SIMD may differ between processors, but one machine always gives the same bits. */
function compile(): Compiled {
  if (process.env.D2GYM_PORTABLE_KERNELS !== "1") {
    const fused = readBuild("fused");
    // Node 20 has the instructions behind a flag; later versions have them on.
    if (process.versions.node.startsWith("20.")) setFlagsFromString("--experimental-wasm-relaxed-simd");
    if (WebAssembly.validate(fused)) {
      const module = new WebAssembly.Module(fused);
      if (instantiate({ module }, PAGE).kernels.multiplyAdd(2, 3, 5) === 11)
        return { module, wide: loadWideMatmul() };
    }
  }
  return { module: new WebAssembly.Module(readBuild("plain")) };
}

let compiled: Compiled | undefined;

/** Gives the byte address of a new run of 32-bit words. */
export type Reserve = (words: number) => number;

export class Arena<Layout> {
  readonly kernels: Kernels;
  readonly at: Layout;
  readonly #buffer: ArrayBuffer;

  /** Pages that are never touched take no real memory, so a layout may reserve for the worst case. */
  constructor(plan: (reserve: Reserve) => Layout) {
    // Address 0 means "none" to the kernels.
    let end = 1024;
    this.at = plan((words) => {
      const address = end;
      end += Math.ceil(words / 16) * 64;
      return address;
    });
    if (end > MAX_BYTES) {
      throw new InputError(
        "this model needs over 2 GB in the embedded learner: lower its context or its size",
      );
    }
    compiled ??= compile();
    ({ kernels: this.kernels, buffer: this.#buffer } = instantiate(compiled, end));
  }

  floats(address: number, count: number): Float32Array {
    return new Float32Array(this.#buffer, address, count);
  }

  integers(address: number, count: number): Int32Array {
    return new Int32Array(this.#buffer, address, count);
  }
}
