import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "vitest";
import { Rng } from "../../../core/rng.js";
import { questionLayout } from "../../../envs/datasets/question-layout.js";

// These files are shared among tests, so they last until the last one ends.
const parent = mkdtempSync(join(tmpdir(), "d2gym-edits-"));
afterAll(() => rmSync(parent, { recursive: true, force: true }));

export const scratch = () => mkdtempSync(join(parent, "files-"));

export function fileOf(rows, name = "tasks.jsonl") {
  const path = join(scratch(), name);
  writeFileSync(path, rows.map((row) => JSON.stringify(row)).join("\n"));
  return path;
}

export const anchorOf = (question, answer) => ({
  ...questionLayout.toTask({ question, answer }, "a test"),
  id: "0",
  env: "test",
});

/** Word problems in GSM8K's style, which `solve` can answer from their text. */
export function wordProblems(count) {
  const rng = new Rng("word problems");
  return Array.from({ length: count }, (_, index) => {
    const [crates, each, sold] = [rng.int(13, 23), rng.int(32, 49), rng.int(61, 99)];
    return {
      id: `p${index}`,
      split: index % 3 === 0 ? "test" : "train",
      question: `Farm F${index} fills ${crates} crates with ${each} plums each, and sells ${sold} plums. How many plums are left?`,
      answer: `It picks <<${crates}*${each}=${crates * each}>>${crates * each} plums.\nSo ${crates * each}-${sold}=<<${crates * each}-${sold}=${crates * each - sold}>>${crates * each - sold} are left.\n#### ${crates * each - sold}`,
    };
  });
}

/** Reads a variant of those problems as a solver would, and shares no code with the edits. */
export function solve(text) {
  let answer = 0;
  for (const part of text.split(/^Problem \d+\. /m).filter(Boolean)) {
    const [, letter, sign, gap = 0] =
      /Let (\w) be the number that answers Problem \d+(?:, (\w+) (\d+))?/.exec(part) ?? [];
    const known = (word) => (word === letter ? answer + (sign === "minus" ? -gap : +gap) : Number(word));
    const numbers = /fills (\w+) crates with (\w+) plums each, and sells (\w+)/
      .exec(part)
      .slice(1)
      .map(known);
    const left = known(/that question is (\w+)/.exec(part)?.[1]);
    const [crates, each, sold] = numbers;
    const unknowns = [(left + sold) / each, (left + sold) / crates, crates * each - left];
    answer = unknowns[numbers.findIndex(Number.isNaN)] ?? crates * each - sold;
  }
  return answer + Number(/Add (\d+) to that/.exec(text)?.[1] ?? 0);
}
