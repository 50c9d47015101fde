/** A grader whose work is done by `d2gym worker` processes, in batches. */
import type { Preset } from "../../core/checks.js";
import { hasCode, messageOf } from "../../core/errors.js";
import type { Task, Verdict } from "../../core/types.js";
import { verdict } from "../../core/verdict.js";
import { failedRun, graderId } from "../../verifiers/grader.js";
import { warnOfSharedTests } from "../../verifiers/isolation.js";
import { type ModelMarks, validateModelMarks } from "../../verifiers/model-marks.js";
import { mergePreparations } from "../../verifiers/preparation.js";
import type { Gradable, Grader, Preparation, ReplyContext } from "../../verifiers/types.js";
import { openDispatcher } from "./dispatcher.js";
import { type Need, needOf, type SentReply } from "./protocol.js";
import { gradablePart } from "./shelf.js";

/** Programs take milliseconds each and answers microseconds, so both kinds of batch dwarf the cost of a job. */
const batchSize = (need: Need): number => (need === "answers" ? 256 : 16);
/** How long a batch waits to fill. */
const LINGER_MS = 5;
const TASKS_PER_PREPARATION = 64;

interface Asked {
  task: Gradable;
  reply: string;
  context: ReplyContext;
  resolve(verdict: Verdict): void;
}

/** Sends the items as one job, or as two halves if that is too large, and so on down to a single item. */
async function inParts<Item, Result>(
  items: Item[],
  send: (part: Item[]) => Promise<Result[]>,
  onFailure: (error: unknown, part: Item[]) => Result[],
): Promise<Result[]> {
  try {
    return await send(items);
  } catch (error) {
    if (!hasCode(error, "too-large") || items.length === 1) return onFailure(error, items);
    const halves = [items.slice(0, items.length >> 1), items.slice(items.length >> 1)];
    return (await Promise.all(halves.map((half) => inParts(half, send, onFailure)))).flat();
  }
}

export async function openQueueGrader(
  url: string,
  preset: Preset = "default",
  marks?: ModelMarks,
): Promise<Grader> {
  if (marks) validateModelMarks(marks, "the marks");
  const dispatcher = await openDispatcher(url);
  const filling = new Map<Need, { batch: Asked[]; timer: NodeJS.Timeout }>();

  async function gradeAll(need: Need, batch: Asked[]): Promise<Verdict[]> {
    const distinct = [...new Set(batch.map(({ task }) => task))];
    const replies = batch.map(
      ({ task, reply, context }): SentReply => [distinct.indexOf(task), reply, context],
    );
    const work = { kind: "grade", preset, marks, replies } as const;
    const shelved = dispatcher.shelver.shelve(distinct);
    try {
      return await dispatcher.send(need, { ...work, ...shelved });
    } catch (error) {
      if (!hasCode(error, "shelf-gone")) throw error;
      dispatcher.shelver.abandon(shelved.shelf!);
      return dispatcher.send(need, { ...work, tasks: distinct.map(gradablePart) });
    }
  }

  async function flush(need: Need): Promise<void> {
    const { batch, timer } = filling.get(need)!;
    filling.delete(need);
    clearTimeout(timer);
    const verdicts = await inParts(
      batch,
      (part) => gradeAll(need, part),
      (error, part) => part.map(() => verdict("error", messageOf(error))),
    );
    for (const [index, { resolve }] of batch.entries()) resolve(warnOfSharedTests(preset, verdicts[index]!));
  }

  async function prepareFor(need: Need, tasks: Task[]): Promise<Preparation[]> {
    await dispatcher.require(need);
    const size = need === "answers" ? TASKS_PER_PREPARATION * 16 : TASKS_PER_PREPARATION;
    const parts = Array.from({ length: Math.ceil(tasks.length / size) }, (_, part) =>
      tasks.slice(part * size, (part + 1) * size),
    );
    const prepare = async (part: Task[]): Promise<Preparation[]> => [
      await dispatcher.send(need, { kind: "prepare", tasks: part }),
    ];
    const stop = (error: unknown): never => {
      throw error;
    };
    return (await Promise.all(parts.map((part) => inParts(part, prepare, stop)))).flat();
  }

  return {
    id: graderId(preset, marks),
    marks,

    async prepare(tasks) {
      const needs = [...new Set(tasks.map(({ check }) => needOf(check)))];
      const tasksFor = (need: Need): Task[] => tasks.filter(({ check }) => needOf(check) === need);
      const parts = (await Promise.all(needs.map((need) => prepareFor(need, tasksFor(need))))).flat();
      return mergePreparations(parts);
    },

    grade(task, reply, context = {}) {
      const need = needOf(task.check);
      if (!filling.has(need)) filling.set(need, { batch: [], timer: setTimeout(flush, LINGER_MS, need) });
      const { batch } = filling.get(need)!;
      return new Promise((resolve) => {
        batch.push({ task, reply, context, resolve });
        if (batch.length >= batchSize(need)) void flush(need);
      });
    },

    run: (program) => dispatcher.send(program.language, { kind: "run", program }).catch(failedRun),

    close: dispatcher.close,
  };
}
