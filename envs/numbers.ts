/** Small integer helpers that generators share. */
import type { Rng } from "../core/rng.js";

/** Several times quicker than `Array.from({ length })`. */
export function times<T>(count: number, make: (index: number) => T): T[] {
  const items: T[] = [];
  for (let index = 0; index < count; index++) items.push(make(index));
  return items;
}

/** The integers from `low` to `high`, both included. */
export function range(low: number, high: number): number[] {
  return times(high - low + 1, (index) => low + index);
}

const POWERS_OF_TWO = times(53, (exponent) => Number(1n << BigInt(exponent)));

/** For exponents up to 52. `2 ** exponent` would be a tenth of the cost of a small task. */
export function powerOfTwo(exponent: number): number {
  return POWERS_OF_TWO[exponent]!;
}

export { sum } from "../core/lists.js";

export function bigSum(values: readonly bigint[]): bigint {
  return values.reduce((total, value) => total + value, 0n);
}

/** From 0 to `modulus` − 1, whatever the sign of `value`. */
export function mod(value: number, modulus: number): number {
  return ((value % modulus) + modulus) % modulus;
}

export function gcd(a: number, b: number): number {
  return b === 0 ? Math.abs(a) : gcd(b, a % b);
}

export function binomial(n: number, k: number): bigint {
  if (k < 0 || k > n) return 0n;
  let result = 1n;
  for (let i = 1; i <= k; i++) result = (result * BigInt(n - k + i)) / BigInt(i);
  return result;
}

export function isPrime(n: number): boolean {
  for (let divisor = 2; divisor * divisor <= n; divisor++) if (n % divisor === 0) return false;
  return n > 1;
}

export function firstPrimes(count: number): number[] {
  const primes: number[] = [];
  for (let n = 2; primes.length < count; n++) if (isPrime(n)) primes.push(n);
  return primes;
}

/** An integer of either sign, from `least` to `most` in size. */
export function signed(rng: Rng, least: number, most: number): number {
  const size = rng.int(least, most);
  return rng.chance(0.5) ? size : 0 - size;
}

/** Draws until a value is acceptable. It gives up, so that a faulty generator is reported and does not hang. */
export function until<T>(draw: () => T, accept: (value: T) => boolean): T {
  for (let tries = 0; tries < 10_000; tries++) {
    const value = draw();
    if (accept(value)) return value;
  }
  throw new Error("no acceptable draw in 10,000 tries");
}
