import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { jsonLines, runCli } from "../support/cli.js";
import { folderOf } from "../support/files.js";
import { serveModels } from "../support/questioner-models.js";
import { slow } from "../support/slow.js";

const LEAKED =
  "A ferry carries 48 cars on each of its 13 crossings. How many cars does Nadia count that day?";
const files = {
  "bench.jsonl": [{ id: "ferry", question: LEAKED, answer: "624" }],
  "train.jsonl": [
    { id: "good", question: "What is 20 + 22?", answer: "42" },
    { id: "mislabelled", question: "What is 30 + 33?", answer: "64" },
    { id: "<b>", question: `<script>alert(1)</script> ${LEAKED}`, answer: "624" },
    { id: "slip", question: "What is 5 + 7?", answer: "13", solution: "It is \\boxed{12}." },
  ],
};

slow("--out holds the tasks that no problem concerns, and the evidence as text", async () => {
  const cwd = folderOf(files);
  const args = ["check", "train.jsonl", "--against", "bench.jsonl", "--out", "audit", "--json"];
  const { status, stdout } = await runCli(args, { cwd });
  expect(status).toBe(1);
  expect(JSON.parse(stdout).problems).toMatchObject([
    { kind: "contradicts-solution", tasks: ["slip"] },
    { kind: "contaminated", tasks: ["<b>"], copies: { env: "bench.jsonl", task: "ferry" } },
  ]);
  const read = (name) => readFileSync(join(cwd, "audit", name), "utf8");
  expect(jsonLines(read("tasks.jsonl")).map(({ id }) => id)).toEqual(["good", "mislabelled"]);
  expect(read("report.html")).toContain("&#60;script&#62;alert(1)");
  expect(read("report.html")).not.toContain("<script>");

  const [again, clean, ontoItself] = await Promise.all([
    runCli(args, { cwd }),
    runCli(["check", "audit/tasks.jsonl", "--against", "bench.jsonl"], { cwd }),
    runCli(["check", "audit/tasks.jsonl", "--out", "audit"], { cwd }),
  ]);
  expect([again.stdout, clean.status, ontoItself.status]).toEqual([stdout, 0, 2]);
});

test("someone else's tasks.jsonl is not written over", async () => {
  const cwd = folderOf({ ...files, "mine/tasks.jsonl": "precious" });
  expect((await runCli(["check", "train.jsonl", "--out", "mine"], { cwd })).status).toBe(2);
  expect(readFileSync(join(cwd, "mine/tasks.jsonl"), "utf8")).toBe("precious");
});

slow("--model lists suspects, and asks nothing again under the same --out", async () => {
  const { baseUrl, requests } = await serveModels({
    adder({ user, rng }) {
      const sum = /(\d+) \+ (\d+)/.exec(user);
      return `\\boxed{${sum ? Number(sum[1]) + Number(sum[2]) : rng.int(0, 500)}}`;
    },
  });
  const cwd = folderOf(files);
  const args = [
    "check",
    "train.jsonl",
    "--model",
    "adder",
    "--base-url",
    baseUrl,
    "--out",
    "audit",
    "--json",
  ];
  const { suspects } = JSON.parse((await runCli(args, { cwd })).stdout);
  expect(suspects).toMatchObject([
    { task: "mislabelled", gold: "64", answer: "63", votes: 8 },
    { task: "slip", gold: "13", answer: "12", votes: 8 },
  ]);
  // Three right replies clear a task.
  expect(requests).toHaveLength(3 + 3 * 8);
  expect(JSON.parse((await runCli(args, { cwd })).stdout).suspects).toEqual(suspects);
  expect(requests).toHaveLength(3 + 3 * 8);
});

test("a model that cannot be asked fails the audit, and does not clear the tasks", async () => {
  const { baseUrl } = await serveModels({ locked: () => 401 });
  const cwd = folderOf(files);
  const args = ["check", "train.jsonl", "--model", "locked", "--base-url", baseUrl, "--out", "audit"];
  const { status, stdout, stderr } = await runCli(args, { cwd });
  expect([status === 0, stdout, existsSync(join(cwd, "audit/tasks.jsonl"))]).toEqual([false, "", false]);
  expect(stderr).toContain("401");
});

test.each([
  [["train.jsonl", "--samples", "4"], "--samples needs --model"],
  [["--against", "bench.jsonl", "train.jsonl"], "name what to check before --against"],
])("check %j is refused", async (args, message) => {
  const { status, stderr } = await runCli(["check", ...args], { cwd: folderOf(files) });
  expect(status).toBe(2);
  expect(stderr).toContain(message);
});
