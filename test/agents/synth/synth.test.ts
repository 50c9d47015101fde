import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, expect, it } from "vitest";
import { calibrate } from "../../../agents/synth/calibrate.js";
import { synth } from "../../../agents/synth/synth.js";
import { splitOf } from "../../../envs/define.js";
import sortDigits from "../../../envs/math/sort-digits.js";
import { resolveEnv } from "../../../envs/registry.js";
import { createGrader } from "../../../verifiers/grader.js";
import { jsonLines, runCli, scratch } from "../../support/cli.js";
import {
  pearQuestion,
  pearSolver,
  pearWriter,
  serveModels,
  sorter,
  sumIn,
} from "../../support/questioner-models.js";
import { slow } from "../../support/slow.js";

const grader = createGrader();
afterAll(() => grader.close());

const edgeAt = (edge) => sorter((level) => (level < edge ? 0.97 : level === edge ? 0.4 : 0.02));
const keptIn = (out) => jsonLines(readFileSync(join(out, "tasks.jsonl"), "utf8"));

async function setUp(models) {
  const { baseUrl, requests } = await serveModels(models);
  const options = { model: "solver", baseUrl, retries: 0, grader, out: scratch(), count: 6 };
  return { options, requests, baseUrl };
}

function pears() {
  const path = join(scratch(), "pears.jsonl");
  const row = (a, split) =>
    JSON.stringify({
      question: pearQuestion(a, split === "test" ? 77 : 10),
      answer: a + (split === "test" ? 77 : 10),
      split,
    });
  writeFileSync(
    path,
    Array.from({ length: 24 }, (_, a) => row(a + 20, a < 16 ? "train" : "test")).join("\n"),
  );
  return resolveEnv(path);
}

describe("synth", () => {
  slow("writes tasks at the edge from the command line, and they are an environment", async () => {
    const { options, requests, baseUrl } = await setUp({ solver: edgeAt(5) });
    const args = [
      "synth",
      "math/sort-digits",
      "--model",
      "solver",
      "--base-url",
      baseUrl,
      "--count",
      "6",
      "--out",
      options.out,
      "--json",
    ];
    const { status, stdout } = await runCli(args);
    expect(status).toBe(0);
    expect(JSON.parse(stdout)).toMatchObject({ kept: 6, requests: requests.length, labelAccuracy: 1 });
    const tasks = await (await resolveEnv(join(options.out, "tasks.jsonl"))).tasks();
    expect(tasks.map((task) => [task.level, splitOf(task)])).toEqual(new Array(6).fill([5, "train"]));
    expect(tasks[0].origin).toMatchObject({ anchor: null, questioner: "level", label: "oracle" });
  });

  slow("stops at its budget, and resumes to the same tasks without asking anything twice", async () => {
    const { options, requests } = await setUp({ solver: edgeAt(3) });
    const unbroken = await synth(sortDigits, options);
    const out = scratch();
    requests.length = 0;
    const cut = await synth(sortDigits, { ...options, out, maxRequests: 120 });
    expect(cut).toMatchObject({ complete: false, requests: 120, stopped: expect.stringContaining("budget") });
    appendFileSync(join(out, "replies.jsonl"), '{"key":"torn');
    expect(await synth(sortDigits, { ...options, out })).toEqual(unbroken);
    expect(await synth(sortDigits, { ...options, out })).toEqual(unbroken);
    expect(requests.length).toBe(unbroken.requests);
    expect(new Set(keptIn(out).map(({ id }) => id))).toEqual(
      new Set(keptIn(options.out).map(({ id }) => id)),
    );

    await synth(sortDigits, { ...options, out, count: 9 });
    expect(new Set(keptIn(out).map(({ id }) => id)).size).toBe(9);
    await expect(synth(sortDigits, { ...options, out, band: [0.1, 0.3] })).rejects.toThrow(
      "band was [0.2,0.6]",
    );
  });

  slow("says that the band is empty, and pads nothing", async () => {
    const { options } = await setUp({ solver: sorter(() => 1) });
    const result = await synth(sortDigits, { ...options, levels: [6, 7] });
    expect(result.stopped).toMatch(/band 0.2 to 0.6 is empty.*0 too hard and 256 too easy/);
    expect(keptIn(options.out)).toEqual([]);
  });

  slow("says that the Questioner wrote nothing usable", async () => {
    const { options } = await setUp({ solver: pearSolver, writer: () => "I like pears." });
    const result = await synth(await pears(), { ...options, questioner: "writer" });
    expect(result.stopped).toBe("the Questioner wrote nothing usable in 256 tries (256 malformed)");
  });

  it("never takes a failing server for a model that fails", async () => {
    const { options } = await setUp({ solver: () => 500 });
    const result = await synth(sortDigits, { ...options, band: [0, 0.5] });
    expect(result).toMatchObject({ kept: 0, complete: false, stopped: expect.stringContaining("500") });
  });

  it("labels a model's questions by the judge, from train anchors, without copies of test tasks", async () => {
    const writer = (asked) =>
      asked.rng.chance(0.3) ? `<question>${pearQuestion(37, 77)}</question>` : pearWriter(asked);
    const { options, requests } = await setUp({
      solver: pearSolver,
      writer,
      judge: ({ user }) => `\\boxed{${sumIn(user)}}`,
    });
    const result = await synth(await pears(), { ...options, questioner: "writer", judge: "judge" });
    expect(result).toMatchObject({ kept: 6, label: "judge", requests: requests.length });
    expect(result.rejected["test-task"]).toBeGreaterThan(0);
    for (const { prompt, check, origin } of keptIn(options.out)) {
      expect([Number(check.gold), Number(check.gold) % 2]).toEqual([sumIn(prompt[0].content), 0]);
      expect(Number(origin.anchor)).toBeLessThan(16);
      expect(origin.agreement).toBeGreaterThanOrEqual(origin.passRate);
    }
    expect(
      requests.filter(({ user }) => user.includes("77 more. How") && /holds (3[6-9]|4[0-3]) /.test(user)),
    ).toEqual([]);
  });

  it("spends no rollout on junk or on a copy of the anchor, and keeps each with its reason", async () => {
    const writer = ({ user, rng }) =>
      `<question>${rng.pick(["the answer", /A crate.*/.exec(user)[0]])}</question>`;
    const { options, requests } = await setUp({ solver: pearSolver, writer });
    const { rejected, cost } = await synth(await pears(), {
      ...options,
      questioner: "writer",
      label: "vote",
    });
    expect(Object.keys(rejected).sort()).toEqual(["copies-anchor", "junk"]);
    // Only the 16 real tasks were ever sampled, to find anchors.
    expect(cost.byRole.solver.requests).toBeLessThanOrEqual(16 * 32);
    expect(requests.filter(({ user }) => user.startsWith("the answer"))).toEqual([]);
    const lines = jsonLines(readFileSync(join(options.out, "rejected.jsonl"), "utf8"));
    expect(lines).toHaveLength(256);
    expect(lines).toContainEqual({
      reason: "junk",
      anchor: expect.any(String),
      anchorQuestion: expect.stringContaining("pears"),
      question: "the answer",
    });
  });

  it("sends a user's own prompt, and says what it will cost and what each kept task did", async () => {
    const { options, requests } = await setUp({
      solver: pearSolver,
      big: (asked) => (asked.system ? `\\boxed{${sumIn(asked.user)}}` : pearWriter(asked)),
    });
    const forecasts = [];
    const onForecast = (cost) => forecasts.push([requests.length, cost]);
    const own = {
      ...options,
      questioner: "big",
      judge: "big",
      questionerPrompt: "Like {question} ({answer})",
      price: [1, 2],
      questionerPrice: [10, 20],
      onForecast,
    };
    const { cost, diversity } = await synth(await pears(), own);
    const count = (isAsked) => requests.filter(isAsked).length;
    expect(requests.find(({ model }) => model === "big").user).toMatch(
      /^Like A crate holds \d+ pears.* \(\d+\)\n\n.*<question>/s,
    );
    // The stand-in server counts 10 and 5 tokens for each reply.
    const dollars =
      (count(({ model }) => model === "solver") * 20 + count(({ model }) => model === "big") * 200) / 1e6;
    expect([cost.total.requests, cost.perKept.requests, diversity.templates]).toEqual([
      requests.length,
      requests.length / 6,
      1,
    ]);
    expect(cost.total.dollars).toBeCloseTo(dollars, 9);
    const [[askedBefore, { total }]] = forecasts;
    expect([
      askedBefore,
      total.requests > requests.length / 3 && total.requests < 3 * requests.length,
    ]).toEqual([0, true]);
    await expect(synth(await pears(), { ...own, questionerPrompt: "Like {anchor}" })).rejects.toThrow(
      "holds {anchor}",
    );
    await expect(synth(await pears(), { ...own, questionerPrompt: "Other" })).rejects.toThrow(
      "questionerPrompt was",
    );
  });

  it("keeps written tasks from either split of a generator, but none that an evaluation would ask", async () => {
    const [asked] = await sortDigits.tasks({ levels: [5], count: 1 });
    const writer = ({ rng }) =>
      `<question>${rng.chance(0.2) ? asked.prompt[1].content : `${rng.int(1e6, 9e6)}=`}</question>`;
    const { options } = await setUp({ solver: edgeAt(5), writer });
    const { rejected, generated } = await synth(sortDigits, {
      ...options,
      questioner: "writer",
      levels: [5],
      count: 12,
    });
    expect(new Set(keptIn(options.out).map(splitOf))).toEqual(new Set(["train", "test"]));
    expect(rejected["test-task"] > 0 && rejected["test-task"] < 0.4 * generated).toBe(true);
    expect(keptIn(options.out).map(({ prompt }) => prompt)).not.toContainEqual(asked.prompt);
  });

  it("measures a voted label on new replies, unless told to reuse the votes", async () => {
    const { options } = await setUp({ solver: edgeAt(3) });
    const voted = { ...options, label: "vote", levels: [3], band: [0.4, 0.8] };
    const reused = await synth(sortDigits, { ...voted, reuseVotes: true });
    expect(reused.requests).toBe(16 * reused.generated);
    const apart = await synth(sortDigits, { ...voted, out: scratch() });
    expect(apart.requests).toBeGreaterThan(20 * apart.generated);
    await expect(synth(sortDigits, { ...options, reuseVotes: true })).rejects.toThrow("needs --label vote");
    await expect(synth(sortDigits, { ...options, bands: [0, 1] })).rejects.toThrow('Did you mean "band"');
  });

  it("reports how often a vote is wrong, where there is an oracle", async () => {
    const solver = ({ user, rng }) =>
      rng.pick(["000", "000", "000", "000", "111", "222", "333", [...user.slice(0, -1)].sort().join("")]);
    const { options } = await setUp({ solver });
    const result = await synth(sortDigits, { ...options, label: "vote" });
    expect(result).toMatchObject({ kept: 6, labelAccuracy: 0 });
  });
});

describe("calibrate", () => {
  slow("gives each level's pass rate from the command line", async () => {
    const right = [0, 0, 0];
    const solver = (asked) => {
      const reply = edgeAt(2)(asked);
      if (reply !== "x") right[reply.length - 3]++;
      return reply;
    };
    const { baseUrl } = await setUp({ solver });
    const { stdout } = await runCli([
      "calibrate",
      "math/sort-digits",
      "--model",
      "solver",
      "--base-url",
      baseUrl,
      "--level",
      "1-3",
      "--json",
    ]);
    const { levels } = JSON.parse(stdout);
    expect(levels.map(({ level, samples, inBand }) => [level, samples, inBand])).toEqual([
      [1, 100, false],
      [2, 100, true],
      [3, 100, false],
    ]);
    expect(levels.map(({ passRate }) => Math.round(passRate * 100))).toEqual(right);
    expect(levels[1].high - levels[1].low).toBeCloseTo(0.2, 1);
  });

  it("finds an edge far above the usual levels", async () => {
    const { options } = await setUp({ solver: edgeAt(33) });
    const { levels } = await calibrate(sortDigits, { ...options, count: 30 });
    expect(levels.filter(({ inBand }) => inBand).map(({ level }) => level)).toEqual([33]);
    expect(levels.length).toBeLessThan(20);
  });

  it("spends few samples on easy tasks, and saves those at the edge", async () => {
    const { options } = await setUp({ solver: pearSolver });
    const { tasks } = await calibrate(await pears(), { ...options, count: undefined });
    expect(tasks.filter((_, at) => at % 2 === 1).map(({ samples }) => samples)).toEqual(new Array(8).fill(5));
    expect(keptIn(options.out).map(({ id }) => id)).toEqual(
      tasks.filter(({ inBand }) => inBand).map(({ id }) => id),
    );
    expect(keptIn(options.out).length).toBeGreaterThan(5);
  });

  it("reports no rate for a server that is down", async () => {
    const { options } = await setUp({ solver: () => 500 });
    expect(await calibrate(sortDigits, options)).toMatchObject({ complete: false, levels: [] });
  });
});
