import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, it, vi } from "vitest";
import { DEFAULT_SHAPE } from "../../../agents/learners/config.js";
import { loadBackend } from "../../../agents/learners/embedded/backend.js";
import { describeModel, initialWeights, valuesOf } from "../../../agents/learners/embedded/model.js";
import { weightedLoss } from "../../../agents/learners/embedded/objective.js";
import { loadWideMatmul } from "../../../agents/learners/embedded/wide-matmul.js";
import { Rng } from "../../../core/rng.js";
import { scratch } from "../../support/cli.js";
import { captureLog } from "../../support/runs.js";
import { largestGap } from "./support.js";

/** Sequences of many lengths that repeat, contain and branch from one another, too many for one pass. */
function tangledBatch(model, rng) {
  const sequences = [];
  for (let i = 0; i < 50; i++) {
    const shared = i > 0 && rng.chance(0.6) ? rng.pick(sequences).tokens.slice(0, rng.int(2, 30)) : [1, 2];
    const own = Array.from({ length: rng.chance(0.2) ? 0 : rng.int(1, 16) }, () =>
      rng.int(0, model.tokens - 1),
    );
    const tokens = [...shared, ...own];
    sequences.push({
      tokens,
      mask: tokens.map((_, at) => at > 0 && rng.chance(0.6)),
      temperature: rng.pick([0.7, 1]),
    });
  }
  return [sequences, sequences.map(({ tokens }) => tokens.map(() => (rng.chance(0.2) ? 0 : rng.normal())))];
}

function setUp(shape) {
  const model = describeModel({ ...DEFAULT_SHAPE, ...shape });
  const rng = new Rng("kernels");
  // Gains of exactly 1 would hide a kernel that forgets them.
  const weights = initialWeights(model, 1).map((value) => value * (1 + 0.3 * rng.normal()));
  const batch = tangledBatch(model, rng);
  const lossOf = (createNetwork, values = weights) => {
    const network = createNetwork(model);
    network.setWeights(values);
    return weightedLoss(model, network, ...batch);
  };
  return { model, weights, lossOf };
}

async function expectAgreement(shape, createKernels) {
  const { model, lossOf } = setUp(shape);
  const [ours, theirs] = [lossOf(createKernels), lossOf(await loadBackend("tfjs-wasm"))];
  expect(ours.loss).toBeCloseTo(theirs.loss, 3);
  for (const parameter of model.parameters) {
    const expected = valuesOf(theirs.gradient, parameter);
    const scale = expected.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
    expect(largestGap(valuesOf(ours.gradient, parameter), expected) / scale, parameter.name).toBeLessThan(
      1e-4,
    );
  }
}

describe("the kernels", () => {
  it.each([
    {},
    { layers: 1, width: 32, hidden: 8, vocabulary: "abc" },
    { layers: 3, width: 64, heads: 8, hidden: 24, vocabulary: "abcdefghijklmnopq", ropeBase: 10_000 },
    { layers: 1, width: 96, hidden: 40 },
  ])("give the loss and gradient that TensorFlow.js does, for %j", async (shape) => {
    await expectAgreement(shape, await loadBackend("kernels"));
  });

  it("do so in the portable build too", async () => {
    vi.stubEnv("D2GYM_PORTABLE_KERNELS", "1");
    vi.resetModules();
    const fresh = await import("../../../agents/learners/embedded/backend.js");
    await expectAgreement({ width: 32, hidden: 24 }, await fresh.loadBackend("kernels"));
    vi.unstubAllEnvs();
  });

  it("give the slope that finite differences do", async () => {
    const { weights, lossOf } = setUp({});
    const kernels = await loadBackend("kernels");
    const { gradient } = lossOf(kernels);
    const norm = Math.sqrt(gradient.reduce((total, value) => total + value ** 2, 0));
    const along = (distance) =>
      lossOf(
        kernels,
        weights.map((value, i) => value + (distance * gradient[i]) / norm),
      ).loss;
    expect((along(0.002) - along(-0.002)) / 0.004 / norm).toBeCloseTo(1, 3);
  });
});

const hasWideVectors = process.platform === "linux" && /\bavx2\b/.test(readFileSync("/proc/cpuinfo", "utf8"));

describe.skipIf(!hasWideVectors)("the native matrix products", () => {
  afterEach(() => vi.unstubAllEnvs());

  it.skipIf(spawnSync("cc", ["--version"]).error)(
    "give WebAssembly's very bits, at every width",
    async () => {
      const cache = scratch();
      vi.stubEnv("D2GYM_CACHE", cache);
      const results = [];
      for (const widest of ["none", "avx2", "avx512"]) {
        vi.stubEnv("D2GYM_WIDEST_VECTORS", widest);
        vi.resetModules();
        const kernels = await (await import("../../../agents/learners/embedded/backend.js")).loadBackend(
          "kernels",
        );
        // Between them, these leave every remainder of a tile's rows and columns.
        const shapes = [8, 24, 40, 56, 72, 176].map((hidden, at) => ({
          layers: 1,
          width: 32 * (1 + (at % 3)),
          hidden,
        }));
        results.push(shapes.map((shape) => setUp(shape).lossOf(kernels).gradient.slice().buffer));
      }
      expect(readdirSync(join(cache, "kernels")).length).toBeGreaterThan(0);
      const [plain, ...wide] = results.map((buffers) =>
        Buffer.concat(buffers.map((one) => Buffer.from(one))),
      );
      expect(wide.map((bytes) => bytes.equals(plain))).toEqual([true, true]);
    },
  );

  it("are left out quietly with no compiler, and with a warning where it fails", () => {
    const [folder, log] = [scratch(), captureLog()];
    vi.stubEnv("D2GYM_CACHE", folder);
    vi.stubEnv("PATH", folder);
    expect(loadWideMatmul()).toBeUndefined();
    expect(log()).toBe("");
    writeFileSync(join(folder, "cc"), "#!/bin/sh\necho out of order >&2; exit 1", { mode: 0o755 });
    expect(loadWideMatmul()).toBeUndefined();
    expect(log()).toMatch(/training is slower/);
    vi.stubEnv("D2GYM_WIDEST_VECTORS", "sse");
    expect(loadWideMatmul).toThrow(/must be one of avx512, avx2, none/);
  });
});
