import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { check, resolveEnv } from "../../../index.js";
import { folderOf, saved } from "../../support/files.js";
import { slow } from "../../support/slow.js";
import { load, moduleFile } from "./support.js";

afterEach(() => vi.unstubAllEnvs());

/** The body is line 4. */
const generator = (body, options = "") => `@d2gym.define_env("me/drawn"${options})
def generate(rng, level):
    ${body}
    return {"prompt": f"Say {n}", "check": {"kind": "math", "gold": n}}
`;

test("a seed gives the same tasks in another process, and the splits share none", async () => {
  const code = generator("print('chatter'[:0], end=''); n = rng.choice(list({str(n) for n in range(400)}))");
  const [first, second] = [await resolveEnv(moduleFile(code)), await resolveEnv(moduleFile(code))];
  const tasks = await first.tasks({ count: 30 });
  expect(await second.tasks({ count: 30 })).toEqual(tasks);
  const train = await first.tasks({ count: 30, split: "train" });
  expect(new Set([...tasks, ...train].map(({ check }) => check.gold)).size).toBe(60);
});

test("settings and an oracle take effect, and a large gold answer keeps its digits", async () => {
  const parse =
    'lambda text: {"prompt": text, "check": {"kind": "math", "gold": 1}, "level": 2} if "?" in text else None';
  const options = `, levels=range(2, 4), max_level=3, subject="big", domain="general", parse=${parse}`;
  const env = await resolveEnv(moduleFile(generator("n = 10**30 + rng.randint(1, 999)", options)));
  expect(env).toMatchObject({ id: "me/drawn@1", levels: [2, 3], maxLevel: 3, domain: "general" });
  expect((await env.tasks({ count: 1 }))[0]).toMatchObject({
    subject: "big",
    check: { gold: expect.stringMatching(/^10{27}\d{3}$/) },
  });
  expect([env.parse("One?")?.level, env.parse("no")]).toEqual([2, undefined]);
});

test("each fault of a generator names the file and line", async () => {
  const faults = [
    ["n = 1 / 0", /mine\.py", line 6, in generate\n {4}if level == 1: n = 1 \/ 0[\s\S]*ZeroDivisionError/],
    ["os._exit(3)", /died \(exit code 3\)[\s\S]*mine\.py", line 7/],
    ["raise SystemExit", /mine\.py", line 8[\s\S]*SystemExit/],
    ["n = random.random()", /mine\.py:9 is not repeatable/],
    ["seen.append(1); n = len(seen)", /mine\.py:10 is not repeatable/],
    ["return None", /mine\.py:3: it must return a dict.*NoneType/],
    ["return {'question': 'q'}", /mine\.py:3: .*'question' is none of prompt/],
    ["return {'prompt': 'q', 'check': {'kind': 'maths'}}", /mine\.py:3: field "check.kind"/],
    ["return {'prompt': 'q', 'check': {'data': [2**60]}}", /check\['data'\]\[0\] is an integer beyond/],
    ["return {'prompt': 'q', 'check': {'data': {1: 2}}}", /has the key 1/],
    ["return {'prompt': 'q', 'check': {'data': {1}}}", /is a set/],
  ];
  const body = faults.map(([code], index) => `if level == ${index + 1}: ${code}`).join("\n    ");
  const env = await resolveEnv(
    moduleFile(`seen = []\n${generator(`n = rng.randint(0, 9999)\n    ${body}`)}`),
  );
  for (const [index, [, message]] of faults.entries()) {
    const error = await env.tasks({ levels: [index + 1] }).catch((error) => error);
    expect(error).toMatchObject({ name: "InputError", message: expect.stringMatching(message) });
    expect(error.message).not.toContain("_host");
  }
  expect(await env.tasks({ levels: [50], count: 2 })).toHaveLength(2);
});

slow("check names a hang once, and what is random at a call or at import", async () => {
  const problemsOf = async (code) => (await check(await resolveEnv(moduleFile(code)), { count: 3 })).problems;
  expect(await problemsOf(generator("while True: pass", ", timeout=0.5"))).toMatchObject([
    { kind: "generator", message: expect.stringMatching(/no answer in 0.5 s[\s\S]*mine\.py", line 4/) },
  ]);
  const salted = `SALT = random.getrandbits(40)\n${generator("n = SALT + rng.randint(0, 10**6)")}`;
  for (const code of [generator("n = random.getrandbits(40)"), salted])
    expect((await problemsOf(code))[0].kind).toBe("determinism");
});

test.each([
  ["def broken(:", /mine\.py", line 2[\s\S]*SyntaxError/],
  ["import no_such_package", /mine\.py", line 2[\s\S]*no_such_package[\s\S]*D2GYM_PYTHON/],
  ["os._exit(1)", /died[\s\S]*mine\.py", line 2/],
  ["x = 1", /defines nothing/],
  [generator("pass", ", levels=[0]"), /mine\.py:2: me\/drawn: field "levels.0"/],
  [generator("pass") + generator("pass"), /mine\.py:6: .*mine\.py:2 has defined me\/drawn already/],
  ['d2gym.evaluate(__file__, "baseline:empty")', /line 2[\s\S]*__name__ == "__main__"/],
])("a module that cannot be loaded says where (%#)", async (code, message) => {
  await expect(load(code)).rejects.toThrow(message);
});

slow("an import that hangs names its line, and a missing Python says how to get one", async () => {
  vi.stubEnv("D2GYM_IMPORT_SECONDS", "nine");
  await expect(load("")).rejects.toThrow(/must be a number/);
  // On a busy machine, Python may not reach the module in the first second.
  let message = "";
  for (let seconds = 1; seconds <= 16 && !message.includes("line 2"); seconds *= 4) {
    vi.stubEnv("D2GYM_IMPORT_SECONDS", String(seconds));
    ({ message } = await load("import time; time.sleep(99)").catch((error) => error));
  }
  expect(message).toMatch(/mine\.py", line 2[\s\S]*only slow/);
  vi.stubEnv("D2GYM_PYTHON", "/no/such/python");
  await expect(load("")).rejects.toThrow(/Install Python 3.10/);
});

test("a module may be part of a package, be named like another, or be saved on Windows", async () => {
  const code = `import d2gym, math\n${generator("n = LOW + math.isqrt(rng.randint(0, 10**6))")}`;
  const folder = folderOf({
    "pack/__init__.py": "",
    "pack/low.py": "LOW = 5",
    "pack/env.py": `from .low import LOW\n${code}`,
  });
  const windows = saved("math.PY", `\ufeffLOW = 5 # é\n${code}`.replaceAll("\n", "\r\n"));
  const tasksOf = async (path) => (await resolveEnv(path)).tasks({ count: 2 });
  expect(await tasksOf(windows)).toEqual(await tasksOf(join(folder, "pack/env.py")));
});

test("a data set's rows are read as a file's are, and only when they are asked for", async () => {
  const { envs } = await load(`@d2gym.define_dataset("me/rows", splits=["train", "test"])
def rows(split):
    for n in range(2500 if split == "train" else 3):
        yield {"Problem": f"{split} {n}", "answer": 10**20 + n, "level": 1 + n % 2}

@d2gym.define_dataset("me/broken")
def broken():
    yield {"question": "q", "answer": 1}
    raise KeyError("lost")

@d2gym.define_dataset("me/no-rows")
def no_rows():
    return ["text"]
`);
  const [rows, broken, noRows] = envs;
  expect(await resolveEnv("me/rows")).toBe(rows);
  expect(await rows.tasks({ split: "train" })).toHaveLength(2500);
  expect(await rows.tasks({ levels: [2] })).toMatchObject([
    { id: "1", env: "me/rows@1", check: { kind: "math", gold: "100000000000000000001" } },
  ]);
  await expect(broken.tasks()).rejects.toThrow(/mine\.py", line 10[\s\S]*KeyError/);
  await expect(noRows.tasks()).rejects.toThrow(/mine\.py:12: row 1 must be a dict/);
});
