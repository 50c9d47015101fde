import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { freePort, startRedis } from "../../../benchmarks/perf/redis.js";
import { validateTask } from "../../../core/task.js";
import { diagnosePythonEnvs } from "../../../verifiers/libraries/diagnose.js";
import { runCli, scratch, startCli } from "../../support/cli.js";
import { slow } from "../../support/slow.js";
import { hasDocker, onLinux } from "../sandbox/support.js";
import { fenced, unittestTask, useGrader } from "./support.js";

const testsOf = (lines, imports = "") =>
  `import unittest\n${imports}\nclass TestCases(unittest.TestCase):\n    def test_it(self):\n        ${lines.join("\n        ")}\n`;
const PLAIN = testsOf(["self.assertEqual(f([1]), [2])"]);
const RIGHT = "def f(xs):\n    return double(xs)";

/** A virtual environment with one package, `tripler`. */
function makeEnv() {
  const folder = scratch();
  execFileSync("python3", ["-m", "venv", "--without-pip", folder]);
  const ask = ["-c", "import site; print(site.getsitepackages()[0])"];
  const site = execFileSync(join(folder, "bin/python"), ask, { encoding: "utf8" }).trim();
  writeFileSync(join(site, "tripler.py"), "def triple(x):\n    return 3 * x\n");
  mkdirSync(join(site, "tripler.dist-info"));
  const setVersion = (version) =>
    writeFileSync(join(site, "tripler.dist-info/METADATA"), `Name: Tripler\nVersion: ${version}\n`);
  setVersion("1.0");
  return { folder, setVersion };
}

function scoreWith(env, ...flags) {
  const folder = scratch();
  const base = { language: "python", pythonEnv: "my-libs", entryPoint: "f" };
  const checks = {
    apart: { ...base, kind: "tests", tests: "import tripler\nassert f(2) == tripler.triple(2)" },
    shared: { ...base, kind: "unittest", tests: testsOf(["self.assertEqual(f(2), 6)"]) },
  };
  const response = "from tripler import triple\ndef f(x):\n    return triple(x)";
  const rows = Object.entries(checks).map(([id, check]) => ({ id, prompt: "Triple x.", check }));
  const save = (name, some) =>
    writeFileSync(join(folder, name), some.map((row) => `${JSON.stringify(row)}\n`).join(""));
  save("tasks.jsonl", rows);
  save(
    "replies.jsonl",
    rows.map(({ id }) => ({ id, response })),
  );
  const args = ["score", "tasks.jsonl", "--responses", "replies.jsonl", "--out", "run", "--json", ...flags];
  return { folder, run: () => runCli(args, { cwd: folder, env: { D2GYM_CACHE: folder, ...env } }) };
}

describe.skipIf(!onLinux)("a named environment", () => {
  slow("lends its packages, is recorded in the run, and must stay the same for a resume", async () => {
    const env = makeEnv();
    const { folder, run } = scoreWith({ D2GYM_PYTHON_ENV_MY_LIBS: env.folder }, "--preset", "strict");
    const first = await run();
    expect(JSON.parse(first.stdout).tools["python:my-libs"]).toEqual({
      python: expect.any(String),
      tripler: "1.0",
    });
    expect(first.stderr).toContain("share a process with the program");
    expect(readFileSync(join(folder, "run/samples.jsonl"), "utf8").match(/"status":"correct"/g)).toHaveLength(
      2,
    );

    env.setVersion("2.0");
    expect(await run()).toMatchObject({ status: 2, stderr: expect.stringContaining("tripler") });
  });

  it.each([
    [{}, [], "export D2GYM_PYTHON_ENV_MY_LIBS="],
    [{ D2GYM_PYTHON_ENV_MY_LIBS: "/no/such/folder" }, [], "D2GYM_PYTHON_ENV_MY_LIBS must name a Python"],
    [{ D2GYM_PYTHON_ENV_MY_LIBS: "python3" }, ["--sandbox", "wasm"], "needs --sandbox process or docker"],
  ])("is refused before any reply with %j %j", async (env, flags, message) => {
    expect(await scoreWith(env, ...flags).run()).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(message),
    });
  });

  it.skipIf(!process.env.D2GYM_TEST_REDIS)(
    "has a queue, which only the workers that have it serve",
    async () => {
      const redis = await startRedis(process.env.D2GYM_TEST_REDIS, await freePort());
      onTestFinished(() => redis.kill());
      async function startWorker(env) {
        const child = startCli(["worker", "--queue", redis.url, "--workers", "1", "--json"], { env });
        onTestFinished(() => void child.kill("SIGKILL"));
        await once(child.stdout, "data");
      }
      const { folder, run } = scoreWith({}, "--queue", redis.url);
      await startWorker({});
      expect((await run()).stderr).toContain("python-env-my-libs jobs");
      await startWorker({ D2GYM_PYTHON_ENV_MY_LIBS: makeEnv().folder, D2GYM_CACHE: folder });
      expect(JSON.parse((await run()).stdout).statuses.correct).toBe(2);
    },
  );

  it("is only a name in a task, never a path", () => {
    const task = unittestTask({ tests: PLAIN, pythonEnv: "/usr/bin/python3" });
    expect(() => validateTask(task, "here")).toThrow("pythonEnv");
  });

  it("is examined by doctor, which compares a built-in one with its pins", async () => {
    onTestFinished(() => void vi.unstubAllEnvs());
    vi.stubEnv("D2GYM_PYTHON_ENV_DS1000", makeEnv().folder);
    vi.stubEnv("D2GYM_PYTHON_ENV_BIGCODEBENCH", "");
    expect(await diagnosePythonEnvs()).toMatchObject([
      { name: "bigcodebench", works: false, remedy: expect.stringContaining("bigcodebench.txt") },
      {
        name: "ds1000",
        works: true,
        detail: expect.stringMatching(/1 packages; of its (\d+) pins, \1 are absent/),
      },
    ]);
  });
});

describe.skipIf(!onLinux)("a task's reference", () => {
  const grader = useGrader({ D2GYM_PYTHON_ENV_OWN: "python3" });
  const mocking = testsOf(
    ["with patch(__name__ + '.double', return_value=7):", "    self.assertEqual(f([1]), 7)"],
    "from unittest.mock import patch",
  );
  const inspecting = testsOf(["self.assertEqual(f.__name__, 'f')", "self.assertEqual(f([1]), [2])"]);

  it.each([
    ["apart when it passes there", PLAIN, RIGHT, undefined],
    ["shared when the tests patch the program", mocking, RIGHT, "shared"],
    ["shared when it fails apart", inspecting, RIGHT, "shared"],
    ["shared when there is none", PLAIN, undefined, "shared"],
  ])("has the tests run %s", async (_, tests, reference, isolation) => {
    const verdict = await grader.grade(unittestTask({ tests, reference }), fenced(RIGHT));
    expect([verdict.status, verdict.isolation]).toEqual(["correct", isolation]);
  });

  it.each([
    ["fails", PLAIN, "def f(xs):\n    return xs", "its reference fails here"],
    ["lacks a package", `import no_such_package\n${PLAIN}`, RIGHT, "no_such_package"],
    [
      "is absent, and the tests lack a package",
      `import no_such_package\n${PLAIN}`,
      undefined,
      "no_such_package",
    ],
    ["is absent, and there are no tests", "import unittest", undefined, "no unittest class"],
    ["is absent, and the tests never call the program", testsOf(["pass"]), undefined, "never use f"],
  ])("sets the task aside, with no reward for any reply, when it %s", async (_, tests, reference, reason) => {
    const task = unittestTask({ tests, reference });
    const { setAside } = await grader.prepare([task]);
    expect(setAside).toEqual([{ id: task.id, reason: expect.stringContaining(reason) }]);
    expect(await grader.grade(task, fenced(RIGHT))).toMatchObject({ status: "error", reward: null });
  });
});

describe.skipIf(!hasDocker)("an environment that is an image", () => {
  const grader = useGrader({ D2GYM_DOCKER_PYTHON_ENV_OWN_IMAGE: process.env.D2GYM_TEST_DOCKER });

  it("runs tests apart, shared and as a job", async () => {
    const task = unittestTask({ tests: PLAIN, reference: RIGHT });
    expect(await grader.prepare([task])).toMatchObject({ setAside: [], sandboxes: { python: "docker" } });
    const shared = { ...task, reference: undefined };
    const forking = `import subprocess\nsubprocess.run(["python3", "-c", ""], check=True)\n${RIGHT}`;
    for (const [one, code] of [
      [task, RIGHT],
      [shared, RIGHT],
      [shared, forking],
    ])
      expect(await grader.grade(one, fenced(code))).toMatchObject({ status: "correct" });
  });
});
