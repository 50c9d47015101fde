// Who is asked what in the paper's loop, seen from inside the learner.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { train } from "../../../index.js";
import { jsonLines, scratch } from "../../support/cli.js";
import { pearQuestion } from "../../support/questioner-models.js";
import { slow } from "../../support/slow.js";
import { MOVES, pearsIn, standIn, standInLearner } from "../../support/stand-in-learner.js";

async function run(learner, options) {
  const out = scratch();
  const summary = await train(
    {
      ...{ recipe: "d2evo", env: pearsIn(scratch()), learner, learningRate: 0.02, tasksPerStep: 4 },
      heldOut: { count: 8, samples: 1 },
      options: { label: "vote", iterations: 1, probe: 0, anchorsPerStep: 4, ...options },
    },
    { out },
  );
  const lines = (file) => jsonLines(readFileSync(join(out, file), "utf8"));
  return { summary, written: lines("written.jsonl"), rejected: lines("rejected.jsonl") };
}

describe("over two iterations", () => {
  const learner = standInLearner();
  const seen = { snapshots: [], byPrevious: 0, byCurrent: [] };
  let result: Awaited<ReturnType<typeof run>>;
  beforeAll(() => {
    const { generate, snapshot, findSnapshot } = learner;
    learner.generate = (request) => {
      seen.byCurrent.push(request.messages.at(-1).content);
      return generate(request);
    };
    learner.snapshot = (name) => {
      seen.snapshots.push(name);
      return snapshot(name);
    };
    learner.findSnapshot = async (name) => {
      const scorer = await findSnapshot(name);
      const counted = (request) => {
        seen.byPrevious++;
        return scorer.generate(request);
      };
      return name === "previous" ? { ...scorer, generate: counted } : scorer;
    };
  });
  const once = async () => {
    result ??= await run(learner, { iterations: 2, label: "program", questionsPerAnchor: 2 });
    return result;
  };

  slow("difficulty is measured by the model that each iteration started with", async () => {
    const spent = (await once()).summary.rolloutsByPurpose;
    expect(seen.snapshots.filter((name) => name === "previous")).toHaveLength(2);
    expect(seen.byPrevious).toBe(spent.mining + spent["questioner-reward"] + spent.filter);
  });

  slow("only some real tasks are anchors", async () => {
    const { anchors } = (await once()).summary.iterations[0];
    // The stand-in solves about two in five of the 40 within the band.
    expect(anchors >= 8 && anchors <= 28).toBe(true);
  });

  it("the Solver trains on each written task, and each is in the band against its label", async () => {
    const { written } = await once();
    expect(written.length).toBeGreaterThan(4);
    for (const { prompt, origin } of written) {
      expect(seen.byCurrent).toContain(prompt.at(-1).content);
      expect(origin.passRate >= 0.4 && origin.passRate <= 0.6).toBe(true);
    }
  });
});

it("pays the Questioner for a question in the band, and not for junk", async () => {
  const learner = standInLearner();
  await run(learner, { band: [0, 1] });
  expect(learner.logits()[MOVES.junk]).toBeLessThan(0);
});

it("never updates a frozen Questioner", async () => {
  const learner = standIn();
  const config = { recipe: "d2evo-online", env: pearsIn(scratch()), learner, steps: 3 };
  await train({ ...config, options: { label: "vote", frozen: true } }, { out: scratch() });
  expect(learner.opened.map(({ steps }) => steps.length)).toEqual([3, 0]);
});

it("throws away a draft that copies a held-out task", async () => {
  const learner = standInLearner();
  const { generate } = learner;
  learner.generate = async (request) => {
    const reply = await generate(request);
    const copy = `<question>${pearQuestion(20 + (request.seed % 48), 10)}</question>`;
    return reply.sequence.tokens[1] === MOVES.junk ? { ...reply, text: copy } : reply;
  };
  const { rejected } = await run(learner, { questionsPerAnchor: 12 });
  expect(rejected.map(({ reason }) => reason)).toContain("test-task");
});
