// Follows each tutorial in an empty folder. `npx vitest run --mode built test/tutorials.test.ts -u` puts new output on the pages.
import { execFile } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { cliArgs, root, scratch } from "./support/cli.js";

const { D2GYM_TEST_PYTHON: python, CI } = process.env;
const BLOCK = /(?:`(?<file>[\w.-]+)`:\n\n)?```(?<kind>\w+)\n(?<body>.*?)```/gs;
const NEXT = "<<< next command >>>\n";
const commandsIn = (body) => [...body.matchAll(/^\$ (.*)/gm)].map(([, command]) => command);

/** A block after "`NAME`:" is saved under that name, and a `console` block is run. Gives the page with what was printed. */
async function follow(page) {
  const cwd = scratch();
  const quoted = [process.execPath, ...cliArgs].map((word) => `'${word}'`).join(" ");
  writeFileSync(join(cwd, "d2gym"), `#!/bin/sh\nexec ${quoted} "$@"\n`, { mode: 0o755 });
  const script = ["set -e", "trap 'kill $(jobs -p) 2>/dev/null || true' EXIT"];
  for (const { groups } of page.matchAll(BLOCK)) {
    if (groups.file) script.push(`cat > ${groups.file} <<'END'\n${groups.body}END`);
    if (groups.kind !== "console") continue;
    // An audit that finds something exits with 1.
    for (const command of commandsIn(groups.body))
      script.push(
        command.startsWith("d2gym check") ? `${command} || test $? = 1` : command,
        `printf '${NEXT}'`,
      );
  }
  const PATH = [cwd, ...(python ? [dirname(python)] : []), process.env.PATH].join(delimiter);
  // Threads that wait for each other crawl beside other tests.
  const env = { ...process.env, PATH, OMP_NUM_THREADS: "1", PYTHONPATH: join(root, "python") };
  const outputs = (
    await promisify(execFile)("bash", ["--norc", "-c", script.join("\n")], { cwd, env })
  ).stdout.split(NEXT);
  return page.replace(/```console\n(.*?)```/gs, (_, body) => {
    const shown = commandsIn(body).map((command) => `$ ${command}\n${outputs.shift()}`);
    return `\`\`\`console\n${shown.join("")}\`\`\``;
  });
}

/** Training rounds differently on other processors. */
const withoutFigures = (text) => text.replace(/[-+]?\d[\d.,]*/g, "0").replace(/ +/g, " ");

for (const [name, canRun, comparable = String] of [
  ["evaluate", CI],
  ["environment", CI],
  ["trl", python, withoutFigures],
  ["research", CI, withoutFigures],
]) {
  test.skipIf(!canRun || process.platform !== "linux")(
    `docs/tutorials/${name}.md shows what its commands print`,
    { timeout: 600_000 },
    async () => {
      const path = join(root, `docs/tutorials/${name}.md`);
      const page = readFileSync(path, "utf8");
      const followed = await follow(page);
      await expect(comparable(followed) === comparable(page) ? page : followed).toMatchFileSnapshot(path);
    },
  );
}
