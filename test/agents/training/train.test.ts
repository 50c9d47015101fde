import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, it } from "vitest";
import { openCheckpoint } from "../../../agents/learners/index.js";
import { readConfig } from "../../../agents/training/config-file.js";
import { withTasks } from "../../../agents/training/prepare.js";
import { mergeConfigs, resolveConfig } from "../../../agents/training/settings.js";
import { train } from "../../../agents/training/train.js";
import { validateSummary } from "../../../core/summary.js";
import { defineEnv } from "../../../envs/define.js";
import { defineVerifier } from "../../../verifiers/custom.js";
import { jsonLines, root, scratch } from "../../support/cli.js";
import { slow } from "../../support/slow.js";
import { metricsIn, small, solverLines, weightsIn } from "./support.js";

const warmStarts = mkdtempSync(join(tmpdir(), "d2gym-test-"));
afterAll(() => rmSync(warmStarts, { recursive: true }));

async function run(config = {}, options = {}) {
  const { out = scratch() } = options;
  return { out, summary: await train(mergeConfigs(small, config), { warmStarts, ...options, out }) };
}

function moduleWith(source) {
  const path = join(scratch(), "mine.mjs");
  writeFileSync(path, source);
  return path;
}

const failAt = (step) => (line) => {
  if (line.kind === "solver" && line.step === step) throw new Error("killed");
};

describe("a run", () => {
  slow("learns from true rewards and unlearns from inverted ones", async () => {
    const longer = {
      steps: 60,
      tasksPerStep: 12,
      source: "fresh",
      learningRate: 3e-3,
      heldOut: { count: 120, samples: 4 },
    };
    const gain = async (reward) => (await run({ ...longer, reward })).summary.comparison.passAtK[1];
    expect((await gain("verifier")).low).toBeGreaterThan(0);
    expect((await gain("inverted")).high).toBeLessThan(0);
  });

  it("logs each update, and leaves summaries and a model that others can read", async () => {
    const { out, summary } = await run();
    expect(summary).toMatchObject({
      format: 1,
      recipe: "grpo",
      seed: 1,
      rollouts: 192,
      complete: true,
      iterations: [],
    });
    for (const side of [summary.before, summary.after])
      expect(validateSummary(side, "summary").samples).toBe(32);
    const lines = solverLines(out);
    expect(lines.map(({ rollouts }) => rollouts)).toEqual([24, 48, 72, 96, 120, 144, 168, 192]);
    for (const name of ["reward", "entropy", "kl", "length", "zeroVariance"])
      expect(lines.at(-1)[name]).toBeTypeOf("number");
    expect(summary.updates).toBe(lines.filter(({ zeroVariance }) => zeroVariance < 1).length);
    expect(lines[0].kl).toBeLessThan(1e-9);
    expect(lines.at(-1).kl).toBeGreaterThan(1e-7);
    const policy = await openCheckpoint(join(out, "checkpoint"));
    const request = {
      messages: [{ role: "user", content: "312=" }],
      temperature: 0,
      topP: 1,
      maxTokens: 8,
      seed: 0,
    };
    expect((await policy.generate(request)).text).toMatch(/^\d+$/);
  });

  it.each(["dr-grpo", "gspo", "gigpo", "reinforce", "rloo", "dpo", "expert-iteration", "ttrl"])(
    "trains by %s",
    async (recipe) => {
      const { summary } = await run({ recipe, steps: 1, tasksPerStep: 20, algorithm: { minibatches: 2 } });
      expect(summary.updates).toBe(2);
    },
  );

  it.each([{}, { recipe: "dapo" }, { source: "vcrl" }])(
    "spends no more than its budget: %o",
    async (config) => {
      const { summary } = await run({ ...config, steps: 1000, rollouts: 203 });
      expect([summary.rollouts, summary.complete]).toEqual([200, true]);
    },
  );

  it("samples more tasks in place of those that DAPO drops", async () => {
    expect((await run({ recipe: "dapo" })).summary.rollouts).toBeGreaterThan(192);
  });

  it("changes no weight when every group has one member", async () => {
    const { summary } = await run({ groupSize: 1 });
    expect(summary).toMatchObject({
      updates: 0,
      complete: false,
      stopped: expect.stringContaining("a group of one"),
    });
    expect(summary.after.counts).toEqual(summary.before.counts);
  });

  it("gives the same result from a shared warm start as from its own", async () => {
    await run();
    const [shared, own] = [await run(), await run({}, { warmStarts: undefined })];
    expect(weightsIn(shared.out)).toBe(weightsIn(own.out));
    expect(metricsIn(shared.out)).toEqual(metricsIn(own.out));
  });

  it("codes each supervised example once", async () => {
    const { out, summary } = await run({ recipe: "sft", steps: 12, learningRate: 3e-3 });
    const firstPass = solverLines(out).slice(0, 3);
    const { examples, finalLoss, excessNats } = summary.codeLength;
    expect([summary.rollouts, summary.updates, examples]).toEqual([0, 12, 18]);
    expect(excessNats).toBeCloseTo(
      firstPass.reduce((sum, { loss, length }) => sum + (loss - finalLoss) * length * 6, 0),
    );
  });

  it("takes a source, a reward and an algorithm from a module", async () => {
    const config = await readConfig(join(root, "examples/training/own-parts.json"));
    const { out, summary } = await run(config);
    expect(summary.config.algorithm).toEqual({ name: "parts.ts#bestOnly" });
    expect(solverLines(out).every(({ reward, accuracy }) => reward > accuracy)).toBe(true);
  });
});

describe("resuming", () => {
  slow.each([
    { source: "pool", algorithm: { kl: 0.1 } },
    { source: { name: "step-up", window: 4, threshold: 0.05 } },
    { source: "bandit", reward: "random" },
    { source: "vcrl" },
    { source: "edge" },
    { recipe: "sft" },
  ])("ends as an unbroken run does: %j", async (config) => {
    const whole = await run(config);
    const out = scratch();
    await expect(run({ ...config, checkpointSeconds: 0 }, { out, onProgress: failAt(3) })).rejects.toThrow(
      "killed",
    );
    // No checkpoint falls in this stretch, so its lines must be dropped.
    await expect(run(config, { out, onProgress: failAt(6) })).rejects.toThrow("killed");
    const steps = [];
    await run(config, { out, onProgress: ({ step }) => steps.push(step) });
    expect(steps[0]).toBe(3);
    expect(weightsIn(out)).toBe(weightsIn(whole.out));
    expect(metricsIn(out)).toEqual(metricsIn(whole.out));
  });

  it("recovers from a kill in the middle of replacing the checkpoint", async () => {
    const whole = await run();
    const out = scratch();
    await expect(run({ checkpointSeconds: 0 }, { out, onProgress: failAt(4) })).rejects.toThrow("killed");
    renameSync(join(out, "checkpoint"), join(out, "checkpoint.previous"));
    mkdirSync(join(out, "checkpoint.next"));
    const steps = [];
    await run({}, { out, onProgress: ({ step }) => steps.push(step) });
    expect([steps[0], weightsIn(out)]).toEqual([4, weightsIn(whole.out)]);
    expect(readdirSync(out).filter((name) => name.startsWith("checkpoint"))).toEqual(["checkpoint"]);
  });

  it("does nothing for a finished run, even a moved one, and goes on under a larger limit", async () => {
    const first = await run();
    const out = scratch();
    cpSync(first.out, out, { recursive: true });
    expect((await run({}, { out })).summary).toEqual(first.summary);
    const { summary } = await run({ steps: 10 }, { out });
    expect([summary.rollouts, solverLines(out).length]).toEqual([240, 10]);
    await expect(run({ steps: 9 }, { out })).rejects.toThrow(
      /steps was 10 and is now 9, and may grow but not shrink/,
    );
  });

  it("refuses other settings, and a folder that holds something else", async () => {
    const { out } = await run();
    await expect(run({ sampling: { temperature: 0.5 } }, { out })).rejects.toThrow(
      /sampling.temperature was 1 and is now 0.5/,
    );
    rmSync(join(out, "run.json"));
    await expect(run({}, { out })).rejects.toThrow(/already holds/);
  });
});

describe("failures", () => {
  it("counts rollouts that cannot be graded, and stops when the grader stays down", async () => {
    let down = false;
    const verify = (reply) => {
      if (down) throw new Error("no connection");
      return reply.length % 2 === 0;
    };
    defineVerifier({ id: "test/flaky@1", verify });
    const check = { kind: "custom", verifier: "test/flaky@1" };
    defineEnv({
      id: "test/flaky",
      summary: "",
      generate: (rng) => ({ prompt: `${rng.int(0, 9999)}=`, check }),
    });
    const config = { env: "test/flaky", warmStart: false, steps: 3, sampling: { maxTokens: 4 } };

    const { out, summary } = await run(config, {
      onProgress: ({ kind, step }) => (down = kind === "solver" && step === 0),
    });
    expect([summary.errors, summary.updates]).toEqual([24, 2]);
    expect(solverLines(out)[1]).toMatchObject({ errors: 24, reward: null, loss: 0 });
    const broken = run({ ...config, steps: 50 }, { onProgress: () => (down = true) });
    await expect(broken).rejects.toThrow(/256 rollouts in a row could not be graded: .*no connection/);
  });

  it("stops at weights that are not finite, and keeps the last good checkpoint", async () => {
    const path = moduleWith(`let calls = 0;
      export default (batch) => { const weight = ++calls < 4 ? 0.01 : NaN;
        return batch.map((group) => group.map(({ turns }) => turns.map((turn) => turn.current.map(() => weight)))); };`);
    const out = scratch();
    await expect(run({ algorithm: path, checkpointSeconds: 0 }, { out })).rejects.toThrow(
      /finite.*checkpoint from step 3/,
    );
    expect(JSON.parse(readFileSync(join(out, "checkpoint/progress.json"), "utf8")).updates).toBe(3);
    expect(existsSync(join(out, "summary.json"))).toBe(false);
  });

  it("keeps and measures what a recipe made before its budget ran out", async () => {
    const recipe = moduleWith(`export default { start: (run) => ({
      async step() { await run.generate([run.pool[0].prompt], { size: 30, purpose: "probe" });
        await run.supervise([[...run.pool[0].prompt, { role: "assistant", content: "1" }]], 0.01); return "more"; },
      async finish() { run.addIteration({ kept: run.step }); } }) };`);
    const { summary } = await run({ recipe, rollouts: 100 });
    expect(summary).toMatchObject({
      complete: true,
      rolloutsByPurpose: { probe: 90 },
      iterations: [{ kept: 3 }],
    });
    expect(summary.stopped).toMatch(/budget of 100 rollouts is spent/);
  });
});

describe("a file of tasks", () => {
  function taskFile(questions) {
    const path = join(scratch(), "mine.jsonl");
    const task = (content, id) => ({
      id: `t${id}`,
      env: "mine",
      prompt: [{ role: "user", content }],
      check: { kind: "exact", gold: "1" },
      reference: "1",
    });
    writeFileSync(path, questions.map((content, id) => `${JSON.stringify(task(content, id))}\n`).join(""));
    return path;
  }
  const questions = Array.from({ length: 20 }, (_, index) => `${index}=`);
  const { learner, warmStart } = small;
  const from = (env, more = {}, out = scratch()) =>
    train({ learner, warmStart, steps: 1, env, ...more }, { out });

  it("holds out a fifth, and never trains on it", async () => {
    const out = scratch();
    const heldOut = Object.keys((await from(taskFile(questions), {}, out)).after.counts);
    const pool = jsonLines(readFileSync(join(out, "tasks.jsonl"), "utf8")).map(({ id }) => id);
    expect([heldOut.length, pool.length, new Set([...pool, ...heldOut]).size]).toEqual([4, 16, 20]);
  });

  it.each([
    ["1*2=", /task t20: .*outside the learner's vocabulary: "\*"/],
    ["1".repeat(200), /task t20: .*context of 128/],
  ])("names a prompt that the learner cannot read, before it trains", async (question, message) => {
    const out = scratch();
    await expect(from(taskFile([...questions, question]), {}, out)).rejects.toThrow(message);
    expect(readdirSync(out)).toEqual([]);
  });

  it("holds out an equal share of several environments, each as a subject", async () => {
    const env = moduleWith(`import { defineEnv } from "d2gym";
      const generate = (rng) => ({ prompt: rng.int(0, 999) + "+", check: { kind: "exact", gold: "1" } });
      for (const id of ["test/a", "test/b"]) defineEnv({ id, summary: "", generate });`);
    const settings = await resolveConfig({ env: taskFile(questions), heldOut: { env, count: 4 } });
    const { pool, heldOut } = await withTasks(settings, undefined, async ({ tasks }) => tasks);
    expect(pool).toHaveLength(20);
    expect(heldOut.map(({ subject }) => subject)).toEqual(["test/a@1", "test/a@1", "test/b@1", "test/b@1"]);
  });

  it("refuses a source that needs a generator or levels", async () => {
    await expect(from(taskFile(questions), { source: "fresh" })).rejects.toThrow(
      /needs a generated environment/,
    );
    await expect(from(taskFile(questions), { source: "bandit" })).rejects.toThrow(/needs tasks with levels/);
  });
});
