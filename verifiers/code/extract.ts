/** From a reply to the source that a sandbox is given. */
import { type CodeCheck, type CompiledLanguage, isCompiled, type Language } from "../../core/code-checks.js";
import { SCRIPTS } from "../languages/scripts.js";
import { BUILT_IN_MARKS, type MarkPatterns } from "../model-marks.js";
import { findTurn, MAX_TURN_MARKS, type Setting, STILL_THINKING } from "../turn.js";
import { extractFunction, extractScript } from "./extract-program.js";
import { extractSnippet } from "./extract-snippet.js";
import { extractInput, extractOutput } from "./extract-value.js";
import { otherNames } from "./other-names.js";
import type { Syntax } from "./syntax.js";

/** `clipped` when only the end of a long reply was read. */
export type Extraction = ({ code: string; maybeThinking: boolean } | { missing: string }) & {
  clipped?: boolean;
};

/** Extraction runs on the host, so its work is bounded. Thinking does not count. */
export const MAX_CHARACTERS = 250_000;
export const MAX_LINES = 20_000;

/** A tag within a string of the code is no end of thinking. */
const STRING_WITH_TAG =
  /["'](?:[<[][^\n"']{1,20}(?=["'])|(?<=(?:[=(,] ?|return )[rbf]?.)[^\n"']{1,200}(?=["'](?:[,);]| *$)))/gm;

/** Kept, since `import` looks for its module each time. */
const syntaxes = new Map<Language, Promise<Syntax>>();

export async function syntaxOf(language: Language): Promise<Syntax> {
  if (isCompiled(language)) throw new Error(`${language} has no syntax of statements`);
  if (!syntaxes.has(language)) syntaxes.set(language, SCRIPTS[language].syntax());
  return syntaxes.get(language)!;
}

/** Whether a mark stands in a string or a comment, as "</s>" may in a tokenizer. */
function isPartOfCode(reply: string, start: number, end: number): boolean {
  const [before, after] = [reply.slice(Math.max(0, start - 2000), start), reply.slice(end, end + 2000)];
  const [head, tail] = [before.slice(before.lastIndexOf("\n") + 1), after.split("\n", 1)[0]!];
  const encloses = (quote: string, left: string, right: string): boolean =>
    left.replaceAll("```", "").split(quote).length % 2 === 0 && right.includes(quote);
  if ([...`"'\`/`].some((quote) => encloses(quote, head, tail)) || encloses('"""', before, after))
    return true;
  return /(?:#|\/\/|^\s*\/?\*).* $/.test(head.slice(-200)) && /\S/.test(after);
}

/** The reply at the same length, with the marks that are part of its code blanked. */
function withoutQuotedMarks(reply: string, { turn }: MarkPatterns): string {
  let seen = 0;
  return reply
    .replace(STRING_WITH_TAG, (text) => text.replace(/[<[]/g, " "))
    .replace(turn, (mark: string, at: number) =>
      seen++ < MAX_TURN_MARKS && isPartOfCode(reply, at, at + mark.length) ? " ".repeat(mark.length) : mark,
    );
}

function holdsCode(text: string): boolean {
  const fences = text.split("```").length - 1;
  return (fences > 0 && fences % 2 === 0) || text.includes("[/ANSWER]");
}

export async function extractCode(
  check: CodeCheck,
  reply: string,
  setting: Setting = {},
): Promise<Extraction> {
  const turn = findTurn(withoutQuotedMarks(reply, setting.marks ?? BUILT_IN_MARKS), setting, holdsCode);
  if (!turn) return { missing: STILL_THINKING };
  const answer = reply.slice(turn.start, turn.end);
  const lines = answer
    .slice(-MAX_CHARACTERS)
    .replace(/^\ufeff|<\|\w+\|>\s{0,9}$/g, "")
    .split(/\r\n?|\n/);
  const text = lines
    .slice(-MAX_LINES)
    .join("\n")
    .replace(/^[ \u00a0]+/gm, (indent) => " ".repeat(indent.length));
  const { language } = check;
  const [code, missing] = isCompiled(language)
    ? await findCompiled(check, text, language)
    : find(check, text, await syntaxOf(language));
  const clipped = answer.length > MAX_CHARACTERS || lines.length > MAX_LINES;
  return code === undefined
    ? { missing: `the reply ${missing}`, clipped }
    : { code, clipped, maybeThinking: turn.maybeThinking };
}

type Found = [code: string | undefined, missing: string];

async function findCompiled(check: CodeCheck, text: string, language: CompiledLanguage): Promise<Found> {
  const { LANGUAGES } = await import("../languages/index.js");
  const { findFunction, findProgram } = await import("../languages/source/find.js");
  return check.kind === "tests"
    ? [findFunction(text, check, LANGUAGES[language]), `has no code that defines ${check.entryPoint}`]
    : [findProgram(text, LANGUAGES[language]), `has no ${LANGUAGES[language].name} program with a main`];
}

function find(check: CodeCheck, text: string, syntax: Syntax): Found {
  switch (check.kind) {
    case "stdio":
      return [extractScript(text, syntax), "has no program that prints anything"];
    case "snippet":
      return [extractSnippet(text, check, syntax), "has no code"];
    case "predict-output":
      return [extractOutput(text, check.entryPoint, syntax), "states no value"];
    case "find-input":
      return [extractInput(text, check.entryPoint, syntax), `has no call of ${check.entryPoint}`];
    default:
      return [
        extractFunction(text, check.entryPoint, check.prelude ?? "", syntax, otherNames(check)),
        `has no code that defines ${check.entryPoint}`,
      ];
  }
}
