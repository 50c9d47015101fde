/** Peak memory to evaluate a task file of 529 MB, in several shapes: npx tsx benchmarks/perf/large-task-file.ts [SHAPE…] */
import assert from "node:assert/strict";
import { createWriteStream, rmSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { parseArgs } from "node:util";
import { formatTable } from "../../core/text.js";
import { measuredCommand, scratchFolder } from "./command.js";

const { values, positionals } = parseArgs({
  options: { megabytes: { type: "string", default: "529" } },
  allowPositionals: true,
});
const folder = scratchFolder();

const filler = (bytes: number, n: number): string => "".padEnd(bytes, `Step ${n} follows. `);

function contestRow(n: number, bytes: number): object {
  const input = `${n} `.repeat(bytes / 4 / `${n} `.length);
  const cases = Array.from({ length: 4 }, (_, k) => ({ input: `${k} ${input}`, output: `${k}` }));
  return {
    id: `${n}`,
    env: "contest",
    prompt: [{ role: "user", content: `Problem ${n}: print the first number.` }],
    check: { kind: "stdio", language: "python", cases },
    reference: "print(input()[0])",
  };
}

const mathRow = (n: number, asked: number, worked: number): object => ({
  question: `${filler(asked, n)} What is ${n} + 7?`,
  answer: `${n + 7}`,
  solution: filler(worked, n),
});

const SHAPES: Record<string, (n: number) => object> = {
  "contest-1MB": (n) => contestRow(n, 2 ** 20),
  "contest-8MB": (n) => contestRow(n, 2 ** 23),
  "question-100KB": (n) => mathRow(n, 100_000, 0),
  "solution-10KB": (n) => mathRow(n, 200, 10_000),
  "math-1KB": (n) => mathRow(n, 200, 800),
};

const rows = [["shape", "tasks", "seconds", "peak MB"]];
for (const shape of positionals.length > 0 ? positionals : Object.keys(SHAPES)) {
  let count = 0;
  function* lines(): Generator<string> {
    for (let left = Number(values.megabytes) * 2 ** 20; left > 0; count++) {
      const line = `${JSON.stringify(SHAPES[shape]!(count))}\n`;
      left -= line.length;
      yield line;
    }
  }
  const [file, out] = [join(folder, "tasks.jsonl"), join(folder, "run")];
  await pipeline(lines(), createWriteStream(file));
  const args = ["eval", file, "--model", "baseline:reference", "--out", out];
  const { json, seconds, peakMb } = await measuredCommand<{ statuses: { correct: number } }>(args);
  assert.equal(json.statuses.correct, count);
  rows.push([shape, `${count}`, seconds.toFixed(0), `${peakMb}`]);
  rmSync(out, { recursive: true });
}
console.log(formatTable(rows));
