import { afterAll, afterEach, describe, expect, it, vi } from "vitest";
import { validateTask } from "../../../core/task.js";
import { taskFromRow } from "../../../envs/datasets/layouts.js";
import { createGrader, jobsOf } from "../../../verifiers/grader.js";
import { scriptToolChain } from "../../../verifiers/languages/script-tool-chain.js";
import { hasDocker, onLinux } from "../sandbox/support.js";
import {
  cpp,
  divisor,
  guessing,
  python,
  SEARCH,
  SEARCH_CPP,
  SEARCH_JS,
  TESTLIB_CHECKER,
  TESTLIB_INTERACTOR,
} from "./jury-programs.js";

const grader = createGrader({ workers: 2 });
afterAll(() => grader.close());
afterEach(() => vi.unstubAllEnvs());

const ECHO = "print(input())";
const taskOf = (check, reference?) =>
  validateTask({ id: "t", env: "test", prompt: [{ role: "user", content: "?" }], check, reference }, "task");

async function expectVerdict(task, code, status, reason = /./, by = grader) {
  const verdict = await by.grade(task, `\`\`\`${task.check.language}\n${code}\n\`\`\``);
  expect(verdict, verdict.reason).toMatchObject({ status, reason: expect.stringMatching(reason) });
}

describe.skipIf(!onLinux)("a checker", () => {
  it.each([
    [ECHO, "correct", /2 of 2/],
    ["print(int(input()) - 1)", "wrong", /case 1 of 2.*11 is no divisor/],
    ["print(input()); exit(1)", "wrong", /exited with code 1/],
    ["input(); print('two')", "limit", /checker crashed: ValueError/],
    ["input(); print(99)", "error", /exit code 3/],
    ["input(); print(open('answer.txt').read())", "wrong", /FileNotFoundError/],
    ["f = lambda n: n and f(n - 1)\nprint(int(input()) + f(5000))", "correct", /2 of 2/],
  ])("finds %j %s", (code, status, reason) => expectVerdict(taskOf(divisor), code, status, reason));

  it("that a reply makes fail gives that reply 0, if the reference passes", () =>
    expectVerdict(taskOf(divisor, ECHO), "input(); print(99)", "limit", /exit code 3/));

  it("judges JavaScript too, and counts the cases that pass", async () => {
    const verdict = await grader.grade(taskOf({ ...divisor, language: "javascript" }), "console.log(7)");
    expect(verdict).toMatchObject({ status: "wrong", partial: 0.5 });
  });

  it.each([
    ["python", "accept = lambda _, said, __: (int(said) == 2, 'why')", (n) => `print(${n})`],
    ["javascript", "const accept = (_, said) => [said == 2, 'why']", (n) => `console.log(${n})`],
  ])("in %s may give a reason beside its no", async (language, checker, printing) => {
    const task = taskOf({ ...divisor, language, checker, cases: divisor.cases.slice(0, 1) });
    await expectVerdict(task, printing(2), "correct");
    await expectVerdict(task, printing(5), "wrong");
  });

  it.each([
    ["python", "accept = lambda _, got, want: got == want or 'WA'", "def f(): return 2"],
    ["javascript", "const accept = (_, got, want) => got === want || 'WA'", "function f() { return 2; }"],
  ])("of a function in %s pays nothing when it says no in a word", (language, checker, reply) => {
    const cases = [{ args: "", expected: "1" }];
    const task = taskOf({ kind: "cases", language, entryPoint: "f", cases, checker });
    return expectVerdict(task, reply, "error", /not text/);
  });

  it("needs no expected output, and then an empty one does not pass", async () => {
    const checker = python("import sys\nsys.exit(open(sys.argv[1]).read() != open(sys.argv[2]).read())");
    const task = taskOf({ ...divisor, checker, cases: [{ input: "12\n", output: "" }] });
    await expectVerdict(task, ECHO, "correct");
    await expectVerdict(task, "input(); print(end='')", "wrong");
  });
});

describe.skipIf(!onLinux)("an interactor", () => {
  it.each([
    [SEARCH, "correct", /2 of 2/],
    ["for n in range(1, 101):\n    print(n, flush=True)\n    input()", "wrong", /too many guesses/],
    ["print(1); input()", "wrong", /ended before the dialogue did/],
    ["print(1 // 0); input()", "wrong", /ZeroDivisionError/],
    [`${SEARCH}\nexit(1)`, "wrong", /exited with code 1/],
    ["print(open('input.txt').read()); input()", "wrong", /FileNotFoundError/],
    ["import sys\nprint(50)\nsys.stdin.readline()", "limit", /is its output flushed/],
    ["print(1); input()\nwhile True: pass", "limit", /1 s of CPU/],
    ["print('fifty'); input()", "error", /interactor crashed: ValueError/],
  ])("finds %j %s", (code, status, reason) => expectVerdict(taskOf(guessing), code, status, reason));

  it("that a reply crashes gives that reply 0, if the reference passes", () =>
    expectVerdict(taskOf(guessing, SEARCH), "print('fifty'); input()", "limit", /crashed/));

  it("that has rejected a program does not wait for it", { timeout: 30_000 }, () =>
    expectVerdict(
      taskOf({ ...guessing, limits: { cpuSeconds: 100 } }),
      "while True: print(1, flush=True)",
      "wrong",
    ),
  );

  it("talks with JavaScript", () =>
    expectVerdict(taskOf({ ...guessing, language: "javascript" }), SEARCH_JS, "correct"));

  it("is refused an interpreter that cannot start, which would fail every program", async () => {
    const broken = ["/bin/sh", "-c", "echo no libnode >&2; exit 127"];
    const opening = scriptToolChain(await jobsOf(grader), { name: "javascript" }, broken, "main.js");
    await expect(opening).rejects.toThrow(/does not start in the sandbox: no libnode/);
  });

  it("leaves its log to a checker", async () => {
    const within = (most) =>
      taskOf({ ...guessing, checker: `accept = lambda _, log, __: (int(log) <= ${most}, "too many")` });
    await expectVerdict(within(7), SEARCH, "correct");
    await expectVerdict(within(6), SEARCH, "wrong", /case 2 of 2/);
  });
});

describe.skipIf(!onLinux)("a broken check is set aside, and gives no reward", () => {
  it.each([
    [{ ...divisor, checker: python("def (") }, /SyntaxError/],
    [{ ...divisor, checker: python("undefined_name") }, /NameError/],
    [{ ...divisor, checker: python("exit(1)") }, /expected output of case 1, the checker rejects/],
    [{ ...divisor, checker: python("exit(42)") }, /exit code 42/],
    [{ ...divisor, checker: python("exit(7)") }, /gives points/],
    [{ ...divisor, checker: python("print('bad')") }, /accepts an empty output/],
    [
      { ...divisor, checker: python("import sys\nprint(int(int(open(sys.argv[2]).read()) == 2))") },
      /must answer by its exit code/,
    ],
    [{ ...divisor, tolerance: 0.1 }, /"tolerance" has no effect/],
    [{ ...divisor, checker: "def accept(*texts): return texts[3]" }, /IndexError/],
    [{ ...divisor, language: "javascript", checker: "const accept = () => null.x" }, /TypeError/],
    [{ ...divisor, checker: "accept = lambda *texts: 'WA'" }, /not text/],
    [{ ...divisor, checker: "accept = lambda *texts: (0, 'why')" }, /not text/],
    [{ ...divisor, language: "javascript", checker: "const accept = () => 'WA'" }, /not text/],
    [{ ...guessing, interactor: python("open('nowhere')") }, /FileNotFoundError/],
    [{ ...guessing, interactor: python("") }, /accepts a program that says nothing/],
  ])("case %#", async (check, reason) => {
    const task = taskOf(check);
    expect((await grader.prepare([task])).setAside).toEqual([
      { id: "t", reason: expect.stringMatching(reason) },
    ]);
    await expectVerdict(task, check.language === "python" ? ECHO : "console.log(2)", "error", reason);
  });

  it("a checker of an interactor's log that answers in a word", () =>
    expectVerdict(
      taskOf({ ...guessing, checker: "accept = lambda *texts: 'WA'" }),
      SEARCH,
      "error",
      /not text/,
    ));

  it("an interactor that the reference does not pass", () =>
    expectVerdict(
      taskOf({ ...guessing, interactor: python("exit(1)") }, SEARCH),
      SEARCH,
      "error",
      /reference/,
    ));

  it("but sound ones are kept", async () => {
    const tasks = [taskOf(divisor), taskOf(guessing), taskOf(guessing, SEARCH)];
    expect((await grader.prepare(tasks)).setAside).toEqual([]);
  });
});

it("a row's checker in another convention sets the task aside", () => {
  const row = { description: "?", public_tests: divisor.cases, generated_checker: "print(1)" };
  expect(taskFromRow(row, "row").check.setAside).toMatch(/generated_checker/);
});

describe.skipIf(!process.env.D2GYM_TESTLIB)("in C++, with testlib itself", { timeout: 300_000 }, () => {
  const row = { description: "?", test_cases: divisor.cases, checker: TESTLIB_CHECKER };

  it("a row's checker is built, recorded and obeyed", async () => {
    const task = taskOf(taskFromRow(row, "row").check);
    const { setAside, tools } = await grader.prepare([task]);
    expect([setAside, tools.testlib["testlib.h"]]).toEqual([[], expect.stringMatching(/^0\.9\./)]);
    await expectVerdict(task, ECHO, "correct");
    await expectVerdict(task, "input(); print(11)", "wrong", /wrong answer 11 is no divisor/);
    await expectVerdict(task, "input(); print('two')", "wrong", /wrong output format/);
    await expectVerdict(task, "print(input(), 1)", "wrong", /Extra information/);
    await expectVerdict(task, "input(); print(97)", "wrong", /points 0.5/);
    await expectVerdict(task, "input(); print(98)", "wrong", /partially correct/);
    await expectVerdict(task, "input(); print(99)", "error", /better than the jury/);
  });

  it("an interactor talks with C++", async () => {
    const task = taskOf({ ...guessing, language: "cpp", interactor: cpp(TESTLIB_INTERACTOR) });
    await expectVerdict(task, SEARCH_CPP, "correct");
    await expectVerdict(task, SEARCH_CPP.replace("fflush(stdout);", ""), "limit", /flushed/);
    await expectVerdict(task, SEARCH_CPP.replace("low + high", "2 * low"), "wrong", /too many guesses/);
  });

  it("a compiled program's `accept` function is Python", async () => {
    const task = taskOf({
      ...divisor,
      language: "cpp",
      checker: "accept = lambda n, said, _: said.strip() in (n.strip(), '2', '5')",
    });
    const echo = '#include <cstdio>\nint main() { int n; scanf("%d", &n); printf("%d", n); }';
    await expectVerdict(task, echo, "correct");
    await expectVerdict(task, echo.replace('"%d", n', '"%d", -n'), "wrong");
  });

  it("a checker that does not compile is broken", () =>
    expectVerdict(taskOf({ ...divisor, checker: cpp("int main() { oops }") }), ECHO, "error", /oops/));

  it("without testlib.h, a run is refused", async () => {
    vi.stubEnv("D2GYM_TESTLIB", "");
    const task = taskOf({ ...divisor, checker: cpp('#include "testlib.h"') });
    await expect(grader.prepare([task])).rejects.toThrow(/D2GYM_TESTLIB/);
    await expectVerdict(task, ECHO, "error", /D2GYM_TESTLIB/);
  });
});

it.skipIf(!hasDocker)("both work under docker", { timeout: 120_000 }, async ({ onTestFinished }) => {
  const inDocker = createGrader({ sandbox: "docker", workers: 1 });
  onTestFinished(() => inDocker.close());
  await expectVerdict(taskOf(divisor), ECHO, "correct", /./, inDocker);
  await expectVerdict(taskOf(guessing), SEARCH, "correct", /./, inDocker);
});
