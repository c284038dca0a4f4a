/** Which cells an expression consists of. It mirrors `cmwidget/metrics/coefficients.py`. */

import type { Cell, CellRegionNode, Expression, Role } from "../protocol.ts";
import { getRegionCoefficient } from "./cell_regions.ts";
import type { Counts } from "./counts.ts";
import {
  findExcludedClasses,
  getChildren,
  getSelectedClasses,
  isReduction,
  unwrapMetric,
} from "./evaluate.ts";

/**
 * One number for each region relative to a class: its diagonal cell, the rest of its row, the rest
 * of its column, the rest of the diagonal, and all other cells.
 */
export type Coefficients = number[];
/** Coefficients relative to a class or, where no single class describes them, a function. */
export type CellPattern = Coefficients | ((cell: Cell) => number);
export type FractionPart = "numerator" | "denominator";

export interface CellCoefficients {
  numerator: CellPattern | null;
  denominator: CellPattern | null;
  /** Whether the value is these cells times these coefficients. Otherwise 1 marks a used cell. */
  isExact: boolean;
}

export const FRACTION_PARTS: FractionPart[] = ["numerator", "denominator"];
export const ROLE_COEFFICIENTS: Record<Role, Coefficients> = {
  tp: [1, 0, 0, 0, 0],
  fn: [0, 1, 0, 0, 0],
  fp: [0, 0, 1, 0, 0],
  tn: [0, 0, 0, 1, 1],
};

/** Return the cell's index in `Coefficients`. */
export function classifyCell([actual, predicted]: Cell, classIndex: number): number {
  if (actual === classIndex) return predicted === classIndex ? 0 : 1;
  if (predicted === classIndex) return 2;
  return actual === predicted ? 3 : 4;
}

export function getCoefficient(pattern: CellPattern, cell: Cell, classIndex: number): number {
  return Array.isArray(pattern) ? pattern[classifyCell(cell, classIndex)] : pattern(cell);
}

export function getRole(cell: Cell, classIndex: number): Role {
  return (["tp", "fn", "fp", "tn", "tn"] as const)[classifyCell(cell, classIndex)];
}

/** Append a sixth coefficient, for an error between two classes that are not background. */
function extendCoefficients(coefficients: Coefficients): Coefficients {
  return [...coefficients, coefficients[4]];
}

/** Return the six coefficients of a per-class term's sum over `classCount` selected classes. */
function sumSelectedClasses([tp, fn, fp, tn]: Coefficients, classCount: number): Coefficients {
  // A cell is a TN of every class other than its row's and its column's.
  const ownClassCounts = [1, 1, 1, 0, 0, 2];
  return [tp, fn, fp, 0, 0, fn + fp].map(
    (value, index) => value + tn * Math.max(classCount - ownClassCounts[index], 0),
  );
}

/** Return the six coefficients of an expression that is a weighted sum of cells, or else null. */
export function getLinearCoefficients(expression: Expression, counts: Counts): Coefficients | null {
  const node = unwrapMetric(expression);
  if (node.type === "region") return node.is_linear ? extendCoefficients(node.coefficients) : null;
  const [left, right] = getChildren(node).map((child) => getLinearCoefficients(child, counts));
  if (node.type === "sum" && left) {
    const coefficients = sumSelectedClasses(left, getSelectedClasses(node, counts).length);
    if (node.excluded_classes) return coefficients;
    const [correct, incorrect] = [coefficients[0], coefficients[5]];
    return [correct, incorrect, incorrect, correct, incorrect, incorrect];
  }
  if (node.type !== "operation") return null;
  const { operator, left: leftNode, right: rightNode } = node;
  if ("+−".includes(operator)) {
    const sign = operator === "+" ? 1 : -1;
    return left && right && left.map((value, index) => value + sign * right[index]);
  }
  if (operator === "·" && leftNode.type === "constant" && right) {
    return right.map((value) => value * leftNode.value);
  }
  if (left && rightNode.type === "constant" && rightNode.value) {
    return left.map((value) =>
      operator === "·" ? value * rightNode.value : value / rightNode.value,
    );
  }
  return null;
}

const NO_CELLS = [0, 0, 0, 0, 0, 0];

function mergeMasks(masks: Coefficients[]): Coefficients {
  return NO_CELLS.map((_, index) => Number(masks.some((mask) => mask[index])));
}

/** Return masks of the cells used above and below the fraction bar. */
function findUsedCells(expression: Expression, counts: Counts): Coefficients[] {
  const node = unwrapMetric(expression);
  const linear = getLinearCoefficients(node, counts);
  if (linear) return [mergeMasks([linear]), NO_CELLS];
  if (node.type === "region" || node.type === "cells") {
    return [mergeMasks([extendCoefficients(node.coefficients)]), NO_CELLS];
  }
  const childMasks = getChildren(node).map((child) => findUsedCells(child, counts));
  if (isReduction(node) && node.excluded_classes) {
    const classCount = getSelectedClasses(node, counts).length;
    return childMasks[0].map((mask) => mergeMasks([sumSelectedClasses(mask, classCount)]));
  }
  if (isReduction(node)) {
    return childMasks[0].map(([tp, fn, fp, otherCorrect, otherIncorrect]) => {
      const correct = tp | otherCorrect;
      const incorrect = fn | fp | (counts.classCount === 2 ? 0 : otherIncorrect);
      return [correct, incorrect, incorrect, correct, incorrect, incorrect];
    });
  }
  if (node.type === "operation" && node.operator === "/" && node.right.type !== "constant") {
    return childMasks.map(mergeMasks);
  }
  return [0, 1].map((part) => mergeMasks(childMasks.map((masks) => masks[part])));
}

/** Convert six coefficients, which are relative to all classes but `excluded` if that is set. */
function createPattern(coefficients: Coefficients, excluded: number[] | undefined): CellPattern {
  if (!excluded) return coefficients.slice(0, 5);
  return ([actual, predicted]) => {
    const [isRowSelected, isColumnSelected] = [actual, predicted].map((x) => !excluded.includes(x));
    if (actual === predicted) return coefficients[isRowSelected ? 0 : 3];
    if (isRowSelected) return coefficients[isColumnSelected ? 5 : 1];
    return coefficients[isColumnSelected ? 2 : 4];
  };
}

function createRegionPattern(node: CellRegionNode, counts: Counts): CellPattern {
  // The cells of a pooled bin, whose index is negative, have no common coefficient.
  return (cell) => (Math.min(...cell) < 0 ? 1 : getRegionCoefficient(node, counts, cell));
}

/** Return the pattern of an expression that is a weighted sum of cells, or else null. */
export function getExactPattern(expression: Expression, counts: Counts): CellPattern | null {
  const node = unwrapMetric(expression);
  if (node.type === "cells") return createRegionPattern(node, counts);
  const coefficients = getLinearCoefficients(node, counts);
  return coefficients && createPattern(coefficients, findExcludedClasses(node));
}

export function computeCellCoefficients(expression: Expression, counts: Counts): CellCoefficients {
  const node = unwrapMetric(expression);
  const pattern = getExactPattern(node, counts);
  if (pattern) return { numerator: pattern, denominator: null, isExact: true };
  if (
    node.type === "operation" &&
    node.operator === "/" &&
    unwrapMetric(node.right).type !== "cells"
  ) {
    const [numerator, denominator] = [node.left, node.right].map((x) => getExactPattern(x, counts));
    if (numerator && denominator) return { numerator, denominator, isExact: true };
  }
  const [numerator, denominator] = findUsedCells(node, counts).map((mask) =>
    mask.includes(1) ? createPattern(mask, findExcludedClasses(node)) : null,
  );
  return { numerator, denominator, isExact: false };
}

/** Return whether a cell is unused only because of the background, or null if none is. */
export function findExcludedCells(
  expression: Expression,
  counts: Counts,
): ((cell: Cell) => boolean) | null {
  const excluded = findExcludedClasses(expression);
  if (!excluded) return null;
  const unrestricted: Expression = JSON.parse(
    JSON.stringify(expression, (key, value) => (key === "excluded_classes" ? undefined : value)),
  );
  const [used, usedOtherwise] = [expression, unrestricted].map((node) =>
    mergeMasks(findUsedCells(node, counts)),
  );
  const mask = used.map((isUsed, index) => Number(!isUsed && usedOtherwise[index]));
  const pattern = createPattern(mask, excluded);
  return mask.includes(1) ? (cell) => getCoefficient(pattern, cell, 0) !== 0 : null;
}
