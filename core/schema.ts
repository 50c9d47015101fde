/**
 * JSON Schemas, for options and for records from outside. An option is declared once, as a schema with its default and
 * its description: TypeBox reads the type from that, ajv validates by it, and `cli/flags.ts` makes a flag of it.
 * TypeBox is never loaded: it supplies only types.
 */
import { createRequire } from "node:module";
import type { Ajv, ErrorObject, ValidateFunction } from "ajv";
import type { Static, TUnsafe } from "typebox";
import { compileSchema } from "./compiled-schemas.js";
import { InputError } from "./errors.js";
import { didYouMean } from "./text.js";

/** A schema for each key. */
export type Fields = Record<string, object>;

export type Values<F extends Fields> = { -readonly [Key in keyof F]: Static<F[Key]> };
/** Options as a caller gives them. */
export type Given<F extends Fields> = Partial<Values<F>>;
/** Options after validation, which fills in the defaults. */
export type Filled<F extends Fields> = Given<F> & {
  -readonly [Key in keyof F as F[Key] extends { default: unknown } ? Key : never]: Static<F[Key]>;
};

export const text = { type: "string", minLength: 1 } as const;
export const yesOrNo = { type: "boolean" } as const;
export const share = { type: "number", minimum: 0, maximum: 1 } as const;
export const positive = { type: "number", exclusiveMinimum: 0 } as const;
export const atLeastZero = { type: "number", minimum: 0 } as const;

export function whole(
  minimum: number,
  maximum = Number.MAX_SAFE_INTEGER,
): { type: "integer"; minimum: number; maximum: number } {
  return { type: "integer", minimum, maximum };
}

/** The schema of an object that has no other keys. */
export function strictObject<
  const Required extends Fields,
  const Optional extends Fields = Record<never, never>,
>(required: Required, optional?: Optional): TUnsafe<Values<Required> & Given<Optional>> {
  const properties = { ...required, ...optional };
  return {
    type: "object",
    properties,
    required: Object.keys(required),
    additionalProperties: false,
  } as never;
}

/** Returns a function that gives its value back typed, or throws an `InputError` naming `where` and the field. */
export function validator<T>(schema: object): (value: unknown, where: string) => T {
  let validate: ValidateFunction<T> | undefined;
  return (value, where) => {
    validate ??= compileSchema<T>(schema);
    if (validate(value)) return value;
    throw new InputError(`${where}: ${explain(validate.errors![0]!)}`);
  };
}

let lenientAjv: Ajv | undefined;

/** Like `validator`, for a schema that a user wrote or that a library such as Pydantic made. It throws for a broken one. */
export function userValidator(schema: object): (value: unknown, where: string) => void {
  if (!lenientAjv) {
    const { Ajv2020 } = createRequire(import.meta.url)(
      "ajv/dist/2020.js",
    ) as typeof import("ajv/dist/2020.js");
    lenientAjv = new Ajv2020({ strict: false, validateFormats: false, useDefaults: true, verbose: true });
  }
  const validate = lenientAjv.compile({ ...schema, $schema: undefined, $id: undefined });
  return (value, where) => {
    if (!validate(value)) throw new InputError(`${where}: ${explain(validate.errors![0]!)}`);
  };
}

/** A copy of a caller's options with the defaults filled in. The keys in `others` are no JSON, and pass unchecked. */
export function fillOptions<F extends Fields, Options extends Given<F>>(
  fields: F,
  options: Options,
  others: readonly (keyof Options)[],
): Options & Filled<F> {
  const unchecked = Object.fromEntries(others.map((key) => [key, {}]));
  return validator<Options & Filled<F>>(strictObject({}, { ...fields, ...unchecked }))(
    { ...options },
    "the options",
  );
}

function explain({ keyword, instancePath, params, message, parentSchema }: ErrorObject): string {
  const path = instancePath.split("/").slice(1);
  const field = (...rest: string[]): string => `field "${[...path, ...rest].join(".")}"`;
  switch (keyword) {
    case "required":
      return `${field(params.missingProperty)} is missing`;
    case "additionalProperties": {
      const known = Object.keys(parentSchema?.properties ?? {});
      return `${field(params.additionalProperty)} is unknown.${didYouMean(params.additionalProperty, known)}`;
    }
    case "enum":
      return `${field()} must be one of ${params.allowedValues.join(", ")}`;
    case "discriminator": {
      const tags = parentSchema?.oneOf.map((option: typeof params) => option.properties[params.tag].const);
      return `${field(params.tag)} must be one of ${tags.join(", ")}`;
    }
    default:
      return `${path.length > 0 ? field() : "the value"} ${message}`;
  }
}
