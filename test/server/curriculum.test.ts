import { once } from "node:events";
import { appendFileSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { findRuns } from "../../benchmarks/leaderboard/find.js";
import { rankRuns } from "../../benchmarks/leaderboard/rank.js";
import { toTerminal } from "../../benchmarks/leaderboard/text.js";
import { verdict } from "../../core/verdict.js";
import { defineEdit } from "../../envs/edits/define.js";
import { vary } from "../../envs/edits/vary.js";
import { resolveEnv } from "../../envs/registry.js";
import { serve } from "../../server/serve.js";
import { createGrader } from "../../verifiers/grader.js";
import { scratch, startCli } from "../support/cli.js";
import { clientOf, groupFor, poolOf, range, served } from "../support/curriculum.js";
import { captureLog } from "../support/runs.js";
import { slow } from "../support/slow.js";

defineEdit({
  id: "add-more",
  summary: "Adds a number to a sum",
  apply({ check }, level, rng) {
    const more = rng.int(2, 1000 * level);
    return {
      prompt: `What is ${check.gold} + ${more}?`,
      check: { kind: "math", gold: String(Number(check.gold) + more) },
    };
  },
});

const rewards = (verdicts) => verdicts.map(({ reward }) => reward);
const named = (rows, name) => rows.map((row, index) => ({ ...row, sample: `${name}/${index}` }));

/** Steps of 20 tasks, with a solver that gets `right[level]` of 4. Gives the last step's tasks. */
async function train(server, right, steps, from = 0) {
  let tasks = [];
  for (const step of range(steps)) {
    tasks = await server.draw(range(20, from + 20 * step));
    await server.verify(tasks.flatMap((task) => groupFor(task, right[task.level])));
  }
  return tasks;
}

describe("draws", () => {
  test.each([
    ["a pool", async () => poolOf(300)],
    ["a generator", () => resolveEnv("math/gcd")],
    ["variants", () => vary(poolOf(300, { levels: 1 }), { edits: ["add-more"] })],
  ])("from %s move to the level in the band", async (_, open) => {
    const env = await open();
    const levels = env.procedural ? env.levels.slice(-3) : [1, 2, 3];
    const [easy, edge, hard] = levels;
    const server = await served(env, { levels });
    await train(server, { [easy]: 4, [edge]: 2, [hard]: 0 }, 12);
    const state = await server.state();
    expect(state).toMatchObject({ drawn: 240, replies: 960, nothingInBand: false });
    expect(state.levels.map(({ level, passRate, inBand }) => [level, passRate, inBand])).toEqual([
      [easy, 1, 0],
      [edge, 0.5, 1],
      [hard, 0, 0],
    ]);
    expect(state.inBand).toBeGreaterThan(0.55);
  });

  test("a slot gives one task, in any order and to callers who ask at once", async () => {
    const server = await served(await resolveEnv("math/gcd"));
    const [some, others] = await Promise.all([server.draw([5, 2 ** 40, 5]), server.draw([2 ** 40, 5])]);
    expect(some).toEqual([others[1], others[0], others[1]]);
    expect(some[0].id).toContain(":train:");
    expect((await server.state()).drawn).toBe(2);
  });

  test("with nothing in the band they give the nearest, and the state says so", async () => {
    const server = await served(poolOf(300), { band: [0.4, 0.6] });
    const last = await train(server, { 1: 1, 2: 0, 3: 0 }, 8);
    expect(last.filter(({ level }) => level === 1).length).toBeGreaterThan(13);
    expect(await server.state()).toMatchObject({
      nothingInBand: true,
      note: expect.stringMatching(/nearest/),
    });
  });

  test("bad slots are refused", async () => {
    const server = await served(poolOf(3));
    for (const body of [{}, { slots: [-1] }, { slots: [0.5] }, { slots: ["0"] }, { slots: range(10_001) }])
      expect(await server.call("/v1/draw", body)).toEqual({
        status: 400,
        error: expect.stringContaining("slots"),
      });
    expect((await server.state()).drawn).toBe(0);
  });

  test("test tasks, episodes and missing levels are refused at the start", async () => {
    await expect(served(poolOf(3, { splits: ["test"] }))).rejects.toThrow("--split test");
    await expect(served(poolOf(3, { splits: ["train", "test"] }))).rejects.toThrow("also in its test split");
    await expect(served(await resolveEnv("math/guess-number"))).rejects.toThrow("several turns");
    await expect(served(await resolveEnv("math/gcd"), { levels: [9999] })).rejects.toThrow("not 9999");
  });
});

describe("tickets", () => {
  test("an unknown or reused one is an error for its row alone", async () => {
    const server = await served(poolOf(30));
    const [task, other] = await server.draw([0, 1]);
    expect(rewards(await server.verify(groupFor(task, 2)))).toEqual([1, 1, 0, 0]);
    const verdicts = await server.verify([
      { ticket: "nonsense", response: "1" },
      { ticket: `1${task.ticket.slice(1)}`, response: "1" },
      { ticket: 7, response: "1" },
      { ticket: other.ticket },
      ...groupFor(task, 1, 1),
      { ...other, response: other.reference },
      { gold: "2", response: "\\boxed{2}" },
    ]);
    expect(rewards(verdicts)).toEqual([null, null, null, null, null, 1, 1]);
    expect(verdicts.slice(0, 5).map(({ reason, badRow }) => badRow && reason)).toEqual(
      ["unknown", "unknown", "must be text", "missing", "reused"].map((word) =>
        expect.stringContaining(word),
      ),
    );
    expect(verdicts[4].earned).toBe(1);
    expect((await server.state()).replies).toBe(5);
  });

  test("named replies may be spread, retried and sampled anew, and each counts once", async () => {
    const server = await served(poolOf(30));
    const [task] = await server.draw([0]);
    const rows = named(groupFor(task, 2), "first");
    const spread = await Promise.all([...rows, ...rows].map((row) => server.verify([row])));
    expect(rewards(spread.flat())).toEqual([1, 1, 0, 0, 1, 1, 0, 0]);
    expect(spread.flat().filter(({ repeat }) => repeat)).toHaveLength(4);
    expect(await server.state()).toMatchObject({ replies: 4, passRate: 0.5 });
    // As after a resume: the same names, and one reply that differs.
    const again = named(groupFor(task, 3), "first");
    expect(rewards(await server.verify([...again, again[2]]))).toEqual([1, 1, 1, 0, 1]);
    expect(await server.state()).toMatchObject({ replies: 5, passRate: 0.6 });
  });

  test("an error teaches nothing, and leaves its row free to come again", async () => {
    const real = createGrader();
    let broken = true;
    const grade = async (...reply) => (broken ? verdict("error", "no sandbox") : real.grade(...reply));
    const [server, untaught] = [
      await served(poolOf(90), { grader: { ...real, grade } }),
      await served(poolOf(90)),
    ];
    const [task] = await train(server, { 1: 4, 2: 2, 3: 0 }, 2);
    await untaught.draw(range(40));
    expect(await server.draw(range(40, 40))).toEqual(await untaught.draw(range(40, 40)));
    expect(await server.state()).toMatchObject({ replies: 0, passRate: null, nothingInBand: false });
    broken = false;
    expect(rewards(await server.verify(groupFor(task, 1)))).toEqual([1, 0, 0, 0]);
  });

  test("a server with no curriculum says so, and grades rows that have their own task", async () => {
    const server = await serve({ host: "127.0.0.1", port: 0, envs: [], grader: createGrader() });
    onTestFinished(() => server.drain());
    const client = clientOf(server.url);
    expect((await client.state()).error).toContain("--curriculum");
    const row = { ticket: "0-abc", response: "\\boxed{2}" };
    const [bare, own] = await client.verify([row, { ...row, gold: "2" }]);
    expect([bare.reason, own.reward]).toEqual([expect.stringContaining("--curriculum"), 1]);
  });
});

describe("the folder", () => {
  const right = { 1: 4, 2: 2, 3: 0 };

  test("a restart goes on exactly as an unbroken server does, even after a torn line", async () => {
    captureLog();
    const [unbroken, first] = [await served(poolOf(90)), await served(poolOf(90))];
    await train(unbroken, right, 4);
    const [task] = await train(first, right, 4);
    await first.stop();
    appendFileSync(join(first.folder, "curriculum.jsonl"), '{"slot":80,"tick');
    const second = await served(poolOf(90), { curriculum: first.folder });
    expect((await second.verify(groupFor(task, right[task.level])))[0].reason).toContain("reused");
    expect(await train(second, right, 2, 80)).toEqual(await train(unbroken, right, 2, 80));
    expect(await second.draw(range(120))).toEqual(await unbroken.draw(range(120)));
    expect(await second.state()).toEqual(await unbroken.state());
  });

  slow("a killed server has lost nothing that it answered", async () => {
    const args = ["serve", "math/gcd", "--curriculum", scratch(), "--port", "0", "--json"];
    async function start() {
      const child = startCli(args);
      onTestFinished(() => void child.kill("SIGKILL"));
      return { child, ...clientOf(JSON.parse((await once(child.stdout, "data"))[0]).url) };
    }
    const first = await start();
    const tasks = await train(first, { 1: 4, 2: 2, 3: 0, 4: 0, 5: 0 }, 3);
    const state = await first.state();
    first.child.kill("SIGKILL");
    await once(first.child, "exit");
    const second = await start();
    expect([await second.draw(range(20, 40)), await second.state()]).toEqual([tasks, state]);
  });

  test("the report shows pass rates by level over time, while the server runs", async () => {
    const server = await served(poolOf(300));
    await train(server, right, 4);
    await train(server, { 1: 4, 2: 4, 3: 1 }, 4, 80);
    const leaderboard = rankRuns(await findRuns(server.folder));
    const [{ timeline, levels }] = leaderboard.curricula;
    const rates = timeline.map((period) => period.levels.find(({ level }) => level === 2)?.passRate);
    expect([rates.slice(0, 6), timeline.at(-1).until]).toEqual([[0.5, 0.5, 0.5, 0.5, 0.5, 1], 160]);
    expect(levels).toEqual((await server.state()).levels);
    expect(toTerminal(leaderboard)).toMatch(/level 1 +\d+ +100.0% +100.0% +0.0%/);
  });

  test("a journal as it was first released still opens", async () => {
    const { folder, stop } = await served(poolOf(3));
    await stop();
    const task =
      '{"id":"a","env":"sums","prompt":[{"role":"user","content":"1+1?"}],"check":{"kind":"math","gold":"2"}}';
    const lines = [
      `{"slot":4,"ticket":"4-a","kind":"real","level":2,"choice":{"stratum":1,"draw":0,"position":0},"task":${task}}`,
      '{"slot":4,"correct":1,"graded":2,"reward":1,"replies":[331215214,7]}',
    ];
    writeFileSync(join(folder, "curriculum.jsonl"), lines.join("\n"));
    const server = await served(poolOf(3), { curriculum: folder });
    expect(await server.draw([4])).toEqual([{ ...JSON.parse(task), ticket: "4-a" }]);
    expect(await server.verify([{ ticket: "4-a", response: "\\boxed{2}" }])).toMatchObject([{ earned: 1 }]);
    expect((await server.state()).levels).toMatchObject([{ level: 2, passRate: 0.5 }]);
  });

  test("a large task is stored once", async () => {
    const env = poolOf(1);
    const [task] = await env.tasks();
    task.solution = "é".repeat(20_000);
    const first = await served(env);
    await first.draw(range(50));
    await first.stop();
    expect(statSync(join(first.folder, "curriculum.jsonl")).size).toBeLessThan(50_000);
    expect(await (await served(env, { curriculum: first.folder })).draw([49])).toMatchObject([task]);
  });

  test("another pool, a second server and someone else's file are refused", async () => {
    const first = await served(poolOf(30));
    await first.draw([0]);
    const curriculum = first.folder;
    await expect(served(poolOf(30), { curriculum })).rejects.toThrow("in use");
    await first.stop();
    await expect(served(poolOf(31), { curriculum })).rejects.toThrow(/tasks differ.*--curriculum/);
    expect((await (await served(poolOf(31), { curriculum, fresh: true })).state()).drawn).toBe(0);

    const theirs = join(scratch(), "curriculum.jsonl");
    writeFileSync(theirs, "mine");
    await expect(served(poolOf(3), { curriculum: join(theirs, "..") })).rejects.toThrow("would be lost");
    expect(readFileSync(theirs, "utf8")).toBe("mine");
  });
});
