/**
 * HumanEval's references in warm sandboxes, beside human-eval: npx tsx benchmarks/perf/sandbox-speed.ts [--rounds 9]
 * No start-up is counted on either side, and every program runs each time. The tools take turns, since a shared
 * machine's speed drifts. `docker` is measured if an engine answers.
 */
import assert from "node:assert/strict";
import { availableParallelism } from "node:os";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { messageOf } from "../../core/errors.js";
import type { Grader } from "../../verifiers/types.js";
import { countCorrect, dataPath, gradeAll } from "./code-accuracy/data.js";
import { confinedPython } from "./code-peers.js";
import { importBuilt, median, peerPython, timed } from "./command.js";

const { createGrader, resolveEnv } = await importBuilt<typeof import("../../index.js")>("index.js");
const rounds = Number(parseArgs({ options: { rounds: { type: "string", default: "9" } } }).values.rounds);
const workers = availableParallelism();
const tasks = await (await resolveEnv("humaneval")).tasks();
const pairs = tasks.map((task): Parameters<typeof gradeAll>[1][number] => [task, task.reference!]);
/** Passes over the tasks in a round, so that one slow program at the end of it counts for little. */
const PASSES = 2;
process.env.D2GYM_PYTHON = peerPython();

async function ourRate(grader: Grader): Promise<number> {
  const start = performance.now();
  const verdicts = await gradeAll(grader, Array(PASSES).fill(pairs).flat());
  assert.equal(countCorrect(verdicts), verdicts.length);
  return verdicts.length / ((performance.now() - start) / 1000);
}

const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

async function rateOf(script: string, flags: string[] = [], folders: string[] = []): Promise<number> {
  const problems = dataPath("benchmarks/humaneval/HumanEval.jsonl.gz");
  const command = confinedPython([...flags, script, problems, `${PASSES}`, `${workers}`, ...folders], {
    reads: [script, problems, ...folders],
  });
  return Number((await timed("bwrap", command)).stdout);
}

async function warmGrader(sandbox: "process" | "docker"): Promise<Grader> {
  const grader = createGrader({ sandbox, workers, dedupe: false });
  await grader.prepare(tasks);
  await gradeAll(grader, pairs);
  return grader;
}

function beside(rates: number[], others: number[], name: string): string {
  const ratios = rates.map((rate, round) => rate / others[round]!);
  const [middle, low, high] = [median(ratios), Math.min(...ratios), Math.max(...ratios)].map((ratio) =>
    ratio.toFixed(2),
  );
  return `${median(rates).toFixed(0)}/s, ${middle} times ${name} (${low} to ${high})`;
}

const native = await warmGrader("process");
const docker = await warmGrader("docker").catch(
  (error) => void console.log(`docker is not measured: ${messageOf(error)}`),
);
const rates = { peer: [] as number[], bound: [] as number[], native: [] as number[], docker: [] as number[] };
for (let round = 0; round < rounds; round++) {
  rates.peer.push(await rateOf(here("peers/human_eval_speed.py")));
  rates.native.push(await ourRate(native));
  rates.bound.push(await rateOf(here("peers/two_forks.py"), ["-S"], [here("../../verifiers/sandbox")]));
  if (docker) rates.docker.push(await ourRate(docker));
}
await Promise.all([native.close(), docker?.close()]);

console.log(`medians of ${rounds} rounds of ${PASSES * tasks.length} programs on ${workers} cores`);
console.log(`human-eval ${median(rates.peer).toFixed(0)}/s`);
console.log(`process    ${beside(rates.native, rates.peer, "human-eval")}`);
console.log(`the bound  ${beside(rates.bound, rates.peer, "human-eval")}`);
if (docker) console.log(`docker     ${beside(rates.docker, rates.native, "process")}`);
