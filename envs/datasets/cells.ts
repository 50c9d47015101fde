/** Finds a row's values by what their columns are called, whatever the case or spacing. */
import { isRecord } from "../../core/json.js";
import { columnName, USUAL_COLUMNS } from "../../core/tables/row.js";
import type { Row } from "./types.js";

type Role = keyof typeof USUAL_COLUMNS;

const canonicalNames = new Map<string, string>();

/** `columnName`, remembered, since every row asks about the same few keys. */
export function nameOf(key: string): string {
  const known = canonicalNames.get(key);
  if (known !== undefined) return known;
  const name = columnName(key);
  if (canonicalNames.size < 10_000) canonicalNames.set(key, name);
  return name;
}

/** The key of the first of `names` that has a value in the row. */
export function keyAmong(row: Row, names: readonly string[]): string | undefined {
  let best = names.length;
  let found: string | undefined;
  for (const key in row) {
    const rank = names.indexOf(nameOf(key));
    if (rank < 0 || rank >= best || row[key] === null || row[key] === undefined) continue;
    if (rank === 0) return key;
    best = rank;
    found = key;
  }
  return found;
}

export function valueAmong(row: Row, names: readonly string[]): unknown {
  const key = keyAmong(row, names);
  return key === undefined ? undefined : row[key];
}

/** The value under the first usual name for a role. */
export function cell(row: Row, role: Role): unknown {
  return valueAmong(row, USUAL_COLUMNS[role]);
}

export function hasColumn(row: Row, role: Role): boolean {
  const names: readonly string[] = USUAL_COLUMNS[role];
  return Object.keys(row).some((key) => names.includes(nameOf(key)));
}

/** A scalar, or a list of scalars, as text. */
export function textOf(value: unknown): string | undefined {
  if (Array.isArray(value))
    return value.some(isRecord) ? undefined : value.map(textOf).join(", ") || undefined;
  return value === undefined || value === null || isRecord(value)
    ? undefined
    : String(value).trim() || undefined;
}
