/** The descriptors of the languages that are not compiled. */
import { NAMES } from "./names.js";
import type { ScriptDescriptor } from "./types.js";

const python: ScriptDescriptor = {
  ...NAMES.python,
  sandboxes: ["process", "docker", "wasm"],
  image: "python:3.12-slim",
  syntax: async () => (await import("../code/python.js")).python,
  async open({ jobs }) {
    const { pythonForJobs } = await import("../libraries/job-python.js");
    const { executable, tools } = await pythonForJobs(jobs, { packages: false });
    const { scriptToolChain } = await import("./script-tool-chain.js");
    return scriptToolChain(jobs, tools, [executable, "-B"], "main.py");
  },
};

const javascript: ScriptDescriptor = {
  ...NAMES.javascript,
  sandboxes: ["isolate", "docker"],
  image: "node:22-slim",
  syntax: async () => (await import("../code/javascript.js")).javascript,
  async open({ jobs }) {
    const { filesOfNode, scriptToolChain } = await import("./script-tool-chain.js");
    const tools = { name: "javascript", readOnly: await filesOfNode() };
    const { image } = await jobs.prepare(tools);
    return scriptToolChain(jobs, tools, [image ? "node" : process.execPath, "--stack-size=65500"], "main.js");
  },
};

export const SCRIPTS = { python, javascript };
