import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, test, vi } from "vitest";
import { userPython, workerArguments } from "../../verifiers/python-worker/local.js";
import { PythonWorker } from "../../verifiers/python-worker/worker.js";
import { spawnLink } from "../../verifiers/sandbox/connection.js";
import { slow } from "../support/slow.js";

const folder = mkdtempSync(join(tmpdir(), "d2gym-worker-"));
afterAll(() => rmSync(folder, { recursive: true }));
const program = join(folder, "program.py");
writeFileSync(
  program,
  `import os
from d2gym._wire import RefusalError, serve
def spin():
    while True: pass
def refuse():
    raise RefusalError("no such thing")
async def later(value):
    return value
def chatter():
    os.write(1, b"\\n")
    return os.read(0, 9).decode()
serve({"echo": later, "spin": spin, "refuse": refuse, "chatter": chatter, "divide": lambda by: 1 / by, "die": lambda: os._exit(3)})
`,
);

const local = PythonWorker.local(program);
const streams = PythonWorker.over(async () => spawnLink(userPython(), workerArguments(program), {}));
afterAll(() => [local, streams].map((worker) => worker.close()));

describe.each([
  ["on this machine", local],
  ["over streams", streams],
])("a worker %s", (_, worker) => {
  test("answers many calls, each with its own result", async () => {
    const values = Array.from({ length: 500 }, (_, index) => `é\n\ud800😀${"x".repeat(index * 9)}`);
    expect(await Promise.all(values.map((value) => worker.call("echo", { value }, 60)))).toEqual(values);
    expect(await worker.call("chatter", {}, 60)).toBe("");
  });

  test("tells a traceback from a refusal", async () => {
    const raised = await worker.call("divide", { by: 0 }, 60).catch((error) => error);
    expect(raised.failure).toBe("raised");
    expect(raised.message).toMatch(/program\.py", line 12[\s\S]*ZeroDivisionError/);
    expect(raised.message).not.toContain("_wire.py");
    await expect(worker.call("refuse", {}, 60)).rejects.toMatchObject({ name: "InputError" });
  });

  slow("fails only the call that hangs or dies", async () => {
    const calls = [
      worker.call("spin", {}, 0.3),
      worker.call("die", {}, 60),
      worker.call("echo", { value: 1 }, 60),
    ];
    expect(await Promise.all(calls.map((call) => call.catch((error) => error.failure)))).toEqual([
      "hung",
      "died",
      1,
    ]);
  });
});

slow("a synchronous call waits its turn, and a hang names its line", async () => {
  const earlier = local.call("echo", { value: 1 }, 60);
  expect(local.callSync("echo", { value: 2 }, 60)).toBe(2);
  expect(await earlier).toBe(1);
  expect(() => local.callSync("spin", {}, 1)).toThrow(/no answer in 1 s[\s\S]*program\.py", line 4, in spin/);
});

test("a missing Python says how to get one", () => {
  vi.stubEnv("D2GYM_PYTHON", "/no/such/python");
  expect(() => PythonWorker.local(program).callSync("ready", {}, 60)).toThrow(/Install Python 3.10/);
  vi.unstubAllEnvs();
});
