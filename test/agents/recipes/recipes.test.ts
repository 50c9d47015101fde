import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, it } from "vitest";
import { nearestTo } from "../../../agents/questioner/adaptive.js";
import { learnabilityReward } from "../../../agents/recipes/absolute-zero.js";
import { clusterShares } from "../../../agents/recipes/clusters.js";
import { uncertaintyReward } from "../../../agents/recipes/r-zero.js";
import { readConfig } from "../../../agents/training/config-file.js";
import { mergeConfigs, resolveConfig } from "../../../agents/training/settings.js";
import { train } from "../../../agents/training/train.js";
import { resolveEnv } from "../../../envs/registry.js";
import { jsonLines, root, scratch } from "../../support/cli.js";
import { slow } from "../../support/slow.js";

const warmStarts = mkdtempSync(join(tmpdir(), "d2gym-test-"));
afterAll(() => rmSync(warmStarts, { recursive: true, force: true }));

const SMALL = {
  levels: [1, 2, 3, 4],
  pool: 40,
  heldOut: { count: 24, samples: 2 },
  warmStart: { steps: 120 },
  tasksPerStep: 4,
};
const SIZES = {
  iterations: 2,
  miningSamples: 8,
  questionerSteps: 2,
  anchorsPerStep: 2,
  probe: 8,
  candidates: 16,
  filterSamples: 8,
  solverSteps: 3,
};
const d2evo = (options = {}) => ({ recipe: "d2evo", options: { ...SIZES, ...options } });
const online = (options = {}) => ({ recipe: "d2evo-online", steps: 6, options });

async function run(config, options = {}) {
  const out = options.out ?? scratch();
  const summary = await train(mergeConfigs(SMALL, config), { warmStarts, ...options, out });
  const read = (file) => readFileSync(join(out, file));
  return {
    ...summary,
    written: () => jsonLines(String(read("written.jsonl"))),
    weights: read("checkpoint/model.safetensors"),
  };
}

describe("d2evo", () => {
  slow("makes all four steps in each iteration, and counts every rollout", async () => {
    const { iterations, rollouts, rolloutsByPurpose, updatesByRole, written } = await run(d2evo());
    expect(rolloutsByPurpose).toMatchObject({
      mining: 2 * 40 * 8,
      filter: 2 * 16 * 8,
      solver: 2 * 3 * 4 * 8,
    });
    expect(Object.values(rolloutsByPurpose).reduce((sum, count) => sum + count)).toBe(rollouts);
    expect(updatesByRole).toEqual({ questioner: 4, solver: 6 });
    expect(iterations.map(({ labelAccuracy }) => labelAccuracy)).toEqual([1, 1]);
    expect(written().length).toBe(iterations[0].kept + iterations[1].kept);
    const tests = await (await resolveEnv("math/sort-digits")).tasks({ levels: SMALL.levels, count: 24 });
    const heldOut = tests.map(({ prompt }) => prompt[1].content);
    for (const { rejected, generated } of iterations)
      expect(rejected["test-task"] ?? 0).toBeLessThan(generated / 10);
    for (const task of written()) {
      expect(task.check.gold).toBe([...task.prompt[1].content.slice(0, -1)].sort().join(""));
      expect(heldOut).not.toContain(task.prompt[1].content);
      expect(task.origin).toMatchObject({
        anchor: expect.stringContaining(":train:"),
        label: "oracle",
        samples: 8,
      });
      expect(task.origin.passRate >= 0.1 && task.origin.passRate <= 0.6).toBe(true);
    }
  });

  slow.each([
    [{ useQuestioner: false }, undefined, false],
    [{ frozen: true }, undefined, true],
    [{ separateWeights: true }, 2, true],
    [{ synthesize: false }, 2, false],
    [{ randomAnchors: true, adaptiveMining: true }, 2, true],
    [{ label: "vote", difficulty: "agreement" }, 2, true],
  ])("has the switch %j", async (options, questionerUpdates, writes) => {
    const { updatesByRole, iterations } = await run(d2evo({ iterations: 1, ...options }));
    expect([updatesByRole.questioner, iterations[0].kept > 0]).toEqual([questionerUpdates, writes]);
  });

  slow("shrinks to fit a budget", async () => {
    const { rollouts, iterations, stopped } = await run({
      recipe: "d2evo",
      rollouts: 4000,
      options: { iterations: 2 },
    });
    expect([iterations.length, stopped]).toEqual([2, undefined]);
    expect(rollouts).toBeLessThanOrEqual(4000);
  });

  it.each([
    [{ anchorBand: [0.6, 0.2] }, "lower pass rate first"],
    [{ label: "judge" }, "options.judge"],
    [{ questioner: "code" }, "writes no programs"],
  ])("refuses %j", async (options, message) => {
    await expect(run(d2evo(options))).rejects.toThrow(message);
  });

  it("says when no anchor can be found", async () => {
    const { complete, stopped } = await run({ ...d2evo(), warmStart: false });
    expect([complete, stopped]).toEqual([
      false,
      expect.stringMatching(/anchor band .* is empty.* never solves 40/),
    ]);
  });

  it("says when the band is empty", async () => {
    const { stopped, iterations } = await run(d2evo({ band: [0.01, 0.02], candidates: 64 }));
    expect([stopped, iterations.length]).toEqual([expect.stringContaining("band 0.01 to 0.02 is empty"), 1]);
  });

  it("falls back on the tasks nearest to the band", () => {
    const mined = [0, 8, 7, 6, 1].map((correct) => ({ id: String(correct), correct, samples: 8 }));
    expect(nearestTo([0.4, 0.6], mined, 3).map(({ id }) => id)).toEqual(["6", "7", "1"]);
  });

  it("has the paper's values for a real model", async () => {
    const paper = await resolveConfig(await readConfig(join(root, "examples/configs/d2evo-paper.json")));
    const usual = await resolveConfig({ recipe: "d2evo", env: "math", learner: paper.config.learner });
    const { label, judge, ...values } = paper.config.options;
    expect(usual.config).toMatchObject({
      learningRate: 1e-6,
      groupSize: 8,
      sampling: paper.config.sampling,
      options: values,
    });
  });
});

describe("d2evo-online", () => {
  it("spends no rollout on measuring", async () => {
    expect((await run(online())).rolloutsByPurpose).toEqual({ solver: 6 * 4 * 8 });
    const text = await run(online({ questioner: "text" }));
    expect(Object.keys(text.rolloutsByPurpose).sort()).toEqual(["questioner", "solver"]);
    expect(text.updatesByRole).toEqual({ solver: 6, questioner: 6 });
  });

  it("draws from a mixture", async () => {
    const { written } = await run({ ...online({ mixture: ["math/running-sum"], band: [0, 1] }) });
    expect(new Set(written().map(({ env }) => env))).toEqual(
      new Set(["math/sort-digits@1", "math/running-sum@1"]),
    );
  });

  it("says when the Questioner writes nothing usable", async () => {
    const config = {
      ...online({ questioner: "text", realPerStep: 0 }),
      steps: 50,
      warmStart: false,
      sampling: { maxTokens: 2 },
    };
    expect((await run(config)).stopped).toMatch(/wrote nothing usable.*malformed/);
  });
});

slow.each([
  ["d2evo", d2evo({ separateWeights: true })],
  ["d2evo-online", online({ questioner: "text" })],
  ["the level Questioner", online()],
  ["d2evo-edit", { recipe: "d2evo-edit", steps: 8 }],
  [
    "r-zero",
    {
      recipe: "r-zero",
      options: { iterations: 1, questionerSteps: 2, promptsPerStep: 4, candidates: 40, solverSteps: 3 },
    },
  ],
  ["absolute-zero", { recipe: "absolute-zero", steps: 6, tasksPerStep: 8 }],
])("%s ends with the same weights when it is stopped after every few updates", async (_name, config) => {
  const unbroken = await run(config);
  expect([unbroken.complete, unbroken.updatesByRole.solver > 0]).toEqual([true, true]);
  const out = scratch();
  let resumed = null;
  let stops = -1;
  for (; !resumed; stops++) {
    const stop = new AbortController();
    const onProgress = ({ kind, updates }) =>
      (kind === "solver" || kind === "questioner") && updates % 3 === 1 && stop.abort();
    resumed = await run(config, { out, signal: stop.signal, onProgress }).catch(
      (error) => void expect(error.message).toContain("resumes"),
    );
  }
  expect(stops).toBeGreaterThan(0);
  expect(resumed.weights.equals(unbroken.weights)).toBe(true);
  expect([resumed.iterations, resumed.written()]).toEqual([unbroken.iterations, unbroken.written()]);
});

it("gives R-Zero's and Absolute Zero's rewards", () => {
  expect([
    uncertaintyReward(0.5, 0.25),
    uncertaintyReward(1, 0.25),
    uncertaintyReward(undefined, 0.25),
  ]).toEqual([0.25, -0.25, -1.25]);
  expect([0, 0.125, 0.75, 1].map(learnabilityReward)).toEqual([-0.5, 0.875, 0.25, -0.5]);
  const sum = (n) => `Find the sum of all the even whole numbers from one up to ${n}`;
  expect(clusterShares([sum(10), "How many primes divide 2310 ?", sum(20), sum(30)])).toEqual([
    0.75, 0.25, 0.75, 0.75,
  ]);
});
