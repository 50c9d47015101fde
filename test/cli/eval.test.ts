import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { sendJson, sendReply } from "../../benchmarks/perf/endpoint.js";
import { killRun } from "../../benchmarks/perf/kill-run.js";
import { formatProgress } from "../../cli/progress.js";
import { cliArgs, jsonLines, runCli, scratch, startCli } from "../support/cli.js";
import { hasData } from "../support/data.js";
import { savedLines, serve } from "../support/runs.js";
import { slow } from "../support/slow.js";

const KEY = "sk-secret-1234567890";
const EVAL = ["eval", "math/sort-digits", "--count", "4"];
const served = (url, out) => [...EVAL, "--model", "m", "--base-url", url, "--out", out];

slow("eval, score, compare and leaderboard work together in their default folders", async () => {
  const cwd = scratch();
  const baseline = await runCli([...EVAL, "--model", "baseline:reference", "--samples", "2", "--k", "1,8"], {
    cwd,
  });
  expect(baseline).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("100.0%"),
    stderr: expect.stringContaining("pass@8 is undefined"),
  });
  const first = /Run folder: (.*)/.exec(baseline.stderr)[1];
  const ids = jsonLines(readFileSync(join(cwd, first, "tasks.jsonl"), "utf8")).map(({ id }) => id);
  const input = ids.map((id) => JSON.stringify({ id, response: "no" })).join("\n");
  const scored = await runCli(["score", ...EVAL.slice(1), "--responses", "-", "--name", "mine"], {
    cwd,
    input,
  });
  const compared = await runCli(["compare", first, /Run folder: (.*)/.exec(scored.stderr)[1], "--json"], {
    cwd,
  });
  expect(JSON.parse(compared.stdout).passAtK[1]).toMatchObject({ a: 1, b: 0, difference: -1 });
  const { boards } = JSON.parse((await runCli(["leaderboard", "--json"], { cwd })).stdout);
  expect(boards.map(({ rows: [row] }) => [row.model, row.rank, row.baseline]).sort()).toEqual([
    ["baseline:reference", 1, true],
    ["mine", 1, false],
  ]);
});

slow("a server's errors are no score, copies are warned of, and the key reaches no file or log", async () => {
  let broken = true;
  const { url, bodies } = await serve((body, response) =>
    broken ? sendJson(response, 500, { error: `bad ${KEY}` }) : sendReply(body, response, "1"),
  );
  const out = scratch();
  const args = [
    ...served(url, out),
    "--samples",
    "2",
    "--retries",
    "0",
    "--shots",
    "1",
    "--extra-body",
    `{"api_key":"${KEY}"}`,
    "--json",
  ];
  const failed = await runCli(args, { env: { OPENAI_API_KEY: KEY } });
  expect([
    failed.status,
    JSON.parse(failed.stdout).passAtK,
    JSON.parse(failed.stdout).statuses.error,
  ]).toEqual([1, {}, 8]);
  const files = readdirSync(out).map((name) => readFileSync(join(out, name), "utf8"));
  expect([...files, failed.stdout, failed.stderr].join()).not.toContain(KEY);
  expect(bodies[0].messages.map(({ role }) => role).slice(-3)).toEqual(["user", "assistant", "user"]);
  broken = false;
  expect(await runCli(args)).toMatchObject({
    status: 0,
    stderr: expect.stringContaining("all samples are identical on 4 of 4"),
  });
});

slow("a second process is refused, and Ctrl-C keeps the replies and says how to go on", async () => {
  const { url, bodies } = await serve(
    (body, response) => bodies.length <= 2 && sendReply(body, response, "1"),
  );
  const out = scratch();
  const child = startCli([...served(url, out), "--concurrency", "1"]);
  await vi.waitFor(() => expect(bodies).toHaveLength(3), 100_000);
  expect(await runCli(served(url, out))).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(`in use by process ${child.pid}`),
  });
  child.kill("SIGINT");
  const [stderr, [status]] = await Promise.all([child.stderr.toArray(), once(child, "exit")]);
  expect([status, stderr.join("")]).toEqual([1, expect.stringContaining("run the same command again")]);
  expect(JSON.parse(readFileSync(join(out, "summary.json"), "utf8"))).toMatchObject({
    samples: 2,
    missing: 2,
    statuses: { error: 0 },
  });
});

test.skipIf(process.platform === "win32")(
  "a full disk stops the run, and leaves only whole lines",
  async () => {
    const out = scratch();
    const args = [...EVAL, "--model", "baseline:reference", "--samples", "200", "--k", "1", "--out", out];
    const limited = spawnSync("bash", [
      "-c",
      'ulimit -f 40; exec "$@"',
      "-",
      process.execPath,
      ...cliArgs,
      ...args,
    ]);
    expect([limited.status, String(limited.stderr)]).toEqual([
      1,
      expect.stringContaining("the disk is full"),
    ]);
    expect(savedLines(out).length).toBeGreaterThan(50);
    expect(JSON.parse((await runCli([...args, "--json"])).stdout).statuses.correct).toBe(800);
  },
);

slow("kills and server faults change nothing, and no saved reply is asked for again", async () => {
  const { kills, faults, askedAgain, disturbed, undisturbed } = await killRun(cliArgs, scratch(), 3);
  expect(Math.min(kills, faults, disturbed.truncated, disturbed.statuses.correct)).toBeGreaterThan(0);
  expect([askedAgain, disturbed]).toEqual([0, undisturbed]);
});

test.skipIf(!hasData)("a suite has a run for each member, and their mean", async () => {
  const out = scratch();
  const { stdout } = await runCli([
    "eval",
    "d2evo-math",
    "--model",
    "baseline:reference",
    "--count",
    "3",
    "--out",
    out,
    "--json",
  ]);
  expect(JSON.parse(stdout)).toMatchObject({
    env: "d2evo-math@1",
    complete: true,
    tasks: 21,
    passAtK: { 1: { value: 1 } },
  });
  expect(readdirSync(out)).toHaveLength(9);
});

test("progress shows the rate, the time left and the running score", () => {
  expect(formatProgress({ done: 110, total: 1110, correct: 25, errors: 10 }, 50, 10)).toBe(
    "110/1110 samples, 5.0/s, 3 min left, 25.0% correct, 10 errors",
  );
});
