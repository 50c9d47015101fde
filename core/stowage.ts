/**
 * Keeps the bulk of a large data set on disk. Past a first allowance, each long text or list of a value goes to a
 * temporary file, and its field becomes a getter that reads it back. Whoever uses the value sees no difference.
 */
import { randomUUID } from "node:crypto";
import { closeSync, openSync, readSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { deserialize, serialize, setFlagsFromString } from "node:v8";
import { LRUCache } from "lru-cache";
import { messageOf, RunError } from "./errors.js";

/** A data set up to this size stays wholly in memory. */
const ALLOWANCE_BYTES = 24 * 2 ** 20;
/** A smaller field would save too little for the time that reading it back takes. */
const SMALLEST_BYTES = 1024;
/** What was read last stays at hand, since a task's samples come together. */
const RECENT = { max: 256, maxSize: 8 * 2 ** 20 };
/** About what a string, an object or a list takes apart from its content. */
const HEADER_BYTES = 24;

type Fields = Record<string, unknown>;

interface Place {
  file: { descriptor: number };
  offset: number;
  length: number;
}

const PLACE = Symbol("where its stowed fields lie");
type Stowed = Fields & { [PLACE]: Place };

const recent = new LRUCache<Place, Fields>(RECENT);
const closing = new FinalizationRegistry<number>((descriptor) => closeSync(descriptor));

function read(place: Place): Fields {
  let fields = recent.get(place);
  if (!fields) {
    const bytes = Buffer.allocUnsafe(place.length);
    if (readSync(place.file.descriptor, bytes, 0, place.length, place.offset) !== place.length)
      throw new RunError("the temporary file that holds the tasks was cut short");
    fields = deserialize(bytes) as Fields;
    recent.set(place, fields, { size: Math.min(place.length, RECENT.maxSize) });
  }
  return fields;
}

/** One for each name, since objects that share their getters also share a layout, and stay small. */
const accessors = new Map<string, PropertyDescriptor>();

function accessorFor(name: string): PropertyDescriptor {
  const usual = { enumerable: true, configurable: true };
  if (!accessors.has(name)) {
    accessors.set(name, {
      ...usual,
      get(this: Stowed) {
        return read(this[PLACE])[name];
      },
      set(this: Stowed, value: unknown) {
        Object.defineProperty(this, name, { ...usual, writable: true, value });
      },
    });
  }
  return accessors.get(name)!;
}

const isPlainObject = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && Object.getPrototypeOf(value) === Object.prototype;

export const isStowed = (value: object): boolean => PLACE in value;

function bytesOf(value: unknown): number {
  if (typeof value === "string") return HEADER_BYTES + value.length;
  if (typeof value !== "object" || value === null || isStowed(value)) return 8;
  if (ArrayBuffer.isView(value)) return value.byteLength;
  return Object.values(value).reduce((sum: number, part) => sum + bytesOf(part), HEADER_BYTES);
}

/** It has no name, so it goes with the process however that ends. */
function openNameless(): Place["file"] {
  const path = join(tmpdir(), `d2gym-tasks-${randomUUID()}`);
  const file = { descriptor: openSync(path, "ax+", 0o600) };
  rmSync(path);
  closing.register(file, file.descriptor);
  return file;
}

/** Gives an equal value, which may be the same one. A stowed list is read afresh, so changes within it are not kept. */
export type Stow = <Value>(value: Value) => Value;

export function createStowage(allowance = ALLOWANCE_BYTES): Stow {
  let held = 0;
  let file: Place["file"] | undefined;
  let end = 0;

  function write(fields: Fields): Place {
    // What is read back soon becomes garbage, and V8 would let that grow to three times what is in use.
    if (!file) setFlagsFromString("--heap-growing-percent=40");
    const bytes = serialize(fields);
    try {
      file ??= openNameless();
      writeFileSync(file.descriptor, bytes);
    } catch (error) {
      const advice = "set TMPDIR to a folder with more room";
      throw new RunError(
        `a large data set is kept in ${tmpdir()}, which failed (${messageOf(error)}): ${advice}`,
      );
    }
    end += bytes.length;
    return { file, offset: end - bytes.length, length: bytes.length };
  }

  function stowed(value: unknown): unknown {
    if (!isPlainObject(value) || isStowed(value)) return value;
    const fields = Object.entries(value).map(([name, part]) => [name, stowed(part)] as const);
    const bulky = new Map(
      fields.filter(([, part]) => !isPlainObject(part) && bytesOf(part) >= SMALLEST_BYTES),
    );
    if (bulky.size === 0) return Object.fromEntries(fields);
    const copy = Object.defineProperty({}, PLACE, { value: write(Object.fromEntries(bulky)) });
    for (const [name, part] of fields) {
      const plain = { value: part, enumerable: true, configurable: true, writable: true };
      Object.defineProperty(copy, name, bulky.has(name) ? accessorFor(name) : plain);
    }
    return copy;
  }

  return <Value>(value: Value): Value => {
    if (held <= allowance) held += bytesOf(value);
    return held <= allowance || bytesOf(value) < SMALLEST_BYTES ? value : (stowed(value) as Value);
  };
}
