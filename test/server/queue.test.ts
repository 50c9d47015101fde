import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Redis } from "ioredis";
import { describe, expect, onTestFinished, test } from "vitest";
import { freePort, startRedis } from "../../benchmarks/perf/redis.js";
import { resolveEnv } from "../../envs/registry.js";
import { openQueueGrader } from "../../server/queue/grader.js";
import { WANTED_KEY } from "../../server/queue/protocol.js";
import { startWorker } from "../../server/queue/worker.js";
import { createGrader } from "../../verifiers/grader.js";
import { small, weightsIn } from "../agents/training/support.js";
import { runCli, scratch, startCli } from "../support/cli.js";
import { captureLog } from "../support/runs.js";
import { rust } from "../verifiers/languages/rust-cases.js";
import { isOn } from "../verifiers/languages/support.js";

const command = process.env.D2GYM_TEST_REDIS;

async function redisAt(port, folder, flags) {
  const redis = await startRedis(command, port, folder, flags);
  onTestFinished(() => redis.kill());
  return redis;
}

async function worker(url, ...args) {
  const child = startCli(["worker", "--queue", url, "--workers", "1", "--json", ...args]);
  onTestFinished(() => void child.kill("SIGKILL"));
  let log = "";
  child.stderr.on("data", (chunk) => (log += chunk));
  await once(child.stdout, "data");
  return { child, log: () => log };
}

async function queueGrader(url, preset, marks) {
  const grader = await openQueueGrader(url, preset, marks);
  onTestFinished(() => grader.close());
  return grader;
}

test("an unreachable Redis is reported, without its password", async () => {
  const port = await freePort();
  await expect(openQueueGrader(`redis://:hunter2@127.0.0.1:${port}`)).rejects.toThrow(
    new RegExp(`^cannot reach Redis at redis://127.0.0.1:${port}: connect ECONNREFUSED`),
  );
});

describe.skipIf(!command)("with a real Redis", () => {
  test("train ends with the weights of a local run", async () => {
    const { url } = await redisAt(await freePort());
    const cwd = scratch();
    writeFileSync(join(cwd, "config.json"), JSON.stringify(small));
    await worker(url);
    const train = (out, ...flags) => runCli(["train", "config.json", "--out", out, ...flags], { cwd });
    const redis = new Redis(url);
    onTestFinished(() => redis.disconnect());
    const jobs = async () =>
      Number(/cmdstat_evalsha:calls=(\d+)/.exec(await redis.info("commandstats"))?.[1] ?? 0);
    const before = await jobs();
    expect((await train("queued", "--queue", url)).status).toBe(0);
    expect((await jobs()) - before).toBeGreaterThan(2 * small.steps);
    await train("local");
    expect(weightsIn(join(cwd, "queued"))).toBe(weightsIn(join(cwd, "local")));
  });

  test("verdicts, programs and summaries equal a local run's", async () => {
    const { url } = await redisAt(await freePort());
    await worker(url);
    const [remote, local] = [await queueGrader(url, "strict"), createGrader({ preset: "strict" })];
    onTestFinished(() => local.close());
    const names = ["math/fractions", "math/countdown", "code/list-pipeline", "code/list-pipeline-js"];
    const tasks = (
      await Promise.all(names.map(async (name) => (await resolveEnv(name)).tasks({ count: 4 })))
    ).flat();
    const gradeAll = (grader) =>
      Promise.all(
        tasks.flatMap((task, index) =>
          [task.reference, tasks[index ^ 1].reference, "It is 3"].map((reply) => grader.grade(task, reply)),
        ),
      );
    expect([remote.id, await remote.prepare(tasks)]).toEqual([local.id, await local.prepare(tasks)]);
    const verdicts = await gradeAll(remote);
    expect(verdicts).toEqual(await gradeAll(local));
    expect(verdicts.filter(({ reward }) => reward === 1)).toHaveLength(tasks.length);
    expect(await remote.run({ language: "python", code: "print(6 * 7)" })).toMatchObject({ stdout: "42\n" });

    const args = [
      "eval",
      "math/gcd",
      "--model",
      "baseline:reference",
      "--count",
      "20",
      "--queue",
      url,
      "--json",
    ];
    expect(JSON.parse((await runCli(args, { cwd: scratch() })).stdout).statuses.correct).toBe(20);
  });

  test("every sample is graded when a worker is killed and Redis loses its data", async () => {
    const port = await freePort();
    const redis = await redisAt(port);
    const [doomed] = await Promise.all([worker(redis.url), worker(redis.url)]);
    const grader = await queueGrader(redis.url);
    const check = { kind: "tests", language: "python", entryPoint: "f", tests: "assert f() % 3 == 0" };
    const pending = Array.from({ length: 200 }, (_, n) =>
      grader.grade({ check }, `import time\ndef f():\n    time.sleep(0.005)\n    return ${n}`),
    );
    await pending[0];
    doomed.child.kill("SIGKILL");
    await redis.kill();
    await redisAt(port);
    expect((await Promise.all(pending)).map(({ reward }) => reward)).toEqual(
      pending.map((_, n) => Number(n % 3 === 0)),
    );
  });

  test("a cluster is refused by name", async () => {
    const flags = [
      "--cluster-enabled",
      "yes",
      "--dir",
      scratch(),
      "--cluster-port",
      String(await freePort()),
    ];
    const { url } = await redisAt(await freePort(), undefined, flags);
    await expect(openQueueGrader(url)).rejects.toThrow("is a cluster");
    await expect(startWorker(url, {})).rejects.toThrow("is a cluster");
  });

  /** A Redis with these flags, a worker in this process, and a grader. */
  async function limitedBy(...flags) {
    const { url } = await redisAt(await freePort(), undefined, flags);
    const [running, redis] = [await startWorker(url, { workers: 1 }), new Redis(url)];
    onTestFinished(() => running.close().finally(() => redis.disconnect()));
    return { url, redis, running, grader: await queueGrader(url) };
  }
  const four = { id: "4", prompt: [], check: { kind: "math", gold: "4" } };
  const padded = (bytes) => `${"Hm. ".repeat(bytes / 4)}\\boxed{4}`;

  test.skipIf(!isOn("rust"))("a worker finds a tool chain when its language is first wanted", async () => {
    const { grader } = await limitedBy();
    const check = { kind: "stdio", language: "rust", cases: [{ input: "1 2", output: "3" }] };
    expect(await grader.grade({ check }, rust.sum)).toMatchObject({ status: "correct" });
  });

  test("a task that comes again is sent by its place, and whole when Redis has lost it", async () => {
    const { redis, grader } = await limitedBy();
    const received = async () => Number(/total_net_input_bytes:(\d+)/.exec(await redis.info("stats"))[1]);
    const long = (gold) => ({ check: { kind: "math", gold }, reference: padded(2e5) });
    const [first, second] = [long("4"), long("5")];
    const rewards = async (...tasks) =>
      (await Promise.all(tasks.map((task) => grader.grade(task, "\\boxed{4}")))).map(({ reward }) => reward);

    for (let job = 0; job < 2; job++) expect(await rewards(first, second)).toEqual([1, 0]);
    const before = await received();
    expect(await rewards(second, first)).toEqual([0, 1]);
    expect((await received()) - before).toBeLessThan(2e5);

    // A worker that has read nothing from the shelf finds it gone.
    const other = await limitedBy();
    await other.grader.grade(first, "");
    await other.running.close();
    const waiting = other.grader.grade(first, "\\boxed{4}");
    await expect.poll(() => other.redis.keys("d2gym:shelf:*")).toHaveLength(1);
    await other.redis.del(await other.redis.keys("d2gym:shelf:*"));
    await worker(other.url);
    expect(await waiting).toMatchObject({ reward: 1 });
  });

  test("tasks that share a check keep their own prompts", async () => {
    const { grader } = await limitedBy();
    const check = { kind: "math", gold: "4" };
    const prompt = [{ role: "user", content: "What is 2 + 2?\n(A) 4\n(B) 5" }];
    for (let job = 0; job < 3; job++)
      expect((await grader.grade({ check, prompt }, "\\boxed{A}")).reward).toBe(1);
    prompt[0].content = "What is 2 + 2?\n(A) 5\n(B) 4";
    expect((await grader.grade({ check, prompt }, "\\boxed{A}")).reward).toBe(0);
  });

  test("a reply's context and a user's marks reach the worker", async () => {
    const marks = { thinkingStart: ["<plan>"] };
    const { url, grader } = await limitedBy();
    const marked = await queueGrader(url, "default", marks);
    const verdicts = await Promise.all([
      grader.grade(four, "\\boxed{4}", { finishReason: "length", thinkingOpened: "yes" }),
      grader.grade(four, "<plan>\\boxed{4}"),
      marked.grade(four, "<plan>\\boxed{4}"),
    ]);
    expect(verdicts.map(({ status }) => status)).toEqual(["no-answer", "correct", "no-answer"]);
    expect(marked.id).toBe(createGrader({ marks }).id);
  });

  test.each(["--proto-max-bulk-len", "--client-query-buffer-limit"])(
    "a batch past %s is halved",
    async (flag) => {
      const { grader } = await limitedBy(flag, "1mb");
      const replies = [...Array(8).fill(padded(3e5)), padded(3e6)];
      const verdicts = await Promise.all(replies.map((reply) => grader.grade(four, reply)));
      expect(verdicts.map(({ reward }) => reward)).toEqual([...Array(8).fill(1), null]);
      expect(verdicts[8].reason).toMatch(/refuses a value of 2.9 MB.*proto-max-bulk-len/);
    },
  );

  test("a full Redis is named, at the start and in a run, and is waited for a while", async () => {
    const log = captureLog();
    const [full, nearlyFull, freed] = [await limitedBy(), await limitedBy(), await limitedBy()];
    for (const { grader } of [full, nearlyFull, freed]) await grader.prepare([four]);
    await Promise.all([full, freed].map(({ redis }) => redis.config("SET", "maxmemory", 1)));
    // Heartbeats still fit here, and only the job does not.
    const used = Number(/used_memory:(\d+)/.exec(await nearlyFull.redis.info("memory"))[1]);
    await nearlyFull.redis.config("SET", "maxmemory", used + 300_000);
    const verdicts = Promise.all(
      [full, nearlyFull, freed].map(({ grader }) => grader.grade(four, padded(9e5))),
    );
    await expect(full.grader.prepare([four])).rejects.toThrow(/is full.*OOM/);
    expect(log()).toMatch(/is full/);
    await freed.redis.config("SET", "maxmemory", 0);
    const refused = { status: "error", reason: expect.stringMatching(/is full/) };
    expect(await verdicts).toMatchObject([refused, refused, { status: "correct" }]);
  });

  test("a worker says which jobs it cannot take, and they wait for one that can", async () => {
    const { url } = await redisAt(await freePort());
    const plain = await worker(url);
    const grader = await queueGrader(url);
    const task = { id: "1", env: "e", prompt: [], check: { kind: "custom", verifier: "me/yes@1" } };
    const redis = new Redis(url);
    await redis.sadd(WANTED_KEY, "v999-answers").finally(() => redis.disconnect());
    const [prepared, graded] = await Promise.all([
      grader.prepare([task]).catch(String),
      grader.grade(task, "yes"),
    ]);
    expect(prepared).toMatch(/no worker at .* takes v\d+-me\/yes@1 jobs/);
    expect(graded).toMatchObject({ status: "error", reward: null });
    expect(plain.log()).toMatch(/not taking v999-answers jobs: this worker has verifier version/);
    expect(plain.log()).toMatch(/not taking v\d+-me\/yes@1 jobs: .*--import/);

    const module = join(scratch(), "yes.mjs");
    writeFileSync(
      module,
      'import { defineVerifier } from "d2gym"; defineVerifier({ id: "me/yes@1", verify: (reply) => reply === "yes" });',
    );
    await worker(url, "--import", module);
    await grader.prepare([task]);
    expect((await grader.grade(task, "yes")).reward).toBe(1);
  });
});
