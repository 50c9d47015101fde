import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { dapo } from "../../../agents/algorithms/dapo.js";
import { grpo } from "../../../agents/algorithms/grpo.js";
import { cdas } from "../../../agents/curricula/cdas.js";
import { cogDrift, textLadder } from "../../../agents/curricula/cog-drift.js";
import { byBin, newBin, stepWeight } from "../../../agents/recipes/tasks/daro.js";
import { upsampled } from "../../../agents/recipes/tasks/dast.js";
import { weighedBy } from "../../../agents/recipes/tasks/difficulty-prior.js";
import {
  bonusesOf,
  exitPoint,
  innerDiversity,
  isDiverse,
  standardScores,
} from "../../../agents/recipes/tasks/hsir.js";
import { readPassages } from "../../../agents/recipes/tasks/passages.js";
import { fitCurve, rateFor } from "../../../agents/recipes/tasks/seele.js";
import { challengerReward } from "../../../agents/recipes/tasks/spice.js";
import { relativeTo } from "../../../agents/training/config-file.js";
import { portableConfig } from "../../../agents/training/identity.js";
import { train } from "../../../agents/training/train.js";
import { Rng } from "../../../core/rng.js";
import { mean } from "../../../core/stats/index.js";
import { questionOf } from "../../../core/task.js";
import { resolveEnv } from "../../../envs/registry.js";
import { createGrader } from "../../../verifiers/grader.js";
import { jsonLines } from "../../support/cli.js";
import { groupFor, poolOf, range, served } from "../../support/curriculum.js";
import { folderOf } from "../../support/files.js";
import { slow } from "../../support/slow.js";
import { pearsIn, standInLearner } from "../../support/stand-in-learner.js";
import { Dual, min, sum as sumDuals } from "../algorithms/dual.js";
import { scratchPaths, sum } from "../learners/support.js";
import { metricsIn, small, solverLines, weightsIn } from "../training/support.js";

const newPath = scratchPaths();
const warmStarts = newPath();
const run = async (config, options = {}) => {
  const out = options.out ?? newPath();
  return { out, summary: await train({ ...small, ...config }, { out, warmStarts, ...options }) };
};
const unkept = (_, initial) => initial;
const near = (values, digits = 6) => values.map((value) => expect.closeTo(value, digits));

/** A group with these rewards, whose replies differ in length and have moved since they were sampled. */
const groupOf = (rewards, rng = new Rng(...rewards)) =>
  rewards.map((reward) => {
    const sampled = range(rng.int(1, 4)).map(() => -rng.float());
    return { reward, turns: [{ sampled, current: sampled.map((one) => one + 0.3 * rng.normal()) }] };
  });

/** −dL/d log p for each token, where L sums `scale(group)` times the clipped objective of each token. */
function byAutodiff(batch, advantageOf, scale, clipHigh) {
  const tokens = batch.flatMap((group) =>
    group.flatMap((episode) => episode.turns[0].current.map((_, at) => ({ group, episode, at }))),
  );
  return tokens.map((varied) => {
    const terms = tokens.map((token) => {
      const { group, episode, at } = token;
      const { current, sampled } = episode.turns[0];
      const ratio = new Dual(current[at], Number(token === varied)).minus(sampled[at]).exp();
      const advantage = advantageOf(
        episode,
        group.map(({ reward }) => reward),
      );
      return min(ratio.times(advantage), ratio.clip(0.8, 1 + clipHigh).times(advantage)).times(
        scale(group, episode),
      );
    });
    return sumDuals(terms).slope;
  });
}

describe("cdas", () => {
  it("moves difficulty by the surprise, and draws the nearest on each side", () => {
    const state = {};
    const rule = cdas(range(3), 0, (_, initial) => Object.assign(state, initial));
    for (const index of range(3)) rule.noteDraw({ index });
    rule.noteStep([
      { index: 0, correct: 4, graded: 4 },
      { index: 1, correct: 1, graded: 4 },
      { index: 2, correct: 0, graded: 0 },
    ]);
    expect([...state.difficulty, state.competence]).toEqual(near([-0.25, 0.125, 0, 0.041667]));
    const drawn = range(3).map(() => {
      const visit = rule.choose(new Rng());
      rule.noteDraw(visit);
      return visit.index;
    });
    expect(drawn).toEqual([1, 2, 0]);
    const rng = new Rng("cdas");
    for (const _ of range(200))
      rule.noteStep([{ index: rng.int(0, 2), correct: 8 * rng.int(0, 1), graded: 8 }]);
    expect(state.competence).toBe(-mean(state.difficulty));
    expect(Math.max(...state.difficulty.map(Math.abs))).toBeLessThan(1);
  });

  it("serves the tasks of middling difficulty first, also after a restart", async () => {
    const env = poolOf(30);
    const live = await served(env, { rule: "cdas" });
    const grade = async (server, slots) =>
      server.verify((await server.draw(slots)).flatMap((task) => groupFor(task, 2 * (task.level - 1))));
    await grade(live, range(30));
    await live.stop();
    const again = await served(env, { rule: "cdas", curriculum: live.folder });
    const middling = (await again.draw(range(20, 30))).filter(({ level }) => level === 2);
    expect(new Set(middling.map(({ id }) => id)).size).toBe(10);
    await again.stop();
    await expect(served(env, { curriculum: live.folder })).rejects.toThrow(/rule/);
    await expect(served(await resolveEnv("math/gcd"), { rule: "cdas" })).rejects.toThrow(/fixed pool/);
  });
});

describe("cog-drift", () => {
  const pool = range(40).map((n) => ({
    id: `t${n}`,
    env: "sums",
    prompt: [{ role: "user", content: `What is ${n} + ${211 + 17 * n}?` }],
    check: { kind: "math", gold: String(211 + 18 * n) },
    reference: `\\boxed{${211 + 18 * n}}`,
  }));
  const ladder = textLadder(pool, 0);

  it("has rungs that the reference passes, and that a guess passes once in 4 and in 10", async () => {
    const grader = createGrader();
    const rungs = ladder(pool[5], 5);
    const passes = async (task, reply) => (await grader.grade(task, reply)).reward;
    expect(await Promise.all(rungs.map((task) => passes(task, task.reference)))).toEqual([1, 1, 1]);
    for (const [rung, chance] of [1 / 4, 1 / 10].entries()) {
      const offered = [...questionOf(rungs[rung].prompt).matchAll(/^- (.*)/gm)];
      expect(
        mean(await Promise.all(offered.map(([, value]) => passes(rungs[rung], `\\boxed{${value}}`)))),
      ).toBe(chance);
    }
    expect(questionOf(rungs[2].prompt)).toMatch(/looks like (?:3__|_0_|__1)/);
  });

  it("takes a perfect solver to the top in three visits, and holds one that is half right", () => {
    const rule = cogDrift(pool.slice(0, 1), ladder, 0.5, unkept);
    const visit = (correct) => {
      const chosen = rule.choose(new Rng());
      rule.noteStep([{ ...chosen, correct, graded: 8 }]);
      return rule.taskOf(chosen).id;
    };
    expect([4, 8, 8, 8, 8, 8].map(visit)).toEqual([
      "t0:4-options",
      "t0:4-options",
      "t0:10-options",
      "t0:cloze",
      "t0",
      "t0",
    ]);
  });

  it("climbs in the live curriculum, also on replies that come one at a time", async () => {
    const live = await served({ ...poolOf(1), tasks: async () => pool.slice(0, 1) }, { rule: "cog-drift" });
    const [first] = await live.draw([0]);
    for (const [sample, row] of groupFor(first, 3).entries()) await live.verify([{ ...row, sample }]);
    expect([first.id, (await live.draw([1]))[0].id]).toEqual(["t0:4-options", "t0:10-options"]);
  });

  it.each(["cog-drift", "cdas"])(
    "%s hears a group as one visit, though draws come between its replies",
    async (rule) => {
      async function stateAfter(isSplit) {
        const live = await served({ ...poolOf(1), tasks: async () => pool }, { rule });
        const [task] = await live.draw([0]);
        for (const [sample, row] of groupFor(task, 1).entries()) {
          await live.verify([{ ...row, sample }]);
          if (isSplit) await live.draw([1 + sample]);
        }
        await live.draw([9]);
        return (await live.state()).rule;
      }
      const { name: _, ...whole } = await stateAfter(false);
      const split = await stateAfter(true);
      for (const [key, value] of Object.entries(whole)) expect(split[key]).toBeCloseTo(value, 12);
    },
  );

  it("learns where grpo makes no update", async () => {
    const config = { levels: [7], steps: 12 };
    await expect(run(config).then(({ summary }) => summary.updates)).resolves.toBe(0);
    expect((await run({ ...config, recipe: "cog-drift" })).summary.updates).toBeGreaterThan(0);
  });
});

describe("seele", () => {
  it("solves its curve for the target", () => {
    expect(rateFor({ k: 19.03, mu: -0.64, b: 0.45 }, 0.5)).toBeCloseTo(0.519, 3);
    expect(rateFor({ k: 19.03, mu: -0.64, b: 0.6 }, 0.5)).toBe(0);
  });

  it("brings a simulated solver nearer to one half by the fourth round", () => {
    const rng = new Rng("seele");
    const misses = range(60).map(() => {
      const [points, middle] = [[], 0.2 + 0.6 * rng.float()];
      const chanceAt = (rate) => 1 / (1 + Math.exp(-12 * (rate - middle)));
      for (let rate = 0.95; points.length < 4; rate = rateFor(fitCurve(points), 0.5))
        points.push([rate, mean(range(8).map(() => Number(rng.chance(chanceAt(rate)))))]);
      return [points[0], points[3]].map(([rate]) => Math.abs(chanceAt(rate) - 0.5));
    });
    expect(mean(misses.map(([, last]) => last))).toBeLessThan(0.5 * mean(misses.map(([first]) => first)));
  });

  it("trains on hints only by their own weight, and measures without them", async () => {
    const config = { recipe: "seele", steps: 1 };
    const [plain, hinted, other] = [
      await run({ ...config, options: { hintWeight: 0 } }),
      await run({ ...config, options: { hintWeight: 1 } }),
      await run({ steps: 1 }),
    ];
    expect(solverLines(hinted.out)[0].loss).toBeGreaterThan(solverLines(plain.out)[0].loss);
    expect(hinted.summary.before.counts).toEqual(other.summary.before.counts);
  });
});

describe("dast", () => {
  it("gives hard tasks 36% of the kept replies in place of 10%", () => {
    const measured = [0.9, 0.1].map((passRate) => ({ task: { passRate }, passRate }));
    const hardShare = (repeats) => {
      const kept = upsampled(measured, repeats).map(({ passRate }) => passRate);
      return sum(kept.filter((rate) => rate === 0.1)) / sum(kept);
    };
    expect([hardShare([1, 1, 1, 1]), hardShare([1, 3, 5, 5])]).toEqual(near([0.1, 0.357], 3));
  });

  it("equals expert iteration with no repeats and no examples", async () => {
    const even = await run({ recipe: "dast", options: { repeats: [1, 1, 1, 1] } });
    expect(weightsIn(even.out)).toBe(weightsIn((await run({ recipe: "expert-iteration" })).out));
  });

  it("samples after examples, and trains on the bare prompt", async () => {
    const { out } = await run({
      recipe: "dast",
      levels: [1],
      options: { shots: 1 },
      sampling: { maxTokens: 4 },
      steps: 2,
    });
    expect(solverLines(out).map(({ length }) => length <= 5)).toEqual([true, true]);
  });
});

describe("difficulty-prior", () => {
  const batch = [groupOf([1, 0, 0, 0]), groupOf([1, 1, 0, 0])];
  const flat = (weights) => weights.flat(3);

  it("is grpo for two choices of weight", () => {
    const plain = { normalize: false };
    expect(weighedBy(() => 1, grpo)(batch, plain)).toEqual(grpo(batch, plain));
    // Ours divides by the sample deviation, which for groups of 4 is √(4/3) times the population's.
    const byDeviation = weighedBy((p) => 1 / Math.sqrt((p * (1 - p) * 4) / 3), grpo);
    expect(flat(byDeviation(batch, plain))).toEqual(near(flat(grpo(batch, {})), 12));
  });

  it("gives the gradient of its loss", () => {
    const weightAt = (p) => 0.4 + 1.4 * Math.exp(-4 * p);
    const advantage = ({ reward }, rewards) => weightAt(mean(rewards)) * (reward - mean(rewards));
    const expected = byAutodiff(batch, advantage, (_, { turns }) => 1 / 8 / turns[0].current.length, 0.2);
    expect(flat(weighedBy(weightAt, grpo)(batch, { normalize: false }))).toEqual(near(expected, 12));
  });
});

describe("daro", () => {
  it("equals dapo with one bin and a frozen weight", () => {
    const batch = [groupOf([1, 0, 0]), groupOf([0, 1, 0]), groupOf([0, 0, 0])];
    expect(byBin({}, 0, dapo)(batch, {})).toEqual(dapo(batch, {}));
  });

  it("gives the gradient of its loss, with each bin over its own tokens", () => {
    const batch = [groupOf([1, 0, 0, 0]), groupOf([1, 1, 0, 0]), groupOf([0, 0, 1, 0])];
    const bins = { "0.250": { ...newBin(), weight: 2 }, "0.500": { ...newBin(), weight: 0.5 } };
    const tokensIn = (...groups) => sum(groups.flat().map(({ turns }) => turns[0].current.length));
    const scale = (group) => (group === batch[1] ? 0.5 / tokensIn(group) : 2 / tokensIn(batch[0], batch[2]));
    const advantage = ({ reward }, rewards) =>
      (reward - mean(rewards)) / Math.sqrt((mean(rewards) * (1 - mean(rewards)) * 4) / 3);
    expect(byBin(bins, 0, dapo)(batch, {}).flat(3)).toEqual(
      near(byAutodiff(batch, advantage, scale, 0.28), 12),
    );
  });

  it("brings each weight to 1 over its loss, or to its limit", () => {
    const resting = [0.5, 2, 0].map((loss) => {
      const bin = newBin();
      for (const _ of range(5000)) stepWeight(bin, loss, 0.01);
      return bin.weight;
    });
    expect(resting).toEqual(near([2, 0.5, 10], 2));
  });
});

describe("hsir", () => {
  it("scores orthogonal rows by their norm, and repeated ones lower", async () => {
    const rows = [
      [1, -1, 1, -1],
      [1, 1, -1, -1],
      [1, -1, -1, 1],
    ].map((row) => Float32Array.from(row, (one) => one + 5));
    const attention = [0.9, 0.2, 0.4];
    expect(await innerDiversity({ states: rows, attention })).toBeCloseTo(Math.log(4.001), 9);
    expect(await innerDiversity({ states: [rows[0], rows[0], rows[1]], attention })).toBeLessThan(0);
  });

  it("keeps the last two of the scores 1, 2 and 3", () => {
    expect(standardScores([1, 2, 3]).map(isDiverse)).toEqual([false, true, true]);
    expect([...bonusesOf([1, 2, 3], 0.2), ...bonusesOf([7, 7], 0.2)]).toEqual(near([-0.2, 0, 0.2, 0, 0]));
  });

  it("cuts a reply after the first sentence that states the answer", () => {
    const text =
      "<think>The answer is not 12. Is the answer 120? So the answer is 12. Wait, it is 13.</think>13";
    expect(exitPoint({ text }, "12")).toBe(
      "<think>The answer is not 12. Is the answer 120? So the answer is 12.\n</think>\n\n",
    );
    expect(exitPoint({ text }, "14")).toBeUndefined();
  });
});

/** A learner that gives the replies of `replyTo`, and records what it is asked and trained on. */
function scripted(replyTo) {
  const asked = [];
  const trained = [];
  const sequenceOf = (text) => ({
    tokens: [0, ...Buffer.from(text)],
    mask: [false, ...[...Buffer.from(text)].map(() => true)],
    temperature: 1,
  });
  const scoresOf = ({ tokens }) => ({ logprobs: tokens.map(() => -1), entropies: tokens.map(() => 1) });
  async function generate(request, start = "") {
    asked.push(request.messages.map(({ content }) => content).join("\n"));
    const text = start + replyTo(asked.at(-1), request.seed, start);
    return { text, finishReason: "stop", sequence: sequenceOf(text), scores: scoresOf(sequenceOf(text)) };
  }
  const scorer = {
    generate: (request) => generate(request),
    score: async (sequences) => sequences.map(scoresOf),
  };
  return {
    ...{ ...standInLearner(), ...scorer, asked, trained, continueFrom: generate },
    findSnapshot: async () => scorer,
    encode: async (conversations) => conversations.map((messages) => sequenceOf(messages.at(-1).content)),
    hiddenStates: async (sequences) =>
      sequences.map(() => [{ states: [Float32Array.of(1, 0)], attention: [1] }]),
    async step(sequences) {
      trained.push(...sequences.map(({ tokens }) => Buffer.from(tokens.slice(1)).toString()));
      return { loss: 0, gradientNorm: 0, tokens: 1 };
    },
  };
}

async function trainScripted(learner, config) {
  const [folder, out] = [newPath(), newPath()];
  mkdirSync(folder, { recursive: true });
  const summary = await train(
    {
      learner,
      env: pearsIn(folder),
      steps: 1,
      tasksPerStep: 1,
      heldOut: { count: 2, samples: 1 },
      ...config,
    },
    { out },
  );
  return { summary, out };
}

it("hsir trains on a failed reply once it has a right ending, and counts the endings", async () => {
  const learner = scripted((prompt, _, start) => {
    const total = sum(prompt.match(/\d+/g).map(Number));
    return start ? `\\boxed{${total}}` : `The answer is ${total}. Or rather \\boxed{-1}`;
  });
  const { summary } = await trainScripted(learner, { recipe: "hsir", groupSize: 2 });
  expect(summary.rolloutsByPurpose).toEqual({ solver: 2, endings: 10 });
  expect(learner.trained).toEqual([expect.stringMatching(/^The answer is (\d+)\.\n\n\\boxed\{\1\}$/)]);
});

describe("spice", () => {
  it("pays the Challenger most for a coin flip", () => {
    expect(range(9).map((right) => challengerReward(right / 8))).toEqual(
      near([0.0439, 0.372, 0.8226, 0.9879, 1, 0.9879, 0.8226, 0.372, 0.0439], 4),
    );
  });

  it("shows the passage to the Challenger alone, and takes its answer as the label", async () => {
    const documents = folderOf({ "notes/river.md": "The Orm rises at Lake Vell.\r\n" });
    const learner = scripted((prompt, seed) => {
      if (!prompt.includes("passage")) return seed % 2 ? "\\boxed{Lake Vell}" : "\\boxed{the sea}";
      return seed % 3 ? "<question>Where does the Orm rise?</question> \\boxed{\\text{Lake Vell}}" : "No.";
    });
    const { out, summary } = await trainScripted(learner, { recipe: "spice", options: { documents } });
    const linesOf = (name) => jsonLines(readFileSync(join(out, name), "utf8"));
    const written = linesOf("written.jsonl");
    expect(written[0]).toMatchObject({
      check: { kind: "text", gold: "Lake Vell" },
      origin: { label: "document", anchor: "notes/river.md#0" },
    });
    expect(linesOf("rejected.jsonl")).toHaveLength(8 - written.length);
    expect(learner.asked.filter((prompt) => prompt.includes("Lake Vell"))).toHaveLength(8);
    expect(summary).toMatchObject({
      rollouts: 8 + 8 * written.length,
      updatesByRole: { questioner: 1, solver: 1 },
    });
  });

  it("cuts documents between paragraphs, and refuses a table with no text", async () => {
    const folder = folderOf({
      "a.jsonl": [{ text: `${"x".repeat(60)}\n\n${"y".repeat(150)}` }],
      "b.jsonl": [{ body: "" }],
    });
    expect((await readPassages(join(folder, "a.jsonl"), 100)).map(({ text }) => text.length)).toEqual([
      60, 100, 50,
    ]);
    await expect(readPassages(join(folder, "b.jsonl"), 100)).rejects.toThrow(/b.jsonl:1: field "text"/);
  });

  it("reads a folder's tables and upper-case names, and cuts no character in two", async () => {
    const folder = folderOf({ "A.TXT": `${"x".repeat(99)}𝑥`, "b.jsonl": [{ text: "Two." }] });
    expect((await readPassages(folder, 100)).map(({ text }) => text)).toEqual(["x".repeat(99), "𝑥", "Two."]);
  });

  it("leaves the option documents alone for a recipe of the user's own", () => {
    const moved = (recipe) => relativeTo("in/run.json", { recipe, options: { documents: "a/b" } });
    expect(moved("spice").options.documents).toBe(join("in", "a", "b"));
    expect(portableConfig({ config: { ...moved("./own.ts"), learner: {} } }).options.documents).toBe("a/b");
  });
});

it.each([
  ["hsir", { bonus: 0.2 }],
  ["spice", { passageLength: 500 }],
])("%s refuses %j where it would do nothing", async (recipe, options) => {
  await expect(trainScripted(scripted(String), { recipe, options })).rejects.toThrow(/would have no effect/);
});

slow.each(["cdas", "cog-drift", "seele", "dast", "difficulty-prior", "daro", "hsir", "spice"])(
  "%s keeps to its budget, and resumes as an unbroken run ends",
  async (recipe) => {
    const warmStart = { ...small.warmStart, questioner: recipe === "spice" ? 8 : 1 };
    const config = { recipe, warmStart, steps: undefined, rollouts: 600, checkpointSeconds: 0 };
    const whole = await run(config);
    expect(whole.summary).toMatchObject({ complete: true });
    expect(whole.summary.rollouts).toBeLessThanOrEqual(600);
    expect(whole.summary.rollouts).toBeGreaterThan(570);
    const out = newPath();
    const onProgress = ({ kind, step }) => {
      if (kind === "solver" && step === 3) throw new Error("killed");
    };
    await expect(run(config, { out, onProgress })).rejects.toThrow("killed");
    await run(config, { out });
    expect(weightsIn(out)).toBe(weightsIn(whole.out));
    expect(metricsIn(out)).toEqual(metricsIn(whole.out));
  },
);
