// For every recipe, each setting changes what the learner is asked or learns, or is refused, or (a size) is warned of.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { recipes } from "../../../agents/recipes/index.js";
import { optionalFields, requiredFields } from "../../../agents/training/config.js";
import { mergeConfigs, resolveConfig } from "../../../agents/training/settings.js";
import { train } from "../../../agents/training/train.js";
import { digest } from "../../../core/hash.js";
import { scratch } from "../../support/cli.js";
import { captureLog } from "../../support/runs.js";
import { slow } from "../../support/slow.js";
import { pearsIn, standIn } from "../../support/stand-in-learner.js";
import { small, weightsIn } from "../training/support.js";

/** They choose the run, or say only where it computes. Other tests cover them. */
const NOT_VARIED = ["recipe", "learner", "env", "options", "checkpointSeconds", "sandbox"];

const SETTINGS = {
  seed: [2],
  heldOut: [{ samples: 3 }, { count: 5 }],
  warmStart: [{ steps: 2 }],
  tasksPerStep: [5],
  groupSize: [6],
  sampling: [{ temperature: 0.5 }, { topP: 0.5 }, { maxTokens: 99 }],
  source: ["bandit"],
  reward: ["random", "inverted"],
  algorithm: [
    { name: "dr-grpo", normalize: true, aggregate: "token", kl: 0.3 },
    { resample: 5 },
    { minibatches: 2 },
    { topEntropy: 0.3 },
  ],
  learningRate: [0.3],
  warmupSteps: [3],
  decay: [1],
  preset: ["default"],
  marks: [{ turnEnd: ["<done>"] }],
  columns: [{ question: "nothing" }],
  levels: [[1, 2]],
  pool: [11],
  poolByLevel: [[9, 1]],
  steps: [2],
  rollouts: [40],
};

const OPTIONS = {
  iterations: [2],
  questioner: ["level", "text"],
  questionerPrompt: ["You set riddles."],
  label: ["judge", "oracle", "vote"],
  judge: ["a module"],
  reuseVotes: [false, true],
  mixture: [["math/running-sum"]],
  band: [[0.7, 0.95]],
  exponent: [0.5],
  questionerTemperature: [1.5],
  questionerRate: [0.9],
  questionerKl: [0.5],
  separateWeights: [true, false],
  frozen: [true],
  formatWeight: [0.5],
  anchorBand: [[0.6, 0.9]],
  miningSamples: [12],
  adaptiveMining: [true],
  difficulty: ["pass-rate"],
  anchorsPerStep: [3],
  questionerGroup: [5],
  rewardSamples: [7],
  filterSamples: [7],
  probe: [2],
  questionsPerAnchor: [2],
  candidates: [9],
  questionerSteps: [3],
  solverSteps: [4],
  useQuestioner: [false],
  synthesize: [false],
  randomAnchors: [true],
  realPerStep: [3],
  memory: [1],
  promptsPerStep: [3],
  buffer: [1],
  dial: ["uniform"],
  editLevels: [[5]],
  edits: [["running-sums"]],
};

/** These ask more of a learner than the stand-in has, so they run on the embedded one. */
const METHOD_OPTIONS = {
  cdas: {},
  "cog-drift": { threshold: 1 },
  dast: { measureSamples: 3, measureTasks: 5, repeats: [5, 1, 1, 2], shots: 1 },
  "difficulty-prior": {
    measureSamples: 3,
    measureTasks: 9,
    band: [0, 1],
    hardBand: [0.3, 1],
    hardStage: 0.9,
    low: 1,
    high: 5,
    steepness: 1,
  },
  spice: {
    documents: "README.md",
    passageLength: 200,
    trainOn: "one",
    questionerRate: 0.01,
    questionerKl: 3,
  },
  seele: { rounds: 2, target: 0.9, hintWeight: 1 },
  daro: { weightRate: 0.5 },
  hsir: { endings: 2, bonus: 0.2 },
  ppo: { gamma: 0.5, lambda: 0.5, valueClip: 1e-4, criticRateFactor: 7 },
  vineppo: { stepTokens: 1, maxSteps: 1, continuations: 5 },
  prime: { beta: 2, band: [0, 1], processWeight: 3, rewardRateFactor: 7 },
  "math-shepherd": {
    stepTokens: 1,
    maxSteps: 1,
    continuations: 2,
    labelled: 3,
    labels: "soft",
    stepWeight: 3,
    scorerRateFactor: 7,
  },
};
const isMethod = ({ name }) => name in METHOD_OPTIONS;

const PHASES = { iterations: 1, questionerSteps: 2, solverSteps: 3, questionerGroup: 4 };
const D2EVO = { ...PHASES, miningSamples: 10, anchorsPerStep: 2, probe: 4, band: [0.2, 0.6] };
const BY_LEVEL = { env: "math/sort-digits", options: { questioner: "level" } };

const CASES = [
  ...recipes.filter(({ options }) => !options).map(({ name }) => [name, "", { steps: 4 }]),
  ["d2evo", "text", { options: { ...D2EVO, label: "vote", reuseVotes: false } }],
  [
    "d2evo",
    "level",
    mergeConfigs(BY_LEVEL, { options: { ...D2EVO, questionerGroup: 8, questionerSteps: 4 } }),
  ],
  ["d2evo-online", "text", { steps: 6, options: { label: "vote" } }],
  ["d2evo-online", "level", { ...BY_LEVEL, steps: 12 }],
  ["d2evo-edit", "", { env: BY_LEVEL.env, steps: 12, options: { edits: ["sorted-digits"] } }],
  ["r-zero", "text", { options: { ...PHASES, promptsPerStep: 2, candidates: 16 } }],
  ["absolute-zero", "text", { steps: 6, options: { questioner: "text", label: "vote" } }],
];

it("the cases cover every recipe and every setting", () => {
  expect(new Set([...CASES.map(([name]) => name), ...Object.keys(METHOD_OPTIONS)])).toEqual(
    new Set(recipes.map(({ name }) => name)),
  );
  expect([...Object.keys(SETTINGS), ...NOT_VARIED].sort()).toEqual(
    Object.keys({ ...requiredFields, ...optionalFields }).sort(),
  );
  const declared = new Set(
    recipes
      .filter((recipe) => !isMethod(recipe))
      .flatMap(({ options }) => Object.keys(options?.properties ?? {})),
  );
  expect(new Set(Object.keys(OPTIONS))).toEqual(declared);
});

describe.each(CASES)("%s %s", (recipe, _questioner, sizes) => {
  slow("ignores no setting", async () => {
    const log = captureLog();
    const folder = scratch();
    const judge = join(folder, "judge.mjs");
    writeFileSync(judge, 'export default { generate: async () => "\\\\boxed{1}" };');
    const base = mergeConfigs(
      {
        recipe,
        env: pearsIn(folder),
        pool: 16,
        heldOut: { count: 4, samples: 2 },
        tasksPerStep: 4,
        groupSize: 4,
      },
      sizes,
    );

    async function traceOf(change) {
      const learner = standIn();
      const { iterations, before } = await train(mergeConfigs(base, change, { learner }), { out: scratch() });
      return digest([
        learner.opened.map(({ requests, steps, logits }) => [requests, steps, logits()]),
        iterations,
        before.grader,
      ]);
    }

    const usual = await traceOf({});
    expect(await traceOf({})).toBe(usual);
    const {
      config,
      recipe: { options },
    } = await resolveConfig({ ...base, learner: standIn() });
    const changes = [
      ...Object.entries(SETTINGS).flatMap(([key, values]) => values.map((value) => [key, { [key]: value }])),
      ...Object.keys(options?.properties ?? {}).flatMap((key) =>
        OPTIONS[key]
          .map((value) => (key === "judge" ? { model: judge } : value))
          // Naming what would be chosen anyway changes nothing.
          .filter(
            (value) =>
              value !==
              (config.options[key] ?? { label: "oracle", questioner: "text", reuseVotes: true }[key]),
          )
          .map((value) => [`options.${key}`, { options: { [key]: value } }]),
      ),
    ];
    const ignored = [];
    for (const [path, change] of changes) {
      const logged = log().length;
      const trace = await traceOf(change).catch((error) =>
        expect(error.name, error.stack).toBe("InputError"),
      );
      if (trace === usual && !log().slice(logged).includes(`"${path}" would have no effect`))
        ignored.push(change);
    }
    expect(ignored).toEqual([]);
  });
});

slow.each(recipes.filter(isMethod).map((recipe) => [recipe.name, recipe]))(
  "%s ignores no setting",
  async (recipe, { options }) => {
    const own = Object.entries(METHOD_OPTIONS[recipe]);
    expect(own.map(([key]) => key).sort()).toEqual(Object.keys(options.properties).sort());
    const warmStarts = scratch();
    // With a second pass, clips come into play.
    const base = {
      ...small,
      recipe,
      steps: 5,
      warmStart: { ...small.warmStart, questioner: 8 },
      algorithm: { passes: 2 },
      ...(recipe === "math-shepherd" && { options: { continuations: 3, labels: "hard" } }),
    };
    async function weightsWith(change) {
      const out = scratch();
      await train(mergeConfigs(base, change), { out, warmStarts });
      return weightsIn(out);
    }
    const usual = await weightsWith({});
    const shared = [
      { source: "fresh" },
      { reward: "random" },
      { tasksPerStep: 3 },
      { groupSize: 5 },
      { algorithm: { kl: 3 } },
    ];
    const ignored = [];
    for (const change of [...shared, ...own.map(([key, value]) => ({ options: { [key]: value } }))]) {
      const weights = await weightsWith(change).catch((error) =>
        expect(error.name, error.stack).toBe("InputError"),
      );
      if (weights === usual) ignored.push(change);
    }
    expect(ignored).toEqual([]);
  },
);
