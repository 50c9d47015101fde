/** The number has about 2n + 5 bits at level n. At level 1 one of the two bases is 10. */
import { defineEnv } from "../define.js";
import { powerOfTwo } from "../numbers.js";
import { worked } from "./support/answer.js";

function convert(value: number, from: number, to: number): string {
  let working =
    from === 10
      ? `The number is ${value}.`
      : `Multiplying each digit by its power of ${from} and adding gives ${value}.`;
  if (to === 10) return working;
  working += ` Divide by ${to} again and again, and read the remainders from last to first.`;
  for (let left = value; left > 0; ) {
    const next = Math.floor(left / to);
    working += `\n$${left} = ${to} \\times ${next} + ${left - to * next}$`;
    left = next;
  }
  return working;
}

export default defineEnv({
  id: "math/base-conversion",
  summary: "Rewrite a number from one base in another",
  subject: "arithmetic",
  maxLevel: 23,
  generate(rng, level) {
    const value = rng.int(powerOfTwo(2 * level + 3), powerOfTwo(2 * level + 5));
    const one = level === 1 ? 10 : rng.int(2, 10);
    const other = 2 + ((one - 2 + rng.int(1, 8)) % 9);
    const [from, to] = rng.chance(0.5) ? [one, other] : [other, one];
    const digits = value.toString(from);
    return worked({
      question: `A number is written ${digits} in base ${from}. How is it written in base ${to}?`,
      format: "an integer: the digits alone, with no subscript",
      answer: value.toString(to),
      working: () => convert(value, from, to),
    });
  },
});
