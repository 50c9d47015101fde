/**
 * Our own schemas as functions. Loading ajv and compiling with it would be a third of a short command, so the code
 * that it writes is kept in the cache folder.
 */
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { compileFunction } from "node:vm";
import type { Ajv, Options, ValidateFunction } from "ajv";
import { cacheFolder } from "./files.js";

const require = createRequire(import.meta.url);

const OPTIONS: Options = {
  discriminator: true,
  allowUnionTypes: true,
  useDefaults: true,
  verbose: true,
  validateSchema: false,
  keywords: ["flag"],
  code: { source: true },
};

let ajv: Ajv | undefined;
const known = new Map<string, ValidateFunction>();

const hashOf = (text: string): string => createHash("sha256").update(text).digest("hex");

function writeCode(schema: object): string {
  ajv ??= new (require("ajv") as typeof import("ajv")).Ajv(OPTIONS);
  const standalone: (ajv: Ajv, validate: ValidateFunction) => string = require("ajv/dist/standalone");
  return standalone(ajv, ajv.compile(schema));
}

/** The file's first line is a hash of the rest, so that a damaged one is never run. */
function keptCode(path: string): string | undefined {
  if (!existsSync(path)) return undefined;
  const kept = readFileSync(path, "utf8");
  const code = kept.slice(kept.indexOf("\n") + 1);
  return kept.startsWith(hashOf(code)) ? code : undefined;
}

function codeFor(schema: object, key: string): string {
  const path = join(cacheFolder(), "schemas", key);
  let code: string | undefined;
  try {
    code = keptCode(path);
    if (code) return code;
    code = writeCode(schema);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, `${hashOf(code)}\n${code}`);
  } catch (error) {
    // A cache that cannot be used only costs time.
    if (!("syscall" in Object(error))) throw error;
  }
  return code ?? writeCode(schema);
}

export function compileSchema<T>(schema: object): ValidateFunction<T> {
  const key = hashOf(JSON.stringify([require("ajv/package.json").version, OPTIONS, schema]));
  if (!known.has(key)) {
    const module = {} as { exports: ValidateFunction };
    compileFunction(codeFor(schema, key), ["module", "require"])(module, require);
    known.set(key, module.exports);
  }
  return known.get(key) as ValidateFunction<T>;
}
