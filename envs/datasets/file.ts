/** Files of tasks as an environment. */
import { basename } from "node:path";
import { wantsProgram } from "../../core/checks.js";
import { InputError } from "../../core/errors.js";
import { MAX_TASKS, refuseIfOutOfMemory, withCommas } from "../../core/limits.js";
import { note, warn } from "../../core/log.js";
import { findRepeats } from "../../core/repeats.js";
import { Rng } from "../../core/rng.js";
import { type PlacedRow, readRawRows } from "../../core/rows.js";
import { createStowage, type Stow } from "../../core/stowage.js";
import { validateTask } from "../../core/task.js";
import { shorten } from "../../core/text.js";
import type { Split, Task } from "../../core/types.js";
import type { DatasetEnv, Domain, Selection } from "../types.js";
import { cell, textOf } from "./cells.js";
import { findLayout, renameColumns, taskFromRow } from "./layouts.js";
import { hasOtherQuestion } from "./other-names.js";
import { inUsualShape, withVerlRecords } from "./other-shapes.js";
import { questionLayout } from "./question-layout.js";
import { questionTasks } from "./question-rows.js";
import { isSqlRow } from "./sql/recognize.js";
import type { SqlReader } from "./sql/rows.js";
import { verlLayout, verlQuestion } from "./trainer-rows.js";
import type { LoadedTask } from "./types.js";

/** Returns a function that gives each loaded task its id and environment, and refuses an id that it saw before. */
export function taskNamer(
  env: string,
  validate: (task: Task, where: string) => Task = validateTask,
): (loaded: LoadedTask, index: number, where: string) => Task {
  const seen = new Map<string, string>();
  return ({ id: ownId, env: ownEnv, idMayRepeat, ...rest }, index, where) => {
    const name = ownId ?? String(index);
    const id = idMayRepeat && seen.has(name) ? `${name}#${index}` : name;
    const earlier = seen.get(id);
    if (earlier)
      throw new InputError(`${where}: field "id" repeats ${JSON.stringify(shorten(id, 60))} from ${earlier}`);
    seen.set(id, where);
    return validate({ id, env: ownEnv ?? env, ...rest }, where);
  };
}

export function select(tasks: Task[], { levels, seed, count }: Selection, env: string): Task[] {
  const asked = new Set(levels);
  const atLevel = levels ? tasks.filter((task) => asked.has(task.level!)) : tasks;
  if (atLevel.length === 0) {
    const present = [...new Set(tasks.flatMap((task) => task.level ?? []))].sort((a, b) => a - b);
    throw new InputError(
      `${env} has no task at level ${shorten(levels!.join(", "), 60)}; its levels: ${shorten(present.join(", "), 200) || "none"}`,
    );
  }
  // A seed picks which tasks a count keeps. The whole set stays in its published order.
  const picks = seed !== undefined && count !== undefined;
  return (picks ? new Rng("rows", seed).shuffle(atLevel) : atLevel).slice(0, count);
}

/** One file of a data set. */
export interface Shard {
  path: string;
  /** Put before its rows' ids where another file has the same ones. */
  label: string;
  /** For rows that come from no file. */
  rows?: AsyncIterable<PlacedRow>;
}

interface ReadRow {
  loaded: LoadedTask;
  where: string;
  split?: string;
  label: string;
}

/** The row in the usual columns, if it is a question with an answer. */
function asQuestion({ row, where, delimiter }: PlacedRow): PlacedRow | undefined {
  const layout = findLayout(row);
  if (layout === verlLayout) {
    const question = verlQuestion(row);
    // Its answer lies inside a record, where no spreadsheet changes it, so the delimiter tells nothing.
    return question && { row: question, where };
  }
  const isQuestion = layout ? layout === questionLayout : hasOtherQuestion(row);
  // The copy lets go of the row's own text, since all the questions are held at once.
  return isQuestion ? { row: { ...inUsualShape(row, where) }, where, delimiter } : undefined;
}

async function readShards(
  shards: readonly Shard[],
  name: string,
  stow: Stow,
  columns?: Record<string, string>,
): Promise<ReadRow[]> {
  const rows: (Omit<ReadRow, "loaded"> & { loaded?: LoadedTask })[] = [];
  const questions: PlacedRow[] = [];
  async function readShard({ path, label, rows: given }: Shard): Promise<void> {
    let sql: SqlReader | undefined;
    try {
      for await (const placed of given ?? readRawRows(path, Object.values(columns ?? {}))) {
        const { where, delimiter } = placed;
        if (rows.length === MAX_TASKS)
          throw new InputError(`${where}: the file is over the limit of ${withCommas(MAX_TASKS)} tasks`);
        refuseIfOutOfMemory(`${where}: the tasks`);
        const renamed = columns ? renameColumns(placed.row, columns, where) : placed.row;
        const row = delimiter === undefined ? renamed : withVerlRecords(renamed);
        let loaded: LoadedTask | undefined;
        if (isSqlRow(row)) {
          sql ??= (await import("./sql/rows.js")).openSqlReader(path);
          loaded = await sql.taskOf(row, where);
        }
        const question = loaded ? undefined : asQuestion({ row, where, delimiter });
        if (question) questions.push({ ...question, row: stow(question.row) });
        else loaded ??= taskFromRow(row, where);
        rows.push({ loaded: stow(loaded), where, split: textOf(cell(row, "split"))?.toLowerCase(), label });
      }
    } finally {
      await sql?.close();
    }
  }
  for (const shard of shards) await readShard(shard);
  const pending = questionTasks(questions, name, rows.length, stow).values();
  for (const row of rows) row.loaded ??= pending.next().value;
  return rows as ReadRow[];
}

/** Files that each number their rows from the start would give one id to several tasks. */
function withDistinctIds(rows: ReadRow[]): ReadRow[] {
  const labels = new Map(rows.map(({ loaded, label }) => [loaded.id, label]));
  const collide = rows.some(({ loaded: { id }, label }) => id !== undefined && labels.get(id) !== label);
  if (!collide) return rows;
  return rows.map((row) =>
    row.loaded.id === undefined
      ? row
      : { ...row, loaded: { ...row.loaded, id: `${row.label}/${row.loaded.id}` } },
  );
}

/** A row with the id, prompt and check of an earlier one is that task again. */
function withoutCopies(rows: ReadRow[], name: string): ReadRow[] {
  const byId = new Map<string | undefined, LoadedTask>();
  const content = ({ prompt, check }: LoadedTask): string => JSON.stringify([prompt, check]);
  const kept = rows.filter(({ loaded }) => {
    const earlier = loaded.id === undefined ? undefined : byId.get(loaded.id);
    if (!earlier) byId.set(loaded.id, loaded);
    return !earlier || content(earlier) !== content(loaded);
  });
  if (kept.length < rows.length)
    warn(
      `${name}: ${rows.length - kept.length} of ${rows.length} rows repeat an earlier one, id and all, and are left out`,
    );
  return kept;
}

/** The rows that the `split` column puts in the split, or all of them if there are no such rows. */
function inSplit(rows: readonly FileRow[], selection: Selection, name: string): Task[] {
  const { split = "test" } = selection;
  const marked = rows.filter((row) => row.split === split);
  const others = new Set(marked.length > 0 ? [] : rows.flatMap((row) => row.split ?? []));
  if (others.size > 1)
    warn(`${name} has no ${split} split, so all its rows are used: ${shorten([...others].join(", "), 100)}`);
  if (!selection.split && marked.length > 0 && marked.length < rows.length)
    note(`${name}: only the test split is used, ${marked.length} of ${rows.length} rows.`);
  return (marked.length > 0 ? marked : rows).map((row) => row.task);
}

function domainOf({ check }: Task): Domain {
  if (check.kind === "math" || check.kind === "proof") return "math";
  return wantsProgram(check) ? "code" : "general";
}

interface FileRow {
  task: Task;
  split?: string;
}

/** Apart from `openShards`, whose result would otherwise keep the place of every row alive. */
function named(rows: readonly ReadRow[], env: string, stow: Stow): FileRow[] {
  const toTask = taskNamer(env);
  return rows.map(({ loaded, where, split }, index) => ({ task: stow(toTask(loaded, index, where)), split }));
}

/** The rows of all the shards, in order. `id` is the environment's, and `name` is what the user called it. */
export async function openShards(
  shards: readonly Shard[],
  { id, name }: { id: string; name: string },
  columns?: Record<string, string>,
): Promise<DatasetEnv> {
  const stow = createStowage();
  const distinct = withoutCopies(await readShards(shards, name, stow, columns), name);
  const rows = named(shards.length > 1 ? withDistinctIds(distinct) : distinct, id, stow);
  if (rows.length === 0) throw new InputError(`${name} holds no tasks`);
  const repeats = Object.entries(findRepeats(rows.map(({ task }) => task)) ?? {});
  if (repeats[0]) {
    const [copy, original] = repeats[0];
    warn(
      `${name}: ${repeats.length} of ${rows.length} rows repeat an earlier problem, as ${copy} repeats ${original}; an interval counts each problem once`,
    );
  }
  return {
    id,
    domain: domainOf(rows[0]!.task),
    summary: `${rows.length} tasks from ${shards.length > 1 ? `${shards.length} files` : "a file"}`,
    procedural: false,
    splits: (["train", "test"] as Split[]).filter((split) => rows.some((row) => row.split === split)),
    tasks: async (selection = {}) => select(inSplit(rows, selection, name), selection, name),
  };
}

export function openTaskFile(path: string, columns?: Record<string, string>): Promise<DatasetEnv> {
  return openShards([{ path, label: "" }], { id: basename(path), name: path }, columns);
}
