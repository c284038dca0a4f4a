/** Why a value is undefined. It mirrors `cmwidget/metrics/undefined_reasons.py`. */

import type { Expression } from "../protocol.ts";
import { getLinearCoefficients } from "./coefficients.ts";
import { type Counts, ROLES } from "./counts.ts";
import {
  evaluate,
  findExcludedClasses,
  getChildren,
  getClassTerms,
  getSelectedClasses,
  isPerClass,
  isReduction,
  type Reduction,
  unwrapMetric,
} from "./evaluate.ts";
import { formatClassName, formatTruncatedList, formatValue } from "./format.ts";
import { sum } from "./numeric.ts";

/** By the roles that a zero denominator consists of. */
const EMPTY_DENOMINATOR_REASONS: Record<string, string> = {
  "tp fp": "nothing was predicted {label}",
  "tp fn": "no sample really is {label}",
  "fp tn": "every sample really is {label}",
  "fn tn": "everything was predicted {label}",
  "tp fn fp": "{label} is neither actual nor predicted",
};

function formatClassList(classIndices: number[], names: string[], maxCount: number): string {
  return formatTruncatedList(
    classIndices.map((index) => formatClassName(names[index])),
    maxCount,
  );
}

function explainNode(node: Expression, counts: Counts, classIndex: number): string {
  if (node.type === "root") return "the formula takes the root of a negative number";
  const isDivision = node.type === "operation" && node.operator === "/";
  if (!isDivision || evaluate(node.right, counts, classIndex) !== 0) {
    return "the formula sets one infinity against another, or against zero";
  }
  if (!isPerClass(node)) return "its numerator and denominator are both zero";
  const coefficients = getLinearCoefficients(node.right, counts);
  const denominatorRoles = ROLES.filter((_, index) => coefficients?.[index]).join(" ");
  const emptyRoles: string[] = ROLES.filter((role) => counts[role][classIndex] === 0);
  return (
    EMPTY_DENOMINATOR_REASONS[denominatorRoles] ??
    Object.entries(EMPTY_DENOMINATOR_REASONS).find(([roles]) =>
      roles.split(" ").every((role) => emptyRoles.includes(role)),
    )?.[1] ??
    "its numerator and denominator are both zero for {label}"
  );
}

function explainReduction(node: Reduction, counts: Counts, names: string[]): string {
  const [first, ...others] = getClassTerms(node, counts)
    .filter(({ value }) => Number.isNaN(value))
    .map(({ classIndex }) => classIndex);
  if (first === undefined) return "no class has a finite value to average";
  const reason = findUndefinedReason(node.term, counts, first, names);
  if (!others.length) return `${reason}`;
  return `${reason}, and it is undefined for ${formatClassList(others, names, 3)} too`;
}

/** Follow the NaN to the node where it first appears, and describe what is missing there. */
export function findUndefinedReason(
  expression: Expression,
  counts: Counts,
  classIndex: number,
  names: string[],
): string | null {
  const isUndefined = (node: Expression) => Number.isNaN(evaluate(node, counts, classIndex));
  if (!isUndefined(expression)) return null;
  if (!counts.total) return "the matrix is empty";
  let [node, reason]: [Expression, string | null] = [expression, null];
  for (;;) {
    if (node.type === "metric") reason = node.undefined_reason;
    if (isReduction(node)) return explainReduction(node, counts, names);
    const child: Expression | undefined = getChildren(node).find(isUndefined);
    if (!child) break;
    node = child;
  }
  reason ||= explainNode(node, counts, classIndex);
  return reason.replaceAll("{label}", () => formatClassName(names[classIndex]));
}

export function formatBackgroundNote(expression: Expression, names: string[]): string {
  const excluded = findExcludedClasses(expression);
  if (!excluded) return "";
  return `Background, excluded from averages: ${formatClassList(excluded, names, 8)}.`;
}

/** Name the classes that a mean excludes, and give the range of a mean that is undefined. */
export function formatAverageNote(
  expression: Expression,
  bounds: [number, number] | null,
  counts: Counts,
  names: string[],
): string {
  const mean = unwrapMetric(expression);
  if (mean.type !== "mean") return "";
  const notes: string[] = [];
  const terms = getClassTerms(mean, counts);
  const selected = getSelectedClasses(mean, counts);
  if (terms.length < selected.length && !mean.is_weighted) {
    const included = new Set(terms.map(({ classIndex }) => classIndex));
    const excluded = selected.filter((index) => !included.has(index));
    notes.push(`Left out, with no actual cases: ${formatClassList(excluded, names, 8)}.`);
  }
  if (bounds && terms.length && Number.isNaN(evaluate(mean, counts, 0))) {
    const totalWeight = sum(terms.map(({ weight }) => weight));
    const [low, high] = bounds.map((bound) => {
      const values = terms.map(
        ({ value, weight }) => weight * (Number.isNaN(value) ? bound : value),
      );
      return formatValue(sum(values) / totalWeight);
    });
    notes.push(`Counting an undefined class as ${bounds.join(" or ")} gives ${low} to ${high}.`);
  }
  return notes.join(" ");
}
