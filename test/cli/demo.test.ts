import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { demo } from "../../benchmarks/demo.js";
import { percent } from "../../core/text.js";
import { runCli, scratch } from "../support/cli.js";
import { slow } from "../support/slow.js";

// Its warm start and held-out measurements take about half a minute whatever the budget.
slow("prints what its own runs measured, and writes the page", { timeout: 600_000 }, async () => {
  const out = scratch();
  const { status, stdout, stderr } = await runCli(["demo", "--out", out, "--rollouts", "6000"]);
  expect(status).toBe(0);
  expect(stderr).toMatch(/\d+=\d+ {2}solved in \d+% of tries, written from \d+=/);
  const { before, after, rollouts } = JSON.parse(
    readFileSync(join(out, "training/grpo-on-the-pool/summary.json"), "utf8"),
  );
  expect(stdout).toMatch(new RegExp(`before training +0 +0 +${percent(before.passAtK[1].value)}`));
  expect(stdout).toMatch(
    new RegExp(`GRPO on the pool +${rollouts} +\\d+ +${percent(after.passAtK[1].value)}`),
  );
  expect(stdout).toMatch(/d2evo-edit, edits of the pool +6000 /);
  expect(readFileSync(join(out, "leaderboard.html"), "utf8")).toContain("d2evo-online, level Questioner");
});

it("clears nothing that it did not make", async () => {
  const out = scratch();
  mkdirSync(join(out, "models"));
  await expect(demo({ out, seed: 1, rollouts: 1000, onProgress() {}, onDone() {} })).rejects.toThrow(
    "belongs to no run",
  );
});
