/**
 * Grading speed beside human-eval and evalplus: npx tsx benchmarks/perf/code-speed.ts [humaneval|plus] [--full]
 * Each tool is timed as a whole command on the same file of replies, with one worker a core. Every reply differs
 * by a comment, so none is graded from memory. Without --full, HumanEval+ is every sixth task.
 */
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { gunzipSync } from "node:zlib";
import { dataPath } from "./code-accuracy/data.js";
import { confinedPython } from "./code-peers.js";
import { MAIN, peerPython, scratchFolder, timed } from "./command.js";
import { measure, showRatio, type Timing } from "./side-by-side.js";

const { values, positionals } = parseArgs({ options: { full: { type: "boolean" } }, allowPositionals: true });
const folder = scratchFolder();
const cores = String(availableParallelism());
let files = 0;

function save(lines: string[]): string {
  const path = join(folder, `${files++}.jsonl`);
  writeFileSync(path, `${lines.join("\n")}\n`);
  return path;
}

const linesOf = (path: string): string[] =>
  gunzipSync(readFileSync(dataPath(`benchmarks/humaneval/${path}`)))
    .toString()
    .trim()
    .split("\n");

function references(tasks: string[], copies: number): string[] {
  const rows = tasks.map((line) => JSON.parse(line));
  return Array.from({ length: copies }, (_, copy) =>
    rows.map((row) =>
      JSON.stringify({ task_id: row.task_id, completion: `    # ${copy}\n${row.canonical_solution}` }),
    ),
  ).flat();
}

function ours(tasks: string, replies: string): Promise<Timing> {
  const flags = ["--responses", replies, "--workers", cores, "--sandbox", "process", "--json"];
  const args = [MAIN, "score", tasks, ...flags, "--out", join(folder, `run-${files++}`)];
  // The same interpreter for both.
  return measure(
    process.execPath,
    args,
    { D2GYM_PYTHON: peerPython(), D2GYM_CACHE: folder },
    (stdout) => JSON.parse(stdout).statuses.correct,
  );
}

function humanEval(tasks: string, replies: string): Promise<Timing> {
  const call = `from human_eval.evaluation import evaluate_functional_correctness as evaluate
import sys
evaluate(sys.argv[1], [1], ${cores}, 3.0, sys.argv[2])`;
  const passed = (): number =>
    readFileSync(`${replies}_results.jsonl`, "utf8").split('"passed": true').length - 1;
  return measure("bwrap", confinedPython(["-c", call, replies, tasks], { writes: [folder] }), {}, passed);
}

function evalPlus(tasks: string, replies: string): Promise<Timing> {
  const args = ["-m", "evalplus.evaluate", "humaneval", "--samples", replies, "--parallel", cores];
  const env = { HUMANEVAL_OVERRIDE_PATH: tasks, XDG_CACHE_HOME: folder };
  return measure("bwrap", confinedPython(args, { writes: [folder], env }), {}, () => {
    const results = JSON.parse(readFileSync(replies.replace(".jsonl", "_eval_results.json"), "utf8")).eval;
    const samples = Object.values<{ base_status: string; plus_status: string }[]>(results).flat();
    return samples.filter((sample) => sample.base_status === "pass" && sample.plus_status === "pass").length;
  });
}

async function compare(
  title: string,
  tasks: string,
  replies: string[],
  peer: typeof humanEval,
): Promise<{ ours: Timing; peer: Timing }> {
  const [a, b] = [await ours(tasks, save(replies)), await peer(tasks, save(replies))];
  showRatio(`${title}, ${replies.length} programs on ${cores} cores`, a, b);
  return { ours: a, peer: b };
}

if (positionals[0] !== "plus") {
  const tasks = linesOf("HumanEval.jsonl.gz");
  for (const copies of [1, values.full ? 20 : 5]) {
    const timings = await compare(
      "HumanEval references, beside human-eval",
      save(tasks),
      references(tasks, copies),
      humanEval,
    );
    assert.equal(timings.ours.correct, copies * tasks.length);
  }
}

if (positionals[0] !== "humaneval") {
  const tasks = linesOf("HumanEvalPlus.jsonl.gz").filter((_, index) => values.full || index % 6 === 0);
  const path = save(tasks);
  // Both tools keep the oracle's results on disk, so each is timed without them and then with them.
  const script = fileURLToPath(new URL("peers/plus_references.py", import.meta.url));
  const computing = Number(
    (await timed("bwrap", confinedPython([script, path, cores], { reads: [script, path] }))).stdout,
  );
  // In a first run each reference computes twice: as the oracle, and as the reply.
  for (const [run, least] of [
    ["first run", 2 * computing],
    ["later run", computing],
  ] as const) {
    const { peer } = await compare(
      `HumanEval+ references, beside evalplus, ${run}`,
      path,
      references(tasks, 1),
      evalPlus,
    );
    console.log(
      `  the bound: ${least.toFixed(1)} s of the references' own work, ${(peer.seconds / least).toFixed(2)} times`,
    );
  }
  if (values.full) {
    const saved = readFileSync(dataPath("outputs/humaneval/qwen2.5-coder-1.5b/generated.jsonl"), "utf8");
    const replies = saved
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    const lines = replies.map(({ task_id, completion }) => JSON.stringify({ task_id, solution: completion }));
    await compare(
      "HumanEval+, Qwen2.5-Coder-1.5B's replies, beside evalplus, later run",
      path,
      lines,
      evalPlus,
    );
  }
}
