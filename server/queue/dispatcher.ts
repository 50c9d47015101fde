/** Sends jobs and collects their results. A job may run twice, after a crash; its first result is the one that counts. */
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { Queue } from "bullmq";
import { hasCode, RunError } from "../../core/errors.js";
import { warn } from "../../core/log.js";
import {
  HEARTBEAT_MS,
  type JobData,
  type Need,
  PREFIX,
  presenceKey,
  queueName,
  type Reply,
  type Results,
  repliesKey,
  WANTED_KEY,
  type Work,
} from "./protocol.js";
import { connectRedis, describeRefusal, displayUrl, isRefusal, sizeCheck } from "./redis.js";
import { createShelver, type Shelver } from "./shelf.js";

/** How long a new run waits for workers that are still starting. */
const START_PATIENCE_MS = 5000;
/** How long a run waits for Redis or its workers to come back. */
const OUTAGE_PATIENCE_MS = 20_000;
/** How often a job with no result yet is looked for, in case Redis lost it. */
const RESEND_MS = 5000;
/** A restart loses a job once. One that goes missing this often is refused or evicted. */
const MOST_LOSSES = 4;

export interface Dispatcher {
  shelver: Shelver;
  /** Rejects unless a worker serves this need. */
  require(need: Need): Promise<void>;
  send<W extends Work>(need: Need, work: W): Promise<Results[W["kind"]]>;
  close(): Promise<void>;
}

interface Pending {
  need: Need;
  work: Work;
  /** Infinity while it is being sent or looked for. */
  sentAt: number;
  losses: number;
  resolve(result: never): void;
  reject(error: Error): void;
}

function jsonOf(work: Work): string {
  try {
    return JSON.stringify(work);
  } catch (cause) {
    throw new RunError("a job is too large to be written as JSON", { code: "too-large", cause });
  }
}

export async function openDispatcher(url: string): Promise<Dispatcher> {
  const redis = await connectRedis(url);
  const listener = await connectRedis(url).catch((error) => {
    redis.disconnect();
    throw error;
  });
  const checkSize = sizeCheck(redis, url);
  const coordinator = randomUUID();
  const queues = new Map<Need, Queue<JobData>>();
  const pending = new Map<string, Pending>();
  /** For each need: when a worker was last seen, and whether its absence was reported. */
  const watched = new Map<Need, { seenAt: number; warned: boolean }>();
  let sent = 0;
  let open = true;

  let refusal: { message: string; at: number } | undefined;

  const recentRefusal = (): string | undefined =>
    refusal && Date.now() - refusal.at < 2 * RESEND_MS ? refusal.message : undefined;

  /** A failed connection needs no note: the next resend mends it, or it is reported as an outage. */
  function noteFailure(error: unknown): void {
    if (!isRefusal(error)) return;
    const message = describeRefusal(url, error);
    if (!recentRefusal()) warn(message);
    refusal = { message, at: Date.now() };
  }

  function outage(need: Need): string {
    if (redis.status !== "ready") return `Redis at ${displayUrl(url)} is unreachable`;
    return (
      recentRefusal() ??
      `no worker at ${displayUrl(url)} takes ${queueName(need)} jobs: start one with d2gym worker --queue URL${need.includes("/") ? " --import MODULE" : ""}`
    );
  }

  async function isServed(need: Need): Promise<boolean> {
    const name = queueName(need);
    const [present] = await Promise.all([
      redis.exists(presenceKey(name)),
      redis.sadd(WANTED_KEY, name),
      redis.expire(WANTED_KEY, 10),
    ]).catch((error) => {
      noteFailure(error);
      return [0] as const;
    });
    if (present) watched.set(need, { seenAt: Date.now(), warned: false });
    return present > 0;
  }

  function queueFor(need: Need): Queue<JobData> {
    if (!queues.has(need)) {
      queues.set(
        need,
        new Queue<JobData>(queueName(need), {
          connection: redis,
          prefix: PREFIX,
          streams: { events: { maxLen: 100 } },
        }).on("error", noteFailure),
      );
    }
    return queues.get(need)!;
  }

  function giveUp(jobId: string, error: Error): void {
    const job = pending.get(jobId);
    pending.delete(jobId);
    job?.reject(error);
    // Jobs that nobody waits for must not keep Redis full.
    if (job) queueFor(job.need).remove(jobId).catch(noteFailure);
  }

  async function add(jobId: string, job: Pending): Promise<void> {
    const { need, work } = job;
    try {
      await checkSize(jsonOf(work));
      const options = { jobId, removeOnComplete: true, removeOnFail: true };
      if (pending.has(jobId)) await queueFor(need).add(work.kind, { coordinator, work }, options);
    } catch (error) {
      if (hasCode(error, "too-large")) giveUp(jobId, error);
      else noteFailure(error);
    }
    job.sentAt = Date.now();
  }

  async function resendIfLost(jobId: string, job: Pending): Promise<void> {
    job.sentAt = Infinity;
    const queue = queueFor(job.need);
    const state = await queue.getJobState(jobId).catch(noteFailure);
    if (!pending.has(jobId) || (state && state !== "unknown")) {
      job.sentAt = Date.now();
    } else if (++job.losses < MOST_LOSSES) {
      // Redis may have evicted the list and kept the job, whose id BullMQ would then ignore.
      await queue.remove(jobId).catch(noteFailure);
      await add(jobId, job);
    } else {
      const evicted = `Redis at ${displayUrl(url)} lost a job or its result ${MOST_LOSSES} times: raise its maxmemory, and set maxmemory-policy to noeviction`;
      giveUp(jobId, new RunError(recentRefusal() ?? evicted));
    }
  }

  function watch(): void {
    const now = Date.now();
    const waiting = new Set([...pending.values()].map(({ need }) => need));
    for (const [need, state] of watched) {
      if (redis.status === "ready") void isServed(need);
      if (state.warned || !waiting.has(need) || now - state.seenAt < 3 * HEARTBEAT_MS) continue;
      state.warned = true;
      if (!recentRefusal()) warn(outage(need));
    }
    for (const [jobId, job] of pending) {
      if (now - watched.get(job.need)!.seenAt > OUTAGE_PATIENCE_MS)
        giveUp(jobId, new RunError(outage(job.need)));
      else if (now - job.sentAt > RESEND_MS && redis.status === "ready") void resendIfLost(jobId, job);
    }
  }

  function settle(json: string): void {
    const reply = JSON.parse(json) as Reply;
    const job = pending.get(reply.job);
    pending.delete(reply.job);
    if ("failure" in reply) job?.reject(new RunError(reply.failure, { code: reply.code }));
    else job?.resolve(reply.result as never);
  }

  /** Waits for one reply, and takes in the same trip all that lie behind it. Nobody else takes from this list. */
  async function takeReplies(): Promise<void> {
    const key = repliesKey(coordinator);
    const [first, rest] = await Promise.all([listener.blpop(key, 5), listener.lrange(key, 0, -1)]);
    for (const reply of first ? [first[1], ...rest] : rest) settle(reply);
    if (rest.length > 0) await listener.ltrim(key, rest.length, -1);
  }

  async function listen(): Promise<void> {
    while (open) {
      await takeReplies().catch((error) => {
        noteFailure(error);
        return sleep(HEARTBEAT_MS, null, { ref: false });
      });
    }
  }

  const watchdog = setInterval(watch, HEARTBEAT_MS);
  void listen();

  return {
    shelver: createShelver(redis, noteFailure),

    async require(need) {
      for (const deadline = Date.now() + START_PATIENCE_MS; Date.now() < deadline; await sleep(200)) {
        if (
          redis.status === "ready" &&
          (await Promise.race([isServed(need), sleep(HEARTBEAT_MS, false, { ref: false })]))
        )
          return;
      }
      throw new RunError(outage(need));
    },

    send(need, work) {
      // A need that was never served gets only the patience of a start.
      if (!watched.has(need))
        watched.set(need, { seenAt: Date.now() - OUTAGE_PATIENCE_MS + START_PATIENCE_MS, warned: true });
      if (Date.now() - watched.get(need)!.seenAt > OUTAGE_PATIENCE_MS)
        return Promise.reject(new RunError(outage(need)));
      return new Promise((resolve, reject) => {
        const jobId = `${coordinator}-${sent++}`;
        const job = { need, work, sentAt: Infinity, losses: 0, resolve, reject };
        pending.set(jobId, job);
        void add(jobId, job);
      });
    },

    async close() {
      open = false;
      clearInterval(watchdog);
      // Nobody will read the results of jobs still waiting, so workers should not spend time on them.
      const withdrawn = [...pending].map(([jobId, job]) => queueFor(job.need).remove(jobId));
      await Promise.race([Promise.allSettled(withdrawn), sleep(HEARTBEAT_MS, null, { ref: false })]);
      for (const job of pending.values()) job.reject(new RunError("the queue was closed"));
      redis.disconnect();
      listener.disconnect();
    },
  };
}
