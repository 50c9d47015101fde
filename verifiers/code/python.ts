/** Reads Python by its lines and names. The host has no Python parser, and needs none to choose what to run. */
import { rememberingByText } from "../remembering.js";
import { joinLines, type Line, logicalLines, mask, reindent } from "./python-lines.js";
import { closingBracket, type Statement, type Syntax } from "./syntax.js";

const NAME = /(?<![\p{L}\p{N}_.])[\p{L}_][\p{L}\p{N}_]*/gu;
const DEFINITION = /^[ \t]*(?:async +)?(?:def|class) +([\p{L}\p{N}_]+)/u;
const KEYWORD_ARGUMENT = /(?<=[(,]\s{0,40})\w+=(?!=)/g;
const isCode = (line: Line): boolean => line.indent !== undefined;
const namesIn = (masked: string): string[] => masked.match(NAME) ?? [];
const opensBlock = (line: Line): boolean => mask(line.text).trimEnd().endsWith(":");

function withoutProse(text: string): string[] {
  const runs: Line[][] = [[]];
  for (const line of logicalLines(text)) {
    if (line.prose) runs.push([]);
    else runs.at(-1)!.push(line);
  }
  return runs.filter((run) => run.some(isCode)).map(joinLines);
}

function statements(code: string): Statement[] | undefined {
  let lines = logicalLines(code);
  const margin = lines.find(isCode)?.indent ?? "";
  // A space after the fence or the prompt pushes in the first line alone.
  const onlyFirst = margin === " " && !lines.filter(isCode).every(({ indent }) => indent !== "");
  if (!onlyFirst && lines.some((line) => isCode(line) && !line.indent!.startsWith(margin))) return undefined;
  lines = lines.map((line) => (onlyFirst && line.indent !== margin ? line : reindent(line, margin, "")));

  const groups: Line[][] = [];
  let decorated = false;
  for (const line of lines) {
    if (line.indent === "") {
      if (!decorated && !/^(?:else|elif|except|finally)\b/.test(line.text)) groups.push([]);
      decorated = line.text.startsWith("@");
    }
    groups.at(-1)?.push(line);
  }
  return groups.some(returnsOutsideFunction) ? undefined : groups.map(toStatement);
}

function returnsOutsideFunction(group: Line[]): boolean {
  const first = group.find(({ text }) => /^\s*(?:return|yield|def|async +def)\b/.test(text));
  return first !== undefined && !DEFINITION.test(first.text);
}

function toStatement(group: Line[]): Statement {
  const text = joinLines(group).trimEnd();
  const lines = group.filter(isCode).map((line) => mask(line.text));
  const masked = lines.join("");
  const bound = lines.flatMap(boundBy);
  const defined = DEFINITION.exec(lines.find((line) => !line.startsWith("@")) ?? "")?.[1];
  const calls = new Set(masked.match(/(?<![\p{L}\p{N}_.])[\p{L}\p{N}_]+(?= ?\()/gu));
  const uses = new Set(namesIn(masked.replace(KEYWORD_ARGUMENT, "")));
  for (const [field] of /\bf["r]/i.test(masked) ? text.matchAll(/\{[^{}\n]*\}/g) : []) {
    for (const name of namesIn(field)) {
      uses.add(name);
      if (field.includes(`${name}(`)) calls.add(name);
    }
  }
  if (/^(?:import|from)\b/.test(masked)) {
    return { text, kind: "import", binds: masked.includes("*") ? ["*"] : bound, uses: new Set(), calls };
  }
  if (defined === undefined) {
    return {
      text,
      kind: /^\w+ *= *lambda\b/.test(masked) ? "definition" : "other",
      binds: bound,
      uses,
      calls,
    };
  }

  const globals = lines.filter((line) => /^\s*global\b/.test(line)).flatMap(namesIn);
  // A method's name hides no global, as a local variable does.
  const methods = masked.startsWith("class") ? lines.map((line) => DEFINITION.exec(line)?.[1]) : [];
  const visible = new Set([...globals, ...methods]);
  for (const name of [...bound, ...lines.flatMap(parametersOf)]) if (!visible.has(name)) uses.delete(name);
  const idle =
    /^\s*(?:@.*|[rR]?"+|pass|\.\.\.|raise NotImplementedError(?:\("*\))?|(?:async +)?(?:def|class)\b[\s\S]*:\s*(?:pass|\.\.\.)?)\s*$/;
  const kind = lines.every((line) => idle.test(line.replace(/\s+/g, " "))) ? "stub" : "definition";
  const isOpen = closingBracket(`(${masked})`, 0) < 0 || text.split('"""').length % 2 === 0;
  const cutOff =
    isOpen || /(?:[-+*/%=<>,:]|\b(?:in|if|for|and|or|not|while))$/.test(masked.trimEnd().slice(-9));
  return { text, kind, binds: [defined], uses, calls, cutOff };
}

/** The names that one masked logical line assigns, defines or imports. */
function boundBy(line: string): string[] {
  const defined = DEFINITION.exec(line);
  if (defined) return [defined[1]!];
  const imported = /^\s*(?:from +[\w.]+ +)?import\b([\s\S]*)/.exec(line);
  if (imported) {
    return imported[1]!.split(",").flatMap((item) => namesIn(item).at(-1) ?? []);
  }
  const head = line.slice(0, 400).trimStart();
  const targets = [
    /^(?!(?:else|try|finally)\b)((?:[\p{L}\p{N}_, *]+=(?!=))+|[\p{L}\p{N}_]+(?= *:[^=\n]+=))/u.exec(
      head,
    )?.[1],
    ...[...line.matchAll(/\bfor ([\w, ()]{1,80}?) in\b|\bas (\w+)/g)].map((match) => match[1] ?? match[2]),
  ];
  return targets.flatMap((target) => namesIn(target ?? ""));
}

function parametersOf(line: string): string[] {
  const open = /^\s*(?:async +)?def\b/.test(line) ? line.indexOf("(") : -1;
  if (open < 0) return [...line.matchAll(/\blambda ([\w, ]{1,80}):/g)].flatMap((match) => namesIn(match[1]!));
  const list = line.slice(open + 1, closingBracket(line, open)).replace(/\[[^[\]]*\]|\([^()]*\)/g, "");
  return list.split(",").flatMap((parameter) => namesIn(parameter)[0] ?? []);
}

/** The prompt's lines, and the indent at which its last function's body goes on. */
function readOpenEnd(prelude: string): { code: string; indent: string; bare: boolean } | undefined {
  const code = `${prelude.trimEnd()}\n`;
  const lines = logicalLines(code).filter(isCode);
  const last = lines.at(-1);
  if (!last) return undefined;
  if (opensBlock(last))
    return { code, indent: last.indent + (code.includes("\n\t") ? "\t" : "    "), bare: true };
  return last.indent ? { code, indent: last.indent, bare: false } : undefined;
}

const openEnd = rememberingByText(readOpenEnd);

function close(prelude: string): string {
  const end = openEnd(prelude);
  return end?.bare ? `${end.code}${end.indent}pass\n` : prelude;
}

function continueWith(prelude: string, body: string): string | undefined {
  const end = openEnd(prelude);
  const lines = logicalLines(body);
  const [first, ...rest] = lines.filter(isCode);
  if (!end || !first) return undefined;
  if (first.indent === "") {
    if (!/\b(?:return|yield)\b/.test(mask(body)) || statements(body)) return undefined;
    // Servers trim a reply, which takes the indent off its first line alone.
    const second = rest[0]?.indent ?? "";
    const trimmed = opensBlock(first) ? second.length > end.indent.length : second !== "";
    if (trimmed) {
      const indent = opensBlock(first) ? end.indent : second;
      return continueWith(
        prelude,
        joinLines(lines.map((line) => (line === first ? reindent(line, "", indent) : line))),
      );
    }
  }
  const outside = rest.find((line) => !line.indent!.startsWith(first.indent!));
  const length = outside ? lines.indexOf(outside) : lines.length;
  const moved = lines.map((line, index) =>
    index < length ? reindent(line, first.indent!, end.indent) : line,
  );
  return end.code + joinLines(moved);
}

export const python: Syntax = {
  tag: /^(?:python|py|pypy)[\d.]*$/,
  readsInput: /\binput\b|\bstdin\b|\b(?:open|read|fstat)\(0|\bfileinput\b/,
  writesOutput: /\bprint\b|\bstdout\b|\.write\(/,
  allowsRedefinition: true,
  mask,
  withoutProse,
  statements,
  triesToDefine: (code, name) => logicalLines(code).some(({ text }) => DEFINITION.exec(text)?.[1] === name),
  close,
  continueWith,
  wrapMethod: (className, method, definition) =>
    `${className} = type("${className}", (), {"${method}": ${/\(\s*self\b/.test(definition) ? method : `staticmethod(${method})`}})`,
};
