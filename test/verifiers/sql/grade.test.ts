import { existsSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { tallyMutants } from "../../../benchmarks/perf/sql/mutants.js";
import { sqlEnv } from "../../../envs/sql/index.js";
import { createGrader } from "../../../verifiers/grader.js";
import { folderOf } from "../../support/files.js";
import { slow } from "../../support/slow.js";

const grader = createGrader();
afterAll(() => grader.close());

const script = `PRAGMA foreign_keys=OFF; CREATE TABLE pets (name TEXT, kind TEXT, age INTEGER);
INSERT INTO pets VALUES ('Rex', 'dog', 3), ('Tom', 'cat', 5), ('Ada', 'dog', 4), ('O''Hara', NULL, NULL);`;
const checkOf = (gold, more = {}) => ({ kind: "sql", gold, databases: [{ script }], ...more });
const grade = (gold, sql, more = {}, context = undefined) =>
  grader.grade({ check: checkOf(gold, more) }, `\`\`\`sql\n${sql}\n\`\`\``, context);

describe("the rules", () => {
  // biome-ignore format: a table
  test.each([
    // What differs, the gold, the reply, and whether it passes as exact, spider and bird.
    ["nothing but the wording", "SELECT name FROM pets WHERE age > 3", "select p.name from pets p where 4 <= age", [1, 1, 1]],
    ["the rows", "SELECT name FROM pets WHERE age > 3", "SELECT name FROM pets WHERE age < 5", [0, 0, 0]],
    ["an order that was not asked", "SELECT name FROM pets", "SELECT name FROM pets ORDER BY name", [1, 1, 1]],
    ["an order that was asked", "SELECT name FROM pets ORDER BY name", "SELECT name FROM pets", [0, 0, 1]],
    ["the order inside a subquery", "SELECT * FROM (SELECT name FROM pets ORDER BY name)", "SELECT name FROM pets", [1, 0, 1]],
    ["the order of columns", "SELECT name, age FROM pets", "SELECT age, name FROM pets", [0, 1, 0]],
    ["which values share a row", "VALUES (1, 2), (3, 4)", "VALUES (2, 1), (3, 4)", [0, 0, 0]],
    ["a column too many", "SELECT name FROM pets", "SELECT name, age FROM pets", [0, 0, 0]],
    ["DISTINCT", "SELECT DISTINCT kind FROM pets", "SELECT kind FROM pets", [0, 1, 1]],
    ["repeated rows", "SELECT kind FROM pets GROUP BY kind", "SELECT kind FROM pets", [0, 0, 1]],
    ["2 and 2.0", "SELECT 2", "SELECT 2.0", [1, 1, 1]],
    ["2 and '2'", "SELECT 2", "SELECT '2'", [0, 0, 0]],
    ["NULL and 'NULL'", "SELECT NULL", "SELECT 'NULL'", [0, 0, 0]],
    ["the last bit of a real", "SELECT 0.3", "SELECT 0.1 + 0.2", [1, 0, 0]],
    ["the last digit of a long integer", "SELECT 9007199254740993", "SELECT 9007199254740992", [0, 0, 0]],
    ["where a comma falls", "SELECT 'a'', ''b', 'c'", "SELECT 'a', 'b'', ''c'", [0, 0, 0]],
    ["a split operator", "SELECT name FROM pets WHERE age >= 4", "SELECT name FROM pets WHERE age > = 4", [0, 1, 0]],
    ["the word in a string", "SELECT 'distinct'", "SELECT ''", [0, 0, 0]],
    ["double quotes", `SELECT age FROM pets WHERE name = "Rex"`, "SELECT value FROM json_each('[3]')", [1, 1, 1]],
  ])("%s", async (_, gold, sql, passes) => {
    const verdicts = await Promise.all(["exact", "spider", "bird"].map((compare) => grade(gold, sql, { compare })));
    expect(verdicts.map(({ reward }) => reward)).toEqual(passes);
  });
});

test("a query that is right on only one database fails, and the reason says where", async () => {
  const databases = [{ script }, { script: `${script} DELETE FROM pets WHERE name = 'Rex';` }];
  expect(await grade("SELECT count(*) FROM pets", "SELECT 4", { databases })).toMatchObject({
    status: "wrong",
    reason: "on database 2 of 2, it gives (4) where (3) is expected",
    extracted: "SELECT 4",
  });
});

test("a gold that reads the clock is run again for each reply", async () => {
  const gold = "SELECT strftime('%H:%M:%f', 'now')";
  const expected = async () => /where (.*) is expected/.exec((await grade(gold, "SELECT 1")).reason)[1];
  const first = await expected();
  await new Promise((resolve) => setTimeout(resolve, 5));
  expect(await expected()).not.toBe(first);
});

test("a reply can only read, and leaves nothing for the next one", async () => {
  const outside = join(folderOf({}), "made.db");
  for (const sql of [
    "DELETE FROM pets",
    "WITH x AS (SELECT 1) DELETE FROM pets RETURNING 4",
    "SELECT 4; DROP TABLE pets",
    "CREATE TEMP TABLE pets AS SELECT 1",
    "PRAGMA case_sensitive_like = 1",
    `ATTACH '${outside}' AS other`,
    `VACUUM INTO '${outside}'`,
    "SELECT 4 + 0 * random()",
    "SELECT load_extension('x')",
    "BEGIN",
    "-- SELECT 4",
    "SELECT 4\0",
    "SELECT '\ud800'",
  ])
    expect((await grade("SELECT 4", sql)).status, sql).toBe("wrong");
  expect(existsSync(outside)).toBe(false);
  expect((await grade("SELECT 4", "SELECT count(*) FROM pets WHERE 'a' LIKE 'A'")).status).toBe("correct");
});

test("endless queries end at the step limit, or at the first row too many", async () => {
  const endless = "WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM n)";
  expect(await grade("SELECT 1", `${endless} SELECT max(x) FROM n`, { maxSteps: 100_000 })).toMatchObject({
    status: "limit",
    reason: "step limit: more than 100,000 steps",
  });
  expect((await grade("SELECT 1", `${endless} SELECT x FROM n`)).reason).toBe(
    "it gives more than the 1 row expected",
  );
});

slow("a flood of output is a limit, and the next reply is graded", async () => {
  expect((await grade("SELECT 1", "SELECT zeroblob(70000000)")).status).toBe("limit");
  expect((await grade("SELECT 1", "SELECT 1")).status).toBe("correct");
});

test("a query inside thinking that never ends is no answer", async () => {
  const check = checkOf("SELECT 1");
  expect((await grader.grade({ check }, "<think>Maybe\n```sql\nSELECT 1\n```")).status).toBe("no-answer");
  expect((await grader.grade({ check }, "<think>```sql\nSELECT 2\n```</think>SELECT 1")).status).toBe(
    "correct",
  );
});

test("a broken task is set aside with its cause, and never gives a reward", async () => {
  const checks = [
    checkOf("SELECT 1"),
    checkOf("SELECT colour FROM pets"),
    checkOf("SELECT 1", { databases: [{ script: "ATTACH ':memory:' AS other" }] }),
  ];
  const tasks = checks.map((check, id) => ({ id: String(id), env: "", prompt: [], check }));
  const { setAside, tools } = await grader.prepare(tasks);
  expect(setAside).toEqual([
    { id: "1", reason: "its gold query fails: no such column: colour" },
    { id: "2", reason: "the database does not load: not authorized" },
  ]);
  expect(tools.sql.sqlite).toMatch(/^3\./);
  expect(await grader.grade(tasks[1], "SELECT colour FROM pets")).toMatchObject({
    status: "error",
    reward: null,
  });
});

test("a check cannot name a path, and a missing database is an error that says how to supply it", async () => {
  const check = checkOf("SELECT 1", {
    databases: [{ file: join(folderOf({ "a.sqlite": "" }), "a.sqlite") }],
  });
  expect(await grader.grade({ check }, "SELECT 1")).toMatchObject({
    status: "error",
    reason: expect.stringContaining("Set D2GYM_DATABASES"),
  });
  await expect(grader.prepare([{ id: "0", env: "", prompt: [], check }])).rejects.toThrow("D2GYM_DATABASES");
});

describe("generated tasks", () => {
  const levels = [1, 2, 3, 4, 5, 6, 7];

  slow("each reference passes, and no constant does", async () => {
    for (const task of await sqlEnv.tasks({ levels, count: 70, seed: 5 })) {
      const replies = [task.reference, "", "SELECT 0", "SELECT 1 WHERE 0"];
      const verdicts = await Promise.all(replies.map((reply) => grader.grade(task, reply)));
      expect(
        verdicts.map(({ reward }) => reward),
        task.id,
      ).toEqual([1, 0, 0, 0]);
    }
  });

  test("the hidden databases reject near misses", async () => {
    const tallies = await Promise.all(levels.map((level) => tallyMutants(grader, level, 5, 3)));
    const total = (key) => tallies.reduce((sum, tally) => sum + tally[key], 0);
    expect(total("different")).toBeGreaterThan(80);
    expect(total("rejected") / total("different")).toBeGreaterThan(0.95);
  });
});
