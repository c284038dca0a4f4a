/** CSV text that a spreadsheet opens without evaluating any of it. */

import type { Counts } from "./counts.ts";

export type Row = (string | number)[];

/** Above this class count a matrix is listed as its nonzero cells, since it would be megabytes. */
export const MAX_DENSE_CLASS_COUNT = 1000;

function formatField(value: string | number): string {
  if (typeof value === "number") return String(value);
  // A negative number, such as the class -1, is no formula.
  const isFormula = /^\s*[=+\-@]|^[\t\r]/.test(value) && !/^-\d+(\.\d+)?$/.test(value);
  return `"${isFormula ? "'" : ""}${value.replaceAll('"', '""')}"`;
}

/** The byte order mark makes Excel read UTF-8. */
export function formatCsv(rows: Row[]): string {
  return `\ufeff${rows.map((row) => `${row.map(formatField).join(",")}\r\n`).join("")}`;
}

/** Return a header and the counts, with the classes in `order`. */
export function buildMatrixRows(
  counts: Counts,
  names: string[],
  order: number[],
  axisNames: string[],
): Row[] {
  if (names.length > MAX_DENSE_CLASS_COUNT) {
    const { actual, predicted, values } = counts.cells;
    const rows = values.map((value, i) => [names[actual[i]], names[predicted[i]], value]);
    return [[...axisNames, "count"], ...rows];
  }
  return [
    [axisNames.join(" \\ "), ...order.map((index) => names[index])],
    ...order.map((row) => [names[row], ...order.map((column) => counts.getCount([row, column]))]),
  ];
}
