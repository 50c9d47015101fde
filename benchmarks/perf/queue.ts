/** The queue beside local grading, under faults, and at its ceiling: npx tsx benchmarks/perf/queue.ts [--samples 20000] */
import assert from "node:assert/strict";
import type { ChildProcess } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { resolveEnv } from "../../envs/registry.js";
import { cpuSecondsOf, importBuilt, scratchFolder, startService, timedCommand } from "./command.js";
import { openBareQueue } from "./queue-bound.js";
import { freePort, startRedis } from "./redis.js";

const { openQueueGrader } =
  await importBuilt<typeof import("../../server/queue/grader.js")>("server/queue/grader.js");
const { values } = parseArgs({ options: { samples: { type: "string", default: "4000" } } });
const folder = scratchFolder();
const port = await freePort();
let redis = await startRedis("redis-server", port, folder);
process.on("exit", () => void redis.kill());
const startWorker = async (...args: string[]): Promise<ChildProcess> =>
  (await startService("worker", "--queue", redis.url, ...args)).child;

// Every program differs, so none is graded from memory. One in four is wrong.
const tasks = await (await resolveEnv("humaneval")).tasks();
const samples = Array.from({ length: Number(values.samples) }, (_, n) => {
  const { id, reference } = tasks[n % tasks.length]!;
  const wrong = Math.floor(n / tasks.length) % 4 === 3;
  return {
    task_id: id,
    response: wrong
      ? `    return "sample ${n}"\n`
      : reference!.replace(/\n(```)?\s*$/, `\nSAMPLE = ${n}\n$1`),
  };
});
const responses = join(folder, "samples.jsonl");
writeFileSync(responses, samples.map((sample) => JSON.stringify(sample)).join("\n"));

async function score(
  name: string,
  ...args: string[]
): Promise<{ seconds: number; result: { statuses: object } }> {
  const { seconds, stdout } = await timedCommand(
    "score",
    "humaneval",
    "--responses",
    responses,
    "--out",
    join(folder, name),
    "--json",
    ...args,
  );
  const { complete, samples, statuses, counts, passAtK } = JSON.parse(stdout);
  return { seconds, result: { complete, samples, statuses, counts, passAtK } as { statuses: object } };
}

const local = await score("local");
const localRate = samples.length / local.seconds;
const lone = await startWorker();
const queued = await score("queued", "--queue", redis.url);
assert.deepEqual(queued.result, local.result);
console.log(
  `samples a second: local ${localRate.toFixed(0)}, queued ${(samples.length / queued.seconds).toFixed(0)}, ratio ${(local.seconds / queued.seconds).toFixed(2)}`,
);
lone.kill();

const workers = await Promise.all([1, 2, 3].map(() => startWorker("--workers", "1")));
const disturbed = score("disturbed", "--queue", redis.url);
await sleep(local.seconds * 300);
workers[0]!.kill("SIGKILL");
await sleep(local.seconds * 300);
await redis.kill();
await sleep(1000);
redis = await startRedis("redis-server", port, folder);
assert.deepEqual((await disturbed).result, local.result);
const lines = readFileSync(join(folder, "disturbed/samples.jsonl"), "utf8").trim().split("\n");
const verdicts = lines.filter((line) => JSON.parse(line).verdict).length;
console.log(
  `one of three workers and Redis killed: the same summary, ${verdicts} verdicts for ${samples.length} samples`,
  local.result.statuses,
);

// The ceiling: jobs of 16 real programs whose check costs a worker nothing. Each of the two bottlenecks has one thread.
const grader = await openQueueGrader(redis.url);

async function sendJob(job: number): Promise<void> {
  const batch = Array.from({ length: 16 }, (_, n) => tasks[(job * 16 + n) % tasks.length]!);
  const graded = await Promise.all(
    batch.map(({ check, prompt, reference }) => grader.grade({ check, prompt, reference }, "")),
  );
  assert(graded.every(({ status }) => status === "no-answer"));
}

async function jobsASecond(count: number, send: (job: number) => Promise<unknown>): Promise<string> {
  const before = { wall: performance.now(), own: process.cpuUsage(), redis: cpuSecondsOf(redis.pid) };
  let jobs = 0;
  async function sendInTurn(): Promise<void> {
    while (jobs < count) await send(jobs++);
  }
  await Promise.all(Array.from({ length: 64 }, sendInTurn));
  const wall = (performance.now() - before.wall) / 1000;
  const { user, system } = process.cpuUsage(before.own);
  const busiest = Math.max((user + system) / 1e6, cpuSecondsOf(redis.pid) - before.redis);
  return `${(count / wall).toFixed(0)} with the workers on the same cores, ${(count / busiest).toFixed(0)} by the CPU time of the busier of coordinator and Redis`;
}

const bare = await openBareQueue(redis.url, 2);
for (const [count, which] of [
  [3000, "the first 3,000"],
  [15_000, "the next 15,000"],
] as const) {
  console.log(`jobs of 16 samples a second, ${which}: ${await jobsASecond(count, sendJob)}`);
  console.log(`  the bound, empty jobs through BullMQ alone: ${await jobsASecond(count, bare.send)}`);
}
bare.close();
await grader.close();
process.exit();
