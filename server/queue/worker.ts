/** Takes jobs from every queue that this machine can serve. It keeps no state, so any job is safe to run again. */
import { availableParallelism } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { type Job, Worker } from "bullmq";
import { COMPILED_LANGUAGES, type Language } from "../../core/code-checks.js";
import { ENGINE_KINDS } from "../../core/engine-checks.js";
import { isRunError, messageOf } from "../../core/errors.js";
import { warn } from "../../core/log.js";
import { verifierIds } from "../../verifiers/grade-custom.js";
import {
  createGrader,
  VERIFIER_VERSION,
  whyNoEngine,
  whyNoToolChain,
  withRules,
} from "../../verifiers/grader.js";
import { examinePythonEnv } from "../../verifiers/libraries/diagnose.js";
import { namedPythonEnvs } from "../../verifiers/libraries/python-envs.js";
import { type ModelMarks, marksDigest } from "../../verifiers/model-marks.js";
import type { Grader, GraderOptions } from "../../verifiers/types.js";
import {
  HEARTBEAT_MS,
  type JobData,
  type Need,
  PREFIX,
  PRESENCE_MS,
  PYTHON_ENV_NEED,
  presenceKey,
  queueName,
  type Reply,
  type Results,
  repliesKey,
  WANTED_KEY,
  type Work,
} from "./protocol.js";
import { connectRedis, describeRefusal, displayUrl, isRefusal, sizeCheck } from "./redis.js";
import { createShelfReader } from "./shelf.js";

const LANGUAGES: Language[] = ["python", "javascript"];
/** A dead worker's job goes to another once its lock runs out. */
const LOCK_MS = 6000;
/** Results that no coordinator collects are dropped after this long. */
const REPLY_SECONDS = 3600;

export interface RunningWorker {
  needs: Need[];
  /** Finishes the jobs in hand. */
  close(): Promise<void>;
}

export async function startWorker(url: string, options: GraderOptions): Promise<RunningWorker> {
  const redis = await connectRedis(url);
  const graders = new Map<string, Grader>();
  /** Marks bear on how a program is found in a reply, so each set of them has a grader of its own. */
  function graderFor(marks?: ModelMarks): Grader {
    const key = marksDigest(marks);
    if (!graders.has(key)) graders.set(key, createGrader({ ...options, marks }));
    return graders.get(key)!;
  }
  const lacking = await lackingEngines(graderFor());
  const needs = [
    "answers",
    ...(await workingLanguages(graderFor())),
    ...ENGINE_KINDS.filter((kind) => !lacking.has(queueName(kind))),
    ...(await workingPythonEnvs(options)),
    ...(await verifierIds()),
  ];
  const served = needs.map(queueName);

  const checkSize = sizeCheck(redis, url);
  let refusedAt = 0;

  /** Connection faults are reported by the heartbeat, and BullMQ retries by itself. */
  function noteFailure(error: unknown): void {
    if (!isRefusal(error)) return;
    if (Date.now() - refusedAt > PRESENCE_MS) warn(describeRefusal(url, error));
    refusedAt = Date.now();
  }

  const readTasks = createShelfReader(redis);

  async function perform(work: Work): Promise<Results[Work["kind"]]> {
    if (work.kind === "run") return graderFor().run(work.program);
    if (work.kind === "prepare") return graderFor().prepare(work.tasks);
    const [ruled, tasks] = [withRules(graderFor(work.marks), work), await readTasks(work)];
    return Promise.all(work.replies.map(([at, reply, context]) => ruled.grade(tasks[at]!, reply, context)));
  }

  async function replyTo({ id, data }: Job<JobData>): Promise<string> {
    try {
      const json = JSON.stringify({ job: id!, result: await perform(data.work) } satisfies Reply);
      await checkSize(json);
      return json;
    } catch (error) {
      const code = isRunError(error) ? error.code : undefined;
      return JSON.stringify({ job: id!, failure: messageOf(error), code } satisfies Reply);
    }
  }

  /** If the reply cannot be stored, the coordinator finds the job gone and sends it again. */
  async function handle(job: Job<JobData>): Promise<void> {
    const [key, reply] = [repliesKey(job.data.coordinator), await replyTo(job)];
    const answers = await redis.pipeline().rpush(key, reply).expire(key, REPLY_SECONDS).exec();
    for (const [error] of answers ?? []) noteFailure(error);
  }

  // Each BullMQ worker costs a connection, so one starts only when a coordinator wants its queue.
  const workers = new Map<string, Worker<JobData>>();
  const refused = new Set<string>();
  function consider(queue: string): void {
    if (workers.has(queue) || refused.has(queue)) return;
    if (!served.includes(queue)) {
      refused.add(queue);
      warn(`not taking ${queue} jobs: ${lacking.get(queue) ?? whyNot(queue)}`);
      return;
    }
    const worker = new Worker<JobData>(queue, handle, {
      connection: redis,
      prefix: PREFIX,
      concurrency: (options.workers ?? availableParallelism()) + 1,
      lockDuration: LOCK_MS,
      stalledInterval: LOCK_MS / 2,
      maxStalledCount: 10,
      runRetryDelay: HEARTBEAT_MS,
    });
    workers.set(queue, worker.on("error", noteFailure));
  }

  // Finding a tool chain takes a moment and few users need all four, so each is sought when its queue is first wanted.
  const compiled = new Map(COMPILED_LANGUAGES.map((language) => [queueName(language), language]));
  const sought = new Map<string, Promise<void>>();
  async function seek(language: Language): Promise<void> {
    const queue = queueName(language);
    // It counts as served meanwhile, so that the coordinator waits.
    served.push(queue);
    const reason = await whyNoToolChain(graderFor(), language);
    if (reason === undefined) return;
    served.splice(served.indexOf(queue), 1);
    lacking.set(queue, reason);
  }
  async function considerWanted(queue: string): Promise<void> {
    const language = compiled.get(queue);
    if (language && !sought.has(queue)) sought.set(queue, seek(language));
    await sought.get(queue);
    if (!closing) consider(queue);
  }

  let reachable = true;
  async function beat(): Promise<void> {
    if (reachable && redis.status !== "ready")
      warn(`Redis at ${displayUrl(url)} is unreachable; waiting for it`);
    reachable = redis.status === "ready";
    if (!reachable) return;
    await Promise.all(served.map((queue) => redis.set(presenceKey(queue), "1", "PX", PRESENCE_MS)));
    const wanted = await redis.smembers(WANTED_KEY);
    if (!closing) await Promise.all(wanted.map(considerWanted));
  }

  let closing = false;
  for (const need of needs) if (!need.includes("/")) consider(queueName(need));
  await beat().catch(noteFailure);
  const heartbeat = setInterval(() => beat().catch(noteFailure), HEARTBEAT_MS);

  return {
    needs,
    async close() {
      closing = true;
      clearInterval(heartbeat);
      const closed = Promise.allSettled(
        [...workers.values()].map((worker) => worker.close(redis.status !== "ready")),
      );
      await (redis.status === "ready" ? closed : Promise.race([closed, sleep(HEARTBEAT_MS)]));
      redis.disconnect();
      await Promise.all([...graders.values()].map((grader) => grader.close()));
    },
  };
}

async function workingLanguages(grader: Grader): Promise<Language[]> {
  const results = await Promise.all(LANGUAGES.map((language) => grader.run({ language, code: "" })));
  return LANGUAGES.filter((language, index) => {
    const { status, reason } = results[index]!;
    if (status === "error") warn(`this worker takes no ${language} jobs: ${reason}`);
    return status !== "error";
  });
}

async function workingPythonEnvs({ sandbox }: GraderOptions): Promise<Need[]> {
  const findings = await Promise.all(namedPythonEnvs().map((name) => examinePythonEnv(name, sandbox)));
  for (const { name, works, detail } of findings)
    if (!works) warn(`this worker takes no ${name} jobs: ${detail}`);
  return findings.filter(({ works }) => works).map(({ name }) => PYTHON_ENV_NEED + name);
}

/** Queue → why this machine cannot serve it. Few users need every engine, so that is said only when a queue is wanted. */
async function lackingEngines(grader: Grader): Promise<Map<string, string>> {
  const lacking = new Map<string, string>();
  for (const kind of ENGINE_KINDS) {
    const reason = await whyNoEngine(grader, kind);
    if (reason) lacking.set(queueName(kind), reason);
  }
  return lacking;
}

function whyNot(queue: string): string {
  if (!queue.startsWith(queueName(""))) return `this worker has verifier version ${VERIFIER_VERSION}`;
  if (queue.startsWith(queueName(PYTHON_ENV_NEED)))
    return "that Python environment is not set up here; see d2gym doctor";
  return queue.includes("/")
    ? "that verifier is not loaded; add --import MODULE"
    : "there is no sandbox for them here";
}
