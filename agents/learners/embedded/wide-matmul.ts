/**
 * Matrix products are three quarters of training, and WebAssembly's vectors hold only four floats. On Linux with
 * AVX2 or AVX-512 and a C compiler, matmul.c is compiled once and takes their place. It changes no result.
 */
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { InputError, messageOf } from "../../../core/errors.js";
import { cacheFolder } from "../../../core/files.js";
import { digest } from "../../../core/hash.js";
import { warn } from "../../../core/log.js";
import { shorten } from "../../../core/text.js";

export type WideMatmul = Record<
  "project" | "addWeightGradient",
  (memory: ArrayBuffer, ...numbers: number[]) => number
>;

/** What each width needs, by the names that both Linux and the compiler use. The widest comes first. */
const FEATURES = { avx512: ["avx512f", "avx512dq", "fma"], avx2: ["avx2", "fma"] };
const WIDEST = ["avx512", "avx2", "none"];

function featuresHere(): string[] | undefined {
  const widest = process.env.D2GYM_WIDEST_VECTORS || "avx512";
  if (!WIDEST.includes(widest))
    throw new InputError(`D2GYM_WIDEST_VECTORS must be one of ${WIDEST.join(", ")}, not ${widest}`);
  if (process.platform !== "linux" || process.arch !== "x64" || !existsSync("/proc/cpuinfo"))
    return undefined;
  const present = /^flags\s*: (.*)/m.exec(readFileSync("/proc/cpuinfo", "utf8"))?.[1]?.split(" ") ?? [];
  const allowed = Object.values(FEATURES).slice(WIDEST.indexOf(widest));
  return allowed.find((features) => features.every((feature) => present.includes(feature)));
}

function compile(source: string, flags: string[], path: string): void {
  // Another process may be loading the finished file.
  const unfinished = `${path}.${randomUUID()}`;
  mkdirSync(dirname(path), { recursive: true });
  execFileSync("cc", [...flags, "-o", unfinished, "-x", "c", "-"], { input: source, stdio: "pipe" });
  renameSync(unfinished, path);
}

export function loadWideMatmul(): WideMatmul | undefined {
  const features = featuresHere();
  if (!features) return undefined;
  const source = readFileSync(new URL("./matmul.c", import.meta.url), "utf8");
  // It needs no C library, so one file serves every machine that shares the cache.
  const flags = [
    "-O2",
    "-shared",
    "-fPIC",
    "-nostdlib",
    "-ffreestanding",
    "-fno-stack-protector",
    ...features.map((name) => `-m${name}`),
  ];
  const path = join(cacheFolder(), "kernels", `${digest([source, flags])}.node`);
  try {
    if (!existsSync(path)) compile(source, flags, path);
    return createRequire(import.meta.url)(path);
  } catch (error) {
    const { code, path: missing } = error as NodeJS.ErrnoException;
    const hasNoCompiler = code === "ENOENT" && missing === "cc";
    if (!hasNoCompiler)
      warn(
        `training is slower without its native kernel, which D2GYM_WIDEST_VECTORS=none leaves untried: ${shorten(messageOf(error), 500)}`,
      );
    return undefined;
  }
}
