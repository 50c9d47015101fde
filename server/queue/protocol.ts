/**
 * What coordinators and workers share. There is one BullMQ queue for each verifier version and each need, and a worker
 * listens only on those that it can serve, so it never sees a job that it would get wrong.
 */
import { type Check, isAnswerCheck, isEngineCheck, type Preset, pythonEnvOf } from "../../core/checks.js";
import type { ErrorCode } from "../../core/errors.js";
import type { Task, Verdict } from "../../core/types.js";
import { VERIFIER_VERSION } from "../../verifiers/grader.js";
import type { ModelMarks } from "../../verifiers/model-marks.js";
import type { Gradable, Preparation, Program, ProgramResult, ReplyContext } from "../../verifiers/types.js";

export const PREFIX = "d2gym";

/** `answers`, a language, a Python environment, a kind of check with its own engine, or a custom verifier's id. */
export type Need = string;

export const PYTHON_ENV_NEED = "python-env-";

export function needOf(check: Check): Need {
  if (isAnswerCheck(check)) return "answers";
  if (isEngineCheck(check)) return check.kind;
  if (check.kind === "custom") return check.verifier;
  const env = pythonEnvOf(check);
  return env === undefined ? check.language : PYTHON_ENV_NEED + env;
}

export const queueName = (need: Need): string => `v${VERIFIER_VERSION}-${need}`;

/** Workers keep this key alive for each queue that they serve. */
export const presenceKey = (queue: string): string => `${PREFIX}:served:${queue}`;
/** The queues that coordinators want, so that a worker can say which of them it cannot serve. */
export const WANTED_KEY = `${PREFIX}:wanted`;
export const repliesKey = (coordinator: string): string => `${PREFIX}:replies:${coordinator}`;

export const HEARTBEAT_MS = 1000;
export const PRESENCE_MS = 10_000;

export type SentReply = [task: number, reply: string, context: ReplyContext];

export interface ShelvedTasks {
  /** The key of a shelf; see shelf.ts. */
  shelf?: string;
  /** Each is a task, or its place on that shelf. */
  tasks: (Gradable | number)[];
}

export type Work =
  /** Many replies often share a task, so each names its task by position. */
  | ({ kind: "grade"; preset: Preset; marks?: ModelMarks; replies: SentReply[] } & ShelvedTasks)
  | { kind: "prepare"; tasks: Task[] }
  | { kind: "run"; program: Program };

export interface Results {
  grade: Verdict[];
  prepare: Preparation;
  run: ProgramResult;
}

export interface JobData {
  coordinator: string;
  work: Work;
}

export type Reply =
  { job: string; result: Results[Work["kind"]] } | { job: string; failure: string; code?: ErrorCode };
