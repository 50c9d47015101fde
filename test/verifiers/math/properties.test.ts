import fc from "fast-check";
import { expect, test } from "vitest";
import { gradeAnswer } from "../../../verifiers/answers.js";
import { slow } from "../../support/slow.js";

// D2GYM_FUZZ_RUNS=200000 turns these into a long fuzzing run.
const settings = {
  seed: Number(process.env.D2GYM_FUZZ_SEED ?? 3),
  numRuns: Number(process.env.D2GYM_FUZZ_RUNS ?? 500),
};
const grade = (gold, answer, preset) =>
  gradeAnswer({ kind: "math", gold }, `\\boxed{${answer} }`, { preset });

const FRAGMENTS =
  String.raw`0 1 2 10 99 1,000 0.5 .3 1e5 1e-999 007 x y n k e i f C m g cm pi sin log sqrt or and is for not yes
  million two a. (a) (1) A B am + - * / ^ _ ! = < > , ; : . ... ' | ( ) [ ] { } { } \{ \} % $ \$ & \\ \, " ** ° ² ½ √ π ∞ − ≈ 或 😀
  \frac \sqrt \binom \pm \mp \cdot \infty \cup \cap \setminus \in \le \neq \circ \text{ \mathbb{R} \overline \sum_{k=1}^ \lfloor \rfloor
  \log_ \arctan \max \gcd \over \choose \ldots \angle \begin{pmatrix} \end{pmatrix} \emptyset \mid \pmod \constructor __proto__`.split(
    /\s+/,
  );
const REPLY_FRAGMENTS = [
  "\\boxed{",
  "}",
  "<answer>",
  "</answer>",
  "</think>",
  "#### ",
  "The answer is ",
  "\n",
  '"answer": "',
  "Wait, ",
];
const soup = (fragments, maxLength) =>
  fc
    .array(fc.tuple(fc.constantFrom(...fragments), fc.constantFrom("", " ")), { maxLength })
    .map((parts) => parts.flat().join(""));

/** Expressions that are positive wherever their variables are, so that every one has a value. */
const { expression } = fc.letrec((tie) => ({
  leaf: fc.oneof(
    fc.integer({ min: 1, max: 40 }).map(String),
    fc.constantFrom("x", "y", "\\pi", "0.25", "\\sqrt{2}"),
  ),
  expression: fc.oneof(
    { maxDepth: 3 },
    tie("leaf"),
    fc.tuple(tie("expression"), tie("expression")).map(([a, b]) => `(${a} + ${b})`),
    fc.tuple(tie("expression"), tie("expression")).map(([a, b]) => `(${a} \\cdot ${b})`),
    fc.tuple(tie("expression"), tie("expression")).map(([a, b]) => `{\\frac{${a}}{${b}}}`),
    tie("expression").map((a) => `{(${a})^2}`),
    tie("expression").map((a) => `\\sqrt{(${a})^2 + 1}`),
  ),
}));

slow("the verifier never throws, and always gives a reason", () => {
  const kind = fc.constantFrom("math", "math", "math", "text");
  const short = fc.oneof(soup(FRAGMENTS, 5), soup(FRAGMENTS, 14), fc.string({ unit: "binary" }));
  const reply = fc.oneof(
    short.map((text) => `\\boxed{${text}}`),
    soup([...FRAGMENTS, ...REPLY_FRAGMENTS, ...REPLY_FRAGMENTS], 20),
  );
  fc.assert(
    fc.property(
      kind,
      short,
      reply,
      short,
      fc.constantFrom("default", "strict"),
      (kind, gold, text, question, preset) => {
        expect(gradeAnswer({ kind, gold }, text, { preset, question }).reason).toBeTruthy();
        expect(gradeAnswer({ kind: "choice", gold: "A" }, text, { preset, question }).reason).toBeTruthy();
      },
    ),
    { ...settings, numRuns: 4 * settings.numRuns },
  );
});

test("no answer is right for two different integers", () => {
  fc.assert(
    fc.property(soup(FRAGMENTS, 6), (answer) => {
      expect(
        ["0", "1", "2", "10", "-1"].filter((gold) => grade(gold, answer).reward === 1).length,
      ).toBeLessThan(2);
    }),
    { ...settings, numRuns: 2 * settings.numRuns },
  );
});

test("an answer equals itself, however it is dressed", () => {
  fc.assert(
    fc.property(expression, (a) => {
      const dressed = a
        .replaceAll("(", "\\left( ")
        .replaceAll(")", " \\right)")
        .replaceAll("\\frac", "\\dfrac");
      expect(grade(a, `\\displaystyle ${dressed}`, "strict").status).toBe("correct");
    }),
    settings,
  );
});

test("rewrites that keep the value stay equal", () => {
  const rewrites = fc.constantFrom(
    (a, b) => [`${a} + ${b}`, `${b} + ${a}`],
    (a, b) => [`${a} - ${b}`, `-(${b} - ${a})`],
    (a, b) => [`(${a} + ${b})^2`, `(${a})^2 + 2 \\cdot ${a} \\cdot ${b} + (${b})^2`],
    (a, b) => [`\\frac{${a}}{${b}}`, `${a} \\times (${b})^{-1}`],
    (a, b) => [a, `${a} + ${b} - ${b}`],
    (a, b) => [`(${a}, ${b})`, `\\begin{pmatrix} 1 \\cdot ${a} \\\\ ${b} \\end{pmatrix}`],
    (a, b) => [`\\{${a}, ${b}\\}`, `${b} + 0, ${a}`],
    (a, b) => [`z + ${a} = ${b}`, `2 \\cdot ${b} - 2z = 2 \\cdot ${a}`],
  );
  fc.assert(
    fc.property(expression, expression, rewrites, (a, b, rewrite) => {
      expect(grade(...rewrite(a, b))).toMatchObject({ status: "correct" });
    }),
    settings,
  );
});

test("changed values do not", () => {
  const changes = fc.constantFrom(
    (a) => `-${a}`,
    (a) => `${a} + 1`,
    (a) => `2 \\cdot ${a}`,
    (a) => `${a} + 10^{-25}`,
    (a) => `${a} \\cdot i`,
    (a) => `\\pm ${a}`,
  );
  fc.assert(
    fc.property(expression, changes, (a, change) => void expect(grade(a, change(a)).status).toBe("wrong")),
    settings,
  );
});

test("fractions of any size are compared exactly", () => {
  const big = fc.bigInt({ min: 1n, max: 10n ** 60n });
  fc.assert(
    fc.property(big, big, big, (top, bottom, factor) => {
      const gold = `\\frac{${top}}{${bottom}}`;
      expect(grade(gold, `${top * factor}/${bottom * factor}`).reward).toBe(1);
      expect(grade(gold, `${top * factor + 1n}/${bottom * factor}`).reward).toBe(0);
    }),
    settings,
  );
});

test("every function agrees with the platform's to ten digits", () => {
  const functions = {
    sin: Math.sin,
    cos: Math.cos,
    tan: Math.tan,
    exp: Math.exp,
    ln: Math.log,
    sinh: Math.sinh,
    tanh: Math.tanh,
    arctan: Math.atan,
    arcsin: Math.asin,
    arccos: Math.acos,
    arcsinh: Math.asinh,
    arccosh: Math.acosh,
    arctanh: Math.atanh,
    sqrt: Math.sqrt,
    cbrt: Math.cbrt,
    lg: Math.log10,
  };
  const argument = fc
    .oneof(fc.integer({ min: -999, max: 999 }), fc.integer({ min: -50_000, max: 50_000 }))
    .map((n) => n / 1000);
  fc.assert(
    fc.property(fc.constantFrom(...Object.keys(functions)), argument, (name, x) => {
      const value = functions[name](x);
      fc.pre(Number.isFinite(value) && value !== 0);
      const reward = (gold) =>
        gradeAnswer({ kind: "math", gold, tolerance: 1e-10, rounded: false }, `\\boxed{${name}(${x})}`)
          .reward;
      expect([reward(value.toExponential(15)), reward((value * (1 + 1e-8)).toExponential(15))]).toEqual([
        1, 0,
      ]);
    }),
    settings,
  );
});
