import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "vitest";
import { train } from "../../agents/training/train.js";
import { metricsIn, small, weightsIn } from "../agents/training/support.js";
import { runCli, scratch, startCli } from "../support/cli.js";
import { slow } from "../support/slow.js";

slow("ends with the weights of an unbroken run after a kill and an interrupt", async () => {
  const cwd = scratch();
  const config = { ...small, steps: 100, checkpointSeconds: 0.02 };
  writeFileSync(join(cwd, "config.json"), JSON.stringify(config));
  const args = ["train", "config.json", "--seed", "3", "--out", "run", "--json"];
  const metrics = join(cwd, "run/metrics.jsonl");

  for (const [signal, step, exit] of [
    ["SIGKILL", 15, [null, "SIGKILL"]],
    ["SIGINT", 45, [1, null]],
  ]) {
    const child = startCli(args, { cwd });
    const ended = once(child, "exit");
    const reached = () =>
      existsSync(metrics) && readFileSync(metrics, "utf8").includes(`"solver","step":${step},`);
    while (child.exitCode === null && !reached()) await sleep(2);
    child.kill(signal);
    expect(await ended).toEqual(exit);
  }

  const { status, stdout } = await runCli(args, { cwd });
  const whole = scratch();
  const expected = await train({ ...config, seed: 3 }, { out: whole });
  expect([status, JSON.parse(stdout).comparison]).toEqual([0, expected.comparison]);
  expect(weightsIn(join(cwd, "run"))).toBe(weightsIn(whole));
  expect(metricsIn(join(cwd, "run"))).toEqual(metricsIn(whole));
});

slow("prints the whole config on a dry run, and writes nothing", async () => {
  const cwd = scratch();
  const { status, stdout } = await runCli(
    ["train", "--recipe", "rloo", "--rollouts", "64", "--dry-run", "--json"],
    { cwd },
  );
  expect([status, readdirSync(cwd)]).toEqual([0, []]);
  expect(JSON.parse(stdout)).toMatchObject({
    env: "math/sort-digits",
    algorithm: { name: "rloo" },
    rollouts: 64,
  });
});

slow("fails when a run makes no update, and says why", async () => {
  const cwd = scratch();
  writeFileSync(join(cwd, "config.json"), JSON.stringify({ ...small, warmStart: false, steps: 1 }));
  for (const [flags, why] of [
    [[], "no group of replies differed in reward"],
    [["--rollouts", "3"], "3 rollouts do not pay for one group of 4"],
  ]) {
    const { status, stdout, stderr } = await runCli(["train", "config.json", ...flags, "--json"], { cwd });
    expect([status, JSON.parse(stdout).complete, stderr]).toEqual([1, false, expect.stringContaining(why)]);
  }
});

slow("probes a trained model beside its two baselines", async () => {
  const cwd = scratch();
  await train({ ...small, steps: 2 }, { out: join(cwd, "run") });
  const args = [
    "probe",
    "math/sort-digits",
    "--level",
    "1-4",
    "--count",
    "100",
    "--max-tokens",
    "8",
    "--json",
  ];
  const { status, stdout } = await runCli([...args, "--model", "run"], { cwd });
  const { fitted, tested, probes } = JSON.parse(stdout);
  expect([status, fitted, tested, probes.map(({ label }) => label)]).toEqual([
    0,
    70,
    30,
    ["level", "pass-rate"],
  ]);
  // A level of this generator is a length.
  expect(probes[0].length.spearman.value).toBeCloseTo(1, 9);
  expect(probes[0].model.spearman.value).toBeGreaterThan(0.3);
  expect(probes[0].untrained.spearman.value).not.toBe(probes[0].model.spearman.value);

  const refused = await runCli([...args, "--model", "./nothing"], { cwd });
  expect([refused.status, refused.stderr]).toEqual([2, expect.stringMatching(/is not a checkpoint/)]);
});
