/** Less usual names for a question's parts. They may mean other things, so they count only in a file with no usual one. */
import { isRecord } from "../../core/json.js";
import { note, warn } from "../../core/log.js";
import type { PlacedRow } from "../../core/rows.js";
import type { Stow } from "../../core/stowage.js";
import { USUAL_COLUMNS } from "../../core/tables/row.js";
import { questionKeyOf } from "./asked.js";
import { cell, keyAmong, nameOf, textOf } from "./cells.js";
import { optionsOf } from "./options.js";
import { oneTurnIn } from "./other-shapes.js";
import { EmptyAnswer, isBareValue, MissingAnswer, questionTask } from "./question-layout.js";
import type { Row } from "./types.js";

const QUESTION_NAMES = [
  ...["question_stem", "question_text", "problem_text", "problem_statement", "s_question"],
  ...["inputs", "ctx", "goal", "sentence"],
];
const OPTION_NAMES = ["endings", "answer_choices", "answer_options", "multiple_choice_targets"];
/** A list under one of these holds answers that are each right. */
const ALTERNATIVES_NAMES = ["ideal", "golden_answers", "targets"];
/** Names that call an answer the right one, such as `right_answer` or `correct_option`. The surest come first. */
const RIGHT_ANSWER_NAMES = ["answer", "ans", "option", "choice", "letter", "result"].flatMap((noun) =>
  [
    ...["gold", "golden", "ground_truth", "correct", "right", "true", "expected", "final"],
    ...["official", "standard", "reference", "ref", "short"],
  ].map((adjective) => `${adjective}_${noun}`),
);
const ANSWER_NAMES = [
  ...RIGHT_ANSWER_NAMES,
  ...["answer_number", "l_solutions", "cop", "final_decision", ...ALTERNATIVES_NAMES, "answers"],
];
/** These may also hold a grader's mark, a class, or a worked solution. */
const DOUBTFUL_ANSWER_NAMES = ["correct", "label", "solution"];

export const hasOtherQuestion = (row: Row): boolean =>
  keyAmong(row, QUESTION_NAMES) !== undefined || oneTurnIn(row) !== undefined;

/** Gives the column `key` the name `role`, in place of any empty column of that role. */
function moved(
  rows: readonly PlacedRow[],
  key: string,
  role: "question" | "options" | "answer",
  stow: Stow,
): PlacedRow[] {
  const rivals: readonly string[] = USUAL_COLUMNS[role];
  return rows.map((placed) => {
    const kept = Object.entries(placed.row).filter(
      ([name]) => name !== key && !rivals.includes(nameOf(name)),
    );
    return { ...placed, row: stow({ ...Object.fromEntries(kept), [role]: placed.row[key] }) };
  });
}

function lacksAnswers(rows: readonly PlacedRow[]): boolean {
  if (rows.some(({ row }) => (cell(row, "answer") ?? "") !== "")) return false;
  try {
    questionTask(rows[0]!.row, rows[0]!.where, "from-0");
    return false;
  } catch (error) {
    // Any other fault is met again, and reported, when the rows become tasks.
    return error instanceof EmptyAnswer || error instanceof MissingAnswer;
  }
}

function holdsAnswers(rows: readonly PlacedRow[], key: string): boolean {
  const values = rows.flatMap(({ row }) => textOf(row[key]) ?? []);
  const share = (test: (value: string) => boolean): number => values.filter(test).length / values.length;
  if (nameOf(key) === "solution") return share(isBareValue) >= 0.9;
  if (values.every((value) => /^[A-Z]$/i.test(value)))
    return optionsOf(rows[0]!.row, "A", rows[0]!.where) !== undefined;
  const areClasses = values.every((value) => /^(?:-?\d(?:\.0)?|true|false)$/i.test(value));
  return !areClasses && share((value) => isBareValue(value) && /^\W*\d|\\|^(?:yes|no)$/i.test(value)) > 0.5;
}

function otherAnswerKey(rows: readonly PlacedRow[]): string | undefined {
  const { row } = rows[0]!;
  const doubtful = DOUBTFUL_ANSWER_NAMES.flatMap((name) => keyAmong(row, [name]) ?? []);
  return (
    keyAmong(row, ANSWER_NAMES) ??
    doubtful.find((key) => holdsAnswers(rows, key)) ??
    // MetaMathQA. Beside any other name for the question, `response` is a model's.
    ("query" in row && "original_question" in row ? keyAmong(row, ["response"]) : undefined)
  );
}

/** SQuAD keeps its answers under `text`, and TriviaQA its one under `value`, beside `aliases`. */
function alternativesIn(answer: unknown, key: string): unknown[] | undefined {
  if (!isRecord(answer)) return ALTERNATIVES_NAMES.includes(nameOf(key)) ? [answer].flat() : undefined;
  if (Array.isArray(answer.aliases)) return [answer.value, ...answer.aliases];
  return Array.isArray(answer.text) ? answer.text : undefined;
}

/** A check has one reference. `key` is what the file calls its column of answers. */
function withFirstAlternatives(rows: readonly PlacedRow[], key: string, stow: Stow): PlacedRow[] {
  let isSaid = false;
  return rows.map((placed) => {
    const alternatives = alternativesIn(placed.row.answer, key);
    if (!alternatives) return placed;
    if (!isSaid && new Set(alternatives).size > 1) {
      isSaid = true;
      warn(`${placed.where}: field "${key}" gives several right answers, and only the first is accepted`);
    }
    return { ...placed, row: stow({ ...placed.row, answer: alternatives[0] }) };
  });
}

export function withUsualNames(given: readonly PlacedRow[], name: string, stow: Stow): readonly PlacedRow[] {
  if (given.length === 0) return given;
  let rows = given;
  const said: string[] = [];
  function move(role: "question" | "options" | "answer", key: string | undefined): void {
    if (key === undefined) return;
    rows = moved(rows, key, role, stow);
    said.push(`the ${role} from "${key}"`);
  }
  if (rows.every(({ row }) => questionKeyOf(row) === undefined))
    move("question", keyAmong(rows[0]!.row, QUESTION_NAMES));
  if (rows.every(({ row }) => cell(row, "options") === undefined))
    move("options", keyAmong(rows[0]!.row, OPTION_NAMES));
  const answerKey = lacksAnswers(rows) ? otherAnswerKey(rows) : undefined;
  move("answer", answerKey);
  if (said.length > 0) note(`${name}: reading ${said.join(", and ")}.`);
  return withFirstAlternatives(rows, answerKey ?? "answer", stow);
}
