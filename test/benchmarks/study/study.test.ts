import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { jobsOf } from "../../../benchmarks/study/plan.js";
import { plotOf } from "../../../benchmarks/study/plot.js";
import { summariseStudy } from "../../../benchmarks/study/summary.js";
import { markdownOf } from "../../../benchmarks/study/tables.js";
import { small } from "../../agents/training/support.js";
import { runCli, scratch } from "../../support/cli.js";
import { slow } from "../../support/slow.js";

const scores = (value) => ({ passAtK: { 1: { value } }, greedy: value });
const finished = (arm, seed, before, after) => ({
  arm,
  seed,
  summary: {
    seed,
    complete: true,
    config: {},
    rollouts: 8,
    updates: 1,
    before: scores(before),
    after: scores(after),
  },
});

it("pairs arms by seed, over the seeds that both finished", () => {
  const runs = [
    ...[0.1, 0.5, 0.8, 0.3].map((after, index) => finished("old", index + 1, 0.1, after)),
    ...[0.11, 0.52, 0.83].map((after, index) => finished("new", index + 1, 0.1, after)),
  ];
  const summary = summariseStudy({ arms: { old: {}, new: {} }, seeds: 4 }, runs.reverse(), [
    { arm: "new", seed: 4, reason: "" },
  ]);
  expect(summary.complete).toBe(false);
  // Differences of 1, 2 and 3 points: 2 ± 4.303 / √3.
  expect(markdownOf(summary)).toContain("| new | old | +2.0 (-0.5 to +4.5) | +2.0 (-0.5 to +4.5) | 3 of 3 |");
});

it("claims no interval from one seed", () => {
  const summary = summariseStudy({ arms: { only: {} }, seeds: 1 }, [finished("only", 1, 0.2, 0.2)], []);
  expect(summary.arms.only.gain["pass@1"]).toMatchObject({ mean: 0, low: null, high: null });
  expect(plotOf(summary)).not.toMatch(/NaN|undefined|null/);
});

it.each([
  [{ arms: { "../up": {} } }, /becomes a folder's/],
  [{ arms: { a: {}, b: { groupsize: 2 } } }, /arm b: field "groupsize" is unknown/],
  [{ arms: { a: {} }, compare: [["a", "b"]] }, /names no arm "b"/],
  [{ arms: { a: { seed: 3 } } }, /sets "seed" itself/],
  [{ arms: { a: {} }, seeds: [1, 1] }, /duplicate/],
])("refuses %j before any run", async (plan, message) => {
  await expect(jobsOf(plan)).rejects.toThrow(message);
});

slow(
  "survives a run that crashes its process, and once its module is mended redoes only that arm",
  async () => {
    const cwd = scratch();
    const reward = (body) =>
      `export default ({ rollouts }, _, run) => { ${body}; return rollouts.map((_, i) => i % 2); };`;
    writeFileSync(join(cwd, "mine.mjs"), reward("if (run.config.seed === 1) process.exit(9)"));
    writeFileSync(
      join(cwd, "plan.json"),
      JSON.stringify({ base: small, seeds: 2, arms: { grpo: {}, mine: { reward: "./mine.mjs" } } }),
    );
    const go = () => runCli(["study", "plan.json", "--out", "out", "--jobs", "1", "--json"], { cwd });
    const writtenAt = () => statSync(join(cwd, "out/runs/grpo/seed-1/summary.json")).mtimeMs;

    const first = await go();
    expect(first.status).toBe(1);
    expect(JSON.parse(first.stdout).failed).toEqual([
      { arm: "mine", seed: 1, reason: "its process ended (9)" },
    ]);
    const before = writtenAt();
    writeFileSync(join(cwd, "mine.mjs"), reward(""));
    const second = await go();
    const { arms, comparisons } = JSON.parse(second.stdout);
    expect([second.status, writtenAt()]).toEqual([0, before]);
    expect(second.stderr).toMatch(/a module was edited since .*mine.seed-2/);
    expect(arms.mine.before).toEqual(arms.grpo.before);
    expect(comparisons).toMatchObject([{ arm: "mine", baseline: "grpo", seeds: [1, 2] }]);
    expect(readFileSync(join(cwd, "out/plot.svg"), "utf8")).toContain(">mine</text>");
  },
);
