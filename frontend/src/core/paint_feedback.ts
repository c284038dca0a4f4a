/** The feedback of `Paint.check`, from the fractions and phrases that Python has precomputed. */

import type { Cell, PaintFeedback, PaintKey } from "../protocol.ts";
import { FRACTION_PARTS, type FractionPart } from "./coefficients.ts";
import { fillTemplate, formatCount } from "./format.ts";

function sumValues(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

/** Return whether the coefficients are equal up to a common factor. */
function isSameFraction(actual: number[], expected: number[]): boolean {
  const [actualSum, expectedSum] = [sumValues(actual), sumValues(expected)];
  return actual.every((x, i) => Math.abs(x * expectedSum - expected[i] * actualSum) < 1e-8);
}

function describeDifference(part: string, actual: number[], expected: number[], key: PaintKey) {
  const { phrases } = key;
  const cellCounts = {
    missing: actual.filter((x, i) => x === 0 && expected[i] > 0).length,
    extra: actual.filter((x, i) => x > 0 && expected[i] === 0).length,
  };
  const problems = Object.entries(cellCounts)
    .filter(([, count]) => count > 0)
    .map(([name, count]) =>
      fillTemplate(phrases[name], { cells: `${count} ${count === 1 ? "cell" : "cells"}` }),
    );
  const isEqual = actual.every((x, i) => x === expected[i]);
  const text = problems.join(" and ") || (isEqual ? phrases.correct : phrases.coefficients);
  return fillTemplate(phrases.difference, { part, problems: text });
}

export function checkPaintedCells(
  painted: Record<FractionPart, Cell[]>,
  key: PaintKey,
): PaintFeedback {
  const emptyPart = FRACTION_PARTS.find((part) => painted[part].length === 0);
  if (emptyPart) {
    const message = fillTemplate(key.phrases.unanswered, { part: emptyPart });
    return { status: "unanswered", text: `… ${message}` };
  }
  const cellCount = key.counts.length;
  const actual = FRACTION_PARTS.map((part) => {
    const coefficients = new Array<number>(cellCount).fill(0);
    for (const [row, column] of painted[part]) coefficients[row * Math.sqrt(cellCount) + column]++;
    return coefficients;
  });
  const index = key.fractions.findIndex((x) => isSameFraction(actual.flat(), x.coefficients));
  if (index === 0) return { status: "right", text: `✓ ${key.fractions[0].message}` };
  if (index > 0) return { status: "wrong", text: `✗ ${key.fractions[index].message}` };
  const fraction = actual
    .map((coefficients) => formatCount(sumValues(coefficients.map((x, i) => x * key.counts[i]))))
    .join("/");
  const differences = FRACTION_PARTS.map((part, i) => {
    const expected = key.fractions[0].coefficients.slice(i * cellCount, (i + 1) * cellCount);
    return describeDifference(part, actual[i], expected, key);
  });
  const sentences = [fillTemplate(key.phrases.built, { fraction }), ...differences, key.definition];
  return { status: "wrong", text: `✗ ${sentences.join(" ")}` };
}
