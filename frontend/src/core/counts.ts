/** A sparse confusion matrix and its one-vs-rest counts. */

import type { Cell, CellArrays, Role } from "../protocol.ts";
import { createRange, sum } from "./numeric.ts";

export const ROLES: Role[] = ["tp", "fn", "fp", "tn"];

export class Counts {
  readonly cells: CellArrays;
  readonly classCount: number;
  readonly ordinalValues: number[] | null;
  /** Equal for the classes of one top-level superclass. */
  readonly superclassIndices: number[] | null;
  readonly tp: Float64Array;
  readonly fn: Float64Array;
  readonly fp: Float64Array;
  readonly tn: Float64Array;
  readonly total: number;
  /** The classes that are actual or predicted at least once. */
  readonly presentClasses: number[];
  readonly largestClass: number;

  constructor(
    cells: CellArrays,
    classCount: number,
    ordinalValues: number[] | null = null,
    superclassIndices: number[] | null = null,
  ) {
    this.cells = cells;
    this.classCount = classCount;
    this.ordinalValues = ordinalValues;
    this.superclassIndices = superclassIndices;
    const [tp, fn, fp, tn, touchingCellCounts] = createRange(5).map(
      () => new Float64Array(classCount),
    );
    cells.values.forEach((value, index) => {
      const [actual, predicted] = [cells.actual[index], cells.predicted[index]];
      touchingCellCounts[actual]++;
      if (actual === predicted) {
        tp[actual] += value;
      } else {
        fn[actual] += value;
        fp[predicted] += value;
        touchingCellCounts[predicted]++;
      }
    });
    // Adding the other rows loses less precision than subtracting one row from the total.
    let [before, after, largestClass] = [0, 0, 0];
    for (let index = 0; index < classCount; index++) {
      const mirrored = classCount - 1 - index;
      tn[index] += before;
      tn[mirrored] += after;
      before += tp[index] + fn[index];
      after += tp[mirrored] + fn[mirrored];
      if (tp[index] + fn[index] > tp[largestClass] + fn[largestClass]) largestClass = index;
    }
    this.tn =
      classCount === 2
        ? tp.toReversed()
        : tn.map((otherRows, index) =>
            touchingCellCounts[index] < cells.values.length
              ? Math.max(otherRows - fp[index], 0)
              : 0,
          );
    this.tp = tp;
    this.fn = fn;
    this.fp = fp;
    this.total = before;
    this.largestClass = largestClass;
    this.presentClasses = createRange(classCount).filter((index) => touchingCellCounts[index]);
  }

  getRowTotal(classIndex: number): number {
    return this.tp[classIndex] + this.fn[classIndex];
  }

  getColumnTotal(classIndex: number): number {
    return this.tp[classIndex] + this.fp[classIndex];
  }

  getCount(cell: Cell): number {
    const [index, isStored] = findCell(this.cells, cell);
    return isStored ? this.cells.values[index] : 0;
  }

  replaceCount(cell: Cell, count: number): Counts {
    return new Counts(
      replaceCell(this.cells, cell, count),
      this.classCount,
      this.ordinalValues,
      this.superclassIndices,
    );
  }

  /** Return the largest cells off the diagonal: largest first, then in row-major order. */
  findTopConfusions(maxCount: number): Cell[] {
    const { actual, predicted, values } = this.cells;
    const indices: number[] = [];
    values.forEach((value, index) => {
      if (actual[index] === predicted[index]) return;
      if (indices.length === maxCount && value <= values[indices[maxCount - 1]]) return;
      indices.splice(indices.findLastIndex((other) => values[other] >= value) + 1, 0, index);
      indices.length = Math.min(indices.length, maxCount);
    });
    return indices.map((index) => [actual[index], predicted[index]]);
  }
}

/** Return the index at which the cell is or would be stored, and whether it is. */
function findCell({ actual, predicted }: CellArrays, [row, column]: Cell): [number, boolean] {
  let [low, high] = [0, actual.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((actual[middle] - row || predicted[middle] - column) < 0) low = middle + 1;
    else high = middle;
  }
  return [low, actual[low] === row && predicted[low] === column];
}

export function replaceCell(cells: CellArrays, cell: Cell, count: number): CellArrays {
  const [index, isStored] = findCell(cells, cell);
  const splice = (values: number[], value: number) =>
    values.toSpliced(index, Number(isStored), ...(count ? [value] : []));
  return {
    actual: splice(cells.actual, cell[0]),
    predicted: splice(cells.predicted, cell[1]),
    values: splice(cells.values, count),
  };
}

export function createCells(entries: [Cell, number][]): CellArrays {
  const sorted = entries
    .filter(([, value]) => value)
    .sort(([first], [second]) => first[0] - second[0] || first[1] - second[1]);
  return {
    actual: sorted.map(([cell]) => cell[0]),
    predicted: sorted.map(([cell]) => cell[1]),
    values: sorted.map(([, value]) => value),
  };
}

/** Return a cell that has `role`. Any other class serves as the negative one. */
export function getRoleCell(role: Role, positiveIndex: number): Cell {
  const negativeIndex = positiveIndex ? 0 : 1;
  return [
    role === "tp" || role === "fn" ? positiveIndex : negativeIndex,
    role === "tp" || role === "fp" ? positiveIndex : negativeIndex,
  ];
}

export function isSameCell(first: Cell, second: Cell): boolean {
  return first[0] === second[0] && first[1] === second[1];
}

/** Return the cell alone or, with `isAdding`, the selection with the cell toggled. */
export function updateSelection(selection: Cell[], cell: Cell, isAdding: boolean): Cell[] {
  if (!isAdding) return [cell];
  const others = selection.filter((other) => !isSameCell(other, cell));
  return others.length < selection.length ? others : [...selection, cell];
}

/** Return Σ weight·|x − y|^power over the weighted points y, for each point x. */
export function sumDistances(points: number[], weights: number[], power: number): number[] {
  const origin = points[weights.indexOf(weights.reduce((a, b) => Math.max(a, b)))];
  const offsets = points.map((point) => point - origin);
  const total = sum(weights);
  const moment = sum(offsets.map((offset, index) => weights[index] * offset));
  if (power === 2) {
    const squares = sum(offsets.map((offset, index) => weights[index] * offset ** 2));
    return offsets.map((offset) => total * offset ** 2 - 2 * offset * moment + squares);
  }
  const distances = offsets.map(() => 0);
  let [weightBelow, momentBelow] = [0, 0];
  for (const index of createRange(points.length).sort((a, b) => offsets[a] - offsets[b])) {
    weightBelow += weights[index];
    momentBelow += weights[index] * offsets[index];
    distances[index] = offsets[index] * (2 * weightBelow - total) + moment - 2 * momentBelow;
  }
  return distances;
}
