/** Sums with one coefficient per cell. It mirrors `cmwidget/metrics/cell_regions.py`. */

import type { Cell, CellRegionNode } from "../protocol.ts";
import type { Counts } from "./counts.ts";
import { formatCount } from "./format.ts";
import { sum } from "./numeric.ts";

const DISTANCE_TOLERANCE = 1e-9;
const MAX_DISPLAYED_TERM_COUNT = 9;

export function getRegionCoefficient(node: CellRegionNode, counts: Counts, cell: Cell): number {
  const [actual, predicted] = cell;
  if (node.costs) return node.costs[actual][predicted];
  if (node.kind === "distance") {
    const values = counts.ordinalValues ?? [];
    const distance = Math.abs(values[actual] - values[predicted]);
    if (node.max_distance === undefined) return distance;
    return Number(distance <= node.max_distance + DISTANCE_TOLERANCE);
  }
  const isWithin = counts.superclassIndices?.[actual] === counts.superclassIndices?.[predicted];
  if (node.kind === "errors across") return Number(!isWithin);
  return Number(isWithin && (node.kind === "same superclass" || actual !== predicted));
}

/** Return the total count of the cells with each nonzero coefficient. */
function countByCoefficient(node: CellRegionNode, counts: Counts): [number, number][] {
  const { actual, predicted, values } = counts.cells;
  const totals = new Map<number, number>();
  values.forEach((value, index) => {
    const coefficient = getRegionCoefficient(node, counts, [actual[index], predicted[index]]);
    if (coefficient) totals.set(coefficient, (totals.get(coefficient) ?? 0) + value);
  });
  return [...totals].sort(([first], [second]) => first - second);
}

export function sumCellRegion(node: CellRegionNode, counts: Counts): number {
  return sum(countByCoefficient(node, counts).map(([coefficient, count]) => coefficient * count));
}

/** Return "1·18 + 2·3", or null for a count of samples and for too many terms. */
export function formatRegionTerms(node: CellRegionNode, counts: Counts): string | null {
  const terms = node.is_indicator ? [] : countByCoefficient(node, counts);
  if (!terms.length || terms.length > MAX_DISPLAYED_TERM_COUNT) return null;
  return terms
    .map((term) => term.map((value) => formatCount(value)).join("·"))
    .join(" + ")
    .replaceAll("+ -", "− ");
}
