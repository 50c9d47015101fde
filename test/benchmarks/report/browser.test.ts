import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { type Browser, chromium, firefox } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { rejectionOf, withOrigin } from "../../../agents/questioner/report.js";
import { writeReport } from "../../../benchmarks/report/index.js";
import { writeJson } from "../../../core/files.js";
import { scratch } from "../../support/cli.js";
import { groupFor, poolOf, range, served } from "../../support/curriculum.js";
import { asLines } from "../../support/files.js";
import { doublingTasks, summaryOf } from "../../support/runs.js";
import { doublingRun, viewerOf } from "../../support/viewer.js";

const pathOf = (command) =>
  spawnSync("sh", ["-c", `command -v ${command}`], { encoding: "utf8" }).stdout?.trim();
const BROWSERS = [
  { name: "Chromium", type: chromium, executablePath: pathOf("chromium"), media: { colorScheme: "dark" } },
  // This channel drives an unpatched Firefox, which cannot emulate media and gets its dark mode from a preference.
  // Later releases of playwright-core always try to emulate them, so it is pinned.
  { name: "Firefox", type: firefox, executablePath: pathOf("firefox-esr"), channel: "moz-firefox" },
];

const MARKUP = `</script><!--<script><img src=x onerror="document.title='ran'"><b id="made">`;
const CHATTER = `${"Hmm, $y^2$.\n".repeat(5000)}</think>Two lines,\nkept apart. **Bold**, 2*3*4, [a](http://x/) ![b](c)

${MARKUP}

$\\href{javascript:1}{x}$ costs $5 and $6, so $x^2$ and $\\frac{1$:
\`\`\`python\nreturn '${MARKUP}'\n\`\`\`\n`;

async function writeTraining(folder) {
  const examples = [{ anchor: "312=", question: MARKUP, answer: MARKUP, passRate: 0.5 }];
  const iteration = { inBandBefore: 0.1, inBandAfter: 0.4, band: [0.4, 0.6], histogram: [1, 2, 3], examples };
  const [before, after] = [summaryOf("m", [0, 1], 4), summaryOf("m", [3, 4], 4)];
  const counts = { seed: 1, rollouts: 80, updates: 10 };
  await writeJson(join(folder, "summary.json"), {
    recipe: "d2evo",
    ...counts,
    before,
    after,
    iterations: [iteration, iteration],
  });
  await writeJson(join(folder, "run.json"), { kind: "train", identity: {} });
  const [anchor, ...tasks] = doublingTasks(3);
  const files = {
    metrics: range(10).map((step) => ({ kind: "solver", rollouts: 8 * step, reward: step / 10 })),
    written: tasks.map((task) => withOrigin({ anchor, task, passRate: 0.5 }, "text", "vote")),
    rejected: [rejectionOf({ anchor, question: MARKUP, rejected: "leaks-answer" })],
  };
  for (const [name, lines] of Object.entries(files))
    writeFileSync(join(folder, `${name}.jsonl`), asLines(lines));
}

async function folderOfRuns() {
  const folder = scratch();
  await doublingRun(
    join(folder, "a"),
    "zed",
    (n) => `${n === 2 ? CHATTER : ""}\\boxed{${n % 4 === 3 ? -1 : 2 * n}}`,
    { system: "Be brief." },
  );
  await doublingRun(join(folder, "b"), `an ${MARKUP}`, (n) => (n < 2 ? `\\boxed{${2 * n}}` : ""), {
    system: "Be brief.",
  });
  // Here the two change places.
  await doublingRun(
    join(folder, "c"),
    "zed",
    () => ({ text: "", finishReason: "stop", usage: { promptTokens: 1, completionTokens: 1 } }),
    { env: "z", price: [5, 5] },
  );
  await doublingRun(join(folder, "d"), `an ${MARKUP}`, () => "\\boxed{0}", { env: "z" });
  await writeTraining(join(folder, "t"));
  const live = await served({ ...poolOf(90), id: MARKUP }, { curriculum: join(folder, "live") });
  await live.verify((await live.draw(range(64))).flatMap((task) => groupFor(task, task.level)));
  return folder;
}

async function asFile(folder) {
  await writeReport(folder, join(folder, "page.html"));
  return pathToFileURL(join(folder, "page.html")).href;
}

for (const { name, type, media, ...launching } of BROWSERS) {
  describe.skipIf(!launching.executablePath || !process.env.CI)(`in ${name}`, () => {
    let browser: Browser;
    beforeAll(async () => {
      const firefoxUserPrefs = { "layout.css.prefers-color-scheme.content-override": 0 };
      browser = await type.launch({ ...launching, firefoxUserPrefs });
    });
    afterAll(() => browser?.close());

    /** At a phone's width, in the dark. */
    async function open(url) {
      const page = await browser.newPage({ viewport: { width: 380, height: 700 }, ...media });
      onTestFinished(() => page.close());
      const problems = [];
      page.on("pageerror", (error) => problems.push(error));
      page.on(
        "request",
        (request) =>
          request.url().startsWith(url) || /^data:/.test(request.url()) || problems.push(request.url()),
      );
      await page.goto(url);
      const textOf = (selector) =>
        expect.poll(() => page.locator(selector).first().innerText(), { timeout: 30_000 });
      async function expectSound() {
        expect(await page.locator("#made, img, .written a").count()).toBe(0);
        expect(await page.evaluate("document.documentElement.scrollWidth")).toBeLessThanOrEqual(380);
        expect([await page.title(), problems]).toEqual(["d2gym leaderboard", []]);
      }
      return { page, textOf, expectSound };
    }

    test.each([
      ["the single file", asFile],
      ["the viewer", viewerOf],
    ])("%s leads from a score to its replies, and text from a run stays text", async (_, publish) => {
      const { page, textOf, expectSound } = await open(await publish(await folderOfRuns()));
      for (const title of [
        "pass@k",
        "pass@1 by level",
        "Reward",
        "Share of the draws",
        "Iteration 2: new tasks by difficulty",
      ])
        await page.waitForSelector(`svg[aria-label="${title}"]`);
      expect(await page.evaluate("getComputedStyle(document.body).backgroundColor")).toBe("rgb(17, 20, 27)");
      const looks = await page
        .locator(".board td.name")
        .evaluateAll((cells) =>
          cells.map((cell) => `${cell.textContent} ${cell.querySelector(".swatch").style.background}`),
        );
      expect(new Set(looks).size).toBe(2);
      await page.getByRole("cell", { name: "0.0012", exact: true }).waitFor();
      await page.getByText("pass@k at each k").first().click();
      await textOf(".fold table").toMatch(/pass@1\s+pass@2\s+zed\s+75\.0%/);
      await page.getByRole("button", { name: "Model" }).first().click();
      await page.reload();
      await textOf(".board td.name").toBe(`an ${MARKUP}`);
      await expectSound();

      await page.locator(".only-solved").getByRole("link", { name: "43" }).click();
      await textOf(".count").toContain("Tasks: 43.");
      await textOf(".sides article + article .verdict").toContain("no-answer");
      await textOf(".prompt").toMatch(/system, as sent\s+Be brief/i);
      await textOf(".readings").toMatch(/Answer\s+4\s+4\s+Reference\s+4\s+4/);
      const reply = await page.locator("article .written").first().innerText();
      for (const text of [
        MARKUP,
        "Two lines,\nkept apart. Bold, 2*3*4, [a](http://x/)",
        "costs $5 and $6",
        "$\\frac{1$",
      ])
        expect(reply).toContain(text);
      expect(await page.locator(".view .hljs-keyword").textContent()).toBe("return");
      expect(await page.locator(".view .katex").count()).toBeLessThan(10);
      await page.getByText(/Thinking: [\d,]+ characters/).click();
      await textOf(".fold .fold").toMatch(/\d more characters/);
      await expectSound();

      await page.keyboard.press("j");
      await textOf(".view h3").toBe("Task t4");
      await page.keyboard.press("Tab");
      await page.keyboard.press("Enter");
      await textOf(".view h3").toBe("Task t5");
      await page.reload();
      await textOf(".view h3").toBe("Task t5");
      await page.evaluate("history.back()");
      await textOf(".view h3").toBe("Task t4");
      await page.getByLabel("Subject").selectOption("small");
      await textOf(".count").toContain("Tasks: 6.");
      await page.getByLabel("Search").fill("KEPT APART");
      await textOf(".count").toContain("Tasks: 1.");

      await page.getByRole("link", { name: "Drafts" }).click();
      await page.waitForSelector(`svg[aria-label="The Solver's pass rate on kept drafts"]`);
      await page.getByLabel("Outcome").selectOption("leaks-answer");
      await textOf(".draft").toMatch(/gives its answer away.*double of 0\?.*onerror/s);
      await expectSound();
    });

    test("the viewer follows a run that is still going", async () => {
      const folder = scratch();
      let release = (_reply: string) => {};
      const held = new Promise((resolve) => (release = resolve));
      const { page, textOf } = await open(await viewerOf(folder));
      const running = doublingRun(join(folder, "a"), "slow", (n) => (n < 10 ? "\\boxed{0}" : held));
      await page.getByRole("link", { name: "a", exact: true }).click();
      await textOf(".count").toContain("Samples: 20.");
      release("\\boxed{0}");
      await running;
      await textOf(".count").toContain("Samples: 120.");
      await page.getByRole("link", { name: "Overview" }).click();
      await textOf(".board td.name").toBe("slow");
    });
  });
}
