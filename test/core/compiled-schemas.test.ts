import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { runCli, scratch } from "../support/cli.js";
import { slow } from "../support/slow.js";

slow(
  "a row is refused alike with no cache, a filled one, a damaged one and one that cannot be written",
  async () => {
    const cache = scratch();
    const input = JSON.stringify({ check: { kind: "math", gold: "1", from: "exact" }, response: "1" });
    async function expectRefusal(D2GYM_CACHE) {
      const { stdout, stderr } = await runCli(["verify", "-"], { input, env: { D2GYM_CACHE } });
      expect(stdout + stderr).toMatch(/check.from\W+ is unknown. Did you mean \W*form/);
    }
    await expectRefusal(cache);
    await expectRefusal(cache);
    const files = readdirSync(join(cache, "schemas")).map((name) => join(cache, "schemas", name));
    expect(files.length).toBeGreaterThan(0);
    for (const file of files)
      writeFileSync(file, readFileSync(file, "utf8").replaceAll("return false", "return true"));
    await expectRefusal(cache);
    await expectRefusal(files[0]);
  },
);
