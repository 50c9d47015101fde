/**
 * The embedded learner beside PyTorch: the same model, one thread, tokens a CPU second, in alternating rounds.
 * Usage: learner.ts [--backend NAME] [--large] [--rounds N]
 *
 * Training is forward, backward, clipping and Adam. Sampling counts new tokens, and its time includes the prompts.
 * Ours goes through the `Learner` interface, so it also pays for tokenizing, scores and entropies.
 */
import { spawn } from "node:child_process";
import { cpus } from "node:os";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import type { Backend } from "../../agents/learners/config.js";
import { Rng } from "../../core/rng.js";
import { formatTable } from "../../core/text.js";
import { importBuilt, median, peerPython } from "./command.js";

const { openLearner } =
  await importBuilt<typeof import("../../agents/learners/index.js")>("agents/learners/index.js");

const { values: flags } = parseArgs({
  options: {
    backend: { type: "string", default: "kernels" },
    large: { type: "boolean" },
    rounds: { type: "string", default: "9" },
  },
});
const shape = flags.large
  ? { layers: 4, width: 128, heads: 4, hidden: 344 }
  : { layers: 2, width: 64, heads: 4, hidden: 176 };
const work = { tokens: 32, sequences: 32, length: 32, replies: 128, prompt: 12, reply: 20, seconds: 0.4 };
const vocabulary = "abcdefghijklmnopqrstuvwxyz01234";

const learner = await openLearner(
  { kind: "embedded", backend: flags.backend as Backend, vocabulary, ...shape },
  1,
);
const rng = new Rng("learner benchmark");

// Each sequence starts with a token of its own, so none shares a prefix. None goes on to the end token,
// so the model soon stops writing it, and replies run to full length like the peer's.
const batches = Array.from({ length: 8 }, () =>
  Array.from({ length: work.sequences }, (_, first) => {
    const tokens = [first, ...Array.from({ length: work.length }, () => rng.int(1, work.tokens - 1))];
    return { tokens, mask: tokens.map((_, at) => at > 0), temperature: 1 };
  }),
);
const weights = batches[0]!.map(({ mask }) =>
  mask.map((on) => (on ? 1 / (work.sequences * work.length) : 0)),
);

async function train(learningRate = 1e-5): Promise<number> {
  return (await learner.step(rng.pick(batches), weights, { learningRate })).tokens;
}

const prompts = Array.from({ length: work.replies }, () =>
  Array.from({ length: work.prompt }, () => rng.pick([...vocabulary])).join(""),
);
// Distinct prompts still share a first character or two. The figure is cut by the work that this saves us.
const prefixes = new Set(prompts.flatMap((text) => [...text].map((_, at) => text.slice(0, at + 1))));
const unshared =
  1 - (work.replies * work.prompt - prefixes.size) / (work.replies * (work.prompt + work.reply - 1));

async function sample(): Promise<number> {
  const sampling = { temperature: 1, topP: 1, maxTokens: work.reply };
  const replies = await Promise.all(
    prompts.map((content) =>
      learner.generate({ ...sampling, messages: [{ role: "user", content }], seed: rng.int(0, 2 ** 23) }),
    ),
  );
  return unshared * replies.reduce((sum, { usage }) => sum + usage!.completionTokens, 0);
}

async function ourRate(job: () => Promise<number>): Promise<number> {
  const start = process.cpuUsage();
  for (let tokens = await job(); ; tokens += await job()) {
    const { user, system } = process.cpuUsage(start);
    if (user + system > work.seconds * 1e6) return (tokens * 1e6) / (user + system);
  }
}

const script = fileURLToPath(new URL("peers/torch_learner.py", import.meta.url));
const peer = spawn(peerPython(), [script, JSON.stringify({ ...shape, ...work })], {
  env: { ...process.env, OMP_NUM_THREADS: "1" },
  stdio: ["pipe", "pipe", "inherit"],
});
const answers = createInterface({ input: peer.stdout })[Symbol.asyncIterator]();

async function peerRate(job: string): Promise<number> {
  peer.stdin.write(`${job}\n`);
  const { value, done } = await answers.next();
  if (done) throw new Error("the peer ended: D2GYM_PEER_PYTHON needs torch");
  return Number(value);
}

for (let step = 0; step < 30; step++) await train(3e-3);
const rows = [["tokens a CPU second", flags.backend, "PyTorch", "ratio", "target"]];
for (const [job, target] of [
  [train, "1.5"],
  [sample, "1.2"],
] as const) {
  const rounds: [number, number][] = [];
  for (let round = 0; round <= Number(flags.rounds); round++)
    rounds.push([await ourRate(job), await peerRate(job.name)]);
  // The first round warms both up.
  const [ours, theirs] = [0, 1].map((side) => median(rounds.slice(1).map((round) => round[side]!)));
  const ratio = median(rounds.slice(1).map(([own, other]) => own / other));
  rows.push([job.name, ours!.toFixed(0), theirs!.toFixed(0), ratio.toFixed(2), target]);
}
peer.stdin.end();
console.log(`${cpus()[0]!.model}\n${formatTable(rows)}`);
