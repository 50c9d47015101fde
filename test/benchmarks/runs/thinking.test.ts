import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import { voteOnReplies } from "../../../agents/questioner/agreement.js";
import { Sampler } from "../../../agents/sampler.js";
import { evaluate } from "../../../benchmarks/runs/evaluate.js";
import { regrade } from "../../../benchmarks/runs/regrade.js";
import { score } from "../../../benchmarks/runs/score.js";
import { wrapEpisodes } from "../../../envs/episodes/wrap.js";
import { createGrader } from "../../../verifiers/grader.js";
import { runCli, scratch } from "../../support/cli.js";
import { captureLog } from "../../support/runs.js";
import { slow } from "../../support/slow.js";

const grader = createGrader();
const task = {
  id: "t",
  env: "sums",
  prompt: [{ role: "user", content: "What is 5 + 7?" }],
  check: { kind: "math", gold: "12" },
};
const GUESS = {
  text: "Let me see. Maybe it is \\boxed{12}. Now I go over it once more, and",
  finishReason: "length",
};
const THINKER = { text: "Five and seven.</think>\\boxed{13}", finishReason: "stop" };
const PLAIN = { text: "Five and seven make \\boxed{13}.", finishReason: "stop" };
let log: () => string;
beforeEach(() => {
  log = captureLog();
});

function saying(...replies) {
  let asked = 0;
  return { generate: async () => replies[asked++] };
}
const run = (replies, more = {}) =>
  evaluate({
    ...{ tasks: [task], grader, model: "m", out: scratch(), concurrency: 1 },
    ...{ policy: saying(...replies), samples: replies.length, ...more },
  });
const outcome = ({ statuses, maybeThinking }) => [statuses.correct, maybeThinking];

test.each([
  ["a reply that closes thinking which it never opened", [GUESS, THINKER], [0, undefined]],
  ["a reply that finishes without thinking", [GUESS, PLAIN], [1, undefined]],
  ["the same, in the other order", [PLAIN, GUESS], [1, undefined]],
  ["nothing", [GUESS, GUESS], [0, 2]],
])("a cut-off guess is judged by the rest of its run: %s", async (_, replies, expected) => {
  expect(outcome(await run(replies))).toEqual(expected);
});

test("the same holds for the last turn of an episode", async () => {
  const tasks = await wrapEpisodes("tool", { id: "sums", tasks: async () => [task] }).tasks();
  expect(outcome(await run([GUESS, PLAIN], { tasks }))).toEqual([1, undefined]);
  expect(outcome(await run([GUESS, THINKER], { tasks }))).toEqual([0, undefined]);
});

test("a verdict follows the evidence as a run grows, and the user's word, with no new request", async () => {
  const out = scratch();
  const more = (samples, replies, options) => run(replies, { out, samples, ...options }).then(outcome);
  expect(await more(2, [GUESS, PLAIN])).toEqual([1, undefined]);
  expect(await more(3, [THINKER])).toEqual([0, 1]);
  expect(await more(4, [THINKER])).toEqual([0, undefined]);
  expect(await more(4, [], { thinkingOpened: "no" })).toEqual([1, undefined]);
  expect(outcome(await regrade(out, { grader, out: scratch() }))).toEqual([0, undefined]);
});

function saved(texts, finishReason?) {
  const path = join(scratch(), "replies.jsonl");
  const rows = texts.map((response) => JSON.stringify({ id: "t", response, finish_reason: finishReason }));
  writeFileSync(path, rows.join("\n"));
  return path;
}

test("with no finish reasons, an untagged reply among a thinker's is taken for cut-off thinking", async () => {
  const scored = (texts) =>
    score({ tasks: [task], grader, model: "m", out: scratch(), responses: saved(texts) });
  expect(outcome(await scored([GUESS.text, THINKER.text]))).toEqual([0, undefined]);
  expect(outcome(await scored([GUESS.text, PLAIN.text]))).toEqual([1, undefined]);
});

slow("the command says what cannot be known, and takes the answer", async () => {
  const tasks = join(scratch(), "sums.jsonl");
  writeFileSync(tasks, JSON.stringify({ id: "t", question: "What is 5 + 7?", answer: "12" }));
  const command = ["score", tasks, "--responses", saved([GUESS.text], "length"), "--out", scratch()];
  const unsure = await runCli(command);
  expect(unsure.stdout).toContain("0 correct");
  expect(unsure.stderr).toContain("--thinking-opened");
  expect((await runCli([...command, "--thinking-opened", "no"])).stdout).toContain("1 correct");
  const marks = ["--marks", '{"thinkingStart": ["Let me see"]}', "--thinking-opened", "no", "--fresh"];
  expect((await runCli([...command, ...marks])).stdout).toContain("0 correct");
});

test("in training, the batch decides, unless the learner knows", async () => {
  async function rewards(...replies) {
    const sampler = new Sampler({ grader });
    const player = { policy: saying(...replies), sampling: {}, seed: 0 };
    const rollouts = await Promise.all(replies.map(() => sampler.play(task, player)));
    await sampler.reconsider(rollouts);
    return [rollouts[0].verdict.reward, rollouts[0].turns[0].reward];
  }
  expect(await rewards(GUESS, PLAIN)).toEqual([1, 1]);
  expect(await rewards(GUESS, THINKER)).toEqual([0, 0]);
  expect(await rewards({ ...GUESS, thinkingOpened: "yes" }, PLAIN)).toEqual([0, 0]);
  expect(log()).toBe("");
  expect(await rewards(GUESS, GUESS)).toEqual([0, 0]);
  expect(log()).toContain("allow more tokens");
});

test("a guess in cut-off thinking has no vote", () => {
  expect(voteOnReplies({}, [GUESS, GUESS, THINKER]).majority).toBe("13");
  expect(voteOnReplies({}, [GUESS, GUESS, PLAIN]).majority).toBe("12");
});

test("programs that lack a package are counted and named", async () => {
  const check = { kind: "tests", language: "python", entryPoint: "f", tests: "assert f() == 1" };
  const program = { text: "```python\nimport scipy_absent\ndef f(): return 1\n```", finishReason: "stop" };
  const own = createGrader();
  const summary = await run([program, program], { tasks: [{ ...task, check }], grader: own }).finally(
    own.close,
  );
  expect(summary.missingModules).toEqual({ scipy_absent: 2 });
  expect(log()).toContain("the sandbox lacks scipy_absent");
});
