// The paths that recipes take for a pretrained model, on a stand-in that comes in by the door for a user's learner.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { mergeConfigs } from "../../../agents/training/settings.js";
import { questionOf } from "../../../core/task.js";
import { resolveEnv, train } from "../../../index.js";
import { jsonLines, root, runCli, scratch } from "../../support/cli.js";
import { hasData } from "../../support/data.js";
import { sumIn } from "../../support/questioner-models.js";
import { captureLog } from "../../support/runs.js";
import { slow } from "../../support/slow.js";
import { MOVES, pearsIn, standIn, standInLearner } from "../../support/stand-in-learner.js";
import { metricsIn } from "./support.js";

async function run(config, options = {}) {
  const { out = scratch() } = options;
  const base = {
    env: pearsIn(scratch()),
    heldOut: { count: 8, samples: 8 },
    tasksPerStep: 4,
    learningRate: 0.5,
  };
  const summary = await train(mergeConfigs(base, config), { ...options, out });
  return { out, summary, written: () => jsonLines(readFileSync(join(out, "written.jsonl"), "utf8")) };
}

it("trains a learner that is already open, resumes it from its checkpoint, and leaves it open", async () => {
  const [whole, first, second] = [standInLearner(), standInLearner(), standInLearner()];
  const { summary } = await run({ learner: whole, steps: 20 });
  expect(summary.comparison.passAtK[1].low).toBeGreaterThan(0);
  const { out } = await run({ learner: first, steps: 8 });
  await run({ learner: second, steps: 20 }, { out });
  expect([second.logits(), second.steps.length < whole.steps.length, whole.closed]).toEqual([
    whole.logits(),
    true,
    false,
  ]);
  await expect(run({ learner: { ...second, fingerprint: "other" }, steps: 20 }, { out })).rejects.toThrow(
    "holds a different run",
  );
});

it("raises the learning rate over the warm-up, and lowers it over the last share of the run", async () => {
  const { out } = await run({ learner: standIn(), steps: 8, warmupSteps: 2, decay: 0.5, learningRate: 0.1 });
  const rates = metricsIn(out).flatMap(({ learningRate }) => learningRate ?? []);
  expect(rates.map((rate) => Math.round(rate * 1000))).toEqual([50, 100, 100, 100, 100, 75, 50, 25]);
});

it("takes the defaults that a learner states, and closes what it opened", async () => {
  const learner = { ...standIn(), defaults: { steps: 3, groupSize: 5 } };
  const { summary } = await run({ learner });
  expect([summary.rollouts, summary.after.model, learner.opened[0].closed]).toEqual([
    3 * 4 * 5,
    "stand-in",
    true,
  ]);
});

slow("opens a learner from a module, with its options, on the command line", async () => {
  const cwd = scratch();
  const source = `import { standInLearner } from ${JSON.stringify(join(root, "test/support/stand-in-learner.ts"))};
    export const mine = { open(seed, options) { console.error(JSON.stringify([seed, options])); return standInLearner(); } };`;
  writeFileSync(join(cwd, "learner.ts"), source);
  const config = {
    learner: { kind: "./learner.ts#mine", size: 3 },
    env: pearsIn(cwd),
    steps: 2,
    tasksPerStep: 4,
  };
  writeFileSync(join(cwd, "config.json"), JSON.stringify(config));
  const { status, stdout, stderr } = await runCli(
    ["train", "config.json", "--seed", "7", "--workers", "1", "--json"],
    { cwd },
  );
  expect([status, stderr]).toEqual([0, expect.stringContaining('[7,{"size":3}]')]);
  expect(JSON.parse(stdout)).toMatchObject({
    updates: 2,
    config: { learner: { kind: "own", name: "learner.ts#mine" } },
  });
});

it("refuses a second set of weights from a learner that it cannot open again", async () => {
  await expect(run({ learner: standInLearner(), recipe: "r-zero" })).rejects.toThrow("second set of weights");
});

it("counts the steps that a recipe takes by itself, and waits for a curriculum's draw", async () => {
  const path = join(scratch(), "mine.mjs");
  writeFileSync(
    path,
    `export const recipe = { start: (run) => ({ async step() {
       await run.learner.step([], [], { learningRate: 0 }); return "done"; } }) };
     export const source = (run) => ({ draw: (count) => new Promise((done) => setTimeout(done, 5, run.pool.slice(0, count))) });`,
  );
  expect((await run({ learner: standIn(), recipe: `${path}#recipe` })).summary).toMatchObject({
    complete: true,
    updates: 1,
  });
  expect((await run({ learner: standIn(), source: `${path}#source`, steps: 2 })).summary.rollouts).toBe(
    2 * 4 * 8,
  );
});

describe("a recipe with a Questioner", () => {
  const online = (options, more) => ({
    recipe: "d2evo-online",
    steps: 3,
    options: { label: "vote", ...options },
    ...more,
  });

  slow("trains the Solver on the config's reward, so that a control is a control", async () => {
    const rightAfter = async (reward) => {
      const learner = standIn();
      await run(online({}, { learner, reward, steps: 10 }));
      return learner.opened[0].logits()[MOVES.wrong];
    };
    const [verifier, random, inverted] = [
      await rightAfter("verifier"),
      await rightAfter("random"),
      await rightAfter("inverted"),
    ];
    expect([verifier < -0.5, Math.abs(random) < 0.5, inverted > 0.5]).toEqual([true, true, true]);
    await expect(run(online({}, { learner: standIn(), source: "bandit" }))).rejects.toThrow(
      '"source" would have no effect',
    );
  });

  it("pays for format only when the thinking was closed, also on replies that came before the label", async () => {
    const learner = standIn();
    await run(online({ realPerStep: 0, formatWeight: 1, frozen: true }, { learner }));
    const weighted = learner.opened[0].steps.flatMap(({ sequences, weights }) =>
      sequences.map(({ tokens }, at) => [tokens[1], weights[at][1]]),
    );
    const unthinking = weighted
      .filter(([move]) => move === MOVES.rightWithoutThinking)
      .map(([, weight]) => weight);
    expect(unthinking.length).toBeGreaterThan(0);
    expect(Math.max(...unthinking)).toBeLessThan(0);
  });

  it("takes a pass rate from the replies that voted, or from new ones", async () => {
    const spent = async (reuseVotes) =>
      (await run(online({ reuseVotes, realPerStep: 0 }, { learner: standIn(), steps: 1 }))).summary
        .rolloutsByPurpose.solver;
    expect(await spent(false)).toBe(2 * (await spent(true)));
  });

  it("pays the Questioner nothing for a copy of its anchor, and keeps the rejected drafts", async () => {
    const learner = standInLearner();
    const { generate } = learner;
    learner.generate = async (request) => {
      const reply = await generate(request);
      const anchor = /Example problem:\n(.*)/.exec(request.messages.at(-1).content)?.[1];
      return reply.sequence.tokens[1] === MOVES.junk
        ? { ...reply, text: `<question>${anchor}</question>` }
        : reply;
    };
    const { out, summary } = await run(online({ iterations: 1 }, { learner }));
    expect(learner.logits()[MOVES.junk]).toBeLessThan(-0.1);
    const rejected = jsonLines(readFileSync(join(out, "rejected.jsonl"), "utf8"));
    const [{ generated, kept, costPerKept }] = summary.iterations;
    expect([rejected.length, costPerKept.rollouts]).toEqual([generated - kept, summary.rollouts / kept]);
    expect(rejected.map(({ reason }) => reason)).toContain("copies-anchor");
  });

  it("measures the last weights on the held-out tasks once", async () => {
    const learner = standIn();
    const { out, summary } = await run(online({ iterations: 1 }, { learner }));
    expect(learner.opened[0].requests.length - summary.rollouts).toBe(2 * 8 * (8 + 1));
    expect(metricsIn(out).filter(({ kind }) => kind === "held-out")).toHaveLength(2);
  });

  slow("absolute-zero writes programs, and labels them by running them", async () => {
    const { summary, written } = await run({
      learner: standIn(),
      recipe: "absolute-zero",
      steps: 2,
      tasksPerStep: 8,
    });
    expect(summary).toMatchObject({ complete: true, updatesByRole: { solver: 2, questioner: 2 } });
    expect(new Set(written().map(({ check, origin }) => `${check.language} ${origin.label}`))).toEqual(
      new Set(["python program"]),
    );
  });

  it.skipIf(!hasData)("d2evo makes a whole iteration on GSM8K, with the paper's settings", async () => {
    captureLog();
    const gsm8k = await resolveEnv("gsm8k");
    const tasks = [...(await gsm8k.tasks({ split: "train" })), ...(await gsm8k.tasks())];
    const answers = new Map(tasks.map(({ prompt, check }) => [questionOf(prompt), check.gold]));
    const learner = standIn((question) => answers.get(question));
    const config = {
      recipe: "d2evo",
      env: "gsm8k",
      learner,
      pool: 64,
      heldOut: { count: 64 },
      options: { iterations: 1 },
    };
    const { summary, written } = await run(config);
    expect(summary).toMatchObject({
      complete: true,
      env: "gsm8k@1",
      errors: 0,
      rolloutsByPurpose: { mining: 64 * 32 },
    });
    expect(Object.keys(summary.rolloutsByPurpose).sort()).toEqual([
      "filter",
      "labelling",
      "mining",
      "probe",
      "questioner",
      "questioner-reward",
      "solver",
    ]);
    expect(Object.keys(summary.updatesByRole)).toEqual(["questioner", "solver"]);
    expect(summary.comparison.passAtK[1].low).toBeGreaterThan(0);
    expect([written().length > 8, summary.iterations[0].kept]).toEqual([true, written().length]);
    for (const { prompt, check, origin } of written()) {
      expect([Number(check.gold), origin.label]).toEqual([sumIn(prompt[0].content), "program"]);
      expect(origin.passRate >= 0.4 && origin.passRate <= 0.6).toBe(true);
    }
  });
});
