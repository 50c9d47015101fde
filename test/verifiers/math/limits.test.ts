import { expect, test } from "vitest";
import { hostileInputs } from "../../../benchmarks/perf/math/hostile.js";
import { gradeAnswer, MAX_REPLY_LENGTH } from "../../../verifiers/answers.js";
import { slow } from "../../support/slow.js";

slow("hostile replies earn nothing, under every check", () => {
  for (const { name, gold, reply } of hostileInputs()) {
    expect(gradeAnswer({ kind: "math", gold }, reply).reward, name).toBe(0);
    if (reply.length > 10_000) continue;
    expect(gradeAnswer({ kind: "math", gold }, reply, { preset: "strict" }).reward, name).toBe(0);
    expect(gradeAnswer({ kind: "text", gold }, reply).reward, name).toBe(0);
    expect(gradeAnswer({ kind: "choice", gold: "J" }, reply).reward, name).toBe(0);
  }
});

test.each([
  ["\\boxed{9^{9^{9^9}}}", /too large/],
  ["\\boxed{(10^{10})!}", /too large/],
  ["\\boxed{\\sum_{n=1}^{10^8} n^2}", /too much work/],
  [`\\boxed{${"(".repeat(200)}5${")".repeat(200)}}`, /nested more than/],
  [`\\boxed{${"1+".repeat(3000)}1}`, /answer is longer than 2000/],
  [`${" ".repeat(MAX_REPLY_LENGTH)}\\boxed{5}`, /reply is longer than/],
])("past a bound, the verdict names it (%#)", (reply, reason) => {
  expect(gradeAnswer({ kind: "math", gold: "5" }, reply)).toMatchObject({
    status: "limit",
    reward: 0,
    reason: expect.stringMatching(reason),
  });
});

test("a right answer after a megabyte of working is found", () => {
  expect(
    gradeAnswer({ kind: "math", gold: "5" }, `${"1 + 2 = 3, and so on. ".repeat(50_000)}\\boxed{5}`).reward,
  ).toBe(1);
});
