import { once } from "node:events";
import { appendFileSync, copyFileSync, existsSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { freePort, startRedis } from "../../../benchmarks/perf/redis.js";
import { root, runCli, scratch, startCli } from "../../support/cli.js";
import { folderOf } from "../../support/files.js";
import { slow } from "../../support/slow.js";

const ANAGRAMS = join(root, "examples/anagrams.py");
const REFERENCES = ["--model", "baseline:reference", "--count", "10", "--json"];

async function service(args, options) {
  const child = startCli([...args, "--json"], options);
  onTestFinished(() => void child.kill("SIGKILL"));
  return JSON.parse((await once(child.stdout, "data"))[0]);
}

slow("what new --python writes passes its check, and its references score 100%", async () => {
  const cwd = scratch();
  expect((await runCli(["new", "sums", "--python"], { cwd })).stdout).toContain("Wrote sums.py");
  const [checked, evaluated] = await Promise.all([
    runCli(["check", "sums.py", ANAGRAMS, "--count", "10", "--json"], { cwd }),
    runCli(["eval", "me/sums", "--import", "sums.py", ...REFERENCES], { cwd }),
  ]);
  expect(JSON.parse(checked.stdout)).toMatchObject({ ok: true, problems: [] });
  expect(JSON.parse(evaluated.stdout).statuses.correct).toBe(10);
});

slow("an edited verifier grades the saved replies again", async () => {
  const cwd = scratch();
  copyFileSync(ANAGRAMS, join(cwd, "mine.py"));
  const evaluate = () => runCli(["eval", "mine.py", ...REFERENCES], { cwd });
  expect(JSON.parse((await evaluate()).stdout).statuses.correct).toBe(10);
  appendFileSync(join(cwd, "mine.py"), "\nsorted = id\n");
  expect(JSON.parse((await evaluate()).stdout)).toMatchObject({ reused: 10, statuses: { wrong: 10 } });
});

slow("the server grades with the module that it was given, and loads none that a caller names", async () => {
  const cwd = folderOf({ "canary.py": "open('loaded', 'w')" });
  const { url } = await service(["serve", ANAGRAMS, "--port", "0"], { cwd });
  const post = (path, body) => fetch(url + path, { method: "POST", body: JSON.stringify(body) });
  const rows = ["me/derangement@1", "canary.py"].map((verifier) => ({
    check: { kind: "custom", verifier, data: "abc" },
    response: "bca",
  }));
  const { verdicts } = await (await post("/v1/verify", { rows })).json();
  expect(verdicts.map(({ reward }) => reward)).toEqual([1, null]);
  const first = { split: "test", index: 0 };
  expect((await post("/me/anagrams/task", first)).status).toBe(200);
  for (const name of ["canary.py", "tool:canary.py", "vary:canary.py"])
    expect((await post(`/${name}/task`, first)).status).toBe(404);
  expect(existsSync(join(cwd, "loaded"))).toBe(false);
});

test.skipIf(!process.env.D2GYM_TEST_REDIS)("a queue worker runs a Python verifier", async () => {
  const redis = await startRedis(process.env.D2GYM_TEST_REDIS, await freePort());
  onTestFinished(() => redis.kill());
  const { serves } = await service(["worker", "--queue", redis.url, "--workers", "1", "--import", ANAGRAMS]);
  expect(serves).toContain("me/derangement@1");
  // The coordinator has only the tasks, so it is the worker that grades.
  const cwd = folderOf({ "tasks.jsonl": (await runCli(["sample", ANAGRAMS, "--json"])).stdout });
  const { stdout } = await runCli(["eval", "tasks.jsonl", "--queue", redis.url, ...REFERENCES], { cwd });
  expect(JSON.parse(stdout).statuses.correct).toBe(10);
});
