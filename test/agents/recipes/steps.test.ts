import { mkdirSync, writeFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { ppo } from "../../../agents/algorithms/ppo.js";
import { reinforce } from "../../../agents/algorithms/reinforce.js";
import { openLearner } from "../../../agents/learners/index.js";
import { byToken, continuationRewards, cutIntoSteps } from "../../../agents/recipes/steps/continuations.js";
import { labelOf, labelPull, shepherdAdvantages } from "../../../agents/recipes/steps/math-shepherd.js";
import { estimateAdvantages, valuePull } from "../../../agents/recipes/steps/ppo.js";
import { outcomeLoss, primeAdvantages } from "../../../agents/recipes/steps/prime.js";
import { stepAdvantages } from "../../../agents/recipes/steps/vineppo.js";
import { train } from "../../../agents/training/train.js";
import { attemptOf, attemptsOf } from "../../../agents/training/update.js";
import { Rng } from "../../../core/rng.js";
import { slow } from "../../support/slow.js";
import { pearsIn, standIn, standInLearner } from "../../support/stand-in-learner.js";
import { average, Dual, lift, sum as sumDuals } from "../algorithms/dual.js";
import { largestGap, scratchPaths, sum, user } from "../learners/support.js";
import { metricsIn, small, solverLines, weightsIn } from "../training/support.js";

const newPath = scratchPaths();
const warmStarts = newPath();
const run = async (config, options = {}) => {
  const out = options.out ?? newPath();
  return { out, summary: await train({ ...small, ...config }, { out, warmStarts, ...options }) };
};

function crossEntropy(logit, label) {
  const logSigmoid = (z) => z.times(-1).exp().plus(1).log().times(-1);
  return logSigmoid(logit)
    .times(-label)
    .minus(logSigmoid(logit.times(-1)).times(1 - label));
}

describe("ppo", () => {
  it("estimates advantages by GAE", () => {
    const estimate = (gamma, lambda) => estimateAdvantages([0, 0, 1], [0.5, 0.25, 0.75], gamma, lambda);
    expect(estimate(1, 0.5)).toEqual([0.0625, 0.625, 0.25]);
    expect(estimate(1, 1)).toEqual([0.5, 0.75, 0.25]);
    expect(estimate(0.5, 1)).toEqual([-0.25, 0.25, 0.25]);
  });

  it("equals reinforce when the values are the group's mean", () => {
    const episode = (reward, length) => {
      const all = (value) => Array(length).fill(value);
      const advantages = estimateAdvantages(all(0).with(-1, reward), all(0.25), 1, 1);
      return { reward, turns: [{ sampled: all(-1), current: all(-1), advantages }] };
    };
    const batch = [[episode(1, 3), episode(0, 2), episode(0, 1), episode(0, 4)]];
    expect(ppo(batch, { aggregate: "sum" })).toEqual(reinforce(batch, {}));
  });

  it("moves the critic by the gradient of its clipped loss", () => {
    const rng = new Rng("critic");
    const pulls = Array.from({ length: 200 }, () => {
      const [value, old, target] = [new Dual(rng.float(), 1), rng.float(), rng.float()];
      const squares = [value, value.clip(old - 0.2, old + 0.2)].map((v) =>
        v.minus(target).times(v.minus(target)),
      );
      const loss = squares[Number(squares[1].value > squares[0].value)].times(0.5);
      expect(valuePull(value.value, old, target, 0.2)).toBeCloseTo(-loss.slope, 12);
      return loss.slope;
    });
    expect(pulls.filter((pull) => pull === 0).length).toBeGreaterThan(20);
  });

  slow("learns from groups of one, and steps the critic as often as the policy", async () => {
    const config = {
      recipe: "ppo",
      groupSize: 1,
      tasksPerStep: 48,
      algorithm: { passes: 2, minibatches: 2 },
    };
    const { out, summary } = await run({
      ...config,
      steps: 25,
      source: "fresh",
      learningRate: 2e-3,
      heldOut: { count: 120, samples: 4 },
    });
    expect(summary.updatesByRole).toEqual({ critic: 100, solver: 100 });
    expect(summary.comparison.passAtK[1].low).toBeGreaterThan(0);
    expect(solverLines(out)[0].explainedVariance).toBe(0);
    expect(
      sum(
        solverLines(out)
          .slice(-10)
          .map((line) => line.explainedVariance),
      ),
    ).toBeGreaterThan(0);
  });
});

describe("steps", () => {
  it("have advantages that add up to the reward less the value of the empty reply", () => {
    const advantages = stepAdvantages([0.25, 0.75, 0, 0], 0);
    expect(advantages).toEqual([0.5, -0.75, 0, 0]);
    expect(sum(stepAdvantages([0.25, 0.125, 0.5], 1))).toBe(0.75);
    expect(byToken({ tokens: [7, 7, 7, 7, 7], starts: [0, 2, 3] }, [1, 2, 3])).toEqual([1, 1, 2, 3, 3]);
  });

  it("are lines and sentences, or runs of tokens, and never more than maxSteps", async () => {
    const learner = await openLearner({ ...small.learner, vocabulary: "ab1.? \n" }, 1);
    const [task, text] = [{ prompt: [user("a?")] }, "a 1.1 b. b?\n\nab\nb.\n"];
    const [sequence] = await learner.encode([[...task.prompt, { role: "assistant", content: text }]]);
    const attempts = [1, null].map((reward) => attemptOf({ text, sequence, scores: {} }, reward));
    const starts = async (options) =>
      (await cutIntoSteps({ learner }, { task, attempts }, options)).map((one) => one.starts);
    expect(await starts({ maxSteps: 8 })).toEqual([[0, 8, 13, 16]]);
    expect(await starts({ maxSteps: 2 })).toEqual([[0, 13]]);
    expect(await starts({ maxSteps: 8, stepTokens: 7 })).toEqual([[0, 7, 14]]);
    expect(await starts({ maxSteps: 4, stepTokens: 1 })).toEqual([[0, 5, 10, 15]]);
  });

  it("are worth 0 from the first wrong digit on, and share the continuations of a common start", async () => {
    const path = `${newPath()}.mjs`;
    writeFileSync(path, "export default { start: (run) => globalThis.startSteps(run) };");
    const seen = { right: [], wrong: [], prefixes: new Set() };
    globalThis.startSteps = (own) => ({
      async step() {
        const groups = (await own.sampleGroups(own.pool)).map((group) => ({
          ...group,
          attempts: attemptsOf(group),
        }));
        const cut = groups.map((group) => cutIntoSteps(own, group, { stepTokens: 1, maxSteps: 32 }));
        const replies = (await Promise.all(cut)).flat();
        for (const [index, bySteps] of (await continuationRewards(own, replies, 4, 0)).entries()) {
          const { task, attempt, starts } = replies[index];
          for (const [step, rewards] of bySteps.entries()) {
            const prefix = attempt.turns[0].completion.text.slice(0, starts[step]);
            seen[task.reference.startsWith(prefix.trim()) ? "right" : "wrong"].push(labelOf(rewards, "hard"));
            seen.prefixes.add(`${task.id} ${prefix}`);
          }
        }
        return "done";
      },
    });
    const { summary } = await run({ recipe: path });
    expect(new Set(seen.wrong)).toEqual(new Set([0]));
    expect(sum(seen.right) / seen.right.length).toBeGreaterThan(0.4);
    expect(summary.rolloutsByPurpose.continuations).toBe(4 * seen.prefixes.size);
  });
});

describe("prime", () => {
  it("starts with a loss of ln 2 and the advantages of RLOO", () => {
    const group = [1, 0, 0, 1].map((reward) => ({ reward, ratios: [0, 0] }));
    expect(outcomeLoss(group, 0.05).loss).toBeCloseTo(Math.LN2, 12);
    expect(
      largestGap(
        primeAdvantages([group]).flat(),
        [2, 2, -2, -2, -2, -2, 2, 2].map((x) => x / 3),
      ),
    ).toBeLessThan(1e-12);
  });

  it("scales token rewards by the largest sum to the end, and centres them on the group's means", () => {
    // The scale is 4, and the means add up to 1; so the tokens earn (2q − 1) / 4: 1/4, 5/4 and −3/4.
    const group = [
      { reward: 1, ratios: [1, 3] },
      { reward: 0, ratios: [-1] },
    ];
    expect(largestGap(primeAdvantages([group]).flat(), [2.5, 2.25, -1.75])).toBeLessThan(1e-5);
  });

  it("moves the second model by the gradient of its cross-entropy", () => {
    const replies = [
      { reward: 1, ratios: [0.3, -2] },
      { reward: 0, ratios: [4] },
      { reward: 0.5, ratios: [-9, 1, 1] },
    ];
    const lossBy = (reply, token) =>
      average(
        replies.map(({ reward, ratios }, i) =>
          crossEntropy(
            sumDuals(ratios.map((q, t) => (i === reply && t === token ? new Dual(q, 1) : lift(q)))).times(
              0.3,
            ),
            reward,
          ),
        ),
      );
    const { loss, weights } = outcomeLoss(replies, 0.3);
    expect(loss).toBeCloseTo(lossBy(0, 0).value, 12);
    for (const [reply, own] of weights.entries())
      for (const [token, weight] of own.entries())
        expect(weight).toBeCloseTo(-lossBy(reply, token).slope, 12);
  });

  it("comes to rank right replies above wrong ones on fresh groups", async () => {
    const lines = solverLines(
      (await run({ recipe: "prime", source: "fresh", tasksPerStep: 24, steps: 20 })).out,
    );
    expect(lines[0]).toMatchObject({ rewarderLoss: expect.closeTo(Math.LN2, 9), rankedRight: 0.5 });
    expect(sum(lines.slice(-10).map((line) => line.rankedRight)) / 10).toBeGreaterThan(0.55);
  });
});

describe("math-shepherd", () => {
  it("labels a step by any right continuation, or by their share", () => {
    expect([labelOf([0, 1, 0, 0], "hard"), labelOf([0, 1, 0, 0], "soft"), labelOf([0, 0], "hard")]).toEqual([
      1, 0.25, 0,
    ]);
  });

  it("moves the scorer by the gradient of its cross-entropy", () => {
    for (const [logit, label] of [
      [0, 1],
      [2, 0],
      [-3, 0.25],
    ])
      expect(labelPull(logit, label)).toBeCloseTo(-crossEntropy(new Dual(logit, 1), label).slope, 12);
  });

  it("credits a step with all that follows it, and pays nothing for more steps of the usual score", () => {
    const group = [
      { reward: 1, scores: [0.75] },
      { reward: 0, scores: [0.75, 0] },
    ];
    expect(shepherdAdvantages(group, 2)).toEqual([
      [1, 0.5],
      [-1, -1.5, -0.5],
    ]);
    const padded = [
      { reward: 0, scores: [0.9] },
      { reward: 0, scores: [0.9, 0.9, 0.9] },
    ];
    expect(shepherdAdvantages(padded, 1)).toEqual([
      [0, 0],
      [0, 0, 0, 0],
    ]);
  });
});

describe.each(["ppo", "vineppo", "prime", "math-shepherd"])("%s", (recipe) => {
  slow("counts every sample against the budget, and resumes as an unbroken run ends", async () => {
    const config = {
      recipe,
      steps: undefined,
      rollouts: 300,
      checkpointSeconds: 0,
    };
    const whole = await run(config);
    const { rollouts, rolloutsByPurpose, complete, stopped } = whole.summary;
    expect({ complete, stopped }).toEqual({ complete: true, stopped: undefined });
    expect(rollouts).toBeLessThanOrEqual(config.rollouts);
    expect(rollouts).toBeGreaterThan(0.85 * config.rollouts);
    expect(rolloutsByPurpose.continuations > 0).toBe(["vineppo", "math-shepherd"].includes(recipe));

    const out = newPath();
    const onProgress = ({ kind, step }) => {
      if (kind === "solver" && step === 2) throw new Error("killed");
    };
    await expect(run(config, { out, onProgress })).rejects.toThrow("killed");
    await run(config, { out });
    expect(weightsIn(out)).toBe(weightsIn(whole.out));
    expect(metricsIn(out)).toEqual(metricsIn(whole.out));
  });
});

it.each(["ppo", "prime"])("%s trains on episodes of several turns", async (recipe) => {
  const game = {
    env: "math/guess-number",
    levels: [1],
    sampling: { maxTokens: 5 },
    tasksPerStep: 16,
    steps: 3,
  };
  const { out, summary } = await run({ recipe, ...game, reward: "random" });
  expect(summary.updatesByRole.solver).toBeGreaterThan(0);
  expect(Math.max(...solverLines(out).map(({ length }) => length))).toBeGreaterThan(5);
});

describe("what a recipe needs", () => {
  const folder = newPath();
  const own = async (recipe, learner) => {
    mkdirSync(folder, { recursive: true });
    return train({ recipe, learner, env: pearsIn(folder), steps: 2, tasksPerStep: 4 }, { out: newPath() });
  };

  it.each([
    ["ppo", /"ppo" needs a learner that has a value head, and this one has no scoreValues or stepValues/],
    ["vineppo", /continues a reply from a prefix/],
    ["math-shepherd", /no continueFrom/],
  ])("%s refuses a learner without it, before any sample", async (recipe, message) => {
    const learner = standIn();
    await expect(own(recipe, learner)).rejects.toThrow(message);
    expect(learner.opened).toMatchObject([{ requests: [], closed: true }]);
  });

  it("prime needs only a second learner", async () => {
    expect(
      (
        await own(
          "prime",
          standIn((question) => sum(question.match(/\d+/g).map(Number))),
        )
      ).updatesByRole,
    ).toEqual({ rewarder: 2, solver: 2 });
    const open = standInLearner();
    await expect(own("prime", open)).rejects.toThrow(/second set of weights/);
    expect(open.requests).toEqual([]);
    await expect(
      own("prime", { kind: "torch", model: "any/model", url: "http://127.0.0.1:1" }),
    ).rejects.toThrow(/serves only one/);
  });

  it.each([
    [{ recipe: "ppo", algorithm: "grpo" }, /"grpo" would ignore/],
    [{ recipe: "grpo", algorithm: "ppo" }, /needs an advantage for each token/],
    [{ recipe: "prime", groupSize: 1 }, /2 or more/],
    [{ recipe: "vineppo", rollouts: 10 }, /do not pay for one group and its continuations/],
    [{ recipe: "vineppo", env: "math/guess-number", levels: [1] }, /several turns/],
  ])("refuses %j", async (config, message) => {
    await expect(run(config)).rejects.toThrow(message);
  });
});
