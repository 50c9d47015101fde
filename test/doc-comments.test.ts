// Each export has a doc comment, and each value an example. An example's comments are what it must print.
import { execFile } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import * as library from "../index.js";
import { root, scratch } from "./support/cli.js";

const index = readFileSync(join(root, "index.ts"), "utf8");
const listed = /^export (?:type )?\{(?<names>[^}]+)\}(?: from "(?<from>[^"]+)")?;/gm;

/** The file that declares each export, and its name there. */
const declared = [
  ...[...index.matchAll(listed)].flatMap(({ groups: { names, from } }) =>
    names.match(/\w+(?: as \w+)?/g).map((entry) => {
      const [name] = entry.split(" as ");
      return [name, from ?? new RegExp(`import type \\{ ${name} \\} from "([^"]+)"`).exec(index)[1]];
    }),
  ),
  ...index.match(/(?<=^export (?:type|async function) )\w+/gm).map((name) => [name, "index.js"]),
];

function commentOf([name, file]) {
  const source = readFileSync(join(root, file.replace(/\.js$/, ".ts")), "utf8");
  const before = source.slice(0, source.search(new RegExp(`^export (?:async )?\\w+ ${name}\\b`, "m")));
  return before.endsWith("*/\n") ? before.slice(before.lastIndexOf("/**")) : "";
}

const examples = new Map(
  declared.flatMap((entry) => {
    const example = commentOf(entry).split("@example\n")[1];
    return example ? [[entry[0], example.replace(/^ \*\/?/gm, "")]] : [];
  }),
);

test("every export has a doc comment, and every value an example", () => {
  expect(declared.filter((entry) => !commentOf(entry))).toEqual([]);
  expect(Object.keys(library).filter((name) => !examples.has(name))).toEqual([]);
});

// They import "d2gym", which is dist/.
test.runIf(process.env.D2GYM_TEST_BUILT && process.env.CI)(
  "the examples are strict TypeScript, and print what they say",
  async () => {
    const cwd = scratch();
    const write = (name, text) => writeFileSync(join(cwd, name), text);
    const node = (...args) => promisify(execFile)(process.execPath, args, { cwd });
    mkdirSync(join(cwd, "node_modules"));
    symlinkSync(root, join(cwd, "node_modules/d2gym"));
    for (const name of ["@types", "tsx"])
      symlinkSync(join(root, "node_modules", name), join(cwd, "node_modules", name));
    write("package.json", '{ "type": "module" }');
    write("tsconfig.json", readFileSync(join(root, "examples/tsconfig.json")));
    write("my-learner.d.ts", 'export function openMyLearner(): import("d2gym").Learner;');
    const standIn = JSON.stringify(join(root, "test/support/stand-in-learner.ts"));
    write(
      "my-learner.js",
      `import { standInLearner } from ${standIn}; export const openMyLearner = () => standInLearner();`,
    );
    for (const [name, example] of examples) {
      write(`${name}.ts`, example);
      mkdirSync(join(cwd, name));
    }
    const runs = [...examples.keys()].map(
      (name) => `process.chdir(${JSON.stringify(join(cwd, name))}); await import("./${name}.ts");`,
    );
    write("all.js", runs.join("\n"));

    expect((await node(join(root, "node_modules/typescript/bin/tsc")).catch((error) => error)).stdout).toBe(
      "",
    );
    const promised = [...examples.values()].flatMap((example) => example.match(/(?<=; \/\/ ).*/g));
    expect((await node("--import", "tsx", "all.js")).stdout.trim().split("\n")).toEqual(promised);
  },
);
