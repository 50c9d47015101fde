// The kernel's part of the `process` sandbox, and the life of its processes.
import { execFile, spawnSync } from "node:child_process";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { openSandbox } from "../../../verifiers/sandbox/index.js";
import { openProcessSandbox } from "../../../verifiers/sandbox/process.js";
import { selfTest } from "../../../verifiers/sandbox/self-test.js";
import { root, scratch } from "../../support/cli.js";
import { slow } from "../../support/slow.js";
import { childrenOf, hasLandlock, onLinux, statOf, useSandbox } from "./support.js";

const check = { kind: "tests", language: "python", entryPoint: "f", tests: "assert f() == 1" } as const;
const RIGHT = "def f(): return 1\n";
const patiently = { timeout: 60_000, interval: 50 };

async function opened(options = {}) {
  const sandbox = await openProcessSandbox({ workers: 1, ...options });
  onTestFinished(() => sandbox.close());
  return sandbox;
}

afterEach(() => vi.unstubAllEnvs());

for (const [name, methods, available] of [
  ["by default", undefined, onLinux],
  ["with Landlock", ["landlock"], hasLandlock],
]) {
  describe.skipIf(!available)(`confinement ${name}`, () => {
    const { test, run } = useSandbox(() => openProcessSandbox({ workers: 1, methods }));

    it.each([
      ["import os; os.fork()", /process limit/],
      ["import subprocess; subprocess.run(['true'])", /process limit/],
      [
        "import threading, time\nthreading.stack_size(65536)\nfor _ in range(100): threading.Thread(target=time.sleep, args=[9]).start()\ntime.sleep(9)",
        /process limit/,
      ],
      ["open('big', 'wb').write(bytes(20 << 20))", /output limit/],
      [
        "import time\nfor i in range(9): open(str(i), 'wb').write(bytes(10 << 20))\ntime.sleep(9)",
        /working folder/,
      ],
      ["bytes(2 << 30)", /memory limit/],
    ])("stops %j, in a program or in the tests", async (hostile, reason) => {
      const limit = { status: "limit", reason: expect.stringMatching(reason) };
      expect(await test(check, RIGHT + hostile)).toEqual(limit);
      if (!hostile.includes("'big'"))
        expect(await test({ ...check, tests: `${check.tests}\n${hostile}` }, RIGHT)).toEqual(limit);
    });

    slow("stops a program that sleeps with its signals blocked and its descriptors closed", async () => {
      const code =
        "import os, signal, time\nsignal.pthread_sigmask(0, signal.valid_signals())\nos.closerange(0, 9)\ntime.sleep(99)";
      expect(await run(code, { limits: { cpuSeconds: 0.1 } })).toMatchObject({
        status: "time",
        reason: expect.stringMatching(/slept/),
      });
    });

    it.each([
      "os.kill(os.getppid(), 0)",
      "resource.prlimit(os.getppid(), resource.RLIMIT_CORE)",
      "fcntl.fcntl(1, fcntl.F_SETOWN, os.getpid())",
      "open(f'/proc/{os.getppid()}/stat')",
      "os.open(os.__file__, os.O_WRONLY)",
      "os.symlink('a', 'b')",
      "os.chmod('.', 0o700)",
      "socket.socket(socket.AF_UNIX)",
      "resource.setrlimit(resource.RLIMIT_AS, (-1, -1))",
    ])("refuses %s", async (call) => {
      const code = `import fcntl, os, resource, socket\ntry: ${call}\nexcept (OSError, ValueError): print('refused')`;
      expect((await run(code)).stdout).toBe("refused\n");
    });

    it("keeps this job's tests, and earlier jobs, out of the program's memory", async () => {
      const secret = "5ec2e7-of-the-tests";
      await test({ ...check, tests: `assert f() == '${secret}'` }, `open('${secret}', 'w')\n${RIGHT}`);
      // A pipe tells whether a page can be read. The search starts from objects in each of Python's heaps.
      const search = `
import ctypes, gc, os, re
def f(planted):
    read, write = os.pipe()
    starts = {id(o) >> 20 << 20 for o in [*gc.get_objects(), *vars(os).values(), planted, bytes(999), type, *vars(re).values()]}
    pages = {start + offset for start in starts for offset in range(-4 << 20, 4 << 20, 4096)}
    copy = ctypes.CDLL(None).write
    return any(copy(write, ctypes.c_void_p(page), 4096) > 0 and re.search(b"5ec2e[7]-of", os.read(read, 4096)) for page in pages)`;
      expect((await test({ ...check, tests: `assert not f('') # ${secret}` }, search)).status).toBe(
        "correct",
      );
      expect((await test({ ...check, tests: `assert f('${secret}')` }, search)).status).toBe("correct");
    });

    it("empties the folder, however deep or locked", async () => {
      const nest = "import os\nos.mkdir('locked', 0)\nfor _ in range(1100): os.mkdir('d'); os.chdir('d')";
      await run(nest);
      expect((await run("import os; print(os.listdir())")).stdout).toBe("[]\n");
    });

    it("shows chosen packages only", async () => {
      const venv = scratch();
      spawnSync("python3", ["-m", "venv", "--without-pip", venv]);
      const site = join(venv, "lib", readdirSync(join(venv, "lib"))[0], "site-packages");
      for (const name of ["wanted", "solutions"]) writeFileSync(join(site, `${name}.py`), "print('read')");
      vi.stubEnv("D2GYM_PYTHON_PACKAGES", "wanted");
      const sandbox = await opened({ methods, python: join(venv, "bin/python") });
      const output = async (code: string) => (await sandbox.run({ language: "python", code })).stdout;
      expect(await output("import wanted")).toBe("read\n");
      expect(await output("import solutions")).toBe("");
    });

    it.skipIf(!process.env.D2GYM_TEST_PYTHON)("runs numpy", async () => {
      const sandbox = await opened({ methods, python: process.env.D2GYM_TEST_PYTHON });
      const tests = "assert np.allclose(f(), [[0.5, 0], [0, 0.5]]) and f().shape == (2, 2)";
      const candidate = "import numpy as np\ndef f(): return np.linalg.inv(2 * np.eye(2))";
      expect(await sandbox.test({ check: { ...check, tests }, candidate })).toMatchObject({
        status: "correct",
      });
    });
  });
}

describe.skipIf(!onLinux)("the process sandbox", () => {
  slow("stops tests that never end", async () => {
    const endless = { ...check, tests: "f()\nwhile True: pass", limits: { cpuSeconds: 0.05 } };
    const outcome = await (await opened()).test({ check: endless, candidate: RIGHT });
    expect(outcome).toEqual({
      status: "limit",
      cause: "time",
      reason: expect.stringMatching(/tests could not finish: time limit/),
    });
  });

  it("gives an error when its worker is killed, takes the job's processes with it, and recovers", async () => {
    const before = childrenOf(process.pid);
    const sandbox = await opened();
    const [worker] = childrenOf(process.pid).filter((pid) => !before.includes(pid));
    const outcome = sandbox.test({ check, candidate: "import time; time.sleep(99)" });
    await expect.poll(() => childrenOf(worker), patiently).toHaveLength(2);
    const forks = childrenOf(worker);
    process.kill(worker, "SIGKILL");
    expect(await outcome).toEqual({ status: "error", reason: "the sandbox died (SIGKILL)" });
    await expect.poll(() => forks.filter(statOf), patiently).toEqual([]);
    expect((await sandbox.test({ check, candidate: RIGHT })).status).toBe("correct");
  });

  slow("neither keeps Node alive nor outlives it, and leaves no folder", async () => {
    const folder = scratch();
    const module = (path: string) => JSON.stringify(join(root, path));
    const script = `
      const sandbox = await (await import(${module("verifiers/sandbox/process.ts")})).openProcessSandbox({ workers: 1, methods: ${hasLandlock ? '["landlock"]' : "undefined"} });
      console.log((await sandbox.run({ language: "python", code: "import os; print(os.getppid())" })).stdout);`;
    const args = ["--import", "tsx", "--input-type=module", "-e", script];
    const { stdout } = await promisify(execFile)(process.execPath, args, {
      cwd: root,
      env: { ...process.env, TMPDIR: folder },
    });
    expect(Number(stdout)).toBeGreaterThan(0);
    await expect.poll(() => statOf(Number(stdout)), patiently).toBeUndefined();
    expect(readdirSync(folder).filter((name) => name.startsWith("d2gym"))).toEqual([]);
  });

  it("refuses to run unconfined, or without Python", async () => {
    await expect(openProcessSandbox({ workers: 1, methods: [] })).rejects.toThrow(
      /neither user namespaces nor Landlock/,
    );
    vi.stubEnv("D2GYM_PYTHON", "no-such-python");
    await expect(openSandbox("python", { sandbox: "process" })).rejects.toThrow(
      /no-such-python was not found/,
    );
  });

  it("fails the self-test of a sandbox that passes everything", async () => {
    const generous = { language: "python", test: async () => ({ status: "correct", reason: "" }) };
    await expect(selfTest(generous, "python")).rejects.toThrow(/judged a wrong program "correct"/);
  });
});
