// Builds dist/: runs each generator in scripts/generate, compiles the TypeScript and copies the files that it reads.
import { execFileSync } from "node:child_process";
import { chmodSync, cpSync, existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { root, SOURCE_FOLDERS } from "./layout.mjs";

const node = (...args) => execFileSync(process.execPath, args, { cwd: root, stdio: "inherit" });
const isAsset = (path) => /\.(py|c|lean|cjs|txt|jsonl|java|sh)$|\.generated\.\w+$/.test(path);

const generators = join(root, "scripts/generate");
for (const name of existsSync(generators) ? readdirSync(generators) : []) node(join(generators, name));

rmSync(join(root, "dist"), { recursive: true, force: true });
node(
  join(dirname(createRequire(import.meta.url).resolve("typescript/package.json")), "bin/tsc"),
  "-p",
  "tsconfig.build.json",
);
for (const folder of SOURCE_FOLDERS) {
  cpSync(join(root, folder), join(root, "dist", folder), {
    recursive: true,
    filter: (path) =>
      statSync(path).isDirectory() ? !/(__pycache__|perf|assembly|browser)$/.test(path) : isAsset(path),
  });
}
chmodSync(join(root, "dist/cli/main.js"), 0o755);
