/** Runs a script as a process of its own, as a contest's checker or interactor needs it. Nothing is compiled. */
import { execFile } from "node:child_process";
import { isAbsolute, resolve } from "node:path";
import { promisify } from "node:util";
import { RunError } from "../../core/errors.js";
import { shorten } from "../../core/text.js";
import type { Jobs, Tools } from "../sandbox/jobs/types.js";
import type { ToolChain } from "./types.js";

/** Node and the libraries that it loads. conda's build, unlike the official one, keeps those beside itself. */
export async function filesOfNode(): Promise<string[]> {
  const script = "JSON.stringify(process.report.getReport().sharedObjects)";
  const { stdout } = await promisify(execFile)(process.execPath, ["-p", script]);
  const libraries = (JSON.parse(stdout) as string[]).filter(isAbsolute).map((path) => resolve(path));
  return [process.execPath, ...libraries.filter((path) => !/^(?:\/usr)?\/lib(?:64)?\//.test(path))];
}

export async function scriptToolChain(
  jobs: Jobs,
  tools: Tools,
  interpreter: string[],
  file: string,
): Promise<ToolChain> {
  // An interpreter that cannot start must not make every program wrong.
  const { exitCode, stderr, limit } = await jobs.run({ tools, argv: [...interpreter, "--version"] });
  if (exitCode !== 0) {
    const cause = limit?.reason ?? shorten(stderr.toString().trim(), 300);
    throw new RunError(`${interpreter[0]} does not start in the sandbox: ${cause}`);
  }
  const nothing = Buffer.alloc(0);
  const result = { exitCode: 0, stdout: nothing, stderr: nothing, files: {}, cpuSeconds: 0 };
  return {
    versions: {},
    tools,
    compile: async ({ code, files }) => ({ result, files: { ...files, [file]: code } }),
    launch: () => ({ argv: [...interpreter, file], env: { PYTHONHASHSEED: "0" } }),
  };
}
