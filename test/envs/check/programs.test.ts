import { afterAll, describe, expect, test } from "vitest";
import { check } from "../../../envs/check/index.js";
import { severalOutputsFinding } from "../../../envs/check/several-outputs.js";
import { defineEnv } from "../../../envs/define.js";
import { resolveEnv } from "../../../envs/registry.js";
import { createGrader } from "../../../verifiers/grader.js";
import { scratch } from "../../support/cli.js";
import { saved } from "../../support/files.js";
import { slow } from "../../support/slow.js";

const grader = createGrader();
afterAll(() => grader.close());

const fenced = (code, language) => `\`\`\`${language}\n${code}\n\`\`\``;
const taskOf = (content, check, code) => ({
  id: "a",
  env: "programs",
  prompt: [{ role: "user", content }],
  check,
  reference: code && fenced(code, check.language),
});
const audit = async (task, options) =>
  check(await resolveEnv(saved("tasks.jsonl", [task])), { grader, ...options });

const CAP = "Write cap(n), which returns n, or 10 if n is larger.";
const PYTHON_CAP = "def cap(n):\n    if n > 10:\n        return 10\n    return n";
const pythonTests = (tests) => ({ kind: "tests", language: "python", entryPoint: "cap", tests });
const cases = (...pairs) => pairs.map(([input, output]) => ({ input, output }));

describe("weak-tests", () => {
  test.each([
    ["asserts", pythonTests("assert cap(3) == 3\nassert cap(4) == 4"), PYTHON_CAP],
    [
      "pytest's functions",
      pythonTests("def test_small():\n    assert cap(3) == 3\n    assert cap(4) == 4"),
      PYTHON_CAP,
    ],
    ["a constant", pythonTests("assert cap(30) == 10\nassert cap(12) == 10"), PYTHON_CAP],
    [
      "JavaScript cases",
      {
        kind: "cases",
        language: "javascript",
        entryPoint: "cap",
        cases: [
          { args: "3", expected: "3" },
          { args: "4", expected: "4" },
        ],
      },
      "function cap(n) {\n  if (n > 10) return 10;\n  return n;\n}",
    ],
    [
      "JavaScript asserts",
      {
        kind: "tests",
        language: "javascript",
        entryPoint: "cap",
        tests: "console.assert(cap(3) === 3)\nconsole.assert(cap(4) === 4)",
      },
      "function cap(n) {\n  if (n > 10) return 10;\n  return n;\n}",
    ],
    [
      "standard input",
      { kind: "stdio", language: "python", cases: cases(["2\n", "2\n"], ["9\n", "9\n"]) },
      "n = int(input())\nif n > 10:\n    n = 10\nprint(n)",
    ],
  ])(
    "%s: the weak program passes, and fails the stronger tests, which the reference passes",
    async (_, weak, code) => {
      const [task, out] = [taskOf(CAP, weak, code), scratch()];
      const { problems } = await audit(task, { out });
      expect(problems).toMatchObject([{ kind: "weak-tests", tasks: ["a"] }]);
      const program = fenced(Object.values(problems[0].evidence)[0], weak.language);
      const [stronger] = await (await resolveEnv(`${out}/stronger-tests.jsonl`)).tasks();
      const verdicts = await Promise.all([
        grader.grade(task, program),
        grader.grade(stronger, program),
        grader.grade(stronger, task.reference),
      ]);
      expect(verdicts.map(({ status }) => status)).toEqual(["correct", "wrong", "correct"]);
    },
  );

  test("a mutant that is another right program is no finding", async () => {
    const tests = [1, 9, 10, 11, 12, 40].map((n) => `assert cap(${n}) == ${Math.min(n, 10)}`).join("\n");
    const task = taskOf(CAP, pythonTests(tests), PYTHON_CAP);
    const equivalent = fenced(PYTHON_CAP.replace(">", ">="), "python");
    expect((await grader.grade(task, equivalent)).status).toBe("correct");
    expect(await audit(task)).toEqual({ ok: true, problems: [] });
  });

  test("what could not be tried is said", async () => {
    const weak = pythonTests("assert cap(3) == 3\nassert cap(4) == 4");
    const reasonsOf = async (...args) => (await audit(...args)).unexamined.map(({ reason }) => reason).join();
    expect(await reasonsOf(taskOf(CAP, weak))).toContain("there is no reference to make mutants of");
    expect(await reasonsOf(taskOf(CAP, weak, PYTHON_CAP), { mutants: 0 })).toContain("--mutants is 0");
  });
});

describe("several-outputs", () => {
  const stdio = { kind: "stdio", language: "python", cases: cases(["1\n", "YES 0.5\n"]) };
  test.each([
    ["If there are several answers, print any of them.", true],
    ["The lines can be output in any order.", true],
    ["You can print each letter in any case.", true],
    ["An absolute error of 10^{-6} is accepted.", true],
    ["Print YES and any correct colouring.", true],
    ["If there are multiple answers, print the smallest.", false],
    ["Do not print any of the spaces.", false],
    ["You may do the operations in any order. Print the least cost.", false],
  ])("%s", (statement, isOpen) => {
    expect(severalOutputsFinding(taskOf(statement, stdio)) !== undefined).toBe(isOpen);
  });

  test("a check with a checker takes several", () => {
    const check = { ...stdio, checker: "def accept(input, output, expected): return True" };
    expect(severalOutputsFinding(taskOf("If there are several, print any.", check))).toBeUndefined();
  });
});

test("a program that is shown with a bug passes some tests, and that is no pay for junk", async () => {
  const env = await resolveEnv("code/fix-bug-js");
  const [task] = await env.tasks({ levels: [2], count: 1 });
  expect((await grader.grade(task, task.prompt.at(-1).content)).partial).toBeGreaterThan(0);
  expect((await audit(task, { mutants: 0 })).problems).toEqual([]);
});

slow("a generator fails a spot check only if most of its tasks have weak tests", async () => {
  const withWeakLevels = (weakLevels) =>
    defineEnv({
      id: `test/weak-${weakLevels}`,
      summary: "",
      levels: [1, 2, 3],
      generate(rng, level) {
        const step = rng.int(1, 1e6);
        const inputs = level <= weakLevels ? [1] : [1, 2];
        const cases = inputs.map((n) => ({ args: String(n), expected: String(n + step) }));
        return {
          prompt: `Write add(n), which adds ${step}.`,
          check: { kind: "cases", language: "javascript", entryPoint: "add", cases },
          reference: fenced(`const add = (n) => n + ${step};`, "javascript"),
        };
      },
    });
  const [few, options] = [withWeakLevels(1), { grader, mutants: 0 }];
  const rare = await check(few, options);
  expect(rare.problems).toEqual([]);
  expect(rare.unexamined.map(({ reason }) => reason).join()).toContain("in a few tasks only");
  expect((await check(few, { ...options, count: 2 })).problems).toHaveLength(2);
  expect((await check(withWeakLevels(2), options)).problems).toHaveLength(6);
});
