/** Averages of a per-label formula. They mirror `cmwidget/metrics/multilabel.py`. */

import type { Expression, RegionArrays } from "../protocol.ts";
import { Counts, createCells, getRoleCell, ROLES } from "./counts.ts";
import { getClassTerms } from "./evaluate.ts";
import { sum } from "./numeric.ts";

/** The index of the label, as opposed to its absence, in a 2 × 2 matrix. */
export const POSITIVE_INDEX = 1;

export interface MeanOptions {
  /** Whether to weight each row by its support. */
  isWeighted?: boolean;
  /** The replacement for 0/0. */
  fill: number | null;
  /** How many times each row counts. By default once. */
  multiplicities?: number[];
}

export interface Mean {
  numerator: number;
  denominator: number;
  /** The rows that the mean includes. */
  terms: { rowIndex: number; value: number; weight: number }[];
}

/** Return the 2 × 2 matrix that is the sum of the rows at `rowIndices`. */
export function poolRegions(regions: RegionArrays, rowIndices: number[]): Counts {
  const cells = createCells(
    ROLES.map((role) => [
      getRoleCell(role, POSITIVE_INDEX),
      sum(rowIndices.map((index) => regions[role][index])),
    ]),
  );
  return new Counts(cells, 2);
}

/** Return counts on which a per-class formula evaluates, with a class for each row. */
export function toOneVsRestCounts(regions: RegionArrays, rowIndices: number[] = []): Counts {
  const getRowTotal = (index: number) => regions.tp[index] + regions.fn[index];
  return { ...regions, presentClasses: rowIndices, getRowTotal } as unknown as Counts;
}

export function computeMean(
  term: Expression,
  regions: RegionArrays,
  rowIndices: number[],
  { isWeighted = false, fill, multiplicities }: MeanOptions,
): Mean {
  const node = { type: "mean", term, is_weighted: isWeighted, fill } as const;
  const terms = getClassTerms(node, toOneVsRestCounts(regions, rowIndices))
    .map(({ classIndex: rowIndex, value, weight }) => ({
      rowIndex,
      value,
      weight: weight * (multiplicities?.[rowIndex] ?? 1),
    }))
    .filter(({ weight }) => weight > 0);
  return {
    numerator: sum(terms.map(({ value, weight }) => value * weight)),
    denominator: sum(terms.map(({ weight }) => weight)),
    terms,
  };
}

/** Return the subset accuracy, as the mean of 1 for a row with no FN and no FP. */
export function computeExactMatches({ fn, fp }: RegionArrays, weights: number[]): Mean {
  const terms = weights.map((weight, rowIndex) => ({
    rowIndex,
    value: Number(fn[rowIndex] + fp[rowIndex] === 0),
    weight,
  }));
  const numerator = sum(terms.map(({ value, weight }) => value * weight));
  return { numerator, denominator: sum(weights), terms };
}
