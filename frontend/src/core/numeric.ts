export function clamp(value: number, low: number, high: number): number {
  return Math.min(Math.max(value, low), high);
}

export function createRange(length: number): number[] {
  return Array.from({ length }, (_, index) => index);
}

export function sum(values: Iterable<number>): number {
  let total = 0;
  for (const value of values) total += value;
  return total;
}

/** Return the index of the first item with the smallest key. NaN keys are skipped. */
export function findMinIndex<T>(items: T[], getKey: (item: T) => number): number {
  let [minIndex, minKey] = [0, Infinity];
  items.forEach((item, index) => {
    const key = getKey(item);
    if (key < minKey) [minIndex, minKey] = [index, key];
  });
  return minIndex;
}

/** Return the position of `value` between `limits`, from 0 to 1. */
export function scaleToUnit(value: number, [low, high]: readonly number[]): number {
  return clamp((value - low) / (high - low), 0, 1);
}

/** Return multiples of 1, 2 or 5 times a power of 10, from at most `low` to at least `high`. */
export function computeTicks(low: number, high: number, maxIntervalCount: number): number[] {
  const minStep = ((high - low || Math.abs(high) || 1) / maxIntervalCount) * (1 - 1e-9);
  const exponent = Math.floor(Math.log10(minStep));
  const mantissa = [1, 2, 5].find((factor) => factor * 10 ** exponent >= minStep) ?? 10;
  const step = mantissa * 10 ** exponent;
  const first = Math.floor(low / step + 1e-6);
  const last = Math.max(Math.ceil(high / step - 1e-6), first + 1);
  return createRange(last - first + 1).map((index) => +`${(first + index) * mantissa}e${exponent}`);
}

export function formatTick(tick: number): string {
  const isExtreme = tick !== 0 && (Math.abs(tick) >= 1e7 || Math.abs(tick) < 1e-4);
  return isExtreme
    ? tick.toExponential()
    : tick.toLocaleString("en", { maximumFractionDigits: 15 });
}
