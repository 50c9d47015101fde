import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadUserModule } from "../../../envs/user-module.js";
import { createGrader } from "../../../index.js";
import { folderOf } from "../../support/files.js";
import { captureLog } from "../../support/runs.js";
import { slow } from "../../support/slow.js";
import { load } from "./support.js";

const grader = createGrader();
const grade = (reply, reference = "right") =>
  grader.grade({ check: { kind: "custom", verifier: "me/judge@1", data: "right" }, reference }, reply);

const JUDGE = `@d2gym.define_verifier("me/judge@1", timeout=1)
async def judge(reply, data):
    if reply == "raise": return int(reply)
    if reply == "hang":
        while True: pass
    if reply == "die": os._exit(9)
    if reply == "offline": raise ConnectionError()
    return {
        "half": {"status": "wrong", "partial": 0.5, "rewards": {"style": 2}, "reason": None},
        "score": 1.0, "none": None, "nan": {"status": "correct", "partial": float("nan")},
        "misspelt": {"status": "correct", "partail": 1}, "status": {"status": "fine"},
    }.get(reply, reply == data)
`;

test("a verifier's judgements become verdicts, and nothing else does", async () => {
  captureLog();
  await load(JUDGE);
  const replies = ["right", "é😀\0\ud800", "half", "score", "none", "nan", "misspelt", "status"];
  const [right, wrong, half, ...malformed] = await Promise.all(replies.map((reply) => grade(reply)));
  expect([right.reward, wrong.reward]).toEqual([1, 0]);
  expect(half).toMatchObject({ reward: 0, partial: 0.5, rewards: { style: 2 } });
  expect(malformed.map(({ reward }) => reward)).toEqual(Array(5).fill(null));
  expect(malformed[0].reason).toMatch(/mine\.py:2: it must return True, False.*returned 1\.0/);
});

slow("a hang, a death or an outage has no reward, and spoils no other verdict", async () => {
  captureLog();
  await load(JUDGE);
  const verdicts = await Promise.all(["hang", "right", "die", "no", "offline"].map((reply) => grade(reply)));
  expect(verdicts.map(({ reward }) => reward)).toEqual([null, 1, null, 0, null]);
  expect(verdicts[0].reason).toMatch(/no answer in 1 s[\s\S]*mine\.py", line 6/);
  expect(verdicts[2].reason).toMatch(/exit code 9[\s\S]*mine\.py", line 7/);
});

slow("a verifier that only ever hangs is not waited for on each reply", async () => {
  captureLog();
  await load(JUDGE.replace("timeout=1", "timeout=0.2"));
  const verdicts = await Promise.all(
    [1, 2, 3, 4, 5].map((data) =>
      grader.grade({ check: { kind: "custom", verifier: "me/judge@1", data } }, "hang"),
    ),
  );
  expect(verdicts.map(({ reward }) => reward)).toEqual(Array(5).fill(null));
  expect(verdicts.map(({ reason }) => reason.includes("not asked"))).toEqual([
    false,
    false,
    false,
    true,
    true,
  ]);
});

test("an exception is the reply's fault only if the reference passes", async () => {
  captureLog();
  await load(JUDGE);
  expect(await grade("raise")).toMatchObject({
    status: "limit",
    reason: expect.stringMatching(/mine\.py", line 4[\s\S]*ValueError/),
  });
  expect((await grade("raise", "no")).status).toBe("error");
});

slow("a worker that starts again refuses code that was edited meanwhile", async () => {
  captureLog();
  const folder = folderOf({ "helper.py": "", "mine.py": `import d2gym, os, helper\n${JUDGE}` });
  await loadUserModule(join(folder, "mine.py"));
  appendFileSync(join(folder, "helper.py"), "edited = True");
  await grade("die");
  expect(await grade("right")).toMatchObject({ reward: null, reason: expect.stringContaining("was edited") });
});
