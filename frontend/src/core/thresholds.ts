/** Matrices from the counts that Python precomputes at a list of thresholds. */

import type { CellArrays, ThresholdCounts } from "../protocol.ts";
import { createCells, getRoleCell, ROLES } from "./counts.ts";
import { findMinIndex } from "./numeric.ts";

export function findNearestThreshold({ thresholds }: ThresholdCounts, value: number): number {
  return findMinIndex(thresholds, (text) => (+text === value ? 0 : Math.abs(+text - value)));
}

export function getCellsAt(
  counts: ThresholdCounts,
  thresholdIndex: number,
  positiveIndex: number,
): CellArrays {
  return createCells(
    ROLES.map((role) => [getRoleCell(role, positiveIndex), counts[role][thresholdIndex]]),
  );
}
