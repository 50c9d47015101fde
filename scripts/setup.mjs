// Installs and builds whatever is missing or out of date, so that `npm start` and `npm test` work on a fresh clone.
import { spawnSync } from "node:child_process";
import { readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { root, SOURCE_FOLDERS } from "./layout.mjs";

const changedAt = (path) => statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;

function run(command, args) {
  const shell = command === "npm" && process.platform === "win32";
  const { status } = spawnSync(command, args, {
    cwd: root,
    stdio: [0, 2, 2],
    shell,
  });
  if (status !== 0) process.exit(status ?? 1);
}

// Which release of isolated-vm npm installs depends on the version of Node.
const installed = `node_modules/.installed-for-node-${process.versions.node.split(".")[0]}`;
if (changedAt(installed) < changedAt("package-lock.json")) {
  console.error("Installing dependencies.");
  // No package needs its install script. isolated-vm is compiled when it is first used, if it must be.
  run("npm", ["ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"]);
  // 81 MB of commands. The build uses only the library beside them.
  rmSync(join(root, "node_modules/binaryen/bin"), { recursive: true, force: true });
  writeFileSync(join(root, installed), "");
}

const sources = [...SOURCE_FOLDERS, "scripts"]
  .flatMap((folder) => readdirSync(join(root, folder), { recursive: true }).map((name) => join(folder, name)))
  .filter((path) => /\.(ts|[cm]js|py|c|css|lean|java)$/.test(path) && !path.includes(".generated."));
const builtAt = changedAt("dist/cli/main.js");
if ([...sources, "index.ts", "package-lock.json"].some((path) => changedAt(path) > builtAt)) {
  console.error("Building.");
  run(process.execPath, ["scripts/build.mjs"]);
}

// Otherwise the first test of JavaScript would spend its time limit on that.
if (process.argv.includes("--for-tests"))
  await (await import("../dist/verifiers/sandbox/isolated-vm-package.js")).findIsolatedVm();
