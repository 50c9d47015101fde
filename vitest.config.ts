import { existsSync } from "node:fs";
import { availableParallelism } from "node:os";
import { dirname, join, relative, resolve } from "node:path";
import { defineConfig, type Plugin } from "vitest/config";

const root = import.meta.dirname;

/** These replace or reload a module, which Vitest can do only to those that it loads itself. */
const FROM_SOURCE = [
  "test/agents/learners/kernels.test.ts",
  "test/agents/policies/endpoint.test.ts",
  "test/envs/registry.test.ts",
];

/** Turns an import of the source into one of the build, which Node loads and runs much sooner than Vitest could. */
const useBuild: Plugin = {
  name: "use-build",
  enforce: "pre",
  resolveId(specifier, importer) {
    if (!importer || !specifier.startsWith(".")) return undefined;
    const built = join(root, "dist", relative(root, resolve(dirname(importer), specifier)));
    return built.endsWith(".js") && existsSync(built) ? built : undefined;
  },
};

// `npm test` passes `--mode built`, so that the tests drive what users run. Plain `npx vitest` uses the source.
export default defineConfig(({ mode }) => {
  const isBuilt = mode === "built";
  const shared = {
    testTimeout: 120_000,
    hookTimeout: 120_000,
    env: { D2GYM_TEST_BUILT: isBuilt ? "1" : "" },
  };
  const all = { ...shared, name: "all", include: ["test/**/*.test.ts"], exclude: FROM_SOURCE };
  return {
    test: {
      // Many tests wait on a child process, so no core is held back for the runner.
      maxWorkers: availableParallelism(),
      projects: [
        {
          plugins: isBuilt ? [useBuild] : [],
          test: { ...all, server: { deps: { external: [/\/dist\//] } } },
        },
        { test: { ...shared, name: "mocks", include: FROM_SOURCE } },
      ],
    },
  };
});
