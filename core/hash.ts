/** Hashes. Stored tasks and runs depend on their values, so none of them may ever change. */
import { createHash } from "node:crypto";

/** MurmurHash3's finaliser: every bit of the input reaches every bit of the result. */
export function avalanche(word: number): number {
  let hash = Math.imul(word ^ (word >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return (hash ^ (hash >>> 16)) >>> 0;
}

const FNV_PRIME = 0x01000193;

/** Prompts are joined from many pieces, and it is quicker to copy one out than to ask it for each unit. */
const COPIED_LENGTHS = { min: 32, max: 4096 };
const copiedBytes = Buffer.alloc(2 * COPIED_LENGTHS.max);
const copiedUnits = new DataView(copiedBytes.buffer, copiedBytes.byteOffset);

/** A quick 32-bit hash (FNV-1a over UTF-16 units), for seeds and splits. */
export function hashText(text: string, start = 0x811c9dc5): number {
  let hash = start | 0;
  const { length } = text;
  if (length >= COPIED_LENGTHS.min && length <= COPIED_LENGTHS.max) {
    copiedBytes.write(text, "utf16le");
    for (let i = 0; i < length; i++) hash = Math.imul(hash ^ copiedUnits.getUint16(2 * i, true), FNV_PRIME);
  } else for (let i = 0; i < length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), FNV_PRIME);
  return avalanche(hash);
}

/** JSON with sorted keys, so that equal values give equal text. */
export function canonicalJson(value: unknown): string {
  return JSON.stringify(value, (_key, item) =>
    item !== null && typeof item === "object" && !Array.isArray(item)
      ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1)))
      : item,
  );
}

/** 16 hexadecimal digits of the SHA-256 of a JSON value, for identities. */
export function digest(value: unknown): string {
  return createHash("sha256").update(canonicalJson(value)).digest("hex").slice(0, 16);
}
