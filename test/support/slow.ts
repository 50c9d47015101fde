import { test } from "vitest";

/** For a test that takes seconds, or a sweep that does. CI runs these, and so does `CI=1 npm test`. */
export const slow = test.runIf(process.env.CI);
