import { spawnSync } from "node:child_process";
import { afterAll, describe, expect, it } from "vitest";
import { humanEvalLayout } from "../../../envs/datasets/code/humaneval.js";
import { createCodeGrader } from "../../../verifiers/code/index.js";
import { slow } from "../../support/slow.js";
import { CALLBACK_CASES } from "./javascript-callbacks.js";
import { javascriptCases } from "./javascript-cases.js";
import { javascriptChecks } from "./javascript-checks.js";

for (const sandbox of ["isolate", "docker"]) {
  describe.skipIf(sandbox === "docker" && !process.env.D2GYM_TEST_DOCKER)(
    `JavaScript replies in ${sandbox}`,
    () => {
      const grader = createCodeGrader({ sandbox, workers: 1 });
      afterAll(() => grader.close());

      async function expectVerdict(check, reply, status, reason = /./) {
        const verdict = await grader.grade(check, reply);
        expect(verdict.status, verdict.reason).toBe(status);
        expect(verdict.reason).toMatch(reason);
      }

      it.each(javascriptCases)("%s", (kind, row, reply, status, reason) => {
        const limits = kind === "endless loop" ? { cpuSeconds: 0.3 } : { memoryMb: 128 };
        return expectVerdict({ ...humanEvalLayout.toTask(row, "row").check, limits }, reply, status, reason);
      });

      it.each(CALLBACK_CASES)("callbacks: $what", async ({ tests, right, wrong, cheats = [] }) => {
        const check = { kind: "tests", language: "javascript", entryPoint: "f", tests };
        await expectVerdict(check, `const f = ${right};`, "correct");
        for (const program of [...wrong, ...cheats])
          await expectVerdict(check, `const f = ${program};`, "wrong");
      });

      it.each(javascriptChecks)("%s", (_, check, reply, status, reason) =>
        expectVerdict(check, reply, status, reason),
      );
    },
  );
}

slow.each(CALLBACK_CASES)(
  "Node itself passes the same programs, and pays the cheats: $what",
  ({ tests, right, wrong, cheats = [] }) => {
    const passes = (program) => {
      const script = `const assert = require("assert"); const f = ${program}; (async () => { ${tests} })();`;
      return spawnSync(process.execPath, ["-e", script]).status === 0;
    };
    expect([right, ...cheats, ...wrong].filter(passes)).toEqual([right, ...cheats]);
  },
);
