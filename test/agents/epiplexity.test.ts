import { expect, test } from "vitest";
import { requentialCode } from "../../agents/epiplexity/code.js";
import { frontierOf } from "../../agents/epiplexity/sweep.js";
import { openLearner } from "../../agents/learners/index.js";
import { Rng } from "../../core/rng.js";
import { runCli } from "../support/cli.js";
import { range } from "../support/curriculum.js";
import { slow } from "../support/slow.js";
import { small } from "./training/support.js";

const digits = (rng) => range(4).map(() => rng.int(0, 9));

async function codeOf(replyTo, more = {}) {
  const rng = new Rng("examples");
  const examples = (count) =>
    range(count).map(() => {
      const asked = digits(rng);
      return [
        { role: "user", content: `${asked.join("")}=` },
        { role: "assistant", content: replyTo(asked, rng).join("") },
      ];
    });
  const [teacher, student] = [await openLearner(small.learner, 1), await openLearner(small.learner, 1)];
  const coding = {
    teacher,
    student,
    heldOut: examples(200),
    batchAt: async () => examples(24),
    stops: [150],
    learningRate: 5e-3,
    maxTokens: 5,
    seed: 1,
  };
  return (await requentialCode({ ...coding, ...more }).next()).value;
}

test("a teacher that learns nothing costs nothing", async () => {
  const { requential } = await codeOf((asked) => asked, { learningRate: 0, stops: [5] });
  // Sampling and scoring round differently.
  expect(requential).toBeCloseTo(0, 2);
});

slow("sorting has more structure than noise or a constant, and only noise stays dear", async () => {
  const noise = await codeOf((_, rng) => digits(rng));
  const constant = await codeOf(() => [7, 7, 7, 7]);
  const sorting = await codeOf((asked) => asked.toSorted());
  // Four of the five tokens are digits.
  expect(noise.studentLoss).toBeCloseTo(0.8 * Math.LN10, 1);
  expect(constant.studentLoss).toBeLessThan(0.05);
  expect(sorting.requential).toBeGreaterThan(1.5 * Math.max(noise.requential, constant.requential));
});

test("the frontier is the lower hull, as far as compute helps", () => {
  const points = [
    [1, 100],
    [2, 90],
    [3, 40],
    [3, 60],
    [6, 30],
    [9, 35],
  ].map(([flops, dataBits]) => ({ flops, modelBits: 0, dataBits }));
  expect(frontierOf(points).map(({ flops }) => flops)).toEqual([1, 3, 6]);
});

slow("the command sweeps each width and stopping time", async () => {
  const { stdout } = await runCli([
    "epiplexity",
    "math/sort-digits",
    "--width",
    "32",
    "--steps",
    "6",
    "--batch",
    "4",
    "--json",
  ]);
  const { points, frontier, epiplexityBits } = JSON.parse(stdout);
  expect(points.map(({ steps }) => steps)).toEqual([0, 1, 2, 4, 6]);
  expect(epiplexityBits).toBe(frontier.at(-1).modelBits);
});
