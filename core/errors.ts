/** The two failures that a user is meant to read. Anything else that is thrown is a bug of ours. */

/** For the failures that some caller treats apart. A message is for people, and may be reworded. */
export type ErrorCode =
  | "broken-check"
  | "context-full"
  | "too-few-problems"
  | "budget-spent"
  | "early-stop"
  | "hung"
  | "module-edited"
  | "not-repeatable"
  | "shelf-gone"
  | "too-large";

class ExpectedError extends Error {
  readonly code?: ErrorCode;

  constructor(message?: string, options?: ErrorOptions & { code?: ErrorCode }) {
    super(message, options);
    if (options?.code) this.code = options.code;
  }
}

/**
 * Bad usage or input. The command line prints the message and exits with 2.
 *
 * @example
 * import { InputError, resolveEnv } from "d2gym";
 * const error = await resolveEnv("gsm9k").catch((error) => error);
 * console.log(error instanceof InputError); // true
 */
export class InputError extends ExpectedError {
  override name = "InputError";
}

/**
 * The work failed or is incomplete. The command line prints the message and exits with 1. A policy of your own throws
 * one to stop the run, where any other error fails one sample.
 *
 * @example
 * import { createGrader, evaluate, RunError, resolveEnv } from "d2gym";
 * const tasks = await (await resolveEnv("math/gcd")).tasks({ count: 5 });
 * const policy = { generate: () => Promise.reject(new RunError("no credit is left")) };
 * const error = await evaluate({ tasks, policy, grader: createGrader(), model: "m", out: "run" }).catch((error) => error);
 * console.log(error.message); // no credit is left
 */
export class RunError extends ExpectedError {
  override name = "RunError";
}

// These go by name, because a user's module may hold a second copy of the classes.
export const isInputError = (error: unknown): error is InputError => (error as Error)?.name === "InputError";
export const isRunError = (error: unknown): error is RunError => (error as Error)?.name === "RunError";

export function hasCode(error: unknown, code: ErrorCode): error is Error {
  return (error as ExpectedError | undefined)?.code === code;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** `HEADING: MESSAGE`, with a Python traceback on a line of its own. */
export function withCause(heading: string, error: unknown): string {
  const cause = messageOf(error);
  return `${heading}:${/^(Traceback|File ")/.test(cause) ? "\n" : " "}${cause}`;
}
