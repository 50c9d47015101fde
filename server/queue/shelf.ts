/**
 * Tasks are most of a job's bytes. So one that a second job needs is put on a shelf, a hash in Redis that soon expires,
 * and later jobs give only its place. A shelf is just a shortcut: when it is gone, the task is sent whole again.
 */
import { randomUUID } from "node:crypto";
import type { Redis } from "ioredis";
import { LRUCache } from "lru-cache";
import { RunError } from "../../core/errors.js";
import type { Message } from "../../core/types.js";
import type { Gradable } from "../../verifiers/types.js";
import { PREFIX, type ShelvedTasks } from "./protocol.js";
import { ALWAYS_FITS } from "./redis.js";

/** How long a shelf is used, and how long Redis keeps it for the jobs that are still waiting. */
const USED_MS = 30_000;
const KEPT_MS = 90_000;
const SHELF_BYTES = 16 * 2 ** 20;

interface Entry {
  /** A copy, since a caller may go on with the conversation. */
  prompt: Gradable["prompt"];
  reference: Gradable["reference"];
  /** Set once the task is on the shelf. */
  place?: number;
  tooLarge?: true;
}

function isSameMessage(a: Message, b: Message): boolean {
  return (
    a.role === b.role &&
    a.content === b.content &&
    a.toolCalls === b.toolCalls &&
    a.toolCallId === b.toolCallId
  );
}

function isSameTask({ prompt, reference }: Entry, task: Gradable): boolean {
  if (reference !== task.reference || prompt?.length !== task.prompt?.length) return false;
  return (prompt ?? []).every((message, at) => isSameMessage(message, task.prompt![at]!));
}

/** A task as a worker needs it, without its solution or metadata. */
export const gradablePart = ({ check, prompt, reference }: Gradable): Gradable => ({
  check,
  prompt,
  reference,
});

export interface Shelver {
  shelve(tasks: Gradable[]): ShelvedTasks;
  /** For when a worker could not find this shelf. */
  abandon(shelf: string): void;
}

/** Jobs must go through this same connection, so that they reach Redis after their tasks. */
export function createShelver(redis: Redis, noteFailure: (error: unknown) => void): Shelver {
  const newShelf = () => ({
    key: `${PREFIX}:shelf:${randomUUID()}`,
    openedAt: Date.now(),
    entries: new WeakMap<Gradable["check"], Entry>(),
    places: 0,
    bytes: 0,
  });
  let shelf = newShelf();

  function store(entry: Entry, task: Gradable): void {
    const json = JSON.stringify(gradablePart(task));
    const bytes = Buffer.byteLength(json);
    if (bytes > ALWAYS_FITS / 2 || shelf.bytes + bytes > SHELF_BYTES) {
      entry.tooLarge = true;
      return;
    }
    shelf.bytes += bytes;
    entry.place = shelf.places++;
    redis.hset(shelf.key, entry.place, json).catch(noteFailure);
    redis.pexpire(shelf.key, KEPT_MS).catch(noteFailure);
  }

  function placeOrTask(task: Gradable): number | Gradable {
    const entry = shelf.entries.get(task.check);
    if (!entry) {
      const prompt = task.prompt?.map((message) => ({ ...message }));
      shelf.entries.set(task.check, { prompt, reference: task.reference });
    }
    if (!entry || !isSameTask(entry, task)) return gradablePart(task);
    if (entry.place === undefined && !entry.tooLarge) store(entry, task);
    return entry.place ?? gradablePart(task);
  }

  return {
    shelve(tasks) {
      if (Date.now() - shelf.openedAt > USED_MS) shelf = newShelf();
      return { shelf: shelf.key, tasks: tasks.map(placeOrTask) };
    },
    abandon(key) {
      if (shelf.key === key) shelf = newShelf();
    },
  };
}

/** The worker's side. It rejects with the code `shelf-gone` if Redis no longer has a task. */
export function createShelfReader(redis: Redis): (shelved: ShelvedTasks) => Promise<Gradable[]> {
  const known = new LRUCache<string, Gradable>({ maxSize: 2 * SHELF_BYTES });

  async function fetch(shelf: string | undefined, place: number): Promise<Gradable> {
    const json = shelf && (await redis.hget(shelf, String(place)));
    if (!json) throw new RunError("Redis no longer has a task of this job", { code: "shelf-gone" });
    const task: Gradable = JSON.parse(json);
    known.set(`${shelf} ${place}`, task, { size: json.length });
    return task;
  }

  return ({ shelf, tasks }) =>
    Promise.all(
      tasks.map((task) =>
        typeof task === "number" ? (known.get(`${shelf} ${task}`) ?? fetch(shelf, task)) : task,
      ),
    );
}
