/** The exact (Clopper–Pearson) interval of a metric that is a proportion of the samples. */

import { CONFIDENCE_LEVEL, type Expression } from "../protocol.ts";
import { computeCellCoefficients } from "./coefficients.ts";
import type { Counts } from "./counts.ts";
import { evaluate, unwrapMetric } from "./evaluate.ts";

/** Above this, the tail sums are too long for one frame. */
const MAX_TRIAL_COUNT = 1e8;

function computeLogFactorial(n: number): number {
  if (n < 20) return n < 2 ? 0 : Math.log(n) + computeLogFactorial(n - 1);
  const correction = 1 / (12 * n) - 1 / (360 * n ** 3) + 1 / (1260 * n ** 5);
  return (n + 0.5) * Math.log(n) - n + Math.log(2 * Math.PI) / 2 + correction;
}

/** Return the probability p at which P(X ≥ successes) equals `tail`. */
function findLowerBound(successes: number, trials: number, tail: number): number {
  const failures = trials - successes;
  const logCombinations =
    computeLogFactorial(trials) - computeLogFactorial(successes) - computeLogFactorial(failures);
  let [low, high] = [0, successes / trials];
  for (let iteration = 0; successes && iteration < 50; iteration++) {
    const p = (low + high) / 2;
    let term = Math.exp(logCombinations + successes * Math.log(p) + failures * Math.log1p(-p));
    let probability = 0;
    // Since p < successes / trials, the terms decrease.
    for (let count = successes; term > probability * 1e-14; count++) {
      probability += term;
      term *= (((trials - count) / (count + 1)) * p) / (1 - p);
    }
    if (probability < tail) low = p;
    else high = p;
  }
  return low;
}

/** Return null unless each sample counts at most once in the numerator and in the denominator. */
export function computeBinomialInterval(
  expression: Expression,
  counts: Counts,
  classIndex: number,
): [number, number] | null {
  const node = unwrapMetric(expression);
  const { numerator, denominator, isExact } = computeCellCoefficients(node, counts);
  if (node.type !== "operation" || !isExact) return null;
  if (!Array.isArray(numerator) || !Array.isArray(denominator)) return null;
  // Two classes have no cell in the fifth region.
  const regions = denominator.slice(0, counts.classCount === 2 ? 4 : 5);
  const multiplicity = Math.max(...regions);
  const isProportion = regions.every(
    (coefficient, index) =>
      [0, multiplicity].includes(coefficient) && [0, coefficient].includes(numerator[index]),
  );
  const [successes, trials] = [node.left, node.right].map(
    (part) => evaluate(part, counts, classIndex) / multiplicity,
  );
  const isCountable = [successes, trials].every(Number.isInteger) && trials <= MAX_TRIAL_COUNT;
  if (!isProportion || !isCountable || trials <= 0) return null;
  const tail = (1 - CONFIDENCE_LEVEL) / 2;
  // The largest of many proportions is biased upward: apply Bonferroni's correction.
  const isMaximum = node.left.type === "region" && node.left.name === "largest class";
  const classCount = counts.presentClasses.length;
  const lowerTail = isMaximum && classCount > 2 ? tail / classCount : tail;
  return [
    findLowerBound(successes, trials, lowerTail),
    1 - findLowerBound(trials - successes, trials, tail),
  ];
}
