import { expect, test } from "vitest";
import { avalanche, digest, hashText } from "../../core/hash.js";
import { deriveSeed, Rng } from "../../core/rng.js";
import { formatTable, printable } from "../../core/text.js";

test("streams and hashes never change, since stored tasks depend on them", () => {
  const rng = new Rng("pin", 1);
  expect([
    rng.int(0, 999),
    rng.bigint(0n, 10n ** 20n),
    rng.shuffle([1, 2, 3, 4]),
    deriveSeed("a", 2),
    digest({ b: 1, a: 2 }),
  ]).toMatchInlineSnapshot(`
    [
      960,
      3938336480156926771n,
      [
        3,
        4,
        2,
        1,
      ],
      565804161,
      "d3626ac30a87e6f7",
    ]
  `);
});

test("the first draws of neighbouring seeds are uniform", () => {
  const counts = new Array(10).fill(0);
  for (let seed = 0; seed < 20_000; seed++) counts[new Rng("s", seed).int(0, 9)]++;
  const chiSquare = counts.reduce((sum, count) => sum + (count - 2000) ** 2 / 2000, 0);
  expect(chiSquare).toBeLessThan(27.9);
});

test("untrusted text cannot steer a terminal", () => {
  expect(printable("a\x1b[2J\rb\u202ec\n")).toBe("a\\u001b[2J\\u000db\\u202ec\n");
  expect(
    formatTable([
      ["x\ny", "1"],
      ["z", "2"],
    ]),
  ).toBe("x y  1\nz    2");
});

test("a text has the same hash at every length, however it was joined", () => {
  const plain = (text) =>
    avalanche(
      text.split("").reduce((hash, unit) => Math.imul(hash ^ unit.charCodeAt(0), 0x01000193), 0x811c9dc5),
    );
  for (const length of [0, 31, 32, 33, 4096, 4097, 40]) {
    const text =
      `${"é\ud83d".repeat(length)}`.slice(0, length >> 1) +
      "π2".repeat(length).slice(0, length - (length >> 1));
    expect(hashText(text)).toBe(plain(text));
  }
});
