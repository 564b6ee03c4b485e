import { literal } from "../warehouse/sql.ts";

/**
 * Seeded chance. `roll` gives a number in [0, 1) that depends on its arguments alone, so the shop is the same
 * wherever it is built and in whatever order the rows are read.
 */
export const chanceSql = `
  CREATE FUNCTION practice.roll(who text, what text, step int DEFAULT 0) RETURNS float8 IMMUTABLE
    RETURN (hashtextextended(who || what, step) & 1048575)::float8 / 1048576;
  CREATE FUNCTION practice.pick(choices text[], roll float8) RETURNS text IMMUTABLE
    RETURN choices[1 + floor(roll * cardinality(choices))::int];`;

/** Comma-separated words as a SQL array. */
export function choices(words: string): string {
  return `ARRAY[${words.split(", ").map(literal).join(", ")}]`;
}

/** One move of the shop through time. */
export interface Step {
  /** Counts the moves so far, and seeds this one. */
  readonly number: number;
  readonly days: number;
}

export function roll(who: string, what: string, step?: Step): string {
  return `practice.roll(${who}::text, ${literal(what)}, ${step?.number ?? 0})`;
}

export function pick(words: string, who: string, what: string, step?: Step): string {
  return `practice.pick(${choices(words)}, ${roll(who, what, step)})`;
}

/** True of a row about `perYear` times a year. */
export function happens(who: string, what: string, perYear: number, step: Step): string {
  return `${roll(who, `${what} happens`, step)} < ${(perYear * step.days) / 365}`;
}
