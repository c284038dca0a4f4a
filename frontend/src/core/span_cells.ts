import type { Cell } from "../protocol.ts";

/** Return the kind of outcome that a cell of a span matrix counts. */
export function describeSpanCell(cell: Cell, errorIndices: number[]): string {
  const [actual, predicted] = cell;
  const [boundaryIndex, noSpanIndex] = errorIndices;
  if (cell.every((index) => errorIndices.includes(index))) return "No span is counted here";
  if (predicted === noSpanIndex) return "Missed: no predicted span overlaps the actual one";
  if (actual === noSpanIndex) return "Spurious: no actual span overlaps the predicted one";
  if (cell.includes(boundaryIndex)) return "Boundary error: the spans overlap, but not exactly";
  return actual === predicted ? "Correct: an exact match" : "Type error: only the boundaries match";
}
