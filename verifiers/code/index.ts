/** Grades replies to code tasks: finds the code, has a sandbox test it, and decides whose fault a failure is. */
import { createHash } from "node:crypto";
import { availableParallelism } from "node:os";
import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import { isCodeCheck } from "../../core/checks.js";
import {
  ALL_LANGUAGES,
  type CodeCheck,
  type CompiledLanguage,
  isCompiled,
  type JuryProgram,
  type Language,
  type StdioCheck,
} from "../../core/code-checks.js";
import { isStowed } from "../../core/stowage.js";
import { shorten } from "../../core/text.js";
import type { Task, Verdict } from "../../core/types.js";
import { verdict } from "../../core/verdict.js";
import type { Builder } from "../languages/builder.js";
import type { CompiledSandbox } from "../languages/sandbox.js";
import { mergePreparations } from "../preparation.js";
import { openSandbox } from "../sandbox/index.js";
import type { Jobs } from "../sandbox/jobs/types.js";
import { brokenCheck, type Outcome, type Sandbox } from "../sandbox/types.js";
import { maybeThinkingVerdict, type Setting } from "../turn.js";
import type { GraderOptions, Preparation, Program, ProgramResult } from "../types.js";
import { extractCode, MAX_CHARACTERS, MAX_LINES, syntaxOf } from "./extract.js";
import { missingModuleOf } from "./missing-module.js";
import type { Programs } from "./programs.js";
import { findUngradable, missingPart } from "./ungradable.js";

const MAX_SHOWN_CHARACTERS = 20_000;
/** How many outcomes are remembered, at a few hundred bytes each. */
const MAX_REMEMBERED = 20_000;

export interface CodeGrader {
  /** Runs commands that may start processes. */
  jobs(): Promise<Jobs>;
  /** Builds programs for those commands. */
  builder(): Promise<Builder>;
  prepare(tasks: readonly Task[]): Promise<Preparation>;
  grade(check: CodeCheck, reply: string, reference?: string, setting?: Setting): Promise<Verdict>;
  run(program: Program): Promise<ProgramResult>;
  close(): Promise<void>;
}

const verdictOf = ({ status, reason, ...details }: Outcome): Verdict => verdict(status, reason, details);

/** A script's sandbox runs its own `accept` function. */
function hasJury(
  check: CodeCheck,
): check is StdioCheck & ({ interactor: JuryProgram } | { checker: string | JuryProgram }) {
  if (check.kind !== "stdio") return false;
  const { language, checker, interactor } = check;
  return (
    interactor !== undefined || typeof checker === "object" || (checker !== undefined && isCompiled(language))
  );
}

export function createCodeGrader(options: GraderOptions = {}, open = openSandbox): CodeGrader {
  const sandboxes = new Map<Language, Promise<Sandbox>>();
  const remembered = new LRUCache<string, Promise<Outcome>>({ max: MAX_REMEMBERED });
  let openedJobs: Promise<Jobs> | undefined;
  let openedPrograms: Promise<Programs> | undefined;

  function jobs(): Promise<Jobs> {
    openedJobs ??= import("../sandbox/jobs/index.js").then(({ createJobs }) => createJobs(options));
    return openedJobs;
  }

  function programs(): Promise<Programs> {
    openedPrograms ??= import("./programs.js").then(async ({ createPrograms }) =>
      createPrograms(await jobs(), options.workers, sandboxFor, (check, reference) =>
        testReference(check, reference, testNow),
      ),
    );
    return openedPrograms;
  }

  function sandboxFor(language: CompiledLanguage): Promise<CompiledSandbox>;
  function sandboxFor(language: Language): Promise<Sandbox>;
  function sandboxFor(language: Language): Promise<Sandbox> {
    if (!sandboxes.has(language)) {
      const { sandbox = "auto", workers } = options;
      const opening = isCompiled(language)
        ? programs().then((opened) => opened.openSandbox(language))
        : open(language, { sandbox, workers });
      sandboxes.set(language, opening);
      // A server outlives a passing failure, so it is tried again, though not for each of a queue of replies.
      opening.catch(() => setTimeout(() => sandboxes.delete(language), 5000).unref());
    }
    return sandboxes.get(language)!;
  }

  // A test holds its cases while it waits for a worker, so those that are on disk are read only in their turn.
  const inTurn = pLimit(options.workers ?? availableParallelism());

  function testOnce(check: CodeCheck, candidate: string, reference?: string): Promise<Outcome> {
    return isStowed(check)
      ? inTurn(testNow, check, candidate, reference)
      : testNow(check, candidate, reference);
  }

  async function testNow(check: CodeCheck, candidate: string, reference?: string): Promise<Outcome> {
    if (hasJury(check)) return (await programs()).contests.test(check, candidate);
    if (isCompiled(check.language))
      return (await sandboxFor(check.language)).test({ check, candidate, reference });
    const [sandbox, syntax] = await Promise.all([sandboxFor(check.language), syntaxOf(check.language)]);
    const prelude = "prelude" in check && check.prelude ? { prelude: syntax.close(check.prelude) } : {};
    return sandbox.test({ check: { ...check, ...prelude }, candidate });
  }

  /** A caller that may be within a turn must not wait for another. */
  async function testReference(check: CodeCheck, reference: string, run = testOnce): Promise<Outcome> {
    const found = await extractCode(check, reference);
    return "code" in found ? run(check, found.code) : { status: "wrong", reason: found.missing };
  }

  /** A failure that comes twice for this program, and not for the reference in between, is this program's doing. */
  async function test(check: CodeCheck, candidate: string, reference?: string): Promise<Outcome> {
    const first = await testOnce(check, candidate, reference);
    if (first.status !== "error") return first;
    const control = reference ?? (check.kind === "cases" ? check.oracle : undefined);
    const works = control !== undefined && (await testReference(check, control)).status === "correct";
    const second = await testOnce(check, candidate, reference);
    if (second.status !== "error" || !works) return second;
    return {
      status: "limit",
      reason: `the program breaks a check that the reference passes: ${second.reason}`,
    };
  }

  async function testUnlessKnown(check: CodeCheck, candidate: string, reference?: string): Promise<Outcome> {
    if (options.dedupe === false) return test(check, candidate, reference);
    const key = fingerprint(check) + createHash("sha256").update(candidate, "utf16le").digest("base64");
    const outcome = remembered.get(key) ?? test(check, candidate, reference);
    remembered.set(key, outcome);
    let isKnown = false;
    try {
      isKnown = (await outcome).status !== "error";
      return outcome;
    } finally {
      if (!isKnown) remembered.delete(key);
    }
  }

  async function prepareLanguage(language: Language, tasks: readonly Task[]): Promise<Preparation> {
    if (isCompiled(language)) return (await sandboxFor(language)).prepare(tasks);
    const sandbox = await sandboxFor(language);
    const setAside = await findUngradable(tasks, sandbox, testReference);
    return { setAside, sandboxes: { [language]: sandbox.name } };
  }

  return {
    jobs,
    builder: async () => (await programs()).builder,

    async prepare(tasks) {
      const prepared: Preparation[] = [];
      for (const language of ALL_LANGUAGES) {
        const own = tasks.filter(({ check }) => "language" in check && check.language === language);
        if (own.length > 0) prepared.push(await prepareLanguage(language, own));
      }
      const judged = tasks.filter(({ check }) => isCodeCheck(check) && hasJury(check) && !missingPart(check));
      if (judged.length > 0) prepared.push(await (await programs()).contests.prepare(judged));
      return mergePreparations(prepared);
    },

    async grade(check, reply, reference, setting) {
      const missing =
        missingPart(check) ??
        (hasJury(check) ? await (await programs()).contests.whyBroken(check, reference) : undefined);
      if (missing) return verdictOf(brokenCheck(missing));
      const found = await extractCode(check, reply, setting);
      const tooLong = `the reply has more than ${MAX_CHARACTERS} characters or ${MAX_LINES} lines, so only its end was read`;
      if ("missing" in found)
        return found.clipped ? verdict("limit", tooLong) : verdict("no-answer", found.missing);
      if (found.maybeThinking) return maybeThinkingVerdict();
      const outcome = await testUnlessKnown(check, found.code, reference);
      const { status, reason } = outcome;
      if (found.clipped && status === "wrong") return verdict("limit", `${tooLong}: ${reason}`);
      const graded = { ...verdictOf(outcome), extracted: shorten(found.code, MAX_SHOWN_CHARACTERS) };
      const missingModule =
        outcome.missingModule ?? (status === "wrong" ? missingModuleOf(reason, found.code) : undefined);
      if (!missingModule) return graded;
      const why = `the program imports ${missingModule}, which the sandbox lacks: ${reason}`;
      return { ...graded, reason: why, missingModule };
    },

    run: async (program) => (await sandboxFor(program.language)).run(program),

    async close() {
      const opened = await Promise.allSettled(sandboxes.values());
      sandboxes.clear();
      await (await openedPrograms)?.builder.close();
      await (await openedJobs)?.close();
      await Promise.all(
        opened.map((result) => (result.status === "fulfilled" ? result.value.close() : undefined)),
      );
    },
  };
}

const fingerprints = new WeakMap<CodeCheck, string>();

function fingerprint(check: CodeCheck): string {
  if (!fingerprints.has(check)) {
    fingerprints.set(check, createHash("sha256").update(JSON.stringify(check)).digest("base64"));
  }
  return fingerprints.get(check)!;
}
