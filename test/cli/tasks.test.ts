import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { jsonLines, runCli, scratch } from "../support/cli.js";
import { slow } from "../support/slow.js";

const lines = (rows) => rows.map((row) => JSON.stringify(row)).join("\n");

slow("a new environment goes through check, sample and eval, in a folder with no package", async () => {
  const cwd = scratch();
  expect((await runCli(["new", "sums"], { cwd })).status).toBe(0);
  const [checked, sampled, evaluated, again] = await Promise.all([
    runCli(["check", "sums.ts", "--json"], { cwd }),
    runCli(["sample", "me/sums", "--import", "sums.ts", "--count", "2", "--level", "3", "--json"], { cwd }),
    runCli(["eval", "sums.ts", "--model", "baseline:reference", "--count", "5", "--json"], { cwd }),
    runCli(["new", "sums"], { cwd }),
  ]);
  expect(JSON.parse(checked.stdout)).toEqual({ ok: true, problems: [] });
  expect(jsonLines(sampled.stdout)).toMatchObject([{ env: "me/sums@1", level: 3 }, { level: 3 }]);
  expect(JSON.parse(evaluated.stdout).statuses.correct).toBe(5);
  expect(again).toMatchObject({ status: 2, stderr: expect.stringContaining("already exists") });
});

test("list loads no learner, sandbox, schema compiler or data reader", async () => {
  const spy = join(scratch(), "spy.mjs");
  const hook =
    "export function resolve(name, context, next) { console.error(name); return next(name, context); }";
  writeFileSync(
    spy,
    `import { register } from "node:module"; register(${JSON.stringify(`data:text/javascript,${hook}`)});`,
  );
  const { stdout, stderr } = await runCli(["list", "--json"], { env: { NODE_OPTIONS: `--import ${spy}` } });
  expect(JSON.parse(stdout)).toContainEqual({
    id: "gsm8k@1",
    domain: "math",
    procedural: false,
    summary: expect.any(String),
  });
  expect(stderr).toContain("registry");
  expect(stderr).not.toMatch(/tensorflow|learners|sandbox\/|ajv|hyparquet|csv-parse|jiti/);
});

test("an unknown environment suggests the nearest name", async () => {
  const { status, stderr } = await runCli(["sample", "math/liner-system"]);
  expect(status).toBe(2);
  expect(stderr).toContain('Did you mean "math/linear-system"?');
});

test("verify grades each kind of row, in order", async () => {
  const code = {
    task_id: "T/0",
    prompt: "def f(x):\n",
    entry_point: "f",
    test: "def check(c):\n    assert c(1) == 2\n",
  };
  const input = lines([
    { ...code, completion: "    return x + 1\n" },
    { id: 7, gold: "\\frac12", response: "The answer is 0.5." },
    { gold: 3, response: null },
    {
      id: "t",
      env: "e@1",
      prompt: [{ role: "user", content: "q" }],
      check: { kind: "exact", gold: "a" },
      response: "b",
    },
  ]);
  const { status, stdout } = await runCli(["verify", "-", "--json"], { input });
  expect(status).toBe(0);
  expect(jsonLines(stdout).map(({ id, status, reward }) => [id, status, reward])).toEqual([
    ["T/0", "correct", 1],
    [7, "correct", 1],
    [2, "no-answer", 0],
    ["t", "wrong", 0],
  ]);
});

test("verify names a bad row's file, line and field, with no stack trace", async () => {
  const { status, stdout, stderr } = await runCli(["verify", "-", "--json"], {
    input: lines([{ gold: "1", response: "1" }, { gold: "1" }]),
  });
  expect([status, jsonLines(stdout).length, stderr]).toEqual([
    2,
    1,
    'error: standard input:2: field "response" is missing\n',
  ]);
});

test("verify explains one pair", async () => {
  const { stdout } = await runCli(["verify", "--gold", "\\frac{3}{4}", "--response", "So \\boxed{0.75}."]);
  expect(stdout).toMatch(/status +correct.*extracted +0\.75.*gold read as.*answer read as.*reason/s);
});

test("verify reads 1,125 as the rest of a sheet settles it", async () => {
  const cwd = scratch();
  const sheet = (first) =>
    `question\tanswer\tresponse\nWie viel?\t${first}\t1\nWie lang?\t1,125\t\\boxed{1125}\n`;
  writeFileSync(join(cwd, "commas.tsv"), sheet("0,25"));
  writeFileSync(join(cwd, "points.tsv"), sheet("0.25"));
  const statusIn = async (file) =>
    jsonLines((await runCli(["verify", file, "--json"], { cwd })).stdout)[1].status;
  expect(await Promise.all(["commas.tsv", "points.tsv"].map(statusIn))).toEqual(["wrong", "correct"]);
});
