/** Matrices from the counts that Python precomputes by cell and by range of probability. */

import type { BinnedCells, CellArrays } from "../protocol.ts";

/** Return the cells of the bins from `firstBin` up to, but excluding, `endBin`. */
export function sumBins(binned: BinnedCells, firstBin = 0, endBin = Infinity): CellArrays {
  const cells: CellArrays = { actual: [], predicted: [], values: [] };
  binned.values.forEach((value, index) => {
    const binIndex = binned.bin_indices[index];
    if (binIndex < firstBin || binIndex >= endBin) return;
    const [actual, predicted] = [binned.actual[index], binned.predicted[index]];
    const lastIndex = cells.values.length - 1;
    if (cells.actual[lastIndex] === actual && cells.predicted[lastIndex] === predicted) {
      cells.values[lastIndex] += value;
    } else {
      cells.actual.push(actual);
      cells.predicted.push(predicted);
      cells.values.push(value);
    }
  });
  return cells;
}

/** Return, for each bin, the total and the error rate of that bin and all higher ones. */
export function accumulateRisks(binned: BinnedCells, binCount: number) {
  const points = Array.from({ length: binCount }, () => ({ total: 0, errors: 0 }));
  binned.values.forEach((value, index) => {
    const point = points[binned.bin_indices[index]];
    point.total += value;
    if (binned.actual[index] !== binned.predicted[index]) point.errors += value;
  });
  for (let index = binCount - 2; index >= 0; index--) {
    points[index].total += points[index + 1].total;
    points[index].errors += points[index + 1].errors;
  }
  return points.map(({ total, errors }) => ({ total, risk: errors / total }));
}
