/** The interpreter of the expression trees that `cmwidget/metrics/expression.py` defines. */

import type { Expression, MeanNode, SumNode } from "../protocol.ts";
import { sumCellRegion } from "./cell_regions.ts";
import { type Counts, sumDistances } from "./counts.ts";
import { createRange, sum } from "./numeric.ts";

export type Reduction = SumNode | MeanNode;

function sumObservedDistances({ cells, ordinalValues }: Counts, power: number): number {
  const points = ordinalValues ?? [];
  const getDistance = (index: number) =>
    Math.abs(points[cells.actual[index]] - points[cells.predicted[index]]) ** power;
  return sum(cells.values.map((value, index) => value * getDistance(index)));
}

function sumChanceDistances(counts: Counts, power: number): number {
  const columnTotals = createRange(counts.classCount).map((index) => counts.getColumnTotal(index));
  const distances = sumDistances(counts.ordinalValues ?? [], columnTotals, power);
  return sum(distances.map((distance, index) => distance * counts.getRowTotal(index)));
}

/** By `Region.key`. */
const REGION_READERS: Record<string, (counts: Counts, classIndex: number) => number> = {
  TP: (counts, classIndex) => counts.tp[classIndex],
  FN: (counts, classIndex) => counts.fn[classIndex],
  FP: (counts, classIndex) => counts.fp[classIndex],
  TN: (counts, classIndex) => counts.tn[classIndex],
  correct: (counts) => sum(counts.tp),
  wrong: (counts) => sum(counts.fn),
  all: (counts) => counts.total,
  "largest class": (counts) => counts.getRowTotal(counts.largestClass),
  "Σ distance": (counts) => sumObservedDistances(counts, 1),
  "Σ distance²": (counts) => sumObservedDistances(counts, 2),
  "Σ row·column·distance": (counts) => sumChanceDistances(counts, 1),
  "Σ row·column·distance²": (counts) => sumChanceDistances(counts, 2),
};

const OPERATIONS: Record<string, (left: number, right: number) => number> = {
  "+": (left, right) => left + right,
  // Two computations of one number can round apart, and a kappa of 0 must not print as 1e-17.
  "−": (left, right) => (Math.abs(left - right) < 4e-16 * Math.abs(left) ? 0 : left - right),
  "·": (left, right) => left * right,
  "/": (left, right) => left / right,
};

export function getChildren(node: Expression): Expression[] {
  switch (node.type) {
    case "metric":
      return [node.formula];
    case "operation":
      return [node.left, node.right];
    case "root":
      return [node.radicand];
    case "sum":
    case "mean":
      return [node.term];
    default:
      return [];
  }
}

export function unwrapMetric(node: Expression): Expression {
  return node.type === "metric" ? unwrapMetric(node.formula) : node;
}

export function isReduction(node: Expression): node is Reduction {
  return node.type === "sum" || node.type === "mean";
}

export function isPerClass(node: Expression): boolean {
  if (node.type === "region") return node.is_per_class;
  return !isReduction(node) && getChildren(node).some(isPerClass);
}

/** Return the background classes that the expression's sums and means exclude. */
export function findExcludedClasses(node: Expression): number[] | undefined {
  if (isReduction(node)) return node.excluded_classes;
  return getChildren(node).map(findExcludedClasses).find(Boolean);
}

/** Return the classes that are present and not background. */
export function getSelectedClasses({ excluded_classes }: Reduction, counts: Counts): number[] {
  return counts.presentClasses.filter((classIndex) => !excluded_classes?.includes(classIndex));
}

export interface ClassTerm {
  classIndex: number;
  value: number;
  weight: number;
}

/** Return the classes that take part in a sum or mean. */
export function getClassTerms(node: Reduction, counts: Counts): ClassTerm[] {
  const terms = getSelectedClasses(node, counts).map((classIndex) => {
    let value = evaluate(node.term, counts, classIndex);
    if (node.type === "sum") return { classIndex, value, weight: 1 };
    if (Number.isNaN(value)) value = node.fill ?? value;
    const support = counts.getRowTotal(classIndex);
    // Skipping an undefined class that has actual samples would reward ignoring that class.
    const isIncluded = support > 0 || !Number.isNaN(value);
    return { classIndex, value, weight: node.is_weighted ? support : Number(isIncluded) };
  });
  return terms.filter(({ weight }) => weight > 0);
}

const reductionCaches = new WeakMap<Counts, Map<Reduction, number>>();

function evaluateReduction(node: Reduction, counts: Counts): number {
  const cache = reductionCaches.get(counts) ?? new Map<Reduction, number>();
  reductionCaches.set(counts, cache);
  let result = cache.get(node);
  if (result === undefined) {
    const terms = getClassTerms(node, counts);
    const numerator = sum(terms.map(({ value, weight }) => value * weight));
    const denominator = sum(terms.map(({ weight }) => weight));
    const part = node.type === "sum" ? "numerator" : node.part;
    result = part ? { numerator, denominator }[part] : numerator / denominator;
    cache.set(node, result);
  }
  return result;
}

/** Return the value, with 0/0 as NaN and x/0 as infinity. */
export function evaluate(node: Expression, counts: Counts, classIndex: number): number {
  switch (node.type) {
    case "constant":
      return node.value;
    case "region":
      return REGION_READERS[node.name](counts, classIndex);
    case "cells":
      return sumCellRegion(node, counts);
    case "metric":
      return evaluate(node.formula, counts, classIndex);
    case "root":
      return Math.sqrt(evaluate(node.radicand, counts, classIndex));
    case "operation":
      return OPERATIONS[node.operator](
        evaluate(node.left, counts, classIndex),
        evaluate(node.right, counts, classIndex),
      );
    default:
      return evaluateReduction(node, counts);
  }
}
