/** BullMQ alone, with empty jobs and workers that only answer: no queue built on it can do more on this machine. */
import { fork } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { Queue, Worker } from "bullmq";
import { Redis } from "ioredis";

const NAME = "bound";
const connect = (url: string): Redis => new Redis(url, { maxRetriesPerRequest: null });
const self = fileURLToPath(import.meta.url);

export async function openBareQueue(url: string, workers: number) {
  const children = Array.from({ length: workers }, () => fork(self, [url]));
  await Promise.all(children.map((child) => once(child, "message")));
  const [queue, listener] = [new Queue(NAME, { connection: connect(url) }), connect(url)];
  const waiting: (() => void)[] = [];
  void (async () => {
    for (;;) if (await listener.blpop(`${NAME}-answers`, 0)) waiting.shift()!();
  })();
  return {
    send: () =>
      Promise.all([
        new Promise<void>((done) => waiting.push(done)),
        queue.add("job", {}, { removeOnComplete: true }),
      ]),
    close: () => children.map((child) => child.kill()),
  };
}

if (process.argv[1] === self) {
  const connection = connect(process.argv[2]!);
  const worker = new Worker(NAME, () => connection.rpush(`${NAME}-answers`, ""), {
    connection,
    concurrency: 2,
  });
  await worker.waitUntilReady();
  process.on("disconnect", () => process.exit());
  process.send!("ready");
}
