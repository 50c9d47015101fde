/** Each level makes the numbers about four times as large. A planted factor keeps the answer from being 1. */
import { defineEnv } from "../define.js";
import { gcd, powerOfTwo } from "../numbers.js";
import { INTEGER, worked } from "./support/answer.js";

function euclid(a: number, b: number): string {
  if (b === 0) return "";
  const remainder = a % b;
  return `\n$${a} = ${(a - remainder) / b} \\times ${b} + ${remainder}$${euclid(b, remainder)}`;
}

export default defineEnv({
  id: "math/gcd",
  summary: "Find the greatest common divisor of two integers",
  subject: "number theory",
  maxLevel: 20,
  generate(rng, level) {
    const factor = rng.int(2, 40 * level);
    const size = powerOfTwo(2 * level + 1);
    const larger = rng.int(size, 3 * size);
    const first = factor * larger;
    const second = factor * rng.int(size / 4, larger - 1);
    return worked({
      question: `Find the greatest common divisor of ${first} and ${second}.`,
      format: INTEGER,
      answer: gcd(first, second),
      working: () =>
        `Use Euclid's algorithm: the last remainder that is not 0 is the answer.${euclid(first, second)}`,
    });
  },
});
