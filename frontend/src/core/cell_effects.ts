/** Describe how one more sample in a cell would change the metrics. */

import type { Cell, MetricDefinition } from "../protocol.ts";
import type { Counts } from "./counts.ts";
import { evaluate } from "./evaluate.ts";
import { formatConjunction } from "./format.ts";

/** Return "One more here raises …. It lowers ….", naming only the values that would change. */
export function describeCellEffects(
  cell: Cell,
  counts: Counts,
  metrics: MetricDefinition[],
  classIndices: number[],
  names: string[],
): string {
  const incremented = counts.replaceCount(cell, counts.getCount(cell) + 1);
  const sentences = (["raises", "lowers"] as const).flatMap((verb) => {
    const findTerms = (candidates: MetricDefinition[], classIndex: number) =>
      candidates
        .filter(({ templates }) => {
          const [before, after] = [counts, incremented].map((matrix) =>
            evaluate(templates.none.expression, matrix, classIndex),
          );
          const change = verb === "raises" ? after - before : before - after;
          return change > 1e-14 * Math.abs(after);
        })
        .map(({ term }) => term);
    const wholeMatrixMetrics = metrics.filter((metric) => !metric.is_per_class);
    const rates = metrics.filter((metric) => metric.is_per_class && metric.bounds);
    const otherMetrics = metrics.filter((metric) => metric.is_per_class && !metric.bounds);
    const phrases = classIndices.flatMap((classIndex) => {
      const name = `“${names[classIndex]}”`;
      const [rateTerms, otherTerms] = [rates, otherMetrics].map((candidates) =>
        formatConjunction(findTerms(candidates, classIndex)),
      );
      return [
        rateTerms && `the ${rateTerms} of ${name}`,
        otherTerms && `the ${otherTerms} with ${name} as positive`,
      ];
    });
    const text = [formatConjunction(findTerms(wholeMatrixMetrics, 0)), ...phrases].filter(Boolean);
    return text.length ? [`${verb} ${text.join("; ")}.`] : [];
  });
  return sentences.length ? `One more here ${sentences.join(" It ")}` : "";
}
