import { describe, expect, test } from "vitest";
import { digest } from "../../../core/hash.js";
import { Rng } from "../../../core/rng.js";
import { questionOf } from "../../../core/task.js";
import { splitOf } from "../../../envs/define.js";
import { findEnv } from "../../../envs/registry.js";
import { calibrate, check, defineEdit, resolveEnv, synth, train } from "../../../index.js";
import { slow } from "../../support/slow.js";
import { fileOf, scratch, solve, wordProblems } from "./support.js";

const rows = wordProblems(60);
const file = fileOf(rows);
const env = await resolveEnv(`vary:${file}`);
const answerOf = ({ check }) => Number(check.options?.[check.gold.charCodeAt(0) - 65] ?? check.gold);

describe("variants of word problems", () => {
  test("every label is what a reader of the prompt finds", async () => {
    const tasks = await env.tasks({ split: "train", levels: [1, 2, 3, 4, 5, 6, 7, 12], count: 400 });
    expect(tasks.filter((task) => solve(questionOf(task.prompt)) !== answerOf(task))).toEqual([]);
    const edits = new Set(tasks.flatMap(({ origin }) => origin.edits));
    expect([...edits].sort()).toEqual(["backwards", "chain", "cloze", "hint", "options", "renumber"]);
  });

  test("each level from 6 adds a problem, and a level that cannot be reached is refused", async () => {
    for (const task of await env.tasks({ levels: [5, 6, 7, 9], count: 40 }))
      expect(task.origin.others ?? []).toHaveLength(task.level - 5);
    const lone = await resolveEnv(`vary:${fileOf([{ ...rows[0], split: undefined }])}`);
    expect(lone.levels).toEqual([1, 2, 3, 4, 5]);
    await expect(lone.tasks({ levels: [7] })).rejects.toThrow(/no edit fits .* at level 7/);
  });

  test.each(["train", "test"])("a %s variant is made of that split's anchors alone", async (split) => {
    const tasks = await env.tasks({ split, count: 140 });
    const used = new Set(tasks.flatMap(({ origin }) => [origin.anchor, ...(origin.others ?? [])]));
    expect([...used].sort()).toEqual(rows.flatMap((row) => (row.split === split ? row.id : [])).sort());
  });

  test("a question that is in both splits is no training anchor", async () => {
    const leaky = await resolveEnv(`vary:${fileOf([...rows, { ...rows[0], id: "copy", split: "train" }])}`);
    expect(leaky.anchors("train").map(({ id }) => id)).not.toContain("copy");
  });

  test("a released address keeps its task", async () => {
    expect(digest(await env.tasks({ count: 70 }))).toMatchInlineSnapshot(`"4e782b52205e4efb"`);
  });
});

describe("where it is used", () => {
  const unsplit = fileOf(rows.map(({ split: _, ...row }) => row));

  slow("check passes, with two splits, one or none", async () => {
    const testOnly = fileOf(rows.map((row) => ({ ...row, split: "test" })));
    for (const path of [file, testOnly, unsplit])
      expect((await check(await resolveEnv(`vary:${path}`), { count: 20 })).problems).toEqual([]);
  });

  test("calibrate measures it by level", async () => {
    const { levels } = await calibrate(env, { model: "baseline:reference", levels: [1, 7], count: 3 });
    expect(levels.map(({ passRate }) => passRate)).toEqual([1, 1]);
  });

  test("synth keeps each variant's anchor and edits", async () => {
    const policy = {
      generate: async ({ messages, seed }) => ({
        text: `\\boxed{${seed % 5 < 2 ? solve(questionOf(messages)) : -1}}`,
        finishReason: "stop",
      }),
    };
    const out = scratch();
    await synth(env, { model: "two-in-five", policy, levels: [4], count: 2, out });
    const [{ origin }] = await (await resolveEnv(`${out}/tasks.jsonl`)).tasks();
    expect(origin).toMatchObject({ anchor: expect.stringMatching(/^p\d+$/), edits: ["renumber"] });
    expect(origin.samples).toBeGreaterThan(0);
  });

  test("a set without splits holds out whole anchors", async () => {
    const carved = await (await resolveEnv(`vary:${unsplit}`)).holdOut(0.2);
    const ids = (split) => carved.anchors(split).map(({ id }) => id);
    expect([
      ids("train").length,
      ids("test").length,
      new Set([...ids("train"), ...ids("test")]).size,
    ]).toEqual([48, 12, 60]);
  });

  test("a wrapper's variants are wrapped too", async () => {
    const played = await resolveEnv(`tool:vary:${file}`);
    expect(played.variant(played.anchors("train")[0], 4, new Rng(1)).episode.kind).toBe("tool");
  });

  test("a name from the network reaches no file", async () => {
    expect(await findEnv(`vary:${file}`)).toBeUndefined();
    expect(await findEnv("tool:tool:vary:math/gcd")).toBeUndefined();
    expect(await findEnv("vary+hint:math/gcd")).toBeUndefined();
    expect((await findEnv("vary:math/sort-digits")).id).toBe("vary:math/sort-digits@1");
  });
});

describe("bad input", () => {
  test("a set that no edit fits says so, and what was tried", async () => {
    const path = fileOf([{ question: "Is Paris in France?", answer: "yes", check: "text" }]);
    await expect(resolveEnv(`vary:${path}`)).rejects.toThrow(
      /no edit fits any task of tasks.jsonl.*chain, .*renumber/,
    );
  });

  test("a missing split, an unknown edit and a second vary are refused", async () => {
    const testOnly = await resolveEnv(`vary:${fileOf(rows.map((row) => ({ ...row, split: "test" })))}`);
    await expect(testOnly.tasks({ split: "train" })).rejects.toThrow("has no train split");
    await expect(resolveEnv(`vary+hnit:${file}`)).rejects.toThrow('unknown edit "hnit"');
    await expect(resolveEnv(`vary:vary:${file}`)).rejects.toThrow("varied already");
  });
});

describe("a user's edit", () => {
  defineEdit({
    id: "me/reverse",
    summary: "Reverses the digits",
    apply({ prompt, check }) {
      if (check.kind !== "exact") return undefined;
      const content = `${[...prompt[1].content.slice(0, -1)].reverse().join("")}=`;
      return { prompt: prompt.with(1, { role: "user", content }), check, edits: ["me/reverse", "me/twice"] };
    },
  });

  test("adds no prose, and never lands on a question of the other split", async () => {
    const tasks = await (await resolveEnv("vary+me/reverse+hint+options:math/sort-digits")).tasks({
      split: "train",
    });
    for (const task of tasks) {
      expect(task.prompt[1].content).toMatch(/^\d+=$/);
      expect([task.origin.edits.join(), splitOf(task)]).toEqual(["me/reverse,me/twice", "train"]);
    }
  });

  test("can be trained on", async () => {
    const config = {
      env: "vary+me/reverse:math/sort-digits",
      recipe: "sft",
      steps: 1,
      pool: 8,
      warmStart: false,
    };
    expect((await train({ ...config, heldOut: { count: 2, samples: 1 } }, { out: scratch() })).updates).toBe(
      1,
    );
  });

  test("is named when it fails", async () => {
    const apply = ({ id }) => (id === "bad" ? { prompt: "No check" } : undefined);
    defineEdit({ id: "me/broken", summary: "Forgets the check", apply });
    const path = fileOf([{ id: "bad", question: "Why?", answer: "x" }]);
    await expect(resolveEnv(`vary:${path}`)).rejects.toThrow("the edit me/broken failed on task bad");
    expect(() => defineEdit({ id: "hint", summary: "Mine", apply })).toThrow("already an edit");
  });
});
