/**
 * The math verifier's speed: CPU a pair beside Math-Verify, the worst inputs, and 1 MB against 100 KB.
 *   D2GYM_DATA=… D2GYM_PEER_PYTHON=… npx tsx benchmarks/perf/math.ts [--full]
 * It times the built verifier, as users run it, so `npm run build` comes first.
 */
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { formatTable } from "../../core/text.js";
import { importBuilt, median } from "./command.js";
import { labelledPairs, type Pair } from "./math/data.js";
import { FLOODS, flood, hostileInputs } from "./math/hostile.js";

const { gradeAnswer } =
  await importBuilt<typeof import("../../verifiers/answers.js")>("verifiers/answers.js");

function cpuMilliseconds(action: () => void): number {
  const start = process.cpuUsage();
  action();
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1000;
}

function medianOf(runs: number, action: () => void): number {
  return median(Array.from({ length: runs }, () => cpuMilliseconds(action)));
}

function isAccepted({ gold, response }: Pair): boolean {
  return gradeAnswer({ kind: "math", gold }, response).reward === 1;
}

/**
 * The bound on a first pass. Node can keep bytecode between starts but no optimised code, so the best start is one
 * with every function and pattern already compiled, and the optimiser off: the second pass of such a process.
 */
function unoptimisedPass(): number {
  const flags = [...process.execArgv, "--no-opt", "--no-maglev"];
  return Number(execFileSync(process.execPath, [...flags, ...process.argv.slice(1), "--second-pass"]));
}

function besideMathVerify(pairs: Pair[]): void {
  const agreement = (verdicts: boolean[]): string => {
    const errors = pairs.filter(({ correct }, i) => verdicts[i] !== correct);
    const falseAccepts = errors.filter(({ correct }) => !correct).length;
    return `${pairs.length - errors.length}/${pairs.length}, ${falseAccepts} false accepts`;
  };
  // The verifier keeps nothing from one pair to the next, so later passes differ only in being compiled.
  const first = cpuMilliseconds(() => pairs.map(isAccepted)) / pairs.length;
  const warm = medianOf(31, () => pairs.map(isAccepted)) / pairs.length;
  const rows = [["", "CPU ms a pair", "agrees with the labels", "Math-Verify ÷ this"]];

  const python = process.env.D2GYM_PEER_PYTHON;
  let peer = Number.NaN;
  if (python) {
    const script = fileURLToPath(new URL("./peers/math_verify_pairs.py", import.meta.url));
    const input = JSON.stringify(
      pairs.map((pair) => [pair.gold, pair.response, pair.response_kind !== "full"]),
    );
    const { version, seconds, verdicts } = JSON.parse(
      execFileSync(python, [script], { input, encoding: "utf8" }),
    );
    peer = (1000 * seconds) / pairs.length;
    rows.push([`Math-Verify ${version}`, peer.toFixed(2), agreement(verdicts), "1"]);
  } else console.log("Set D2GYM_PEER_PYTHON to a Python with math-verify to measure the peer.");
  const ours = agreement(pairs.map(isAccepted));
  const times = {
    d2gym: warm,
    "d2gym, first pass of a new process": first,
    "the bound on that": unoptimisedPass(),
  };
  for (const [name, time] of Object.entries(times))
    rows.push([name, time.toFixed(4), ours, python ? (peer / time).toFixed(0) : ""]);
  console.log(`${formatTable(rows)}\n`);
}

function worstInputs(): void {
  const timings = hostileInputs().flatMap(({ name, gold, reply }) =>
    (["default", "strict"] as const).map((preset) => ({
      name: `${name} (${preset})`,
      time: medianOf(3, () => gradeAnswer({ kind: "math", gold }, reply, { preset })),
    })),
  );
  const worst = timings.sort((a, b) => b.time - a.time).slice(0, 5);
  const rows = worst.map(({ name, time }) => [name, time.toFixed(1)]);
  console.log(`${formatTable([[`the slowest of ${timings.length} hostile inputs`, "CPU ms"], ...rows])}\n`);
}

function growth(): void {
  const rows = FLOODS.map(([name, piece]) => {
    const [small, large] = [100_000, 1_000_000].map((length) => {
      const reply = `${flood(piece, length)}\\boxed{5}`;
      const repeats = 3_000_000 / length;
      const action = (): void => {
        for (let i = 0; i < repeats; i++) gradeAnswer({ kind: "math", gold: "5" }, reply);
      };
      return medianOf(3, action) / repeats;
    }) as [number, number];
    return [name, small.toFixed(2), large.toFixed(2), (large / small).toFixed(1)];
  });
  console.log(formatTable([["a reply full of", "100 KB, ms", "1 MB, ms", "ratio"], ...rows]));
}

const pairs = (await labelledPairs()).filter((_, i) => process.argv.includes("--full") || i % 2 === 0);
if (process.argv.includes("--second-pass")) {
  pairs.map(isAccepted);
  console.log(`${cpuMilliseconds(() => pairs.map(isAccepted)) / pairs.length}`);
} else {
  besideMathVerify(pairs);
  worstInputs();
  growth();
}
