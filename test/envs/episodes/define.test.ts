import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { WebSocket } from "ws";
import { requestBody } from "../../../agents/policies/wire.js";
import { rollout, Sampler } from "../../../agents/sampler.js";
import { createGrader, defineEnv, defineEpisode, startEpisode } from "../../../index.js";
import { serve } from "../../../server/serve.js";
import { root, runCli, scratch } from "../../support/cli.js";
import { captureLog } from "../../support/runs.js";
import { slow } from "../../support/slow.js";

const grader = createGrader();
afterAll(() => grader.close());

const sampling = { temperature: 1, topP: 1, maxTokens: 99 };
const call = (args, name = "add") => ({ id: "c", name, arguments: args });
const add = {
  name: "add",
  description: "Adds to the total",
  parameters: {
    $schema: "https://json-schema.org/draft/2020-12/schema",
    type: "object",
    properties: { n: { type: "integer", default: 1 }, on: { type: "string", format: "date" } },
    additionalProperties: false,
  },
  run({ n }, { state }) {
    state.total += n;
    return { total: state.total };
  },
};

let defined = 0;
/** A task of a new kind of episode, which keeps a total. */
function taskWith(rules = {}, episode = {}) {
  const { id } = defineEpisode({
    id: `test/total@${++defined}`,
    start: () => ({ total: 0 }),
    tools: [add],
    ...rules,
  });
  return {
    id: "t",
    env: "test@1",
    prompt: [{ role: "user", content: "Go." }],
    check: { kind: "math", gold: "5" },
    episode: { kind: id, maxTurns: 3, ...episode },
  };
}
const start = (...given) => startEpisode(taskWith(...given), grader);
const shown = (step) => step.observation.map(({ content }) => content);

describe("a user's tools", () => {
  test("share the state of one play and of no other, and the task's check grades the answer", async () => {
    const task = taskWith();
    const [first, second] = [startEpisode(task, grader), startEpisode(task, grader)];
    expect(first.tools).toEqual([{ name: "add", description: add.description, parameters: add.parameters }]);
    expect(shown(await first.step("", [call('{"n": 4}'), call("")]))).toEqual(['{"total":4}', '{"total":5}']);
    expect(shown(await second.step("", [call("{}")]))).toEqual(['{"total":1}']);
    expect(await first.step("\\boxed{5}")).toMatchObject({ reward: 1, terminated: true });
  });

  test("never see bad arguments, which go back to the model", async () => {
    const run = vi.fn();
    const calls = [call("{"), call("[]"), call('{"n": "4"}'), call('{"nn": 4}'), call("{}", "constructor")];
    expect(shown(await start({ tools: [{ ...add, run }] }).step("", calls))).toEqual([
      "Not run: the arguments are not valid JSON.",
      "Not run: the arguments must be a JSON object.",
      'Not run: field "n" must be integer',
      expect.stringContaining('field "nn" is unknown'),
      "There is no such tool. The only tool is add.",
    ]);
    expect(run).not.toHaveBeenCalled();
  });

  test("may be called in a reply's text, but not in its thinking", async () => {
    const tagged = (n) => `<tool_call>\n{"name": "add", "arguments": {"n": ${n}}}\n</tool_call>`;
    const step = await start().step(`<think>${tagged(100)}</think>${tagged(2)}${tagged("x")}`);
    expect(step.observation).toHaveLength(1);
    expect(shown(step)[0]).toMatch(/^<tool_response>\n\{"total":2\}\n<\/tool_response>\n.*\nWrite a call as/);
  });

  test("are described in the system message of a server that takes no tools", () => {
    const { observation: messages, tools, toolsAsText } = start();
    const dialect = { leftOut: [], tokenField: "max_tokens" };
    const sent = (options) =>
      JSON.parse(requestBody("m", { messages, tools, toolsAsText }, options, dialect));
    expect(sent({}).messages).toHaveLength(1);
    expect(sent({ extraBody: { tools: null } }).messages[0].content).toContain("Adds to the total");
  });

  test("run on the last turn only if outOfTurns can judge what they did", async () => {
    const outOfTurns = (_, { state }) => state.total === 5;
    const last = (rules) => start(rules, { maxTurns: 1 }).step("\\boxed{5}", [call('{"n": 5}')]);
    expect(await last({})).toMatchObject({ truncated: true, verdict: { status: "no-answer" } });
    expect(await last({ outOfTurns })).toMatchObject({ truncated: true, reward: 1 });
  });
});

const fail = () => {
  throw new TypeError("oops");
};

test.each([
  [{ start: fail }, /oops, at .*define\.test\.ts:\d+/],
  [{ tools: [{ ...add, run: async () => fail() }] }, /oops/],
  [{ tools: [{ ...add, run() {} }] }, /returned nothing/],
  [{ tools: [], respond: fail }, /oops/],
  [{ tools: [], respond() {} }, /must return/],
  [{ tools: [], respond: () => [{ content: "no role" }] }, /"0.role" is missing/],
  [{ tools: [], respond: () => ({ status: "correct", partial: 2 }) }, /partial as 2/],
  [{ tools: [], respond: () => ({ status: "wrong", reward: 0.5 }) }, /give a score as partial/],
])("a fault in the user's code is an error and no reward (%#)", async (rules, reason) => {
  const step = await start(rules).step("", [call("{}")]);
  expect(step).toMatchObject({ reward: null, terminated: true, verdict: { status: "error" } });
  expect(step.verdict.reason).toMatch(reason);
});

test.each([
  [{ id: "shop" }, {}, 'looks like "me/name@1"'],
  [{ respnod() {} }, {}, 'Did you mean "respond"'],
  [{ tools: [add, add] }, {}, "two tools named add"],
  [{ tools: [{ ...add, name: "a b" }] }, {}, "needs a name"],
  [{ tools: [{ ...add, parameters: { type: "object", required: 3 } }] }, {}, "broken JSON Schema"],
  [{ data: { type: "object", required: ["goal"] } }, {}, 'field "goal" is missing'],
  [{ check: fail }, {}, "task t: oops"],
  [{}, { kind: "me/absent@1" }, "--import"],
])("a bad definition or task is refused before any step (%#)", (rules, episode, message) => {
  expect(() => start(rules, episode)).toThrow(message);
});

test("a cut-off reply that is graded again keeps what its episode adds", async () => {
  const respond = async (reply, { grade }) => ({ ...(await grade(reply)), rewards: { tidy: 1 } });
  const [sampler, task] = [new Sampler({ grader }), taskWith({ respond })];
  const play = (text, finishReason) =>
    sampler.play(task, { sampling, seed: 0, policy: { generate: async () => ({ text, finishReason }) } });
  const rollouts = [await play("So \\boxed{5}. Next", "length"), await play("\\boxed{4}", "stop")];
  expect(rollouts[0].verdict.maybeThinking).toBe(true);
  await sampler.reconsider(rollouts);
  expect(rollouts[0].verdict).toMatchObject({ reward: 1, rewards: { tidy: 1 } });
});

describe("what a play holds is freed once", () => {
  test("when it ends, when its policy fails, and never if it did not start", async () => {
    const close = vi.fn();
    const task = taskWith({ close });
    await startEpisode(task, grader).close();
    expect(close).toHaveBeenCalledTimes(0);
    const play = (...replies) =>
      rollout(task, {
        grader,
        sampling,
        seed: 0,
        policy: { generate: async () => replies.shift() ?? fail() },
      });
    await play({ text: "5" });
    expect(close).toHaveBeenCalledTimes(1);
    await expect(play({ text: "", toolCalls: [call("{}")] })).rejects.toThrow("oops");
    expect(close).toHaveBeenCalledTimes(2);
  });

  test("and a failure to close is a warning that leaves the verdict", async () => {
    const [log, free] = [captureLog(), vi.fn()];
    const episode = start({ start: ({ onClose }) => onClose(free), close: fail });
    expect(await episode.step("\\boxed{5}")).toMatchObject({ reward: 1 });
    expect(log()).toContain("failed to close: oops");
    expect(free).toHaveBeenCalledTimes(1);
  });

  test("over OpenEnv: on the last step, on a reset, and when the client goes", async () => {
    const close = vi.fn();
    const respond = (_, { state }) => ({ status: "wrong", partial: state.total / 4, rewards: { tidy: -1 } });
    const { episode } = taskWith({ close, respond });
    const generate = (rng) => ({ prompt: "Go.", episode: { ...episode, data: { n: rng.int(0, 1e6) } } });
    const envs = [defineEnv({ id: "test/totals", summary: "", generate })];
    const server = await serve({ host: "127.0.0.1", port: 0, envs, grader });
    onTestFinished(() => server.drain());
    const socket = new WebSocket(`${server.url.replace("http", "ws")}/ws`);
    await once(socket, "open");
    async function send(type, data = {}) {
      socket.send(JSON.stringify({ type, data }));
      return JSON.parse((await once(socket, "message"))[0]).data;
    }
    const addTwo = () =>
      send("step", { tool_calls: [{ id: "1", function: { name: "add", arguments: { n: 2 } } }] });

    const { observation } = await send("reset");
    expect([observation.tools[0].name, observation.text]).toEqual([
      "add",
      expect.stringContaining("<tools>"),
    ]);
    expect((await addTwo()).observation.text).toBe('{"total":2}');
    expect(await send("step", { message: "Done" })).toMatchObject({
      reward: 0,
      observation: { status: "wrong", partial: 0.5, rewards: { tidy: -1 } },
    });
    for (const closed of [1, 2]) {
      await send("reset");
      expect(close).toHaveBeenCalledTimes(closed);
      await addTwo();
    }
    socket.terminate();
    await vi.waitFor(() => expect(close).toHaveBeenCalledTimes(3), 20_000);
  });
});

slow("eval plays a module's episode, and does not resume once the module is edited", async () => {
  const cwd = scratch();
  const source = readFileSync(join(root, "examples/safe.ts"), "utf8");
  const run = () => runCli("eval safe.ts --model baseline:reference --count 4 --out run".split(" "), { cwd });
  writeFileSync(join(cwd, "safe.ts"), source);
  expect((await run()).stdout).toMatch(/pass@1 +100.0%[\s\S]*partial credit +100.0%.*\nreward thrift +1\n/);
  writeFileSync(join(cwd, "safe.ts"), source.replace("state.tries++", "state.tries += 2"));
  expect(await run()).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("episode me/safe@1 was edited"),
  });
});
