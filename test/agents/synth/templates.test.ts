import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect } from "vitest";
import { writeTemplates } from "../../../agents/synth/templates.js";
import { questionOf } from "../../../core/task.js";
import { createGrader, resolveEnv } from "../../../index.js";
import { fileOf, scratch } from "../../envs/edits/support.js";
import { slow } from "../../support/slow.js";

const grader = createGrader();
afterAll(() => grader.close());

const text = (id) => `Case ${id}: find $\\frac{<<n>>^2}{3}$.`;
const reply = (id, solve, { template = text(id), draw = "rng.randint(5, 60)" } = {}) =>
  `\`\`\`template\n${template}\n\`\`\`\n\`\`\`python\nfrom fractions import Fraction\nORIGINAL = {"n": 2}\ndef draw(rng): return {"n": ${draw}}\ndef solve(n): return ${solve}\n\`\`\``;
const REPLIES = {
  kept: reply("kept", "Fraction(n * n, 3)"),
  // Twice 2 is its square, so only other numbers show the mistake.
  disagrees: reply("disagrees", "Fraction(2 * n, 3)"),
  "another-answer": reply("another-answer", "Fraction(n, 3)"),
  "another-question": reply("other", "Fraction(n * n, 3)"),
  "too-few-variants": reply("too-few-variants", "Fraction(4, 3)"),
  "does-not-run": reply("does-not-run", "n / 0"),
  malformed: "I cannot do that.",
};

const model = join(scratch(), "model.mjs");
writeFileSync(
  model,
  `export const generate = ({ messages }) => {
    const asked = messages.at(-1).content;
    if (messages.length > 1) return ${JSON.stringify(REPLIES)}[/Case ([\\w-]+)/.exec(asked)[1]];
    return "\\\\boxed{" + /(\\d+)\\^2/.exec(asked)[1] ** 2 + "/3}";
  };`,
);

slow(
  "only a template that checks out is kept, it is paid for once, and its variants need no model",
  async () => {
    const rows = Object.keys(REPLIES).map((id) => ({
      id,
      problem: text(id).replace("<<n>>", 2),
      answer: "\\frac43",
      split: "train",
    }));
    const [env, out] = [await resolveEnv(fileOf(rows)), scratch()];
    const result = await writeTemplates(env, { model, out, grader });
    const faults = Object.keys(REPLIES).slice(1);
    expect(result).toMatchObject({
      kept: 1,
      complete: true,
      rejected: Object.fromEntries(faults.map((id) => [id, id])),
    });
    expect(await writeTemplates(env, { model, out, grader, maxRequests: 1 })).toEqual(result);

    const varied = await resolveEnv(`vary:${join(out, "tasks.jsonl")}`);
    expect(varied.splits).toEqual(["train"]);
    for (const task of await varied.tasks({ levels: [4], count: 20 })) {
      const square = /(\d+)\^2/.exec(questionOf(task.prompt))[1] ** 2;
      expect((await grader.grade(task, `\\boxed{${square}/3}`)).status).toBe("correct");
      expect([task.origin.anchor, task.origin.edits, task.meta]).toEqual(["kept", ["template"], undefined]);
    }
  },
);
