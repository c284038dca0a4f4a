/** What to mark on a heatmap's cells. */

import type { Cell } from "../protocol.ts";
import {
  type CellCoefficients,
  type CellPattern,
  FRACTION_PARTS,
  type FractionPart,
  getCoefficient,
} from "./coefficients.ts";

/** The class index of the row and column that pool all classes that are not displayed. */
export const POOLED_CLASS = -1;

export interface Highlight extends Record<FractionPart, (cell: Cell) => number> {
  /** Whether the functions return coefficients to display, rather than 0 or 1. */
  isExact: boolean;
  /** The cells of the term under the pointer. All others are dimmed. */
  spotlight?: (cell: Cell) => number;
  /** The cells that the background removes from the calculation. */
  isExcluded?: ((cell: Cell) => boolean) | null;
  /** The classes to which the marks are relative. */
  classes: number[];
  /** The parts that contain only the correct, or only the incorrect, samples of the pooled corner. */
  partialParts: FractionPart[];
}

export interface ClassRegions<T> {
  coefficients: T;
  classIndex: number;
}

export function isPooledCorner([actual, predicted]: Cell): boolean {
  return actual === POOLED_CLASS && predicted === POOLED_CLASS;
}

/** Return the coefficients of the correct and the incorrect samples in the pooled corner. */
function getPooledCoefficients(pattern: CellPattern | null, classIndex: number): number[] {
  return [POOLED_CLASS, POOLED_CLASS - 1].map((predicted) =>
    pattern ? getCoefficient(pattern, [POOLED_CLASS, predicted], classIndex) : 0,
  );
}

function createLookup(pattern: CellPattern | null, classIndex: number) {
  const [correct, incorrect] = getPooledCoefficients(pattern, classIndex);
  return (cell: Cell): number => {
    if (!pattern) return 0;
    return isPooledCorner(cell) ? correct && incorrect : getCoefficient(pattern, cell, classIndex);
  };
}

export function createHighlight(
  { coefficients, classIndex }: ClassRegions<CellCoefficients>,
  term: ClassRegions<CellPattern> | null,
): Highlight {
  return {
    numerator: createLookup(coefficients.numerator, classIndex),
    denominator: createLookup(coefficients.denominator, classIndex),
    isExact: coefficients.isExact,
    spotlight: term ? createLookup(term.coefficients, term.classIndex) : undefined,
    classes: term ? [classIndex, term.classIndex] : [classIndex],
    partialParts: FRACTION_PARTS.filter((part) => {
      const [correct, incorrect] = getPooledCoefficients(coefficients[part], classIndex);
      return !correct !== !incorrect;
    }),
  };
}
