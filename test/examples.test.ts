// The training examples run in test/agents, and trl_grpo.py in python/tests.
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { root, runCli, scratch } from "./support/cli.js";

const run = (args) => promisify(execFile)(process.execPath, args, { cwd: root });
// They import "d2gym", which is dist/.
const built = test.runIf(process.env.D2GYM_TEST_BUILT && process.env.CI);

test.each(["two-sums.ts", "palindromes.ts"])(
  "%s passes its check, and its references score 100%%",
  async (name) => {
    const path = join(root, "examples", name);
    expect(JSON.parse((await runCli(["check", path, "--json"])).stdout)).toEqual({ ok: true, problems: [] });
    const { stdout } = await runCli([
      "eval",
      path,
      "--model",
      "baseline:reference",
      "--out",
      scratch(),
      "--json",
    ]);
    expect(JSON.parse(stdout).passAtK[1].value).toBe(1);
  },
);

built("library.ts grades and evaluates", async () => {
  const out = scratch();
  const { stdout } = await run(["--import", "tsx", "examples/library.ts", out]);
  const tasks = readFileSync(join(out, "tasks.jsonl"), "utf8").trim().split("\n");
  const withoutRepeats = tasks.filter((line) => !/(\d)\1/.test(JSON.parse(line).check.gold));
  expect(stdout).toMatch(/^correct /);
  expect(Number(/pass@1 is (.+)/.exec(stdout)[1])).toBeCloseTo(withoutRepeats.length / 60);
});

built("the examples are strict TypeScript against the package's own types", async () => {
  await expect(run(["node_modules/typescript/bin/tsc", "-p", "examples"])).resolves.toMatchObject({
    stdout: "",
  });
});
