import { execFileSync } from "node:child_process";
import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, beforeEach, expect, test, vi } from "vitest";
import { sqlPredictions } from "../../../benchmarks/runs/sql-predictions.js";
import { resolveEnv } from "../../../envs/registry.js";
import { createGrader } from "../../../verifiers/grader.js";
import { runCli } from "../../support/cli.js";
import { dataPath, hasData } from "../../support/data.js";
import { folderOf } from "../../support/files.js";
import { slow } from "../../support/slow.js";

const grader = createGrader();
beforeEach(() => void vi.stubEnv("D2GYM_CACHE", folderOf({})));
afterAll(() => grader.close());

function makeDatabase(path, ...ages) {
  mkdirSync(dirname(path), { recursive: true });
  const script = `CREATE TABLE IF NOT EXISTS pets (age INTEGER); INSERT INTO pets VALUES (${ages.join("), (")});`;
  execFileSync("python3", [
    "-c",
    "import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript(sys.argv[2])",
    path,
    script,
  ]);
}

const COUNT = "SELECT count(*) FROM pets";
const spiderRow = (question, query) => ({
  db_id: "home",
  query,
  query_toks: query.split(" "),
  question,
  sql: { from: {} },
});
const tasksOf = async (name, split = "test") => (await resolveEnv(name)).tasks({ split });

async function score(folder, replies) {
  const { stdout, stderr } = await runCli([
    "score",
    folder,
    "--responses",
    replies,
    "--out",
    folderOf({}),
    "--json",
  ]);
  expect(stdout, stderr).not.toBe("");
  return JSON.parse(stdout);
}

slow("Spider's folder opens as it is, with its test suites and its predictions", async () => {
  const folder = folderOf({
    "dev.json": JSON.stringify([
      spiderRow("How many pets?", COUNT),
      spiderRow("How old is the oldest?", "SELECT max(age) FROM pets"),
    ]),
    "train_spider.json": JSON.stringify([spiderRow("Which ages?", "SELECT age FROM pets")]),
    "train_others.json": JSON.stringify([
      spiderRow("Which ages, once each?", "SELECT DISTINCT age FROM pets"),
    ]),
    "tables.json": JSON.stringify([{ db_id: "home", table_names: ["pets"] }]),
    "dev_gold.sql": `${COUNT}\thome\n`,
  });
  makeDatabase(join(folder, "database/home/home.sqlite"), 1, 2);
  makeDatabase(join(folder, "database/home/home_v1.sqlite"), 1, 2, 7);
  const [task] = await tasksOf(folder);
  expect(task.prompt[0].content).toMatch(/CREATE TABLE pets \(age INTEGER\);[\s\S]*How many pets\?/);
  expect(task.check).toMatchObject({
    compare: "spider",
    databases: [{ file: "home.sqlite" }, { file: "home_v1.sqlite" }],
  });
  expect(await tasksOf(folder, "train")).toHaveLength(2);

  writeFileSync(join(folder, "predicted.txt"), "select count(age) from pets\thome\r\nSELECT 2\r\n\r\n");
  expect((await score(folder, join(folder, "predicted.txt"))).statuses).toMatchObject({
    correct: 1,
    wrong: 1,
  });
});

slow("BIRD's folder opens as it is, and its predictions go by their place", async () => {
  const row = (question_id, question, SQL) => ({
    question_id,
    db_id: "home",
    question,
    evidence: "old means age > 1",
    SQL,
    difficulty: "moderate",
  });
  const rows = JSON.stringify([
    row(1, "How many pets?", COUNT),
    row(0, "Which are old?", "SELECT age FROM pets WHERE age > 1"),
  ]);
  const folder = folderOf({
    "mini_dev_sqlite.json": rows,
    "mini_dev_mysql.json": rows,
    "dev_tables.json": "[{}]",
  });
  makeDatabase(join(folder, "dev_databases/home/home.sqlite"), 1, 2, 2);
  mkdirSync(join(folder, "dev_databases/home/database_description"));
  writeFileSync(
    join(folder, "dev_databases/home/database_description/pets.csv"),
    "original_column_name\nage\n",
  );
  const tasks = await tasksOf(folder);
  expect(tasks).toMatchObject([{ id: "1", level: 2, check: { compare: "bird" } }, { id: "0" }]);
  expect(tasks[0].prompt[0].content).toContain("old means age > 1");

  const predictions = { 0: "SELECT 3\t----- bird -----\thome", 1: "SELECT 2\t----- bird -----\thome" };
  writeFileSync(join(folder, "predict_dev.json"), JSON.stringify(predictions, null, 4));
  expect((await score(folder, join(folder, "predict_dev.json"))).statuses).toMatchObject({ correct: 2 });
});

test("a key of BIRD's predictions that is no place is refused", async () => {
  const folder = folderOf({
    "p.json": JSON.stringify({ 0: "SELECT 3\t----- bird -----\thome", note: "ok" }),
  });
  await expect(sqlPredictions(join(folder, "p.json"))).rejects.toThrow('the key "note" is no number');
});

slow("a task of our own names a file beside it, and nothing further away", async () => {
  const task = (file) =>
    JSON.stringify({ prompt: "How many?", check: { kind: "sql", gold: COUNT, databases: [{ file }] } });
  const folder = folderOf({ "near.jsonl": task("data/home.db"), "far.jsonl": task("../home.db") });
  makeDatabase(join(folder, "data/home.db"), 3, 4, 5);
  const [near] = await tasksOf(join(folder, "near.jsonl"));
  expect((await grader.grade(near, "SELECT 3")).status).toBe("correct");
  await expect(tasksOf(join(folder, "far.jsonl"))).rejects.toThrow("outside this file's folder");
});

test("an exported task finds the database that was copied with it, and a missing one is named", async () => {
  const task = (database) =>
    JSON.stringify({ prompt: "How many?", check: { kind: "sql", gold: COUNT, databases: [database] } });
  const folder = folderOf({ "own.jsonl": task({ file: "home.db" }), "lost.jsonl": task({ file: "no.db" }) });
  makeDatabase(join(folder, "home.db"), 21, 22);
  const [{ check }] = await tasksOf(join(folder, "own.jsonl"));
  writeFileSync(join(folder, "exported.jsonl"), task(check.databases[0]));
  vi.stubEnv("D2GYM_CACHE", folderOf({}));
  const [exported] = await tasksOf(join(folder, "exported.jsonl"));
  expect((await grader.grade(exported, "SELECT 2")).status).toBe("correct");
  await expect(tasksOf(join(folder, "lost.jsonl"))).rejects.toThrow(
    /lost.jsonl:1: the database "no.db" is not in/,
  );
});

slow("a gold may have a comment or a fence, and one that is no query costs only its own task", async () => {
  const golds = [`-- all of them\n${COUNT}`, `\`\`\`sql\n${COUNT};\n\`\`\``, "DELETE FROM pets"];
  const rows = golds.map((gold, index) => spiderRow(`Question ${index}?`, gold));
  const folder = folderOf({ "rows.json": JSON.stringify(rows) });
  makeDatabase(join(folder, "home.sqlite"), 31);
  const tasks = await tasksOf(join(folder, "rows.json"));
  const verdicts = await Promise.all(tasks.map((task) => grader.grade(task, COUNT)));
  expect(verdicts.map(({ status }) => status)).toEqual(["correct", "correct", "error"]);
});

test("a database whose last rows are still in its log is refused", async () => {
  const folder = folderOf({ "rows.jsonl": JSON.stringify(spiderRow("How many?", COUNT)) });
  makeDatabase(join(folder, "home.sqlite"), 41);
  const script = "PRAGMA journal_mode=WAL; INSERT INTO pets VALUES (42);";
  const program =
    "import os, sqlite3, sys; db = sqlite3.connect(sys.argv[1]); db.executescript(sys.argv[2]); os._exit(0)";
  execFileSync("python3", ["-c", program, join(folder, "home.sqlite"), script]);
  await expect(tasksOf(join(folder, "rows.jsonl"))).rejects.toThrow("still in its -wal file");
});

test("a worker that meets a database in many tasks at once grades them all", async () => {
  const folder = folderOf({});
  makeDatabase(join(folder, "busy.sqlite"), 51);
  vi.stubEnv("D2GYM_DATABASES", folder);
  const checkOf = (gold) => ({ kind: "sql", gold, databases: [{ file: "busy.sqlite" }] });
  const golds = [1, 2, 3, 4, 5, 6].map((number) => `SELECT age + ${number} FROM pets`);
  const verdicts = await Promise.all(golds.map((gold) => grader.grade({ check: checkOf(gold) }, gold)));
  vi.stubEnv("D2GYM_DATABASES", "");
  expect(verdicts.map(({ status }) => status)).toEqual(golds.map(() => "correct"));
});

slow("a saved task finds its database after a move, and refuses one that was changed", async () => {
  const [folder, elsewhere] = [
    folderOf({ "rows.jsonl": JSON.stringify(spiderRow("How many?", COUNT)) }),
    folderOf({}),
  ];
  await expect(tasksOf(join(folder, "rows.jsonl"))).rejects.toThrow(
    /"home.sqlite" is missing.*D2GYM_DATABASES/,
  );
  makeDatabase(join(folder, "home.sqlite"), 8, 9, 10, 11);
  const [task] = await tasksOf(join(folder, "rows.jsonl"));
  const statusInNewGrader = async () => {
    const fresh = createGrader();
    const { status } = await fresh.grade(task, "SELECT 4");
    await fresh.close();
    return status;
  };
  renameSync(join(folder, "home.sqlite"), join(elsewhere, "home.sqlite"));
  expect(await statusInNewGrader()).toBe("error");
  vi.stubEnv("D2GYM_DATABASES", elsewhere);
  expect(await statusInNewGrader()).toBe("correct");
  makeDatabase(join(elsewhere, "home.sqlite"), 12);
  expect(await statusInNewGrader()).toBe("error");
  vi.stubEnv("D2GYM_DATABASES", "");
});

test.skipIf(!hasData).each([
  ["spider", 56, 0],
  ["spider_de", 471, 22],
])("the gold queries of %s that run pass, and the others are set aside", async (name, passing, failing) => {
  const tasks = await tasksOf(dataPath(`benchmarks/${name}`));
  const { setAside } = await grader.prepare(tasks);
  expect(setAside.filter(({ reason }) => reason.startsWith("its gold query fails: "))).toHaveLength(failing);
  const verdicts = await Promise.all(tasks.map((task) => grader.grade(task, task.reference)));
  expect(verdicts.filter(({ status }) => status === "correct")).toHaveLength(passing);
});
