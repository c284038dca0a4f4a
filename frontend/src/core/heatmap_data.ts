/** The values that a heatmap displays. It mirrors `plot/heatmap_data.py` and `difference.py`. */

import type { Cell, HeatmapPayload, Normalize } from "../protocol.ts";
import { Counts, createCells } from "./counts.ts";
import { POOLED_CLASS } from "./highlight.ts";
import { createRange } from "./numeric.ts";

type AxisPayload = Pick<
  HeatmapPayload,
  "row_classes" | "column_classes" | "bin_size" | "has_pooled_bin"
>;

/** The assignment of classes to rows and columns. A heatmap is always square. */
export class HeatmapAxes {
  readonly size: number;
  readonly binSize: number;
  /** For each axis, the first class of each bin. */
  readonly classes: number[][];
  /** For each axis, the bin of each class, or -1. */
  readonly bins: Int32Array[];

  constructor(payload: AxisPayload, classCount: number) {
    const { row_classes, column_classes, bin_size, has_pooled_bin } = payload;
    this.size = Math.ceil(row_classes.length / bin_size) + Number(has_pooled_bin);
    this.binSize = bin_size;
    this.classes = [row_classes, column_classes].map((classes) =>
      createRange(this.size).map((bin) => classes[bin * bin_size] ?? POOLED_CLASS),
    );
    this.bins = [row_classes, column_classes].map((classes) => {
      const bins = new Int32Array(classCount).fill(has_pooled_bin ? this.size - 1 : -1);
      classes.forEach((classIndex, position) => {
        bins[classIndex] = Math.floor(position / bin_size);
      });
      return bins;
    });
  }

  /** Return the first cell of the bin with this row-major index. */
  getCell(index: number): Cell {
    return [this.classes[0][Math.floor(index / this.size)], this.classes[1][index % this.size]];
  }

  /** Return the row-major index of the bin that displays a cell, or -1. */
  getIndex([actual, predicted]: Cell): number {
    let [row, column] = [this.bins[0][actual], this.bins[1][predicted]];
    if (row < 0 || column < 0) return -1;
    // An error in a diagonal bin moves to the adjacent column, or the diagonal would mask it.
    if (this.binSize > 1 && row === column && actual !== predicted) {
      column += column + 1 < this.size ? 1 : -1;
    }
    return row * this.size + column;
  }
}

export interface HeatmapOptions {
  normalize: Normalize | null;
  hideDiagonal: boolean;
}

/** The arrays are row-major. */
export interface HeatmapData extends HeatmapOptions {
  size: number;
  isBinned: boolean;
  isDifference: boolean;
  /** In a binned overview, the count of each bin's peak cell. */
  counts: Float64Array;
  /** Counts, or proportions. A proportion of a zero total is NaN. */
  values: Float64Array;
  diagonalMask: Uint8Array;
  /** In a binned overview, the cell with the largest value in each nonempty bin. */
  peakCells: Map<number, Cell>;
  rowTotals: number[];
  columnTotals: number[];
  total: number;
}

export function buildHeatmapData(
  matrix: Counts,
  axes: HeatmapAxes,
  options: HeatmapOptions,
): HeatmapData {
  const { size, bins } = axes;
  const isBinned = axes.binSize > 1;
  const [counts, values] = [new Float64Array(size * size), new Float64Array(size * size)];
  const [rowTotals, columnTotals] = bins.map(() => Array<number>(size).fill(0));
  const diagonalMask = new Uint8Array(size * size);
  const peakCells = new Map<number, Cell>();
  for (let classIndex = 0; classIndex < matrix.classCount; classIndex++) {
    const [row, column] = [bins[0][classIndex], bins[1][classIndex]];
    if (row >= 0) rowTotals[row] += matrix.getRowTotal(classIndex);
    if (column >= 0) columnTotals[column] += matrix.getColumnTotal(classIndex);
    if (row >= 0 && column >= 0) diagonalMask[row * size + column] = 1;
  }
  const normalize = (count: number, rowTotal: number, columnTotal: number) => {
    if (options.normalize === "true") return count / rowTotal;
    if (options.normalize === "pred") return count / columnTotal;
    return options.normalize ? count / matrix.total : count;
  };
  matrix.cells.values.forEach((count, cellIndex) => {
    const cell: Cell = [matrix.cells.actual[cellIndex], matrix.cells.predicted[cellIndex]];
    const index = axes.getIndex(cell);
    if (index < 0 || (options.hideDiagonal && cell[0] === cell[1])) return;
    if (!isBinned) {
      counts[index] += count;
      return;
    }
    const value = normalize(count, matrix.getRowTotal(cell[0]), matrix.getColumnTotal(cell[1]));
    if (value >= values[index]) {
      [counts[index], values[index]] = [count, value];
      peakCells.set(index, cell);
    }
  });
  if (!isBinned) {
    counts.forEach((count, index) => {
      values[index] = normalize(
        count,
        rowTotals[Math.floor(index / size)],
        columnTotals[index % size],
      );
    });
  }
  const totals = { rowTotals, columnTotals, total: matrix.total };
  const arrays = { counts, values, diagonalMask, peakCells };
  return { ...options, ...totals, ...arrays, size, isBinned, isDifference: false };
}

/** Return exactly 0 where the operands differ only by rounding error. */
function subtract(minuend: number, subtrahend: number): number {
  return Math.abs(minuend - subtrahend) <= 1e-12 * Math.abs(subtrahend) ? 0 : minuend - subtrahend;
}

/** Give each bin its cell with the largest absolute difference, not a difference of peaks. */
function buildBinnedDifference(
  first: Counts,
  second: Counts,
  axes: HeatmapAxes,
  hideDiagonal: boolean,
): HeatmapData {
  const getDifference = (cell: Cell) => second.getCount(cell) - first.getCount(cell);
  const [firstCells, secondCells] = [first, second].map(({ cells }) =>
    cells.actual.map((actual, index): Cell => [actual, cells.predicted[index]]),
  );
  const cells = [...firstCells, ...secondCells.filter((cell) => !first.getCount(cell))];
  const magnitudes = createCells(cells.map((cell) => [cell, Math.abs(getDifference(cell))]));
  const options = { normalize: null, hideDiagonal };
  const data = buildHeatmapData(new Counts(magnitudes, first.classCount), axes, options);
  for (const [index, cell] of data.peakCells) data.counts[index] = getDifference(cell);
  return { ...data, values: data.counts, isDifference: true };
}

export function buildDifferenceData(
  first: Counts,
  second: Counts,
  axes: HeatmapAxes,
  options: HeatmapOptions,
): HeatmapData {
  if (axes.binSize > 1) return buildBinnedDifference(first, second, axes, options.hideDiagonal);
  const [before, after] = [first, second].map((counts) => buildHeatmapData(counts, axes, options));
  return {
    ...after,
    isDifference: true,
    counts: after.counts.map((count, index) => subtract(count, before.counts[index])),
    values: after.values.map((value, index) => subtract(value, before.values[index])),
    // Only the row totals of spans can differ, by whole numbers. Any fraction is rounding error.
    rowTotals: after.rowTotals.map(
      (total, index) => Math.trunc(subtract(total, before.rowTotals[index])) || 0,
    ),
    columnTotals: after.columnTotals.map((total, index) =>
      subtract(total, before.columnTotals[index]),
    ),
    total: Math.trunc(subtract(after.total, before.total)) || 0,
  };
}
