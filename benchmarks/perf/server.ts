/** The server beside its peers, and under load: npx tsx benchmarks/perf/server.ts [--soak-seconds 300] */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { request } from "undici";
import { WebSocket } from "ws";
import { resolveEnv } from "../../envs/registry.js";
import type { ProceduralEnv } from "../../envs/types.js";
import { importBuilt, MAIN, median, peerPython, residentMb, startService, timed } from "./command.js";

const { values } = parseArgs({ options: { "soak-seconds": { type: "string" } } });
const { child: server, greeting } = await startService<{ url: string }>("serve", "--port", "0");
const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));
const programFor = (n: number): string => `print(sum(range(${n % 1000})) + ${n})`;
const outputOf = (n: number): string => `${((n % 1000) * ((n % 1000) - 1)) / 2 + n}\n`;

async function runCode(n: number): Promise<void> {
  const body = JSON.stringify({ code: programFor(n), language: "python" });
  const answer = await (await request(`${greeting.url}/run_code`, { method: "POST", body })).body.json();
  assert.equal((answer as { run_result?: { stdout: string } }).run_result?.stdout, outputOf(n));
}

/** Calls a second, from `callers` loops. */
async function rate(
  callers: number,
  seconds: number,
  call: (n: number, caller: number) => Promise<void>,
): Promise<number> {
  const start = performance.now();
  let calls = 0;
  const loop = async (_: unknown, caller: number): Promise<void> => {
    while (performance.now() - start < seconds * 1000) await call(calls++, caller);
  };
  await Promise.all(Array.from({ length: callers }, loop));
  return calls / ((performance.now() - start) / 1000);
}

async function besidePeers(): Promise<void> {
  // The interpreter itself, not a version manager's slow shim.
  const python = execFileSync(process.env.D2GYM_PYTHON ?? "python3", [
    "-c",
    "import sys; print(sys.executable)",
  ])
    .toString()
    .trim();
  const spawnPython = async (n: number): Promise<void> =>
    assert.equal((await timed(python, ["-c", programFor(n)])).stdout, outputOf(n));
  const callers = availableParallelism() * 2;
  await rate(callers, 2, runCode);
  const [ours, theirs] = [await rate(callers, 8, runCode), await rate(callers, 8, spawnPython)];
  console.log(
    `programs a second: /run_code ${ours.toFixed(0)}, python3 -c ${theirs.toFixed(0)}, ratio ${(ours / theirs).toFixed(2)}`,
  );

  const pairs = join(process.env.D2GYM_DATA ?? "", "../cases/math-pairs.jsonl");
  const env = { PYTHONPATH: here("../../python"), D2GYM_COMMAND: `"${process.execPath}" "${MAIN}"` };
  // Our side is timed for well under a second, so one round says little.
  const rounds: { ours: number; theirs: number }[] = [];
  for (let round = 0; round < 5; round++)
    rounds.push(
      JSON.parse((await timed(peerPython(), [here("peers/python_rewards.py"), pairs], env)).stdout),
    );
  const [own, peer] = [median(rounds.map(({ ours }) => ours)), median(rounds.map(({ theirs }) => theirs))];
  const ratios = rounds.map(({ ours, theirs }) => (ours / theirs).toFixed(0)).join(", ");
  console.log(
    `math rewards a second: d2gym ${own.toFixed(0)}, math-verify ${peer.toFixed(0)}, ratios ${ratios}`,
  );
  const alone = await verifierAlone(pairs);
  console.log(
    `  the verifier alone, with no server or Python: ${alone.toFixed(0)}, ratio ${(alone / peer).toFixed(0)}`,
  );
}

/** Warmed up and timed on the same pairs as in python_rewards.py. */
async function verifierAlone(path: string): Promise<number> {
  const { gradeAnswer } =
    await importBuilt<typeof import("../../verifiers/answers.js")>("verifiers/answers.js");
  const rows = readFileSync(path, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const grade = (some: typeof rows): unknown =>
    some.map(({ gold, response }) => gradeAnswer({ kind: "math", gold }, response));
  const [warm, unseen] = [rows.filter((_, at) => at % 5 === 0), rows.filter((_, at) => at % 5 > 0)];
  for (let pass = 0; pass < 20; pass++) grade(warm);
  const start = performance.now();
  grade(unseen);
  return unseen.length / ((performance.now() - start) / 1000);
}

async function soak(seconds: number): Promise<void> {
  const env = (await resolveEnv("math/gcd")) as ProceduralEnv;
  const sockets = Array.from(
    { length: 512 },
    () => new WebSocket(`${greeting.url.replace("http", "ws")}/math/gcd/ws`),
  );
  await Promise.all(sockets.map((socket) => once(socket, "open")));

  async function episode(index: number, caller: number): Promise<void> {
    const send = async (type: string, data: object): Promise<{ reward: number | null }> => {
      sockets[caller]!.send(JSON.stringify({ type, data }));
      return JSON.parse(String((await once(sockets[caller]!, "message"))[0])).data;
    };
    const address = { split: "train", level: 3, seed: 0, index } as const;
    await send("reset", address);
    const { reward } = await send("step", {
      message: index % 2 ? env.task(address).reference : "\\boxed{-1}",
    });
    assert.equal(reward, index % 2);
  }

  const memory: number[] = [];
  const sampler = setInterval(() => memory.push(residentMb(server.pid!)), seconds * 100);
  const [episodes, programs] = await Promise.all([
    rate(sockets.length, seconds, episode),
    rate(64, seconds, runCode),
  ]);
  clearInterval(sampler);
  for (const socket of sockets) socket.close();
  console.log(
    `${Math.round(episodes * seconds)} episodes and ${Math.round(programs * seconds)} programs, none wrong`,
  );
  console.log(`the server's memory, at each tenth of the time: ${memory.join(", ")} MB`);
}

await (values["soak-seconds"] ? soak(Number(values["soak-seconds"])) : besidePeers());
server.kill();
