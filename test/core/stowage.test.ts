import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { evaluate } from "../../benchmarks/runs/evaluate.js";
import { createStowage, isStowed } from "../../core/stowage.js";
import { protocolOf } from "../../core/summary.js";
import { openTaskFile } from "../../envs/datasets/file.js";
import { createGrader } from "../../verifiers/grader.js";
import { scratch } from "../support/cli.js";
import { slow } from "../support/slow.js";

afterEach(() => vi.unstubAllEnvs());

const long = (text) => text.repeat(2000);

test("a stowed value reads as it did, key for key", () => {
  const stow = createStowage(0);
  const bulky = fc.oneof(fc.string({ unit: "binary", minLength: 1 }).map(long), fc.jsonValue());
  const keys = fc.oneof(fc.string(), fc.constant("__proto__"));
  const records = fc.dictionary(keys, fc.oneof(bulky, fc.array(bulky), fc.dictionary(keys, bulky)), {
    maxKeys: 4,
  });
  fc.assert(
    fc.property(records, (record) => {
      const value = JSON.parse(JSON.stringify({ ...record, text: long("\ud83d") }));
      const stowed = stow(stow(value));
      expect(isStowed(stowed)).toBe(true);
      expect(JSON.stringify(stowed)).toBe(JSON.stringify(value));
    }),
    { seed: 1, numRuns: 60 },
  );
});

test("a small data set stays as it is, a stowed field can be replaced, and no file is left", () => {
  const folder = scratch();
  vi.stubEnv("TMPDIR", folder);
  const stow = createStowage(3000);
  const [first, second] = [{ text: long("a") }, { text: long("b"), other: long("c") }];
  expect(stow(first)).toBe(first);
  const stowed = stow(second);
  stowed.text = "short";
  expect({ ...stowed }).toEqual({ text: "short", other: long("c") });
  expect(readdirSync(folder)).toEqual([]);
});

test("a temporary folder that fails is named", () => {
  vi.stubEnv("TMPDIR", join(scratch(), "absent"));
  expect(() => createStowage(0)({ text: long("a") })).toThrow(/kept in .*absent.*set TMPDIR/);
});

slow("a file past the allowance is graded and resumed like any other", async () => {
  const written = Array.from({ length: 14 }, (_, n) => ({
    id: `${n}`,
    env: "large",
    prompt: [{ role: "user", content: `${n}` }],
    check: {
      kind: "stdio",
      language: "python",
      cases: [{ input: `${n} `.padEnd(2 ** 21, "x"), output: `${n}` }],
    },
  }));
  const [path, out] = [join(scratch(), "tasks.jsonl"), scratch()];
  writeFileSync(path, written.map((task) => JSON.stringify(task)).join("\n"));
  const tasks = await (await openTaskFile(path)).tasks();
  expect(isStowed(tasks[13].check)).toBe(true);
  expect(protocolOf(tasks, {})).toBe(protocolOf(written, {}));

  const grader = createGrader({ workers: 1 });
  const policy = {
    generate: async () => ({ text: "print(int(input().split()[0]) % 13)", finishReason: "stop" }),
  };
  const run = () => evaluate({ tasks, policy, grader, model: "m", out });
  expect((await run()).statuses).toMatchObject({ correct: 13, wrong: 1 });
  expect((await run()).reused).toBe(14);
  await grader.close();
});
