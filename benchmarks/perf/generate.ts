/**
 * Math tasks generated per CPU second, beside reasoning-gym set to problems of the same size.
 * Ours include a worked solution and the redraws that keep the splits apart; reasoning-gym has neither.
 *
 * D2GYM_PEER_PYTHON=… npx tsx benchmarks/perf/generate.ts [SECONDS]
 */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { formatTable } from "../../core/text.js";
import type { Task } from "../../core/types.js";
import type { ProceduralEnv } from "../../envs/types.js";
import { importBuilt, median } from "./command.js";

const { hashText } = await importBuilt<typeof import("../../core/hash.js")>("core/hash.js");
const { Rng } = await importBuilt<typeof import("../../core/rng.js")>("core/rng.js");
const { mathEnvs } = await importBuilt<typeof import("../../envs/math/index.js")>("envs/math/index.js");

const seconds = Number(process.argv[2] ?? 0.4);

const FAMILIES: [ours: string, level: number, theirs: string, config: object][] = [
  ["gcd", 1, "gcd", { max_value: 960 }],
  ["multiplication", 3, "products", { min_digits: 3, max_digits: 3 }],
  ["expression", 2, "basic_arithmetic", { min_terms: 4, max_terms: 4, max_digits: 2 }],
  ["base-conversion", 2, "base_conversion", { max_base: 10, min_value: 128, max_value: 512 }],
  ["linear-equation", 1, "simple_equations", { min_terms: 4, max_terms: 4, max_value: 25 }],
  [
    "polynomial-product",
    1,
    "polynomial_multiplication",
    { max_terms: 3, max_value: 9, max_degree: 2, max_polynomials: 2 },
  ],
  ["countdown", 2, "countdown", { max_numbers: 4, max_value: 25, min_target: 10 }],
  ["knights", 1, "knights_knaves", { n_people: 5 }],
];

function cpuSeconds(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

function taskMaker(name: string, level: number): (index: number) => Task {
  const env: ProceduralEnv = mathEnvs.find(({ id }) => id.startsWith(`math/${name}@`))!;
  return (index) => env.task({ level, split: "train", seed: 0, index });
}

const MULTIPLICATION_SEED = hashText("math/multiplication@1 train") | 0;

/** The bound: the least that gives the released task's prompt and answer, with no solution and nothing general. */
function bareMultiplication(index: number): Pick<Task, "id" | "prompt" | "check"> {
  const rng = new Rng(MULTIPLICATION_SEED, 3, 0, index);
  for (;;) {
    const a = 100 * rng.int(1, 9) + 10 * rng.int(0, 9) + rng.int(1, 9);
    const b = 100 * rng.int(1, 9) + 10 * rng.int(0, 9) + rng.int(1, 9);
    const content = `Compute $${a} \\times ${b}$.\n\nWrite the final answer in \\boxed{}, as an integer.`;
    if ((hashText(content) & 1) === 0) continue;
    const check = { kind: "math", gold: `${a * b}`, form: "evaluated" } as const;
    return { id: `math/multiplication:train:3:0:${index}`, prompt: [{ role: "user", content }], check };
  }
}

function rateOf(make: (index: number) => unknown, duration: number): number {
  const start = cpuSeconds();
  let index = 0;
  while (cpuSeconds() - start < duration) {
    for (const end = index + 1000; index < end; index++) make(index);
  }
  return index / (cpuSeconds() - start);
}

function peerRates(): number[] {
  const python = process.env.D2GYM_PEER_PYTHON;
  if (!python) {
    console.error("Set D2GYM_PEER_PYTHON to a Python that has reasoning-gym, to see it beside ours.");
    return [];
  }
  const script = fileURLToPath(new URL("./peers/reasoning_gym_generate.py", import.meta.url));
  const families = JSON.stringify(FAMILIES.map(([, , name, config]) => [name, config]));
  return JSON.parse(
    execFileSync(python, ["-W", "ignore", script, `${seconds}`, families], { encoding: "utf8" }),
  );
}

// Every family is warmed up first, so that none is timed on code compiled for it alone.
for (const [name, level] of FAMILIES) rateOf(taskMaker(name, level), seconds);
for (let index = 0; index < 100; index++) {
  const { id, prompt, check } = taskMaker("multiplication", 3)(index);
  assert.deepEqual(bareMultiplication(index), { id, prompt, check });
}

const rows = FAMILIES.map(([name, level, peer], family) => ({
  name: `${name}, level ${level}`,
  make: taskMaker(name, level) as (index: number) => unknown,
  peer,
  family,
}));
rows.push({ ...rows[1]!, name: "multiplication, the bound", make: bareMultiplication });
// The two take turns, since a shared machine's speed drifts.
const rounds = Array.from({ length: 5 }, () => ({
  ours: rows.map(({ make }) => rateOf(make, seconds)),
  theirs: peerRates(),
}));
const shown = (values: number[], digits = 0): string =>
  median(values) ? median(values).toFixed(digits) : "";
console.log(
  formatTable([
    ["d2gym", "tasks/s", "reasoning-gym", "tasks/s", "median ratio"],
    ...rows.map(({ name, peer, family }, row) => [
      name,
      shown(rounds.map(({ ours }) => ours[row]!)),
      peer,
      shown(rounds.map(({ theirs }) => theirs[family]!)),
      shown(
        rounds.map(({ ours, theirs }) => ours[row]! / theirs[family]!),
        1,
      ),
    ]),
  ]),
);
