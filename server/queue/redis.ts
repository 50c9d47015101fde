import { randomUUID } from "node:crypto";
import { Redis } from "ioredis";
import pLimit from "p-limit";
import { InputError, messageOf, RunError } from "../../core/errors.js";
import { PREFIX } from "./protocol.js";

const CONNECT_TIMEOUT_MS = 3000;
const RECONNECT_MS = 250;
/** No Redis can be set to refuse a command of under 1 MB. */
export const ALWAYS_FITS = 1_000_000;
/** For what BullMQ sends with a job. */
const ENVELOPE_BYTES = 4096;
const PROBE_TIMEOUT_MS = 60_000;

/** The address without its password, for messages. */
export function displayUrl(url: string): string {
  const parsed = URL.canParse(url) ? new URL(url) : undefined;
  if (!parsed || !/^rediss?:$/.test(parsed.protocol))
    throw new InputError("--queue looks like redis://host:6379");
  return `${parsed.protocol}//${parsed.host}`;
}

/** Redis itself said no, as opposed to a connection that failed. */
export const isRefusal = (error: unknown): error is Error => (error as Error)?.name === "ReplyError";

export function describeRefusal(url: string, { message }: Error): string {
  const advice = /\bOOM\b/.test(message) ? "is full, so raise its maxmemory" : "refuses our commands";
  return `Redis at ${displayUrl(url)} ${advice} (${message.replace(/ script: .*/s, "")})`;
}

/** The first connection must succeed at once. After that, commands wait out a restart. */
export async function connectRedis(url: string): Promise<Redis> {
  const shown = displayUrl(url);
  const redis = new Redis(url, {
    lazyConnect: true,
    maxRetriesPerRequest: null,
    retryStrategy: () => RECONNECT_MS,
  });
  let timer: NodeJS.Timeout | undefined;
  try {
    const info = await new Promise<string>((resolve, reject) => {
      timer = setTimeout(() => reject(new Error("no answer")), CONNECT_TIMEOUT_MS);
      // Anything but a full answer, as from a user who may not run INFO, shows in the first real command.
      const cluster = (): Promise<string> => redis.info("cluster").catch(() => "");
      redis.on("error", reject).connect().then(cluster).then(resolve, reject);
    });
    if (!info.includes("cluster_enabled:1")) return redis;
  } catch (error) {
    redis.disconnect();
    throw new RunError(
      `cannot reach Redis at ${shown}: ${messageOf(error) || (error as NodeJS.ErrnoException).code}`,
    );
  } finally {
    clearTimeout(timer);
  }
  redis.disconnect();
  throw new InputError(
    `Redis at ${shown} is a cluster, and --queue needs a single server (cluster-enabled no)`,
  );
}

/**
 * A check that rejects, with the code `too-large`, a value that this Redis will not take. Redis answers such a value by
 * dropping the connection, and the client would send it again for ever. So each larger size is first tried on a
 * connection of its own. The limits cannot be read instead, since hosted servers forbid CONFIG.
 */
export function sizeCheck(redis: Redis, url: string): (json: string) => Promise<void> {
  const inTurn = pLimit(1);
  let largestTaken = ALWAYS_FITS;

  async function probe(bytes: number): Promise<void> {
    if (bytes <= largestTaken) return;
    const spare = redis.duplicate({ retryStrategy: () => null, commandTimeout: PROBE_TIMEOUT_MS });
    try {
      await spare.on("error", () => {}).connect();
      await spare.set(`${PREFIX}:probe:${randomUUID()}`, Buffer.alloc(bytes, " "), "PX", 1).catch((error) => {
        throw new RunError(
          `Redis at ${displayUrl(url)} refuses a value of ${(bytes / 2 ** 20).toFixed(1)} MB (${messageOf(error)}): ` +
            "raise its proto-max-bulk-len, client-query-buffer-limit or maxmemory",
          { code: "too-large" },
        );
      });
      largestTaken = bytes;
    } finally {
      spare.disconnect();
    }
  }

  return async (json) => {
    const bytes = Buffer.byteLength(json) + ENVELOPE_BYTES;
    if (bytes > largestTaken) await inTurn(probe, bytes);
  };
}
