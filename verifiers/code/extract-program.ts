/** Finds the program in a reply. Exactly one version is ever run, so offering several gains nothing. */
import { rememberingByText } from "../remembering.js";
import { joinProgram, withHelpers, withoutCutOff, withoutUsage } from "./assemble.js";
import { lastByPlace, type Place, regionsOf } from "./fences.js";
import type { Statement, Syntax } from "./syntax.js";

/** Earlier blocks than these are ignored, which bounds the work on a reply that loops. */
const MAX_BLOCKS = 100;
const INLINE_FUNCTION = /(?<!`)`((?:def|function) [^`\n]+)`/g;
/** A block that gives a program a sample in place of its input is a test of it. */
const FAKES_INPUT = /\bstdin(?: *=|["'],) *(?:io\.)?StringIO\((?!sys\.|os\.|open\()/;

interface Block {
  code: string;
  place: Place;
  statements: Statement[] | undefined;
}

function blocksOf(reply: string, syntax: Syntax): Block[] {
  const runs = regionsOf(reply).flatMap(({ text, tag }) => {
    const place: Place =
      tag === undefined ? "unfenced" : tag === "" || syntax.tag.test(tag) ? "fenced" : "other-language";
    return syntax.withoutProse(text).map((code) => ({ code, place }));
  });
  // A whole function in a sentence's backticks counts only when there is nothing better.
  for (const [, code] of reply.matchAll(INLINE_FUNCTION)) {
    if (/\breturn\b/.test(code!)) runs.push({ code: code!, place: "other-language" });
  }
  return runs.slice(-MAX_BLOCKS).map((run) => ({ ...run, statements: syntax.statements(run.code) }));
}

/** The statements of the blocks on either side of `main` that could hold its helpers. */
function neighbours(blocks: Block[], main: Block): [Statement[][], Statement[][]] {
  const usable = (some: Block[]): Statement[][] =>
    some.flatMap(({ place, statements }) =>
      statements && (place === "fenced" || place === main.place) ? [statements] : [],
    );
  const index = blocks.indexOf(main);
  return [usable(blocks.slice(0, index)), usable(blocks.slice(index + 1))];
}

const preludeReaders = new Map<Syntax, (prelude: string) => Statement[]>();

function preludeStatements(prelude: string, syntax: Syntax): Statement[] {
  if (!preludeReaders.has(syntax))
    preludeReaders.set(
      syntax,
      rememberingByText((text) => syntax.statements(syntax.close(text)) ?? []),
    );
  return preludeReaders.get(syntax)!(prelude);
}

/** The last version of the entry point, with the prompt's code and the helpers that it needs. */
export function extractFunction(
  reply: string,
  entryPoint: string,
  prelude: string,
  syntax: Syntax,
  alsoNeeded: readonly string[] = [],
): string | undefined {
  const [entry, method] = entryPoint.split(".") as [string, string?];
  const blocks = blocksOf(reply, syntax);
  const build = (main: Block, statements: Statement[], name = entry, keepsUsage = false): string => {
    const clean = (some: Statement[]): Statement[] => withoutUsage(some, name, syntax, alsoNeeded);
    const [before, after] = neighbours(blocks, main);
    const own = new Set(statements.flatMap(({ binds }) => binds));
    // What a block of tests defines is not a correction, though it may be a helper that was missing.
    const corrections = after.map((block) =>
      block.some(({ calls }) => calls.has(name)) ? block.filter(({ binds }) => !own.has(binds[0]!)) : block,
    );
    const helped = withHelpers(statements, before.map(clean), corrections.map(clean), name, alsoNeeded);
    const shown = preludeStatements(prelude, syntax);
    return joinProgram(shown, withoutCutOff(keepsUsage ? helped : clean(helped), name), syntax, entry);
  };
  const definitionIn = (block: Block, name: string): Statement | undefined =>
    block.statements?.findLast(
      // An example may import the function, or reuse its name for a result.
      ({ kind, binds, calls }) =>
        binds.includes(name) && (kind === "definition" || (kind === "other" && !calls.has(name))),
    );
  const isVersion = (block: Block): boolean =>
    block.statements
      ? definitionIn(block, entry) !== undefined
      : syntax.triesToDefine(block.code, entry) &&
        !/^\n*[ \t]|^\n*(?:return|for|if|while)\b/.test(block.code);

  // Outside a fence, only a real definition outranks an earlier version: a sentence may look like an assignment.
  const isSure = (block: Block): boolean =>
    block.place === "fenced"
      ? isVersion(block)
      : block.place === "unfenced" && definitionIn(block, entry)?.kind === "definition";
  const version = blocks.findLast(isSure) ?? lastByPlace(blocks, isVersion);
  if (version) return version.statements ? build(version, version.statements) : version.code;

  const bare = method && lastByPlace(blocks, (block) => definitionIn(block, method) !== undefined);
  if (bare) {
    const wrapper = syntax.wrapMethod(entry, method, definitionIn(bare, method)!.text);
    return `${build(bare, bare.statements!, method)}${wrapper}\n`;
  }

  // A base model goes on from the prompt at once, and whatever follows its function is an afterthought.
  const opensReply = blocks[0]?.place === "unfenced" && reply.trimStart().startsWith(blocks[0].code.trim());
  const isBody = (block: Block): boolean => syntax.continueWith(prelude, block.code) !== undefined;
  const returns = (block: Block): boolean => /\b(?:return|yield)\b/.test(block.code);
  const body =
    opensReply && isBody(blocks[0]!)
      ? blocks[0]
      : (lastByPlace(blocks, (block) => returns(block) && isBody(block)) ??
        blocks.findLast((block) => block.place === "fenced" && isBody(block)));
  if (body) {
    const whole = syntax.continueWith(prelude, body.code)!;
    const statements = syntax.statements(whole);
    // Published scores run a plain continuation with any assertions that it makes, so those count here too.
    return statements ? build(body, statements, entry, opensReply && body === blocks[0]) : whole;
  }
  const mentions = ({ code, statements }: Block): boolean =>
    statements?.some(({ binds }) => binds.includes(entry)) ?? syntax.triesToDefine(code, entry);
  const stub = lastByPlace(blocks, mentions);
  return stub && (stub.statements ? build(stub, stub.statements) : stub.code);
}

/** The last program that reads its input and prints, with the helpers that it needs. */
export function extractScript(reply: string, syntax: Syntax): string | undefined {
  const blocks = blocksOf(reply, syntax);
  const programs = new Map<Block, string>();
  const programOf = (block: Block): string => {
    if (!programs.has(block)) {
      const [before, after] = neighbours(blocks, block);
      const helped = block.statements && withHelpers(block.statements, before, after);
      const unchanged = helped?.every((statement, index) => statement === block.statements![index]);
      const isFlush = !/^\n*[ \t]/.test(block.code);
      programs.set(block, !helped || (unchanged && isFlush) ? block.code : joinProgram([], helped, syntax));
    }
    return programs.get(block)!;
  };
  const runs = (block: Block): boolean => block.statements?.some(({ kind }) => kind === "other") ?? true;
  const writes = (block: Block): boolean => syntax.writesOutput.test(programOf(block));
  const reads = (block: Block): boolean => syntax.readsInput.test(programOf(block));
  const isWhole = (block: Block): boolean =>
    block.place !== "other-language" && runs(block) && reads(block) && writes(block);
  const main =
    lastByPlace(blocks, (block) => isWhole(block) && !FAKES_INPUT.test(block.code)) ??
    lastByPlace(blocks, (block) => writes(block) && /\(/.test(block.code));
  return main && programOf(main);
}
