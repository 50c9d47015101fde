/** A run folder's `tasks.jsonl`, which is itself an environment. */
import { join } from "node:path";
import { InputError } from "../errors.js";
import { writeAtomically } from "../files.js";
import { createStowage } from "../stowage.js";
import { validateTask } from "../task.js";
import type { Task } from "../types.js";
import { RUN_FILES } from "./folder.js";
import { storedLines } from "./lines.js";

const CHUNK_CHARACTERS = 2 ** 18;

export async function readTasks(folder: string): Promise<Task[]> {
  const path = join(folder, RUN_FILES.tasks);
  const tasks: Task[] = [];
  const stow = createStowage();
  for await (const lines of storedLines(path)) {
    for (const { value, number } of lines) {
      if (value === undefined) throw new InputError(`${path}:${number}: not valid JSON`);
      tasks.push(stow(validateTask(value, `${path}:${number}`)));
    }
  }
  return tasks;
}

export function writeTasks(folder: string, tasks: readonly Task[]): Promise<void> {
  async function* chunks(): AsyncGenerator<Buffer> {
    let text = "";
    for (const task of tasks) {
      text += `${JSON.stringify(task)}\n`;
      if (text.length < CHUNK_CHARACTERS) continue;
      yield Buffer.from(text);
      text = "";
    }
    yield Buffer.from(text);
  }
  return writeAtomically(join(folder, RUN_FILES.tasks), chunks());
}
