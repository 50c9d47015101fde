import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { describe, expect, test } from "vitest";
import { sendJson } from "../../benchmarks/perf/endpoint.js";
import { runCli, scratch } from "../support/cli.js";
import { dataPath, dataRows, hasData } from "../support/data.js";
import { asLines, folderOf } from "../support/files.js";
import { serve, summaryOf } from "../support/runs.js";
import { slow } from "../support/slow.js";

const sums = (from) =>
  asLines([1, 2].map((n) => ({ question: `What is ${from} + ${n}?`, answer: from + n })));

/** It always answers 3, in 7 tokens. */
const serveThrees = () =>
  serve((_, response) => {
    const choice = { message: { content: "\\boxed{3}" }, text: "\\boxed{3}", finish_reason: "stop" };
    sendJson(response, 200, { choices: [choice], usage: { prompt_tokens: 100, completion_tokens: 7 } });
  });

describe("several environments in one eval", () => {
  const suite = {
    maxTokens: 50,
    members: [
      { env: "small.jsonl", samples: 3, template: "Q: {problem}", temperature: 0.25 },
      { env: "small.jsonl", name: "small.jsonl base", api: "completions", stop: ["Q:"], count: 1 },
      "large.jsonl",
    ],
  };
  const files = { "small.jsonl": sums(1), "large.jsonl": sums(10), "mine.suite.json": JSON.stringify(suite) };

  slow("each member of a suite file has its own settings, and the run resumes", async () => {
    const [{ url, bodies }, cwd] = [await serveThrees(), scratch()];
    const args = [
      "eval",
      join(folderOf(files), "mine.suite.json"),
      "--model",
      "m",
      "--base-url",
      url,
      "--json",
    ];
    const first = await runCli([...args, "--samples", "2", "--price", "1000,2000"], { cwd });
    expect(first.stderr).toContain("own samples holds in place of the flag");
    const summary = JSON.parse(first.stdout);
    expect(summary).toMatchObject({
      env: "mine",
      samples: 12,
      tokensPerReply: 7,
      settings: { maxTokens: 50 },
    });
    expect(summary.settings).not.toHaveProperty("temperature");
    expect(summary.cost).toBeCloseTo(12 * (0.1 + 0.014));
    expect(summary.members.map(({ passAtK }) => passAtK[1].value)).toEqual([0.5, 0, 0]);
    expect(summary.passAtK[1].value).toBeCloseTo(0.5 / 3);
    expect(bodies[0]).toMatchObject({
      messages: [{ content: expect.stringMatching(/^Q: What is 1 \+ \d\?$/) }],
      temperature: 0.25,
    });
    expect(bodies[6]).toMatchObject({
      prompt: expect.stringContaining("\\boxed{}"),
      stop: ["Q:"],
      max_tokens: 50,
    });
    expect(bodies[11]).not.toHaveProperty("stop");
    expect(JSON.parse((await runCli([...args, "--samples", "2"], { cwd })).stdout).reused).toBe(12);
    expect(bodies).toHaveLength(12);
  });

  slow("a suite file in another folder sends its templates exactly, and finds its own files", async () => {
    const { url, bodies } = await serveThrees();
    const elsewhere = folderOf({ "part.jsonl": sums(1) });
    const template = "**Task.** {problem} Use \\neq, or a//b.\nGo";
    const members = [
      { env: "数学.jsonl", template },
      { env: "物理.jsonl", template: "wording" },
      { env: join(elsewhere, "*.jsonl"), name: "summary.json", template: "{problem}" },
    ];
    const cwd = folderOf({
      "paper/x.suite.json": JSON.stringify({ count: 1, members }),
      "paper/stray.suite.json": JSON.stringify({ members: ["stray.jsonl"] }),
      "paper/wording": "Q: {problem}\n",
      "paper/数学.jsonl": sums(1),
      "paper/物理.jsonl": sums(1),
      "stray.jsonl": sums(1),
    });
    const run = (name) =>
      runCli(["eval", `paper/${name}.suite.json`, "--model", "m", "--base-url", url], { cwd });
    expect((await run("x")).status).toBe(0);
    expect(bodies.map(({ messages }) => messages[0].content.replace(/What is.*?\?/, "{problem}"))).toEqual([
      template,
      "Q: {problem}",
      "{problem}",
    ]);
    expect((await run("stray")).stderr).toContain(`${join("paper", "stray.jsonl")}: no such file`);
  });

  slow("a protocol with the user's template gives its sampling to any task", async () => {
    const { url, bodies } = await serveThrees();
    const cwd = folderOf({ "t.jsonl": asLines([{ question: "Which?", choices: ["x", "y"], answer: "B" }]) });
    const flags = ["--protocol", "qwen2.5-math", "--template", "{stem}", "--model", "m", "--base-url", url];
    expect((await runCli(["eval", "t.jsonl", ...flags], { cwd })).stderr).toContain(
      "from qwen2.5-math in template",
    );
    expect(bodies).toMatchObject([{ prompt: "Which?", temperature: 0, max_tokens: 2048 }]);
  });

  slow("--env with a suite shows that suite's runs, even if a member has its name", async () => {
    const members = [{ env: "small.jsonl", name: "x" }, "large.jsonl"];
    const cwd = folderOf({ ...files, "x.suite.json": JSON.stringify({ members }) });
    for (const args of [["x.suite.json"], ["large.jsonl", "--temperature", "0"]])
      await runCli(["eval", ...args, "--model", "baseline:reference"], { cwd });
    const { stdout } = await runCli(["leaderboard", "--matrix", "--env", "x", "--json"], { cwd });
    expect(JSON.parse(stdout).columns).toMatchObject([
      { title: "x" },
      { title: "large.jsonl", description: expect.stringContaining("temperature 0.6") },
    ]);
  });

  test("a cap on requests holds for all members together", async () => {
    const { url, bodies } = await serveThrees();
    const args = ["eval", "mine.suite.json", "--model", "m", "--base-url", url, "--max-requests", "7"];
    expect((await runCli(args, { cwd: folderOf(files) })).status).toBe(1);
    expect(bodies).toHaveLength(7);
  });

  test.each([
    [{ members: [{ env: "math/gcd", sample: 2 }] }, /member 1: field "sample" is unknown.*"samples"/],
    [{ members: ["math/gcd", "math/gcd"] }, /two members are called/],
    [{ members: ["math/gcd", { env: "math/dice", template: "{code}" }] }, /has no code to complete/],
    [{ members: [] }, /"members"/],
  ])("%j is refused before any request", async (content, message) => {
    const { url, bodies } = await serveThrees();
    const cwd = folderOf({ "x.suite.json": JSON.stringify(content) });
    const refused = await runCli(["eval", "x.suite.json", "--model", "m", "--base-url", url], { cwd });
    expect([refused.status, bodies.length]).toEqual([2, 0]);
    expect(refused.stderr).toMatch(message);
  });

  slow("two evals and a leaderboard give the table, in the order that was asked", async () => {
    const cwd = folderOf(files);
    for (const model of ["reference", "empty"])
      await runCli(["eval", "small.jsonl", "math/gcd", "--count", "20", "--model", `baseline:${model}`], {
        cwd,
      });
    const { stdout } = await runCli(["leaderboard", "--matrix", "--format", "markdown"], { cwd });
    expect(stdout).toContain("| Model | small.jsonl | math/gcd | Average |");
    // Two tasks cannot tell even these two apart.
    expect(stdout).toMatch(/\| baseline:reference \| 100\.0 \[.*?\] \| \*\*100\.0\*\* /);
  });
});

const passing = (count, of = 100) => Array.from({ length: of }, (_, task) => Number(task < count));

function folderWith(summaries) {
  const folder = scratch();
  for (const [index, summary] of summaries.entries()) {
    mkdirSync(join(folder, `${index}`));
    writeFileSync(join(folder, `${index}`, "summary.json"), JSON.stringify(summary));
  }
  return folder;
}

describe("the matrix", () => {
  const HOSTILE = "=[\\input{x}]_&%$#^~|<b>*模型 é--";
  const run = (model, env, count, more = {}) => summaryOf(model, passing(count), 1, { env, ...more });
  const runs = [
    ...[run("strong", "a@1", 80), run("strong", "b@1", 51)],
    ...[run(HOSTILE, "a@1", 40), run(HOSTILE, "b@1", 50)],
    run("partial", "b@1", 52),
  ];
  const print = async (format, summaries = runs, ...more) =>
    (await runCli(["leaderboard", folderWith(summaries), "--matrix", "--format", format, ...more])).stdout;

  slow("bolds only a proven best, and gives no average to a model with a gap", async () => {
    const { rows } = JSON.parse(await print("json"));
    const shown = ({ cells, average }) =>
      [...cells, average].map((cell) => cell && [cell.value, cell.isBest]);
    expect(rows.map(shown)).toEqual([
      [
        [0.8, true],
        [0.51, false],
        [0.655, true],
      ],
      [
        [0.4, false],
        [0.5, false],
        [0.45, false],
      ],
      [null, [0.52, false], null],
    ]);
    expect(JSON.parse(await print("json", runs, "--env", "b")).rows[0]).toMatchObject({
      model: "partial",
      average: { value: 0.52 },
    });
  });

  test("keeps runs under another protocol in a column of their own", async () => {
    const table = await print("markdown", [run("x", "a@1", 90), run("y", "a@1", 10, { protocol: "other" })]);
    expect(table).toContain("| Model | a (1) | a (2) | Average |");
    expect(table).not.toContain("**");
    expect(table).toMatch(/a \(\d\): 100 tasks.*protocol other/);
  });

  test("keeps names as text in CSV", async () => {
    const rows = parse(await print("csv"), { columns: true });
    expect(rows[1]).toMatchObject({ model: `'${HOSTILE}`, a: "0.4", average: "0.45" });
    expect(rows[2]).toMatchObject({ a: "", b: "0.52", average: "" });
  });

  test.skipIf(spawnSync("pdflatex", ["--version"]).error)(
    "compiles as LaTeX, with names as text",
    async () => {
      const cwd = folderOf({
        "t.tex": `\\documentclass{article}\\begin{document}\n${await print("latex")}\\end{document}\n`,
      });
      const { status, stdout } = spawnSync("pdflatex", ["-halt-on-error", "-no-shell-escape", "t.tex"], {
        cwd,
        encoding: "utf8",
      });
      expect(status, stdout).toBe(0);
      expect(readFileSync(join(cwd, "t.tex"), "utf8")).toContain("\\textbf{80.0} & 51.0 & \\textbf{65.5}");
    },
  );
});

test.each([
  ["a clear loss", passing(50), [], 3],
  ["a loss within the margin", passing(50), ["--margin", "25"], 0],
  ["a loss within the noise", passing(79), [], 0],
  ["a gain", passing(95), [], 0],
  ["missing tasks", passing(80, 90), [], 1],
  ["too few samples for k", passing(80), ["--k", "4"], 1],
])("the gate's exit status for %s", async (_, second, flags, status) => {
  const cwd = folderWith([summaryOf("a", passing(80)), summaryOf("b", second)]);
  const gate = await runCli(["compare", "0", "1", "--fail-if-worse", "--json", ...flags], { cwd });
  expect([gate.status, JSON.parse(gate.stdout).a.model]).toEqual([status, "a"]);
});

test.skipIf(!hasData)(
  "maj@8 of Qwen's 100 × 8 replies equals a count from the publisher's own answers and labels",
  async () => {
    const file = "outputs/math/qwen2.5-math_cot_100x8.jsonl.gz";
    const rows = dataRows(file);
    const cwd = folderOf({
      "tasks.jsonl": asLines(rows.map(({ idx, question, gt }) => ({ id: idx, question, answer: gt }))),
    });
    const { stdout } = await runCli(
      ["score", "tasks.jsonl", "--responses", dataPath(file), "--field", "code", "--json"],
      { cwd },
    );
    const count = rows.map(({ pred, score }) => {
      const votes = pred.map((answer) => pred.filter((other) => other === answer).length);
      const winners = score.filter((_, at) => votes[at] === Math.max(...votes));
      return winners.filter(Boolean).length / winners.length;
    });
    expect(JSON.parse(stdout).majAtK[8].value * 100).toBeCloseTo(count.reduce((sum, one) => sum + one));
  },
);
