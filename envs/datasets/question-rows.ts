/** Makes tasks of a file's questions and answers together, since some answers can be read only beside the others. */
import { InputError } from "../../core/errors.js";
import { note, warn } from "../../core/log.js";
import type { PlacedRow } from "../../core/rows.js";
import type { Stow } from "../../core/stowage.js";
import { damageOf } from "../../core/tables/damage.js";
import { questionOf } from "../../core/task.js";
import { shorten } from "../../core/text.js";
import { defaultReference } from "../define.js";
import { questionIn } from "./asked.js";
import { cell, textOf } from "./cells.js";
import { numberingOfFile } from "./choices.js";
import { commaReader } from "./decimal-commas.js";
import { shuffledOptions } from "./options.js";
import { withUsualNames } from "./other-names.js";
import { EmptyAnswer, questionTask, unansweredTask } from "./question-layout.js";
import type { LoadedTask } from "./types.js";
import { unusedColumnWatcher } from "./unused-columns.js";

/** More empty answers than this are a mistake, such as the wrong column, and not a published set's few gaps. */
const MOST_UNANSWERED = 0.01;
const MOST_NAMED = 20;

/** `total` counts the file's rows of every layout. */
export function questionTasks(
  given: readonly PlacedRow[],
  name: string,
  total: number,
  stow: Stow,
): LoadedTask[] {
  const rows = withUsualNames(given, name, stow);
  const numbering = numberingOfFile(rows, name);
  const watchUnused = unusedColumnWatcher();
  const unanswered: string[] = [];
  const tasks = rows.map((placed) => {
    try {
      const task = questionTask(placed.row, placed.where, numbering);
      watchUnused(placed, task);
      return stow(task);
    } catch (error) {
      if (!(error instanceof EmptyAnswer)) throw error;
      unanswered.push(error.message);
      return unansweredTask(placed.row, placed.where);
    }
  });
  if (unanswered.length > MOST_UNANSWERED * total) throw new InputError(unanswered[0]);
  if (unanswered.length > 0)
    warn(`${unanswered[0]}; such tasks (${unanswered.length} of ${total}) are never graded`);
  sayOddities(rows, tasks, name);
  return withSettledAnswers(rows, tasks, name);
}

/** More than one sentence, of ten words or more in all. */
const isWorking = (gold: string): boolean =>
  /[.:]\s+\S/.test(gold) && (gold.match(/(?<!\S)\p{L}{2,}(?=[\s.,])/gu)?.length ?? 0) >= 10;

function sayOddities(rows: readonly PlacedRow[], tasks: readonly LoadedTask[], name: string): void {
  const oddLevel = rows.find(
    ({ row }, index) =>
      tasks[index]!.level === undefined && tasks[index]!.reference && textOf(cell(row, "level")),
  );
  if (oddLevel) {
    const level = JSON.stringify(shorten(textOf(cell(oddLevel.row, "level"))!, 30));
    warn(`${oddLevel.where}: field "level" is ${level}; a task whose level is not a number has none`);
  }
  const listed = rows.findIndex(({ row }, index) => {
    const [answer, { check }] = [cell(row, "answer"), tasks[index]!];
    return Array.isArray(answer) && answer.length > 1 && "gold" in check && check.gold === textOf(answer);
  });
  if (listed >= 0)
    warn(
      `${rows[listed]!.where}: field "answer" is a list, so a reply must give all of it; if its items are alternatives, keep one`,
    );
  const worked = tasks.findIndex(({ check }) => check.kind === "math" && isWorking(check.gold));
  if (worked >= 0)
    warn(
      `${rows[worked]!.where}: field "answer" reads as a worked solution, which no reply will equal; mark its result with \\boxed{} or ####`,
    );
  if (tasks[0]?.check.kind === "choice" && shuffledOptions(rows[0]!.row, ""))
    note(`${name}: each answer is shuffled among its wrong options, so the letters are d2gym's own.`);
}

/** A number past this has lost digits on its way into a double. */
const isRoundedInteger = (value: unknown): boolean =>
  typeof value === "number" && Math.abs(value) > 2 ** 53 && /^-?\d\.\d{14}/.test(value.toExponential());

/** Settles decimal commas, and leaves a damaged answer's task with no reference, so that it is set aside. */
function withSettledAnswers(rows: readonly PlacedRow[], tasks: LoadedTask[], name: string): LoadedTask[] {
  const questionAt = (index: number): string =>
    questionIn(rows[index]!.row) ?? questionOf(tasks[index]!.prompt);
  // Only an answer with a comma needs its question, and all the questions together may be very large.
  const answers = tasks.flatMap(({ check }, index) =>
    check.kind === "math" && /[.,]/.test(check.gold)
      ? { gold: check.gold, question: check.gold.includes(",") ? questionAt(index) : "" }
      : [],
  );
  const readCommas = commaReader(answers, rows[0]?.delimiter);
  const damaged: string[] = [];
  let hasDecimalCommas = false;
  const settled = tasks.map((task, index): LoadedTask => {
    const { check } = task;
    const { row, where, delimiter } = rows[index]!;
    if (check.kind !== "math" && check.kind !== "choice") return task;
    const [question, inCell] = [questionAt(index), delimiter !== undefined];
    const read = isRoundedInteger(cell(row, "answer"))
      ? `${check.gold} has lost its last digits; save long numbers as text`
      : check.kind === "choice"
        ? (damagedOption(check.options ?? [], question, inCell) ?? check)
        : (damageOf(check.gold, question, inCell) ?? readCommas(check, question));
    if (read === check) return task;
    if (typeof read !== "string") {
      hasDecimalCommas = true;
      return { ...task, check: read, reference: defaultReference(read) };
    }
    damaged.push(`${where}: ${read}`);
    const { reference: _, ...rest } = task;
    return { ...rest, check: { kind: "math", gold: "" }, meta: { setAside: read } };
  });
  if (hasDecimalCommas) note(`${name}: the answers have decimal commas, so 1,125 is read as 1.125.`);
  for (const message of damaged.slice(0, MOST_NAMED)) warn(`${message}. The task is set aside`);
  if (damaged.length > MOST_NAMED)
    warn(`${name}: ${damaged.length - MOST_NAMED} more such tasks are set aside`);
  return settled;
}

/** Options may well be dates or bracketed numbers, so only what no author writes counts. */
function damagedOption(options: readonly string[], question: string, inCell: boolean): string | undefined {
  const suspect = inCell ? options.find((option) => /^#[A-Z]|^\d\d?-[A-Z][a-z]{2}$/.test(option)) : undefined;
  return suspect && damageOf(suspect, question, inCell);
}
