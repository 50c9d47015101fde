// Every command claims its folder in one way.
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { sendReply } from "../../../benchmarks/perf/endpoint.js";
import { small } from "../../agents/training/support.js";
import { runCli, scratch } from "../../support/cli.js";
import { rightReply, serve } from "../../support/runs.js";
import { slow } from "../../support/slow.js";

function workplace(files = {}) {
  const cwd = scratch();
  const write = (path, content) => {
    mkdirSync(join(cwd, path, ".."), { recursive: true });
    writeFileSync(join(cwd, path), typeof content === "string" ? content : JSON.stringify(content));
  };
  for (const [path, content] of Object.entries(files)) write(path, content);
  const run = (command) => runCli([...command.split(" "), "--json"], { cwd });
  async function json(command) {
    const { status, stdout, stderr } = await run(command);
    expect(status, stderr).toBe(0);
    return JSON.parse(stdout);
  }
  return { cwd, write, run, json, text: (path) => readFileSync(join(cwd, path), "utf8") };
}

const TASKS = Array.from({ length: 10 }, (_, n) => ({
  id: `t${n}`,
  env: "mine",
  prompt: [{ role: "user", content: `${n}=` }],
  check: { kind: "exact", gold: `${n}` },
  reference: `${n}`,
}));
const MINE = TASKS.map((task) => JSON.stringify(task)).join("\n");
const MODEL = "--model baseline:reference";

slow.each([
  ["train --env mine/tasks.jsonl", "tasks.jsonl"],
  ["train --env mine/tasks.jsonl --fresh", "tasks.jsonl"],
  ["train", "written.jsonl"],
  [`eval mine/tasks.jsonl ${MODEL} --fresh`, "tasks.jsonl"],
  [`eval math/gcd ${MODEL}`, "summary.json"],
  [`eval procedural ${MODEL} --count 1`, "summary.json"],
  [`synth math/gcd ${MODEL} --count 1`, "replies.jsonl"],
  [`calibrate math/gcd ${MODEL}`, "calibration.json"],
  ["study --recipes grpo", "table.md"],
  ["demo", "leaderboard.html"],
])("%s leaves a user's own %s as it is", async (command, file) => {
  const { cwd, run, text } = workplace({ [`mine/${file}`]: MINE });
  const { status, stderr } = await run(`${command} --out mine`);
  expect([status, stderr]).toEqual([2, expect.stringContaining(`already holds ${file}`)]);
  expect([text(`mine/${file}`), readdirSync(join(cwd, "mine"))]).toEqual([MINE, [file]]);
});

slow("a recipe's own journal never takes the place of a user's file", async () => {
  const recipe =
    'export default { start: (run) => ({ async step() { run.append("notes.jsonl", [1]); return "done"; } }) };';
  const { run, text } = workplace({
    "mine/notes.jsonl": MINE,
    "recipe.mjs": recipe,
    "c.json": { ...small, recipe: "./recipe.mjs" },
  });
  expect((await run("train c.json --out mine")).stderr).toContain("notes.jsonl belongs to no run");
  expect(text("mine/notes.jsonl")).toBe(MINE);
});

slow(
  "one kind of run never takes another's folder, and the leaderboard passes over those with no score",
  async () => {
    const { run, json } = workplace();
    await json(`calibrate math/gcd ${MODEL} --count 2 --out runs/edge`);
    await run(`synth math/gcd ${MODEL} --count 1 --max-requests 4 --out runs/fresh`);
    await json(`eval math/gcd ${MODEL} --count 2 --out runs/eval`);
    expect((await run(`eval math/gcd ${MODEL} --out runs/edge --fresh`)).stderr).toContain(
      "holds a run of calibrate, not of eval",
    );
    const { stdout, stderr } = await run("leaderboard runs");
    expect([JSON.parse(stdout).skipped, JSON.parse(stdout).boards.length, stderr]).toEqual([[], 1, ""]);
  },
);

slow("a new checkpoint under the old name: reuse is said, and --fresh asks again", async () => {
  let reply = () => "\\boxed{-1}";
  const { url, bodies } = await serve((body, response) => sendReply(body, response, reply(body)));
  const { run, json } = workplace({ "t.jsonl": '{"question": "What is the double of 4?", "answer": 8}' });
  const command = `eval t.jsonl --model m --base-url ${url} --samples 3 --template {question}`;
  expect(await json(command)).toMatchObject({ reused: 0, statuses: { wrong: 3 } });
  reply = rightReply;
  const again = await run(command);
  expect(JSON.parse(again.stdout)).toMatchObject({ reused: 3, statuses: { wrong: 3 } });
  expect(again.stderr).toMatch(/3 samples were reused.*--fresh/);
  expect(await json(`${command} --fresh`)).toMatchObject({ reused: 0, statuses: { correct: 3, wrong: 0 } });
  expect(bodies).toHaveLength(6);
});

describe("after a module is edited", () => {
  const reward =
    'import { paid } from "./paid.mjs"; export default ({ rollouts }) => rollouts.map((_, at) => Number(at === paid));';

  slow("train starts another run, or refuses the folder that it was told to use", async () => {
    const files = {
      "reward.mjs": reward,
      "paid.mjs": "export const paid = 0;",
      "c.json": { ...small, steps: 2, reward: "./reward.mjs" },
    };
    const { cwd, write, run, json, text } = workplace(files);
    await Promise.all([json("train c.json"), json("train c.json --out named")]);
    const weights = text("named/checkpoint/model.safetensors");
    write("paid.mjs", "export const paid = 1;");
    const refused = await run("train c.json --out named");
    expect([refused.status, refused.stderr]).toEqual([
      2,
      expect.stringContaining("the module behind the reward was edited"),
    ]);
    await Promise.all([json("train c.json"), json("train c.json --out named --fresh")]);
    expect(readdirSync(join(cwd, "results/runs"))).toHaveLength(2);
    expect(text("named/checkpoint/model.safetensors")).not.toBe(weights);
  });

  slow("train refuses to go on with another version of an edit", async () => {
    const edit = (version) =>
      `import { defineEdit } from "d2gym"; defineEdit({ id: "me/e", summary: "v${version}", apply() {} });`;
    const { write, run, json } = workplace({ "e.mjs": edit(1), "c.json": { ...small, steps: 2 } });
    const command = "train c.json --import e.mjs --out named";
    await json(command);
    write("e.mjs", edit(2));
    expect((await run(command)).stderr).toContain("the module behind the edits was edited");
  });

  slow("eval grades its saved replies again with the new verifier, and asks for none", async () => {
    const verifier = (answer) =>
      `import { defineVerifier } from "d2gym"; defineVerifier({ id: "me/v@1", verify: (reply) => reply === "${answer}" });`;
    const { cwd, write, json } = workplace({
      "v.mjs": verifier("no"),
      "t.jsonl": { ...TASKS[0], reference: undefined, check: { kind: "custom", verifier: "me/v@1" } },
      "model.mjs":
        'import { writeFileSync } from "node:fs"; export default { generate() { writeFileSync("asked", "", { flag: "wx" }); return "yes"; } };',
    });
    const command = "eval t.jsonl --import v.mjs --model model.mjs";
    expect((await json(command)).statuses).toMatchObject({ wrong: 1 });
    write("v.mjs", verifier("yes"));
    expect(await json(command)).toMatchObject({ reused: 1, statuses: { correct: 1, wrong: 0 } });
    expect(existsSync(join(cwd, "asked"))).toBe(true);
  });
});
